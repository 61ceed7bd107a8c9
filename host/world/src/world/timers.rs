//! Timers and randomness.

use super::World;
use crate::{ModId, Random, Refusal, TimerId, Uuid};

impl World {
    /// Fires after `ticks`, and again every `ticks` if it repeats. Zero means the next tick.
    pub fn start_timer(&mut self, of: ModId, ticks: u64, repeat: bool) -> Result<TimerId, Refusal> {
        self.timers.start(&self.cx, of, ticks, repeat)
    }

    /// Says whether the mod had such a timer running.
    pub fn cancel_timer(&mut self, of: ModId, timer: TimerId) -> bool {
        self.cx.work.add(150);
        self.timers.cancel(of, timer)
    }

    pub fn timer_count(&self, of: ModId) -> usize {
        self.timers.count(of)
    }

    /// A mod's own stream.
    pub fn random(&mut self, of: ModId) -> &mut Random {
        self.random.of(of)
    }

    /// A new UUIDv7 for an event. Its time counts from the start of the session.
    pub fn event_id(&mut self) -> Uuid {
        self.random.event_id(&self.cx)
    }
}
