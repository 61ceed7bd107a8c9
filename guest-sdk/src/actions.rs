//! The queue through which every mobile acts, whether a player or a mod asks.
//!
//! [`Entity::enqueue`] adds to a queue, and a script can await [`Entity::perform`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::bindings::ext::{actions, routes};
use crate::bindings::server::exports::roost::ext::action_events as events;
use crate::routes::Destination;
use crate::server::{self, Listeners};
use crate::time::Ticks;
use crate::wait::{Wait, Waiters};
use crate::{Context, Entity, Key, Point, Refusal, Result, ServerMod, SessionId, state};

/// Something that a mobile can do. `Take`, `Give` and `Hit` reach 3 m.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Walks straight to the point.
    Go(Point),
    /// Keeps a place by another thing, until it is stopped or that thing goes.
    Follow(Key, Place),
    /// Turns toward the point.
    Face(Point),
    /// Jumps.
    Jump,
    /// Presses the use key, aiming at this position.
    Use(Vec3),
    /// Speaks on the public channel.
    Say(String),
    /// Acts something out on the public channel.
    Emote(String),
    /// Picks up an item. A mobile carries one.
    Take(Key),
    /// Puts down what it carries.
    Drop,
    /// Hands what it carries to this mobile.
    Give(Key),
    /// Strikes something. Its declarer and the gamemode decide what that costs.
    Hit(Key),
    /// Does nothing for a while.
    Wait(Ticks),
    /// Finds a way round obstacles and walks it, or fails with `no way there`.
    Goto(Destination),
    /// Likewise, to within reach of a thing, even one that moves.
    Approach(Key),
    /// Does so after another thing, until it is stopped, that thing goes or there is no way. Once near,
    /// it keeps its place as `Follow` does, or with none stops just short.
    Chase(Key, Option<Place>),
}

/// Where a follower keeps, from the centre of what it follows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// This offset turns with the target: +X is its right and +Z is behind it.
    Relative(Vec3),
    /// This offset is along the world's axes.
    Absolute(Vec3),
}

fn following(target: Key, place: Place) -> actions::Following {
    let (offset, frame) = match place {
        Place::Relative(offset) => (offset, actions::Frame::Target),
        Place::Absolute(offset) => (offset, actions::Frame::World),
    };
    actions::Following { target: target.into(), offset: offset.into(), frame }
}

impl Action {
    fn enqueue(self, mobile: &Entity) -> Result<u64, Refusal> {
        use actions::Action as Wit;
        let mobile = mobile.handle()?;
        let routed = |action| Ok(routes::enqueue(mobile, action)?);
        let action = match self {
            Self::Goto(to) => return routed(routes::Action::Goto(to.to_wit())),
            Self::Approach(target) => return routed(routes::Action::Approach(target.into())),
            Self::Chase(target, place) => {
                return routed(routes::Action::Chase(following(
                    target,
                    place.unwrap_or(Place::Absolute(Vec3::ZERO)),
                )));
            }
            Self::Go(point) => Wit::Go(point.to_wit()),
            Self::Follow(target, place) => Wit::Follow(following(target, place)),
            Self::Face(point) => Wit::Face(point.to_wit()),
            Self::Jump => Wit::Jump,
            Self::Use(aim) => Wit::Use(aim.into()),
            Self::Say(text) => Wit::Say(text),
            Self::Emote(text) => Wit::Emote(text),
            Self::Take(item) => Wit::Take(item.into()),
            Self::Drop => Wit::Drop,
            Self::Give(to) => Wit::Give(to.into()),
            Self::Hit(target) => Wit::Hit(target.into()),
            Self::Wait(ticks) => Wit::Wait(ticks.0.try_into().unwrap_or(u32::MAX)),
        };
        Ok(actions::enqueue(mobile, &action)?)
    }
}

/// Names a queued action or step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(u64);

/// Why an action was not done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ActionError {
    /// It never entered the queue.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// It could not be done when its turn came, for this reason.
    #[error("{0}")]
    Failed(String),
    /// The queue was stopped, or the mobile went.
    #[error("the action was cancelled")]
    Cancelled,
}

/// How an action or a step that this mod queued ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ended {
    /// Which one.
    pub action: ActionId,
    /// Whose it was.
    pub actor: Key,
    /// `Ok` if it was done.
    pub outcome: Result<(), ActionError>,
}

/// The actor or the target of a [`Deed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Party {
    /// The entity.
    pub key: Key,
    /// The participant whose body it is.
    pub session: Option<SessionId>,
}

/// An action that is complete, or that awaits approval.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deed {
    /// The word that a player would type, such as `hit`.
    pub verb: String,
    /// Who does it.
    pub actor: Party,
    /// What is hit, taken, dropped, followed or given to.
    pub target: Option<Party>,
    /// The item that changes hands.
    pub item: Option<Key>,
}

