//! Where a half's fuel goes, by call stack.
//!
//! Each sample carries all the fuel spent since the one before. Samples are taken where control
//! leaves the guest, which for pure computation is once a slice.

use std::collections::BTreeMap;

use wasmtime::{StoreContextMut, WasmBacktrace};

use super::Guest;
use super::fault::function_name;

/// Fuel by stack: the mod, its handler, then its functions from the outermost, joined by `;`.
pub(crate) type Stacks = BTreeMap<String, u64>;

pub(super) fn sample(store: &mut StoreContextMut<'_, Guest>) {
    let backtrace = WasmBacktrace::force_capture(&mut *store);
    let guest = store.data_mut();
    let spent = guest.meter.spent();
    let fuel = spent - guest.sampled_at.replace(spent).unwrap_or(0);
    let mut game = guest.game.lock();
    let handler =
        game.seats[guest.half].in_flight.as_ref().map_or("instantiation", |call| call.handler);
    let mut stack = format!("{};{handler}", guest.mod_id());
    for frame in backtrace.frames().iter().rev() {
        stack.push(';');
        // A guest chooses its names, and these characters separate frames and stacks.
        stack.extend(
            function_name(frame).chars().map(|c| if c == ';' || c.is_control() { ',' } else { c }),
        );
    }
    if let Some(stacks) = &mut game.profile {
        *stacks.entry(stack).or_default() += fuel;
    }
}
