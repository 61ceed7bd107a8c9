//! The table `data`, and the accounts: how what a session keeps becomes rows, and back.

use std::collections::BTreeMap;
use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use roost_world::Roster;
use uuid::Uuid;

use super::connection::{Connection, Failure};
use crate::kernel::{ModData, Scope};
use crate::store::zone::{Listing, NETWORK_KEYS, Row};
use crate::store::{Account, Saved};

/// The owner of the keys that all zones share.
pub(super) const NETWORK: &str = "network";
/// So that no statement takes long, however much there is.
const ROWS_AT_ONCE: usize = 2000;
const BYTES_AT_ONCE: usize = 4 << 20;

/// The column `kind`.
pub(super) mod kind {
    pub const STORAGE: i16 = 0;
    pub const HOST_STORAGE: i16 = 1;
    pub const ENTITY: i16 = 2;
    pub const STATE: i16 = 3;
    /// An account's personas, for where they stood in one zone.
    pub const PLACES: i16 = 4;
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    /// An account's id, a zone as [`zone_owner`] has it, or [`NETWORK`].
    pub(super) owner: String,
    pub(super) module: String,
    pub(super) kind: i16,
    pub(super) scope: String,
    pub(super) key: Vec<u8>,
}

/// `None` deletes a row.
pub(super) type Writes = BTreeMap<Key, Option<Arc<[u8]>>>;

pub(super) fn zone_owner(zone: &str) -> String {
    format!("zone:{zone}")
}

pub(super) fn scope_text(scope: Scope) -> String {
    match scope {
        Scope::Shared => String::new(),
        Scope::Profile(id) => format!("profile:{id}"),
        Scope::Account(id) => format!("account:{id}"),
    }
}

pub(super) fn parse_scope(text: &str) -> Result<Scope, Failure> {
    match text.split_once(':').map(|(kind, id)| (kind, id.parse())) {
        None => Ok(Scope::Shared),
        Some(("profile", Ok(id))) => Ok(Scope::Profile(id)),
        Some(("account", Ok(id))) => Ok(Scope::Account(id)),
        _ => Err(damaged(text)),
    }
}

fn damaged(what: impl std::fmt::Debug) -> Failure {
    Failure::Lasting(format!("a row is damaged at {what:?}; restore the database from a backup"))
}

fn json(value: &impl serde::Serialize) -> Option<Arc<[u8]>> {
    Some(serde_json::to_vec(value).expect("plain data").into())
}

/// Decides whose each of a zone's rows is.
pub(super) struct Owners {
    zone: String,
    /// The account of each persona that has one. Guests' and bots' belong to the zone.
    by_persona: BTreeMap<Uuid, Uuid>,
}

impl Owners {
    pub(super) fn new(zone: &str) -> Self {
        Self { zone: zone_owner(zone), by_persona: BTreeMap::new() }
    }

    pub(super) fn learn(&mut self, account: Uuid, roster: &Roster) {
        self.by_persona.extend(roster.personas.iter().map(|persona| (persona.id, account)));
    }

    pub(super) fn key(&self, module: &str, of_the_host: bool, scope: Scope, key: &str) -> Key {
        let owner = match scope {
            Scope::Account(id) => id.to_string(),
            Scope::Profile(id) if let Some(account) = self.by_persona.get(&id) => {
                account.to_string()
            }
            Scope::Shared if of_the_host && key.starts_with(NETWORK_KEYS) => NETWORK.to_owned(),
            _ => self.zone.clone(),
        };
        let kind = if of_the_host { kind::HOST_STORAGE } else { kind::STORAGE };
        Key { owner, module: module.into(), kind, scope: scope_text(scope), key: key.into() }
    }

    fn own(&self, module: &str, kind: i16, key: impl ToString) -> Key {
        let (owner, key) = (self.zone.clone(), key.to_string().into());
        Key { owner, module: module.into(), kind, scope: String::new(), key }
    }

