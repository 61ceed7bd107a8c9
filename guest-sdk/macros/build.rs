//! Tells the `roost` command where these sources are, since it gives them to each new project.

fn main() {
    let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::metadata=folder={folder}");
    // With an absolute path, cargo runs this again when the folder moves.
    println!("cargo::rerun-if-changed={folder}/build.rs");
}
