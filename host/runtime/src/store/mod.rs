//! What outlives a session: mods' data, accounts, personas and capabilities' state, in one SQLite file.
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
    pub(crate) accounts: BTreeMap<Uuid, Account>,
    /// What a capability keeps for the whole session, by its name.
    pub(crate) state: BTreeMap<String, serde_json::Value>,
}

/// What is known of one account. Times are in milliseconds from 1970.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Account {
    pub(crate) name: String,
    /// When it was first and last seen. `None` if it was given a role before it ever came.
    pub(crate) seen: Option<(u64, u64)>,
    /// It came with an operator's token last time.
    pub(crate) is_operator: bool,
    /// Each with the time at which it ends, if it does.
    pub(crate) roles: BTreeMap<String, Option<u64>>,
}

impl Saved {
    /// State alone is not worth a write. It goes along with whatever else is written.
    pub(crate) fn is_empty(&self) -> bool {
        self.mods.is_empty() && self.rosters.is_empty() && self.accounts.is_empty()
    }

    fn overlay(&mut self, newer: Self) {
        self.mods.extend(newer.mods);
        self.rosters.extend(newer.rosters);
        self.accounts.extend(newer.accounts);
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
    accounts: BTreeMap<Uuid, Account>,
    #[serde(default)]
    state: BTreeMap<String, serde_json::Value>,
}

impl From<Recorded> for Saved {
    fn from(
        Recorded { storage, rosters, mut entities, mut host_storage, accounts, state }: Recorded,
    ) -> Self {
        let with_the_rest = |(id, storage)| {
            let host_storage = host_storage.remove(&id).unwrap_or_default();
            let entities = numbered(entities.remove(&id).unwrap_or_default());
            (id, ModData { storage, host_storage, entities })
        };
        Self { mods: storage.into_iter().map(with_the_rest).collect(), rosters, accounts, state }
    }
}

impl From<Saved> for Recorded {
    fn from(Saved { mods, rosters, accounts, state }: Saved) -> Self {
        let mut recorded = Self { rosters, accounts, state, ..Self::default() };
        for (id, ModData { storage, host_storage, entities }) in mods {
            let entities = entities.values().map(|entity| SavedEntity::clone(entity));
            recorded.entities.insert(id.clone(), entities.collect());
            recorded.host_storage.insert(id.clone(), host_storage);
            recorded.storage.insert(id, storage);
        }
        recorded
    }
}
