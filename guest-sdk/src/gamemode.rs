//! Who gets which body. These calls are for the mod that holds the `gamemode` role.

use crate::bindings::host::{entity, spawn};
use crate::{Entity, Refusal, SessionId};

/// Sets whether the host gives each later arrival a body, as it does at first.
pub fn set_auto_spawn(enabled: bool) -> Result<(), Refusal> {
    Ok(if enabled { spawn::enable_auto() } else { spawn::disable_auto() }?)
}

/// Puts a participant in a `character`, and unbinds whoever had it.
pub fn control(player: SessionId, body: &Entity) -> Result<(), Refusal> {
    Ok(entity::control(player.0, body.handle()?)?)
}

/// Takes the participant out of a body, which stays in the world.
pub fn release(body: &Entity) -> Result<(), Refusal> {
    Ok(entity::release(body.handle()?)?)
}
