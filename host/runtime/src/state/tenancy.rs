//! What a mod has in the world as its server half stops, starts or is replaced.
//!
//! Invariant: a saved entity is either in the world or kept aside, so a save always has it.

use std::collections::BTreeMap;

use roost_world::{ModId, ModSnapshot};

use super::{Call, Game, HalfId};
use crate::save::Saved;

impl Game {
    /// Starts from a save, before any `init`.
    pub(crate) fn restore(&mut self, mut saved: Saved) {
        self.world.load_rosters(saved.rosters);
        let mut unplaced = self.world.restore(saved.entities);
        for state in &mut self.mods {
            state.storage.replace(saved.storage.remove(&*state.content.id).unwrap_or_default());
            state.kept_aside = unplaced.remove(&*state.content.id).unwrap_or_default();
        }
        self.route_world_events();
    }

    /// Each saving mod's entities by its id, whether it is running or not.
    pub(crate) fn saved_entities(&self) -> BTreeMap<String, ModSnapshot> {
        let saving = (0..).zip(&self.mods).filter(|(_, state)| state.content.saves_entities);
        let snapshot = |(index, state): (u32, &super::ModState)| {
            let mut entities = self.world.snapshot_mod(ModId(index));
            entities.extend(&state.kept_aside);
            (state.content.id.to_string(), entities)
        };
        saving.map(snapshot).collect()
    }

    /// Readies the world for a server half's `init`. False if that needs more ticks.
    pub(crate) fn set_up(&mut self, module: ModId) -> bool {
        if self.clearings.contains_key(&module) {
            return false;
        }
        let state = &mut self.mods[module.0 as usize];
        let saved = if state.content.saves_entities { state.kept_aside.len() } else { 0 };
        let left = state.left_to_restore.get_or_insert(saved);
        while *left > 0 {
            *left -= self.world.restore_some(module, &mut state.kept_aside, *left);
            // At startup there is no tick to protect.
            if *left > 0 && self.now > 0 {
                return false;
            }
        }
        state.left_to_restore = None;
        if state.content.is_gamemode {
            self.world.set_gamemode_down(false);
        }
        true
    }

    /// Starts to take a stopped mod's things out of the world. Unless they are very many, they are
    /// gone when this returns.
    pub(crate) fn tear_down(&mut self, module: ModId) {
        let state = &mut self.mods[module.0 as usize];
        state.bindings.clear();
        state.left_to_restore = None;
        self.clearings.insert(module, self.world.begin_clearing(module));
        while !self.clear_some(module) && self.now == 0 {}
    }

    /// Does one tick's part of a teardown. True if that ends it.
    pub(crate) fn clear_some(&mut self, module: ModId) -> bool {
        let Some(clearing) = self.clearings.get_mut(&module) else { return true };
        let state = &mut self.mods[module.0 as usize];
        let kept = state.content.saves_entities.then_some(&mut state.kept_aside);
        let done = self.world.clear_some(clearing, kept);
        if done {
            self.clearings.remove(&module);
        }
        // Routed while the mod has no half, so that its next one hears nothing of this.
        self.route_world_events();
        done
    }

    /// Lets auto spawn stand in for a gamemode that will not be back at once.
    pub(crate) fn note_absence(&mut self, module: ModId) {
        let state = self.module(module);
        if state.content.is_gamemode && state.server.is_none() {
            self.world.set_gamemode_down(true);
        }
    }

    /// Gives a mod's waiting events to its new build, but for those of the old one's own making.
    pub(crate) fn pass_on(&mut self, old: HalfId, new: HalfId) {
        let module = self.seats[old].module;
        self.module(module).bindings.clear();
        self.world.begin_succession(module);
        self.route_world_events();
        self.inherit_subscriptions(old, new);
        let mut mailbox = std::mem::take(&mut self.seats[old].mailbox);
        mailbox.retain_systems(|call| {
            !matches!(call, Call::Timers(_) | Call::CardsReady(_) | Call::Step { .. })
        });
        self.seats[new].mailbox = mailbox;
    }
}
