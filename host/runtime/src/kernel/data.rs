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

/// The profile that an entry belongs to, if any, and its key.
pub(crate) type Address = (Option<Uuid>, Arc<str>);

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

type Entry = (Address, Arc<[u8]>);

impl From<Vec<Entry>> for Entries {
    fn from(entries: Vec<Entry>) -> Self {
        let mut all = Self::default();
        entries.into_iter().for_each(|(address, value)| all.set(address, value));
        all
    }
}

impl From<Entries> for Vec<Entry> {
    fn from(all: Entries) -> Self {
        all.by_address.into_iter().collect()
    }
}

fn size(address: &Address, value: &[u8]) -> u64 {
    ENTRY_BYTES + (address.1.len() + value.len()) as u64
}

/// Saves store this with each entry, so it must never change.
pub(crate) fn checksum((profile, key): &Address, value: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    hasher.update(profile.unwrap_or(Uuid::max()).as_bytes());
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
        self.by_address
            .range((start, Bound::Unbounded))
            .take_while(move |((owner, key), _)| *owner == profile && key.starts_with(prefix))
            .map(|((_, key), _)| &**key)
    }
}
