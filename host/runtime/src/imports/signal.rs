//! `signal`, `signal-to` and `request`: messages between halves.

use roost_world::SessionId;
use wasmtime::component::HasSelf;

use super::{Store, with_guest};
use crate::sandbox::Guest;
use crate::sandbox::bindings::wit::{Error, request, signal, signal_to};
use crate::state::{Answer, Code};

impl signal::Host for Guest {
    fn signal(&mut self, signal: u32, payload: Vec<u8>) -> Result<(), Error> {
        self.judge("signal.signal", |import| import.game.raise(import.half, signal, payload, None))
    }

    fn subscribe(&mut self, signal: u32) -> Result<(), Error> {
        self.judge("signal.subscribe", |import| import.game.subscribe(import.half, signal))
    }
}

impl signal_to::Host for Guest {
    fn signal_to(&mut self, player: u64, signal: u32, payload: Vec<u8>) -> Result<(), Error> {
        self.judge("signal-to", |import| {
            import.game.raise(import.half, signal, payload, Some(SessionId(player)))
        })
    }
}

impl request::Host for Guest {}

impl<T> request::HostWithStore<T> for HasSelf<Guest> {
    async fn request(store: &Store<T>, request: u32, payload: Vec<u8>) -> Answer {
        let answer = with_guest(store, |guest| {
            guest.judge("request.request", |import| import.game.ask(import.half, request, payload))
        })?;
        answer.await.unwrap_or_else(|_| Err(Code::Host.because("the answer was lost").into()))
    }
}
