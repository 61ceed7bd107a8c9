//! Entities as plain data, for saves. Mods and archetypes go by name, so a snapshot outlives any
//! change of load order. Holds, orders and queues are not saved.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::clearing::BATCH;
use crate::entity::{Class, NodeState, Slot, WrittenLabel};
use crate::{EntityId, Key, Label, Lifecycle, ModId, Transform, Who, World, values};

/// The entities of each mod that saves them, by the mod's name.
pub type Snapshot = BTreeMap<String, ModSnapshot>;

/// What one mod has spawned, oldest first. Possessed bodies belong to a session and are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModSnapshot {
    entities: VecDeque<SavedEntity>,
}

impl ModSnapshot {
    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    /// Adds entities that had been kept aside.
    pub fn extend(&mut self, other: &Self) {
        self.entities.extend(other.entities.iter().cloned());
    }

    pub(crate) fn push(&mut self, entity: SavedEntity) {
        self.entities.push_back(entity);
    }
}

impl FromIterator<SavedEntity> for ModSnapshot {
    fn from_iter<I: IntoIterator<Item = SavedEntity>>(oldest_first: I) -> Self {
        Self { entities: oldest_first.into_iter().collect() }
    }
}

impl IntoIterator for ModSnapshot {
    type Item = SavedEntity;
    type IntoIter = std::collections::vec_deque::IntoIter<SavedEntity>;

    /// Oldest first.
    fn into_iter(self) -> Self::IntoIter {
        self.entities.into_iter()
    }
}

/// The mod that gave it, the part, and the id.
type SavedId = (String, Option<u32>, Arc<str>);

/// One entity as a save holds it.
// Kept small, because a save makes one for every entity within a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedEntity {
    key: Key,
    archetype: Arc<str>,
    name: Option<Arc<str>>,
    node: SavedNode,
    parts: Box<[(u32, SavedNode)]>,
    ids: Box<[SavedId]>,
    speed: f32,
    /// Saved on both sides, since the two may belong to different mods.
    carries: Option<Key>,
    carried_by: Option<Key>,
    was_holding: bool,
}

impl SavedEntity {
    pub fn key(&self) -> Key {
        self.key
    }

