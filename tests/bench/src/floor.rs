//! The least that an event can cost: the same guest on bare wasmtime, with fuel on, imports that do
//! nothing, and all calls inside one `run_concurrent`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio::runtime::Runtime;
use wasmtime::component::{Component, Linker, Resource};
use wasmtime::{Config, Engine, Store};

use self::bindings::ServerMod;
use self::bindings::exports::ironlark::host::server_api::TargetRef;
use self::bindings::ironlark::host::entity::ComponentField;
use self::bindings::ironlark::host::types::{Context, Error, FieldValue, Uuid, Vec3};
use crate::workloads::PLAYERS;

/// The type that wasmtime gives to the resources that it stubs.
pub type Stub = ();

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/host.wit",
        world: "server-mod",
        with: { "ironlark:host/entity.handle": crate::floor::Stub, "ironlark:host/player.player": crate::floor::Stub },
    });
}

const ORIGIN: Vec3 = Vec3 { x: 0.0, y: 0.0, z: 0.0 };

pub struct Floor {
    runtime: Runtime,
    /// Counts the writes.
    store: Store<usize>,
    guest: ServerMod,
}

fn link(linker: &mut Linker<usize>) -> wasmtime::Result<()> {
    type Handle = Resource<Stub>;
    let mut resolve = linker.instance("ironlark:host/resolve@0.1.0")?;
    resolve.func_wrap("component", |_, _: (String,)| Ok((Ok::<u32, Error>(1),)))?;
    resolve.func_wrap("field", |_, _: (u32, String)| Ok((Ok::<u32, Error>(1),)))?;
    linker
        .instance("ironlark:host/player@0.1.0")?
        .func_wrap_concurrent("[method]player.body", |_, _: (Handle,)| {
            Box::pin(async { Ok((Ok::<_, Error>(Handle::new_own(1)),)) })
        })?;
    let mut entity = linker.instance("ironlark:host/entity@0.1.0")?;
    entity.func_wrap_concurrent("get-component", |_, _: (Handle, u32, Vec<u32>)| {
        Box::pin(async {
            Ok(
                (Ok::<_, Error>(vec![ComponentField {
                    field: 1,
                    value: FieldValue::Vec3(ORIGIN),
                }]),),
            )
        })
    })?;
    entity.func_wrap_concurrent(
        "set-component",
        |store, _: (Handle, u32, Vec<ComponentField>)| {
            store.with(|mut store| *store.data_mut() += 1);
            Box::pin(async { Ok((Ok::<(), Error>(()),)) })
        },
    )?;
    linker
        .instance("roost:ext/settings@0.1.0")?
        .func_wrap("get", |_, (): ()| Ok(("{}".to_owned(),)))
}

impl Floor {
    pub fn new(guest: &Path) -> Result<Self> {
        let engine =
            Engine::new(Config::new().consume_fuel(true).wasm_component_model_async(true))?;
        let component = Component::from_file(&engine, guest)?;
        let mut linker = Linker::new(&engine);
        link(&mut linker)?;
        linker.define_unknown_imports_as_traps(&component)?;
        let mut store = Store::new(&engine, 0);
        store.set_fuel(u64::MAX / 2)?;
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let guest =
            runtime.block_on(ServerMod::instantiate_async(&mut store, &component, &linker))?;
        runtime.block_on(store.run_concurrent(async |store| {
            guest.ironlark_host_server_api().call_init(store).await
        }))??;
        Ok(Self { runtime, store, guest })
    }

    pub fn step(&mut self) -> Result<Duration> {
        let api = self.guest.ironlark_host_server_api();
        let context = Context { id: Uuid { high: 0, low: 0 }, raised_at: 1, now: 1 };
        let time = self.runtime.block_on(self.store.run_concurrent(async |store| {
            let start = Instant::now();
            for _ in 0..PLAYERS {
                let target = TargetRef { entity: Some(Resource::new_borrow(0)), id: String::new() };
                api.call_on_interact(store, context, Resource::new_borrow(0), target, ORIGIN, 1.0)
                    .await?;
            }
            wasmtime::Result::<_>::Ok(start.elapsed())
        }))??;
        ensure!(
            std::mem::take(self.store.data_mut()) == PLAYERS,
            "the guest did not write every position"
        );
        Ok(time)
    }
}
