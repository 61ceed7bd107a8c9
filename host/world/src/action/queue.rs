//! Each mobile's queue: what goes in, whose turn it is, and how a task ends.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::entity::{Access, Slot};
use crate::physics::Journey;
use crate::refusal::{excerpt, refusal};
use crate::{
    Action, ActionId, Asker, Caller, EntityId, Event, Failure, LineError, ModId, Outcome, Refusal,
    RefusalKind, Task, Verb, Who, World, values,
};

/// How far the task at the head of a queue has got.
#[derive(Clone, Debug, Default)]
pub(super) enum Phase {
    #[default]
    Unstarted,
    AwaitingApproval {
        ticks_left: u32,
    },
    Approved,
    Preparing {
        ticks_left: u64,
    },
    Walking(Journey),
    Following,
    AwaitingHandler,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub id: ActionId,
    pub asker: Asker,
    pub task: Task,
}

#[derive(Debug, Default)]
pub(crate) struct Queue {
    pub(super) entries: VecDeque<Entry>,
    pub(super) phase: Phase,
    /// What the running action's target turned out to be.
    pub(super) target: Option<Slot>,
    /// The first tick after the delay that is owed.
    pub(super) ready_at: u64,
}

#[derive(Default)]
pub(crate) struct Actions {
    issued: u64,
    /// Only the mobiles that have a task or owe a delay. They take turns in this order.
    pub queues: BTreeMap<Slot, Queue>,
    /// The actors of the steps and approvals that wait for a mod.
    pub(super) awaited: FxHashMap<ActionId, Slot>,
    /// With whether only the gamemode's previous build asked for it.
    pub(crate) needs_approval: BTreeMap<Verb, bool>,
}

impl World {
    /// Adds to the queue of a mobile that the caller may write.
    pub fn enqueue(
        &mut self,
        caller: Caller,
        mobile: EntityId,
        action: Action,
    ) -> Result<ActionId, Refusal> {
        self.enqueue_task(caller, mobile, Task::Action(action))
    }

    /// Adds a script step. Its turn raises [`Event::ScriptStep`], and the queue then waits for
    /// [`World::finish_step`].
    pub fn enqueue_step(&mut self, caller: Caller, mobile: EntityId) -> Result<ActionId, Refusal> {
        let of = caller
            .who
            .as_mod()
            .ok_or_else(|| refusal!(Impossible, "only a mod has script steps"))?;
        self.enqueue_task(caller, mobile, Task::Step(of))
    }

    fn enqueue_task(
        &mut self,
        caller: Caller,
        mobile: EntityId,
        task: Task,
    ) -> Result<ActionId, Refusal> {
        self.mobile(caller, mobile, Access::Write)?;
        let asker = caller.who.as_mod().map_or(Asker::Operator, Asker::Mod);
        self.admit(mobile.slot, asker, task).map_err(|error| match error {
            LineError::Refused(refusal) => refusal,
            LineError::QueueFull(_) => Refusal::new(RefusalKind::Overloaded, error.to_string()),
            _ => Refusal::new(RefusalKind::Impossible, error.to_string()),
        })
    }

    pub(super) fn admit(
        &mut self,
        actor: Slot,
        asker: Asker,
        task: Task,
    ) -> Result<ActionId, LineError> {
        self.work.add(600);
        match &task {
            Task::Action(Action::Go(at) | Action::Face(at)) => {
                _ = values::ground_point("a point", *at)?
            }
            Task::Action(Action::Use(at)) => _ = values::vector("a point", *at)?,
            Task::Action(Action::Follow { offset, .. }) => {
                _ = values::vector("an offset", *offset)?
            }
            Task::Action(Action::Say(text) | Action::Emote(text))
            | Task::Verb { arguments: text, .. } => {
                self.check_speech(text)?;
            }
            _ => {}
        }
        if self.entities[actor].held {
            return Err(LineError::Held);
        }
        let (queue, cap) =
            (self.actions.queues.entry(actor).or_default(), self.limits.action_queue);
        if queue.entries.len() >= cap as usize {
            return Err(LineError::QueueFull(cap));
        }
        self.actions.issued += 1;
        let id = ActionId(self.actions.issued);
        queue.entries.push_back(Entry { id, asker, task });
        Ok(id)
    }

    /// Cancels the running task and those that wait, but not a delay that is owed.
    pub fn stop(&mut self, caller: Caller, mobile: EntityId) -> Result<(), Refusal> {
        self.mobile(caller, mobile, Access::Write)?;
        self.cancel_tasks(mobile.slot, |_| true);
        Ok(())
    }