    /// Costs what differs, since the two share all else.
    pub(super) fn add_mod(&self, into: &mut Writes, module: &str, old: &ModData, new: &ModData) {
        for (of_the_host, old, new) in
            [(false, &old.storage, &new.storage), (true, &old.host_storage, &new.host_storage)]
        {
            into.extend(differences(old.by_address(), new.by_address()).map(
                |((scope, key), value)| {
                    (self.key(module, of_the_host, *scope, key), value.cloned())
                },
            ));
        }
        into.extend(differences(&old.entities, &new.entities).map(|(number, entity)| {
            (self.own(module, kind::ENTITY, number), entity.and_then(json))
        }));
    }

    /// All of a save that is the zone's own and no mod's.
    pub(super) fn add_rest(&self, into: &mut Writes, saved: &Saved) {
        into.extend(saved.state.iter().map(|(id, it)| (self.own("", kind::STATE, id), json(it))));
        into.extend(
            saved.rosters.iter().map(|(id, it)| (self.own("", kind::PLACES, id), json(it))),
        );
    }
}

fn differences<'a, K: Ord, V: PartialEq>(
    old: &'a OrdMap<K, V>,
    new: &'a OrdMap<K, V>,
) -> impl Iterator<Item = (&'a K, Option<&'a V>)> {
    old.diff(new).map(|change| match change {
        DiffItem::Add(key, value) | DiffItem::Update { new: (key, value), .. } => {
            (key, Some(value))
        }
        DiffItem::Remove(key, _) => (key, None),
    })
}

