//! The measure of the host's effort, which the runtime bills to mods.

use std::cell::Cell;

/// Estimated nanoseconds of host work, reckoned from counts so that it repeats exactly.
#[derive(Default)]
pub(crate) struct Work(Cell<u64>);

impl Work {
    #[inline]
    pub fn add(&self, nanos: usize) {
        self.0.set(self.0.get() + nanos as u64);
    }

    #[inline]
    pub fn take(&self) -> u64 {
        self.0.take()
    }

    pub fn total(&self) -> u64 {
        self.0.get()
    }
}
