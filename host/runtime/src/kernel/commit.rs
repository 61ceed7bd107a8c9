//! Ending transactions, so that they take effect as if one had run after another.
//!
//! Each commit is copied into the other open transactions, or else dooms those that have touched what
//! it changes. So a transaction that is not doomed has seen the newest data, and commits by a swap.
//!
//! Invariant: committed data is as it stood between two calls, or at a `commit`.
//! Invariant: a transaction within one mod is never doomed by another. One that would doom it is, instead.

use roost_world::ModId;

use super::touched::Changes;
use super::transaction::{Fate, Transaction};
use super::{HalfId, Kernel, ModData, Waiting, price};

/// The transaction was discarded, because of another's use of this mod's data.
pub(crate) struct Conflict(pub(crate) ModId);

impl<C: Waiting> Kernel<C> {
    /// Does nothing within a service's function, where the transaction is the caller's.
    pub(crate) fn commit(&mut self, half: HalfId) -> Result<(), Conflict> {
        let Some(ending) = self.take_own_transaction(half) else { return Ok(()) };
        let verdict = match ending.fate {
            Fate::Conflicted(module) if ending.spans_mods() => Err(Conflict(module)),
            Fate::Overtaken => Err(Conflict(ending.origin)),
            Fate::Open => self.tell_others(&ending).map(|()| self.keep_writes(&ending)),
            // The new build of a reload, which can only read.
            _ => Ok(()),
        };
        self.keep_entities(ending);
        verdict
    }

    /// Whether the deletion of the [entry that its call takes](Self::take_host_entry) has been undone.
    pub(crate) fn will_be_repeated(&self, half: HalfId) -> bool {
        let is_there = |address| self.peek(half).host_storage.by_address().contains_key(address);
        self.halves[half].takes.as_ref().is_some_and(is_there)
    }

    /// Undoes the writes of the call in flight. Entities stay as they are, since the world is not undone.
    pub(crate) fn discard_writes(&mut self, id: HalfId) {
        let half = &self.halves[id];
        let Some(open) = half.transaction.map(|key| &mut self.transactions[key]) else { return };
        if half.serves.is_some() {
            return open.undo_from(open.depth);
        }
        let entities = open.part(half.module).map(|own| own.data.entities.clone());
        self.take_own_transaction(id);
        entities.into_iter().for_each(|entities| *self.entities_mut(id) = entities);
    }

    pub(super) fn take_own_transaction(&mut self, half: HalfId) -> Option<Transaction> {
        let half = &mut self.halves[half];
        let is_own = half.serves.is_none();
        half.transaction.take_if(|_| is_own).map(|key| self.transactions.remove(key))
    }

    fn tell_others(&mut self, ending: &Transaction) -> Result<(), Conflict> {
        let mut changed: Vec<(ModId, &ModData, Changes)> = Vec::new();
        for part in &ending.parts {
            let mut others = self
                .transactions
                .iter()
                .filter(|(_, it)| it.fate == Fate::Open)
                .filter_map(|(_, it)| Some((it, it.part(part.module)?)))
                .peekable();
            if others.peek().is_some() {
                let changes = part.touched.changes(&part.data, self.committed(part.module));
                if ending.spans_mods()
                    && others.any(|(other, theirs)| {
                        !other.spans_mods() && theirs.touched.is_hit_by(&changes)
                    })
                {
                    return Err(Conflict(part.module));
                }
                changed.push((part.module, &part.data, changes));
            }
        }
        let mut work = 0;
        for (module, data, changes) in changed {
            for (_, other) in self.transactions.iter_mut().filter(|(_, it)| it.fate == Fate::Open) {
                let Some(theirs) = other.parts.iter_mut().find(|it| it.module == module) else {
                    continue;
                };
                if theirs.touched.is_hit_by(&changes) {
                    other.fate = Fate::Conflicted(module);
                    continue;
                }
                let saved = theirs.savepoints.iter_mut().map(|saved| &mut saved.data);
                for copy in saved.chain([&mut theirs.data]) {
                    for (address, value) in changes.entries.iter().flatten() {
                        copy.storage.put(address.clone(), value.clone());
                        work += price::STORAGE / 2;
                    }
                    if changes.host_storage {
                        copy.host_storage = data.host_storage.clone();
                    }
                }
            }
        }
        self.charge(work);
        Ok(())
    }

