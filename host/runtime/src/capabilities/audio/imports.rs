//! `audio`: one-shot sounds.

use wasmtime::component::HasSelf;

use crate::bindings::wit::{Error, FieldValue, audio};
use crate::capabilities::convert::size_of_value;
use crate::capabilities::import::{Store, with_guest};
use crate::capabilities::refused::{Code, Refused, quoted};
use crate::capabilities::{Capabilities, Guest};
use crate::kernel::price;

fn volume(params: &[(String, FieldValue)]) -> Result<f32, Refused> {
    let mut volume = None;
    for (name, value) in params {
        let FieldValue::Number(number) = *value else {
            return Err(Code::Host
                .because(format!("the sound parameter {} must be a number", quoted(name))));
        };
        if name != "volume" {
            continue;
        }
        if !number.is_finite() {
            return Err(
                Code::Host.because(format!("a volume of {number} is not finite; give 0 to 1"))
            );
        }
        if volume.replace(number).is_some() {
            return Err(Code::Host.because("`volume` is given twice; give it once"));
        }
    }
    Ok(volume.unwrap_or(1.0).clamp(0.0, 1.0))
}

impl audio::Host for Guest {}

impl<T> audio::HostWithStore<T> for HasSelf<Guest> {
    async fn play(
        store: &Store<T>,
        sound: u32,
        bus: audio::Bus,
        params: Vec<(String, FieldValue)>,
    ) -> Result<(), Error> {
        let bus = match bus {
            audio::Bus::Effects => "effects",
            audio::Bus::Environment => "environment",
            audio::Bus::Music => "music",
            audio::Bus::Interface => "interface",
        };
        let size = |(name, value): &(String, _)| {
            price::ELEMENT as usize + name.len() + size_of_value(value)
        };
        with_guest(store, |guest| {
            guest.change("audio.play", params.iter().map(size).sum(), |import| {
                let Capabilities { audio, resolve, .. } = &mut import.game.capabilities;
                let sound = resolve.sounds.get(sound)?;
                audio.play(&mut import.game.core, import.half, sound, bus, volume(&params)?)
            })
        })
    }
}
