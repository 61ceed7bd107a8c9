//! What a pet can be told to do.

use serde::{Deserialize, Serialize};

/// Something that a pet does, named by a message's `action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Behaviour {
    /// Goes to the target and eats it. An item is taken, and used up if it is the mod's own.
    Eat,
    /// Runs after the target.
    Chase,
    /// Runs until the target is out of sight.
    Avoid,
    /// Keeps a place by the target: the command's offset, or else 2 m behind.
    Follow,
    /// Runs into the target, hits it and rebounds.
    Bump,
    /// Sits on top of the target wherever it goes.
    Ride,
    /// Makes the same moves as the target, from where it stands.
    Mimic,
    /// Leaps over the target.
    JumpOver,
    /// Runs rings round the target.
    Circle,
    /// Takes turns with the target to chase and be chased.
    PlayTag,
    /// Goes to the target and sits up.
    Beg,
    /// Slinks away from whoever is nearest, and crouches.
    Hide,
    /// Lies flat.
    PlayDead,
    /// Says its cry.
    Speak,
    /// Sits.
    Sit,
    /// Stands where it is.
    Stay,
    /// Curls up.
    Sleep,
    /// Scrabbles, and picks up what its species digs up.
    Dig,
    /// Goes to the target, or the nearest item, and cries.
    Find,
    /// Brings what it carries to the target, or to its owner.
    Give,
    /// Brings the target, or the nearest item, to its owner.
    Fetch,
    /// Goes to the target, or the nearest mobile, and greets it.
    Meet,
    /// Keeps turned toward the target, or its owner.
    Face,
}

const NAMES: &[(Behaviour, &[&str])] = &[
    (Behaviour::Eat, &["eat"]),
    (Behaviour::Chase, &["chase"]),
    (Behaviour::Avoid, &["avoid"]),
    (Behaviour::Follow, &["follow", "swarm", "flock"]),
    (Behaviour::Bump, &["bump", "push"]),
    (Behaviour::Ride, &["ride", "perch"]),
    (Behaviour::Mimic, &["mimic"]),
    (Behaviour::JumpOver, &["jump_over"]),
    (Behaviour::Circle, &["circle"]),
    (Behaviour::PlayTag, &["play_tag"]),
    (Behaviour::Beg, &["beg"]),
    (Behaviour::Hide, &["hide"]),
    (Behaviour::PlayDead, &["play_dead"]),
    (Behaviour::Speak, &["speak"]),
    (Behaviour::Sit, &["sit"]),
    (Behaviour::Stay, &["stay"]),
    (Behaviour::Sleep, &["sleep"]),
    (Behaviour::Dig, &["dig"]),
    (Behaviour::Find, &["find"]),
    (Behaviour::Give, &["give", "deliver"]),
    (Behaviour::Fetch, &["retrieve", "fetch"]),
    (Behaviour::Meet, &["meet"]),
    (Behaviour::Face, &["face", "look"]),
];

impl Behaviour {
    /// Every behaviour.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|(behaviour, _)| *behaviour)
    }

    /// The behaviour with this name, whatever its letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|it| it.names().iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// The names that mean it. A pet announces the first.
    pub fn names(self) -> &'static [&'static str] {
        NAMES.iter().find(|(behaviour, _)| *behaviour == self).map_or(&[], |(_, names)| names)
    }

    /// Whether a command for it must have a `target`.
    pub fn needs_target(self) -> bool {
        use Behaviour::*;
        matches!(
            self,
            Eat | Chase | Avoid | Follow | Bump | Ride | Mimic | JumpOver | Circle | PlayTag | Beg
        )
    }
}
