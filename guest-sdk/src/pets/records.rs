//! What a pet still knows after a restart, kept in the mod's storage under the pet's key.
//!
//! Invariant: a record is written in the call that changed the pet. A save is cut between two
//! calls, so even after a crash it never holds a pet without its record.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::pet::{Owner, Pet};
use crate::{Entity, Key, storage};

const PREFIX: &str = "roost-pets/";

/// This is a stored format.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    owner: Option<Owner>,
    pub territory: Option<(Vec3, f32)>,
    carrying: Option<Key>,
    dug_up: Option<Key>,
    /// Ever, because after a crash a saved scale may be older than this record.
    has_posed: bool,
}

/// By species and home, the records that no pet of this run has taken up yet.
pub(super) struct Unclaimed(BTreeMap<Address, Vec<(Key, Record)>>);

type Address = (String, Option<[u32; 3]>);

fn address(species: &str, home: Option<Vec3>) -> Address {
    (species.to_owned(), home.map(|home| home.to_array().map(f32::to_bits)))
}

fn storage_key(pet: Key) -> String {
    format!("{PREFIX}{pet}")
}

pub(super) fn forget(pet: Key) {
    // The host logs a refusal, and the next start removes what is left.
    _ = storage::shared().delete(&storage_key(pet));
}

impl Unclaimed {
    /// Every stored record but those of `living` pets.
    pub fn load(living: &BTreeMap<Key, Pet>) -> Self {
        let (store, mut unclaimed) = (storage::shared(), BTreeMap::<_, Vec<_>>::new());
        for name in store.keys(PREFIX) {
            if let Ok(key) = name[PREFIX.len()..].parse()
                && !living.contains_key(&key)
                && let Ok(Some((species, record))) = store.get::<(String, Record)>(&name)
            {
                let home = record.territory.map(|(home, _)| home);
                unclaimed.entry(address(&species, home)).or_default().push((key, record));
            }
        }
        Self(unclaimed)
    }

    pub fn none() -> Self {
        Self(BTreeMap::new())
    }

    /// A pet that an earlier run spawned with this species and home.
    pub fn claim(&mut self, species: &str, home: Vec3) -> Option<(Key, Record)> {
        self.0.get_mut(&address(species, Some(home)))?.pop()
    }

    pub fn into_records(self) -> impl Iterator<Item = (Key, Record)> {
        self.0.into_values().flatten()
    }
}

impl Owner {
    /// What will still mean them in a later session. A guest's persona and a session number will not.
    fn lasting(self) -> Option<Self> {
        match (self.profile, self.session) {
            (Some(_), _) if self.is_guest => None,
            (Some(_), _) => Some(Self { session: None, body: Uuid::nil().into(), ..self }),
            (None, Some(_)) => None,
            (None, None) => Some(self),
        }
    }
}

impl Pet {
    /// The pet that `record` describes, as the live entity `key`.
    pub fn remembering(key: Key, record: Record) -> Self {
        let exists = |thing: &Key| Entity::by_key(*thing).is_some();
        let mut pet = Self::new(key);
        pet.owner = record.owner.filter(|owner| owner.profile.is_some() || exists(&owner.body));
        pet.territory = record.territory;
        pet.carrying = record.carrying.filter(exists);
        pet.dug_up = record.dug_up.filter(exists);
        // Its task is gone, so it must not stay in that task's pose.
        pet.posed = record.has_posed && pet.entity.set_scale(Vec3::ONE).is_err();
        pet.recorded = record;
        pet
    }

    /// Writes the record if the pet has changed since the last one.
    pub fn keep_record(&mut self) {
        let record = self.record();
        if record != self.recorded {
            self.recorded = record;
            self.write_record(&self.species.name);
        }
    }

    pub fn write_record(&self, species: &str) {
        // A pet whose mod has no room left still plays, and the host logs the refusal.
        _ = storage::shared().set(&storage_key(self.key), &(species, self.record()));
    }

    /// A stray with no home has none.
    pub fn has_record(&self) -> bool {
        self.territory.is_some() || self.recorded != Record::default()
    }

    fn record(&self) -> Record {
        Record {
            owner: self.owner.and_then(Owner::lasting),
            territory: self.territory,
            carrying: self.carrying,
            dug_up: self.dug_up,
            has_posed: self.recorded.has_posed || self.posed,
        }
    }
}
