//! Where accounts and bans are kept: in the data folder, or in a database that zones share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::files;

pub const FILE: &str = "accounts.db";
const FORMAT: u32 = 1;
const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID";

/// A key, what it is expected to hold, and what it is to hold.
pub type Change = (String, Option<String>, String);

#[derive(Clone)]
pub enum Home {
    Folder(PathBuf),
    #[cfg(feature = "postgres")]
    Network(roost_host::zones::Database),
}

impl Home {
    pub fn open(&self) -> Result<Arc<dyn Documents>, Error> {
        Ok(match self {
            Self::Folder(data) => Arc::new(File::open(data)?),
            #[cfg(feature = "postgres")]
            Self::Network(database) => Arc::new(roost_host::zones::Documents::open(database)?),
        })
    }
}

/// Texts by key, which other processes may change too. Each call blocks.
pub trait Documents: Send + Sync {
    /// Those whose keys lie from `first` to `last`, in order.
    fn read(&self, first: &str, last: &str) -> Result<Vec<(String, String)>, Error>;

    /// Makes all of the changes, or if any key holds something else, none. True if it made them.
    fn swap(&self, changes: Vec<Change>) -> Result<bool, Error>;

    fn remove(&self, first: &str, last: &str) -> Result<(), Error>;
}

impl dyn Documents {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        self.text(key)?.map(|text| parse(key, &text)).transpose()
    }

    /// Changes a value, or the default one. `change` runs again if another process got in first.
    pub fn update<T: Default + Serialize + DeserializeOwned>(
        &self,
        key: &str,
        mut change: impl FnMut(&mut T),
    ) -> Result<T, Error> {
        loop {
            let (value, swap) = self.prepare(key, &mut change)?;
            if swap.1.as_ref() == Some(&swap.2) || self.swap(vec![swap])? {
                return Ok(value);
            }
        }
    }

    /// What [`update`](Self::update) would do.
    pub fn prepare<T: Default + Serialize + DeserializeOwned>(
        &self,
        key: &str,
        change: impl FnOnce(&mut T),
    ) -> Result<(T, Change), Error> {
        let before = self.text(key)?;
        let mut value = before.as_ref().map_or(Ok(T::default()), |text| parse(key, text))?;
        change(&mut value);
        let after = serde_json::to_string(&value).expect("plain data");
        Ok((value, (key.to_owned(), before, after)))
    }

    fn text(&self, key: &str) -> Result<Option<String>, Error> {
        Ok(self.read(key, key)?.pop().map(|(_, text)| text))
    }
}

pub fn parse<T: DeserializeOwned>(key: &str, text: &str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|cause| Error::Accounts {
        place: format!("the row `{key}`"),
        cause: format!("{cause}; restore it from a backup"),
    })
}

/// `accounts.db`. It is apart from the save, since `roost token` writes to it while a server runs.
struct File {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl File {
    fn open(data: &Path) -> Result<Self, Error> {
        let path = data.join(FILE);
        files::create_empty(&path)?;
        let connection = Connection::open(&path).map_err(|cause| failure(&path, &cause))?;
        let file = Self { path, connection: connection.into() };
        match file.with(|db| db.pragma_query_value(None, "user_version", |row| row.get(0)))? {
            0 => file.with(|db| {
                db.execute_batch(&format!("{SCHEMA}; PRAGMA user_version = {FORMAT}"))
            })?,
            FORMAT => {}
            version => return Err(Error::TooNew { path: file.path, version: version.into() }),
        }
        Ok(file)
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        work(&mut self.connection.lock()).map_err(|cause| failure(&self.path, &cause))
    }
}

fn failure(path: &Path, cause: &rusqlite::Error) -> Error {
    Error::Accounts { place: path.display().to_string(), cause: cause.to_string() }
}

impl Documents for File {
    fn read(&self, first: &str, last: &str) -> Result<Vec<(String, String)>, Error> {
        const READ: &str =
            "SELECT key, value FROM documents WHERE key BETWEEN ? AND ? ORDER BY key";
        self.with(|db| {
            db.prepare_cached(READ)?.query_map([first, last], |row| row.try_into())?.collect()
        })
    }

    fn swap(&self, changes: Vec<Change>) -> Result<bool, Error> {
        const REPLACE: &str = "UPDATE documents SET value = ? WHERE key = ? AND value = ?";
        self.with(|db| {
            let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (key, expected, value) in changes {
                let changed = match expected {
                    None => {
                        db.execute("INSERT OR IGNORE INTO documents VALUES (?, ?)", [key, value])?
                    }
                    Some(expected) => db.execute(REPLACE, [value, key, expected])?,
                };
                if changed == 0 {
                    return Ok(false);
                }
            }
            db.commit().map(|()| true)
        })
    }

    fn remove(&self, first: &str, last: &str) -> Result<(), Error> {
        self.with(|db| {
            db.execute("DELETE FROM documents WHERE key BETWEEN ? AND ?", [first, last]).map(drop)
        })
    }
}

#[cfg(feature = "postgres")]
impl Documents for roost_host::zones::Documents {
    fn read(&self, first: &str, last: &str) -> Result<Vec<(String, String)>, Error> {
        Ok(Self::read(self, first, last)?)
    }

    fn swap(&self, changes: Vec<Change>) -> Result<bool, Error> {
        Ok(Self::swap(self, changes)?)
    }

    fn remove(&self, first: &str, last: &str) -> Result<(), Error> {
        Ok(Self::remove(self, first, last)?)
    }
}
