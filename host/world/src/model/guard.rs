//! What a guard is asked, and what it can answer.

use std::sync::Arc;

use glam::Vec3;
use uuid::Uuid;

use crate::{Asker, Deed, Key, ModId, SessionId, Verb};

/// Something that can be guarded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Guarded {
    Action(Verb),
    /// A mod's verb, in lower case.
    Verb(ModId, Arc<str>),
    Join,
    Teleport,
}

/// When a guard is asked, and what its silence means.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GuardRules {
    /// Higher is asked first.
    pub priority: i32,
    pub only_in_boxes: bool,
    pub allows_if_silent: bool,
}

/// Someone or something that an attempt is by or about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Involved {
    pub name: Arc<str>,
    /// Its key and where it is, unless it is not in the world.
    pub entity: Option<(Key, Vec3)>,
    pub session: Option<SessionId>,
    pub account: Option<Uuid>,
}

/// What would happen, if the guards allow it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attempt {
    pub what: Guarded,
    pub actor: Involved,
    pub target: Option<Involved>,
    pub item: Option<Key>,
    pub point: Option<Vec3>,
    pub text: Option<String>,
    pub asker: Asker,
}

/// Names one attempt's way past its guards. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub(crate) u64);

/// Names one guard's turn to answer about one attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId {
    pub(crate) ticket: Ticket,
    pub(crate) guards_left: usize,
}

impl QuestionId {
    /// The attempt that the question is about.
    pub fn ticket(self) -> Ticket {
        self.ticket
    }
}

/// To be answered with [`crate::World::answer_guard`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    pub id: QuestionId,
    pub to: ModId,
    /// The mod's name for the guard, or `None` for [`crate::World::require_approval`].
    pub guard: Option<Arc<str>>,
    pub attempt: Attempt,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GuardAnswer {
    Allow,
    /// Allows speech, in these words.
    Replace(String),
    Deny(String),
    /// The mod cannot answer.
    Silent,
}

/// How the guards decided an attempt that is not in a mobile's queue, where an outcome would say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ruling {
    pub ticket: Ticket,
    pub attempt: Attempt,
    /// The error is why it did not happen.
    pub result: Result<(), String>,
}

impl Attempt {
    pub(crate) fn new(what: Guarded, actor: Involved, asker: Asker) -> Self {
        Self { what, actor, target: None, item: None, point: None, text: None, asker }
    }

    pub(crate) fn places(&self) -> [Option<Vec3>; 3] {
        let place = |it: &Involved| it.entity.map(|(_, position)| position);
        [place(&self.actor), self.target.as_ref().and_then(place), self.point]
    }

    /// As much of it as the gamemode's approval is told, if it is a built-in action.
    pub fn deed(&self) -> Option<Deed> {
        let Guarded::Action(verb) = self.what else { return None };
        let party = |it: &Involved| {
            Some(crate::Party { key: it.entity?.0, name: it.name.clone(), session: it.session })
        };
        let target = self.target.as_ref().and_then(party);
        Some(Deed { verb, actor: party(&self.actor)?, target, item: self.item })
    }
}
