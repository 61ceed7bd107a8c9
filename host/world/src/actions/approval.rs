//! Putting the task at the head of a queue before its guards, and going on once they have decided.

use glam::Vec3;

use super::{ActionsMut, Phase};
use crate::guards::{GuardName, Pending};
use crate::model::Slot;
use crate::values::on_level;
use crate::{Action, Attempt, Failure, Guarded, Outcome, Task, Ticket};

/// What a task is about, as things stand.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stakes {
    pub target: Option<Slot>,
    pub item: Option<Slot>,
    pub point: Option<Vec3>,
}

/// What the guards were shown, or would have been.
#[derive(Debug)]
pub(super) struct Reviewed {
    stakes: Stakes,
    guards: Vec<GuardName>,
}

impl ActionsMut<'_> {
    /// `target` is what a name or a key turned out to be, or what a `use` is aimed at.
    pub(super) fn stakes(&self, actor: Slot, action: &Action, target: Option<Slot>) -> Stakes {
        let item = self.item_at_stake(actor, action.verb(), target);
        let point = match action {
            Action::Go(at) | Action::Face(at) => {
                Some(on_level(*at, self.entities[actor].position().y))
            }
            _ => None,
        };
        Stakes { target: target.or(item), item, point }
    }

    fn guards_met(&self, actor: Slot, what: &Guarded, stakes: Stakes) -> Vec<GuardName> {
        let place = |slot: Slot| self.entities[slot].position();
        self.guards.registry.met(what, [Some(place(actor)), stakes.target.map(place), stakes.point])
    }

    /// Asks the guards that the task meets, and says whether it must wait for any. `is_instant` is
    /// true for a task that would otherwise be done before anything else changes.
    pub(super) fn consult(
        &mut self,
        actor: Slot,
        what: Guarded,
        stakes: Stakes,
        is_instant: bool,
    ) -> bool {
        let guards = self.guards_met(actor, &what, stakes);
        if guards.is_empty() && is_instant {
            return false;
        }
        let queue = self.actions.queues.get_mut(&actor).expect("it has a task");
        queue.reviewed = Some(Box::new(Reviewed { stakes, guards: guards.clone() }));
        if guards.is_empty() {
            return false;
        }
        let entry = &mut queue.entries[0];
        let involved = |slot: Slot| self.players.involved(&self.entities[slot]);
        let attempt = Attempt {
            target: stakes.target.map(involved),
            item: stakes.item.map(|item| self.entities[item].key),
            point: stakes.point,
            text: text_of(&mut entry.task).cloned(),
            ..Attempt::new(what, involved(actor), entry.asker)
        };
        let ticket = self.guards.open(self.cx, guards, attempt, Pending::Task(actor, entry.id));
        queue.phase = Phase::AwaitingGuards(ticket);
        true
    }

    /// What was allowed is all that may be done: to the same things, and under no further guard.
    pub(super) fn check_as_reviewed(
        &mut self,
        actor: Slot,
        what: &Guarded,
        now: Stakes,
    ) -> Result<(), Failure> {
        let reviewed = self.actions.queues.get_mut(&actor).and_then(|queue| queue.reviewed.take());
        let Some(Reviewed { stakes, guards }) = reviewed.map(|it| *it) else { return Ok(()) };
        let is_same = (stakes.target, stakes.item) == (now.target, now.item)
            && self.guards_met(actor, what, now).iter().all(|guard| guards.contains(guard));
        match is_same {
            true => Ok(()),
            false => Err(Failure::Denied("things changed before it could be done".to_owned())),
        }
    }

    /// A task that no longer waits under this ticket has been cancelled, and is ignored.
    pub fn resume(
        &mut self,
        actor: Slot,
        ticket: Ticket,
        text: Option<String>,
        ruling: Result<(), Failure>,
    ) {
        let waits = |queue: &&mut super::Queue| matches!(queue.phase, Phase::AwaitingGuards(it) if it == ticket);
        let Some(queue) = self.actions.queues.get_mut(&actor).filter(waits) else { return };
        match (ruling, &mut queue.entries[0].task) {
            (Ok(()), task) => {
                if let Some((old, new)) = text_of(task).zip(text) {
                    *old = new;
                }
                queue.phase = Phase::Approved;
                if !self.entities[actor].held {
                    self.serve_queue(actor);
                }
            }
            (Err(why), Task::Action(action)) => {
                let verb = action.verb();
                self.fail(actor, verb, why);
            }
            (Err(why), _) => self.end_verb(actor, Outcome::Failed(why)),
        }
    }
}

fn text_of(task: &mut Task) -> Option<&mut String> {
    match task {
        Task::Action(Action::Say(text) | Action::Emote(text))
        | Task::Verb { arguments: text, .. } => Some(text),
        _ => None,
    }
}
