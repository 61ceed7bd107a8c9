//! What the host's work costs a guest, in estimated nanoseconds.
//!
//! Prices are estimates and never readings of a clock, so that a run repeats exactly.

/// An empty loop burns three units a nanosecond at best. At that rate, a loop of imports buys no
/// more time than spinning does.
pub const fn in_fuel(nanoseconds: u64) -> u64 {
    nanoseconds.saturating_mul(3)
}

/// The price of so many things.
pub fn each(count: usize, price: u64) -> u64 {
    (count as u64).saturating_mul(price)
}

/// A small import, on top of what the sandbox itself charges for leaving WebAssembly.
pub const IMPORT: u64 = 400;
/// One element of a list that is converted field by field.
pub const ELEMENT: u64 = 60;

/// Leaving WebAssembly for any reason, built-ins and WASI included.
pub(crate) const CROSSING: u64 = 200;
/// Resuming a guest for one slice.
pub(crate) const POLL: u64 = 400;
/// Making a store and an instance.
pub(crate) const INSTANCE: u64 = 100_000;
/// Asking the system for more memory. Touching it is paid for as it is done.
pub(crate) const GROWTH: u64 = 20_000;
