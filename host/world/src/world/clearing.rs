//! Taking a stopped mod's things out of the world, over as many ticks as that needs.

use super::World;
use crate::model::Slot;
use crate::{ModId, ModSnapshot, Who};

/// The most entities that one tick takes out or puts back for one mod.
pub(super) const BATCH: usize = 1024;

/// A [`World::begin_clearing`] that has yet to end.
pub struct Clearing {
    of: ModId,
    /// Oldest first.
    left: std::vec::IntoIter<Slot>,
    /// The calls that remain until they are listed. For very many that is a tick's work by itself, and
    /// so is freeing the mod that had them.
    calls_to_listing: u8,
}

impl World {
    /// Forgets what a mod's old build set up. Its entities, units and orders stay. So that there is
    /// no gap, its verbs and guards hold until [`World::end_succession`].
    pub fn begin_succession(&mut self, of: ModId) {
        self.begin_succession_but_for_guards(of);
        self.inherit_guards(of);
    }

    /// For a caller that keeps a failed mod's guards longer than its verbs. See [`World::inherit_guards`].
    pub fn begin_succession_but_for_guards(&mut self, of: ModId) {
        self.timers.forget(of);
        self.cards_mut().unmount_all_of(Who::Mod(of));
        self.chat.forget_mod(&mut self.entities, of);
        self.actions_mut().forget_steps(of);
        self.verbs.mark_inherited(of);
    }

    /// Forgets the verbs and guards that the new build has not made its own.
    pub fn end_succession(&mut self, of: ModId) {
        self.forget_inherited_verbs(of);
        self.forget_inherited_guards(of);
    }

    pub fn forget_inherited_verbs(&mut self, of: ModId) {
        self.verbs.forget_inherited(of);
    }

    /// Forgets a mod's registrations, and lists its entities for [`World::clear_some`].
    pub fn begin_clearing(&mut self, of: ModId) -> Clearing {
        self.inherit_guards(of);
        self.forget_inherited_guards(of);
        self.begin_clearing_but_for_guards(of)
    }

    pub fn begin_clearing_but_for_guards(&mut self, of: ModId) -> Clearing {
        self.begin_succession_but_for_guards(of);
        self.forget_inherited_verbs(of);
        match self.usage(of).entities as usize > 16 * BATCH {
            true => Clearing { of, left: Vec::new().into_iter(), calls_to_listing: 2 },
            false => {
                Clearing { of, left: self.entities.spawned_by(of).into_iter(), calls_to_listing: 0 }
            }
        }
    }

    /// Removes one tick's worth of entities, and adds them to `kept` if that is given. After the
    /// last it removes the mod's units, ids and labels, and answers true.
    pub fn clear_some(
        &mut self,
        clearing: &mut Clearing,
        mut kept: Option<&mut ModSnapshot>,
    ) -> bool {
        if clearing.calls_to_listing > 0 {
            clearing.calls_to_listing -= 1;
            if clearing.calls_to_listing == 0 {
                clearing.left = self.entities.spawned_by(clearing.of).into_iter();
            }
            return false;
        }
        let batch = clearing.left.as_slice().iter().take(BATCH);
        // Described first, because removing a carrier makes it drop what it carries.
        let describe = |&slot: &Slot| {
            let key = self.entities.get(slot)?.key;
            let had_changed = self.entities.has_unreported_change(key);
            let saved = (kept.is_some() || had_changed).then(|| self.saved(slot)).flatten();
            Some((key, had_changed.then(|| saved.clone()), saved))
        };
        let described: Vec<_> = batch.map(describe).collect();
        let spent_at = self.cx.work.total() + self.cx.work_share(1);
        for (described, slot) in described.into_iter().zip(&mut clearing.left) {
            let Some((key, had_changed_to, saved)) = described else { continue };
            if let Some((kept, saved)) = kept.as_mut().zip(saved) {
                kept.push(saved);
            }
            self.remove(slot, None);
            match had_changed_to {
                Some(last) => self.entities.note_cleared(key, last),
                None => self.entities.forget_change(key),
            }
            if self.cx.work.total() >= spent_at {
                break;
            }
        }
        let done = clearing.left.len() == 0;
        if done {
            self.units.forget_mod(clearing.of);
            self.entities.forget_ids(clearing.of);
            self.entities.reset_labels_of(Who::Mod(clearing.of));
        }
        done
    }
}
