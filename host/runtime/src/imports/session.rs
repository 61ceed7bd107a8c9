//! `session`, `spawn` and `map-api`: who is present, and where arrivals appear.

use roost_world::{SessionId, SpawnPoint};
use wasmtime::component::HasSelf;

use super::{Store, with_guest};
use crate::sandbox::bindings::wit::{Error, map_api, session, spawn};
use crate::sandbox::{Guest, price};

impl session::Host for Guest {}

impl<T> session::HostWithStore<T> for HasSelf<Guest> {
    async fn participants(store: &Store<T>) -> Vec<u64> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                import.charge(price::each(import.game.players.len(), 10));
                import.game.players.keys().map(|session| session.0).collect()
            })
        })
    }

    async fn get_all(store: &Store<T>, player: u64) -> Vec<(String, String)> {
        with_guest(store, |guest| {
            guest.answer(|import| {
                import.charge(2 * price::TEXT);
                let who = import.game.participant(SessionId(player));
                who.map(|who| ("name".to_owned(), who.name.to_string())).into_iter().collect()
            })
        })
    }
}

fn set_auto_spawn<T>(store: &Store<T>, function: &'static str, on: bool) -> Result<(), Error> {
    with_guest(store, |guest| {
        guest.change(function, 0, |import| {
            let caller = import.caller();
            Ok(import.world().set_auto_spawn(caller, on)?)
        })
    })
}

impl spawn::Host for Guest {}

impl<T> spawn::HostWithStore<T> for HasSelf<Guest> {
    async fn enable_auto(store: &Store<T>) -> Result<(), Error> {
        set_auto_spawn(store, "spawn.enable-auto", true)
    }

    async fn disable_auto(store: &Store<T>) -> Result<(), Error> {
        set_auto_spawn(store, "spawn.disable-auto", false)
    }
}

impl map_api::Host for Guest {}

impl<T> map_api::HostWithStore<T> for HasSelf<Guest> {
    async fn spawn_points(store: &Store<T>) -> Vec<map_api::SpawnPoint> {
        let convert = |point: &SpawnPoint| map_api::SpawnPoint {
            position: point.position.into(),
            yaw: point.yaw,
        };
        with_guest(store, |guest| {
            guest.answer(|import| {
                let points: Vec<_> = import.world().spawn_points().iter().map(convert).collect();
                import.charge(price::each(points.len(), price::ELEMENT));
                points
            })
        })
    }
}
