//! Sounds. Everyone hears a server half; its own player hears a client half.

use crate::Refusal;
use crate::bindings::host::types::FieldValue;
use crate::bindings::host::{audio, resolve};

/// The mixer channel on which a sound plays. A listener sets the gain of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bus {
    /// What happens in the game.
    Effects,
    /// Wind, water and the like.
    Environment,
    /// Music.
    Music,
    /// Menus and notices.
    Interface,
}

/// Plays one of this mod's sounds, or `author:mod/sound/name`, at a volume from 0 to 1.
pub fn play(sound: &str, bus: Bus, volume: f32) -> Result<(), Refusal> {
    let bus = match bus {
        Bus::Effects => audio::Bus::Effects,
        Bus::Environment => audio::Bus::Environment,
        Bus::Music => audio::Bus::Music,
        Bus::Interface => audio::Bus::Interface,
    };
    Ok(audio::play(resolve::sound(sound)?, bus, &[("volume".into(), FieldValue::Number(volume))])?)
}
