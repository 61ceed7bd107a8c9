//! Writes this folder's path into a macro, because binding generators take only literal paths.

use std::path::Path;
use std::{env, fs};

fn main() {
    let folder = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    let packages = ["host.wit", "ext"].map(|package| Path::new(&folder).join(package));
    let code = format!(
        "/// Calls a binding generator with the given options, and with `path` set to Roost's WIT.
        #[macro_export]
        macro_rules! bindings {{
            ($($generator:ident)::+, {{ $($options:tt)* }}) => {{
                $($generator)::+!({{ path: {packages:?}, $($options)* }});
            }};
        }}

        /// The folder that holds `host.wit`, `ext` and `std`, where this crate was compiled.
        pub const FOLDER: &str = {folder:?};"
    );
    let out = env::var("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&out).join("bindings.rs"), code).expect("OUT_DIR can be written");

    println!("cargo::metadata=folder={folder}");
    // With an absolute path, cargo runs this again when the folder moves.
    println!("cargo::rerun-if-changed={}", packages[0].display());
}
