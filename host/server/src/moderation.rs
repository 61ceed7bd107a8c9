//! Which names and addresses are banned, and who is muted.
//!
//! A change holds at once. If it cannot be written it is kept, and written when it can be.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ipnet::IpNet;
use parking_lot::{Mutex, RwLock};
use roost_host::CaselessName;
use roost_host::world::name_key;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::files;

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

pub struct Moderation {
    path: PathBuf,
    /// By [`Sanction`]. Never held across a write to disk, because ticks read it.
    lists: RwLock<[List; 2]>,
    banned_addresses: RwLock<BTreeSet<IpNet>>,
    /// Keeps an older copy of the lists from being written over a newer one.
    writing: Mutex<()>,
    unwritten: AtomicBool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct File {
    banned: Vec<String>,
    muted: Vec<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    banned_addresses: BTreeSet<IpNet>,
}

impl Moderation {
    pub fn open(data: &Path) -> Result<Self, Error> {
        let path = data.join("moderation.json");
        let File { banned, muted, banned_addresses } = files::read(&path)?.unwrap_or_default();
        let lists = [banned, muted].map(|names| {
            let mut list = List::new();
            names.iter().for_each(|name| add(&mut list, name));
            list
        });
        let banned_addresses = banned_addresses.into();
        Ok(Self {
            path,
            lists: lists.into(),
            banned_addresses,
            writing: Mutex::new(()),
            unwritten: false.into(),
        })
    }

    pub fn applies(&self, sanction: Sanction, name: &str) -> bool {
        let list = &self.lists.read()[sanction as usize];
        !list.is_empty() && list.contains_key(&CaselessName::new(name))
    }

    pub fn names(&self, sanction: Sanction) -> Vec<String> {
        self.lists.read()[sanction as usize].values().flatten().cloned().collect()
    }

    /// The change holds even if this fails to write it.
    pub fn set(&self, sanction: Sanction, name: &str, applies: bool) -> Result<(), Error> {
        let mut lists = self.lists.write();
        match applies {
            true => add(&mut lists[sanction as usize], name),
            false => _ = lists[sanction as usize].remove(&CaselessName::new(name)),
        }
        drop(lists);
        self.write()
    }

    pub fn bans_address(&self, address: IpAddr) -> bool {
        let banned = self.banned_addresses.read();
        let mut wider = std::iter::successors(Some(IpNet::from(address)), IpNet::supernet);
        !banned.is_empty() && wider.any(|network| banned.contains(&network))
    }

    pub fn banned_addresses(&self) -> BTreeSet<IpNet> {
        self.banned_addresses.read().clone()
    }

    /// As [`set`](Self::set).
    pub fn set_address(&self, network: IpNet, is_banned: bool) -> Result<(), Error> {
        match is_banned {
            true => self.banned_addresses.write().insert(network),
            false => self.banned_addresses.write().remove(&network),
        };
        self.write()
    }

    /// Whether there are changes that could not be written.
    pub fn is_failing(&self) -> bool {
        self.unwritten.load(Relaxed)
    }

    /// Tries again to write changes that could not be written, if there are any.
    pub async fn retry(self: &Arc<Self>) -> Result<(), Error> {
        if self.is_failing() {
            let this = self.clone();
            tokio::task::spawn_blocking(move || this.write())
                .await
                .map_err(|_| Error::Panicked)??;
            tracing::info!("{} is written, and up to date again", self.path.display());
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

    fn write(&self) -> Result<(), Error> {
        let _writing = self.writing.lock();
        let file = File {
            banned: self.names(Sanction::Ban),
            muted: self.names(Sanction::Mute),
            banned_addresses: self.banned_addresses(),
        };
        let written = files::replace(&self.path, &file);
        self.unwritten.store(written.is_err(), Relaxed);
        written.map_err(|cause| Error::Unwritten { path: self.path.clone(), cause })
    }
}

fn add(list: &mut List, name: &str) {
    list.entry(CaselessName::new(name)).or_default().insert(name_key(name));
}
