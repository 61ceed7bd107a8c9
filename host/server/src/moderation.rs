//! Who is banned and who is muted. Names match by their [`name_key`].

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;
use roost_host::world::name_key;
use serde::{Deserialize, Serialize};

use crate::{Error, files};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sanction {
    Ban,
    Mute,
}

pub struct Moderation {
    path: PathBuf,
    /// Never held across a write to disk, because ticks read it.
    lists: RwLock<Lists>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Lists {
    banned: BTreeSet<String>,
    muted: BTreeSet<String>,
}

impl Lists {
    fn of(&self, sanction: Sanction) -> &BTreeSet<String> {
        match sanction {
            Sanction::Ban => &self.banned,
            Sanction::Mute => &self.muted,
        }
    }
}

impl Moderation {
    pub fn open(data: &Path) -> Result<Self, Error> {
        let path = data.join("moderation.json");
        let mut lists: Lists = files::read(&path)?.unwrap_or_default();
        for list in [&mut lists.banned, &mut lists.muted] {
            *list = list.iter().map(|name| name_key(name)).collect();
        }
        Ok(Self { path, lists: RwLock::new(lists) })
    }

    pub fn applies(&self, sanction: Sanction, name: &str) -> bool {
        self.lists.read().of(sanction).contains(&name_key(name))
    }

    pub fn names(&self, sanction: Sanction) -> Vec<String> {
        self.lists.read().of(sanction).iter().cloned().collect()
    }

    /// The change holds at once, even if it then cannot be written.
    pub fn set(&self, sanction: Sanction, name: &str, applies: bool) -> Result<(), Error> {
        let mut lists = self.lists.write();
        let list = match sanction {
            Sanction::Ban => &mut lists.banned,
            Sanction::Mute => &mut lists.muted,
        };
        match applies {
            true => list.insert(name_key(name)),
            false => list.remove(&name_key(name)),
        };
        let copy = lists.clone();
        drop(lists);
        files::replace(&self.path, &copy)
    }
}
