//! A say in what players and creatures may do. It needs the power `guard`.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! use roost_sdk::guards::{Area, Guard, Verdict};
//! # #[derive(Default, Serialize, Deserialize)]
//! # struct Temple;
//!
//! impl ServerMod for Temple {
//!     fn start(&mut self) -> Result {
//!         Guard::new("peace", &["hit"]).only_in_boxes().register(|_: &mut Self, _, _| {
//!             Ok(Verdict::deny("No fighting in the temple."))
//!         })?;
//!         Ok(guards::add_boxes("peace", &[Area::new(vec3(-8.0, 0.0, -8.0), vec3(8.0, 9.0, 8.0))])?)
//!     }
//! }
//! ```

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::bindings::ext::guards;
use crate::bindings::host::types::Context as WitContext;
use crate::bindings::server::exports::roost::ext::guard_events as events;
use crate::server::{Exports, answer, serve};
use crate::{Context, Declined, Key, Refusal, Result, ServerMod, SessionId, UserId, state};

/// How many boxes the host takes in one call.
const BOXES_PER_CALL: usize = 1024;

/// A guard that has yet to be [registered](Self::register).
#[derive(Debug)]
#[must_use = "a guard does nothing until it is registered"]
pub struct Guard {
    name: String,
    rules: guards::Rules,
}

/// What would happen, if the guards allow it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attempt {
    /// As the guard named it.
    pub verb: String,
    /// Who would do it, join, or be teleported.
    pub actor: Party,
    /// What would be used, hit, taken, dropped, followed or given to.
    pub target: Option<Party>,
    /// The item that would change hands.
    pub item: Option<Key>,
    /// Where it is aimed, or would lead.
    pub point: Option<Vec3>,
    /// What would be said, or what follows a mod's verb.
    pub text: Option<String>,
    /// Who asked for it.
    pub asker: Asker,
}

/// A player or a thing in an [`Attempt`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Party {
    /// A player's name, or a thing's.
    pub name: String,
    /// Absent for someone who has yet to join.
    pub key: Option<Key>,
    /// Present for a player who is here.
    pub session: Option<SessionId>,
    /// Present for a player who has one.
    pub account: Option<UserId>,
    /// Absent for someone with no body.
    pub position: Option<Vec3>,
}

/// Who asked for an [`Attempt`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Asker {
    /// The actor's own player.
    Player,
    /// The mod with this id.
    Mod(String),
    /// The server's operator.
    Operator,
}

/// A guard's answer. An `Err` denies too, and undoes the guard's storage writes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The next guard is asked.
    Allow,
    /// The player is told this reason.
    Deny(String),
    /// Allows `say` or `emote`, with this text.
    Replace(String),
}

/// A box along the world's axes, with its faces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    min: Vec3,
    max: Vec3,
}

type Handler = Rc<dyn Fn(&Context, &Attempt) -> Result<Verdict>>;

thread_local! {
    /// With whether each allows when it is silent.
    static HANDLERS: RefCell<BTreeMap<String, (Handler, bool)>> = RefCell::default();
}

impl Guard {
    /// `verbs` are built-in ones, other mods' as `author:mod/verb`, `join` and `teleport`.
    pub fn new(name: &str, verbs: &[&str]) -> Self {
        let verbs = verbs.iter().map(|&verb| verb.to_owned()).collect();
        let rules =
            guards::Rules { verbs, priority: 0, only_in_boxes: false, allows_if_silent: false };
        Self { name: name.to_owned(), rules }
    }

    /// Higher is asked first. The default is 0, and equals go in load order.
    pub fn priority(mut self, priority: i32) -> Self {
        self.rules.priority = priority;
        self
    }

    /// It is asked only when the actor, the target or the point is in a box given to [`add_boxes`].
    pub fn only_in_boxes(mut self) -> Self {
        self.rules.only_in_boxes = true;
        self
    }

