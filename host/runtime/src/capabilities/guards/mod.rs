//! Guards: putting the world's questions to the mods that guard, and passing on what follows.
//!
//! The world knows which guards an attempt meets, and in what order. See `roost_world::Question`.

mod imports;
mod joins;
mod question;
mod teleport;

use std::collections::{BTreeMap, BTreeSet};

use roost_world::{Asker, GuardAnswer, Guarded, ModId, Ruling, Ticket};

pub(crate) use self::joins::Joins;
use self::question::Judge;
use self::teleport::Teleport;
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Ending};
use crate::bindings::wit::guard_events;
use crate::content::Power;
use crate::kernel::HalfId;
use crate::messages::Message;

#[derive(Default)]
pub(crate) struct Guards {
    pub(crate) joins: Joins,
    teleports: BTreeMap<Ticket, Teleport>,
    /// Mods whose instance has failed to start, and so cannot answer for the guards of the last.
    unready: BTreeSet<ModId>,
}

impl Capability for Guards {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, guard_events, "roost:ext/guard-events@0.1.0");
    }

    fn half_started(&mut self, core: &mut Core, half: HalfId) {
        if let Some(module) = core.kernel.served_mod(half).filter(|it| !self.unready.contains(it)) {
            core.world.forget_inherited_guards(module);
        }
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, _: Ending) {
        if let Some(module) = core.kernel.served_mod(half) {
            core.world.inherit_guards(module);
            self.unready.remove(&module);
        }
        for (ticket, _) in self.teleports.extract_if(.., |_, teleport| teleport.by == half) {
            core.world.withdraw(ticket);
        }
    }

    fn mod_disabled(&mut self, core: &mut Core, module: ModId) {
        core.world.inherit_guards(module);
        core.world.forget_inherited_guards(module);
    }

    fn mod_updated(&mut self, core: &mut Core, module: ModId) {
        let content = core.kernel.content(module);
        if content.server.is_none() || !content.has_power(Power::Guard) {
            self.mod_disabled(core, module);
        }
    }
}

impl Guards {
    /// Acts on the answers so far, and asks the next questions. No call may be running.
    pub(super) fn attend(&mut self, core: &mut Core) {
        core.world.act_on_answers();
        for question in core.world.take_questions() {
            let (id, to) = (question.id, question.to);
            self.teleports.entry(id.ticket()).and_modify(|it| it.asked = Some((id, to)));
            let is_unready = question.guard.is_some() && self.unready.contains(&to);
            if is_unready || !core.tell_server(to, None, Judge::new(core, question)) {
                core.world.answer_guard(id, GuardAnswer::Silent);
            }
        }
        core.world.take_rulings().into_iter().for_each(|ruling| self.pass_on(core, ruling));
    }

    fn pass_on(&mut self, core: &mut Core, Ruling { ticket, attempt, result, .. }: Ruling) {
        if let Some(teleport) = self.teleports.remove(&ticket) {
            teleport.finish(core, result);
        } else if attempt.what == Guarded::Join {
            self.joins.decide(ticket, result);
        } else if let (Some(player), Err(reason)) = (attempt.actor.session, result) {
            let action = match (&attempt.what, attempt.asker) {
                (Guarded::Teleport, Asker::Player(_)) => "unstuck".to_owned(),
                (Guarded::Verb(_, name), _) => name.to_string(),
                (what, _) => question::verb_name(core, what),
            };
            core.tell(
                player,
                &[Message::new("refused-other").with("action", action).with("reason", reason)],
            );
        }
    }
}
