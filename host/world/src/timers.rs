//! Timers, counted in ticks. Those due on one tick fire in the order they were made.

use std::collections::BTreeMap;

use crate::refusal::refusal;
use crate::{Event, ModId, Refusal, World};

/// Never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimerId(pub u64);

#[derive(Default)]
pub(crate) struct Timers {
    issued: u64,
    /// By due tick: the owner, and the period if it repeats.
    schedule: BTreeMap<(u64, TimerId), (ModId, Option<u64>)>,
    due: BTreeMap<ModId, BTreeMap<TimerId, u64>>,
}

impl Timers {
    fn plan(&mut self, owner: ModId, timer: TimerId, due: u64, period: Option<u64>) {
        self.schedule.insert((due, timer), (owner, period));
        self.due.entry(owner).or_default().insert(timer, due);
    }

    fn cancel(&mut self, owner: ModId, timer: TimerId) -> bool {
        let due = self.due.get_mut(&owner).and_then(|timers| timers.remove(&timer));
        due.is_some_and(|due| self.schedule.remove(&(due, timer)).is_some())
    }

    pub fn forget(&mut self, owner: ModId) {
        for (timer, due) in self.due.remove(&owner).unwrap_or_default() {
            self.schedule.remove(&(due, timer));
        }
    }
}

impl World {
    /// Fires after `ticks`, and again every `ticks` if it repeats. Zero means the next tick.
    pub fn start_timer(&mut self, of: ModId, ticks: u64, repeat: bool) -> Result<TimerId, Refusal> {
        self.work.add(200);
        if repeat && ticks == 0 {
            return Err(refusal!(BadValue, "a repeating timer needs a period of at least 1 tick"));
        }
        let limit = self.limits.timers_per_mod;
        if self.timer_count(of) >= limit as usize {
            return Err(Refusal::quota(&self.mods[of].info.name, "timers", limit));
        }
        self.timers.issued += 1;
        let timer = TimerId(self.timers.issued);
        let due = self.tick.saturating_add(ticks.max(1));
        self.timers.plan(of, timer, due, repeat.then_some(ticks));
        Ok(timer)
    }

    /// Says whether the mod had such a timer running.
    pub fn cancel_timer(&mut self, of: ModId, timer: TimerId) -> bool {
        self.work.add(150);
        self.timers.cancel(of, timer)
    }

    pub fn timer_count(&self, of: ModId) -> usize {
        self.timers.due.get(&of).map_or(0, BTreeMap::len)
    }

    pub(crate) fn step_timers(&mut self) {
        while let Some((&(due, timer), &(to, period))) = self.timers.schedule.first_key_value()
            && due <= self.tick
        {
            self.timers.cancel(to, timer);
            if let Some(ticks) = period {
                self.timers.plan(to, timer, self.tick.saturating_add(ticks), period);
            }
            self.events.push(Event::Timer { to, timer });
        }
    }
}
