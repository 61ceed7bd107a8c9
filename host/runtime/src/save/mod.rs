//! What outlives a session: storage, personas and saved entities, in one SQLite file.
//!
//! Invariant: the tick never waits for the disk. It leaves its newest state for a writer thread.
//! Invariant: each write is one transaction with everything up to one tick, so storage may be newer
//! than the saved world but never older.
//! Invariant: rows of mods that are not loaded are neither read nor written.

mod database;
mod writer;

use std::collections::BTreeMap;

use roost_world::{ModSnapshot, Roster};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use self::database::Database;
pub(crate) use self::writer::Writer;
use crate::state::storage::Shelf;

/// A save, or the parts of one that have changed. Mods are named by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub(crate) storage: BTreeMap<String, Shelf>,
    pub(crate) rosters: BTreeMap<Uuid, Roster>,
    pub(crate) entities: BTreeMap<String, ModSnapshot>,
}

impl Saved {
    pub(crate) fn is_empty(&self) -> bool {
        self.storage.is_empty() && self.rosters.is_empty() && self.entities.is_empty()
    }

    fn overlay(&mut self, newer: Self) {
        self.storage.extend(newer.storage);
        self.rosters.extend(newer.rosters);
        self.entities.extend(newer.entities);
    }
}
