//! Limits on how often each address or name may try.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use parking_lot::Mutex;

use crate::rate::{Limiter, Rate};

/// With this many under a limit, others wait too, since forgetting one would lift its limit.
const MOST_TRACKED: usize = 100_000;
const TIDY: Rate = Rate { every: Duration::from_secs(10), burst: 1 };

pub struct Attempts<K> {
    rate: Rate,
    /// With the limiter for tidying them.
    limiters: Mutex<(HashMap<K, Limiter>, Limiter)>,
}

impl<K: Eq + Hash> Attempts<K> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, limiters: Mutex::new((HashMap::new(), Limiter::new())) }
    }

    /// The error is how long to wait.
    pub fn take(&self, key: K) -> Result<(), Duration> {
        let (limiters, tidying) = &mut *self.limiters.lock();
        if tidying.take(TIDY).is_ok() {
            limiters.retain(|_, limiter| !limiter.is_unused());
        }
        if limiters.len() >= MOST_TRACKED && !limiters.contains_key(&key) {
            return Err(self.rate.every);
        }
        limiters.entry(key).or_insert_with(Limiter::new).take(self.rate)
    }

    /// For an attempt that turned out not to count.
    pub fn give_back(&self, key: &K) {
        if let Some(limiter) = self.limiters.lock().0.get_mut(key) {
            limiter.give_back(self.rate);
        }
    }
}
