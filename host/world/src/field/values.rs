//! What goes into a field card, and what comes out.

use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::entity::Entity;
use crate::{Key, Refusal, values};

/// Never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CardId(pub u64);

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

/// Where a computer is, and which way is forward and right for it.
pub(super) struct Axes {
    pub origin: Vec3,
    forward: Vec3,
    right: Vec3,
}

impl Axes {
    pub fn of(computer: &Entity) -> Self {
        let turn = Quat::from_rotation_y(computer.yaw());
        // A block's right is that of someone who faces its front.
        let right = if computer.class().is_mobile() { Vec3::X } else { Vec3::NEG_X };
        Self { origin: computer.position(), forward: turn * Vec3::NEG_Z, right: turn * right }
    }

    pub fn to_world(&self, Offset { forward, right, up }: Offset) -> Result<Vec3, Refusal> {
        values::vector("forward, right and up", Vec3::new(forward, right, up))?;
        Ok(self.forward * forward + self.right * right + Vec3::Y * up)
    }

    /// Rounded to a tenth of a millimetre, which hides the noise of turning and any negative zero.
    pub fn locate(&self, point: Vec3) -> Offset {
        let offset = point - self.origin;
        let along = |axis| (offset.dot(axis) * 1e4).round() / 1e4 + 0.0;
        Offset { forward: along(self.forward), right: along(self.right), up: along(Vec3::Y) }
    }
}
