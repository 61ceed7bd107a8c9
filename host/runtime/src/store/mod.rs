//! What outlives a session: mods' data, personas and capabilities' state, in one SQLite file.
//!
//! Invariant: the tick never waits for the disk. It leaves its newest state for a writer thread.
//! Invariant: each write is one transaction with all that was committed up to one tick.
//! Invariant: rows of mods that are not loaded are neither read nor written, but for a migration.

mod database;
mod format_1;
mod problem;
mod tables;
mod writer;

use std::collections::BTreeMap;
use std::sync::Arc;

use imbl::OrdMap;
use roost_world::{ModSnapshot, Roster, SavedEntity};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use self::database::Database;
pub(crate) use self::writer::Writer;
use crate::kernel::{Entries, ModData};

/// A save, or the parts of one that have changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Recorded", into = "Recorded")]
pub(crate) struct Saved {
    /// By the mod's id.
    pub(crate) mods: BTreeMap<String, ModData>,
    pub(crate) rosters: BTreeMap<Uuid, Roster>,
    /// What a capability keeps for the whole session, by its name.
    pub(crate) state: BTreeMap<String, serde_json::Value>,
}

impl Saved {
    /// State alone is not worth a write. It goes along with whatever else is written.
    pub(crate) fn is_empty(&self) -> bool {
        self.mods.is_empty() && self.rosters.is_empty()
    }

    fn overlay(&mut self, newer: Self) {
        self.mods.extend(newer.mods);
        self.rosters.extend(newer.rosters);
        self.state.extend(newer.state);
    }
}

fn numbered(entities: ModSnapshot) -> OrdMap<u64, Arc<SavedEntity>> {
    (0_u64..).zip(entities.into_iter().map(Arc::new)).collect()
}

/// A save as a recording holds it. Format 1 has only the first three.
#[derive(Default, Serialize, Deserialize)]
struct Recorded {
    storage: BTreeMap<String, Entries>,
    rosters: BTreeMap<Uuid, Roster>,
    entities: BTreeMap<String, ModSnapshot>,
    #[serde(default)]
    host_storage: BTreeMap<String, Entries>,
    #[serde(default)]
    state: BTreeMap<String, serde_json::Value>,
}

impl From<Recorded> for Saved {
    fn from(
        Recorded { storage, rosters, mut entities, mut host_storage, state }: Recorded,
    ) -> Self {
        let with_the_rest = |(id, storage)| {
            let host_storage = host_storage.remove(&id).unwrap_or_default();
            let entities = numbered(entities.remove(&id).unwrap_or_default());
            (id, ModData { storage, host_storage, entities })
        };
        Self { mods: storage.into_iter().map(with_the_rest).collect(), rosters, state }
    }
}

impl From<Saved> for Recorded {
    fn from(Saved { mods, rosters, state }: Saved) -> Self {
        let mut recorded = Self { rosters, state, ..Self::default() };
        for (id, ModData { storage, host_storage, entities }) in mods {
            let entities = entities.values().map(|entity| SavedEntity::clone(entity));
            recorded.entities.insert(id.clone(), entities.collect());
            recorded.host_storage.insert(id.clone(), host_storage);
            recorded.storage.insert(id, storage);
        }
        recorded
    }
}
