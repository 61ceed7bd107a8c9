//! One mod's stored data, as its imports see it.
//!
//! The map is persistent, so a transaction, a rollback point and a snapshot for the disk each cost
//! one pointer copy. Nothing here touches a file.

use std::ops::Bound;
use std::sync::Arc;

use imbl::OrdMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use xxhash_rust::xxh3::Xxh3;

/// What an entry costs beyond its key and value, so that empty entries fill the quota too.
const ENTRY_BYTES: u64 = 64;

/// The profile that an entry belongs to, if any, and its key.
pub(crate) type Address = (Option<Uuid>, Arc<str>);

/// A mod's data at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub(crate) struct Shelf {
    entries: OrdMap<Address, Arc<[u8]>>,
    bytes: u64,
    /// The entries' hashes, combined so that a write updates it without a walk over the rest.
    digest: u64,
}

type Entry = (Address, Arc<[u8]>);

impl From<Vec<Entry>> for Shelf {
    fn from(entries: Vec<Entry>) -> Self {
        let mut shelf = Self::default();
        entries.into_iter().for_each(|(address, value)| shelf.set(address, value));
        shelf
    }
}

impl From<Shelf> for Vec<Entry> {
    fn from(shelf: Shelf) -> Self {
        shelf.entries.into_iter().collect()
    }
}

fn size(address: &Address, value: &[u8]) -> u64 {
    ENTRY_BYTES + (address.1.len() + value.len()) as u64
}

/// Saves store this as each entry's checksum, so it must never change.
pub(crate) fn digest((profile, key): &Address, value: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    hasher.update(profile.unwrap_or(Uuid::max()).as_bytes());
    hasher.update(&(key.len() as u64).to_le_bytes());
    hasher.update(key.as_bytes());
    hasher.update(value);
    hasher.digest()
}

impl Shelf {
    pub(crate) fn entries(&self) -> &OrdMap<Address, Arc<[u8]>> {
        &self.entries
    }

    pub(crate) fn digest(&self) -> u64 {
        self.digest
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// What [`Self::bytes`] would be after setting this entry.
    pub(crate) fn bytes_with(&self, address: &Address, value: &[u8]) -> u64 {
        let replaced = self.entries.get(address).map_or(0, |old| size(address, old));
        self.bytes - replaced + size(address, value)
    }

    pub(crate) fn set(&mut self, address: Address, value: Arc<[u8]>) {
        self.bytes += size(&address, &value);
        self.digest ^= digest(&address, &value);
        let old = self.entries.insert(address.clone(), value);
        self.forget(&address, old);
    }

    pub(crate) fn delete(&mut self, address: &Address) {
        let old = self.entries.remove(address);
        self.forget(address, old);
    }

    fn forget(&mut self, address: &Address, value: Option<Arc<[u8]>>) {
        if let Some(value) = value {
            self.bytes -= size(address, &value);
            self.digest ^= digest(address, &value);
        }
    }

    pub(crate) fn keys<'a>(
        &'a self,
        profile: Option<Uuid>,
        prefix: &'a str,
        after: Option<&str>,
    ) -> impl Iterator<Item = &'a str> {
        let start = match after {
            Some(after) if after >= prefix => Bound::Excluded((profile, Arc::from(after))),
            _ => Bound::Included((profile, Arc::from(prefix))),
        };
        self.entries
            .range((start, Bound::Unbounded))
            .take_while(move |((owner, key), _)| *owner == profile && key.starts_with(prefix))
            .map(|((_, key), _)| &**key)
    }
}

#[derive(Default)]
pub(crate) struct Storage {
    committed: Shelf,
    /// Present from a transaction's first write.
    open: Option<Shelf>,
}

impl Storage {
    pub(crate) fn committed(&self) -> &Shelf {
        &self.committed
    }

    pub(crate) fn replace(&mut self, committed: Shelf) {
        *self = Self { committed, open: None };
    }

    pub(crate) fn read(&self) -> &Shelf {
        self.open.as_ref().unwrap_or(&self.committed)
    }

    pub(crate) fn write(&mut self) -> &mut Shelf {
        self.open.get_or_insert_with(|| self.committed.clone())
    }

    /// True if there was anything to commit.
    pub(crate) fn commit(&mut self) -> bool {
        self.open.take().map(|written| self.committed = written).is_some()
    }

    /// Deletes up to `most` of a profile's entries, outside any transaction, and says how many.
    pub(crate) fn delete_some_of(&mut self, profile: Uuid, most: usize) -> usize {
        let keys = self.committed.keys(Some(profile), "", None).take(most);
        let addresses: Vec<Address> = keys.map(|key| (Some(profile), key.into())).collect();
        for shelf in std::iter::once(&mut self.committed).chain(&mut self.open) {
            addresses.iter().for_each(|address| shelf.delete(address));
        }
        addresses.len()
    }

    pub(crate) fn discard(&mut self) {
        self.open = None;
    }
}
