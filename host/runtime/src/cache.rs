//! Where compiled mods are kept between starts.

use std::fs;
use std::path::Path;

use wasmtime::{Cache, CacheConfig};

/// Wasmtime's clean-up deletes whatever it does not recognise, so it gets a folder to itself.
const OWN_FOLDER: &str = "roost-compiled-mods";

/// The error is a sentence for the operator.
pub(crate) fn open(parent: &Path) -> Result<Cache, String> {
    let open = || -> wasmtime::Result<_> {
        let folder = std::path::absolute(parent)?.join(OWN_FOLDER);
        fs::create_dir_all(&folder)?;
        wasmtime::ensure!(!folder.is_symlink(), "{OWN_FOLDER} is a link to another folder");
        // Wasmtime says nothing of a write that fails.
        let trial = folder.join(format!("trial-{}", std::process::id()));
        fs::write(&trial, "trial")?;
        let _ = fs::remove_file(trial);
        let mut config = CacheConfig::new();
        config.with_directory(folder);
        Cache::new(config)
    };
    open().map_err(|error| {
        format!(
            "compiled mods cannot be kept in {} ({error:#}), so every start compiles them again; \
             set ROOST_CACHE_DIR to a folder that can be written",
            parent.display()
        )
    })
}
