//! Files that the user asks a command to write.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Makes the folder that `file` will be in.
pub fn make_folder_for(file: &Path) -> Result<()> {
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    made.with_context(|| format!("cannot make the folder of {}", file.display()))
}

/// Writes `file`, and makes its folder if need be.
pub fn write(file: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    make_folder_for(file)?;
    fs::write(file, bytes).with_context(|| format!("cannot write {}", file.display()))
}
