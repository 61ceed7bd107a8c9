//! Pets that understand each other, whoever wrote them.
//!
//! They talk an open text protocol on chat channel 9000 and act through the action queue; the host
//! knows nothing of them. [`Pets`] brings every instance of a mod's species to life:
//!
//! ```no_run
//! use roost_sdk::pets::{Pets, Species};
//! use roost_sdk::prelude::*;
//!
//! #[derive(Default, Serialize, Deserialize)]
//! struct Aviary {
//!     pets: Pets,
//! }
//!
//! impl ServerMod for Aviary {
//!     fn start(&mut self) -> Result {
//!         let bird = Species::new("bird", 0.15, 0.2).subtype("finch").cry("Tweet!");
//!         self.pets.start(|aviary: &mut Self| &mut aviary.pets, [bird])
//!     }
//! }
//!
//! server_mod!(Aviary);
//! ```

mod behaviour;
mod doing;
mod hearing;
mod message;
mod obeying;
mod pet;
mod records;
mod species;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::behaviour::Behaviour;
pub use self::message::{Kind, Message, MessageError};
use self::pet::Pet;
use self::records::Unclaimed;
pub use self::species::{FoodChain, Relation, Species};
use crate::actions::{self, Deed};
use crate::things::{self, Instance, Lifecycle};
use crate::time::{self, Ticks};
use crate::{Entity, Key, Refusal, Result, ServerMod, chat, field, random};

/// The chat channel on which pets meet.
pub const CHANNEL: i32 = 9000;

/// All of a mod's pets. Keep it in the mod's struct, and they carry on through a reload.
///
/// Owners and homes also outlast a restart, in the mod's storage under `roost-pets/`. With
/// `save-entities` in `mod.toml`, so do names, places, and pets that the operator spawned.
#[derive(Default, Serialize, Deserialize)]
pub struct Pets {
    pets: BTreeMap<Key, Pet>,
    #[serde(skip)]
    species: Vec<Rc<Species>>,
    #[serde(skip)]
    food_chain: FoodChain,
    /// When each pet next needs attention, so that a tick costs only the pets that are due.
    #[serde(skip)]
    agenda: BTreeSet<(u64, Key)>,
    /// Read from storage when first needed, and empty once `start` has run.
    #[serde(skip)]
    unclaimed: Option<Unclaimed>,
}

impl Pets {
    /// Spawns a pet that wanders within `range` of `home`, and goes back there when it has nothing
    /// to do. A pet spawned in any other way stays where it is left.
    ///
    /// Before [`start`](Self::start), as in `init`, it gives back the pet that the same species and
    /// home gave before a restart: the saved entity if there is one, or else a new one with the
    /// same owner.
    pub fn spawn(&mut self, species: &str, home: Vec3, range: f32) -> Result<Entity, Refusal> {
        let bare = species.rsplit('/').next().unwrap_or(species);
        let unclaimed = self.unclaimed.get_or_insert_with(|| Unclaimed::load(&self.pets));
        let earlier = unclaimed.claim(bare, home);
        let entity = match earlier.and_then(|(key, _)| Entity::by_key(key)) {
            Some(saved) => saved,
            None => Entity::spawn(species, home, random::between(0.0..std::f32::consts::TAU))?,
        };
        let key = entity.key()?;
        if let Some((replaced, _)) = earlier.filter(|(earlier, _)| *earlier != key) {
            records::forget(replaced);
        }
        let mut pet = Pet::remembering(key, earlier.map(|(_, record)| record).unwrap_or_default());
        pet.territory = Some((home, range));
        pet.write_record(bare);
        // The caller may yet fail, which undoes that write, so the pet writes again as it wakes.
        pet.recorded.territory = None;
        self.pets.insert(key, pet);
        Ok(entity)
    }

    /// How these pets rank others. Extend it before [`start`](Self::start).
    pub fn food_chain(&mut self) -> &mut FoodChain {
        &mut self.food_chain
    }

