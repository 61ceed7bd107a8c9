//! `chat`: speaking and listening on channels.

use roost_world::{Loudness, PUBLIC_CHANNEL};

use crate::bindings::wit::{Error, chat};
use crate::capabilities::Guest;
use crate::capabilities::import::Handle;

impl chat::Host for Guest {
    fn speak(
        &mut self,
        through: Handle,
        channel: i32,
        volume: chat::Volume,
        text: String,
    ) -> Result<(), Error> {
        let loudness = match volume {
            chat::Volume::Whisper => Loudness::Whisper,
            chat::Volume::Say => Loudness::Say,
            chat::Volume::Shout => Loudness::Shout,
        };
        self.change("chat.speak", text.len(), |import| {
            if channel == PUBLIC_CHANNEL {
                import.game.core.send_to_all(import.module, &text)?;
            } else if import.game.capabilities.chat.overheard.contains(&channel) {
                import.game.core.send_to_log(import.module, &text)?;
            }
            let (world, caller, through) = import.on(&through);
            let spoken = world.speak(caller, through, channel, loudness, &text);
            spoken.map_err(|why| import.cannot_act(through, why))
        })
    }

    fn listen(&mut self, through: Handle, channel: i32) -> Result<(), Error> {
        self.change("chat.listen", 0, |import| {
            let (world, caller, through) = import.on(&through);
            Ok(world.listen(caller, through, channel)?)
        })
    }

    fn stop_listening(&mut self, through: Handle, channel: i32) -> Result<(), Error> {
        self.change("chat.stop-listening", 0, |import| {
            let (world, caller, through) = import.on(&through);
            Ok(world.stop_listening(caller, through, channel)?)
        })
    }
}
