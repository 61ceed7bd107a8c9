//! What the session does for the scheduler.

use roost_sandbox::Fault;
use roost_world::ModId;

use super::Session;
use crate::capabilities::Call;
use crate::kernel::{Driver, Event, HalfId, Instance, Kernel, Progress};

impl Driver for Session {
    type Call = Box<dyn Call>;

    fn kernel(&mut self) -> &mut Kernel<Self::Call> {
        &mut self.game.core.kernel
    }

    fn run_slice(&mut self, half: HalfId, guest: &mut Instance, fuel: u64) -> Progress {
        let progress = self.game.lend(|| guest.run_slice(fuel));
        // Done as the call goes, so that its commit costs the same however much it has changed.
        self.game.track(Some(half));
        guest.meter().charge(self.game.core.take_work());
        progress
    }

    fn settle(&mut self) -> u64 {
        self.game.settle();
        self.game.core.take_work()
    }

    fn drop_requests(&mut self, half: HalfId, requests: Vec<Event<Self::Call>>) {
        self.game.drop_requests(half, requests);
    }

    fn time_out(&mut self, caller: HalfId) {
        let game = &mut *self.game;
        game.capabilities.services.time_out(&mut game.core, caller);
    }

    fn await_answers(&mut self) -> bool {
        self.game.core.zone.as_ref().is_some_and(|zone| zone.is_awaited())
            && self.receive_at_startup(true)
    }

    fn fail(&mut self, half: HalfId, fault: Fault) {
        self.handle_fault(half, fault);
    }

    fn fail_clients(&mut self, module: ModId, cause: String) {
        self.quarantine_client_halves(module, cause);
    }
}
