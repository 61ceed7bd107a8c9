//! Turning the path that was given into content that can run.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use roost_host::content::{BUILD_FOLDER, Content, Options, is_name};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::contract;

const SERVER_MANIFEST: &str =
    "mod.version = '0.0.0'\ndeclares.server.hooks = ['on_join', 'on_leave', 'on_tick']";
const CLIENT_MANIFEST: &str = "mod.version = '0.0.0'\ndeclares.client.hooks = ['on_tick']";

pub struct Subject {
    pub(super) content: Content,
    /// The mods to judge, whether they loaded or not.
    pub(super) ids: Vec<String>,
    /// It has no manifest of its own, so it is given every hook.
    pub(super) is_bare_component: bool,
}

impl Subject {
    pub fn open(path: &Path) -> Result<Self> {
        let path =
            &path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
        if path.ends_with("mod.toml") {
            return Self::open(path.parent().expect("a file is in a folder"));
        }
        let is_one_mod = path.join("mod.toml").is_file();
        let is_installed =
            path.ancestors().nth(2).is_some_and(|folder| folder.ends_with("workshop"));
        if path.is_dir() && (is_installed || !is_one_mod) {
            return Self::load(path, is_one_mod.then_some(path));
        }

        // A mod's id comes from where it lies, so a loose one is given a place.
        let root = TempDir::new()?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = stem.trim_end_matches("_server").trim_end_matches("_client").replace('_', "-");
        let name = if is_name(&name) { &name } else { "component" };
        let folder = root.path().join("workshop/local").join(name);
        fs::create_dir_all(&folder)?;
        if is_one_mod {
            copy_mod(path, &folder)?;
        } else {
            let bytes =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let (side, manifest) = match contract::is_client_half(&bytes) {
                true => ("client", CLIENT_MANIFEST),
                false => ("server", SERVER_MANIFEST),
            };
            fs::write(folder.join(format!("{name}_{side}.wasm")), bytes)?;
            fs::write(folder.join("mod.toml"), manifest)?;
        }
        Ok(Self { is_bare_component: !is_one_mod, ..Self::load(&folder, Some(&folder))? })
    }

    fn load(folder: &Path, only: Option<&Path>) -> Result<Self> {
        let content = Content::load(folder, &Options::default())?;
        let installed = Content::installed(folder, &Options::default())?;
        let has_problem =
            |id: &str| content.problems.iter().any(|problem| problem.mod_id() == Some(id));
        let wanted = installed.into_iter().filter(|module| match only {
            Some(only) => module
                .path
                .canonicalize()
                .is_ok_and(|path| only.canonicalize().is_ok_and(|only| only == path)),
            None => content.find(&module.id).is_some() || has_problem(&module.id),
        });
        let ids: Vec<_> = wanted.map(|module| module.id).collect();
        ensure!(
            !ids.is_empty(),
            "{} has no mods to check; give a mod's folder or a component",
            folder.display()
        );
        Ok(Self { content, ids, is_bare_component: false })
    }
}

/// Copies all but the bulk of a build folder.
fn copy_mod(from: &Path, to: &Path) -> Result<()> {
    let sources = WalkDir::new(from)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "target" && entry.file_name() != ".git");
    let built =
        WalkDir::new(from.join(BUILD_FOLDER)).max_depth(1).into_iter().filter(Result::is_ok);
    for entry in sources.chain(built) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(copy)?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), copy)?),
            _ => {}
        }
    }
    Ok(())
}
