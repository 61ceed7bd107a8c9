//! Where compiled mods are kept between starts.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use roost_sandbox::CompileError;
use wasmtime::component::Component;
use wasmtime::{Cache, CacheConfig, Engine};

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

/// The components compiled last, newest first. Even from the folder, one takes milliseconds to load,
/// and each scenario of a test run starts the same mods.
#[derive(Default)]
pub(crate) struct Recent(Mutex<VecDeque<(Arc<[u8]>, Component)>>);

impl Recent {
    /// Of WebAssembly. Its machine code is a few times larger.
    const BYTES: usize = 32 << 20;

    pub(crate) fn compile(
        &self,
        engine: &Engine,
        wasm: &Arc<[u8]>,
    ) -> Result<Component, CompileError> {
        if let Some((_, known)) = self.0.lock().iter().find(|(bytes, _)| bytes == wasm) {
            return Ok(known.clone());
        }
        let component = roost_sandbox::compile(engine, wasm)?;
        let (mut recent, mut total) = (self.0.lock(), 0);
        recent.push_front((wasm.clone(), component.clone()));
        recent.retain(|(bytes, _)| {
            total += bytes.len();
            total <= Self::BYTES
        });
        Ok(component)
    }
}
