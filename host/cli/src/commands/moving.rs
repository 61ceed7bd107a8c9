//! `import` and `export`.

use std::path::PathBuf;

use anyhow::Result;

use crate::network::database;
use crate::terminal::{Status, note};

#[derive(clap::Args)]
pub struct Args {
    /// The data folder of a server that is not running
    #[arg(value_hint = clap::ValueHint::DirPath)]
    data: PathBuf,
    /// The zones' PostgreSQL, as postgres://USER:PASSWORD@HOST/NAME [default: $ROOST_DATABASE]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// The zone's name
    #[arg(long, value_name = "NAME")]
    zone: String,
}

pub fn import(Args { data, database: url, zone }: Args) -> Result<Status> {
    let imported = roost_server::import(&data, &database(url.as_deref())?, &zone)?;
    note(format_args!("Imported {}. Serve it with --zone {zone}.", data.display()));
    if imported.needs_new_tokens {
        note(
            "warning: the database already had another token key, so this folder's tokens must be issued again",
        );
    }
    Ok(Status::Fine)
}

pub fn export(Args { data, database: url, zone }: Args) -> Result<Status> {
    roost_server::export(&data, &database(url.as_deref())?, &zone)?;
    note(format_args!("Exported {zone}. Serve it with --data {}.", data.display()));
    Ok(Status::Fine)
}
