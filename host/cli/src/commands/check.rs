use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::checking::{self, Subject};
use crate::terminal::{Status, Stdout, with_spinner};

const EXAMPLES: &str = "\
Examples:
  roost check .
  roost check workshop/kit/door
  roost check door_server.wasm --format json";

/// Judge mods against the contract, then drive them and report what goes wrong
///
/// Nothing is built, so a stranger's mod runs only inside the sandbox.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder of mods, one mod's folder, or a component
    #[arg(default_value = ".")]
    path: PathBuf,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<Status> {
    let subject = Subject::open(&args.path)?;
    let host = crate::project::host()?;
    let verdict = with_spinner("Checking", || checking::judge(&host, &subject))?;
    match args.json || args.format == Format::Json {
        true => writeln!(Stdout, "{}", serde_json::to_string_pretty(&verdict)?)?,
        false => write!(Stdout, "{verdict}")?,
    }
    Ok(Status::passing_if(verdict.passed))
}
