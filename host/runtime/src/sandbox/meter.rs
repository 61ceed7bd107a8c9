//! A half's fuel, memory and clock: what the scheduler must see while a call owns the store.
//!
//! Wasmtime counts a guest's instructions and this meter adds the host's work. Each time control
//! returns to the guest, its next yield is moved to where the slice ends on their sum. So an
//! expensive import shortens the slice, and no import can restart the countdown.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::task::Wake;

use wasmtime::{CallHook, StoreContextMut};

use super::{Guest, price, profile};

/// The most fuel between two looks at a half. It is small so that live play can read the clock
/// often, and large enough that resuming costs about one part in a hundred.
pub(crate) const SLICE: u64 = 100_000;

/// Wasmtime checks fuel only at function entries and loop heads, so a long straight run of import
/// calls would never yield. No compiler emits one; this much work in one slice is taken for it.
const UNBROKEN_IMPORT_FUEL: u64 = 12_000_000;

/// Only the thread that runs the tick touches these. They are atomic because a store must be `Send`.
#[derive(Default)]
pub(crate) struct Meter {
    spent: AtomicU64,
    slice_ends_at: AtomicU64,
    crossings_this_slice: AtomicU64,
    import_fuel_this_slice: AtomicU64,
    import_fuel_before_crossing: AtomicU64,
    memory_bytes: AtomicU64,
    nanoseconds: AtomicU64,
    woken: AtomicBool,
}

/// A load and a store, which cost a fraction of a locked add.
fn add(counter: &AtomicU64, amount: u64) {
    counter.store(counter.load(Relaxed).saturating_add(amount), Relaxed);
}

#[derive(Debug, thiserror::Error)]
#[error("it called imports without pause, past its fuel; call them from a loop or a function")]
struct UnbrokenImports;

impl Meter {
    /// All fuel that this half has used.
    pub(crate) fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    /// Bills the host's work, given in estimated nanoseconds.
    pub(crate) fn charge(&self, work: u64) {
        add(&self.spent, price::in_fuel(work));
    }

    pub(crate) fn charge_import(&self, work: u64) {
        self.charge(work);
        add(&self.import_fuel_this_slice, price::in_fuel(work));
    }

    pub(super) fn begin_slice(&self, fuel: u64) {
        self.charge(price::POLL);
        self.slice_ends_at.store(self.spent().saturating_add(fuel.min(SLICE)), Relaxed);
        self.crossings_this_slice.store(0, Relaxed);
        self.import_fuel_this_slice.store(0, Relaxed);
        self.woken.store(false, Relaxed);
    }

    pub(super) fn left_in_slice(&self) -> u64 {
        self.slice_ends_at.load(Relaxed).saturating_sub(self.spent())
    }

    /// Whether the half asked to be polled again, as it does when only fuel stopped it.
    pub(crate) fn woken(&self) -> bool {
        self.woken.load(Relaxed)
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory_bytes.load(Relaxed)
    }

    pub(super) fn set_memory_bytes(&self, bytes: u64) {
        self.memory_bytes.store(bytes, Relaxed);
    }

    /// What the half's WASI clocks read.
    pub(super) fn nanoseconds(&self) -> u64 {
        self.nanoseconds.load(Relaxed)
    }

    pub(crate) fn set_nanoseconds(&self, nanoseconds: u64) {
        self.nanoseconds.store(nanoseconds, Relaxed);
    }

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
pub(super) fn on_crossing(
    mut store: StoreContextMut<'_, Guest>,
    crossing: CallHook,
) -> wasmtime::Result<()> {
    // After a host call, so that its work goes to the function that made it.
    if store.data().sampled_at.is_some() && matches!(crossing, CallHook::ReturningFromHost) {
        profile::sample(&mut store);
    }
    if crossing.entering_host() {
        let level = store.get_fuel()?;
        let guest = store.data_mut();
        let burnt = std::mem::replace(&mut guest.fuel_level, level).saturating_sub(level);
        let meter = &guest.meter;
        add(&meter.spent, burnt.saturating_add(price::in_fuel(price::CROSSING)));
        add(&meter.crossings_this_slice, 1);
        let so_far = meter.import_fuel_this_slice.load(Relaxed);
        meter.import_fuel_before_crossing.store(so_far, Relaxed);
        if guest.sampled_at.is_some() && matches!(crossing, CallHook::ReturningFromWasm) {
            profile::sample(&mut store);
        }
        return Ok(());
    }
    let meter = &store.data().meter;
    if meter.ran_on_unbroken() {
        return Err(UnbrokenImports.into());
    }
    let left = meter.left_in_slice();
    store.fuel_async_yield_interval(Some(left.max(1)))
}
