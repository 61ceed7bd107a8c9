//! The rate limiter: a burst, then so much a second. It counts ticks, so it replays.

use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub(crate) per_second: u64,
    pub(crate) burst: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) tick: u64,
    pub(crate) ticks_per_second: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Limiter {
    /// The part of the burst that is spent, times the tick rate, so that a tick refills a whole number.
    spent: u64,
    tick: u64,
}

impl Limiter {
    /// Spends `amount` if there is room, and otherwise says how long until there is.
    pub(crate) fn take(&mut self, now: Moment, rate: Rate, amount: u64) -> Result<(), Duration> {
        self.overdraw(now, rate, 0);
        let scaled = |amount: u64| amount.saturating_mul(now.ticks_per_second);
        let spent = self.spent.saturating_add(scaled(amount));
        match spent.saturating_sub(scaled(rate.burst)) {
            0 => {
                self.spent = spent;
                Ok(())
            }
            over => {
                let milliseconds =
                    over.saturating_mul(1000).div_ceil(scaled(rate.per_second).max(1));
                Err(Duration::from_millis(milliseconds))
            }
        }
    }

    /// Counts `amount` as spent at some time since the last call, whether or not there was room.
    pub(crate) fn overdraw(&mut self, now: Moment, rate: Rate, amount: u64) {
        let ticks = now.tick - std::mem::replace(&mut self.tick, now.tick);
        let spent = self.spent.saturating_add(amount.saturating_mul(now.ticks_per_second));
        self.spent = spent.saturating_sub(ticks.saturating_mul(rate.per_second));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: Rate = Rate { per_second: 4, burst: 8 };

    fn at(tick: u64) -> Moment {
        Moment { tick, ticks_per_second: 64 }
    }

    #[test]
    fn it_allows_a_burst_and_then_the_rate_and_says_how_long_to_wait() {
        let mut limiter = Limiter::default();
        assert_eq!(limiter.take(at(100), RATE, 8), Ok(()));
        assert_eq!(limiter.take(at(100), RATE, 1), Err(Duration::from_millis(250)));
        assert_eq!(limiter.take(at(115), RATE, 1), Err(Duration::from_millis(16)));
        assert_eq!(limiter.take(at(116), RATE, 1), Ok(()));
        assert!(limiter.take(at(10_000), RATE, 9).is_err(), "rest earns no more than the burst");
    }

    #[test]
    fn an_overdraft_is_paid_off_first() {
        let mut limiter = Limiter::default();
        limiter.overdraw(at(0), RATE, 11);
        assert_eq!(limiter.take(at(0), RATE, 1), Err(Duration::from_secs(1)));
        assert_eq!(limiter.take(at(64), RATE, 1), Ok(()));
    }
}
