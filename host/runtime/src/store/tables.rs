//! The save's tables, and the rows that are read from and written to them.

use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use roost_world::SavedEntity;
use rusqlite::{Connection, Transaction, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::problem::Problem;
use crate::kernel::{self, Entries, ModData, Scope};

/// Starts the `profile` column of an entry that is an account's.
const ACCOUNT: &str = "account:";

pub(super) const FORMAT_1: &str = "
    CREATE TABLE sessions (started INTEGER NOT NULL) STRICT;
    INSERT INTO sessions VALUES (0);
    CREATE TABLE storage (
        mod TEXT, profile TEXT, key TEXT, value BLOB NOT NULL, checksum INTEGER NOT NULL,
        PRIMARY KEY (mod, profile, key)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE rosters (id TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;
    CREATE TABLE entities (id TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;
";

/// A new save takes the same steps as an old one, so the two cannot come to differ.
pub(super) const FORMAT_2: &str = "
    DROP TABLE entities;
    CREATE TABLE entities (
        mod TEXT, number INTEGER, json TEXT NOT NULL, checksum INTEGER NOT NULL,
        PRIMARY KEY (mod, number)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE host_storage (
        mod TEXT, profile TEXT, key TEXT, value BLOB NOT NULL, checksum INTEGER NOT NULL,
        PRIMARY KEY (mod, profile, key)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE accounts (id TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;
    CREATE TABLE state (id TEXT PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL) STRICT;
";

type EntityRows = OrdMap<u64, Arc<SavedEntity>>;

pub(super) fn owners(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let all = "SELECT mod FROM storage UNION SELECT mod FROM host_storage \
               UNION SELECT mod FROM entities ORDER BY mod";
    connection.prepare(all)?.query_map([], |row| row.get(0))?.collect()
}

pub(super) fn read_mod(connection: &Connection, module: &str) -> Result<ModData, Problem> {
    Ok(ModData {
        storage: read_entries(connection, "storage", module)?,
        host_storage: read_entries(connection, "host_storage", module)?,
        entities: read_entities(connection, module)?,
    })
}

/// Costs what differs, since the two share all else.
pub(super) fn write_mod(
    transaction: &Transaction<'_>,
    module: &str,
    old: &ModData,
    new: &ModData,
) -> rusqlite::Result<()> {
    write_entries(transaction, "storage", module, &old.storage, &new.storage)?;
    write_entries(transaction, "host_storage", module, &old.host_storage, &new.host_storage)?;
    write_entities(transaction, module, &old.entities, &new.entities)
}

pub(super) fn parse_uuid(text: &str) -> Result<Uuid, Problem> {
    text.parse().map_err(|error| Problem::Corrupt(format!("an id is unreadable: {error}")))
}

/// SQLite checks its own structure, but would hand back a value with a flipped bit.
fn verify(stored: i64, computed: u64, what: impl FnOnce() -> String) -> Result<(), Problem> {
    match stored.cast_unsigned() == computed {
        true => Ok(()),
        false => Err(Problem::Corrupt(format!("{} does not match its checksum", what()))),
    }
}

pub(super) fn read_entries(
    connection: &Connection,
    table: &str,
    module: &str,
) -> Result<Entries, Problem> {
    let mut entries = Entries::default();
    let select = format!("SELECT profile, key, value, checksum FROM {table} WHERE mod = ?");
    let mut query = connection.prepare_cached(&select)?;
    let mut rows = query.query([module])?;
    while let Some(row) = rows.next()? {
        let (profile, key, value, checksum): (String, String, Vec<u8>, i64) = row.try_into()?;
        let scope = match profile.strip_prefix(ACCOUNT) {
            Some(account) => Scope::Account(parse_uuid(account)?),
            None if profile.is_empty() => Scope::Shared,
            None => Scope::Profile(parse_uuid(&profile)?),
        };
        let address = (scope, key.into());
        verify(checksum, kernel::checksum(&address, &value), || {
            format!("a value that {module} stored")
        })?;
        entries.set(address, value.into());
    }
    Ok(entries)
}

fn write_entries(
    transaction: &Transaction<'_>,
    table: &str,
    module: &str,
    old: &Entries,
    new: &Entries,
) -> rusqlite::Result<()> {
    let set = format!("INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?, ?)");
    let delete = format!("DELETE FROM {table} WHERE mod = ? AND profile = ? AND key = ?");
    let (mut set, mut delete) =
        (transaction.prepare_cached(&set)?, transaction.prepare_cached(&delete)?);
    let text = |scope| match scope {
        Scope::Shared => String::new(),
        Scope::Profile(id) => id.to_string(),
        Scope::Account(id) => format!("{ACCOUNT}{id}"),
    };
    for change in old.by_address().diff(new.by_address()) {
        match change {
            DiffItem::Add(address, value) | DiffItem::Update { new: (address, value), .. } => {
                let checksum = kernel::checksum(address, value).cast_signed();
                set.execute(params![module, text(address.0), &*address.1, &**value, checksum])?
            }
            DiffItem::Remove(address, _) => {
                delete.execute(params![module, text(address.0), &*address.1])?
            }
        };
    }
    Ok(())
}

fn read_entities(connection: &Connection, module: &str) -> Result<EntityRows, Problem> {
    let mut query =
        connection.prepare_cached("SELECT number, json, checksum FROM entities WHERE mod = ?")?;
    let (mut rows, mut entities) = (query.query([module])?, EntityRows::new());
    while let Some(row) = rows.next()? {
        let (number, json, checksum): (i64, String, i64) = row.try_into()?;
        let entity = decode("entities", &format!("{module}/{number}"), &json, checksum)?;
        entities.insert(number.cast_unsigned(), entity);
    }
    Ok(entities)
}

fn write_entities(
    transaction: &Transaction<'_>,
    module: &str,
    old: &EntityRows,
    new: &EntityRows,
) -> rusqlite::Result<()> {
    let mut set =
        transaction.prepare_cached("INSERT OR REPLACE INTO entities VALUES (?, ?, ?, ?)")?;
    let mut delete =
        transaction.prepare_cached("DELETE FROM entities WHERE mod = ? AND number = ?")?;
    for change in old.diff(new) {
        match change {
            DiffItem::Add(number, entity) | DiffItem::Update { new: (number, entity), .. } => {
                let (json, checksum) = encode(&format!("{module}/{number}"), entity)?;
                set.execute(params![module, number.cast_signed(), json, checksum])?
            }
            DiffItem::Remove(number, _) => delete.execute(params![module, number.cast_signed()])?,
        };
    }
    Ok(())
}

/// All rows of a table with the columns `id`, `json` and `checksum`.
pub(super) fn read_json<T: DeserializeOwned>(
    connection: &Connection,
    table: &str,
) -> Result<Vec<(String, T)>, Problem> {
    let mut query = connection.prepare(&format!("SELECT id, json, checksum FROM {table}"))?;
    let (mut rows, mut values) = (query.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let (id, json, checksum): (String, String, i64) = row.try_into()?;
        let value = decode(table, &id, &json, checksum)?;
        values.push((id, value));
    }
    Ok(values)
}

pub(super) fn write_json(
    transaction: &Transaction<'_>,
    table: &str,
    id: &str,
    value: &impl Serialize,
) -> rusqlite::Result<()> {
    let (json, checksum) = encode(id, value)?;
    let mut set =
        transaction.prepare_cached(&format!("INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)"))?;
    set.execute(params![id, json, checksum]).map(drop)
}

fn json_checksum(id: &str, json: &str) -> u64 {
    xxh3_64(id.as_bytes()) ^ xxh3_64(json.as_bytes())
}

fn encode(id: &str, value: &impl Serialize) -> rusqlite::Result<(String, i64)> {
    let json = serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    let checksum = json_checksum(id, &json).cast_signed();
    Ok((json, checksum))
}

fn decode<T: DeserializeOwned>(
    table: &str,
    id: &str,
    json: &str,
    checksum: i64,
) -> Result<T, Problem> {
    verify(checksum, json_checksum(id, json), || format!("a row of `{table}`"))?;
    serde_json::from_str(json).map_err(|error| Problem::Corrupt(format!("in `{table}`: {error}")))
}
