//! What a mod has that outlives a session.
//!
//! The maps are persistent, so a transaction, a rollback point and a copy for the disk each cost a
//! few pointers. Nothing here touches a file.

use std::ops::Bound;
use std::sync::Arc;

use imbl::OrdMap;
use roost_world::SavedEntity;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use xxhash_rust::xxh3::Xxh3;

/// What an entry costs beyond its key and value, so that empty entries fill the quota too.
const ENTRY_BYTES: u64 = 64;

/// Whom an entry is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    Shared,
    Profile(Uuid),
    Account(Uuid),
}

impl Scope {
    pub(crate) fn id(self) -> Option<Uuid> {
        match self {
            Self::Shared => None,
            Self::Profile(id) | Self::Account(id) => Some(id),
        }
    }

    /// The least scope that sorts after it.
    pub(crate) fn next(self) -> Option<Self> {
        let after = |id: Uuid| id.as_u128().checked_add(1).map(Uuid::from_u128);
        match self {
            Self::Shared => Some(Self::Profile(Uuid::nil())),
            Self::Profile(id) => Some(after(id).map_or(Self::Account(Uuid::nil()), Self::Profile)),
            Self::Account(id) => after(id).map(Self::Account),
        }
    }
}

/// An entry's scope and key.
pub(crate) type Address = (Scope, Arc<str>);

/// One cut of a mod's data: all of it as it stood at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModData {
    /// What the mod stored.
    pub(crate) storage: Entries,
    /// What capabilities keep on its behalf. Each starts its keys with its own name.
    pub(crate) host_storage: Entries,
    /// Its saved entities, whether or not they are in the world, numbered oldest first.
    pub(crate) entities: OrdMap<u64, Arc<SavedEntity>>,
}

impl ModData {
    pub(crate) fn entries_mut(&mut self, of_the_host: bool) -> &mut Entries {
        if of_the_host { &mut self.host_storage } else { &mut self.storage }
    }

    /// What counts against the mod's quota.
    pub(crate) fn stored_bytes(&self) -> u64 {
        self.storage.bytes + self.host_storage.bytes
    }

    /// A hash of what is stored. The world hashes the entities.
    pub(crate) fn digest(&self) -> u64 {
        self.storage.digest ^ self.host_storage.digest.rotate_left(1)
    }
}

/// Keys and their values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub(crate) struct Entries {
    by_address: OrdMap<Address, Arc<[u8]>>,
    bytes: u64,
    /// The entries' hashes, combined so that a write updates it without a walk over the rest.
    digest: u64,
}

type Entry = (RecordedAddress, Arc<[u8]>);

