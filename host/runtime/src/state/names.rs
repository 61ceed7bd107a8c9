//! The numbers that `resolve` gives for what mods declare. Each kind counts from 1, and only ever grows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use roost_world::ModId;

use super::{Code, Refused, quoted};
use crate::content::{Audience, Mod};

/// No declared name is longer, so a longer one is refused unread.
const NAME_BYTES: usize = 512;

pub(crate) struct Declared<T> {
    /// `author:mod/kind/name`.
    pub(crate) name: Arc<str>,
    pub(crate) owner: ModId,
    pub(crate) details: T,
}

#[derive(Clone, Copy)]
pub(crate) struct Transit {
    pub(crate) audience: Audience,
    pub(crate) keep_newest: bool,
}

pub(crate) struct Table<T> {
    kind: &'static str,
    declared_in: &'static str,
    entries: Vec<Declared<T>>,
    ids: HashMap<Arc<str>, u32>,
}

impl<T> Table<T> {
    fn new(kind: &'static str, declared_in: &'static str) -> Self {
        Self { kind, declared_in, entries: Vec::new(), ids: HashMap::new() }
    }

    fn add(&mut self, owner: ModId, owner_name: &str, bare: &str, details: T) {
        let name: Arc<str> = format!("{owner_name}/{}/{bare}", self.kind).into();
        if !self.ids.contains_key(&name) {
            self.entries.push(Declared { name: name.clone(), owner, details });
            self.ids.insert(name, self.entries.len() as u32);
        }
    }

    pub(crate) fn resolve(&self, caller: &str, name: &str) -> Result<u32, Refused> {
        let Self { kind, declared_in, .. } = self;
        let found = match name.len() {
            0..=NAME_BYTES if name.contains(':') => self.ids.get(name),
            0..=NAME_BYTES => self.ids.get(format!("{caller}/{kind}/{name}").as_str()),
            _ => None,
        };
        found.copied().ok_or_else(|| {
            Code::Unresolved.because(format!(
                "no enabled mod declares the {kind} {}; declare it in {declared_in}, or name \
                 another mod's as `author:mod/{kind}/name`",
                quoted(name)
            ))
        })
    }

    pub(crate) fn get(&self, id: u32) -> Result<&Declared<T>, Refused> {
        let kind = self.kind;
        let entry = (id as usize).checked_sub(1).and_then(|index| self.entries.get(index));
        entry.ok_or_else(|| {
            Code::Unresolved
                .because(format!("{id} is not a {kind} id; get one from `resolve.{kind}`"))
        })
    }
}

pub(crate) struct Names {
    pub(crate) signals: Table<Transit>,
    pub(crate) requests: Table<()>,
    pub(crate) sounds: Table<Duration>,
    sources: HashMap<Arc<str>, u32>,
}

impl Names {
    pub(super) fn new(mods: &[Arc<Mod>]) -> Self {
        let mut names = Self {
            signals: Table::new("signal", "protocol.proto"),
            requests: Table::new("request", "protocol.proto"),
            sounds: Table::new("sound", "mod.toml"),
            sources: HashMap::new(),
        };
        for (index, content) in (0..).zip(mods) {
            names.declare(ModId(index), content);
        }
        names
    }

    /// Numbers whatever of a mod's declarations has no number yet.
    pub(crate) fn declare(&mut self, owner: ModId, content: &Mod) {
        self.sources.insert(content.id.clone(), Self::source_of(owner));
        for signal in &content.signals {
            let transit = Transit { audience: signal.audience, keep_newest: signal.keep_newest };
            self.signals.add(owner, &content.id, &signal.name, transit);
        }
        for request in &content.requests {
            self.requests.add(owner, &content.id, request, ());
        }
        for sound in &content.sounds {
            self.sounds.add(owner, &content.id, &sound.name, sound.duration);
        }
    }

    pub(crate) fn source_of(module: ModId) -> u32 {
        module.0 + 1
    }

    pub(crate) fn resolve_source(&self, name: &str) -> Result<u32, Refused> {
        self.sources.get(name).copied().ok_or_else(|| {
            Code::Unresolved.because(format!(
                "{} is not an enabled mod; name one as `author:mod`",
                quoted(name)
            ))
        })
    }
}
