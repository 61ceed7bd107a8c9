//! The console's measures against a player, by name. Each needs the power `moderate`, takes effect on
//! the next tick, and is refused against an operator.

use crate::Refusal;
use crate::bindings::ext::moderation::{Measure, moderate};

/// Removes them, if they are here.
pub fn kick(name: &str) -> Result<(), Refusal> {
    Ok(moderate(Measure::Kick, name)?)
}

/// Removes them, and keeps them out.
pub fn ban(name: &str) -> Result<(), Refusal> {
    Ok(moderate(Measure::Ban, name)?)
}

/// Lifts a ban.
pub fn unban(name: &str) -> Result<(), Refusal> {
    Ok(moderate(Measure::Unban, name)?)
}

/// Keeps others from hearing them.
pub fn mute(name: &str) -> Result<(), Refusal> {
    Ok(moderate(Measure::Mute, name)?)
}

/// Lifts a mute.
pub fn unmute(name: &str) -> Result<(), Refusal> {
    Ok(moderate(Measure::Unmute, name)?)
}
