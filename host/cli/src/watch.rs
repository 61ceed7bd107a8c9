//! Waiting for source files to change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::WalkDir;

/// Editors save in several steps, which count as one change if they come this close together.
const QUIET: Duration = Duration::from_millis(60);
/// The kinds of file that cargo or the host reads.
const EXTENSIONS: [&str; 10] =
    ["rs", "wit", "toml", "proto", "gltf", "glb", "bin", "wav", "ogg", "wasm"];

pub struct Watch {
    watcher: RecommendedWatcher,
    changes: Receiver<PathBuf>,
}

impl Watch {
    pub fn new<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let (sender, changes) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event
                .into_iter()
                .filter(|event| !event.kind.is_access())
                .flat_map(|event| event.paths);
            paths.filter(|path| is_source(path)).for_each(|path| _ = sender.send(path));
        })?;
        let mut watch = Self { watcher, changes };
        for folder in folders {
            watch
                .add(&folder.canonicalize()?)
                .with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        Ok(watch)
    }

    /// Watches folder by folder, to stay out of `target/`, which is huge and which each build changes.
    fn add(&mut self, root: &Path) -> notify::Result<()> {
        let wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || (entry.file_type().is_dir() && is_source(entry.path()))
        };
        let mut folders = WalkDir::new(root).into_iter().filter_entry(wanted).flatten();
        folders
            .try_for_each(|folder| self.watcher.watch(folder.path(), RecursiveMode::NonRecursive))
    }

    /// Blocks until something changes, and answers with the absolute paths that did.
    pub fn wait(&mut self) -> BTreeSet<PathBuf> {
        let first = self.changes.recv().expect("the watcher holds the sender");
        let changed: BTreeSet<_> =
            std::iter::successors(Some(first), |_| self.changes.recv_timeout(QUIET).ok()).collect();
        for folder in changed.iter().filter(|path| path.is_dir()) {
            // It may be gone again already.
            let _ = self.add(folder);
        }
        changed
    }
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_output = name == "target" || name == "node_modules";
    let is_read = path
        .extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known));
    !name.starts_with('.') && !is_output && (is_read || path.is_dir())
}
