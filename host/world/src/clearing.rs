//! Taking a stopped mod's things out of the world, over as many ticks as that needs.

use crate::entity::Slot;
use crate::{ModId, ModSnapshot, Who, World};

/// The most entities that one tick takes out or puts back for one mod.
pub(crate) const BATCH: usize = 2048;

/// A [`World::begin_clearing`] that has yet to end.
pub struct Clearing {
    of: ModId,
    /// Oldest first.
    left: std::vec::IntoIter<Slot>,
}

impl World {
    /// Forgets what a mod's old build set up. Its entities, units and orders stay. So that there is
    /// no gap, its verbs and its demands for approval hold until [`World::end_succession`].
    pub fn begin_succession(&mut self, of: ModId) {
        self.timers.forget(of);
        self.drop_cards_of(Who::Mod(of));
        self.forget_listeners(of);
        self.forget_steps(of);
        self.verbs.mark_inherited(of);
        if self.gamemode == Some(of) {
            self.actions.needs_approval.values_mut().for_each(|inherited| *inherited = true);
        }
    }

    /// Forgets the verbs and demands for approval that the new build has not made its own.
    pub fn end_succession(&mut self, of: ModId) {
        self.verbs.forget_inherited(of);
        if self.gamemode == Some(of) {
            self.actions.needs_approval.retain(|_, inherited| !*inherited);
        }
    }

    /// Forgets a mod's registrations, and lists its entities for [`World::clear_some`].
    pub fn begin_clearing(&mut self, of: ModId) -> Clearing {
        self.begin_succession(of);
        self.end_succession(of);
        Clearing { of, left: self.spawned_by(of).into_iter() }
    }

    /// Removes one tick's worth of entities, and adds them to `kept` if that is given. After the
    /// last it removes the mod's units, ids and labels, and answers true.
    pub fn clear_some(
        &mut self,
        clearing: &mut Clearing,
        mut kept: Option<&mut ModSnapshot>,
    ) -> bool {
        let batch = clearing.left.as_slice().iter().take(BATCH);
        // Described first, because removing a carrier makes it drop what it carries.
        let describe = |&slot: &Slot| {
            let key = self.entities.get(slot)?.key;
            let had_changed = self.journal.is_unreported(key);
            let saved = (kept.is_some() || had_changed).then(|| self.saved(slot)).flatten();
            Some((key, had_changed.then(|| saved.clone()), saved))
        };
        let described: Vec<_> = batch.map(describe).collect();
        let spent_at = self.work.total() + self.work_share(1);
        for (described, slot) in described.into_iter().zip(&mut clearing.left) {
            let Some((key, had_changed_to, saved)) = described else { continue };
            if let Some((kept, saved)) = kept.as_mut().zip(saved) {
                kept.push(saved);
            }
            self.remove(slot, None);
            self.journal.cleared(key, had_changed_to);
            if self.work.total() >= spent_at {
                break;
            }
        }
        let done = clearing.left.len() == 0;
        if done {
            self.disband(clearing.of);
            self.forget_ids(clearing.of);
            self.reset_labels_of(Who::Mod(clearing.of));
        }
        done
    }

    /// A mod's entities, oldest first.
    pub(crate) fn spawned_by(&self, owner: ModId) -> Vec<Slot> {
        let owned = self.entities.iter().filter(|(_, entity)| entity.owner == Some(owner));
        let owned = owned.take(self.usage(owner).entities as usize);
        let mut aged: Vec<_> = owned.map(|(slot, entity)| (entity.serial, slot)).collect();
        aged.sort_unstable();
        aged.into_iter().map(|(_, slot)| slot).collect()
    }
}
