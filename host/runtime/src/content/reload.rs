//! Reading one mod again, and judging whether the new build can replace the running one.
//!
//! Other mods hold ids for a mod's names, and the world holds instances of its archetypes. So a
//! live update may add declarations, but not change or remove them.

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{Archetype, ModId};

use super::manifest::Manifest;
use super::problem::{ContentError, Problem, Severity};
use super::selection::is_stock;
use super::source::{Bundle, Folder, Source};
use super::{Content, Mod, Signal, Sound};

/// A new build of a running mod that can be swapped in without a restart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Update {
    /// The mod's place in the load order.
    pub index: ModId,
    /// The mod as it now is.
    pub module: Arc<Mod>,
    /// The archetypes that it adds.
    pub archetypes: Vec<Archetype>,
    /// The signals that it adds.
    pub signals: Vec<Signal>,
    /// The requests that it adds.
    pub requests: Vec<String>,
    /// The sounds that it adds.
    pub sounds: Vec<Sound>,
    /// Lesser faults in its files.
    pub warnings: Vec<Problem>,
}

/// The outcome of [`Content::rescan_mod`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rescan {
    /// What was read. [`Content::rescan_bundle`] gives the same outcome from it.
    pub files: Bundle,
    /// The new build, or each reason why it cannot replace the running one.
    pub update: Result<Update, ContentError>,
}

impl Content {
    /// Reads a running mod from disk again. The configuration stays as it was at startup.
    pub fn rescan_mod(&self, id: &str) -> Rescan {
        let source = match self.root() {
            Some(root) => Source::disk(root, BTreeMap::new()),
            None => Source::bundled(&self.bundle),
        };
        let update = self.rescan(&source, id);
        Rescan { files: source.bundle(), update }
    }

    /// Repeats an earlier [`rescan_mod`](Self::rescan_mod) from its files.
    pub fn rescan_bundle(&self, id: &str, files: &Bundle) -> Result<Update, ContentError> {
        self.rescan(&Source::bundled(files), id)
    }

    /// Makes `update` the running build, against which the next one is judged.
    pub fn apply(&mut self, update: &Update) {
        Arc::make_mut(&mut self.mods)[update.index.0 as usize] = update.module.clone();
    }

    fn rescan(&self, source: &Source, id: &str) -> Result<Update, ContentError> {
        let absent =
            || Problem::new(format!("{id} is not running"), "restart the server to add a mod");
        let index = self.find(id).ok_or_else(absent)?;
        let old = &self.mods[index.0 as usize];
        let folder = Folder { source, path: &old.folder };
        let mut lesser = Vec::new();
        let mut new = Manifest::read(folder, id)
            .and_then(|manifest| {
                Mod::load(id, &manifest, folder, &self.workshop, &self.settings, &mut lesser)
            })
            .map_err(|problem| problem.of_mod(id))?;
        new.archetypes.iter_mut().for_each(|archetype| archetype.declarer = index);

        let mut refused = self.unmet_needs(&new);
        let settled = [
            ("the gamemode role", old.is_gamemode == new.is_gamemode),
            ("`body-rows`", old.wants_labels == new.wants_labels),
            ("`save-entities`", old.saves_entities == new.saves_entities),
            ("the map", old.map == new.map || self.map != Some(index)),
        ];
        refused.extend(
            settled.iter().filter(|(_, same)| !same).map(|(what, _)| format!("{what} changed")),
        );
        let archetypes =
            added("archetype", &old.archetypes, &new.archetypes, |it| &it.name, &mut refused);
        let signals = added("signal", &old.signals, &new.signals, |it| &it.name, &mut refused);
        let requests = added("request", &old.requests, &new.requests, |it| it, &mut refused);
        let sounds = added("sound", &old.sounds, &new.sounds, |it| &it.name, &mut refused);

        let (warnings, missing): (Vec<_>, _) =
            lesser.into_iter().partition(|it| it.severity() == Severity::Warning);
        let refuse =
            |cause| Problem::new(cause, "undo that change, or restart the server").of_mod(id);
        let problems: Vec<_> = missing
            .into_iter()
            .map(Problem::error)
            .chain(refused.into_iter().map(refuse))
            .collect();
        match problems.is_empty() {
            true => Ok(Update {
                index,
                module: Arc::new(new),
                archetypes,
                signals,
                requests,
                sounds,
                warnings,
            }),
            false => Err(ContentError { problems }),
        }
    }

    /// The needs, its own or others', that `new` would break.
    fn unmet_needs(&self, new: &Mod) -> Vec<String> {
        let earlier = self.mods.iter().take_while(|running| running.id != new.id);
        let own = new.needs.iter().filter(|(need, range)| {
            let found = earlier.clone().find(|running| *running.id == **need);
            found.map_or(!is_stock(need), |running| !range.matches(&running.version))
        });
        let own = own.map(|(need, range)| {
            format!("it now needs {need} {range}, which was not loaded before it")
        });
        let others = self.mods.iter().filter_map(|other| {
            let range = other.needs.get(&*new.id).filter(|range| !range.matches(&new.version))?;
            Some(format!("its version is now {}, and {} needs {range}", new.version, other.id))
        });
        own.chain(others).collect()
    }
}

/// The items that only `new` has. One that changed or went is refused by name.
fn added<T: Clone + PartialEq>(
    kind: &str,
    old: &[T],
    new: &[T],
    name: impl Fn(&T) -> &String,
    refused: &mut Vec<String>,
) -> Vec<T> {
    let mut fresh: BTreeMap<_, _> = new.iter().map(|item| (name(item), item)).collect();
    for item in old {
        match fresh.remove(name(item)) {
            Some(now) if now == item => {}
            Some(_) => refused.push(format!("the {kind} `{}` changed", name(item))),
            None => refused.push(format!("the {kind} `{}` was removed", name(item))),
        }
    }
    new.iter().filter(|item| fresh.contains_key(name(item))).cloned().collect()
}
