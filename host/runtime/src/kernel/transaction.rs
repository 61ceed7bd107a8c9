//! A call's changes to mods' data, which take effect all at once or not at all.
//!
//! A transaction begins with one half's own call, and goes along with each call of a service. It has
//! a copy of the data of each mod that it has been to. It locks nothing; `commit.rs` keeps the copies
//! of open transactions true.
//!
//! Invariant: a transaction is with one half at a time, and ends with the half that began it.

use std::sync::Arc;

use imbl::OrdMap;
use roost_world::{ModId, SavedEntity};

use super::touched::Touched;
use super::{Address, Entries, HalfId, Kernel, ModData, Scope, Waiting};

#[derive(Clone)]
pub(super) struct Transaction {
    /// The mod whose own call began it.
    pub(super) origin: ModId,
    pub(super) parts: Vec<Part>,
    /// The mods whose saved entities its services have changed.
    pub(super) entity_owners: Vec<ModId>,
    /// How many calls of services are under way in it.
    pub(super) depth: usize,
    pub(super) fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Open,
    /// This mod's data has changed under it. Its copies stay as they were, so each still makes sense.
    Conflicted(ModId),
    /// Data that it has used has gone to another zone.
    Overtaken,
    /// Its caller has stopped waiting, and a provider is finishing a call that will change nothing.
    Abandoned,
}

#[derive(Clone)]
pub(super) struct Part {
    pub(super) module: ModId,
    pub(super) data: ModData,
    pub(super) touched: Touched,
    pub(super) savepoints: Vec<Savepoint>,
}

/// What was stored before the first write of the call at this depth.
#[derive(Clone)]
pub(super) struct Savepoint {
    depth: usize,
    pub(super) data: ModData,
}

impl Transaction {
    pub(super) fn part(&self, module: ModId) -> Option<&Part> {
        self.parts.iter().find(|part| part.module == module)
    }

    pub(super) fn spans_mods(&self) -> bool {
        self.parts.iter().any(|part| part.module != self.origin)
    }

    /// Undoes the writes of the calls at `depth` and deeper. What they read has been acted on, so it
    /// still counts.
    pub(super) fn undo_from(&mut self, depth: usize) {
        for part in &mut self.parts {
            while let Some(saved) = part.savepoints.pop_if(|saved| saved.depth >= depth) {
                part.data = saved.data;
            }
        }
    }

    /// Makes the writes of the deepest call its caller's.
    pub(super) fn keep_deepest(&mut self) {
        let depth = self.depth;
        for part in &mut self.parts {
            if let Some(saved) = part.savepoints.pop_if(|saved| saved.depth == depth)
                && part.savepoints.last().map_or(0, |earlier| earlier.depth) < depth - 1
            {
                part.savepoints.push(Savepoint { depth: depth - 1, ..saved });
            }
        }
    }
}

impl<C: Waiting> Kernel<C> {
    pub(crate) fn committed(&self, module: ModId) -> &ModData {
        &self.mods[module.0 as usize].data
    }

    /// The mod's data as this half sees it. Another commit may change it unnoticed, so what a guest
    /// is told comes through the functions below.
    pub(crate) fn peek(&self, half: HalfId) -> &ModData {
        let half = &self.halves[half];
        let part = half.transaction.and_then(|key| self.transactions[key].part(half.module));
        part.map_or_else(|| self.committed(half.module), |part| &part.data)
    }

    /// Whether a call that is under way has a copy of a mod's data.
    pub(crate) fn is_in_a_transaction(&self, module: ModId) -> bool {
        self.transactions.iter().any(|(_, open)| open.part(module).is_some())
    }

    pub(super) fn transaction_of(&mut self, half: HalfId) -> usize {
        let half = &mut self.halves[half];
        let new = Transaction {
            origin: half.module,
            parts: Vec::new(),
            entity_owners: Vec::new(),
            depth: 0,
            fate: Fate::Open,
        };
        *half.transaction.get_or_insert_with(|| self.transactions.insert(new))
    }

    fn part_of(&mut self, half: HalfId, writes: bool) -> &mut Part {
        let (key, module) = (self.transaction_of(half), self.halves[half].module);
        let (Transaction { parts, depth, .. }, state) =
            (&mut self.transactions[key], &self.mods[module.0 as usize]);
        let place = parts.iter().position(|part| part.module == module).unwrap_or_else(|| {
            let touched =
                if state.is_provider { Touched::default() } else { Touched::everything() };
            parts.push(Part { module, data: state.data.clone(), touched, savepoints: Vec::new() });
            parts.len() - 1
        });
        let part = &mut parts[place];
        if writes && part.savepoints.last().map_or(0, |saved| saved.depth) < *depth {
            part.savepoints.push(Savepoint { depth: *depth, data: part.data.clone() });
        }
        part
    }

    fn note_read(&mut self, half: HalfId, note: impl FnOnce(&mut Touched)) -> &ModData {
        if self.mods[self.halves[half].module.0 as usize].is_provider {
            note(&mut self.part_of(half, false).touched);
        }
        self.peek(half)
    }

    pub(crate) fn stored(&mut self, half: HalfId, address: &Address) -> Option<&Arc<[u8]>> {
        self.note_read(half, |touched| touched.key(address, false))
            .storage
            .by_address()
            .get(address)
    }

    /// For reading the keys of one scope that have a prefix, or with `None` any at all.
    pub(crate) fn stored_under(&mut self, half: HalfId, prefix: Option<(Scope, &str)>) -> &Entries {
        &self.note_read(half, |touched| touched.prefix(prefix)).storage
    }

    /// Sets an entry, or with `None` deletes it.
    pub(crate) fn store(&mut self, half: HalfId, address: Address, value: Option<Arc<[u8]>>) {
        let part = self.part_of(half, true);
        part.touched.key(&address, true);
        part.data.storage.put(address, value);
    }

    pub(crate) fn host_storage(&mut self, half: HalfId) -> &Entries {
        &self.note_read(half, |touched| touched.host_storage = true).host_storage
    }

    pub(crate) fn host_storage_mut(&mut self, half: HalfId) -> &mut Entries {
        let part = self.part_of(half, true);
        part.touched.host_storage = true;
        &mut part.data.host_storage
    }

    /// Deletes the entry that a call is about. If that is undone, the entry will cause another call,
    /// so this one must have no effect.
    pub(crate) fn take_host_entry(&mut self, half: HalfId, address: &Address) {
        self.host_storage_mut(half).delete(address);
        self.halves[half].takes = Some(address.clone());
    }

    /// For a half that serves a call, and has changed a saved entity of `owner`.
    pub(crate) fn note_entity_of(&mut self, half: HalfId, owner: ModId) {
        let key = self.transaction_of(half);
        let owners = &mut self.transactions[key].entity_owners;
        if !owners.contains(&owner) {
            owners.push(owner);
        }
    }

    /// For a half that is in a call of its own.
    pub(crate) fn entities_mut(&mut self, half: HalfId) -> &mut OrdMap<u64, Arc<SavedEntity>> {
        &mut self.part_of(half, true).data.entities
    }
}
