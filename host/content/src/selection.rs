//! Which of the installed mods run, and in what order.
//!
//! A fault in the operator's choices, or a need that nothing installed can meet, stops startup. A
//! fault inside one mod costs only that mod and those that need it.

use std::collections::{BTreeMap, BTreeSet};

use toml::Spanned;

use crate::config::Settings;
use crate::manifest::Manifest;
use crate::problem::Problem;
use crate::source::Source;
use crate::syntax::nearest;

/// The contract's stock map and gamemode. Flat ground and auto spawn stand in for them.
const STOCK_MAP: &str = "ironlark:badgrass";
const STOCK_GAMEMODE: &str = "ironlark:freeroam";

pub(crate) fn is_stock(id: &str) -> bool {
    id == STOCK_MAP || id == STOCK_GAMEMODE
}

/// Every installed mod's manifest, by id.
pub(crate) type Manifests = BTreeMap<String, Result<Manifest, Problem>>;

pub(crate) struct Selection {
    /// Installed mods, each after those that it needs or whose services it uses. Some may yet prove broken.
    pub order: Vec<String>,
    pub map: Option<String>,
    pub warnings: Vec<Problem>,
}

/// A mod that the operator named, in the file or else by a flag.
#[derive(Clone)]
struct Choice {
    id: String,
    span: Option<std::ops::Range<usize>>,
}

impl From<&Spanned<String>> for Choice {
    fn from(written: &Spanned<String>) -> Self {
        Self { id: written.get_ref().clone(), span: Some(written.span()) }
    }
}

struct Selector<'a> {
    manifests: &'a Manifests,
    settings: &'a Settings,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

pub(crate) fn select(
    source: &Source,
    settings: &Settings,
    manifests: &Manifests,
    is_map: impl Fn(&str) -> bool,
) -> Result<Selection, Vec<Problem>> {
    let mut selector = Selector { manifests, settings, errors: Vec::new(), warnings: Vec::new() };
    let flag = |name: &str| source.option(name).map(|id| Choice { id, span: None });
    // One mod's folder is run with only what it needs, whatever else the file enables.
    let only = flag("only");
    let chosen = |name, written: &Option<Spanned<String>>| {
        flag(name).or(written.as_ref().filter(|_| only.is_none()).map(Choice::from))
    };
    let list = match (&only, &settings.list) {
        (Some(only), _) => Some(vec![only.clone()]),
        (None, list) => list.as_ref().map(|list| list.iter().map(Choice::from).collect()),
    };
    let mut listed: Vec<String> = match &list {
        Some(list) => list
            .iter()
            .filter(|choice| selector.is_installed(choice))
            .map(|found| found.id.clone())
            .collect(),
        None => manifests.keys().cloned().collect(),
    };

    let pool = match &only {
        Some(_) => selector.ranks(&listed, |_| true).into_keys().collect(),
        None => manifests.keys().cloned().collect::<Vec<_>>(),
    };
    let gamemode = selector.gamemode(chosen("gamemode", &settings.gamemode), &pool);
    let lost = |id: &str| is_gamemode(manifests, id) && gamemode.as_deref() != Some(id);
    for choice in list.iter().flatten().filter(|choice| lost(&choice.id)) {
        let cause = format!("{} is not loaded, because another mod is the gamemode", choice.id);
        selector.warnings.push(
            selector
                .blame(choice, cause, "remove it from the list, or make it the gamemode")
                .warning(),
        );
    }
    let default_map =
        only.iter().map(|only| only.id.as_str()).chain([STOCK_MAP]).find(|id| is_map(id));
    let map = match chosen("map", &settings.map) {
        Some(choice) => selector.map(&choice, &is_map),
        None => default_map.map(str::to_owned),
    };

    let stock = [STOCK_MAP, STOCK_GAMEMODE]
        .into_iter()
        .filter(|id| manifests.contains_key(*id))
        .map(str::to_owned);
    let implied = map.iter().chain(&gamemode).filter(|id| !listed.contains(id)).cloned();
    listed.splice(0..0, stock.chain(implied).collect::<Vec<_>>());
    let ranks = selector.ranks(&listed, |id| !lost(id));
    selector.check_needs(&ranks);
    let order = selector.sort(&ranks);
    match selector.errors.is_empty() {
        true => Ok(Selection { order, map, warnings: selector.warnings }),
        false => Err(selector.errors),
    }
}

