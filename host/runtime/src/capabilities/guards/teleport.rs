//! `teleport`, which returns only when the guards have decided, so that a fee can be undone.

use futures_channel::oneshot::{Sender, channel};
use roost_world::{GuardAnswer, ModId, QuestionId, SessionId};

use super::Guards;
use crate::bindings::wit::{self, Error, teleport};
use crate::capabilities::refused::Code;
use crate::capabilities::{Core, Guest};
use crate::content::Power;
use crate::kernel::HalfId;

/// One that waits for guards.
pub(super) struct Teleport {
    pub(super) by: HalfId,
    /// The question that is open, and to whom.
    pub(super) asked: Option<(QuestionId, ModId)>,
    reply: Sender<Result<(), String>>,
}

impl Teleport {
    pub(super) fn finish(self, core: &mut Core, ruling: Result<(), String>) {
        core.kernel.halves[self.by].answers_awaited -= 1;
        _ = self.reply.send(ruling);
    }
}

impl Guards {
    /// Takes a guard for silent if it waits, however indirectly, for the teleport that it is asked
    /// about. Otherwise both would stand still until its time was up. True if there was one.
    pub(crate) fn end_a_deadlock(&mut self, core: &mut Core) -> bool {
        let asked =
            |teleport: &Teleport| teleport.asked.filter(|(id, _)| core.world.is_question_open(*id));
        let held_up_by = |teleport: &&Teleport| {
            let guard = core.kernel.server(asked(teleport)?.1)?;
            core.kernel
                .waiting_line(guard)
                .find_map(|half| self.teleports.values().find(|it| it.by == half))
        };
        let waits_for_itself = |teleport: &&Teleport| {
            let mut line =
                std::iter::successors(held_up_by(teleport), held_up_by).take(self.teleports.len());
            line.any(|it| it.by == teleport.by)
        };
        let Some((question, _)) = self.teleports.values().rfind(waits_for_itself).and_then(asked)
        else {
            return false;
        };
        core.world.answer_guard(question, GuardAnswer::Silent);
        true
    }
}

impl teleport::Host for Guest {
    async fn teleport(&mut self, player: u64, to: wit::Vec3) -> Result<(), Error> {
        let ruling = self.change("teleport.teleport", 0, |import| {
            import.check_power(Power::Teleport)?;
            let (world, me) = import.own();
            let ticket = world.teleport(me, SessionId(player), to.into())?;
            Ok(ticket.map(|ticket| {
                let ((reply, ruling), by) = (channel(), import.half);
                import
                    .game
                    .capabilities
                    .guards
                    .teleports
                    .insert(ticket, Teleport { by, asked: None, reply });
                import.kernel().halves[by].answers_awaited += 1;
                ruling
            }))
        })?;
        let Some(ruling) = ruling else { return Ok(()) };
        // A denial is no fault of the mod's, so it is not logged as a refusal.
        let ruling = ruling.await.unwrap_or_else(|_| Err("the answer was lost".to_owned()));
        ruling.map_err(|reason| Code::Host.because(reason).into())
    }
}
