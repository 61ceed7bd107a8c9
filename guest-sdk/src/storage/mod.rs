//! Data that outlives the session. A mod sees only its own.
//!
//! One handler's writes are one transaction: they are kept if it returns `Ok`, and undone if it
//! returns `Err` or panics. A script commits each time it waits. Values are MessagePack with field
//! names, so a stored struct can gain a `#[serde(default)]` field.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # fn visit(profile: ProfileId) -> Result {
//! let theirs = storage::profile(profile);
//! let visits: u32 = theirs.get("visits")?.unwrap_or(0);
//! theirs.set("visits", &(visits + 1))
//! # }
//! ```

use std::cell::Cell;

use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::ext::storage;
use crate::{ProfileId, Refusal, Result};

/// A map from text keys to values.
#[derive(Clone, Copy, Debug)]
pub struct Store(storage::Scope);

/// The data of the mod as a whole.
pub fn shared() -> Store {
    Store(storage::Scope::Shared)
}

/// The mod's data about one persona.
pub fn profile(profile: ProfileId) -> Store {
    Store(storage::Scope::Profile(profile.into()))
}

/// How many keys the host lists in one call.
const PAGE: usize = 1024;

impl Store {
    /// The value under `key`, if there is one.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = storage::get(self.0, key).map(|bytes| rmp_serde::from_slice(&bytes));
        value.transpose().with_context(|| format!("the stored `{key}` is of another type"))
    }

    /// Stores `value` under `key`.
    pub fn set<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result {
        let bytes = rmp_serde::to_vec_named(value)?;
        note_write();
        Ok(storage::set(self.0, key, &bytes).map_err(Refusal::from)?)
    }

    /// Removes `key`, if it is there.
    pub fn delete(&self, key: &str) -> Result<(), Refusal> {
        note_write();
        Ok(storage::delete(self.0, key)?)
    }

    /// Every key that starts with `prefix`, in order.
    pub fn keys(&self, prefix: &str) -> Vec<String> {
        let mut keys: Vec<String> = Vec::new();
        loop {
            let page = storage::keys(self.0, prefix, keys.last().map(String::as_str));
            let was_last = page.len() < PAGE;
            keys.extend(page);
            if was_last {
                return keys;
            }
        }
    }
}

thread_local! {
    static UNCOMMITTED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the writes so far, whatever the handler or script goes on to return.
pub fn commit() {
    if UNCOMMITTED.replace(false) {
        storage::commit();
    }
}

/// Call this before any import that writes to the handler's transaction.
pub(crate) fn note_write() {
    UNCOMMITTED.set(true);
}

pub(crate) fn discard() {
    UNCOMMITTED.set(false);
    storage::discard();
}

/// The host commits by itself when an export returns.
pub(crate) fn call_ended() {
    UNCOMMITTED.set(false);
}
