//! The Roost host as a library: it loads mods, runs them in a sandbox and drives the world.

pub mod content;
mod input;
mod limits;
mod record;

pub use input::{Identity, Input, LeaveReason};
pub use limits::Limits;
pub use record::{Level, Record, Report};
