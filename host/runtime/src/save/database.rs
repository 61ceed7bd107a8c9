//! The save file. docs/saves.md describes its format.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use imbl::ordmap::DiffItem;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::Saved;
use crate::Error;
use crate::state::storage::{self, Shelf};

const FILE: &str = "roost.db";
/// SQLite's own exclusive mode would also keep out a backup, so the lock is a file beside it.
const LOCK: &str = "roost.lock";
/// "Rost" in ASCII.
const APPLICATION_ID: i32 = 0x526f_7374;
const VERSION: i32 = 1;

const SCHEMA: &str = "
    CREATE TABLE sessions (started INTEGER NOT NULL) STRICT;
    INSERT INTO sessions VALUES (0);
    CREATE TABLE storage (
        mod TEXT, profile TEXT, key TEXT, value BLOB NOT NULL, checksum INTEGER NOT NULL,
        PRIMARY KEY (mod, profile, key)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE rosters (id TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;
    CREATE TABLE entities (id TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;
";

pub(crate) struct Database {
    connection: Connection,
    pub(super) path: PathBuf,
    /// Each mod's storage as the file has it. The next write is the difference from this.
    written: BTreeMap<String, Shelf>,
    /// Counts this session among those that the save has seen, from 1.
    pub(crate) session_number: u64,
    _lock: Lock,
}

struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the file.
        let _ = self.0.unlock();
    }
}

enum Problem {
    Corrupt(String),
    Other(String),
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{
            CannotOpen, DatabaseBusy, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure,
        };
        match error.sqlite_error_code() {
            Some(DatabaseBusy) => {
                Self::Other("another process is writing to it; stop that one first".into())
            }
            Some(CannotOpen | DiskFull | PermissionDenied | ReadOnly | SystemIoFailure) => {
                Self::Other(format!(
                    "{error}; check the folder's permissions and the space on its disk"
                ))
            }
            _ => Self::Corrupt(error.to_string()),
        }
    }
}

impl Database {
    /// Opens or creates the save in `folder`, and reads what belongs to `mods`. A save that cannot
    /// be used is only ever opened for reading.
    pub(crate) fn open(folder: &Path, mods: &[&str]) -> Result<(Self, Saved), Error> {
        let path = folder.join(FILE);
        Self::open_checked(folder, &path, mods).map_err(|problem| {
            let problem = match problem {
                Problem::Corrupt(how) => format!("it is corrupt ({how}); restore it from a backup, or move it away to start afresh"),
                Problem::Other(problem) => problem,
            };
            Error::Save { path, problem }
        })
    }

    fn open_checked(folder: &Path, path: &Path, mods: &[&str]) -> Result<(Self, Saved), Problem> {
        let lock = lock(folder)?;
        match path.metadata().map(|file| file.len()) {
            // SQLite would take it for a new database, and delete the log beside it.
            Ok(0) => return Err(Problem::Corrupt("the file is empty".into())),
            Err(error) if error.kind() == ErrorKind::NotFound => create(path)?,
            _ => {}
        }
        let saved =
            read(&Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?, mods)?;
        let mut connection = Connection::open(path)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        let transaction = connection.transaction()?;
        let count = "UPDATE sessions SET started = started + 1 RETURNING started";
        let session_number =
            transaction.query_row(count, [], |row| row.get::<_, i64>(0))?.cast_unsigned();
        transaction.commit()?;
        let written = saved.storage.clone();
        Ok((
            Self { connection, path: path.to_owned(), written, session_number, _lock: lock },
            saved,
        ))
    }

    /// Writes all of `changes` or none.
    pub(super) fn write(&mut self, changes: &Saved) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        for (module, shelf) in &changes.storage {
            write_storage(
                &transaction,
                module,
                self.written.get(module).unwrap_or(&Shelf::default()),
                shelf,
            )?;
        }
        for (account, roster) in &changes.rosters {
            write_json(&transaction, "rosters", &account.to_string(), roster)?;
        }
        for (module, entities) in &changes.entities {
            write_json(&transaction, "entities", module, entities)?;
        }
        transaction.commit()?;
        self.written.extend(changes.storage.clone());
        Ok(())
    }

    /// Copies the newest commits from SQLite's log into the file itself. SQLite drops a damaged log
    /// without a word, so no commit is left in there alone.
    pub(super) fn consolidate(&self) {
        // If this fails they are still in the log, which is as safe as it was.
        let _ = self.connection.pragma_update(None, "wal_checkpoint", "PASSIVE");
    }
}

/// The file gets its name only when it is whole, so any save without tables is a damaged one.
fn create(path: &Path) -> Result<(), Problem> {
    if path.with_extension("db-wal").exists() {
        return Err(Problem::Other(format!(
            "it is missing, but {FILE}-wal is there; put it back, or delete that to start afresh"
        )));
    }
    let draft = path.with_extension("db-new");
    File::create(&draft).map_err(unusable)?;
    let connection = Connection::open(&draft)?;
    connection.pragma_update(None, "journal_mode", "OFF")?;
    connection.execute_batch(SCHEMA)?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", VERSION)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    fs::rename(draft, path).map_err(unusable)
}

