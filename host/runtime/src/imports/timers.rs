//! `timers` and `random`: time and chance that replay exactly.

use roost_world::TimerId;

use crate::sandbox::Guest;
use crate::sandbox::bindings::wit::{Error, random, timers};
use crate::state::Call;

impl timers::Host for Guest {
    fn now(&mut self) -> u64 {
        self.answer(|import| import.game.now)
    }

    fn ticks_per_second(&mut self) -> u32 {
        self.answer(|import| import.game.config.tick_rate)
    }

    fn start(&mut self, ticks: u64, repeat: bool) -> Result<u64, Error> {
        self.change("timers.start", 0, |import| {
            Ok(import.game.world.start_timer(import.module, ticks, repeat)?.0)
        })
    }

    fn cancel(&mut self, timer: u64) {
        self.change_quietly("timers.cancel", |import| {
            import.game.world.cancel_timer(import.module, TimerId(timer));
            // It may have fired already and be waiting its turn.
            let mut looked_at = 0;
            import.seat().mailbox.retain_systems(|call| {
                looked_at += 4;
                let Call::Timers(fired) = call else { return true };
                looked_at += fired.len() as u64;
                fired.retain(|&other| other != timer);
                !fired.is_empty()
            });
            import.charge(looked_at);
        });
    }
}

impl random::Host for Guest {
    fn next(&mut self) -> u64 {
        self.answer(|import| import.game.world.random(import.module).next_u64())
    }
}
