//! What the world reports. An event names who should hear it, and stands alone: the entity or
//! player that it speaks of may be gone by the time it is read.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    ActionId, Asker, CardId, Deed, EntityId, Key, Message, ModId, Outcome, Party, Player,
    SessionId, Task, TimerId, UnitId, VerbKind, Who,
};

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
        /// `None` is the map.
        other_entity: Option<EntityId>,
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
    /// An event has joined a card's queue.
    CardReady {
        to: Who,
        card: CardId,
    },
    OrdersEnded {
        to: ModId,
        arrived: Vec<UnitId>,
        stuck: Vec<UnitId>,
    },
    ActionEnded {
        to: Asker,
        id: ActionId,
        actor: Party,
        task: Task,
        outcome: Outcome,
    },
    /// For the declarers of those involved, and the gamemode.
    Completed {
        to: ModId,
        deed: Deed,
    },
    /// To be answered with [`crate::World::answer_approval`].
    ApprovalNeeded {
        to: ModId,
        action: ActionId,
        deed: Deed,
    },
    /// The actor's queue waits for [`crate::World::finish_step`].
    ScriptStep {
        to: ModId,
        step: ActionId,
        actor: Key,
    },
    /// Someone used a mod's verb. There is no player if the console did.
    Verb {
        to: ModId,
        player: Option<Player>,
        verb: Arc<str>,
        kind: VerbKind,
        arguments: String,
    },
    /// Raised once for each message, with the other players who hear it.
    Said {
        message: Arc<Message>,
        players: Vec<SessionId>,
    },
    /// A mod heard a message through these entities, each at its distance from the speaker.
    Heard {
        to: ModId,
        message: Arc<Message>,
        listeners: Vec<(Key, f32)>,
    },
    /// A warning for the server log, under a mod's name if it concerns one.
    Log {
        about: Option<ModId>,
        text: String,
    },
}

/// An event, with what the [`Event`] alone does not say.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raised {
    pub event: Event,
    /// A mod made the player press or touch this, so its handler gets no standing over their body.
    pub is_forced: bool,
    /// The action that ended was a `goto` or a `chase`.
    pub routed: Option<Box<crate::RoutedEnding>>,
}

/// An entity as it was when an event was raised.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub entity: EntityId,
    pub key: Key,
    /// The archetype's full name, or `character`.
    pub archetype: Arc<str>,
    pub bare_archetype: Arc<str>,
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
