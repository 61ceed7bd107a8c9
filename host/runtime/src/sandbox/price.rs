//! What the host's own work costs a mod, in estimated nanoseconds.
//!
//! The world counts the work of its rules itself. These are the costs around them.
//! `tests/bench/run prices` checks both against the clock.

/// An empty loop burns three units a nanosecond at best. At that rate, a loop of imports buys no
/// more of a tick than spinning does.
pub(crate) const fn in_fuel(nanoseconds: u64) -> u64 {
    nanoseconds.saturating_mul(3)
}

/// Leaving WebAssembly for any reason, built-ins and WASI included.
pub(crate) const CROSSING: u64 = 200;
/// One import of the contract or its extensions, on top of the crossing.
pub(crate) const IMPORT: u64 = 400;
/// Starting and ending one export call.
pub(crate) const CALL: u64 = 1500;
/// Resuming a half for one slice.
pub(crate) const POLL: u64 = 400;
/// Making a store and an instance.
pub(crate) const INSTANCE: u64 = 100_000;
/// One line in the log, which someone will format and write.
pub(crate) const RECORD: u64 = 2500;
/// Putting one event in one mailbox.
pub(crate) const DELIVERY: u64 = 100;
/// One element of a list that is converted field by field.
pub(crate) const ELEMENT: u64 = 60;
/// One string given to the guest, which has to be asked for the room.
pub(crate) const TEXT: u64 = 200;
/// One handle given to the guest.
pub(crate) const HANDLE: u64 = 100;
/// Looking up one key or button by name.
pub(crate) const CONTROL: u64 = 3000;
/// One search of a mod's stored keys.
pub(crate) const STORAGE: u64 = 2500;

/// Causing an event that another mod may not lose, when that mod is so many behind. It slows the
/// cause to the other's pace, where a flood would make the other fail.
pub(crate) fn toll(backlog: usize) -> u64 {
    backlog.min(20_000) as u64
}

/// Copying bytes across the boundary into fresh memory, and checking them if they are text.
pub(crate) fn bytes(count: usize) -> u64 {
    count as u64
}

/// Asking the system for more memory. Touching it is paid for as it is done.
pub(crate) const GROWTH: u64 = 20_000;

pub(crate) fn each(count: usize, price: u64) -> u64 {
    (count as u64).saturating_mul(price)
}

/// A flat list of 32-bit numbers, which crosses as one copy.
pub(crate) fn numbers(count: usize) -> u64 {
    each(count, 2)
}
