//! How many players may come or go on one tick.
//!
//! What a join costs depends on the mods, and most of it is spent inside the tick. So the number
//! follows the time that the last such tick took.

use std::time::Duration;

/// The part of a period that such a tick should take. It is less than the mods' share, so that
/// arrivals do not cut their turns short.
const SHARE: f32 = 0.5;
/// However slow the ticks, so that a busy server still lets people in and out.
const FEWEST: f32 = 2.0;

pub struct Turnover {
    aim: Duration,
    allowed: f32,
}

impl Turnover {
    pub fn new(period: Duration) -> Self {
        Self { aim: period.mul_f32(SHARE), allowed: FEWEST }
    }

    pub fn allowed(&self) -> usize {
        self.allowed as usize
    }

    /// Call it after each tick, with how many came or went on it.
    pub fn note(&mut self, handled: usize, took: Duration) {
        let tried = if handled < self.allowed() { handled as f32 } else { self.allowed };
        self.allowed = (tried * self.aim.div_duration_f32(took).min(2.0)).max(FEWEST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// NET-5
    #[test]
    fn cheap_joins_come_by_the_hundred_and_dear_ones_a_few_at_a_time() {
        for (micros_each, expected) in [(20, 300), (600, 10), (50_000, 2)] {
            let mut turnover = Turnover::new(Duration::from_millis(16));
            for _ in 0..100 {
                let joins = turnover.allowed();
                let took = Duration::from_micros(2000 + micros_each * joins as u64);
                assert!(joins == 2 || took < Duration::from_millis(9), "{joins} took {took:?}");
                turnover.note(joins, took);
            }
            assert!(turnover.allowed().abs_diff(expected) <= 1, "{}", turnover.allowed());
        }
    }
}
