//! Adding the Rust target that mods are compiled for.
//!
//! The test harness compiles this file too, so that it and `roost` wait on the same lock.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

pub const TARGET: &str = "wasm32-wasip2";

/// Returns once the whole target is in the toolchain of `workspace`, which may pin its own.
pub fn ensure(workspace: &Path, announce: impl FnOnce(String)) -> io::Result<()> {
    let libraries = library_folder(workspace)?;
    // Rustup does not guard against itself, and makes the folder before it has filled it.
    let _lock = lock_toolchain(&libraries);
    if libraries.is_dir() {
        return Ok(());
    }
    announce(format!("Adding Rust's {TARGET} target, which mods are compiled for"));
    let added = Command::new("rustup")
        .args(["target", "add", TARGET])
        .current_dir(workspace)
        .stdout(io::stderr())
        .status();
    if !added.is_ok_and(|status| status.success()) {
        return Err(io::Error::other(format!(
            "Rust's {TARGET} target is missing, and `rustup target add {TARGET}` failed; install it, then try again"
        )));
    }
    Ok(())
}

/// `SYSROOT/lib/rustlib/TARGET/lib`, whether or not it exists.
fn library_folder(workspace: &Path) -> io::Result<PathBuf> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--print", "target-libdir", "--target", TARGET]).current_dir(workspace);
    let answer = rustc.output().map_err(|error| {
        io::Error::other(format!("cannot run rustc ({error}); install Rust from https://rustup.rs"))
    })?;
    Ok(String::from_utf8_lossy(&answer.stdout).trim().into())
}

/// Waits for any other process that is adding the target. A read-only toolchain needs no lock.
fn lock_toolchain(libraries: &Path) -> Option<File> {
    let path = libraries.ancestors().nth(2)?.join("roost.lock");
    // Only a process that may install leaves a file in the toolchain.
    let file =
        File::options().append(true).read(true).create(!libraries.is_dir()).open(path).ok()?;
    file.lock().ok().map(|()| file)
}