impl Deed {
    fn new(deed: events::Deed) -> Self {
        let party =
            |it: events::Party| Party { key: it.key.into(), session: it.session.map(SessionId) };
        let (actor, target) = (party(deed.actor), deed.target.map(party));
        Self { verb: deed.verb, actor, target, item: deed.item.map(Key::from) }
    }
}

type Step = Box<dyn FnOnce(&Context) -> Result>;
type Approver = Rc<dyn Fn(&Context, &Deed) -> Result>;

thread_local! {
    static PERFORMERS: Waiters<Result<(), ActionError>> = const { Waiters::new() };
    static STEPS: RefCell<BTreeMap<u64, Step>> = RefCell::default();
    static APPROVERS: RefCell<BTreeMap<String, Approver>> = RefCell::default();
    static ENDED: Listeners<Ended> = Listeners::new("the handler of ended actions");
    static COMPLETED: Listeners<Deed> = Listeners::new("the handler of completed actions");
}

impl Entity {
    /// Adds an action to this mobile's queue, which holds 32.
    pub fn enqueue(&self, action: Action) -> Result<ActionId, Refusal> {
        action.enqueue(self).map(ActionId)
    }

    /// Adds an action to the queue, and waits for it to end. Cancelling the script leaves it queued.
    pub async fn perform(&self, action: Action) -> Result<(), ActionError> {
        Wait::new(&PERFORMERS, self.enqueue(action)?.0).await
    }

    /// Adds a script step: when its turn comes, the queue waits for `handler` to return.
    pub fn enqueue_step<M: ServerMod>(
        &self,
        handler: impl FnOnce(&mut M, &Context) -> Result + 'static,
    ) -> Result<ActionId, Refusal> {
        let id = actions::enqueue_step(self.handle()?)?;
        let step: Step = Box::new(|context| state::with(|state| handler(state, context)));
        STEPS.with_borrow_mut(|steps| steps.insert(id, step));
        Ok(ActionId(id))
    }

    /// Cancels the running action and those that wait.
    pub fn stop(&self) -> Result<(), Refusal> {
        Ok(actions::stop(self.handle()?)?)
    }
}

/// Calls `handler` when an action or step that this mod queued ends, unless a script awaits it.
pub fn on_ended<M: ServerMod>(handler: impl Fn(&mut M, &Context, &Ended) -> Result + 'static) {
    ENDED.with(|listeners| listeners.add(handler));
}

/// Calls `handler` for each completed action whose actor or target this mod declares. The gamemode
/// hears them all, and a mod with a [guard](crate::guards) that has no boxes hears all of its verbs.
pub fn on_completed<M: ServerMod>(handler: impl Fn(&mut M, &Context, &Deed) -> Result + 'static) {
    actions::watch_completed();
    COMPLETED.with(|listeners| listeners.add(handler));
}

/// From now on, an action with this built-in verb happens only if `handler` returns `Ok`. Give the
/// reason with [`decline!`](crate::decline). For the gamemode alone.
pub fn require_approval<M: ServerMod>(
    verb: &str,
    handler: impl Fn(&mut M, &Context, &Deed) -> Result + 'static,
) -> Result<(), Refusal> {
    actions::require_approval(verb)?;
    let approver: Approver =
        Rc::new(move |context, deed| state::with(|it| handler(it, context, deed)));
    APPROVERS.with_borrow_mut(|approvers| approvers.insert(verb.to_ascii_lowercase(), approver));
    Ok(())
}

pub(crate) fn deliver_ended(context: &Context, ended: events::Ended) {
    drop(STEPS.with_borrow_mut(|steps| steps.remove(&ended.action)));
    let outcome = match ended.outcome {
        events::Outcome::Done => Ok(()),
        events::Outcome::Failed(why) => Err(ActionError::Failed(why)),
        events::Outcome::Cancelled => Err(ActionError::Cancelled),
    };
    if !PERFORMERS.with(|performers| performers.resolve(ended.action, &outcome)) {
        let ended = Ended { action: ActionId(ended.action), actor: ended.actor.into(), outcome };
        ENDED.with(|listeners| listeners.notify(context, &ended));
    }
}

pub(crate) fn deliver_step(context: &Context, id: u64) {
    if let Some(step) = STEPS.with_borrow_mut(|steps| steps.remove(&id)) {
        server::handle("a script step", || step(context));
    }
}

pub(crate) fn deliver_completed(context: &Context, deed: events::Deed) {
    COMPLETED.with(|listeners| listeners.notify(context, &Deed::new(deed)));
}

pub(crate) fn approve(context: &Context, deed: events::Deed) -> Result<(), String> {
    let approver = APPROVERS.with_borrow(|approvers| approvers.get(&deed.verb).cloned());
    let Some(approver) = approver else { return Ok(()) };
    server::answer(&"the approval handler", || approver(context, &Deed::new(deed)))
}
