//! One entity.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Class, Prototype};
use crate::geometry::{Placed, Volume};
use crate::model::Slot;
use crate::values::hash_floats;
use crate::{Key, Label, ModId, SessionId, Subject, Transform, Who};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct WrittenLabel {
    pub label: Label,
    /// Who it belongs to. A label at its defaults is free.
    pub writer: Option<Who>,
}

/// The components of an entity or of one of its parts.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub(super) struct NodeState {
    pub transform: Transform,
    /// Paint over this node and all below it.
    pub color: Option<[f32; 4]>,
    pub label: Option<Box<WrittenLabel>>,
    /// A part that was despawned.
    pub removed: bool,
}

impl From<Transform> for NodeState {
    fn from(transform: Transform) -> Self {
        Self { transform, color: None, label: None, removed: false }
    }
}

// In this order, a pose call reads two cache lines of each entity and no more.
#[repr(C)]
pub(crate) struct Entity {
    pub prototype: Arc<Prototype>,
    pub volume: Option<Arc<Volume>>,
    pub owner: Option<ModId>,
    pub carried_by: Option<Slot>,
    pub carries: Option<Slot>,
    pub held: bool,
    /// Whether some mod listens through it.
    pub(super) listens: bool,
    /// Whether it waits in the tracking to be reported to clients.
    pub(super) awaits_redraw: bool,
    /// Whether it belongs in a save, and has not moved since it was last given for one.
    pub(super) moves_are_watched: bool,
    pub(super) node: NodeState,
    pub player: Option<SessionId>,
    /// Metres a second, if it walks.
    pub speed: f32,
    pub key: Key,
    /// Its place in the order of spawning.
    pub serial: u64,
    /// Only the parts that differ from the scene.
    pub(super) parts: BTreeMap<u32, NodeState>,
    pub ids: BTreeMap<(ModId, Option<u32>), Arc<str>>,
    /// The operator's name for it.
    pub name: Option<Arc<str>>,
}

impl Entity {
    pub(super) fn new(
        prototype: Arc<Prototype>,
        owner: Option<ModId>,
        key: Key,
        serial: u64,
        transform: Transform,
    ) -> Self {
        Self {
            key,
            serial,
            owner,
            node: transform.into(),
            parts: BTreeMap::new(),
            ids: BTreeMap::new(),
            volume: prototype.volume.clone(),
            speed: prototype.speed,
            player: None,
            name: None,
            held: false,
            listens: false,
            carries: None,
            carried_by: None,
            awaits_redraw: false,
            moves_are_watched: false,
            prototype,
        }
    }

    pub fn position(&self) -> Vec3 {
        self.node.transform.translation
    }

    pub fn rotation(&self) -> Quat {
        self.node.transform.rotation.normalize()
    }

    pub fn yaw(&self) -> f32 {
        crate::yaw_of(self.node.transform.rotation)
    }

    pub fn class(&self) -> Class {
        self.prototype.class
    }

    /// Its collider where it stands. A carried item has none.
    pub fn placed(&self) -> Option<Placed<'_>> {
        let volume = self.volume.as_deref().filter(|_| self.carried_by.is_none())?;
        Some(volume.at(self.position(), self.rotation()))
    }

    pub fn id_by(&self, namer: ModId) -> Option<&Arc<str>> {
        self.ids.get(&(namer, None))
    }

    pub fn subject(&self, slot: Slot, hearer: ModId) -> Subject {
        Subject {
            entity: slot.into(),
            key: self.key,
            archetype: self.prototype.name.clone(),
            bare_archetype: self.prototype.bare_name.clone(),
            id: self.id_by(hearer).cloned(),
            position: self.position(),
            session: self.player,
        }
    }

    /// Hashes its components, and those of its parts.
    pub fn hash_nodes(&self, hasher: &mut impl Hasher) {
        hash_node(hasher, &self.node);
        for (part, node) in &self.parts {
            part.hash(hasher);
            hash_node(hasher, node);
        }
    }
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
