//! Each mobile's queue: what goes in, and how a task ends.

use std::collections::VecDeque;

use super::{ActionsMut, Entry, Phase};
use crate::entities::Access;
use crate::model::Slot;
use crate::{
    Action, ActionId, Asker, Caller, Event, LineError, ModId, NoRoute, Outcome, RoutedAction,
    RoutedEnding, SessionId, Task, values,
};

impl ActionsMut<'_> {
    pub fn admit(
        &mut self,
        actor: Slot,
        asker: Asker,
        standing: Option<(SessionId, u64)>,
        (task, routed): (Task, Option<RoutedAction>),
    ) -> Result<ActionId, LineError> {
        self.cx.work.add(600);
        if let Some(RoutedAction::Goto(to)) = &routed {
            values::destination(*to)?;
        }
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
        if queue.entries.len() + usize::from(queue.walking.is_some()) >= cap as usize {
            return Err(LineError::QueueFull(cap));
        }
        self.actions.issued += 1;
        let id = ActionId(self.actions.issued);
        queue.entries.push_back(Entry { id, asker, task, routed: routed.map(Box::new), standing });
        Ok(id)
    }

    /// Cancels all of a mobile's tasks, and answers how many that was.
    pub fn stop(&mut self, actor: Slot) -> usize {
        self.cancel_tasks(actor, |_| true)
    }

    /// Likewise, but for what its player has yet to say.
    pub fn stop_walking(&mut self, actor: Slot) -> usize {
        self.cancel_tasks(actor, |entry| !entry.is_done_while_walking())
    }

    fn cancel_tasks(&mut self, actor: Slot, cancels: impl Fn(&Entry) -> bool) -> usize {
        let walking = self.actions.queues.get(&actor).and_then(|queue| queue.walking.as_ref());
        let ends_walk = walking.is_some_and(|it| cancels(&it.entry));
        if ends_walk {
            self.end_routed(actor, Outcome::Cancelled, None);
        }
        let Some(queue) = self.actions.queues.get_mut(&actor) else { return 0 };
        if queue.entries.front().is_some_and(&cancels) {
            (queue.phase, queue.reviewed) = (Phase::Unstarted, None);
        }
        let (cancelled, kept): (VecDeque<_>, _) = queue.entries.drain(..).partition(cancels);
        queue.entries = kept;
        let count = cancelled.len() + usize::from(ends_walk);
        cancelled.into_iter().for_each(|entry| self.report_end(actor, entry, Outcome::Cancelled));
        count
    }

    /// A body has lost its player.
    pub fn cancel_player_tasks(&mut self, body: Slot) {
        self.cancel_tasks(body, |entry| matches!(entry.asker, Asker::Player(_)));
    }

    /// Cancels the mods' verbs in a queue for which `cancels` is true.
    pub fn cancel_verbs(&mut self, body: Slot, cancels: impl Fn(ModId, &str) -> bool) {
        self.cancel_tasks(
            body,
            |entry| matches!(&entry.task, Task::Verb { of, name, .. } if cancels(*of, name)),
        );
    }

    /// Its player has taken the controls, which ends the running walk and all movement that mods
    /// queued by standing alone. What a field has paused stays.
    pub fn cancel_walk(&mut self, body: Slot) {
        let Some(queue) = self.actions.queues.get(&body) else { return };
        let entity = &self.entities[body];
        if entity.held {
            return;
        }
        let is_borrowed = |entry: &&Entry| {
            let has_lasting_right =
                |it: Caller| entity.allows(self.cx, Caller { standing: None, ..it }, Access::Act);
            entry.is_movement() && !entry.caller().is_none_or(has_lasting_right)
        };
        let borrowed: Vec<_> =
            queue.entries.iter().filter(is_borrowed).map(|entry| entry.id).collect();
        if matches!(queue.phase, Phase::Walking(_) | Phase::Following) {
            self.end_task(body, Outcome::Cancelled, 0);
        }
        self.end_routed(body, Outcome::Cancelled, None);
        if !borrowed.is_empty() {
            self.cancel_tasks(body, |entry| borrowed.contains(&entry.id));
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
        (queue.phase, queue.reviewed) = (Phase::Unstarted, None);
        queue.ready_at = self.cx.tick + delay.max(1);
        if let Some(entry) = queue.entries.pop_front() {
            self.report_end(actor, entry, outcome);
        }
    }

    fn report_end(&mut self, actor: Slot, entry: Entry, outcome: Outcome) {
        self.report_routed_end(actor, entry, outcome, None);
    }

    pub(super) fn report_routed_end(
        &mut self,
        actor: Slot,
        entry: Entry,
        outcome: Outcome,
        no_route: Option<NoRoute>,
    ) {
        let Entry { id, asker, task, routed, .. } = entry;
        self.cx.work.add(500);
        self.actions.awaited.remove(&id);
        let actor = self.players.party(&self.entities[actor]);
        let routed = routed.map(|action| RoutedEnding { action: *action, no_route });
        self.cx.raise_ending(Event::ActionEnded { to: asker, id, actor, task, outcome }, routed);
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
