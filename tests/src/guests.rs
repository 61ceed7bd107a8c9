//! Builds the guests and the example mods from source, once for each test process.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::wasm_target::{self, TARGET};

/// A component, and the folder of the crate that it was built from.
pub struct Built {
    pub source: PathBuf,
    pub wasm: PathBuf,
}

/// The repository's root.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder in cargo's target folder, which all tests share.
pub fn scratch(name: &str) -> PathBuf {
    target_dir().join(name)
}

fn target_dir() -> PathBuf {
    // A test binary lies in `TARGET/PROFILE/deps`.
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().into()
}

/// The target folder of every guest. It is the one that `roost dev example-mods` uses, so that the
/// SDK's dependencies are compiled once.
pub fn wasm_target_dir() -> PathBuf {
    let is_default = target_dir() == repository().join("target");
    if is_default { repository().join("example-mods/target") } else { target_dir() }
}

/// The components of `tests/guests`.
pub fn test_guests() -> &'static [Built] {
    static BUILT: OnceLock<Result<Vec<Built>, String>> = OnceLock::new();
    built(&BUILT, "tests/guests")
}

/// The components of `example-mods`.
pub fn example_mods() -> &'static [Built] {
    static BUILT: OnceLock<Result<Vec<Built>, String>> = OnceLock::new();
    built(&BUILT, "example-mods")
}

/// The bytes of a component of `tests/guests`, such as `probe_server`.
pub fn component(name: &str) -> Vec<u8> {
    let built = test_guests().iter().find(|built| built.wasm.file_stem().unwrap() == name);
    std::fs::read(&built.unwrap_or_else(|| panic!("no guest is called {name}")).wasm).unwrap()
}

/// A failure is kept too, so that each test does not try the build again.
fn built(cell: &'static OnceLock<Result<Vec<Built>, String>>, workspace: &str) -> &'static [Built] {
    let result = cell.get_or_init(|| build(&repository().join(workspace)));
    result.as_ref().unwrap_or_else(|error| panic!("cannot build {workspace}: {error}"))
}

fn build(workspace: &Path) -> Result<Vec<Built>, String> {
    wasm_target::ensure(workspace, |line| eprintln!("{line}"))
        .map_err(|error| error.to_string())?;
    let messages = output(
        Command::new(env!("CARGO"))
            .args(["build", "--workspace", "--release", "--target", TARGET])
            .args(["--message-format", "json-render-diagnostics", "--target-dir"])
            .arg(wasm_target_dir())
            .current_dir(workspace)
            // Flags for the host's build, such as those for coverage, do not suit WebAssembly.
            .env_remove("RUSTFLAGS")
            .env_remove("CARGO_ENCODED_RUSTFLAGS"),
    )?;
    let component = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str());
        let wasm = files.find(|file| file.ends_with(".wasm"))?.into();
        Some(Built { source: Path::new(message["manifest_path"].as_str()?).parent()?.into(), wasm })
    };
    Ok(messages.lines().filter_map(component).collect())
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr))),
    }
}
