use std::io::Write;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::remote::{Remote, split_link};
use crate::swarm::{self, Plan};
use crate::terminal::{Status, Stdout};

/// Files that this has open besides its players' sockets.
const OTHER_OPEN_FILES: u64 = 32;

const EXAMPLES: &str = "\
Examples:
  roost swarm localhost:7878 --players 500 --seconds 30 --crowd
  roost swarm https://play.example.com --players 2000 --seconds 60 --token \"$TOKEN\"";

/// Fill your server with walking guests, and report what they got
///
/// The exit status is 1 unless all of them got in and stayed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The server, as HOST:PORT or the address of its web page
    url: String,
    /// How many join
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=20_000))]
    players: u32,
    /// How long to measure for, once all are in
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(1..=3600))]
    seconds: u64,
    /// Stay near where they arrive, instead of spreading out
    #[arg(long)]
    crowd: bool,
    /// An operator's token, which any server but one on this machine needs [default: $ROOST_TOKEN]
    #[arg(long)]
    token: Option<String>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let (address, linked) = split_link(&args.url);
    let token = args.token.or(linked.map(String::from)).or(std::env::var("ROOST_TOKEN").ok());
    let needed = u64::from(args.players) + OTHER_OPEN_FILES;
    ensure!(
        rlimit::increase_nofile_limit(needed)? >= needed,
        "the limit on open files is too low; raise it to {needed} with `ulimit -n`"
    );
    let time = Duration::from_secs(args.seconds);
    let plan = Plan { players: args.players, time, is_crowd: args.crowd, token };
    // One thread at a low priority, for the sake of a server on the same machine.
    roost_server::give_way_to_ticks();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let report =
        runtime.block_on(async { swarm::run(Remote::find(address).await?, plan).await })?;
    match args.json {
        true => writeln!(Stdout, "{}", serde_json::to_string(&report)?)?,
        false => write!(Stdout, "{report}")?,
    }
    Ok(Status::passing_if(report.stayed == args.players))
}
