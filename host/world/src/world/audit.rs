//! Checks on the world as a whole, for replays and simulation tests.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::World;
use crate::model::Slot;
use crate::values::hash_floats;

const HASHED_PER_TICK: usize = 2048;

impl World {
    /// A digest of the entities, participants, holds, orders and queues. It leaves out the tick,
    /// so a world in which nothing happens keeps its hash.
    pub fn state_hash(&self) -> u64 {
        let hasher = &mut Xxh3Default::new();
        self.entities.iter().for_each(|(slot, _)| self.hash_entity(hasher, slot));
        self.hash_players_and_counts(hasher);
        self.physics.contacts().for_each(|pair| pair.hash(hasher));
        self.actions.hash(hasher);
        self.cards.hash(hasher);
        self.units.hash(hasher);
        hasher.finish()
    }

    /// A digest that is cheap enough for every tick, however large the world. Past 2,048 entities,
    /// each tick covers the next 2,048 in turn.
    pub fn rolling_hash(&self) -> u64 {
        let hasher = &mut Xxh3Default::new();
        let turns = self.entities.len().div_ceil(HASHED_PER_TICK).max(1);
        let first = (self.cx.tick % turns as u64) as usize * HASHED_PER_TICK;
        for slot in self.entities.page(first, HASHED_PER_TICK) {
            self.hash_entity(hasher, slot);
        }
        self.hash_players_and_counts(hasher);
        hasher.finish()
    }

    fn hash_entity(&self, hasher: &mut impl Hasher, slot: Slot) {
        let entity = &self.entities[slot];
        (entity.key, &entity.prototype.name, entity.owner, &entity.name, &entity.ids).hash(hasher);
        let motion = self.physics.motion(slot);
        (entity.player, entity.held, entity.carries, motion.touches).hash(hasher);
        hash_floats(
            hasher,
            &[entity.speed, motion.stance.rise, motion.steering.x, motion.steering.y],
        );
        entity.hash_nodes(hasher);
        self.queue(slot.into()).count().hash(hasher);
    }

    fn hash_players_and_counts(&self, hasher: &mut impl Hasher) {
        for player in self.players.iter() {
            (player.session, &player.name, player.user, player.profile).hash(hasher);
        }
        (self.entities.len(), self.cards.len(), self.units.len()).hash(hasher);
        for id in self.cx.mods.ids() {
            (self.timer_count(id), self.units.order_count(id)).hash(hasher);
        }
    }

    /// Says which of the world's promises is broken, if one is. That is always a bug in the host.
    pub fn check_invariants(&self) -> Result<(), String> {
        let entities = &self.entities;
        entities.check_invariants(&self.cx)?;
        self.physics.check_invariants(entities)?;
        self.players.check_invariants(entities)?;
        self.units.check_invariants(entities)?;
        self.cards.check_invariants(entities)?;
        self.chat.check_invariants(entities)?;
        Ok(self.actions.check_invariants(entities)?)
    }
}
