//! The caps and deadlines for halves that still have work when a tick's fuel is gone.

use roost_sandbox::Fault;

use super::{Driver, Half, HalfId, Side, Waiting};
use crate::Limits;

/// Ticks for which a half with too many joins and leaves waiting may serve none. A healthy one can
/// be that long in one handler when a crowd arrives and every mod wants fuel.
const ARRIVALS_PATIENCE: u64 = 4;

/// How a half is getting on with its joins and leaves.
#[derive(Default)]
pub(super) struct Arrivals {
    served: u64,
    /// Ticks in a row on which too many waited, and it served none.
    stalled: u64,
}

pub(super) fn judge(driver: &mut impl Driver) {
    let kernel = driver.kernel();
    kernel.rest_idle_halves();
    let (mut faults, mut behind) = (Vec::new(), Vec::new());
    for &id in &kernel.awake {
        let half = &mut kernel.halves[id];
        if let Some(cause) = fault_of(half, kernel.now, &kernel.config.limits) {
            faults.push((id, Fault::new(cause)));
        } else if !half.account.kept_up(kernel.now) && half.life().serves_events() {
            behind.push(id);
        }
    }
    behind.into_iter().for_each(|half| shed(driver, half));
    for (half, fault) in faults {
        // The failure of one build of a reload can end the other.
        if driver.kernel().halves.get(half).is_some_and(|half| half.life().is_alive()) {
            driver.fail(half, fault);
        }
    }
}

fn fault_of<C: Waiting>(half: &mut Half<C>, now: u64, limits: &Limits) -> Option<String> {
    let (waiting, served) = (half.mailbox.arrivals(), half.mailbox.arrivals_served);
    // One that waits for a service or an answer is behind through no fault of its own.
    let serves_events =
        half.life().serves_events() && half.awaits.is_none() && half.answers_awaited == 0;
    let arrivals = &mut half.account.arrivals;
    let progressed = served != std::mem::replace(&mut arrivals.served, served);
    let stalled = waiting > limits.queued_arrivals && !progressed && serves_events;
    arrivals.stalled = if stalled { arrivals.stalled + 1 } else { 0 };
    if half.answers_awaited > 0 && half.fell_asleep.is_some() {
        // Waiting for another half is not this one's fault.
        half.busy_since = Some(now);
    }
    if half.busy_since.is_some_and(|since| now - since >= limits.call_ticks) {
        Some(format!(
            "one call was still running after {} ticks; look for a loop or a sleep that does not \
             end, or spread the work over several calls",
            limits.call_ticks
        ))
    } else if half.account.arrivals.stalled >= ARRIVALS_PATIENCE {
        Some(format!(
            "it left {waiting} joins and leaves unserved, over the limit of {}; its handlers must \
             return sooner",
            limits.queued_arrivals
        ))
    } else if half.mailbox.system_items() + waiting > limits.queued_events
        && !half.account.kept_up(now)
    {
        Some(format!(
            "it left more than {} events unserved; its handlers must return sooner",
            limits.queued_events
        ))
    } else {
        None
    }
}

fn shed(driver: &mut impl Driver, id: HalfId) {
    let kernel = driver.kernel();
    let half = &mut kernel.halves[id];
    let (module, is_client) = (half.module, half.side() == Side::Client);
    let dropped = half.mailbox.trim(&kernel.config.limits, is_client);
    for (count, what) in dropped.counts {
        let text = format!("dropped {count} queued {what}, because it is not keeping up");
        kernel.note_dropped(module, count, text);
    }
    driver.drop_requests(id, dropped.requests);
}
