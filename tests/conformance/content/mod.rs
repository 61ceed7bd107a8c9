//! What loading accepts and refuses, through `Content::load` on real folders.

mod archetypes;
mod config;
mod exports;
mod layout;
mod limits;
mod manifest;
mod protocol;
mod reload;
mod robustness;
mod scenes;
mod selection;
mod sounds;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use roost_host::content::{Content, Mod, Options, Severity};
use tempfile::TempDir;

const VERSION: &str = "[mod]\nversion = \"1.0.0\"\n";
/// The folder of `kit:ctf`, the mod that most tests are about.
const CTF: &str = "workshop/kit/ctf";

/// A content folder.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::Builder::new().prefix("carpeta de Íñigo ").tempdir().unwrap());
        fs::create_dir(site.path("workshop")).unwrap();
        site
    }

    /// A site with `kit:ctf`, whose manifest is a version and then `manifest`.
    fn ctf(manifest: &str) -> Self {
        Self::new().with_mod("kit:ctf", manifest)
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn with(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    /// Adds a file to `kit:ctf`.
    fn beside(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.with(&format!("{CTF}/{name}"), bytes)
    }

    fn with_mod(self, id: &str, manifest: &str) -> Self {
        self.with(
            &format!("workshop/{}/mod.toml", id.replace(':', "/")),
            format!("{VERSION}{manifest}"),
        )
    }

    fn with_config(self, text: &str) -> Self {
        self.with("config/server.toml", text)
    }

    #[track_caller]
    fn load(&self) -> Content {
        Content::load(self.0.path(), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
    }

    /// `kit:ctf`, which must load without a word.
    #[track_caller]
    fn clean(&self) -> Arc<Mod> {
        let content = self.load();
        assert_eq!(lines(&content), "");
        content.mods[content.find("kit:ctf").unwrap().0 as usize].clone()
    }

    /// Asserts that `kit:ctf` is left out with `expected` in the reason, and that a neighbour still loads.
    #[track_caller]
    fn drops(self, expected: &str) {
        let content = self.with_mod("kit:neighbour", "").load();
        assert_has(&lines(&content), expected);
        assert!(
            content.find("kit:ctf").is_none() && content.find("kit:neighbour").is_some(),
            "{content:?}"
        );
        let problem =
            content.problems.iter().find(|problem| problem.mod_id() == Some("kit:ctf")).unwrap();
        assert_eq!(problem.severity(), Severity::LeftOut);
        assert!(problem.file().is_some_and(|file| file.starts_with("workshop/")), "{problem}");
    }

    #[track_caller]
    fn warns(&self, expected: &str) -> Content {
        let content = self.load();
        assert_has(&lines(&content), expected);
        assert!(content.problems.iter().all(|problem| problem.severity() == Severity::Warning));
        content
    }

    /// Asserts that startup stops with `expected` in the reason, which it returns.
    #[track_caller]
    fn stops(&self, expected: &str) -> String {
        let error = Content::load(self.0.path(), &Options::default()).unwrap_err().to_string();
        assert_has(&error, expected);
        error
    }
}

fn lines(content: &Content) -> String {
    content.problems.iter().map(|problem| format!("{problem}\n")).collect()
}

fn ids(content: &Content) -> Vec<&str> {
    content.mods.iter().map(|module| &*module.id).collect()
}

#[track_caller]
fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected `{expected}` in:\n{text}");
}
