//! `player`, the participant lent to the call in flight, and `session`, who is present.
//!
//! Wasmtime takes the handle back when the call ends, and traps a guest that has not dropped it or
//! that makes one up. So whenever one of these runs, the call has a player, and it is that one.

use std::sync::Arc;

use roost_world::SessionId;
use wasmtime::component::{HasSelf, Resource};

use crate::bindings::wit::{self, Error, player, session};
use crate::capabilities::Guest;
use crate::capabilities::import::{Handle, Import, Store, with_guest};
use crate::capabilities::refused::Code;
use crate::kernel::{Participant, price};

type Player = Resource<player::Player>;

impl Import<'_> {
    fn lent(&self) -> Option<&Arc<Participant>> {
        self.in_flight()?.player.as_ref()
    }
}

impl player::Host for Guest {}

impl player::HostPlayer for Guest {
    fn user(&mut self, _: Player) -> Option<wit::Uuid> {
        self.answer(|import| import.lent()?.account.map(Into::into))
    }

    fn session(&mut self, _: Player) -> u64 {
        self.answer(|import| import.lent().map_or(0, |who| who.session.0))
    }

    fn drop(&mut self, _: Player) -> wasmtime::Result<()> {
        Ok(())
    }
}

impl<T> player::HostPlayerWithStore<T> for HasSelf<Guest> {
    async fn profile(store: &Store<T>, _: Player) -> Option<wit::Uuid> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                let who = import.lent()?;
                let worn = || import.game.core.world.player(who.session)?.profile;
                who.last_profile.get().copied().unwrap_or_else(worn).map(Into::into)
            })
        })
    }

    async fn body(store: &Store<T>, _: Player) -> Result<Handle, Error> {
        with_guest(store, |guest| {
            guest.judge("player.body", |import| {
                let who =
                    import.lent().ok_or_else(|| Code::Host.because("this event has no player"))?;
                let body = import.game.core.world.body_of(who.session)?;
                import.give(body)
            })
        })
    }
}

impl session::Host for Guest {}

impl<T> session::HostWithStore<T> for HasSelf<Guest> {
    async fn participants(store: &Store<T>) -> Vec<u64> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                import.charge(price::each(import.game.core.players.len(), 10));
                import.game.core.players.keys().map(|session| session.0).collect()
            })
        })
    }

    async fn get_all(store: &Store<T>, player: u64) -> Vec<(String, String)> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                import.charge(2 * price::TEXT);
                let who = import.game.core.participant(SessionId(player));
                who.map(|who| ("name".to_owned(), who.name.to_string())).into_iter().collect()
            })
        })
    }
}
