//! The world's state and its tick.
//!
//! A tick is [`World::begin_tick`], the inputs, [`World::step`], then the mods' verbs. Events pile
//! up until they are drained.
//!
//! Invariant: the same catalog, settings and calls give the same state and events.
//! Invariant: a step costs what moves in it, not what exists.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

use crate::action::{Actions, ModVerbs};
use crate::chat::Chat;
use crate::command::{Squad, Units};
use crate::entity::{Entity, FieldTable, Prototypes, Slot};
use crate::field::Cards;
use crate::journal::Journal;
use crate::physics::Physics;
use crate::players::Players;
use crate::timers::Timers;
use crate::view::Tracking;
use crate::{Catalog, EntityId, Event, Grant, Key, Limits, ModId, ModInfo, Random, Who};

/// What tells one session from another with the same content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    /// Counts the sessions of one save, so that keys never repeat under one seed.
    pub session_number: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    pub personas: bool,
    /// The session is saved, so an arrival returns to where their persona last stood.
    pub has_save: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, session_number: 0, tick_rate: 64, personas: true, has_save: false }
    }
}

/// The whole simulation. See the [crate documentation](crate) for an example.
pub struct World {
    pub(crate) limits: Limits,
    pub(crate) settings: Settings,
    pub(crate) tick: u64,
    pub(crate) mods: Mods,
    pub(crate) gamemode: Option<ModId>,
    pub(crate) prototypes: Prototypes,
    pub(crate) entities: SlotMap<Slot, Entity>,
    pub(crate) by_key: IndexMap<Key, Slot, FxBuildHasher>,
    /// How many entities there have ever been.
    pub(crate) spawned: u64,
    pub(crate) field_table: FieldTable,
    pub(crate) physics: Physics,
    pub(crate) players: Players,
    pub(crate) timers: Timers,
    /// The operator's names for entities, in lower case.
    pub(crate) names: BTreeMap<String, Slot>,
    pub(crate) cards: Cards,
    pub(crate) units: Units,
    pub(crate) actions: Actions,
    pub(crate) verbs: ModVerbs,
    pub(crate) chat: Chat,
    pub(crate) tracking: Option<Tracking>,
    pub(crate) journal: Journal,
    pub(crate) keys: Random,
    pub(crate) event_ids: Random,
    pub(crate) events: Vec<Event>,
    pub(crate) work: Work,
}

pub(crate) struct ModState {
    pub info: ModInfo,
    pub grants: Vec<Grant>,
    pub ids: BTreeMap<Arc<str>, EntityId>,
    pub usage: Usage,
    pub random: Random,
    pub squad: Squad,
    /// How many paths it has added to the field table.
    pub field_paths: u32,
}

/// What a mod's spawns take of its quotas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    pub entities: u32,
    pub colliders: u32,
    pub mobiles: u32,
}

impl Usage {
    /// Counts an entity in, with a `sign` of 1, or out, with −1.
    pub(crate) fn add(&mut self, entity: &Entity, sign: i32) {
        let change =
            |count: &mut u32, by: usize| *count = count.wrapping_add_signed(sign * by as i32);
        change(&mut self.entities, 1 + entity.parts.len());
        change(&mut self.colliders, entity.prototype.volume.is_some().into());
        change(&mut self.mobiles, entity.class().is_mobile().into());
    }
}

pub(crate) struct Mods(Vec<ModState>);

impl Mods {
    pub fn ids(&self) -> impl Iterator<Item = ModId> + use<> {
        (0..self.0.len() as u32).map(ModId)
    }

    pub fn named(&self, name: &str) -> Option<ModId> {
        self.ids().find(|&id| self[id].info.name == name)
    }
}

impl Index<ModId> for Mods {
    type Output = ModState;

    fn index(&self, id: ModId) -> &ModState {
        &self.0[id.0 as usize]
    }
}

impl IndexMut<ModId> for Mods {
    fn index_mut(&mut self, id: ModId) -> &mut ModState {
        &mut self.0[id.0 as usize]
    }
}

/// Estimated nanoseconds of host work, reckoned from counts so that it repeats exactly.
#[derive(Default)]
pub(crate) struct Work(Cell<u64>);

impl Work {
    #[inline]
    pub fn add(&self, nanos: usize) {
        self.0.set(self.0.get() + nanos as u64);
    }

    pub fn total(&self) -> u64 {
        self.0.get()
    }
}

impl World {
    pub fn new(catalog: Catalog, limits: Limits, mut settings: Settings) -> Self {
        settings.tick_rate = settings.tick_rate.max(1);
        let mods = catalog.mods.into_iter().zip(0..).map(|(info, index)| ModState {
            grants: catalog.grants.iter().filter(|g| g.to == ModId(index)).copied().collect(),
            ids: BTreeMap::new(),
            usage: Usage::default(),
            squad: Squad::default(),
            field_paths: 0,
            random: Random::new(&settings, &info.name),
            info,
        });
        let mods = Mods(mods.collect());
        let mut world = Self {
            physics: Physics::new(catalog.map.as_ref(), mods.0.len()),
            players: Players::new(catalog.map.as_ref(), &settings),
            prototypes: Prototypes::new(),
            gamemode: catalog.gamemode,
            entities: SlotMap::with_key(),
            by_key: IndexMap::default(),
            spawned: 0,
            field_table: FieldTable::default(),
            timers: Timers::default(),
            names: BTreeMap::new(),
            cards: Cards::new(mods.0.len()),
            units: Units::default(),
            actions: Actions::default(),
            verbs: ModVerbs::default(),
            chat: Chat::default(),
            tracking: None,
            journal: Journal::default(),
            keys: Random::new(&settings, "keys"),
            event_ids: Random::new(&settings, "events"),
            events: Vec::new(),
            work: Work::default(),
            tick: 0,
            mods,
            limits,
            settings,
        };
        for archetype in catalog.archetypes {
            world.add_archetype(archetype);
        }
        world
    }

    /// Starts the next tick. The first is 1; tick 0 is the time before it, when mods start.
    pub fn begin_tick(&mut self) {
        self.tick += 1;
        // Looking at the world between ticks counts work too, and a replay does not look.
        self.take_work();
    }

    /// Advances everything that moves by one tick.
    pub fn step(&mut self) {
        self.step_chat();
        self.step_orders();
        self.step_actions();
        self.step_motion();
        self.step_fields();
        self.review_orders();
        self.review_walks();
        self.step_contacts();
        self.step_timers();
        // Inputs and the step are the host's own work, which no mod should be charged for.
        self.take_work();
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The length of a tick in seconds.
    pub fn dt(&self) -> f32 {
        1.0 / self.settings.tick_rate as f32
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn usage(&self, of: ModId) -> Usage {
        self.mods[of].usage
    }

    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Everything raised since the last call, oldest first.
    pub fn drain_events(&mut self) -> std::vec::Drain<'_, Event> {
        self.events.drain(..)
    }

    /// Roughly the nanoseconds that verbs have cost since the last call or step.
    #[inline]
    pub fn take_work(&mut self) -> u64 {
        self.work.0.take()
    }

    /// The whole ticks that cover a span of time.
    pub(crate) fn ticks_in(&self, millis: u32) -> u64 {
        (u64::from(millis) * u64::from(self.settings.tick_rate)).div_ceil(1000)
    }

    pub(crate) fn name_of(&self, who: Who) -> &str {
        match who {
            Who::Mod(id) => &self.mods[id].info.name,
            Who::Operator => "the operator",
        }
    }

    pub(crate) fn log(&mut self, about: Option<ModId>, text: String) {
        self.events.push(Event::Log { about, text });
    }
}
