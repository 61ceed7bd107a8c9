//! Keeps each saving mod's entities in its data, so that they are cut where its storage is.
//!
//! What a call does to its mod's entities joins that call's transaction, and what a service does waits
//! for its caller's. What happens between calls is committed at once. Poses alone are caught up only now and then.
//!
//! Invariant: a saved entity has a row whether or not it is in the world.

mod restarts;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use roost_world::{Key, ModId, SavedChange, SavedEntity};

use self::restarts::Restart;
use super::{Capability, Core, Ending};
use crate::kernel::{HalfId, ModData, price};
use crate::store::Saved;

/// The most removals of other mods' entities, and rows that services wrote, that wait for one call's
/// commit, which makes them all in one step. Later ones are committed at once.
const HELD_REMOVALS: usize = 4096;
/// The most changed entities whose poses a commit reads again. A call can move one in a later slice
/// than it changed it, as it does when it spawns a thing and then places it.
const POSES_PER_COMMIT: usize = 1024;

#[derive(Default)]
pub(crate) struct SavedEntities {
    /// The row of each saved entity that is in the world. Only ever looked up by key.
    rows: HashMap<Key, u64>,
    next_row: u64,
    /// The rows of other mods whose entities a call in flight has removed.
    held_removals: BTreeMap<HalfId, BTreeSet<(ModId, u64)>>,
    /// The rows that services have written for a call in flight.
    held_rows: BTreeMap<HalfId, BTreeMap<(ModId, u64), Arc<SavedEntity>>>,
    /// The entities of its own mod that a call in flight has changed.
    changed: BTreeMap<HalfId, Vec<Key>>,
    /// Mods whose entities are not all in the world.
    restarts: BTreeMap<ModId, Restart>,
    poses_owed: usize,
}

impl Capability for SavedEntities {
    fn start(&mut self, core: &mut Core, _: &Saved) {
        for module in core.kernel.mod_ids() {
            let last = core.kernel.committed(module).entities.get_max().map(|(row, _)| row + 1);
            self.next_row = self.next_row.max(last.unwrap_or(0));
            self.restarts.insert(module, Restart::Restoring { from_row: 0 });
            self.prepare(core, module);
        }
    }

    fn begin_tick(&mut self, core: &mut Core) {
        self.go_on_clearing(core);
    }

    fn track(&mut self, core: &mut Core, by: Option<HalfId>) {
        if core.world.has_saved_changes() {
            for change in core.world.take_saved_changes() {
                self.note(core, change, by);
            }
        }
    }

    fn committed(&mut self, core: &mut Core, half: HalfId) {
        self.release_rows(core, half);
        for (owner, row) in self.held_removals.remove(&half).unwrap_or_default() {
            commit_at_once(core, owner, row, None);
        }
        for key in self.changed.remove(&half).unwrap_or_default() {
            core.kernel.charge(price::STORAGE / 2);
            let owner = core.kernel.halves[half].module;
            if let Some((&row, entity)) = self.rows.get(&key).zip(core.world.saved_entity(key))
                && core.kernel.committed(owner).entities.get(&row).is_some_and(|it| **it != entity)
            {
                commit_at_once(core, owner, row, Some(Arc::new(entity)));
            }
        }
    }

    fn prepare(&mut self, core: &mut Core, module: ModId) -> bool {
        self.go_on_restoring(core, module)
    }

    /// The call's other writes are gone, so what it took from other mods returns too.
    fn half_ended(&mut self, core: &mut Core, half: HalfId, _: Ending) {
        self.release_rows(core, half);
        self.changed.remove(&half);
        for (owner, row) in self.held_removals.remove(&half).unwrap_or_default() {
            let entity = core.kernel.committed(owner).entities.get(&row).cloned();
            if let Some(entity) = entity.filter(|_| self.has_put_back(owner, row))
                && core.world.revive(owner, &entity)
            {
                self.rows.insert(entity.key(), row);
            }
        }
    }