    /// A mobile's tasks, the running one first.
    pub fn queue(&self, mobile: EntityId) -> impl Iterator<Item = &Task> {
        let entries =
            self.actions.queues.get(&mobile.slot).into_iter().flat_map(|queue| &queue.entries);
        entries.map(|entry| &entry.task)
    }

    pub(super) fn cancel_tasks(&mut self, actor: Slot, cancels: impl Fn(&Entry) -> bool) -> usize {
        let Some(queue) = self.actions.queues.get_mut(&actor) else { return 0 };
        if queue.entries.front().is_some_and(&cancels) {
            queue.phase = Phase::Unstarted;
        }
        let (cancelled, kept): (VecDeque<_>, _) = queue.entries.drain(..).partition(cancels);
        queue.entries = kept;
        let count = cancelled.len();
        cancelled.into_iter().for_each(|entry| self.report_end(actor, entry, Outcome::Cancelled));
        count
    }

    /// A body has lost its player.
    pub(crate) fn cancel_player_tasks(&mut self, body: Slot) {
        self.cancel_tasks(body, |entry| matches!(entry.asker, Asker::Player(_)));
    }

    /// Its player has taken the controls. A walk that a field has paused stays.
    pub(crate) fn cancel_walk(&mut self, body: Slot) {
        if let Some(Phase::Walking(_) | Phase::Following) =
            self.actions.queues.get(&body).map(|it| &it.phase)
            && !self.entities[body].held
        {
            self.end_task(body, Outcome::Cancelled, 0);
        }
    }

    pub(crate) fn remove_queue(&mut self, actor: Slot) {
        self.cancel_tasks(actor, |_| true);
        self.actions.queues.remove(&actor);
    }

    /// Skips a mod's script steps.
    pub(crate) fn forget_steps(&mut self, of: ModId) {
        for actor in self.actions.queues.keys().copied().collect::<Vec<_>>() {
            self.cancel_tasks(actor, |entry| entry.task == Task::Step(of));
        }
    }

    /// Ends the running task. The next may start after `delay` ticks, and never in this one.
    pub(super) fn end_task(&mut self, actor: Slot, outcome: Outcome, delay: u64) {
        let Some(queue) = self.actions.queues.get_mut(&actor) else { return };
        queue.phase = Phase::Unstarted;
        queue.ready_at = self.tick + delay.max(1);
        if let Some(entry) = queue.entries.pop_front() {
            self.report_end(actor, entry, outcome);
        }
    }

    fn report_end(&mut self, actor: Slot, Entry { id, asker, task }: Entry, outcome: Outcome) {
        self.work.add(500);
        self.actions.awaited.remove(&id);
        self.events.push(Event::ActionEnded {
            to: asker,
            id,
            actor: self.party(actor),
            task,
            outcome,
        });
    }

    /// The handler of a script step has returned. A step that no longer waits is ignored.
    pub fn finish_step(&mut self, step: ActionId) {
        if let Some(actor) = self.actions.awaited.remove(&step) {
            self.end_task(actor, Outcome::Done, 0);
        }
    }

    /// From now on, actions with this verb raise [`Event::ApprovalNeeded`] and wait for the answer.
    pub fn require_approval(&mut self, caller: Caller, verb: &str) -> Result<(), Refusal> {
        self.require_role(caller.who, "approve actions")
            .map_err(|why| Refusal::new(RefusalKind::Refused, why))?;
        let Some(verb) = Verb::named(verb).filter(|_| caller.who != Who::Operator) else {
            let names: Vec<_> = Verb::all().map(Verb::name).collect();
            return Err(refusal!(
                Unresolved,
                "`{}` is not one of the verbs {}",
                excerpt(verb),
                names.join(", ")
            ));
        };
        self.actions.needs_approval.insert(verb, false);
        Ok(())
    }

    /// The gamemode's answer. One that comes too late is ignored.
    pub fn answer_approval(&mut self, action: ActionId, answer: Result<(), String>) {
        let Some(actor) = self.actions.awaited.remove(&action) else { return };
        match answer {
            Ok(()) => self.set_phase(actor, Phase::Approved),
            Err(mut reason) => {
                reason.truncate(reason.floor_char_boundary(self.limits.text_bytes as usize));
                let asked = self.actions.queues[&actor].entries.front().map(|entry| &entry.task);
                if let Some(Task::Action(action)) = asked {
                    self.fail(actor, action.verb(), Failure::Denied(reason));
                }
            }
        }
    }

    pub(super) fn set_phase(&mut self, actor: Slot, phase: Phase) {
        self.actions.queues.entry(actor).and_modify(|queue| queue.phase = phase);
    }
}
