//! `spawn` and `map-api`: where arrivals appear, and whether the host gives them bodies.

use roost_world::SpawnPoint;
use wasmtime::component::HasSelf;

use crate::bindings::wit::{Error, map_api, spawn};
use crate::capabilities::Guest;
use crate::capabilities::import::{Store, with_guest};
use crate::kernel::price;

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
