//! Saves in format 1, which has one row for all of a mod's entities.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rusqlite::{Connection, Transaction};

use super::problem::{Problem, unusable};
use super::{numbered, tables};
use crate::kernel::ModData;

const COPY: &str = "roost-format-1.db";

pub(super) fn read_mods(
    connection: &Connection,
    mods: &[&str],
) -> Result<BTreeMap<String, ModData>, Problem> {
    let mut entities: BTreeMap<_, _> =
        tables::read_json(connection, "entities")?.into_iter().collect();
    let read = |&module: &&str| {
        let storage = tables::read_entries(connection, "storage", module)?;
        let entities = numbered(entities.remove(module).unwrap_or_default());
        Ok((module.to_owned(), ModData { storage, entities, ..ModData::default() }))
    };
    mods.iter().map(read).collect()
}

/// An earlier Roost cannot read the save once it is migrated, so the operator gets a way back.
pub(super) fn keep_a_copy(connection: &Connection, folder: &Path) -> Result<(), Problem> {
    let draft = folder.join(COPY).with_extension("db-new");
    fs::File::create(&draft).map_err(unusable)?;
    // As bytes, since a folder's name need not be Unicode.
    let name = std::path::absolute(&draft).map_err(unusable)?.into_os_string().into_encoded_bytes();
    connection.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
    fs::rename(draft, folder.join(COPY)).map_err(unusable)
}

/// Gives each entity a row, numbered as [`read_mods`] does. Mods that are absent are included.
pub(super) fn migrate(transaction: &Transaction<'_>) -> Result<(), Problem> {
    let snapshots = tables::read_json(transaction, "entities")?;
    transaction.execute_batch(tables::FORMAT_2)?;
    for (module, entities) in snapshots {
        let data = ModData { entities: numbered(entities), ..ModData::default() };
        tables::write_mod(transaction, &module, &ModData::default(), &data)?;
    }
    Ok(transaction.pragma_update(None, "user_version", 2)?)
}
