//! The operator's names for entities, in any letter case.

use super::Entities;
use crate::model::Slot;
use crate::name_key;

impl Entities {
    pub fn named(&self, name: &str) -> Option<Slot> {
        self.by_name.get(&name_key(name)).copied()
    }

    /// The name must be free, or be the entity's own.
    pub fn set_name(&mut self, slot: Slot, name: &str) {
        self.forget_name(slot);
        self.by_name.insert(name_key(name), slot);
        self.all[slot].name = Some(name.into());
        self.note_change(slot);
    }

    pub(super) fn forget_name(&mut self, slot: Slot) {
        if let Some(name) = self.all[slot].name.take() {
            self.by_name.remove(&name_key(&name));
        }
    }
}
