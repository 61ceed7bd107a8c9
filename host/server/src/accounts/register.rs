//! `accounts.db`: every name that has had a token, with its password's hash and its revocations.
//!
//! It is a database of its own, since `roost token` writes to it while a server runs.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use roost_host::lookalike_keys;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use uuid::Uuid;

use crate::error::Error;
use crate::files;

const FORMAT: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS accounts (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        password TEXT,
        generation INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS lookalikes (key TEXT PRIMARY KEY) WITHOUT ROWID;";

pub struct Register {
    path: PathBuf,
    connection: Mutex<Connection>,
}

#[derive(Default)]
pub struct Entry {
    /// As it was first written.
    pub name: String,
    /// An Argon2id hash, as a PHC string.
    pub password: Option<String>,
    /// Tokens of an earlier generation are revoked.
    pub generation: u32,
}

impl Register {
    pub fn open(data: &Path) -> Result<Self, Error> {
        let path = data.join("accounts.db");
        files::create_empty(&path)?;
        let connection = Connection::open(&path).map_err(|cause| failure(&path, &cause))?;
        let register = Self { path, connection: connection.into() };
        match register.read(|db| db.pragma_query_value(None, "user_version", |row| row.get(0)))? {
            0 => register.write(|db| {
                db.execute_batch(SCHEMA)?;
                db.pragma_update(None, "user_version", FORMAT)
            })?,
            FORMAT => {}
            version => return Err(Error::TooNew { path: register.path, version: version.into() }),
        }
        Ok(register)
    }

    pub fn find(&self, account: Uuid) -> Result<Option<Entry>, Error> {
        self.read(|db| find(db, account))
    }

    pub fn has_lookalike(&self, name: &str) -> Result<bool, Error> {
        self.read(|db| has_lookalike(db, name))
    }

    /// Keeps a name from being signed up for, and answers with its generation.
    pub fn reserve(&self, account: Uuid, name: &str) -> Result<u32, Error> {
        self.write(|db| Ok(reserve(db, account, name)?.generation))
    }

    /// False if the name is taken, or looks like one that is.
    pub fn sign_up(&self, account: Uuid, name: &str, password: &str) -> Result<bool, Error> {
        self.write(|db| {
            let is_free = find(db, account)?.is_none() && !has_lookalike(db, name)?;
            if is_free {
                let entry = reserve(db, account, name)?;
                store(db, account, &Entry { password: Some(password.into()), ..entry })?;
            }
            Ok(is_free)
        })
    }

    /// Stores `after`, unless the entry has changed since `before` was read.
    pub fn replace(&self, account: Uuid, before: &Entry, after: &Entry) -> Result<bool, Error> {
        self.write(|db| {
            let now = reserve(db, account, &after.name)?;
            let is_same = (&now.password, now.generation) == (&before.password, before.generation);
            is_same.then(|| store(db, account, after)).transpose().map(|_| is_same)
        })
    }

    pub fn revoke(&self, account: Uuid, name: &str, with_password: bool) -> Result<(), Error> {
        self.write(|db| {
            let mut entry = reserve(db, account, name)?;
            entry.generation += 1;
            entry.password.take_if(|_| with_password);
            store(db, account, &entry)
        })
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        query(&self.connection.lock()).map_err(|cause| failure(&self.path, &cause))
    }

    fn write<T>(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let mut connection = self.connection.lock();
        let outcome =
            connection.transaction_with_behavior(TransactionBehavior::Immediate).and_then(
                |transaction| change(&transaction).and_then(|it| transaction.commit().map(|()| it)),
            );
        outcome.map_err(|cause| failure(&self.path, &cause))
    }
}

fn failure(path: &Path, cause: &rusqlite::Error) -> Error {
    Error::Accounts { place: path.display().to_string(), cause: cause.to_string() }
}

fn find(db: &Connection, account: Uuid) -> rusqlite::Result<Option<Entry>> {
    db.prepare_cached("SELECT name, password, generation FROM accounts WHERE id = ?")?
        .query_row([account.to_string()], |row| {
            Ok(Entry { name: row.get(0)?, password: row.get(1)?, generation: row.get(2)? })
        })
        .optional()
}

fn has_lookalike(db: &Connection, name: &str) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM lookalikes WHERE key IN (?, ?)")?.exists(lookalike_keys(name))
}

fn reserve(db: &Connection, account: Uuid, name: &str) -> rusqlite::Result<Entry> {
    db.execute("INSERT OR IGNORE INTO lookalikes VALUES (?), (?)", lookalike_keys(name))?;
    let row = (account.to_string(), name);
    db.execute("INSERT OR IGNORE INTO accounts (id, name) VALUES (?, ?)", row)?;
    find(db, account).map(Option::unwrap_or_default)
}

fn store(db: &Connection, account: Uuid, entry: &Entry) -> rusqlite::Result<()> {
    let row = (&entry.password, entry.generation, account.to_string());
    db.execute("UPDATE accounts SET password = ?, generation = ? WHERE id = ?", row).map(drop)
}
