//! `teleport`, which returns only when the guards have decided, so that a fee can be undone.

use futures_channel::oneshot::{Sender, channel};
use roost_world::SessionId;

use crate::bindings::wit::{self, Error, teleport};
use crate::capabilities::refused::Code;
use crate::capabilities::{Core, Guest};
use crate::content::Power;
use crate::kernel::HalfId;

/// One that waits for guards.
pub(super) struct Teleport {
    pub(super) by: HalfId,
    reply: Sender<Result<(), String>>,
}

impl Teleport {
    pub(super) fn finish(self, core: &mut Core, ruling: Result<(), String>) {
        core.kernel.halves[self.by].answers_awaited -= 1;
        _ = self.reply.send(ruling);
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
                import.game.capabilities.guards.teleports.insert(ticket, Teleport { by, reply });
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
