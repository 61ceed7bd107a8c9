//! `personas`: profiles for handlers that are not lent a player.

use roost_world::SessionId;

use crate::sandbox::Guest;
use crate::sandbox::bindings::wit::{Error, Uuid, personas};

impl personas::Host for Guest {
    fn profile_of(&mut self, player: u64) -> Option<Uuid> {
        self.answer(|import| import.world().player(SessionId(player))?.profile.map(Into::into))
    }

    fn is_guest(&mut self, player: u64) -> bool {
        self.answer(|import| import.game.is_guest(SessionId(player)))
    }

    fn give(&mut self, bot: u64) -> Result<Uuid, Error> {
        self.change("personas.give", 0, |import| {
            Ok(import.game.give_persona(SessionId(bot))?.into())
        })
    }
}