    /// Brings each instance of these species to life, now and whenever one appears. Call it from
    /// the mod's `start`; `pets` finds this value in the mod's struct.
    pub fn start<M: ServerMod>(
        &mut self,
        pets: fn(&mut M) -> &mut Self,
        species: impl IntoIterator<Item = Species>,
    ) -> Result {
        self.species =
            species.into_iter().map(|it| it.placed_in(&self.food_chain).into()).collect();
        self.wake_all();

        things::on_lifecycle(move |state, context, change| {
            match change {
                Lifecycle::Appeared(instance) => pets(state).wake(instance, context.now),
                Lifecycle::Gone(instance) => pets(state).forget(instance.key),
            }
            Ok(())
        });
        field::on_held(move |state, _, hold| {
            pets(state).pets.entry(hold.thing).and_modify(|pet| pet.held = hold.held);
            Ok(())
        });
        actions::on_completed(move |state, _, deed| {
            pets(state).note_carrying(deed);
            Ok(())
        });
        chat::on_heard(move |state, context, heard| {
            pets(state).hear(heard, context.now);
            Ok(())
        });
        time::every(Ticks(1), move |state, context| {
            pets(state).attend_to_due(context.now);
            Ok(())
        })?;
        Ok(())
    }

    /// Matches the instances that are here with what the last build, or else storage, knew of them.
    fn wake_all(&mut self) {
        let unclaimed = self.unclaimed.replace(Unclaimed::none());
        let unclaimed = unclaimed.unwrap_or_else(|| Unclaimed::load(&self.pets));
        let mut stored: BTreeMap<_, _> = unclaimed.into_records().collect();
        let mut before = std::mem::take(&mut self.pets);
        for instance in things::instances() {
            let key = instance.key;
            let record = stored.remove(&key).filter(|_| self.species_of(&instance).is_some());
            let pet = before.remove(&key).or_else(|| Some(Pet::remembering(key, record?)));
            self.pets.extend(pet.map(|pet| (key, pet)));
            self.wake(&instance, time::now());
        }
        stored.into_keys().chain(before.into_keys()).for_each(records::forget);
    }

    fn species_of(&self, instance: &Instance) -> Option<Rc<Species>> {
        self.species.iter().find(|it| it.name == instance.archetype).cloned()
    }

    fn forget(&mut self, key: Key) {
        if self.pets.remove(&key).is_some_and(|pet| pet.has_record()) {
            records::forget(key);
        }
    }

    fn wake(&mut self, instance: &Instance, now: u64) {
        let Some(species) = self.species_of(instance) else { return };
        let pet = self.pets.entry(instance.key).or_insert_with(|| Pet::new(instance.key));
        pet.species = species;
        self.with_pet(instance.key, |pet| pet.wake(now));
    }

    fn attend_to_due(&mut self, now: u64) {
        while let Some(&(_, key)) = self.agenda.first().filter(|(due, _)| *due <= now) {
            self.agenda.pop_first();
            self.with_pet(key, |pet| pet.attend(now));
        }
    }

    /// Lets a pet act, and keeps its record and its entry in the agenda true.
    fn with_pet(&mut self, key: Key, act: impl FnOnce(&mut Pet) -> Result<(), Refusal>) {
        let Some(pet) = self.pets.get_mut(&key) else { return };
        if act(pet).is_err() {
            // The host has logged why. Most often the pet has gone, and the news is on its way.
            pet.give_up();
        }
        pet.keep_record();
        let due = pet.due();
        if due != pet.listed_at {
            self.agenda.remove(&(pet.listed_at, key));
            self.agenda.insert((due, key));
            pet.listed_at = due;
        }
    }

    /// Sensing leaves out the one who senses, so a pet learns what it carries from its deeds.
    fn note_carrying(&mut self, deed: &Deed) {
        let target = deed.target.map(|target| target.key);
        let mut set = |pet: Option<Key>, item| {
            if let Some(pet) = pet.and_then(|key| self.pets.get_mut(&key)) {
                pet.carrying = item;
                pet.keep_record();
            }
        };
        match deed.verb.as_str() {
            "take" => set(Some(deed.actor.key), deed.item.or(target)),
            "drop" => set(Some(deed.actor.key), None),
            "give" => {
                set(Some(deed.actor.key), None);
                set(target, deed.item);
            }
            _ => {}
        }
    }
}
