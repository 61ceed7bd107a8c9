//! Each mobile's queue: what goes in, and how a task ends.

use std::collections::VecDeque;

use super::{ActionsMut, Entry, Phase};
use crate::model::Slot;
use crate::{Action, ActionId, Asker, Event, LineError, ModId, Outcome, Task, values};

impl ActionsMut<'_> {
    pub fn admit(&mut self, actor: Slot, asker: Asker, task: Task) -> Result<ActionId, LineError> {
        self.cx.work.add(600);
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
                values::speech(text, self.cx.limits.chat_bytes)?;
            }
            _ => {}
        }
        if self.entities[actor].held {
            return Err(LineError::Held);
        }
        let (queue, cap) =
            (self.actions.queues.entry(actor).or_default(), self.cx.limits.action_queue);
        if queue.entries.len() >= cap as usize {
            return Err(LineError::QueueFull(cap));
        }
        self.actions.issued += 1;
        let id = ActionId(self.actions.issued);
        queue.entries.push_back(Entry { id, asker, task });
        Ok(id)
    }

    /// Cancels all of a mobile's tasks, and answers how many that was.
    pub fn stop(&mut self, actor: Slot) -> usize {
        self.cancel_tasks(actor, |_| true)
    }

    fn cancel_tasks(&mut self, actor: Slot, cancels: impl Fn(&Entry) -> bool) -> usize {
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
    pub fn cancel_player_tasks(&mut self, body: Slot) {
        self.cancel_tasks(body, |entry| matches!(entry.asker, Asker::Player(_)));
    }

    /// Its player has taken the controls. A walk that a field has paused stays.
    pub fn cancel_walk(&mut self, body: Slot) {
        if let Some(Phase::Walking(_) | Phase::Following) =
            self.actions.queues.get(&body).map(|it| &it.phase)
            && !self.entities[body].held
        {
            self.end_task(body, Outcome::Cancelled, 0);
        }
    }

    pub fn forget_entity(&mut self, actor: Slot) {
        self.cancel_tasks(actor, |_| true);
        self.actions.queues.remove(&actor);
    }

    /// Skips a mod's script steps.
    pub fn forget_steps(&mut self, of: ModId) {
        for actor in self.actions.queues.keys().copied().collect::<Vec<_>>() {
            self.cancel_tasks(actor, |entry| entry.task == Task::Step(of));
        }
    }

    /// Ends the running task. The next may start after `delay` ticks, and never in this one.
    pub(super) fn end_task(&mut self, actor: Slot, outcome: Outcome, delay: u64) {
        let Some(queue) = self.actions.queues.get_mut(&actor) else { return };
        queue.phase = Phase::Unstarted;
        queue.ready_at = self.cx.tick + delay.max(1);
        if let Some(entry) = queue.entries.pop_front() {
            self.report_end(actor, entry, outcome);
        }
    }

    fn report_end(&mut self, actor: Slot, Entry { id, asker, task }: Entry, outcome: Outcome) {
        self.cx.work.add(500);
        self.actions.awaited.remove(&id);
        self.cx.raise(Event::ActionEnded {
            to: asker,
            id,
            actor: self.players.party(&self.entities[actor]),
            task,
            outcome,
        });
    }

    pub fn finish_step(&mut self, step: ActionId) {
        if let Some(actor) = self.actions.awaited.remove(&step) {
            self.end_task(actor, Outcome::Done, 0);
        }
    }

    pub(super) fn set_phase(&mut self, actor: Slot, phase: Phase) {
        self.actions.queues.entry(actor).and_modify(|queue| queue.phase = phase);
    }
}
