//! Routes: where to, for whom, and what is found.

use std::fmt;

use glam::{Vec2, Vec3};

use super::action_text::{follow, numbers, target};
use crate::{Action, Failure, Frame, Target, Verb};

/// Where a route should end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Destination {
    /// `(x, z)`.
    pub point: Vec2,
    /// The height of the floor that is meant. Without it, any floor over or under the point will do.
    pub height: Option<f32>,
}

impl From<Vec2> for Destination {
    fn from(point: Vec2) -> Self {
        Self { point, height: None }
    }
}

impl From<Vec3> for Destination {
    fn from(point: Vec3) -> Self {
        Self { point: Vec2::new(point.x, point.z), height: Some(point.y) }
    }
}

/// An action that goes round obstacles. Guards, `cannot` and deeds know it by its
/// [straight](Self::straight) twin, so that what forbids one forbids the other. Displays as the line
/// that parses back to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RoutedAction {
    Goto(Destination),
    /// Goes to within reach of a thing, even one that moves.
    Approach(Target),
    /// Lasts until it is stopped, the target goes, or there is no way to it. Once near, it keeps a
    /// place as [`Action::Follow`] does, or with an offset of zero stops just short.
    Chase {
        target: Target,
        offset: Vec3,
        frame: Frame,
    },
}

impl RoutedAction {
    /// Reads what follows `goto` or `chase`.
    pub fn parse(word: &str, rest: &str) -> Option<Self> {
        let words: Vec<&str> = rest.split_whitespace().collect();
        match (word, words.len()) {
            ("goto", _) if words.first()?.parse::<f32>().is_err() => {
                Some(Self::Approach(target(Verb::Go, &words).ok()?))
            }
            ("goto", 3) => Some(Self::Goto(Vec3::from(numbers(Verb::Go, &words).ok()?).into())),
            ("goto", _) => Some(Self::Goto(Vec2::from(numbers(Verb::Go, &words).ok()?).into())),
            ("chase", _) => {
                let (target, offset, frame) = follow(&words, Vec3::ZERO).ok()?;
                Some(Self::Chase { target, offset, frame })
            }
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Goto(_) | Self::Approach(_) => "goto",
            Self::Chase { .. } => "chase",
        }
    }

    pub fn straight(&self) -> Action {
        match self.clone() {
            Self::Goto(to) => Action::Go(to.point),
            Self::Approach(target) => {
                Action::Follow { target, offset: Vec3::ZERO, frame: Frame::Target }
            }
            Self::Chase { target, offset, frame } => Action::Follow { target, offset, frame },
        }
    }
}

impl fmt::Display for RoutedAction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Goto(Destination { point, height: Some(y) }) => {
                write!(f, "goto {} {y} {}", point.x, point.y)
            }
            Self::Approach(target) | Self::Chase { target, offset: Vec3::ZERO, .. } => {
                write!(f, "{} {target}", self.name())
            }
            _ => {
                let line = self.straight().to_string();
                write!(f, "{} {}", self.name(), line.split_once(' ').unwrap_or_default().1)
            }
        }
    }
}

/// The upright cylinder that a route must have room for, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkerSize {
    pub radius: f32,
    pub height: f32,
}

/// Why there is no route. Displays in English.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoRoute {
    #[error("no way there")]
    NoWay,
    /// Past `route_range`, or past the most that one search may look at.
    #[error("too far to find a way")]
    TooFar,
    #[error("too wide for routes")]
    TooWide,
}

/// [`Failure`] cannot grow, so it carries this as text.
impl From<NoRoute> for Failure {
    fn from(why: NoRoute) -> Self {
        Self::Denied(why.to_string())
    }
}

/// What an [`Event::ActionEnded`](crate::Event::ActionEnded) cannot say of a routed action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoutedEnding {
    pub action: RoutedAction,
    /// Present if that is why it failed.
    pub no_route: Option<NoRoute>,
}