fn is_gamemode(manifests: &Manifests, id: &str) -> bool {
    matches!(manifests.get(id), Some(Ok(manifest)) if manifest.is_gamemode)
}

impl<'a> Selector<'a> {
    fn blame(&self, choice: &Choice, cause: String, fix: &str) -> Problem {
        match choice.span.clone() {
            Some(span) => self.settings.file.problem(span, cause, fix),
            None => Problem::new(cause, fix),
        }
    }

    fn manifest(&self, id: &str) -> Option<&'a Manifest> {
        self.manifests.get(id)?.as_ref().ok()
    }

    fn needs(&self, id: &str) -> impl Iterator<Item = &'a String> + use<'a> {
        self.manifest(id).into_iter().flat_map(|manifest| manifest.needs.keys())
    }

    /// Reports a mod that is not installed, at the place that `blame` knows.
    fn absent(&mut self, id: &str, blame: impl Fn(&Self, String, &str) -> Problem) {
        let install = format!("install it in workshop/{}", id.replace(':', "/"));
        if is_stock(id) {
            let stand_in = if id == STOCK_MAP { "flat ground" } else { "auto spawn" };
            let cause = format!("{id} is not installed, so {stand_in} stands in for it");
            return self
                .warnings
                .push(blame(self, cause, &format!("{install} to use it")).warning());
        }
        let fix = match nearest(id, self.manifests.keys().map(String::as_str)) {
            Some(best) => format!("{install}, or did you mean `{best}`?"),
            None => install,
        };
        self.errors.push(blame(self, format!("{id} is not installed"), &fix));
    }

    fn is_installed(&mut self, choice: &Choice) -> bool {
        let installed = self.manifests.contains_key(&choice.id);
        let written = choice.span.clone().map(|span| Spanned::new(span, choice.id.clone()));
        match written.and_then(|written| self.settings.file.mod_id(&written).err()) {
            Some(malformed) => self.errors.push(malformed),
            None if installed => {}
            None => self.absent(&choice.id, |this, cause, fix| this.blame(choice, cause, fix)),
        }
        installed
    }

    fn gamemode(&mut self, configured: Option<Choice>, pool: &[String]) -> Option<String> {
        let candidates: Vec<&str> =
            pool.iter().map(String::as_str).filter(|id| is_gamemode(self.manifests, id)).collect();
        let Some(choice) = configured else {
            if let [first, _, ..] = candidates[..] {
                let cause =
                    format!("several mods could be the gamemode: {}", candidates.join(", "));
                let fix = format!(
                    "choose one with --gamemode, or `gamemode = \"{first}\"` under [session]"
                );
                self.errors.push(Problem::new(cause, fix).in_file(&self.settings.file.path));
            }
            return candidates.first().map(|id| id.to_string());
        };
        if self.manifest(&choice.id).is_some_and(|manifest| !manifest.is_gamemode) {
            let fix = "name a mod whose manifest has `roles = [\"gamemode\"]`";
            self.errors.push(self.blame(&choice, format!("{} is not a gamemode", choice.id), fix));
        }
        self.is_installed(&choice).then_some(choice.id)
    }

    fn map(&mut self, choice: &Choice, is_map: impl Fn(&str) -> bool) -> Option<String> {
        let id = self.is_installed(choice).then(|| choice.id.clone())?;
        if !is_map(&id) {
            self.errors.push(self.blame(
                choice,
                format!("{id} is not a map"),
                "name a mod that has a map.toml",
            ));
        }
        Some(id)
    }

    /// The list closed over needs. A listed mod keeps its place, and a pulled-in one takes that of
    /// the first mod to need it.
    fn ranks(&self, listed: &[String], may_run: impl Fn(&str) -> bool) -> BTreeMap<String, usize> {
        let may_run = |id: &str| self.manifests.contains_key(id) && may_run(id);
        let roots: Vec<_> = listed.iter().enumerate().filter(|(_, id)| may_run(id)).collect();
        let mut ranks: BTreeMap<_, _> =
            roots.iter().rev().map(|(place, id)| ((*id).clone(), *place)).collect();
        let mut visited = BTreeSet::new();
        for (place, root) in roots {
            let mut pending = vec![root];
            while let Some(id) = pending.pop() {
                if visited.insert(id) {
                    ranks.entry(id.clone()).or_insert(place);
                    pending.extend(self.needs(id).filter(|need| may_run(need)));
                }
            }
        }
        ranks
    }

    fn check_needs(&mut self, enabled: &BTreeMap<String, usize>) {
        for id in enabled.keys() {
            let Some(manifest) = self.manifest(id) else { continue };
            for (need, range) in &manifest.needs {
                let blame = |cause, fix: &str| manifest.file.at(range, cause, fix).of_mod(id);
                if !self.manifests.contains_key(need) {
                    self.absent(need, |_, cause, fix| blame(cause, fix));
                } else if let Some(found) =
                    self.manifest(need).filter(|found| !range.get_ref().matches(&found.version))
                {
                    let cause =
                        format!("it needs {need} {range}, and {} is installed", found.version);
                    self.errors.push(blame(cause, "install a version in that range, or widen it"));
                }
            }
        }
    }

    /// For each mod, those that must start before it: its needs, and the providers of what it uses. A
    /// use that would close a cycle is passed over, since only a need must be met.
    fn prerequisites<'r>(
        &self,
        ranks: &'r BTreeMap<String, usize>,
    ) -> BTreeMap<&'r String, BTreeSet<&'r String>> {
        let enabled = |id| Some(ranks.get_key_value::<String>(id)?.0);
        let needs = |id: &'r String| (id, self.needs(id).filter_map(enabled).collect());
        let mut before: BTreeMap<_, BTreeSet<_>> = ranks.keys().map(needs).collect();
        let manifests = || ranks.keys().filter_map(|id| Some((id, self.manifest(id)?)));
        let mut providers: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for (id, manifest) in manifests() {
            manifest.provides.iter().for_each(|it| providers.entry(&it.name).or_default().push(id));
        }
        for (user, manifest) in manifests() {
            for &provider in
                manifest.uses.iter().filter_map(|it| providers.get(&*it.name)).flatten()
            {
                let (mut reached, mut pending) = (BTreeSet::new(), vec![provider]);
                while let Some(id) = pending.pop() {
                    if reached.insert(id) {
                        pending.extend(&before[id]);
                    }
                }
                if !reached.contains(user) {
                    before.entry(user).or_default().insert(provider);
                }
            }
        }
        before
    }

    fn sort(&mut self, ranks: &BTreeMap<String, usize>) -> Vec<String> {
        let mut waiting: BTreeMap<&String, BTreeSet<&String>> = BTreeMap::new();
        let mut needed_by: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
        let mut ready = BTreeSet::new();
        for (id, needs) in self.prerequisites(ranks) {
            needs.iter().for_each(|need| needed_by.entry(need).or_default().push(id));
            match needs.is_empty() {
                true => drop(ready.insert((&ranks[id], id))),
                false => drop(waiting.insert(id, needs)),
            }
        }
        let mut order = Vec::new();
        while let Some((_, id)) = ready.pop_first() {
            order.push(id.clone());
            for dependent in needed_by.remove(id).unwrap_or_default() {
                if waiting
                    .get_mut(dependent)
                    .is_some_and(|needs| needs.remove(id) && needs.is_empty())
                {
                    waiting.remove(dependent);
                    ready.insert((&ranks[dependent], dependent));
                }
            }
        }
        self.report_cycles(waiting);
        order
    }

    /// Whatever still waits is on a cycle or behind one, so following needs must come round.
    fn report_cycles(&mut self, mut waiting: BTreeMap<&String, BTreeSet<&String>>) {
        while let Some(mut id) = waiting.keys().next().copied() {
            let mut path = Vec::new();
            while let Some(next) = waiting.remove(id).and_then(|mut needs| needs.pop_first()) {
                path.push(id.as_str());
                id = next;
            }
            if let Some(start) = path.iter().position(|step| step == id) {
                let cause =
                    format!("these mods need each other: {} -> {id}", path[start..].join(" -> "));
                self.errors.push(Problem::new(cause, "remove one of those lines from [needs]"));
            }
        }
    }
}