    /// This entity, placed, turned and sized as `other` is. Its parts stay as they are.
    #[must_use]
    pub fn with_pose_of(&self, other: &Self) -> Self {
        let mut posed = self.clone();
        posed.node.transform = other.node.transform;
        posed
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedNode {
    transform: Transform,
    color: Option<[f32; 4]>,
    /// With the name of the mod that it belongs to.
    label: Option<Box<(Label, Option<String>)>>,
    removed: bool,
}

impl SavedNode {
    fn is_sound(&self) -> bool {
        let Transform { translation, rotation, scale } = self.transform;
        values::in_world(translation) && scale.is_finite() && values::rotation(rotation).is_ok()
    }
}

impl World {
    pub fn snapshot(&self) -> Snapshot {
        let saving = self.mods.ids().filter(|&id| self.mods[id].info.saves_entities);
        saving.map(|id| (self.mods[id].info.name.clone(), self.snapshot_mod(id))).collect()
    }

    pub fn snapshot_mod(&self, of: ModId) -> ModSnapshot {
        let slots = self.spawned_by(of);
        let mut entities = VecDeque::with_capacity(slots.len());
        entities.extend(slots.into_iter().filter_map(|slot| self.saved(slot)));
        ModSnapshot { entities }
    }

    /// `None` if it is gone, or is a possessed body.
    pub(crate) fn saved(&self, slot: Slot) -> Option<SavedEntity> {
        let entity = self.entities.get(slot).filter(|entity| entity.player.is_none())?;
        let mod_name = |id: ModId| self.mods[id].info.name.clone();
        let node = |state: &NodeState| SavedNode {
            transform: state.transform,
            color: state.color,
            label: state.label.as_ref().map(|it| {
                Box::new((it.label.clone(), it.writer.and_then(Who::as_mod).map(mod_name)))
            }),
            removed: state.removed,
        };
        Some(SavedEntity {
            key: entity.key,
            archetype: entity.prototype.name.clone(),
            name: entity.name.clone(),
            node: node(&entity.node),
            parts: entity.parts.iter().map(|(&part, state)| (part, node(state))).collect(),
            ids: entity
                .ids
                .iter()
                .map(|(&(by, part), id)| (mod_name(by), part, id.clone()))
                .collect(),
            speed: entity.motion.speed,
            carries: entity.carries.map(|item| self.entities[item].key),
            carried_by: entity.carried_by.map(|carrier| self.entities[carrier].key),
            was_holding: self.cards.is_holding_from(slot) || self.cards.interrupted.contains(&slot),
        })
    }

    /// Puts saved entities back, and returns those that it cannot place today, to be kept for the
    /// next save: those of a mod that is absent or no longer saves, and of missing archetypes.
    pub fn restore(&mut self, mut snapshot: Snapshot) -> Snapshot {
        for (name, saved) in &mut snapshot {
            if let Some(id) = self.mods.named(name).filter(|&id| self.mods[id].info.saves_entities)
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
        let entities = from.entities.drain(..count.min(from.len())).collect();
        from.entities.extend(self.restore_mod(owner, ModSnapshot { entities }).entities);
        count
    }

    /// An entity that is already in the world is not doubled.
    fn restore_mod(&mut self, owner: ModId, snapshot: ModSnapshot) -> ModSnapshot {
        let mut entities = snapshot.entities;
        entities
            .retain(|saved| !self.by_key.contains_key(&saved.key) && !self.revive(owner, saved));
        if let Some(first) = entities.front() {
            let (count, archetype) = (entities.len(), &first.archetype);
            self.log(Some(owner), format!("{count} saved entities, such as a `{archetype}`, cannot be placed; they stay in the save"));
        }
        ModSnapshot { entities }
    }

    /// Puts one entity back, and says whether it did. It does not if the key is already in the
    /// world, or the entity cannot be placed today.
    pub fn revive(&mut self, owner: ModId, saved: &SavedEntity) -> bool {
        if self.by_key.contains_key(&saved.key) {
            return false;
        }
        // Being reunited with what it carried, or with its carrier, is no change to either.
        let keys = [Some(saved.key), saved.carries, saved.carried_by];
        let before = keys.map(|key| key.map(|key| (key, self.journal.is_unreported(key))));
        let Some(slot) = self.rebuild(owner, saved) else { return false };
        for (key, was_unreported) in before.into_iter().flatten() {
            if self.by_key.contains_key(&key) && !was_unreported {
                self.journal.forget_change(key);
            }
        }
        self.watch_moves(slot);
        true
    }

    fn rebuild(&mut self, owner: ModId, saved: &SavedEntity) -> Option<Slot> {
        let prototype =
            self.prototypes.named(&saved.archetype).filter(|_| saved.node.is_sound())?.clone();
        let nodes = prototype.scene().map_or(0, |scene| scene.nodes.len() as u32);
        let slot = self.insert(prototype, Some(owner), saved.key, saved.node.transform);
        let parts = saved.parts.iter().filter(|(part, node)| *part < nodes && node.is_sound());
        for (part, node) in
            parts.map(|(part, node)| (Some(*part), node)).chain([(None, &saved.node)])
        {
            let label = node.label.as_deref().cloned().map(|(label, writer)| {
                let writer = writer.and_then(|name| self.mods.named(&name)).map(Who::Mod);
                Box::new(WrittenLabel { label, writer })
            });
            let state = NodeState {
                transform: node.transform,
                color: node.color,
                label,
                removed: node.removed,
            };
            *self.state_mut(EntityId { slot, part }) = state;
        }
        if !self.entities[slot].parts.is_empty() {
            self.parts_moved(slot);
        }
        for (namer, part, id) in &saved.ids {
            if let Some(namer) = self.mods.named(namer)
                && part.is_none_or(|part| part < nodes)
                && !self.mods[namer].ids.contains_key(id)
            {
                self.give_id(namer, EntityId { slot, part: *part }, id.clone());
            }
        }
        if let Some(Err(clash)) =
            saved.name.as_ref().map(|name| self.name_entity(slot.into(), name))
        {
            self.log(Some(owner), format!("a saved entity has lost its name: {clash}"));
        }
        if let Ok(speed) = values::magnitude("a speed", saved.speed) {
            self.entities[slot].motion.speed = speed;
        }
        self.reunite(Some(saved.key), saved.carries);
        self.reunite(saved.carried_by, Some(saved.key));
        if saved.was_holding {
            self.cards.interrupted.insert(slot);
        }
        self.announce(slot, Lifecycle::Appeared, None);
        Some(slot)
    }

    fn reunite(&mut self, carrier: Option<Key>, item: Option<Key>) {
        let [Some(&carrier), Some(&item)] = [carrier, item].map(|key| self.by_key.get(&key?))
        else {
            return;
        };
        let (hands, load) = (&self.entities[carrier], &self.entities[item]);
        let free = hands.carries.is_none() && load.carried_by.is_none() && !load.held;
        if free && hands.class().is_mobile() && load.class() == Class::Item {
            self.hand_to(carrier, item);
        }
    }
}
