//! Holding something to a rate, after a burst.

use std::time::Duration;

use tokio::time::Instant;

#[derive(Clone, Copy)]
pub struct Rate {
    pub every: Duration,
    pub burst: u32,
}

#[derive(Clone, Copy)]
pub struct Limiter {
    /// When the whole burst will be there again.
    restored: Instant,
}

impl Limiter {
    pub fn new() -> Self {
        Self { restored: Instant::now() }
    }

    /// The error is how long to wait.
    pub fn take(&mut self, rate: Rate) -> Result<(), Duration> {
        let now = Instant::now();
        let restored = self.restored.max(now) + rate.every;
        match (restored - now).checked_sub(rate.every * rate.burst) {
            Some(excess) if !excess.is_zero() => return Err(excess),
            _ => self.restored = restored,
        }
        Ok(())
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.restored -= rate.every;
    }

    pub fn is_unused(&self) -> bool {
        self.restored <= Instant::now()
    }
}