    /// Allows, instead of denying, when the mod has failed or is too slow, or the handler has an error
    /// that is not [`Declined`].
    pub fn allow_if_silent(mut self) -> Self {
        self.rules.allows_if_silent = true;
        self
    }

    /// Call this in `start`. It replaces a guard of the same name, and that one's boxes.
    pub fn register<M: ServerMod>(
        self,
        handler: impl Fn(&mut M, &Context, &Attempt) -> Result<Verdict> + 'static,
    ) -> Result<(), Refusal> {
        guards::register(&self.name, &self.rules)?;
        let handler: Handler =
            Rc::new(move |context, attempt| state::with(|state| handler(state, context, attempt)));
        HANDLERS
            .with_borrow_mut(|all| all.insert(self.name, (handler, self.rules.allows_if_silent)));
        Ok(())
    }
}

impl Verdict {
    /// [`Verdict::Deny`], from any text.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::Deny(reason.into())
    }
}

impl Area {
    /// The box with these two opposite corners.
    pub fn new(one: Vec3, other: Vec3) -> Self {
        Self { min: one.min(other), max: one.max(other) }
    }

    /// Whether the host would count a point as inside it.
    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }
}

/// Removes a guard. An unknown name is ignored.
pub fn remove(name: &str) -> Result<(), Refusal> {
    guards::remove(name)?;
    drop(HANDLERS.with_borrow_mut(|all| all.remove(name)));
    Ok(())
}

fn in_batches(boxes: &[Area]) -> impl Iterator<Item = Vec<guards::Area>> {
    let convert = |area: &Area| guards::Area { min: area.min.into(), max: area.max.into() };
    boxes.chunks(BOXES_PER_CALL).map(move |batch| batch.iter().map(convert).collect())
}

/// Gives a guard more boxes. An `Err` does not undo this, so do it last.
pub fn add_boxes(guard: &str, boxes: &[Area]) -> Result<(), Refusal> {
    in_batches(boxes).try_for_each(|batch| Ok(guards::add_boxes(guard, &batch)?))
}

/// For each, takes one equal box from a guard.
pub fn remove_boxes(guard: &str, boxes: &[Area]) -> Result<(), Refusal> {
    in_batches(boxes).try_for_each(|batch| Ok(guards::remove_boxes(guard, &batch)?))
}

impl Party {
    fn new(party: events::Party) -> Self {
        Self {
            name: party.name,
            key: party.key.map(Into::into),
            session: party.session.map(SessionId),
            account: party.account.map(Into::into),
            position: party.position.map(Into::into),
        }
    }
}

impl Attempt {
    fn new(attempt: events::Attempt) -> Self {
        Self {
            verb: attempt.verb,
            actor: Party::new(attempt.actor),
            target: attempt.target.map(Party::new),
            item: attempt.item.map(Into::into),
            point: attempt.point.map(Into::into),
            text: attempt.text,
            asker: match attempt.asker {
                events::Asker::Player => Asker::Player,
                events::Asker::Module(id) => Asker::Mod(id),
                events::Asker::Operator => Asker::Operator,
            },
        }
    }
}

impl<M> events::Guest for Exports<M> {
    fn judge(context: WitContext, name: String, attempt: events::Attempt) -> events::Verdict {
        // An earlier build registered it, and this one has not.
        let Some((handler, allows_if_silent)) = HANDLERS.with_borrow(|all| all.get(&name).cloned())
        else {
            return events::Verdict::Allow;
        };
        let mut is_broken = false;
        let judge = || {
            let verdict = handler(&Context::new(context), &Attempt::new(attempt));
            verdict.inspect_err(|error| is_broken = !error.is::<Declined>())
        };
        match serve(|| answer(&format_args!("the guard `{name}`"), judge)) {
            Ok(Verdict::Allow) => events::Verdict::Allow,
            Ok(Verdict::Replace(text)) => events::Verdict::Replace(text),
            Err(_) if is_broken && allows_if_silent => events::Verdict::Allow,
            Ok(Verdict::Deny(reason)) | Err(reason) => events::Verdict::Deny(reason),
        }
    }
}
