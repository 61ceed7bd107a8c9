//! One mod, with every file that it names read and checked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use roost_world::{Archetype, Map};
use semver::{Version, VersionReq};

use crate::config::{ModSettings, Settings};
use crate::half::{self, Half, Realm};
use crate::locales::{self, Locales};
use crate::manifest::Manifest;
use crate::map::{self, MapFile};
use crate::misplaced;
use crate::problem::Problem;
use crate::protocol::{self, Signal};
use crate::scene::{self, Scenes};
use crate::sound::{self, Sound};
use crate::source::Folder;
use crate::syntax::suggest;
use crate::{Permission, Power, Service};

/// An enabled mod, together with what the operator has set for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mod {
    /// `author:mod`.
    pub id: Arc<str>,
    /// The version in its manifest.
    pub version: Version,
    /// Its folder, relative to the content folder.
    pub folder: String,
    /// The mods that it needs, by id.
    pub needs: BTreeMap<String, VersionReq>,
    /// Its server half, if it has one that could be read.
    pub server: Option<Half>,
    /// Its client half, if it has one that could be read.
    pub client: Option<Half>,
    /// In schema order.
    pub signals: Vec<Signal>,
    /// The bare names of its requests, in schema order.
    pub requests: Vec<String>,
    /// In manifest order.
    pub sounds: Vec<Sound>,
    /// In manifest order.
    pub archetypes: Vec<Archetype>,
    /// It declares the gamemode role. Of the enabled mods, one at most does.
    pub is_gamemode: bool,
    /// It asks for the `label` row of players' bodies, which an earlier mod may hold instead.
    pub wants_labels: bool,
    /// Its entities are written to saves.
    pub saves_entities: bool,
    /// It may spawn other mods' archetypes.
    pub may_spawn_foreign: bool,
    /// No one hears its sounds, because it is muted or audio is off.
    pub muted: bool,
    /// The operator's settings for it, as a JSON object.
    pub settings: String,
    /// The services that it offers other mods.
    pub provides: Vec<Service>,
    /// The services that it calls.
    pub uses: Vec<Service>,
    /// The powers that it asks for. [`has_power`](Self::has_power) says which it has.
    pub wants: BTreeSet<Power>,
    /// Those that it declares, by their bare names.
    pub permissions: BTreeMap<String, Permission>,
    /// Its messages, with the operator's overrides.
    pub locales: Arc<Locales>,
    /// The powers that the operator offers it.
    pub(crate) given: BTreeSet<Power>,
    pub(crate) map: Option<MapFile>,
    /// By kind and name, the declarations that only a build which was rolled back had.
    pub(crate) leftovers: BTreeSet<(&'static str, String)>,
}

impl Mod {
    /// Fails with the first fault that leaves the whole mod out. Lesser ones go to `problems`.
    pub(crate) fn load(
        id: &str,
        manifest: &Manifest,
        folder: Folder<'_>,
        workshop: &str,
        operator: &Settings,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, Problem> {
        let file = &manifest.file;
        let mut scenes = Scenes::new(folder);
        let max_span = operator.config.world_limits.shape_span;
        let archetypes =
            manifest.archetypes.iter().map(|entry| entry.load(file, &mut scenes, max_span));
        let archetypes = archetypes.collect::<Result<_, _>>()?;
        let map = folder
            .source
            .text(&folder.join("map.toml"))?
            .map(|file| map::load(&file, &mut scenes))
            .transpose()?;
        let mut lesser = manifest.warnings.clone();
        lesser.extend(map.as_ref().and_then(|file| lack_of_ground(folder, &file.map)));
        for name in ["map.toml", "protocol.proto", "protocol.pb"] {
            lesser.extend(misplaced::misnamed(folder.source, &folder.join(name)));
        }
        let protocol = protocol::load(folder, workshop, id, &mut lesser)?;
        let sounds = manifest
            .sounds
            .iter()
            .map(|name| sound::load(folder, file, name))
            .collect::<Result<_, _>>()?;

        let name = id.rsplit(':').next().unwrap_or(id);
        let [server, mut client] =
            [(Realm::Server, &manifest.server), (Realm::Client, &manifest.client)].map(
                |(realm, listed)| half::load(folder, name, realm, listed.as_ref(), &mut lesser),
            );

        let unset = ModSettings::default();
        let own = operator.mods.get(id).unwrap_or(&unset);
        let declared = manifest.client.iter().flat_map(|listed| &listed.inputs);
        let declared: Vec<&str> = declared.map(|input| input.name.as_str()).collect();
        for hook in
            own.disabled_hooks.iter().filter(|hook| !declared.contains(&hook.get_ref().as_str()))
        {
            let cause = format!("it has no input hook `{hook}` to disable");
            lesser
                .push(operator.file.at(hook, cause, suggest(hook.get_ref(), &declared)).warning());
        }
        for input in client.iter_mut().flat_map(|half| &mut half.inputs) {
            input.disabled = own.disabled_hooks.iter().any(|hook| *hook.get_ref() == input.name);
        }

        let module = Self {
            id: id.into(),
            version: manifest.version.clone(),
            folder: folder.path.to_owned(),
            needs: manifest
                .needs
                .iter()
                .map(|(id, range)| (id.clone(), range.get_ref().clone()))
                .collect(),
            server,
            client,
            signals: protocol.signals,
            requests: protocol.requests,
            sounds,
            archetypes,
            is_gamemode: manifest.is_gamemode,
            wants_labels: manifest.wants_labels,
            saves_entities: manifest.saves_entities,
            may_spawn_foreign: own.spawn_foreign.unwrap_or(true),
            muted: !operator.config.audio_enabled
                || operator.muted.iter().any(|muted| muted.get_ref() == id),
            settings: own.json(),
            provides: manifest.provides.clone(),
            uses: manifest.uses.clone(),
            wants: manifest.wants.clone(),
            permissions: manifest.permissions.clone(),
            locales: Arc::new(locales::load(folder, &own.messages, &operator.file, &mut lesser)),
            given: own.powers.clone(),
            map,
            leftovers: BTreeSet::new(),
        };
        lesser.extend(module.lack_of_powers());
        problems.extend(lesser.into_iter().map(|problem| problem.of_mod(id)));
        Ok(module)
    }
}

/// A warning for a map that everything would fall through.
fn lack_of_ground(folder: Folder<'_>, map: &Map) -> Option<Problem> {
    let is_solid = |node| scene::is_collider(node) && !node.meshes.is_empty();
    (!map.scene.nodes.iter().any(is_solid)).then(|| {
        let cause = "nothing in this map collides: no node that has a mesh is named `col_…`";
        let fix = "start the name of each solid object (not of its mesh or its parent) with `col_`, \
                   in lower case, and keep a copy under another name for players to see";
        Problem::new(cause, fix).in_file(&folder.join("map.toml")).warning()
    })
}
