//! Where a guest's fuel goes, by call stack.
//!
//! Each sample carries all the fuel spent since the one before. Samples are taken where control
//! leaves the guest, which for pure computation is once a slice.

use wasmtime::{StoreContextMut, WasmBacktrace};

use crate::Sandboxed;
use crate::fault::function_name;

pub(crate) fn sample<T: Sandboxed>(store: &mut StoreContextMut<'_, T>) {
    let backtrace = WasmBacktrace::force_capture(&mut *store);
    let sandbox = store.data_mut().sandbox();
    let spent = sandbox.meter.spent();
    let fuel = spent - sandbox.sampled_at.replace(spent).unwrap_or(0);
    store.data_mut().sampled(backtrace.frames().iter().rev().map(function_name).collect(), fuel);
}