    fn keep_writes(&mut self, ending: &Transaction) {
        let mut written = ending.entity_owners.clone();
        let is_shared = ending.parts.len() > 1 || !written.is_empty();
        for part in &ending.parts {
            let data = &mut self.mods[part.module.0 as usize].data;
            if is_shared
                && part.module == ending.origin
                && !part.data.entities.ptr_eq(&data.entities)
            {
                written.push(part.module);
            }
            if part.data.storage.differs_from(&data.storage)
                || part.data.host_storage.differs_from(&data.host_storage)
            {
                data.storage = part.data.storage.clone();
                data.host_storage = part.data.host_storage.clone();
                self.unsaved.insert(part.module);
                written.extend(is_shared.then_some(part.module));
            }
        }
        self.commits += 1;
        for &module in &written {
            let others = written.iter().filter(|&&other| other != module);
            self.mods[module.0 as usize]
                .last_shared
                .extend(others.map(|&other| (other, self.commits)));
        }
    }

    fn keep_entities(&mut self, ending: Transaction) {
        let data = &mut self.mods[ending.origin.0 as usize].data;
        let own = ending.parts.into_iter().find(|part| part.module == ending.origin);
        if let Some(own) = own.filter(|own| !own.data.entities.ptr_eq(&data.entities)) {
            data.entities = own.data.entities;
            self.unsaved.insert(ending.origin);
        }
    }

    /// Counts up with each commit.
    pub(crate) fn commits(&self) -> u64 {
        self.commits
    }

    /// The other mods whose data has been written in one transaction with this one's, since
    /// [`commits`](Self::commits) read `since`.
    pub(crate) fn partners(&self, module: ModId, since: u64) -> Vec<ModId> {
        let shared = self.mods[module.0 as usize].last_shared.iter();
        shared.filter(|(_, commit)| **commit > since).map(|(&partner, _)| partner).collect()
    }

    /// For a mod that has no call of its own in flight.
    pub(crate) fn replace_data(&mut self, module: ModId, data: ModData) {
        self.module(module).data = data;
        self.unsaved.insert(module);
        for (_, open) in &mut self.transactions {
            if open.fate == Fate::Open && open.part(module).is_some() {
                open.fate = Fate::Conflicted(module);
            }
        }
    }

    /// Discards the transaction of a half's own call when that ends, wherever it now is.
    pub(crate) fn doom(&mut self, half: HalfId) {
        let key = self.waiting_line(half).find_map(|it| self.halves[it].transaction);
        let key = key.unwrap_or_else(|| self.transaction_of(half));
        if self.transactions[key].fate == Fate::Open {
            self.transactions[key].fate = Fate::Overtaken;
        }
    }

    /// Changes what is stored, outside any call: in the committed data and in every copy of it.
    pub(crate) fn amend(&mut self, module: ModId, mut change: impl FnMut(&mut ModData)) {
        self.unsaved.insert(module);
        change(&mut self.module(module).data);
        let parts = self.transactions.iter_mut().flat_map(|(_, open)| &mut open.parts);
        for part in parts.filter(|part| part.module == module) {
            part.savepoints.iter_mut().for_each(|saved| change(&mut saved.data));
            change(&mut part.data);
        }
    }

    /// For changing entities outside any call: the committed data, and the copies of the mod's own calls.
    pub(crate) fn amend_entities(&mut self, module: ModId) -> (&mut ModData, Vec<&mut ModData>) {
        self.unsaved.insert(module);
        let own = self
            .transactions
            .iter_mut()
            .filter(|(_, it)| it.origin == module && it.fate != Fate::Abandoned);
        let parts = own.flat_map(|(_, open)| &mut open.parts).filter(|part| part.module == module);
        (&mut self.mods[module.0 as usize].data, parts.map(|part| &mut part.data).collect())
    }

    /// The committed data that has changed since this was last asked, by the mod's id.
    pub(crate) fn take_unsaved(&mut self) -> impl Iterator<Item = (String, ModData)> {
        let changed = std::mem::take(&mut self.unsaved).into_iter();
        changed.map(|module| (self.mod_name(module).to_string(), self.committed(module).clone()))
    }
}
