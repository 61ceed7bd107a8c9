use anyhow::Result;

use crate::live::Live;
use crate::terminal::Status;

const EXAMPLES: &str = "\
Examples:
  roost serve example-mods --build
  roost serve /srv/game --listen 0.0.0.0:7878 --log-json";

/// Run a live server, with a web client, a console and metrics
///
/// Type `help` for the console's commands. Ctrl-C or SIGTERM says goodbye to the players and saves.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    live: Live,
    /// Compile the mods first, which runs their build scripts outside the sandbox
    #[arg(long)]
    build: bool,
}

pub fn run(Args { live, build }: Args) -> Result<Status> {
    if build {
        live.project.build()?;
    }
    let content = live.project.load()?;
    let server = live.bind()?;
    let link = live.page_url(server.address());
    let session = live.session(&server, Some(live.data_folder()))?;
    live.serve(server, content, session, &link)
}
