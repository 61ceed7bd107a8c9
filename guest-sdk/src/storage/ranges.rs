//! Reading storage a page at a time.

use std::marker::PhantomData;
use std::vec;

use serde::de::DeserializeOwned;

use crate::bindings::ext::stores::{self, OwnerKind, Query, Scope};
use crate::bindings::host::types::Uuid;
use crate::{ProfileId, Result, UserId};

/// Pages start small and double, so that a few entries cost little and many cost few calls.
const FIRST_PAGE: u32 = 16;

/// Keys with their values, from [`Store::range`](super::Store::range). Keys sort by their bytes, so
/// write numbers with leading zeros.
#[derive(Debug)]
pub struct Range<T> {
    scope: Scope,
    query: Query,
    page: vec::IntoIter<(String, Vec<u8>)>,
    more: bool,
    value: PhantomData<fn() -> T>,
}

impl<T> Range<T> {
    pub(super) fn new(scope: Scope, prefix: &str) -> Self {
        let query =
            Query { prefix: prefix.to_owned(), after: None, descending: false, limit: FIRST_PAGE };
        Self { scope, query, page: Vec::new().into_iter(), more: true, value: PhantomData }
    }

    /// Goes from the last key to the first.
    #[must_use]
    pub fn descending(mut self) -> Self {
        self.query.descending = true;
        self
    }

    /// Starts past this key, such as the last of an earlier page.
    #[must_use]
    pub fn after(mut self, key: &str) -> Self {
        self.query.after = Some(key.to_owned());
        self
    }

    pub(super) fn next_stored(&mut self) -> Option<(String, Vec<u8>)> {
        if self.page.len() == 0 && self.more {
            let page = stores::range(self.scope, &self.query);
            self.query.after = page.entries.last().map(|(key, _)| key.clone());
            self.query.limit = self.query.limit.saturating_mul(2);
            (self.page, self.more) = (page.entries.into_iter(), page.more);
        }
        self.page.next()
    }
}

impl<T: DeserializeOwned> Iterator for Range<T> {
    type Item = Result<(String, T)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (key, bytes) = self.next_stored()?;
        Some(super::decode(&key, &bytes).map(|value| (key, value)))
    }
}

fn owners(kind: OwnerKind, after: Option<Uuid>) -> impl Iterator<Item = Uuid> {
    let (mut after, mut limit) = (after, FIRST_PAGE);
    let pages = std::iter::from_fn(move || {
        let page = stores::owners(kind, after, limit);
        (after, limit) = (Some(*page.last()?), limit.saturating_mul(2));
        Some(page)
    });
    pages.flatten()
}

/// The accounts for which this mod has data, in order of id. `after` is the last of an earlier page.
pub fn accounts(after: Option<UserId>) -> impl Iterator<Item = UserId> {
    owners(OwnerKind::Account, after.map(Into::into)).map(Into::into)
}

/// The personas for which this mod has data, likewise.
pub fn profiles(after: Option<ProfileId>) -> impl Iterator<Item = ProfileId> {
    owners(OwnerKind::Profile, after.map(Into::into)).map(Into::into)
}
