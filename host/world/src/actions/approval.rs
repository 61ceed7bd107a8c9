//! The gamemode's say over which actions happen.

use super::{Actions, ActionsMut, Phase};
use crate::context::Context;
use crate::refusal::{excerpt, refusal};
use crate::{ActionId, Caller, Failure, Refusal, RefusalKind, Task, Verb, Who};

impl Actions {
    pub fn require_approval(
        &mut self,
        cx: &Context,
        caller: Caller,
        verb: &str,
    ) -> Result<(), Refusal> {
        cx.require_role(caller.who, "approve actions")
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
        self.needs_approval.insert(verb, false);
        Ok(())
    }

    pub fn mark_approvals_inherited(&mut self) {
        self.needs_approval.values_mut().for_each(|inherited| *inherited = true);
    }

    pub fn forget_inherited_approvals(&mut self) {
        self.needs_approval.retain(|_, inherited| !*inherited);
    }
}

impl ActionsMut<'_> {
    pub fn answer_approval(&mut self, action: ActionId, answer: Result<(), String>) {
        let Some(actor) = self.actions.awaited.remove(&action) else { return };
        match answer {
            Ok(()) => self.set_phase(actor, Phase::Approved),
            Err(mut reason) => {
                reason.truncate(reason.floor_char_boundary(self.cx.limits.text_bytes as usize));
                let asked = self.actions.queues[&actor].entries.front().map(|entry| &entry.task);
                if let Some(Task::Action(action)) = asked {
                    self.fail(actor, action.verb(), Failure::Denied(reason));
                }
            }
        }
    }
}
