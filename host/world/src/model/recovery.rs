//! What the world did about a thing that had nowhere to be.

use std::sync::Arc;

use glam::Vec3;

use crate::{Key, ModId, SessionId};

/// A player was returned to a spawn point, or another thing was removed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recovery {
    pub cause: RecoveryCause,
    pub key: Key,
    /// The archetype's full name, or `character`.
    pub archetype: Arc<str>,
    /// The player who was returned. With none, the thing was removed.
    pub session: Option<SessionId>,
    /// Where it was taken from.
    pub position: Vec3,
    pub owner: Option<ModId>,
    pub declarer: Option<ModId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecoveryCause {
    /// It went below the map's floor.
    Fell,
    /// A body was inside something solid, and no free spot was found.
    Buried,
    /// The player asked.
    Unstuck,
}

/// Why a player was not returned to a spawn point. Displays in English.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnstuckError {
    #[error("you have no body")]
    NoBody,
    #[error("a field holds you")]
    Held,
    #[error("you can use unstuck again in {seconds} s")]
    TooSoon { seconds: u32 },
}
