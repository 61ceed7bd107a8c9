//! `timers`: time in ticks.

use roost_world::{Event, TimerId};

use super::call::{Batch, Batched, Delivery, Recipient};
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Guest};
use crate::bindings::wit::{Error, timer_events, timers};
use crate::kernel::Lane;

#[derive(Default)]
pub(crate) struct Timers;

impl Capability for Timers {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, timer_events, "roost:ext/timer-events@0.1.0");
    }

    fn route(&mut self, core: &mut Core, event: &Event) -> bool {
        let Event::Timer { to, timer } = *event else { return false };
        core.notify(to, Batch::of(timer));
        true
    }
}

impl Batched for TimerId {
    const HANDLER: &str = "on-timers";
    const OUTLASTS_ITS_BUILD: bool = false;

    fn deliver(fired: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        let fired = fired.into_iter().map(|timer| timer.0).collect();
        to.call(|api: &timer_events::Guest, store, ctx| api.call_on_timers(store, ctx, fired))
    }
}

impl timers::Host for Guest {
    fn now(&mut self) -> u64 {
        self.answer(|import| import.kernel().now)
    }

    fn ticks_per_second(&mut self) -> u32 {
        self.answer(|import| import.kernel().config.tick_rate)
    }

    fn start(&mut self, ticks: u64, repeat: bool) -> Result<u64, Error> {
        self.change("timers.start", 0, |import| {
            Ok(import.game.core.world.start_timer(import.module, ticks, repeat)?.0)
        })
    }

    fn cancel(&mut self, timer: u64) {
        self.change_quietly("timers.cancel", |import| {
            import.game.core.world.cancel_timer(import.module, TimerId(timer));
            // It may have fired already and be waiting its turn.
            let mut looked_at = 0;
            import.game.core.kernel.halves[import.half].mailbox.retain(Lane::Systems, |call| {
                looked_at += 4;
                let Some(Batch(fired)) = call.downcast::<Batch<TimerId>>() else { return true };
                looked_at += fired.len() as u64;
                fired.retain(|other| other.0 != timer);
                !fired.is_empty()
            });
            import.charge(looked_at);
        });
    }
}
