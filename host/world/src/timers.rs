//! Timers, counted in ticks. Those due on one tick fire in the order they were made.

use std::collections::BTreeMap;

use crate::context::Context;
use crate::refusal::refusal;
use crate::{Event, ModId, Refusal, TimerId};

#[derive(Default)]
pub(crate) struct Timers {
    issued: u64,
    /// By due tick: the owner, and the period if it repeats.
    schedule: BTreeMap<(u64, TimerId), (ModId, Option<u64>)>,
    due: BTreeMap<ModId, BTreeMap<TimerId, u64>>,
}

impl Timers {
    pub fn start(
        &mut self,
        cx: &Context,
        of: ModId,
        ticks: u64,
        repeat: bool,
    ) -> Result<TimerId, Refusal> {
        cx.work.add(200);
        if repeat && ticks == 0 {
            return Err(refusal!(BadValue, "a repeating timer needs a period of at least 1 tick"));
        }
        let limit = cx.limits.timers_per_mod;
        if self.count(of) >= limit as usize {
            return Err(Refusal::quota(&cx.mods[of].name, "timers", limit));
        }
        self.issued += 1;
        let timer = TimerId(self.issued);
        let due = cx.tick.saturating_add(ticks.max(1));
        self.plan(of, timer, due, repeat.then_some(ticks));
        Ok(timer)
    }

    pub fn count(&self, of: ModId) -> usize {
        self.due.get(&of).map_or(0, BTreeMap::len)
    }

    pub fn step(&mut self, cx: &mut Context) {
        while let Some((&(due, timer), &(to, period))) = self.schedule.first_key_value()
            && due <= cx.tick
        {
            self.cancel(to, timer);
            if let Some(ticks) = period {
                self.plan(to, timer, cx.tick.saturating_add(ticks), period);
            }
            cx.raise(Event::Timer { to, timer });
        }
    }

    fn plan(&mut self, owner: ModId, timer: TimerId, due: u64, period: Option<u64>) {
        self.schedule.insert((due, timer), (owner, period));
        self.due.entry(owner).or_default().insert(timer, due);
    }

    pub fn cancel(&mut self, owner: ModId, timer: TimerId) -> bool {
        let due = self.due.get_mut(&owner).and_then(|timers| timers.remove(&timer));
        due.is_some_and(|due| self.schedule.remove(&(due, timer)).is_some())
    }

    pub fn forget(&mut self, owner: ModId) {
        for (timer, due) in self.due.remove(&owner).unwrap_or_default() {
            self.schedule.remove(&(due, timer));
        }
    }
}
