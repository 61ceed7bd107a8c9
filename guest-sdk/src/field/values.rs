//! What a field card takes and gives.

use serde::{Deserialize, Serialize};

use crate::Key;
use crate::bindings::ext::field_card as wit;

/// Metres from the centre of a card's computer. A robot's right is its own; a block's is that of
/// someone who faces its front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offset {
    /// The way that the computer faces.
    pub forward: f32,
    /// To the right.
    pub right: f32,
    /// Upward.
    pub up: f32,
}

impl Offset {
    /// An offset along all three axes.
    pub const fn new(forward: f32, right: f32, up: f32) -> Self {
        Self { forward, right, up }
    }

    /// Straight ahead, or back if negative.
    pub const fn forward(metres: f32) -> Self {
        Self::new(metres, 0.0, 0.0)
    }

    /// Straight right, or left if negative.
    pub const fn right(metres: f32) -> Self {
        Self::new(0.0, metres, 0.0)
    }

    /// Straight up, or down if negative.
    pub const fn up(metres: f32) -> Self {
        Self::new(0.0, 0.0, metres)
    }

    pub(super) fn to_wit(self) -> wit::Offset {
        wit::Offset { forward: self.forward, right: self.right, up: self.up }
    }

    pub(super) fn from_wit(offset: wit::Offset) -> Self {
        Self::new(offset.forward, offset.right, offset.up)
    }
}

/// A creature, player or item that a scan found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blip {
    /// Its key.
    pub id: Key,
    /// Its archetype's full name, or `player`.
    pub name: String,
    /// Where it is.
    pub at: Offset,
    /// Metres from the computer.
    pub distance: f32,
}

/// What to capture. A [`Key`] and an [`Offset`] each convert into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// The thing with this key.
    Id(Key),
    /// The robot that carries the card, which can then fly.
    Robot,
    /// The nearest thing within 1.5 m of this point.
    Point(Offset),
}

impl From<Key> for Aim {
    fn from(key: Key) -> Self {
        Self::Id(key)
    }
}

impl From<Offset> for Aim {
    fn from(point: Offset) -> Self {
        Self::Point(point)
    }
}

impl Aim {
    pub(super) fn to_wit(self) -> wit::Target {
        match self {
            Self::Id(key) => wit::Target::Id(key.into()),
            Self::Robot => wit::Target::Robot,
            Self::Point(point) => wit::Target::Point(point.to_wit()),
        }
    }
}

/// One of a card's three commands, as a value for [`Field::set`](super::Field::set).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldAction {
    /// Takes hold of something.
    Capture(Aim),
    /// Starts to carry the load by this much.
    Move(Offset),
    /// Lets go.
    Release,
}

/// What a field holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Load {
    /// Its archetype's full name, or `player`.
    pub name: String,
    /// Where it is.
    pub at: Offset,
}

/// What a field is doing.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldState {
    /// Nothing.
    Idle,
    /// Keeping its load still.
    Holding(Load),
    /// Carrying its load.
    Moving(Load),
}

impl FieldState {
    pub(super) fn new(state: wit::State) -> Self {
        let load = |load: wit::Load| Load { name: load.name, at: Offset::from_wit(load.at) };
        match state {
            wit::State::Idle => Self::Idle,
            wit::State::Holding(held) => Self::Holding(load(held)),
            wit::State::Moving(held) => Self::Moving(load(held)),
        }
    }
}

/// Why a card refused a command. It displays as the card's own words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// A field holds one thing at a time.
    #[error("already holding something")]
    AlreadyHolding,
    /// Nothing is within 1.5 m of the point.
    #[error("nothing there")]
    NothingThere,
    /// No creature, player or item has the key.
    #[error("nothing with that id here")]
    UnknownId,
    /// The target, or the end of the move, is over 16 m from the computer.
    #[error("too far")]
    TooFar,
    /// Some other card has the target.
    #[error("another field holds it")]
    HeldElsewhere,
    /// The computer is a block.
    #[error("no robot to hold")]
    NoRobot,
    /// There is no load to move.
    #[error("holding nothing")]
    HoldingNothing,
    /// Anything else, such as a missing grant, a bad number or no power.
    #[error("{0}")]
    Refused(String),
}

#[doc(hidden)]
impl From<wit::FieldError> for FieldError {
    fn from(error: wit::FieldError) -> Self {
        match error {
            wit::FieldError::AlreadyHolding => Self::AlreadyHolding,
            wit::FieldError::NothingThere => Self::NothingThere,
            wit::FieldError::UnknownId => Self::UnknownId,
            wit::FieldError::TooFar => Self::TooFar,
            wit::FieldError::HeldElsewhere => Self::HeldElsewhere,
            wit::FieldError::NoRobot => Self::NoRobot,
            wit::FieldError::HoldingNothing => Self::HoldingNothing,
            wit::FieldError::Refused(why) => Self::Refused(why),
        }
    }
}

/// Why a field let go by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Loss {
    /// The load despawned or left.
    #[error("gone")]
    Gone,
    /// The load came to be over 17.5 m from the computer.
    #[error("out of range")]
    OutOfRange,
    /// The card was switched off.
    #[error("no power")]
    NoPower,
    /// The world was saved and loaded.
    #[error("interrupted")]
    Interrupted,
}

/// How a move ended, or that a load at rest was lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldEvent {
    /// The load is where it was sent.
    Arrived,
    /// Something solid stopped the load, which is still held.
    Blocked(String),
    /// A release or a newer move ended it.
    Stopped,
    /// The field let go.
    Lost(Loss),
}

impl FieldEvent {
    pub(super) fn new(event: wit::FieldEvent) -> Self {
        match event {
            wit::FieldEvent::Arrived => Self::Arrived,
            wit::FieldEvent::Blocked(why) => Self::Blocked(why),
            wit::FieldEvent::Stopped => Self::Stopped,
            wit::FieldEvent::Lost(wit::Loss::Gone) => Self::Lost(Loss::Gone),
            wit::FieldEvent::Lost(wit::Loss::OutOfRange) => Self::Lost(Loss::OutOfRange),
            wit::FieldEvent::Lost(wit::Loss::NoPower) => Self::Lost(Loss::NoPower),
            wit::FieldEvent::Lost(wit::Loss::Interrupted) => Self::Lost(Loss::Interrupted),
        }
    }
}

/// Why an awaited move did not arrive.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// It never started.
    #[error(transparent)]
    Refused(#[from] FieldError),
    /// Something solid stopped the load, which is still held.
    #[error("blocked: {0}")]
    Blocked(String),
    /// A release or a newer move ended it.
    #[error("stopped")]
    Stopped,
    /// The field let go.
    #[error("lost: {0}")]
    Lost(Loss),
}
