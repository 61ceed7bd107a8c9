//! Calls between mods. [`use_service!`](crate::use_service) and
//! [`provide_service!`](crate::provide_service) make the functions; this has what goes with them.
//!
//! A call runs at once, and its storage writes are part of the calling handler's transaction. So a
//! provider keeps what matters in storage: its struct, like the world, is not undone.

use crate::bindings::ext::services;
use crate::{Declined, Result, ServerMod, script, server, state, storage, time};

/// Within a service's function, the id of the mod that called it. It cannot be forged.
pub fn caller() -> Option<String> {
    services::caller()
}

/// The id of the mod that would answer a call of a service that this mod uses, if one would.
pub fn provider(service: &str) -> Option<String> {
    services::provider(service)
}

#[doc(hidden)]
pub fn call_service<T>(call: impl FnOnce() -> Result<T, String>) -> Result<T, Declined> {
    storage::note_write();
    call().map_err(Declined)
}

#[doc(hidden)]
pub fn serve_service<M: ServerMod, T>(
    name: &str,
    function: impl FnOnce(&mut M) -> Result<T>,
) -> Result<T, String> {
    let answer = server::answer(&name, || state::with(function));
    // Scripts must not run in the caller's transaction, so they get a call of their own.
    if script::any_woken() {
        _ = time::after(time::Ticks(1), |_: &mut M, _| Ok(()));
    }
    storage::call_ended();
    answer
}
