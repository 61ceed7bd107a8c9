//! Actions: what any mobile can do, as one request type in one queue, whoever asks.
//!
//! Invariant: a mobile finishes at most one action a tick and then owes its delay, so asking more
//! often gains nothing.
//! Invariant: every accepted action ends exactly once.
//! Invariant: only movement outlasts the right of the mod that asked for it.

mod approval;
mod judge;
mod perform;
mod queue;
mod routed;

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use self::approval::Reviewed;
use self::routed::Walking;
use crate::chat::Chat;
use crate::context::Context;
use crate::entities::Entities;
use crate::guards::Guards;
use crate::model::Slot;
use crate::physics::{Journey, Physics, PhysicsMut};
use crate::players::Players;
use crate::routes::Routes;
use crate::values::promise;
use crate::verbs::ModVerbs;
use crate::{ActionId, Asker, Caller, ModId, RoutedAction, SessionId, Task, Ticket, Who};

/// How far the task at the head of a queue has got.
#[derive(Clone, Debug, Default)]
enum Phase {
    #[default]
    Unstarted,
    AwaitingGuards(Ticket),
    Approved,
    Preparing {
        ticks_left: u64,
    },
    Walking(Journey),
    Following,
    AwaitingHandler,
}

#[derive(Debug)]
struct Entry {
    id: ActionId,
    asker: Asker,
    task: Task,
    /// Present if the task only stands for this.
    routed: Option<Box<RoutedAction>>,
    /// The standing with which a mod asked.
    standing: Option<(SessionId, u64)>,
}

impl Entry {
    fn is_movement(&self) -> bool {
        matches!(&self.task, Task::Action(action) if action.is_movement())
    }

    fn payer(&self) -> Option<ModId> {
        if let Asker::Mod(id) = self.asker { Some(id) } else { None }
    }

    /// The mod that asked, if one did.
    fn caller(&self) -> Option<Caller> {
        Some(Caller { who: Who::Mod(self.payer()?), standing: self.standing })
    }
}

#[derive(Debug, Default)]
struct Queue {
    /// A routed action that is under way. It comes before the entries.
    walking: Option<Box<Walking>>,
    entries: VecDeque<Entry>,
    phase: Phase,
    /// What the running action's target turned out to be.
    target: Option<Slot>,
    /// Present from when a guarded task is reviewed until it is done, if time can pass in between.
    reviewed: Option<Box<Reviewed>>,
    /// The first tick after the delay that is owed.
    ready_at: u64,
}

impl Queue {
    /// The running one first.
    fn all(&self) -> impl Iterator<Item = &Entry> {
        self.walking.iter().map(|it| &it.entry).chain(&self.entries)
    }
}

#[derive(Default)]
pub(crate) struct Actions {
    issued: u64,
    /// Only the mobiles that have a task or owe a delay. They take turns in this order.
    queues: BTreeMap<Slot, Queue>,
    /// The actors of the steps that wait for a mod.
    awaited: FxHashMap<ActionId, Slot>,
}

/// The queues, with all that an action can affect.
pub(crate) struct ActionsMut<'a> {
    pub actions: &'a mut Actions,
    pub cx: &'a mut Context,
    pub entities: &'a mut Entities,
    pub physics: &'a mut Physics,
    pub routes: &'a mut Routes,
    pub players: &'a mut Players,
    pub chat: &'a mut Chat,
    pub verbs: &'a ModVerbs,
    pub guards: &'a mut Guards,
}

impl Actions {
    /// A mobile's tasks, the running one first.
    pub fn tasks(&self, actor: Slot) -> impl Iterator<Item = (&Task, Option<&RoutedAction>)> {
        let entries = self.queues.get(&actor).into_iter().flat_map(Queue::all);
        entries.map(|entry| (&entry.task, entry.routed.as_deref()))
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        self.queues
            .values()
            .flat_map(Queue::all)
            .for_each(|entry| entry.task.to_string().hash(hasher));
    }

    pub fn check_invariants(&self, entities: &Entities) -> Result<(), &'static str> {
        promise(
            self.queues.keys().all(|&it| entities.contains(it)),
            "queues belong to live mobiles",
        )
    }
}

impl ActionsMut<'_> {
    fn physics_mut(&mut self) -> PhysicsMut<'_> {
        PhysicsMut { physics: self.physics, cx: self.cx, entities: self.entities }
    }
}
