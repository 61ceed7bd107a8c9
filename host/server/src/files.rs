//! The server's own small files in the data folder. Each is a JSON object with a `version`, is
//! readable by its owner alone, and appears whole or not at all.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::{fs, result};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::error::Error;

const VERSION: u64 = 1;

type Result<T> = result::Result<T, Error>;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    body: T,
}

/// `None` if there is no such file. A link to a missing one is an error, since its disk may only be
/// unmounted.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        other => other.map_err(at(path))?,
    };
    let damaged =
        |cause: serde_json::Error| Error::Damaged { path: path.into(), cause: cause.to_string() };
    let Versioned { version, body } =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
    if version > VERSION {
        return Err(Error::TooNew { path: path.into(), version });
    }
    serde_json::from_value(body).map(Some).map_err(damaged)
}

pub fn replace(path: &Path, body: &impl Serialize) -> io::Result<()> {
    Ok(draft(path, body)?.persist(path).map(drop)?)
}

/// Leaves the file alone if another process made it first.
pub fn create(path: &Path, body: &impl Serialize) -> Result<()> {
    publish(path, draft(path, body))
}

/// As [`create`], for a file that a library will fill.
pub fn create_empty(path: &Path) -> Result<()> {
    if path.is_file() {
        return Ok(());
    }
    publish(path, private_file_beside(path))
}

fn publish(path: &Path, draft: io::Result<NamedTempFile>) -> Result<()> {
    match draft.and_then(|file| Ok(file.persist_noclobber(path).map(drop)?)) {
        Err(_) if path.is_file() => Ok(()),
        other => other.map_err(at(path)),
    }
}

fn private_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    if !folder.exists() {
        fs::create_dir_all(folder)?;
        // The folder is often inside a repository, and is about to hold a secret.
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    NamedTempFile::new_in(folder)
}

fn draft(path: &Path, body: &impl Serialize) -> io::Result<NamedTempFile> {
    let mut file = private_file_beside(path)?;
    writeln!(file, "{}", serde_json::to_string_pretty(&Versioned { version: VERSION, body })?)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.into(), cause }
}