/// A scope's id, a key, and whether the id is an account's. Format 1 has the first two.
#[derive(Serialize, Deserialize)]
struct RecordedAddress(Option<Uuid>, Arc<str>, #[serde(default)] bool);

impl From<Vec<Entry>> for Entries {
    fn from(entries: Vec<Entry>) -> Self {
        let mut all = Self::default();
        for (RecordedAddress(id, key, is_account), value) in entries {
            let scope =
                id.map_or(Scope::Shared, if is_account { Scope::Account } else { Scope::Profile });
            all.set((scope, key), value);
        }
        all
    }
}

impl From<Entries> for Vec<Entry> {
    fn from(all: Entries) -> Self {
        let recorded = |((scope, key), value): (Address, _)| {
            (RecordedAddress(scope.id(), key, matches!(scope, Scope::Account(_))), value)
        };
        all.by_address.into_iter().map(recorded).collect()
    }
}

fn size(address: &Address, value: &[u8]) -> u64 {
    ENTRY_BYTES + (address.1.len() + value.len()) as u64
}

/// Saves store this with each entry, so it must never change.
pub(crate) fn checksum((scope, key): &Address, value: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    if let Scope::Account(_) = scope {
        hasher.update(b"account");
    }
    hasher.update(scope.id().unwrap_or(Uuid::max()).as_bytes());
    hasher.update(&(key.len() as u64).to_le_bytes());
    hasher.update(key.as_bytes());
    hasher.update(value);
    hasher.digest()
}

impl Entries {
    pub(crate) fn by_address(&self) -> &OrdMap<Address, Arc<[u8]>> {
        &self.by_address
    }

    /// The bytes that setting this entry would add, if it would add any.
    pub(crate) fn growth_with(&self, address: &Address, value: &[u8]) -> u64 {
        let replaced = self.by_address.get(address).map_or(0, |old| size(address, old));
        size(address, value).saturating_sub(replaced)
    }

    pub(crate) fn set(&mut self, address: Address, value: Arc<[u8]>) {
        self.bytes += size(&address, &value);
        self.digest ^= checksum(&address, &value);
        let old = self.by_address.insert(address.clone(), value);
        self.forget(&address, old);
    }

    pub(crate) fn delete(&mut self, address: &Address) {
        let old = self.by_address.remove(address);
        self.forget(address, old);
    }

    fn forget(&mut self, address: &Address, value: Option<Arc<[u8]>>) {
        if let Some(value) = value {
            self.bytes -= size(address, &value);
            self.digest ^= checksum(address, &value);
        }
    }

    /// Sets an entry, or with `None` deletes it.
    pub(crate) fn put(&mut self, address: Address, value: Option<Arc<[u8]>>) {
        match value {
            Some(value) => self.set(address, value),
            None => self.delete(&address),
        }
    }

    pub(super) fn differs_from(&self, other: &Self) -> bool {
        (self.digest, self.bytes) != (other.digest, other.bytes)
    }

    pub(crate) fn keys<'a>(
        &'a self,
        scope: Scope,
        prefix: &'a str,
        after: Option<&str>,
    ) -> impl Iterator<Item = &'a str> {
        self.ascending(scope, prefix, after).map(|((_, key), _)| &**key)
    }

    /// The entries whose keys start with `prefix` and sort after `after`.
    pub(crate) fn ascending<'a>(
        &'a self,
        scope: Scope,
        prefix: &'a str,
        after: Option<&str>,
    ) -> impl Iterator<Item = (&'a Address, &'a Arc<[u8]>)> + use<'a> {
        let start = match after {
            Some(after) if after >= prefix => Bound::Excluded((scope, Arc::from(after))),
            _ => Bound::Included((scope, Arc::from(prefix))),
        };
        self.by_address
            .range((start, Bound::Unbounded))
            .take_while(move |(address, _)| is_under(address, scope, prefix))
    }

    /// The entries whose keys start with `prefix` and sort before `before`, last first.
    pub(crate) fn descending<'a>(
        &'a self,
        scope: Scope,
        prefix: &'a str,
        before: Option<&str>,
    ) -> impl Iterator<Item = (&'a Address, &'a Arc<[u8]>)> + use<'a> {
        let past_prefix = match first_past(prefix) {
            Some(key) => Some((scope, key.into())),
            None => scope.next().map(|next| (next, "".into())),
        };
        let ends = past_prefix.into_iter().chain(before.map(|key| (scope, Arc::from(key))));
        let end = ends.min().map_or(Bound::Unbounded, Bound::Excluded);
        self.by_address
            .range((Bound::Unbounded, end))
            .rev()
            .take_while(move |(address, _)| is_under(address, scope, prefix))
    }

    /// The scopes that have an entry, from `first` on. Each costs one search.
    pub(crate) fn scopes(&self, first: Option<Scope>) -> impl Iterator<Item = Scope> {
        let from = |scope: Scope| Some(self.by_address.get_next(&(scope, Arc::from("")))?.0.0);
        std::iter::successors(first.and_then(from), move |scope| from(scope.next()?))
    }
}

pub(super) fn is_under((own_scope, key): &Address, scope: Scope, prefix: &str) -> bool {
    *own_scope == scope && key.starts_with(prefix)
}

/// The least text that sorts after all that start with `prefix`.
fn first_past(prefix: &str) -> Option<String> {
    let mut text = prefix.trim_end_matches(char::MAX).to_owned();
    let next = (text.pop()?..=char::MAX).nth(1)?;
    text.push(next);
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(writes: &[(&str, Option<&str>)]) -> Entries {
        let mut entries = Entries::default();
        for &(key, value) in writes {
            entries.put((Scope::Shared, key.into()), value.map(|it| it.as_bytes().into()));
        }
        entries
    }

    /// STO-1, REC-3
    #[test]
    fn size_and_hash_depend_on_what_is_stored_and_not_on_how_it_came_to_be() {
        let direct = entries(&[("a", Some("1"))]);
        let roundabout =
            entries(&[("b", Some("gone")), ("a", Some("old")), ("a", Some("1")), ("b", None)]);
        assert_eq!((roundabout.bytes, roundabout.digest), (ENTRY_BYTES + 2, direct.digest));
    }
}
