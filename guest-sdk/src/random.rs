//! Numbers that follow from the session's seed, so that a replay draws the same ones.

use std::ops::Range;

use crate::bindings::ext::random;

/// 64 random bits.
pub fn bits() -> u64 {
    random::next()
}

/// A number within `range`.
pub fn between(range: Range<f32>) -> f32 {
    let fraction = (bits() >> 40) as f32 / (1 << 24) as f32;
    range.start + (range.end - range.start) * fraction
}

/// One of `choices`, unless there are none.
pub fn pick<T>(choices: &[T]) -> Option<&T> {
    choices.get(bits().checked_rem(choices.len() as u64)? as usize)
}
