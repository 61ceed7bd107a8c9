//! Which names and addresses are banned, and who is muted.
//!
//! A change holds at once. If it cannot be written it is kept, and written when it can be.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ipnet::IpNet;
use parking_lot::{Mutex, RwLock};
use roost_host::CaselessName;
use roost_host::world::name_key;
use serde::{Deserialize, Serialize};

use crate::documents::{Documents, Home};
use crate::error::Error;
use crate::files;

pub const FILE: &str = "moderation.json";
pub const DOCUMENT: &str = "moderation";

const RETRY_GAP: Duration = Duration::from_secs(1);

/// It displays as what someone under it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sanction {
    Ban,
    Mute,
}

impl fmt::Display for Sanction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ban => "banned",
            Self::Mute => "muted",
        })
    }
}

/// The spellings that the operator gave for each name.
type List = BTreeMap<CaselessName, BTreeSet<String>>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "File", into = "File")]
pub struct Lists {
    /// By [`Sanction`].
    names: [List; 2],
    addresses: BTreeSet<IpNet>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct File {
    banned: Vec<String>,
    muted: Vec<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    banned_addresses: BTreeSet<IpNet>,
}

impl From<File> for Lists {
    fn from(File { banned, muted, banned_addresses }: File) -> Self {
        let mut lists = Self { addresses: banned_addresses, ..Self::default() };
        for (sanction, names) in [(Sanction::Ban, banned), (Sanction::Mute, muted)] {
            names.into_iter().for_each(|name| lists.apply(&Change::Name(sanction, name, true)));
        }
        lists
    }
}

impl From<Lists> for File {
    fn from(Lists { names, addresses }: Lists) -> Self {
        let [banned, muted] = names.map(|list| list.into_values().flatten().collect());
        Self { banned, muted, banned_addresses: addresses }
    }
}

/// With whether it is to apply.
#[derive(Clone)]
enum Change {
    Name(Sanction, String, bool),
    Address(IpNet, bool),
}

impl Lists {
    fn apply(&mut self, change: &Change) {
        match *change {
            Change::Name(sanction, ref name, applies) => {
                let (list, key) = (&mut self.names[sanction as usize], CaselessName::new(name));
                match applies {
                    true => _ = list.entry(key).or_default().insert(name_key(name)),
                    false => _ = list.remove(&key),
                }
            }
            Change::Address(network, true) => _ = self.addresses.insert(network),
            Change::Address(network, false) => _ = self.addresses.remove(&network),
        }
    }

    #[cfg(feature = "postgres")]
    pub fn add_all(&mut self, other: Self) {
        self.names.iter_mut().zip(other.names).for_each(|(list, more)| list.extend(more));
        self.addresses.extend(other.addresses);
    }
}

enum Place {
    File(PathBuf),
    /// Other zones change them too, so only this one's changes are written.
    #[cfg_attr(not(feature = "postgres"), expect(dead_code, reason = "there are no zones"))]
    Shared(Arc<dyn Documents>),
}

pub struct Moderation {
    place: Place,
    /// Never held across a write, because ticks read it.
    lists: RwLock<Lists>,
    /// It is held across a write, which keeps an older copy from being written over a newer one.
    unwritten: Mutex<Vec<Change>>,
    is_failing: AtomicBool,
}

impl Moderation {
    pub fn open(home: &Home) -> Result<Self, Error> {
        let (lists, place) = match home {
            Home::Folder(data) => (files::read(&data.join(FILE))?, Place::File(data.join(FILE))),
            #[cfg(feature = "postgres")]
            Home::Network(_) => {
                let documents = home.open()?;
                (documents.get(DOCUMENT)?, Place::Shared(documents))
            }
        };
        let (lists, (unwritten, is_failing)) =
            (RwLock::new(lists.unwrap_or_default()), Default::default());
        Ok(Self { place, lists, unwritten, is_failing })
    }

    pub fn applies(&self, sanction: Sanction, name: &str) -> bool {
        let list = &self.lists.read().names[sanction as usize];
        !list.is_empty() && list.contains_key(&CaselessName::new(name))
    }

    pub fn names(&self, sanction: Sanction) -> Vec<String> {
        self.lists.read().names[sanction as usize].values().flatten().cloned().collect()
    }

    /// The change holds even if this fails to write it.
    pub fn set(&self, sanction: Sanction, name: &str, applies: bool) -> Result<(), Error> {
        self.write(Some(Change::Name(sanction, name.into(), applies)))
    }

    pub fn bans_address(&self, address: IpAddr) -> bool {
        let banned = &self.lists.read().addresses;
        let mut wider = std::iter::successors(Some(IpNet::from(address)), IpNet::supernet);
        !banned.is_empty() && wider.any(|network| banned.contains(&network))
    }

    pub fn banned_addresses(&self) -> BTreeSet<IpNet> {
        self.lists.read().addresses.clone()
    }

    /// As [`set`](Self::set).
    pub fn set_address(&self, network: IpNet, is_banned: bool) -> Result<(), Error> {
        self.write(Some(Change::Address(network, is_banned)))
    }

    /// Whether there are changes that could not be written.
    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Relaxed)
    }

    /// Tries again to write changes that could not be written, if there are any.
    pub async fn retry(self: &Arc<Self>) -> Result<(), Error> {
        if self.is_failing() {
            let this = self.clone();
            tokio::task::spawn_blocking(move || this.write(None))
                .await
                .map_err(|_| Error::Panicked)??;
            if let Place::File(path) = &self.place {
                tracing::info!("{} is written, and up to date again", path.display());
            }
        }
        Ok(())
    }

    /// Runs until it is dropped.
    pub async fn keep_retrying(self: &Arc<Self>) {
        loop {
            tokio::time::sleep(RETRY_GAP).await;
            // The operator was told when the change was made.
            let _ = self.retry().await;
        }
    }

    /// Reads what other zones have changed.
    pub fn refresh(&self) -> Result<(), Error> {
        self.write(None)
    }

    fn write(&self, change: Option<Change>) -> Result<(), Error> {
        let mut unwritten = self.unwritten.lock();
        unwritten.extend(change.inspect(|change| self.lists.write().apply(change)));
        let written = match &self.place {
            Place::File(path) => {
                let lists = self.lists.read().clone();
                files::replace(path, &lists)
                    .map_err(|cause| Error::Unwritten { path: path.clone(), cause })
            }
            Place::Shared(documents) => documents
                .update(DOCUMENT, |it: &mut Lists| {
                    unwritten.iter().for_each(|change| it.apply(change))
                })
                .map(|lists| *self.lists.write() = lists),
        };
        if written.is_ok() {
            unwritten.clear();
        }
        self.is_failing.store(!unwritten.is_empty(), Relaxed);
        written
    }
}
