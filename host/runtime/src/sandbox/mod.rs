//! One running half: its store, what it may use, and the loop that feeds it events.
//!
//! Invariant: guest code runs only inside [`Instance::poll`], for one slice of fuel at most.
//! Invariant: a store has one export call in flight at most.
//!
//! Who gets a slice, and what follows a failure, is decided in [`crate::session`].

pub(crate) mod bindings;
mod build;
mod chunking;
mod exports;
mod fault;
mod guest;
mod instance;
mod memory;
mod meter;
pub(crate) mod price;
pub(crate) mod profile;
mod wasi;

pub(crate) use build::{Build, Side};
pub(crate) use fault::Fault;
pub use guest::Guest;
pub(crate) use guest::Handles;
pub(crate) use instance::{Instance, Progress};
pub(crate) use meter::{Meter, SLICE};
pub(crate) use wasi::add_wasi_to_linker;
