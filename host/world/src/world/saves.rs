//! Entities on their way to a save, and back.

use super::World;
use super::clearing::BATCH;
use crate::entities::Class;
use crate::model::Slot;
use crate::{Key, Lifecycle, ModId, ModSnapshot, SavedChange, SavedEntity, Snapshot};

impl World {
    pub fn snapshot(&self) -> Snapshot {
        let saving = self.cx.mods.ids().filter(|&id| self.cx.mods[id].saves_entities);
        saving.map(|id| (self.cx.mods[id].name.clone(), self.snapshot_mod(id))).collect()
    }

    pub fn snapshot_mod(&self, of: ModId) -> ModSnapshot {
        let slots = self.entities.spawned_by(of);
        let mut entities = Vec::with_capacity(slots.len());
        entities.extend(slots.into_iter().filter_map(|slot| self.saved(slot)));
        entities.into_iter().collect()
    }

    /// `None` if it is gone, or is a possessed body.
    pub(super) fn saved(&self, slot: Slot) -> Option<SavedEntity> {
        self.entities.saved(&self.cx, slot, self.cards.is_holding_from(slot))
    }

    /// An entity as a save would hold it now.
    pub fn saved_entity(&self, key: Key) -> Option<SavedEntity> {
        self.saved(self.by_key(key)?.slot)
    }

    /// Whether [`World::take_saved_changes`] has anything to give.
    pub fn has_saved_changes(&self) -> bool {
        self.entities.has_saved_changes()
    }

    /// Each entity of a saving mod that appeared, went or changed in more than a transform since
    /// the last call: once each, in the order in which they first changed.
    ///
    /// Being cleared away or restored is no change. One that changed and was then cleared is given
    /// as it last was. A world with no save leaves out what came and went between two calls, so
    /// that nothing piles up if it is never asked.
    pub fn take_saved_changes(&mut self) -> Vec<SavedChange> {
        self.entities.take_saved_changes(&self.cx, |slot| self.cards.is_holding_from(slot))
    }

    /// How many entities [`World::take_moved_saved`] has to give.
    pub fn moved_saved_count(&self) -> usize {
        self.entities.moved_saved_count()
    }

    /// At most `most` of the saved entities that moved, or whose parts did, since this call or
    /// [`World::take_saved_changes`] last gave them. Those that moved first come first.
    pub fn take_moved_saved(&mut self, most: usize) -> Vec<SavedChange> {
        self.entities.take_moved_saved(&self.cx, most, |slot| self.cards.is_holding_from(slot))
    }

    /// Puts saved entities back, and returns those that it cannot place today, to be kept for the
    /// next save: those of a mod that is absent or no longer saves, and of missing archetypes.
    pub fn restore(&mut self, mut snapshot: Snapshot) -> Snapshot {
        for (name, saved) in &mut snapshot {
            if let Some(id) = self.cx.mods.named(name).filter(|&id| self.cx.mods[id].saves_entities)
            {
                *saved = self.restore_mod(id, std::mem::take(saved));
            }
        }
        snapshot.retain(|_, saved| !saved.is_empty());
        snapshot
    }

    /// Puts back one tick's worth of the first `most` entities, and answers how many that was. Those
    /// that cannot be placed go to the end of the snapshot.
    pub fn restore_some(&mut self, owner: ModId, from: &mut ModSnapshot, most: usize) -> usize {
        let count = most.min(BATCH);
        let unplaced = self.restore_mod(owner, from.take(count));
        from.extend(&unplaced);
        count
    }

    /// An entity that is already in the world is not doubled.
    fn restore_mod(&mut self, owner: ModId, snapshot: ModSnapshot) -> ModSnapshot {
        let is_unplaced =
            |saved: &SavedEntity| self.by_key(saved.key()).is_none() && !self.revive(owner, saved);
        let unplaced: Vec<_> = snapshot.into_iter().filter(is_unplaced).collect();
        if let Some(first) = unplaced.first() {
            let (count, archetype) = (unplaced.len(), &first.archetype);
            let text = format!(
                "{count} saved entities, such as a `{archetype}`, cannot be placed; \
                 they stay in the save"
            );
            self.cx.log(Some(owner), text);
        }
        unplaced.into_iter().collect()
    }

    /// Puts one entity back, and says whether it did. It does not if the key is already in the
    /// world, or the entity cannot be placed today.
    pub fn revive(&mut self, owner: ModId, saved: &SavedEntity) -> bool {
        if self.by_key(saved.key()).is_some() {
            return false;
        }
        // Coming back to what it carried, or to its carrier, is no change to either.
        let keys = [Some(saved.key()), saved.carries, saved.carried_by];
        let unchanged =
            keys.map(|key| key.filter(|&key| !self.entities.has_unreported_change(key)));
        let Some(slot) = self.rebuild(owner, saved) else { return false };
        unchanged.into_iter().flatten().for_each(|key| self.entities.forget_change(key));
        self.entities.watch_moves(slot);
        true
    }

    fn rebuild(&mut self, owner: ModId, saved: &SavedEntity) -> Option<Slot> {
        let (prototype, transform) =
            (self.prototypes.named(&saved.archetype)?.clone(), saved.transform()?);
        let slot = self.physics_mut().insert(prototype, Some(owner), saved.key(), transform);
        if self.entities.restore_state(&self.cx, slot, saved) {
            self.physics_mut().parts_moved(slot);
        }
        if let Some(Err(clash)) =
            saved.name.as_ref().map(|name| self.name_entity(slot.into(), name))
        {
            self.cx.log(Some(owner), format!("a saved entity has lost its name: {clash}"));
        }
        self.restore_carrying(Some(saved.key()), saved.carries);
        self.restore_carrying(saved.carried_by, Some(saved.key()));
        if saved.was_holding {
            self.cards.mark_interrupted(slot);
        }
        self.entities.announce(&mut self.cx, slot, Lifecycle::Appeared, None);
        Some(slot)
    }

    fn restore_carrying(&mut self, carrier: Option<Key>, item: Option<Key>) {
        let [Some(carrier), Some(item)] = [carrier, item].map(|key| self.entities.by_key(key?))
        else {
            return;
        };
        let (hands, load) = (&self.entities[carrier], &self.entities[item]);
        let free = hands.carries.is_none() && load.carried_by.is_none() && !load.held;
        if free && hands.class().is_mobile() && load.class() == Class::Item {
            self.physics_mut().hand_to(carrier, item);
        }
    }
}
