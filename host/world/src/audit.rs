//! Checks on the world as a whole, for replays and simulation tests.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use crate::entity::{Class, Entity, NodeState, Slot};
use crate::{Usage, World, values};

const HASHED_PER_TICK: usize = 2048;

fn hash_floats(hasher: &mut impl Hasher, floats: &[f32]) {
    floats.iter().for_each(|float| hasher.write_u32(float.to_bits()));
}

fn hash_node(hasher: &mut impl Hasher, node: &NodeState) {
    hash_floats(hasher, &node.transform.translation.to_array());
    hash_floats(hasher, &node.transform.rotation.to_array());
    hash_floats(hasher, &node.transform.scale.to_array());
    (node.color.map(|color| color.map(f32::to_bits)), node.removed).hash(hasher);
    if let Some(written) = &node.label {
        let label = &written.label;
        (&label.text, label.through_walls, written.writer).hash(hasher);
        hash_floats(
            hasher,
            &[label.offset.x, label.offset.y, label.offset.z, label.max_distance, label.fade],
        );
    }
}

impl World {
    /// A digest of the entities, participants, holds, orders and queues. It leaves out the tick,
    /// so a world in which nothing happens keeps its hash.
    pub fn state_hash(&self) -> u64 {
        let hasher = &mut Xxh3Default::new();
        self.entities.keys().for_each(|slot| self.hash_entity(hasher, slot));
        self.hash_players_and_counts(hasher);
        self.physics.contacts.pairs().for_each(|pair| pair.hash(hasher));
        for &actor in self.actions.queues.keys() {
            self.queue(actor.into()).for_each(|task| task.to_string().hash(hasher));
        }
        self.cards.all.iter().for_each(|(id, card)| (id, card.load).hash(hasher));
        self.units.all.values().for_each(|unit| (unit.entity, unit.speed.to_bits()).hash(hasher));
        for order in self.mods.ids().flat_map(|id| &self.mods[id].squad.orders) {
            hash_floats(hasher, &order.journey.target.to_array());
        }
        hasher.finish()
    }

    /// A digest that is cheap enough for every tick, however large the world. Past 2,048 entities,
    /// each tick covers the next 2,048 in turn.
    pub fn rolling_hash(&self) -> u64 {
        let hasher = &mut Xxh3Default::new();
        let turns = self.by_key.len().div_ceil(HASHED_PER_TICK).max(1);
        let first = (self.tick % turns as u64) as usize * HASHED_PER_TICK;
        for &slot in self.by_key[first..].values().take(HASHED_PER_TICK) {
            self.hash_entity(hasher, slot);
        }
        self.hash_players_and_counts(hasher);
        hasher.finish()
    }

    fn hash_entity(&self, hasher: &mut impl Hasher, slot: Slot) {
        let entity = &self.entities[slot];
        (entity.key, &entity.prototype.name, entity.owner, &entity.name, &entity.ids).hash(hasher);
        let motion = &entity.motion;
        (entity.player, entity.held, entity.carries, motion.touches).hash(hasher);
        hash_floats(
            hasher,
            &[motion.speed, motion.stance.rise, motion.steering.x, motion.steering.y],
        );
        hash_node(hasher, &entity.node);
        for (part, node) in &entity.parts {
            part.hash(hasher);
            hash_node(hasher, node);
        }
        self.queue(slot.into()).count().hash(hasher);
    }

    fn hash_players_and_counts(&self, hasher: &mut impl Hasher) {
        for player in self.players.present.values().map(|participant| &participant.player) {
            (player.session, &player.name, player.user, player.profile).hash(hasher);
        }
        (self.entities.len(), self.cards.all.len(), self.units.all.len()).hash(hasher);
        for id in self.mods.ids() {
            (self.timer_count(id), self.mods[id].squad.orders.len()).hash(hasher);
        }
    }

    /// Says which of the world's promises is broken, if one is. That is always a bug in the host.
    pub fn check_invariants(&self) -> Result<(), String> {
        let mut usage: Vec<Usage> = self.mods.ids().map(|_| Usage::default()).collect();
        for (slot, entity) in &self.entities {
            first_broken(&self.promises_of(slot, entity))
                .map_err(|rule| format!("{} {}: {rule}", entity.prototype.name, entity.key))?;
            if let Some(owner) = entity.owner {
                usage[owner.0 as usize].add(entity, 1);
            }
        }
        let (physics, alive) = (&self.physics, |slot| self.entities.contains_key(slot));
        let placed = self.entities.values().filter(|entity| entity.placed().is_some()).count();
        let named = self.entities.values().map(|entity| entity.ids.len()).sum::<usize>();
        let body_is_theirs = |(&session, participant): (_, &crate::players::Participant)| {
            participant.body.is_none_or(|body| self.possessor(body.into()) == Some(session))
        };
        let is_mutual = |(slot, other): (Slot, Option<Slot>)| {
            alive(slot) && other.is_none_or(|other| physics.contacts.is_touching(other, Some(slot)))
        };
        let rules = [
            (self.by_key.len() == self.entities.len(), "there is one key for each entity"),
            (
                self.mods.ids().all(|id| self.mods[id].usage == usage[id.0 as usize]),
                "quotas count what exists",
            ),
            (
                self.mods.ids().map(|id| self.mods[id].ids.len()).sum::<usize>() == named,
                "ids name live entities",
            ),
            (
                physics.props.len() + physics.beings.len() == placed,
                "the grids hold only live colliders",
            ),
            (
                physics.contacts.pairs().all(is_mutual),
                "contacts are mutual and between live things",
            ),
            (
                self.players.present.iter().all(body_is_theirs),
                "a player's body is possessed by them",
            ),
            (
                self.cards
                    .by_load
                    .iter()
                    .all(|(&load, id)| alive(load) && self.cards.all[id].load == Some(load)),
                "a load is on its card",
            ),
            (self.units.all.values().all(|unit| alive(unit.entity)), "units are live entities"),
            (
                self.actions.queues.keys().all(|&actor| alive(actor)),
                "queues belong to live mobiles",
            ),
            (self.chat.listeners.keys().all(alive), "listeners are live entities"),
        ];
        first_broken(&rules).map_err(String::from)
    }

    fn promises_of(&self, slot: Slot, entity: &Entity) -> [(bool, &'static str); 8] {
        let other = |slot| self.entities.get(slot);
        let grid =
            if entity.class() == Class::Prop { &self.physics.props } else { &self.physics.beings };
        [
            (
                values::in_world(entity.position()) && entity.rotation().is_finite(),
                "its pose is in the world",
            ),
            (self.by_key.get(&entity.key) == Some(&slot), "its key finds it"),
            (grid.contains(slot) == entity.placed().is_some(), "its collider is in the grid"),
            (
                entity.held == self.cards.by_load.contains_key(&slot),
                "it is held by exactly one card, or none",
            ),
            (entity.listens == self.chat.ears.contains(slot), "it can be found if it listens"),
            (
                entity.player.is_none_or(|it| self.body_of(it) == Ok(slot.into())),
                "its player has it as their body",
            ),
            (
                entity
                    .carries
                    .is_none_or(|item| other(item).is_some_and(|it| it.carried_by == Some(slot))),
                "what it carries is carried by it",
            ),
            (
                entity
                    .carried_by
                    .is_none_or(|by| other(by).is_some_and(|it| it.carries == Some(slot))),
                "its carrier carries it",
            ),
        ]
    }
}

fn first_broken(rules: &[(bool, &'static str)]) -> Result<(), &'static str> {
    rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |&(_, rule)| Err(rule))
}