pub(super) async fn write(db: &mut Connection, writes: &Writes) -> Result<(), Failure> {
    const WRITE: &str = "
        WITH given AS (
            SELECT * FROM unnest($1::text[], $2::text[], $3::smallint[], $4::text[], $5::bytea[], $6::bytea[])
                AS given (owner, mod, kind, scope, key, value)
        ), deleted AS (
            DELETE FROM roost.data d USING given g WHERE g.value IS NULL
                AND (d.owner, d.mod, d.kind, d.scope, d.key) = (g.owner, g.mod, g.kind, g.scope, g.key)
        )
        INSERT INTO roost.data SELECT * FROM given WHERE value IS NOT NULL
            ON CONFLICT (owner, mod, kind, scope, key) DO UPDATE SET value = excluded.value";
    let mut rest = writes.iter().peekable();
    while rest.peek().is_some() {
        let (mut some, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rest.next_if(|_| some.len() < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE) {
            bytes += row.1.as_deref().map_or(0, <[u8]>::len);
            some.push(row);
        }
        let texts =
            |field: fn(&Key) -> &String| Vec::from_iter(some.iter().map(|(key, _)| field(key)));
        let (owners, mods, scopes) =
            (texts(|it| &it.owner), texts(|it| &it.module), texts(|it| &it.scope));
        let (kinds, keys): (Vec<_>, Vec<_>) = some.iter().map(|(it, _)| (it.kind, &it.key)).unzip();
        let values: Vec<_> = some.iter().map(|(_, value)| value.as_deref()).collect();
        db.query(WRITE, &[&owners, &mods, &kinds, &scopes, &keys, &values]).await?;
    }
    Ok(())
}

/// The rows of these owners, or with `None` of all but zones. With `mods`, only theirs and no mod's.
/// Call it in a transaction with one snapshot, since it reads a page at a time.
pub(super) async fn read(
    db: &mut Connection,
    owners: Option<&[String]>,
    mods: Option<&[String]>,
) -> Result<Vec<(Key, Vec<u8>)>, Failure> {
    const OF_SOME: &str = "DECLARE rows CURSOR FOR SELECT * FROM roost.data
        WHERE owner = ANY($1) AND ($2::text[] IS NULL OR mod = '' OR mod = ANY($2))";
    const OF_ALL: &str =
        "DECLARE rows CURSOR FOR SELECT * FROM roost.data WHERE owner NOT LIKE 'zone:%'";
    match owners {
        Some(owners) => db.query(OF_SOME, &[&owners, &mods]).await?,
        None => db.query(OF_ALL, &[]).await?,
    };
    let mut all = Vec::new();
    loop {
        let page = db.query("FETCH 2000 FROM rows", &[]).await?;
        all.extend(page.iter().map(|it| {
            let (owner, module, kind) = (it.get(0), it.get(1), it.get(2));
            (Key { owner, module, kind, scope: it.get(3), key: it.get(4) }, it.get(5))
        }));
        if page.len() < ROWS_AT_ONCE {
            return db.script("CLOSE rows").await.map(|()| all);
        }
    }
}

impl Key {
    /// For a row of storage.
    pub(super) fn with(self, value: Vec<u8>) -> Result<Row, Failure> {
        Ok(Row {
            of_the_host: self.kind == kind::HOST_STORAGE,
            scope: parse_scope(&self.scope)?,
            key: String::from_utf8(self.key).map_err(damaged)?.into(),
            module: self.module,
            value: value.into(),
        })
    }
}

/// A save of these rows and accounts.
pub(super) fn assemble(
    rows: Vec<(Key, Vec<u8>)>,
    listings: Vec<Listing>,
) -> Result<Saved, Failure> {
    let (mut saved, mut places) = (Saved::default(), BTreeMap::<Uuid, Roster>::new());
    for (key, value) in rows {
        let name = String::from_utf8_lossy(&key.key).into_owned();
        match key.kind {
            kind::STATE => _ = saved.state.insert(name, serde_json::from_slice(&value)?),
            kind::PLACES => {
                places.insert(name.parse().map_err(damaged)?, serde_json::from_slice(&value)?);
            }
            kind::ENTITY => {
                let entities = &mut saved.mods.entry(key.module).or_default().entities;
                entities.insert(name.parse().map_err(damaged)?, serde_json::from_slice(&value)?);
            }
            _ => {
                let Row { module, of_the_host, scope, key, value } = key.with(value)?;
                saved
                    .mods
                    .entry(module)
                    .or_default()
                    .entries_mut(of_the_host)
                    .set((scope, key), value);
            }
        }
    }
    for Listing { id, account, mut roster } in listings {
        let here = places.remove(&id).unwrap_or_default().personas;
        for persona in &mut roster.personas {
            persona.place = here.iter().find(|it| it.id == persona.id).and_then(|it| it.place);
        }
        saved.accounts.insert(id, account);
        saved.rosters.extend((!roster.personas.is_empty()).then_some((id, roster)));
    }
    Ok(saved)
}

/// Those of these accounts that are known, or with `None` all.
pub(super) async fn read_listings(
    db: &mut Connection,
    ids: Option<&[Uuid]>,
) -> Result<Vec<Listing>, Failure> {
    macro_rules! select {
        ($which:literal) => {
            concat!(
                "SELECT id, name, first_seen, last_seen, is_operator, roster,
                    (SELECT json_object_agg(role, until)::text FROM roost.roles WHERE account = id)
                FROM roost.accounts ",
                $which
            )
        };
    }
    let rows = match ids {
        Some(ids) => db.query(select!("WHERE id = ANY($1)"), &[&ids]).await?,
        None => {
            let mut all: Vec<tokio_postgres::Row> = Vec::new();
            loop {
                let after = all.last().map_or(Uuid::nil(), |row| row.get(0));
                let page =
                    db.query(select!("WHERE id > $1 ORDER BY id LIMIT 10000"), &[&after]).await?;
                if page.is_empty() {
                    break all;
                }
                all.extend(page);
            }
        }
    };
    let listing = |row: &tokio_postgres::Row| {
        let time = |column| row.get::<_, Option<i64>>(column).map(i64::cast_unsigned);
        let text = |column| row.get::<_, Option<&str>>(column);
        let roles = text(6).map(serde_json::from_str).transpose()?.unwrap_or_default();
        let roster = text(5).map(serde_json::from_str).transpose()?.unwrap_or_default();
        let account = Account {
            name: row.get(1),
            seen: time(2).zip(time(3)),
            is_operator: row.get(4),
            roles,
        };
        Ok(Listing { id: row.get(0), account, roster })
    };
    rows.iter().map(listing).collect()
}

/// Changes to what all zones know of accounts.
#[derive(Default)]
pub(super) struct ListingWrites {
    /// Their roles are not written from here, since any zone may change those.
    pub(super) accounts: BTreeMap<Uuid, Account>,
    pub(super) rosters: BTreeMap<Uuid, Roster>,
    /// By account and role: when it ends, and whether it is given or taken.
    pub(super) roles: BTreeMap<(Uuid, String), (Option<u64>, bool)>,
}

impl ListingWrites {
    pub(super) fn is_empty(&self) -> bool {
        self.accounts.is_empty() && self.rosters.is_empty() && self.roles.is_empty()
    }

    /// Answers with the accounts that are no longer as they were.
    pub(super) async fn write(&self, db: &mut Connection) -> Result<Vec<Uuid>, Failure> {
        const ACCOUNTS: &str = "INSERT INTO roost.accounts AS a
            SELECT * FROM unnest($1::uuid[], $2::text[], $3::bigint[], $4::bigint[], $5::boolean[])
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, is_operator = excluded.is_operator,
                first_seen = least(a.first_seen, excluded.first_seen), last_seen = excluded.last_seen
            WHERE excluded.last_seen > coalesce(a.last_seen, -1) RETURNING id";
        const ROSTERS: &str = "UPDATE roost.accounts a SET roster = given.roster
            FROM unnest($1::uuid[], $2::text[]) AS given (id, roster)
            WHERE a.id = given.id AND a.roster IS DISTINCT FROM given.roster RETURNING a.id";
        // A role that has ended is taken only if no zone has given it anew.
        const ROLES: &str = "WITH given AS (
                SELECT * FROM unnest($1::uuid[], $2::text[], $3::bigint[], $4::boolean[])
                    AS given (account, role, until, is_given)
            ), taken AS (
                DELETE FROM roost.roles r USING given g WHERE NOT is_given
                    AND (r.account, r.role) = (g.account, g.role) AND r.until IS NOT DISTINCT FROM g.until
            )
            INSERT INTO roost.roles SELECT account, role, until FROM given WHERE is_given
                ON CONFLICT (account, role) DO UPDATE SET until = excluded.until";
        let signed = |time: u64| i64::try_from(time).unwrap_or(i64::MAX);
        let mut changed = Vec::new();
        for some in Vec::from_iter(&self.accounts).chunks(ROWS_AT_ONCE) {
            let (ids, names, first, last, operators): (Vec<Uuid>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
                some.iter()
                    .map(|(id, it)| {
                        let (first, last) =
                            it.seen.map(|(first, last)| (signed(first), signed(last))).unzip();
                        (**id, it.name.replace('\0', ""), first, last, it.is_operator)
                    })
                    .collect();
            changed.extend(db.query(ACCOUNTS, &[&ids, &names, &first, &last, &operators]).await?);
        }
        for some in Vec::from_iter(&self.rosters).chunks(ROWS_AT_ONCE) {
            let without_places = |roster: &Roster| {
                let mut roster = roster.clone();
                roster.personas.iter_mut().for_each(|persona| persona.place = None);
                serde_json::to_string(&roster).expect("plain data")
            };
            let (ids, texts): (Vec<Uuid>, Vec<_>) =
                some.iter().map(|(id, it)| (**id, without_places(it))).unzip();
            changed.extend(db.query(ROSTERS, &[&ids, &texts]).await?);
        }
        let (ids, roles, ends, given): (Vec<Uuid>, Vec<&String>, Vec<_>, Vec<bool>) = self
            .roles
            .iter()
            .map(|((id, role), (end, given))| (*id, role, end.map(signed), *given))
            .collect();
        if !ids.is_empty() {
            db.query(ROLES, &[&ids, &roles, &ends, &given]).await?;
        }
        Ok(changed.iter().map(|row| row.get(0)).chain(ids).collect())
    }
}
