//! What the world reports. An event names who should hear it, and stands alone: the entity or
//! player that it speaks of may be gone by the time it is read.

use std::sync::Arc;

use glam::Vec3;

use crate::{EntityId, Key, ModId, Player, SessionId, TimerId, Who};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Interact {
        to: ModId,
        player: Player,
        target: Subject,
        point: Vec3,
        distance: f32,
    },
    Contact {
        to: ModId,
        target: Subject,
        other: PhysicsObject,
        point: Vec3,
        edge: ContactEdge,
    },
    /// Something happened to an instance of an archetype that `to` declares.
    Lifecycle {
        to: ModId,
        subject: Subject,
        change: Lifecycle,
        by: Option<Who>,
    },
    Timer {
        to: ModId,
        timer: TimerId,
    },
    /// A warning for the server log, under a mod's name if it concerns one.
    Log {
        about: Option<ModId>,
        text: String,
    },
}

/// An entity as it was when an event was raised.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub entity: EntityId,
    pub key: Key,
    /// The archetype's full name, or `character`.
    pub archetype: Arc<str>,
    /// The id that the hearer gave it.
    pub id: Option<Arc<str>>,
    pub position: Vec3,
    /// The player who possesses it.
    pub session: Option<SessionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifecycle {
    Appeared,
    Gone,
    /// A field took hold of it.
    Held,
    LetGo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContactEdge {
    Started,
    Ended,
}

/// The other side of a touch or an overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PhysicsObject {
    Player(SessionId),
    /// `author:mod/entity/id` under its spawner's id for it, or empty.
    Entity(String),
    Map,
}