    fn mod_stopped(&mut self, core: &mut Core, module: ModId) {
        self.begin_clearing(core, module);
    }
}

impl SavedEntities {
    /// Starts to bring up to date the pose of everything that has moved so far.
    pub(crate) fn owe_poses(&mut self, core: &Core) {
        self.poses_owed = core.world.moved_saved_count();
    }

    pub(crate) fn owes_poses(&self) -> bool {
        self.poses_owed > 0
    }

    pub(crate) fn catch_up_poses(&mut self, core: &mut Core, most: usize) {
        let count = self.poses_owed.min(most);
        if count > 0 {
            self.poses_owed -= count;
            for change in core.world.take_moved_saved(count) {
                self.note(core, change, None);
            }
        }
    }

    fn release_rows(&mut self, core: &mut Core, half: HalfId) {
        for ((owner, row), entity) in self.held_rows.remove(&half).unwrap_or_default() {
            commit_at_once(core, owner, row, Some(entity));
        }
    }

    fn note(&mut self, core: &mut Core, change: SavedChange, by: Option<HalfId>) {
        let SavedChange { owner, key, entity, .. } = change;
        core.kernel.charge(price::STORAGE);
        let row = match &entity {
            // Clearing makes carriers drop their loads, which they are to have again.
            Some(_) if self.is_clearing(owner) => return,
            Some(_) => *self.rows.entry(key).or_insert_with(|| {
                self.next_row += 1;
                self.next_row - 1
            }),
            None => match self.rows.remove(&key) {
                Some(row) => row,
                None => return,
            },
        };
        let entity = entity.map(Arc::new);
        let is_a_service = by.is_some_and(|half| core.kernel.caller_of(half).is_some());
        // A held row stays up to date until its call ends.
        if let Some(held) = self.held_rows.values_mut().find(|it| it.contains_key(&(owner, row))) {
            match &entity {
                Some(entity) => return drop(held.insert((owner, row), entity.clone())),
                None => _ = held.remove(&(owner, row)),
            }
        }
        match by.and_then(|half| core.kernel.origin_of(half)) {
            Some(half)
                if is_a_service
                    && self.held_rows.get(&half).map_or(0, BTreeMap::len) < HELD_REMOVALS
                    && let Some(entity) = &entity =>
            {
                self.held_rows.entry(half).or_default().insert((owner, row), entity.clone());
            }
            Some(half) if !is_a_service && core.kernel.halves[half].module == owner => {
                let changed = self.changed.entry(half).or_default();
                changed.extend(Some(key).filter(|_| entity.is_some()));
                changed.truncate(POSES_PER_COMMIT);
                set_row(core.kernel.entities_mut(half), row, entity);
            }
            Some(half)
                if entity.is_none()
                    && self.held_removals.get(&half).map_or(0, BTreeSet::len) < HELD_REMOVALS =>
            {
                self.held_removals.entry(half).or_default().insert((owner, row));
            }
            _ => commit_at_once(core, owner, row, entity),
        }
    }
}

/// A row that the mod's own call in flight has changed shows that change, so it waits for the call.
fn commit_at_once(core: &mut Core, owner: ModId, row: u64, entity: Option<Arc<SavedEntity>>) {
    let (committed, open) = core.kernel.amend_entities(owner);
    let pointer = |data: &ModData| data.entities.get(&row).map(Arc::as_ptr);
    let is_in_call = open.iter().any(|open| pointer(open) != pointer(committed));
    if !is_in_call || entity.is_none() {
        set_row(&mut committed.entities, row, entity.clone());
    }
    open.into_iter().for_each(|open| set_row(&mut open.entities, row, entity.clone()));
}

fn set_row(
    rows: &mut imbl::OrdMap<u64, Arc<SavedEntity>>,
    row: u64,
    entity: Option<Arc<SavedEntity>>,
) {
    match entity {
        Some(entity) => _ = rows.insert(row, entity),
        None => _ = rows.remove(&row),
    }
}
