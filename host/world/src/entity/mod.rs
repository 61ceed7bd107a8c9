//! Entities: what they are made of, and the verbs that make, name, change and remove them.

mod components;
mod fields;
mod ids;
mod lifecycle;
mod names;
mod parts;
mod poses;
mod prototype;
mod reach;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use slotmap::Key as _;

pub use self::components::Label;
pub(crate) use self::components::WrittenLabel;
pub(crate) use self::fields::FieldTable;
pub use self::fields::Value;
pub use self::poses::Pose;
pub use self::prototype::DEFAULT_SPEED;
pub(crate) use self::prototype::{Class, Prototype, Prototypes};
pub(crate) use self::reach::Access;
pub use self::reach::{Caller, Who};
use crate::physics::{Motion, Placed, Volume};
use crate::refusal::refusal;
use crate::{ModId, Refusal, SessionId, Subject, World};

/// Names an entity for ever, across saves too. It grants nothing.
pub type Key = uuid::Uuid;

slotmap::new_key_type! {
    /// Where a whole entity is stored.
    pub(crate) struct Slot;
}

/// An entity, or a part of one. Once it is gone, the id gives errors and never another entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId {
    pub(crate) slot: Slot,
    /// A node of its scene, or `None` for the whole.
    pub(crate) part: Option<u32>,
}

impl EntityId {
    /// A number that stands for the whole entity, and that the session never reuses.
    pub fn token(self) -> u64 {
        self.slot.data().as_ffi()
    }

    /// Takes any number. One that was never a token gives an id that is not alive.
    pub fn from_token(token: u64) -> Self {
        let slot = Slot::from(slotmap::KeyData::from_ffi(token));
        if slot.data().as_ffi() == token { slot } else { Slot::null() }.into()
    }

    /// The entity that this is a part of, or itself.
    pub fn root(self) -> Self {
        self.slot.into()
    }
}

impl From<Slot> for EntityId {
    fn from(slot: Slot) -> Self {
        Self { slot, part: None }
    }
}

/// A place, turn and size. A part's is relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub translation: Vec3,
    /// As written, which need not be of unit length.
    pub rotation: Quat,
    pub scale: Vec3,
}

/// The components of an entity or of one of its parts.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct NodeState {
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

// In this order, a pose call reads two cache lines of each entity instead of all five.
#[repr(C)]
pub(crate) struct Entity {
    pub prototype: Arc<Prototype>,
    pub volume: Option<Arc<Volume>>,
    pub owner: Option<ModId>,
    pub carried_by: Option<Slot>,
    pub carries: Option<Slot>,
    pub held: bool,
    /// Whether some mod listens through it.
    pub listens: bool,
    /// Whether it waits in [`crate::view::Tracking`] to be reported.
    pub changed: bool,
    /// Whether it belongs in a save, and has not moved since it was last given for one.
    pub moves_are_watched: bool,
    pub node: NodeState,
    pub player: Option<SessionId>,
    pub motion: Motion,
    pub key: Key,
    /// Its place in the order of spawning.
    pub serial: u64,
    /// Only the parts that differ from the scene.
    pub parts: BTreeMap<u32, NodeState>,
    pub ids: BTreeMap<(ModId, Option<u32>), Arc<str>>,
    /// The operator's name for it.
    pub name: Option<Arc<str>>,
}

impl Entity {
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
}

impl World {
    /// The whole entity behind an id that is still alive.
    #[inline]
    pub(crate) fn live(&self, id: EntityId) -> Result<&Entity, Refusal> {
        let entity = self.entities.get(id.slot);
        entity
            .filter(|entity| id.part.is_none_or(|part| entity.has_part(part, &self.work)))
            .ok_or_else(|| refusal!(Gone, "that entity has been despawned; drop its handle"))
    }

    pub fn is_alive(&self, id: EntityId) -> bool {
        self.live(id).is_ok()
    }

    pub fn key_of(&self, id: EntityId) -> Result<Key, Refusal> {
        Ok(self.live(id)?.key)
    }

    pub fn by_key(&self, key: Key) -> Option<EntityId> {
        self.by_key.get(&key).map(|&slot| slot.into())
    }

    /// The archetype's full name, or `character`.
    pub fn archetype_of(&self, id: EntityId) -> Result<&Arc<str>, Refusal> {
        Ok(&self.live(id)?.prototype.name)
    }

    pub(crate) fn subject(&self, slot: Slot, hearer: ModId) -> Subject {
        let entity = &self.entities[slot];
        Subject {
            entity: slot.into(),
            key: entity.key,
            archetype: entity.prototype.name.clone(),
            bare_archetype: entity.prototype.bare_name.clone(),
            id: entity.id_by(hearer).cloned(),
            position: entity.position(),
            session: entity.player,
        }
    }
}
