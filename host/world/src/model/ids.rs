//! The numbers that name things.

use serde::{Deserialize, Serialize};
use slotmap::Key as _;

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

/// One stay of one participant. They count from 1 and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionId(pub u64);

/// Never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimerId(pub u64);

/// Never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CardId(pub u64);

/// Never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(pub u64);

/// Opaque, and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(pub u64);
