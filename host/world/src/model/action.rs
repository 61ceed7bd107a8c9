//! What a mobile can be asked to do, and how that can end.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{ActionId, Key, ModId, ParseError, Refusal, SessionId, UseMiss};

/// Displays as the line that parses back to it. Points on the ground are `(x, z)`.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Go(Vec2),
    /// Lasts until it is stopped or the target goes.
    Follow {
        target: Target,
        offset: Vec3,
        frame: Frame,
    },
    Face(Vec2),
    Jump,
    /// Presses the use key, aiming at a point.
    Use(Vec3),
    Say(String),
    Emote(String),
    Take(Target),
    Drop,
    Give(Target),
    Hit(Target),
    /// Ticks.
    Wait(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Key(Key),
    /// A player, a thing that the operator named, or the nearest instance of an archetype.
    Name(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// The offset turns with the target: +X is its right and −Z is ahead of it.
    Target,
    World,
}

/// A built-in action without its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Go,
    Follow,
    Face,
    Jump,
    Use,
    Say,
    Emote,
    Take,
    Drop,
    Give,
    Hit,
    Wait,
}

/// Each verb's name, its usage, and its default delay in milliseconds.
const VERBS: [(Verb, &str, &str, u32); 12] = [
    (Verb::Go, "go", "go X Z", 0),
    (Verb::Follow, "follow", "follow NAME [X Y Z [world]]", 0),
    (Verb::Face, "face", "face X Z", 0),
    (Verb::Jump, "jump", "jump", 250),
    (Verb::Use, "use", "use X Y Z", 100),
    (Verb::Say, "say", "say TEXT", 250),
    (Verb::Emote, "emote", "emote TEXT", 250),
    (Verb::Take, "take", "take NAME", 250),
    (Verb::Drop, "drop", "drop", 250),
    (Verb::Give, "give", "give NAME", 250),
    (Verb::Hit, "hit", "hit NAME", 500),
    (Verb::Wait, "wait", "wait TICKS", 0),
];

impl Verb {
    pub fn all() -> impl Iterator<Item = Self> {
        VERBS.iter().map(|&(verb, ..)| verb)
    }

    pub fn named(name: &str) -> Option<Self> {
        VERBS.iter().find(|it| it.1.eq_ignore_ascii_case(name)).map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        VERBS[self as usize].1
    }

    /// How to type it, such as `go X Z`.
    pub fn usage(self) -> &'static str {
        VERBS[self as usize].2
    }

    pub(crate) fn default_delay_ms(self) -> u32 {
        VERBS[self as usize].3
    }
}

impl Action {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Go(_) => Verb::Go,
            Self::Follow { .. } => Verb::Follow,
            Self::Face(_) => Verb::Face,
            Self::Jump => Verb::Jump,
            Self::Use(_) => Verb::Use,
            Self::Say(_) => Verb::Say,
            Self::Emote(_) => Verb::Emote,
            Self::Take(_) => Verb::Take,
            Self::Drop => Verb::Drop,
            Self::Give(_) => Verb::Give,
            Self::Hit(_) => Verb::Hit,
            Self::Wait(_) => Verb::Wait,
        }
    }

    /// Whether it only moves or turns the mobile.
    pub(crate) fn is_movement(&self) -> bool {
        matches!(self, Self::Go(_) | Self::Follow { .. } | Self::Face(_) | Self::Jump)
    }

    pub(crate) fn target(&self) -> Option<&Target> {
        match self {
            Self::Follow { target, .. }
            | Self::Take(target)
            | Self::Give(target)
            | Self::Hit(target) => Some(target),
            _ => None,
        }
    }
}

/// One place in a queue.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    Action(Action),
    /// The queue waits for this mod's handler.
    Step(ModId),
    /// A queued verb of a mod.
    Verb {
        of: ModId,
        name: Arc<str>,
        arguments: String,
    },
}

/// Who asked for an action, and so hears how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    Mod(ModId),
    Player(SessionId),
    Operator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Failed(Failure),
    Cancelled,
}

/// Why an action failed when its turn came. Displays in English.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("this mobile cannot {}", .0.name())]
    Cannot(Verb),
    #[error("no such thing here")]
    NoTarget,
    #[error("too far")]
    TooFar,
    #[error("stuck")]
    Stuck,
    #[error("not on the ground")]
    InTheAir,
    #[error("not an item")]
    NotAnItem,
    #[error("not a mobile")]
    NotAMobile,
    #[error("already carrying something")]
    HandsFull,
    #[error("carrying nothing")]
    HandsEmpty,
    #[error("they already carry something")]
    TheirHandsFull,
    #[error("someone else carries it")]
    Carried,
    #[error("a field holds it")]
    TargetHeld,
    #[error(transparent)]
    Use(UseMiss),
    /// The gamemode's reason, or why the mod that asked may no longer act through the mobile.
    #[error("{0}")]
    Denied(String),
    #[error("the gamemode did not answer in time")]
    Unanswered,
    #[error("the mod no longer has that verb")]
    VerbGone,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub key: Key,
    pub name: Arc<str>,
    pub session: Option<SessionId>,
}

/// An action with its target found: one that was done, or that awaits approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deed {
    pub verb: Verb,
    pub actor: Party,
    /// What was hit, taken, dropped, used, followed or given to.
    pub target: Option<Party>,
    /// The item that changed hands.
    pub item: Option<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerbKind {
    /// Takes its turn in the player's queue, and gives standing over their body.
    Queued,
    /// Runs at once and must not change the world.
    Pure,
    /// Runs at once, for operators alone.
    Operator,
}

/// What became of a player's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Submitted {
    Queued(ActionId),
    /// A pure or operator verb was raised as [`crate::Event::Verb`].
    Raised,
    /// `stop` cancelled this many tasks.
    Stopped(usize),
}

/// Why a line or an action was not accepted. Displays in English.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LineError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("you have no body")]
    NoBody,
    #[error("a field holds this mobile, so it takes no new actions")]
    Held,
    #[error("the queue is full: it holds {0} actions")]
    QueueFull(u32),
    #[error("too fast: at most {0} a second")]
    TooFast(u32),
    #[error("that verb is for operators only")]
    OperatorsOnly,
    #[error(transparent)]
    Refused(#[from] Refusal),
}
