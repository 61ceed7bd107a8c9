//! A half's changes to its mod's data, which take effect all at once or not at all.
//!
//! Invariant: committed data is as it stood between two of the mod's calls, or at a `commit`.
//! Invariant: a transaction belongs to one half, and ends with it.

use roost_world::ModId;

use super::{HalfId, Kernel, ModData, Place, Waiting};

impl<C: Waiting> Kernel<C> {
    pub(crate) fn committed(&self, module: ModId) -> &ModData {
        &self.mods[module.0 as usize].data
    }

    /// The mod's data as this half sees it.
    pub(crate) fn read(&self, half: HalfId) -> &ModData {
        let half = &self.halves[half];
        half.transaction.as_ref().unwrap_or_else(|| self.committed(half.module))
    }

    pub(crate) fn write(&mut self, half: HalfId) -> &mut ModData {
        let half = &mut self.halves[half];
        half.transaction.get_or_insert_with(|| self.mods[half.module.0 as usize].data.clone())
    }

    pub(crate) fn commit(&mut self, half: HalfId) {
        if let Some(data) = self.halves[half].transaction.take() {
            self.replace_data(self.halves[half].module, data);
        }
    }

    /// Undoes the writes to storage. Entities stay as they are, since the world is not undone.
    pub(crate) fn discard_writes(&mut self, half: HalfId) {
        let half = &mut self.halves[half];
        if let Some(open) = &mut half.transaction {
            let entities = std::mem::take(&mut open.entities);
            *open = ModData { entities, ..self.mods[half.module.0 as usize].data.clone() };
        }
    }

    /// For a mod that has no transaction open, whose commit would overwrite this.
    pub(crate) fn replace_data(&mut self, module: ModId, data: ModData) {
        self.module(module).data = data;
        self.unsaved.insert(module);
    }

    /// For a change that is no part of a call: the committed data, and any open transaction's.
    pub(crate) fn amend(&mut self, module: ModId) -> (&mut ModData, Option<&mut ModData>) {
        self.unsaved.insert(module);
        let server = self.occupant(Place::server(module));
        let open = server.and_then(|half| self.halves[half].transaction.as_mut());
        (&mut self.mods[module.0 as usize].data, open)
    }

    /// The committed data that has changed since this was last asked, by the mod's id.
    pub(crate) fn take_unsaved(&mut self) -> impl Iterator<Item = (String, ModData)> {
        let changed = std::mem::take(&mut self.unsaved).into_iter();
        changed.map(|module| (self.mod_name(module).to_string(), self.committed(module).clone()))
    }
}
