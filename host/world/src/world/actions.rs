//! Mobiles' queues.

use super::World;
use crate::entities::Access;
use crate::refusal::refusal;
use crate::{Action, ActionId, Asker, Caller, EntityId, LineError, Refusal, RefusalKind, Task};

impl World {
    /// Adds to the queue of a mobile that the caller may write.
    pub fn enqueue(
        &mut self,
        caller: Caller,
        mobile: EntityId,
        action: Action,
    ) -> Result<ActionId, Refusal> {
        self.enqueue_task(caller, mobile, (Task::Action(action), None))
    }

    /// Adds a script step. Its turn raises [`crate::Event::ScriptStep`], and the queue then waits for
    /// [`World::finish_step`].
    pub fn enqueue_step(&mut self, caller: Caller, mobile: EntityId) -> Result<ActionId, Refusal> {
        let of = caller
            .who
            .as_mod()
            .ok_or_else(|| refusal!(Impossible, "only a mod has script steps"))?;
        self.enqueue_task(caller, mobile, (Task::Step(of), None))
    }

    pub(super) fn enqueue_task(
        &mut self,
        caller: Caller,
        mobile: EntityId,
        task: (Task, Option<crate::RoutedAction>),
    ) -> Result<ActionId, Refusal> {
        self.entities.mobile(&self.cx, caller, mobile, Access::Act)?;
        let asker = caller.who.as_mod().map_or(Asker::Operator, Asker::Mod);
        self.actions_mut().admit(mobile.slot, asker, caller.standing, task).map_err(|error| {
            match error {
                LineError::Refused(refusal) => refusal,
                LineError::QueueFull(_) => Refusal::new(RefusalKind::Overloaded, error.to_string()),
                _ => Refusal::new(RefusalKind::Impossible, error.to_string()),
            }
        })
    }

    /// Cancels the running task and those that wait, but not a delay that is owed.
    pub fn stop(&mut self, caller: Caller, mobile: EntityId) -> Result<(), Refusal> {
        self.entities.mobile(&self.cx, caller, mobile, Access::Act)?;
        self.actions_mut().stop(mobile.slot);
        Ok(())
    }

    /// A mobile's tasks, the running one first.
    pub fn queue(&self, mobile: EntityId) -> impl Iterator<Item = &Task> {
        self.actions.tasks(mobile.slot).map(|(task, _)| task)
    }

    /// The handler of a script step has returned. A step that no longer waits is ignored.
    pub fn finish_step(&mut self, step: ActionId) {
        self.actions_mut().finish_step(step);
    }

    /// Lets a mod queue actions for any player's body and speak through it, or ends that.
    pub fn set_acts_as_players(&mut self, of: crate::ModId, may: bool) {
        self.cx.acts_as_players[of] = may;
    }
}
