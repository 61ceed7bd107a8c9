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

    /// Readies the world for a server half that is about to run `init`.
    pub(crate) fn set_up(&mut self, module: ModId) {
        let state = &mut self.mods[module.0 as usize];
        if state.content.saves_entities && !state.kept_aside.is_empty() {
            state.kept_aside =
                self.world.restore_mod(module, std::mem::take(&mut state.kept_aside));
        }
        if state.content.is_gamemode {
            self.world.set_gamemode_down(false);
        }
    }

    /// Takes a stopped mod's things out of the world.
    pub(crate) fn tear_down(&mut self, module: ModId) {
        let state = &mut self.mods[module.0 as usize];
        state.bindings.clear();
        if state.content.saves_entities {
            state.kept_aside.extend(&self.world.snapshot_mod(module));
        }
        self.world.clear_mod(module);
        // Routed while the mod has no half, so that its next one hears nothing of this.
        self.route_world_events();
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
        self.world.forget_registrations(module);
        self.route_world_events();
        self.inherit_subscriptions(old, new);
        let mut mailbox = std::mem::take(&mut self.seats[old].mailbox);
        mailbox.retain_systems(|call| {
            !matches!(call, Call::Timers(_) | Call::CardsReady(_) | Call::Step { .. })
        });
        self.seats[new].mailbox = mailbox;
    }
}
