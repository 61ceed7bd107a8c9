//! What follows a failure: one restart, then quarantines that double.

use super::{HalfId, Kernel, Life, Waiting};

/// The record of a place, which each half there takes over from the last.
#[derive(Clone, Copy, Default)]
pub(super) struct Health {
    last_failure: u64,
    /// Failures that have not been forgiven.
    failures: u32,
    quarantines: u32,
}

pub(crate) enum Verdict {
    /// It is for the caller to start another half in its place.
    Restart,
    Quarantined {
        seconds: u64,
    },
}

impl<C: Waiting> Kernel<C> {
    /// Judges a half that has stopped for a fault. `would_recur` rules out a restart.
    pub(crate) fn judge_failure(&mut self, half: HalfId, would_recur: bool) -> Verdict {
        let (now, forgiven_after) = (self.now, self.ticks_in(self.limits().forgive_seconds));
        let module = self.halves[half].module;
        // At startup no time passes between tries, so forgiveness must not allow a third.
        let had_its_restart = now == 0 && self.module(module).costs.restarts > 0;
        let health = &mut self.halves[half].health;
        if now - health.last_failure >= forgiven_after {
            *health = Health::default();
        }
        health.last_failure = now;
        health.failures += 1;
        if health.failures == 1 && !would_recur && !had_its_restart {
            self.module(module).costs.restarts += 1;
            return Verdict::Restart;
        }
        let doublings = health.quarantines.min(20);
        health.quarantines += 1;
        let seconds = self.limits().quarantine_seconds.saturating_mul(1 << doublings);
        let until = now.saturating_add(self.ticks_in(seconds).max(1));
        self.change_life(half, Life::Quarantined { until });
        Verdict::Quarantined { seconds }
    }

    /// It is then for the caller to start another half in its place.
    pub(crate) fn end_quarantine(&mut self, half: HalfId) {
        self.change_life(half, Life::Stopped);
        // Time in quarantine earns no forgiveness.
        self.halves[half].health.last_failure = self.now;
        self.module(self.halves[half].module).costs.restarts += 1;
    }

    /// Wipes the record of a half's place.
    pub(crate) fn pardon(&mut self, half: HalfId) {
        self.halves[half].health = Health::default();
    }
}