fn unusable(error: std::io::Error) -> Problem {
    Problem::Other(format!("{error}; choose a data folder that can be written"))
}

fn lock(folder: &Path) -> Result<Lock, Problem> {
    fs::create_dir_all(folder).map_err(unusable)?;
    let file =
        File::options().create(true).append(true).open(folder.join(LOCK)).map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(Lock(file)),
        Err(TryLockError::WouldBlock) => Err(Problem::Other(
            "it is in use by another process; stop that one, or choose another data folder".into(),
        )),
        Err(TryLockError::Error(error)) => Err(unusable(error)),
    }
}

fn read(connection: &Connection, mods: &[&str]) -> Result<Saved, Problem> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, VERSION) => {}
        (APPLICATION_ID, newer) if newer > VERSION => {
            return Err(Problem::Other(format!(
                "a newer Roost wrote it, in format {newer}, and this one reads format {VERSION}; upgrade Roost"
            )));
        }
        _ => {
            return Err(Problem::Other(
                "it is not a Roost save; choose another data folder".into(),
            ));
        }
    }
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(Problem::Corrupt(verdict.replace('\n', " ")));
    }
    let mut saved = Saved::default();
    for &module in mods {
        saved.storage.insert(module.to_owned(), read_storage(connection, module)?);
    }
    saved.entities =
        read_json(connection, "entities", |module| mods.contains(&module))?.into_iter().collect();
    for (account, roster) in read_json(connection, "rosters", |_| true)? {
        saved.rosters.insert(parse_uuid(&account)?, roster);
    }
    Ok(saved)
}

fn parse_uuid(text: &str) -> Result<Uuid, Problem> {
    text.parse().map_err(|error| Problem::Corrupt(format!("an id is unreadable: {error}")))
}

/// SQLite checks its own structure, but would hand back a value with a flipped bit.
fn verify(stored: i64, computed: u64, what: impl FnOnce() -> String) -> Result<(), Problem> {
    match stored.cast_unsigned() == computed {
        true => Ok(()),
        false => Err(Problem::Corrupt(format!("{} does not match its checksum", what()))),
    }
}

fn read_storage(connection: &Connection, module: &str) -> Result<Shelf, Problem> {
    let mut shelf = Shelf::default();
    let mut query = connection
        .prepare_cached("SELECT profile, key, value, checksum FROM storage WHERE mod = ?")?;
    let mut rows = query.query([module])?;
    while let Some(row) = rows.next()? {
        let (profile, key, value, checksum): (String, String, Vec<u8>, i64) = row.try_into()?;
        let profile = (!profile.is_empty()).then(|| parse_uuid(&profile)).transpose()?;
        let address = (profile, key.into());
        verify(checksum, storage::digest(&address, &value), || {
            format!("a value that {module} stored")
        })?;
        shelf.set(address, value.into());
    }
    Ok(shelf)
}

fn write_storage(
    transaction: &Transaction<'_>,
    module: &str,
    old: &Shelf,
    new: &Shelf,
) -> rusqlite::Result<()> {
    let mut set =
        transaction.prepare_cached("INSERT OR REPLACE INTO storage VALUES (?, ?, ?, ?, ?)")?;
    let mut delete = transaction
        .prepare_cached("DELETE FROM storage WHERE mod = ? AND profile = ? AND key = ?")?;
    let text = |profile: Option<Uuid>| profile.map(|id| id.to_string()).unwrap_or_default();
    for change in old.entries().diff(new.entries()) {
        match change {
            DiffItem::Add(address, value) | DiffItem::Update { new: (address, value), .. } => {
                let checksum = storage::digest(address, value).cast_signed();
                set.execute(params![module, text(address.0), &*address.1, &**value, checksum])?
            }
            DiffItem::Remove(address, _) => {
                delete.execute(params![module, text(address.0), &*address.1])?
            }
        };
    }
    Ok(())
}

fn read_json<T: DeserializeOwned>(
    connection: &Connection,
    table: &str,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, T)>, Problem> {
    let mut query = connection.prepare(&format!("SELECT id, json, checksum FROM {table}"))?;
    let mut rows = query.query([])?;
    let mut values = Vec::new();
    while let Some(row) = rows.next()? {
        let (id, json, checksum): (String, String, i64) = row.try_into()?;
        verify(checksum, json_checksum(&id, &json), || format!("a row of `{table}`"))?;
        if wanted(&id) {
            let value = serde_json::from_str(&json);
            values.push((
                id,
                value.map_err(|error| Problem::Corrupt(format!("in `{table}`: {error}")))?,
            ));
        }
    }
    Ok(values)
}

fn json_checksum(id: &str, json: &str) -> u64 {
    xxh3_64(id.as_bytes()) ^ xxh3_64(json.as_bytes())
}

fn write_json(
    transaction: &Transaction<'_>,
    table: &str,
    id: &str,
    value: &impl Serialize,
) -> rusqlite::Result<()> {
    let json = serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    let mut set =
        transaction.prepare_cached(&format!("INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)"))?;
    set.execute(params![id, json, json_checksum(id, &json).cast_signed()]).map(drop)
}
