//! What a store holds for the sandbox's sake.

use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::memory::MemoryLimit;
use crate::wasi::{self, Print, Stream};
use crate::{Meter, meter, price};

/// Bytes that one call may pass to the host. Beyond this wasmtime traps.
const TRANSFER_BYTES: usize = 16 << 20;
/// Streams and alarms, and tasks and waitables, that one guest may have open.
const OPEN_RESOURCES: usize = 4096;
/// Room for a guest to burn fuel for centuries. Slices, not this, are what stop it.
const TANK: u64 = u64::MAX / 2;

/// What a guest may use.
#[derive(Clone)]
pub struct Options {
    memory_bytes: u64,
    handles: usize,
    seed: u64,
    profile: bool,
    print: Print,
}

impl Default for Options {
    /// 128 MiB of memory and 1,024 handles. What the guest prints is dropped.
    fn default() -> Self {
        let print = Arc::new(|_, _: &[u8]| 0);
        Self { memory_bytes: 128 << 20, handles: 1024, seed: 0, profile: false, print }
    }
}

impl Options {
    /// The most that its linear memories and tables may hold together. Asking for more is a fault.
    #[must_use]
    pub fn memory_bytes(mut self, bytes: u64) -> Self {
        self.memory_bytes = bytes;
        self
    }

    /// The most resources of the host's that it may hold, besides those of WASI.
    #[must_use]
    pub fn handles(mut self, handles: usize) -> Self {
        self.handles = handles;
        self
    }

    /// WASI's random bytes follow from this.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Has [`Sandboxed::sampled`] called whenever control leaves the guest, which is slow.
    #[must_use]
    pub fn profile(mut self, on: bool) -> Self {
        self.profile = on;
        self
    }

    /// Takes what the guest prints, and answers with the price of that in nanoseconds.
    #[must_use]
    pub fn print(mut self, print: impl Fn(Stream, &[u8]) -> u64 + Send + Sync + 'static) -> Self {
        self.print = Arc::new(print);
        self
    }
}

/// One guest's meter, limits and WASI. It is a store's data, or a part of that.
pub struct Sandbox {
    pub(crate) meter: Arc<Meter>,
    pub(crate) fuel_level: u64,
    /// The fuel spent at the last sample, if it is being profiled.
    pub(crate) sampled_at: Option<u64>,
    pub(crate) wasi_table: ResourceTable,
    wasi: WasiCtx,
    memory: MemoryLimit,
    handles: usize,
}

impl Sandbox {
    /// A sandbox for one [`Instance`](crate::Instance).
    pub fn new(options: Options) -> Self {
        let meter = Arc::new(Meter::new(options.memory_bytes));
        let mut wasi_table = ResourceTable::new();
        wasi_table.set_max_capacity(OPEN_RESOURCES);
        Self {
            fuel_level: TANK,
            sampled_at: options.profile.then_some(0),
            wasi: wasi::context(&options.print, &meter, options.seed),
            wasi_table,
            memory: MemoryLimit { meter: meter.clone() },
            handles: options.handles,
            meter,
        }
    }

    /// Where imports charge for their work.
    #[inline]
    pub fn meter(&self) -> &Meter {
        &self.meter
    }
}

/// A store's data. Its [`WasiView`] forwards to that of its [`Sandbox`].
pub trait Sandboxed: WasiView + 'static {
    /// The part that this crate keeps.
    fn sandbox(&mut self) -> &mut Sandbox;

    /// Takes the fuel spent since the last sample, and the guest's functions from the outermost.
    /// See [`Options::profile`].
    fn sampled(&mut self, _functions: Vec<String>, _fuel: u64) {}
}

impl Sandboxed for Sandbox {
    fn sandbox(&mut self) -> &mut Sandbox {
        self
    }
}

impl WasiView for Sandbox {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.meter.charge_import(price::IMPORT);
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.wasi_table }
    }
}

pub(crate) fn store<T: Sandboxed>(engine: &Engine, mut data: T) -> wasmtime::Result<Store<T>> {
    let handles = data.sandbox().handles;
    let mut store = Store::new(engine, data);
    store.limiter(|data| &mut data.sandbox().memory);
    store.set_fuel(TANK)?;
    store.fuel_async_yield_interval(Some(meter::SLICE))?;
    store.call_hook(meter::on_crossing);
    store.set_hostcall_fuel(TRANSFER_BYTES);
    store.set_max_component_handles(handles.saturating_add(2 * OPEN_RESOURCES));
    if let Some(tasks) = store.concurrent_resource_table() {
        tasks.set_max_capacity(OPEN_RESOURCES);
    }
    Ok(store)
}
