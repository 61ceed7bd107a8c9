//! `entity`: making, naming, changing and removing entities.

use roost_world::{SessionId, SpawnPoint};
use wasmtime::component::HasSelf;

use crate::bindings::wit::Error;
use crate::bindings::wit::entity::{self, ComponentField};
use crate::capabilities::Guest;
use crate::capabilities::convert::size_of_value;
use crate::capabilities::import::{Handle, Store, with_guest};
use crate::capabilities::refused::Code;
use crate::kernel::price;

/// A read may name a field more than once, and each answer is built before any is handed over.
const FIELDS_PER_READ: usize = 1024;

impl entity::HostHandle for Guest {
    fn drop(&mut self, handle: Handle) -> wasmtime::Result<()> {
        self.handles.take(&handle);
        Ok(())
    }
}

impl entity::Host for Guest {
    fn find(&mut self, pattern: String) -> Result<Vec<Handle>, Error> {
        self.judge("entity.find", |import| {
            import.charge(price::bytes(pattern.len()));
            let caller = import.caller();
            let found = import.world().find(caller, &pattern);
            import.check_room(found.len())?;
            Ok(found.into_iter().map(|entity| import.handles.give(entity)).collect())
        })
    }

    fn by_id(&mut self, id: String) -> Result<Option<Handle>, Error> {
        self.judge("entity.by-id", |import| {
            import.charge(price::bytes(id.len()));
            let found = import.game.core.world.by_id(import.caller(), &id);
            found.map(|entity| import.give(entity)).transpose()
        })
    }
}

impl<T> entity::HostWithStore<T> for HasSelf<Guest> {
    async fn spawn(
        store: &Store<T>,
        archetype: String,
        at: entity::SpawnPoint,
    ) -> Result<Handle, Error> {
        let at = SpawnPoint { position: at.position.into(), yaw: at.yaw };
        with_guest(store, |guest| {
            guest.change("entity.spawn", archetype.len(), |import| {
                import.check_room(1)?;
                let caller = import.caller();
                let entity = import.world().spawn(caller, &archetype, at)?;
                Ok(import.handles.give(entity))
            })
        })
    }

    async fn control(store: &Store<T>, player: u64, body: Handle) -> Result<(), Error> {
        with_guest(store, |guest| {
            guest.change("entity.control", 0, |import| {
                let (world, caller, body) = import.on(&body);
                Ok(world.control(caller, SessionId(player), body)?)
            })
        })
    }

    async fn release(store: &Store<T>, body: Handle) -> Result<(), Error> {
        with_guest(store, |guest| {
            guest.change("entity.release", 0, |import| {
                let (world, caller, body) = import.on(&body);
                Ok(world.release(caller, body)?)
            })
        })
    }

    async fn despawn(store: &Store<T>, entity: Handle) -> Result<(), Error> {
        with_guest(store, |guest| {
            let entity = guest.handles.take(&entity);
            guest.change("entity.despawn", 0, |import| {
                let caller = import.caller();
                Ok(import.world().despawn(caller, entity)?)
            })
        })
    }

    async fn set_component(
        store: &Store<T>,
        entity: Handle,
        component: u32,
        fields: Vec<ComponentField>,
    ) -> Result<(), Error> {
        let size =
            |written: &ComponentField| price::ELEMENT as usize + size_of_value(&written.value);
        with_guest(store, |guest| {
            guest.change("entity.set-component", fields.iter().map(size).sum(), |import| {
                let (world, caller, entity) = import.on(&entity);
                let fields =
                    fields.into_iter().map(|written| (written.field, written.value.into()));
                Ok(world.set_component(caller, entity, component, fields)?)
            })
        })
    }

    async fn get_component(
        store: &Store<T>,
        entity: Handle,
        component: u32,
        fields: Vec<u32>,
    ) -> Result<Vec<ComponentField>, Error> {
        with_guest(store, |guest| {
            guest.judge("entity.get-component", |import| {
                if fields.len() > FIELDS_PER_READ {
                    import.charge(price::bytes(size_of_val(&fields[..])));
                    let message =
                        format!("one read takes {FIELDS_PER_READ} fields at most; name each once");
                    return Err(Code::Host.because(message));
                }
                import.charge(price::each(fields.len(), price::TEXT));
                let (world, caller, entity) = import.on(&entity);
                let mut read = Vec::with_capacity(fields.len());
                let found = |field, value: roost_world::Value| {
                    read.push(ComponentField { field, value: value.into() })
                };
                world.get_component(caller, entity, component, &fields, found)?;
                Ok(read)
            })
        })
    }

    async fn part(store: &Store<T>, entity: Handle, path: String) -> Result<Handle, Error> {
        with_guest(store, |guest| {
            guest.judge("entity.part", |import| {
                import.charge(price::bytes(path.len()));
                let part = import.game.core.world.part(import.handles.entity(&entity), &path)?;
                import.give(part)
            })
        })
    }

    async fn set_id(store: &Store<T>, entity: Handle, id: String) -> Result<(), Error> {
        with_guest(store, |guest| {
            guest.change("entity.set-id", id.len(), |import| {
                let (world, caller, entity) = import.on(&entity);
                Ok(world.set_id(caller, entity, &id)?)
            })
        })
    }

    async fn body_of(store: &Store<T>, player: u64) -> Result<Handle, Error> {
        with_guest(store, |guest| {
            guest.judge("entity.body-of", |import| {
                let body = import.world().body_of(SessionId(player))?;
                import.give(body)
            })
        })
    }
}
