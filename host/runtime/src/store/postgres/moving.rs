//! Moving a save into a network as one zone, and one zone out of a network as a save.

use std::path::Path;

use super::connection::{Connection, Database, Failure};
use super::documents::{self, Change};
use super::feed::{self, Item};
use super::rows::{self, ListingWrites, NETWORK, Owners, Writes};
use super::{check_name, schema};
use crate::Error;
use crate::kernel::ModData;
use crate::store::Database as SaveFile;

/// Copies the save in a stopped server's data folder into a network, as a zone that has no data yet.
/// It is refused, and changes nothing, if the network has data of one of the save's players.
/// `changes` to the [`Documents`](super::Documents) are made in the same transaction.
pub fn import(
    folder: &Path,
    database: &Database,
    zone: &str,
    changes: &[Change],
) -> Result<(), Error> {
    check_name(zone).map_err(|problem| database.error(problem))?;
    let (file, saved) = SaveFile::open_whole(folder)?;
    let (mut owners, mut writes) = (Owners::new(zone), Writes::new());
    saved.rosters.iter().for_each(|(&account, roster)| owners.learn(account, roster));
    owners.add_rest(&mut writes, &saved);
    for (module, data) in &saved.mods {
        owners.add_mod(&mut writes, module, &ModData::default(), data);
    }
    let mut listings =
        ListingWrites { accounts: saved.all_accounts().collect(), ..Default::default() };
    for (&id, account) in &listings.accounts {
        listings
            .roles
            .extend(account.roles.iter().map(|(role, end)| ((id, role.clone()), (*end, true))));
    }
    listings.rosters = saved.rosters;
    let sessions = file.session_number.cast_signed();
    let mut claimed: Vec<_> = writes.keys().map(|key| key.owner.clone()).collect();
    claimed.dedup();
    claimed
        .extend(listings.rosters.keys().map(ToString::to_string).chain([rows::zone_owner(zone)]));

    database.once(async |db| {
        const CLASH: &str = "SELECT coalesce((SELECT name FROM roost.accounts WHERE id::text = it), it)
            FROM unnest($1::text[]) it WHERE EXISTS (SELECT FROM roost.data WHERE owner = it)
                OR it IN (SELECT account::text FROM roost.holdings h JOIN roost.zones z
                    ON (z.name, z.epoch) = (h.zone, h.epoch)) LIMIT 1";
        schema::migrate(db).await?;
        db.query("INSERT INTO roost.zones (name) VALUES ($1) ON CONFLICT DO NOTHING", &[&zone]).await?;
        // The lock keeps zones from taking a player until their data is there.
        db.script("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; LOCK roost.holdings IN SHARE MODE").await?;
        check_stopped(db, zone).await?;
        if let Some(clash) = db.query(CLASH, &[&claimed]).await?.first() {
            let whose = clash.get::<_, &str>(0).replace("zone:", "the zone ");
            let whose = if whose == NETWORK { "the keys that zones share" } else { &whose };
            return Err(Failure::Lasting(format!(
                "it already has data of {whose}, and two sets cannot be merged; import into a new database"
            )));
        }
                if let Some(key) = documents::swap(db, changes).await? {
            return Err(Failure::Lasting(format!("`{key}` has just been changed; try again")));
        }
        rows::write(db, &writes).await?;
        let changed = Item::Listings(listings.write(db).await?);
        feed::append(db, zone, vec![&changed]).await?;
        db.query("UPDATE roost.meta SET sessions = greatest(sessions, $1)", &[&sessions]).await?;
        db.script("COMMIT").await
    })
}

/// Makes a new save in `folder` of a stopped zone's data, and of every player's as it now stands.
pub fn export(folder: &Path, database: &Database, zone: &str) -> Result<(), Error> {
    let (saved, sessions) = database.once(async |db| {
        schema::migrate(db).await?;
        db.script("BEGIN ISOLATION LEVEL REPEATABLE READ").await?;
        check_stopped(db, zone).await?;
        let mut all = rows::read(db, Some(&[rows::zone_owner(zone)]), None).await?;
        all.extend(rows::read(db, None, None).await?);
        let listings = rows::read_listings(db, None).await?;
        let sessions = db.query("SELECT sessions FROM roost.meta", &[]).await?[0].get(0);
        Ok((rows::assemble(all, listings)?, sessions))
    })?;
    SaveFile::create_whole(folder, &saved, sessions)
}

async fn check_stopped(db: &mut Connection, zone: &str) -> Result<(), Failure> {
    let look = "SELECT expires > now() FROM roost.zones WHERE name = $1 FOR UPDATE";
    match db.query(look, &[&zone]).await?.first().map(|row| row.get(0)) {
        Some(false) => Ok(()),
        Some(true) => Err(Failure::Lasting(format!("the zone {zone} is running; stop it first"))),
        None => Err(Failure::Lasting(format!(
            "it has no zone called {zone}; `zones` at a console lists them"
        ))),
    }
}
