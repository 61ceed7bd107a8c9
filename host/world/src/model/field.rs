//! What goes into a field card, and what comes out.

use std::fmt;
use std::sync::Arc;

use crate::{Key, Refusal};

/// Metres along a computer's own axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Offset {
    pub forward: f32,
    pub right: f32,
    pub up: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scanned {
    pub id: Key,
    /// The archetype's full name, or `player`.
    pub name: Arc<str>,
    pub at: Offset,
    pub distance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldTarget {
    Id(Key),
    /// The robot that carries the card.
    Robot,
    /// The nearest thing within 1.5 m of the point.
    Point(Offset),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldAction {
    Capture(FieldTarget),
    Move(Offset),
    Release,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    #[error("already holding something")]
    AlreadyHolding,
    #[error("nothing there")]
    NothingThere,
    #[error("nothing with that id here")]
    UnknownId,
    #[error("too far")]
    TooFar,
    #[error("another field holds it")]
    HeldElsewhere,
    #[error("no robot to hold")]
    NoRobot,
    #[error("holding nothing")]
    HoldingNothing,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub name: Arc<str>,
    pub at: Offset,
}

/// Displays as the line that the text device reads.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldState {
    Idle,
    Holding(Load),
    Moving(Load),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldEvent {
    Arrived,
    Blocked(String),
    Stopped,
    Lost(Loss),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Gone,
    OutOfRange,
    NoPower,
    Interrupted,
}

impl fmt::Display for FieldEvent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Arrived => f.write_str("arrived"),
            Self::Blocked(why) => write!(f, "blocked {why}"),
            Self::Stopped => f.write_str("stopped"),
            Self::Lost(Loss::Gone) => f.write_str("lost gone"),
            Self::Lost(Loss::OutOfRange) => f.write_str("lost out of range"),
            Self::Lost(Loss::NoPower) => f.write_str("lost no power"),
            Self::Lost(Loss::Interrupted) => f.write_str("lost interrupted"),
        }
    }
}
