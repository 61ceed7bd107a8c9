//! What the host's own work costs a mod, in estimated nanoseconds.
//!
//! The world counts the work of its rules itself, and the sandbox that of entering and leaving a
//! guest. These are the costs between them. `tests/bench/run prices` checks all against the clock.

pub(crate) use roost_sandbox::price::{ELEMENT, IMPORT, each};

/// Starting and ending one export call.
pub(crate) const CALL: u64 = 1500;
/// One line in the log, which someone will format and write.
pub(crate) const RECORD: u64 = 2500;
/// Putting one event in one mailbox.
pub(crate) const DELIVERY: u64 = 100;
/// One string given to the guest, which has to be asked for the room.
pub(crate) const TEXT: u64 = 200;
/// One handle given to the guest.
pub(crate) const HANDLE: u64 = 100;
/// Looking up one key or button by name.
pub(crate) const CONTROL: u64 = 3000;
/// One search of a mod's stored keys or saved entities.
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

/// A flat list of 32-bit numbers, which crosses as one copy.
pub(crate) fn numbers(count: usize) -> u64 {
    each(count, 2)
}
