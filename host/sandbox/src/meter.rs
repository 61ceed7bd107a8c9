//! A guest's fuel, memory and clocks: what a scheduler must see while a call owns the store.
//!
//! Wasmtime counts a guest's instructions and this meter adds the host's work. Each time control
//! returns to the guest, its next yield is moved to where the slice ends on their sum. So an
//! expensive import shortens the slice, and no import can restart the countdown.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::task::Wake;

use wasmtime::{CallHook, StoreContextMut};

use crate::{Sandboxed, price, profile};

/// The most fuel between two looks at a guest. It is small so that a scheduler can read the clock
/// often, and large enough that resuming costs about one part in a hundred.
pub const SLICE: u64 = 100_000;

/// Wasmtime checks fuel only at function entries and loop heads, so a long straight run of import
/// calls would never yield. No compiler emits one; this much work in one slice is taken for it.
const UNBROKEN_IMPORT_FUEL: u64 = 12_000_000;

/// A guest's fuel, memory and clocks.
// Only the thread that runs the guest touches these. They are atomic because a store must be `Send`.
#[derive(Debug, Default)]
pub struct Meter {
    spent: AtomicU64,
    slice_ends_at: AtomicU64,
    crossings_this_slice: AtomicU64,
    import_fuel_this_slice: AtomicU64,
    import_fuel_before_crossing: AtomicU64,
    memory_bytes: AtomicU64,
    memory_limit: AtomicU64,
    monotonic_nanoseconds: AtomicU64,
    wall_nanoseconds: AtomicU64,
    woken: AtomicBool,
}

/// A load and a store, which cost a fraction of a locked add.
#[inline]
fn add(counter: &AtomicU64, amount: u64) {
    counter.store(counter.load(Relaxed).saturating_add(amount), Relaxed);
}

#[derive(Debug, thiserror::Error)]
#[error("it called imports without pause, past its fuel; call them from a loop or a function")]
struct UnbrokenImports;

impl Meter {
    pub(crate) fn new(memory_limit: u64) -> Self {
        Self { memory_limit: memory_limit.into(), ..Self::default() }
    }

    /// All fuel that the guest has used, the host's work for it included.
    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    /// Bills work that the host does between the guest's calls, given in estimated nanoseconds.
    #[inline]
    pub fn charge(&self, work: u64) {
        add(&self.spent, price::in_fuel(work));
    }

    /// Bills the work of an import, given in estimated nanoseconds.
    #[inline]
    pub fn charge_import(&self, work: u64) {
        self.charge(work);
        add(&self.import_fuel_this_slice, price::in_fuel(work));
    }

    pub(crate) fn begin_slice(&self, fuel: u64) {
        self.charge(price::POLL);
        self.slice_ends_at.store(self.spent().saturating_add(fuel.min(SLICE)), Relaxed);
        self.crossings_this_slice.store(0, Relaxed);
        self.import_fuel_this_slice.store(0, Relaxed);
        self.woken.store(false, Relaxed);
    }

    /// A task that makes many short calls should yield between them once this is zero.
    #[inline]
    pub fn left_in_slice(&self) -> u64 {
        self.slice_ends_at.load(Relaxed).saturating_sub(self.spent())
    }

    /// Whether the guest has asked to run again since its last slice began.
    pub fn woken(&self) -> bool {
        self.woken.load(Relaxed)
    }

    /// The size of its linear memories and tables.
    pub fn memory_bytes(&self) -> u64 {
        self.memory_bytes.load(Relaxed)
    }

    pub(crate) fn set_memory_bytes(&self, bytes: u64) {
        self.memory_bytes.store(bytes, Relaxed);
    }

    /// The size to which they may grow.
    pub fn memory_limit(&self) -> u64 {
        self.memory_limit.load(Relaxed)
    }

    /// Changes that size. What the guest already has, it keeps.
    pub fn set_memory_limit(&self, bytes: u64) {
        self.memory_limit.store(bytes, Relaxed);
    }

    /// Sets WASI's clocks, in nanoseconds. The wall clock counts from 1970. Neither moves by itself.
    pub fn set_clocks(&self, monotonic: u64, wall: u64) {
        self.monotonic_nanoseconds.store(monotonic, Relaxed);
        self.wall_nanoseconds.store(wall, Relaxed);
    }

    pub(crate) fn monotonic_nanoseconds(&self) -> u64 {
        self.monotonic_nanoseconds.load(Relaxed)
    }

    pub(crate) fn wall_nanoseconds(&self) -> u64 {
        self.wall_nanoseconds.load(Relaxed)
    }

    #[inline]
    fn ran_on_unbroken(&self) -> bool {
        let before = self.import_fuel_before_crossing.load(Relaxed);
        let another_import = self.import_fuel_this_slice.load(Relaxed) > before;
        // Every call costs the guest a unit, so one that meets fuel checks stays under this count.
        (another_import && before > UNBROKEN_IMPORT_FUEL)
            || self.crossings_this_slice.load(Relaxed) > 2 * SLICE
    }
}

impl Wake for Meter {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.woken.store(true, Relaxed);
    }
}

/// Wasmtime calls this on every entry to and exit from guest code, fuel yields included.
pub(crate) fn on_crossing<T: Sandboxed>(
    mut store: StoreContextMut<'_, T>,
    crossing: CallHook,
) -> wasmtime::Result<()> {
    let profiled = store.data_mut().sandbox().sampled_at.is_some();
    // After a host call, so that its work goes to the function that made it.
    if profiled && matches!(crossing, CallHook::ReturningFromHost) {
        profile::sample(&mut store);
    }
    if crossing.entering_host() {
        let level = store.get_fuel()?;
        let sandbox = store.data_mut().sandbox();
        let burnt = std::mem::replace(&mut sandbox.fuel_level, level).saturating_sub(level);
        let meter = &sandbox.meter;
        add(&meter.spent, burnt.saturating_add(price::in_fuel(price::CROSSING)));
        add(&meter.crossings_this_slice, 1);
        let so_far = meter.import_fuel_this_slice.load(Relaxed);
        meter.import_fuel_before_crossing.store(so_far, Relaxed);
        if profiled && matches!(crossing, CallHook::ReturningFromWasm) {
            profile::sample(&mut store);
        }
        return Ok(());
    }
    let meter = &store.data_mut().sandbox().meter;
    if meter.ran_on_unbroken() {
        return Err(UnbrokenImports.into());
    }
    let left = meter.left_in_slice();
    store.fuel_async_yield_interval(Some(left.max(1)))
}
