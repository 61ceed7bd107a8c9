use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use roost_host::check_player_name;
use roost_host::content::{Content, Options};
use roost_server::TokenKey;

use crate::live::data_folder;
use crate::terminal::{Status, Stdout};

const EXAMPLES: &str = "\
Examples:
  roost token ada
  roost token grace /srv/game --operator --expires 12h

A player pastes the token into the web page, or opens http://HOST:PORT/#token=TOKEN.";

/// Issue a token that lets its bearer join as NAME, with that name's account
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The player's name
    name: String,
    /// The folder that `roost serve` is given
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// The server's data folder, which holds the signing key [default: DIR/data]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Issue it for the zones in this PostgreSQL [without a URL: $ROOST_DATABASE]
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    database: Option<Option<String>>,
    /// Also grant the console and the operator's panel
    #[arg(long)]
    operator: bool,
    /// How long it can be used to join, in s, m, h or d
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = parse_lifetime)]
    expires: Duration,
}

pub fn run(args: Args) -> Result<Status> {
    check_player_name(&args.name).map_err(|why| anyhow!(why))?;
    let issue = if args.operator { TokenKey::operator_token } else { TokenKey::player_token };
    writeln!(Stdout, "{}", issue(&key(&args)?, &args.name, args.expires)?)?;
    Ok(Status::Fine)
}

fn key(args: &Args) -> Result<TokenKey> {
    if let Some(url) = &args.database {
        return Ok(TokenKey::of_network(&crate::network::database(url.as_deref())?)?);
    }
    let data = data_folder(&args.dir, args.data.as_deref());
    if args.data.is_none() && !data.exists() {
        // In the wrong folder, this would make a key that no server has.
        Content::installed(&args.dir, &Options::default())?;
    }
    Ok(TokenKey::open(&data)?)
}

fn parse_lifetime(text: &str) -> Result<Duration, &'static str> {
    let in_unit = |(unit, seconds): (char, u64)| {
        text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(seconds)
    };
    let seconds =
        [('s', 1), ('m', 60), ('h', 60 * 60), ('d', 24 * 60 * 60)].into_iter().find_map(in_unit);
    seconds
        .map(Duration::from_secs)
        .ok_or("write a whole number and a unit, such as 90m, 12h or 30d")
}
