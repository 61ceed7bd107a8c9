//! Data that outlives the session. A mod sees only its own.
//!
//! One handler's writes, and those of the services that it calls, are one transaction: they are kept
//! if it returns `Ok`, and undone if it returns `Err` or panics. A script commits each time it waits.
//! Values are MessagePack with field names, so a stored struct can gain a `#[serde(default)]` field.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # fn visit(profile: ProfileId) -> Result {
//! let theirs = storage::profile(profile);
//! let visits: u32 = theirs.get("visits")?.unwrap_or(0);
//! theirs.set("visits", &(visits + 1))
//! # }
//! ```

mod ranges;

use std::cell::Cell;

use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::ranges::{Range, accounts, profiles};
use crate::bindings::ext::{storage, stores};
use crate::{Declined, ProfileId, Refusal, Result, UserId};

/// A map from text keys to values.
#[derive(Clone, Copy, Debug)]
pub struct Store(stores::Scope);

/// The data of the mod as a whole.
pub fn shared() -> Store {
    Store(stores::Scope::Shared)
}

/// The mod's data about one persona.
pub fn profile(profile: ProfileId) -> Store {
    Store(stores::Scope::Profile(profile.into()))
}

/// The mod's data about one account, whichever persona its player wears.
pub fn account(account: UserId) -> Store {
    Store(stores::Scope::Account(account.into()))
}

fn decode<T: DeserializeOwned>(key: &str, bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).with_context(|| format!("the stored `{key}` is of another type"))
}

impl Store {
    /// The value under `key`, if there is one.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        stores::get(self.0, key).map(|bytes| decode(key, &bytes)).transpose()
    }

    /// Stores `value` under `key`.
    pub fn set<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result {
        let bytes = rmp_serde::to_vec_named(value)?;
        note_write();
        Ok(stores::set(self.0, key, &bytes).map_err(Refusal::from)?)
    }

    /// Removes `key`, if it is there.
    pub fn delete(&self, key: &str) -> Result<(), Refusal> {
        note_write();
        Ok(stores::delete(self.0, key)?)
    }

    /// Every key that starts with `prefix`, in order.
    pub fn keys(&self, prefix: &str) -> Vec<String> {
        let mut range = self.range::<()>(prefix);
        std::iter::from_fn(|| range.next_stored()).map(|(key, _)| key).collect()
    }

    /// The keys that start with `prefix`, in order and with their values. It reads only as far as it
    /// is taken.
    ///
    /// ```no_run
    /// # use roost_sdk::prelude::*;
    /// # fn top_ten() -> Result<Vec<(String, u32)>> {
    /// storage::shared().range("score/").descending().take(10).collect()
    /// # }
    /// ```
    pub fn range<T: DeserializeOwned>(&self, prefix: &str) -> Range<T> {
        Range::new(self.0, prefix)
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

/// As [`commit`], and says whether that worked. It fails only for a transaction that called a service
/// and was suspended, while another call changed the same data. Call it before telling a player that
/// something is done.
pub fn try_commit() -> Result<(), Declined> {
    UNCOMMITTED.set(false);
    stores::commit().map_err(|error| Declined(error.message))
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
