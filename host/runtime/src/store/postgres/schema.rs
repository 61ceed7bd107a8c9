//! The tables, which `docs/zones.md` describes. Roost makes and migrates them itself.

use super::connection::{Connection, Failure};

/// Each takes the schema from the version of its place to the next. None may ever change.
const MIGRATIONS: [&str; 1] = ["
    CREATE SCHEMA roost;
    CREATE TABLE roost.meta (version integer NOT NULL, sessions bigint NOT NULL);
    INSERT INTO roost.meta VALUES (0, 0);
    CREATE TABLE roost.zones (
        name text PRIMARY KEY,
        url text NOT NULL DEFAULT '',
        epoch bigint NOT NULL DEFAULT 0,
        expires timestamptz NOT NULL DEFAULT 'epoch',
        players integer NOT NULL DEFAULT 0,
        batches bigint NOT NULL DEFAULT 0,
        answers text NOT NULL DEFAULT '[]',
        fed bigint NOT NULL DEFAULT 0
    );
    CREATE TABLE roost.holdings (
        account uuid PRIMARY KEY, zone text, epoch bigint NOT NULL, is_playing boolean NOT NULL,
        bound_for text, handover text
    );
    CREATE TABLE roost.data (
        owner text COLLATE \"C\", mod text COLLATE \"C\", kind smallint, scope text COLLATE \"C\",
        key bytea, value bytea NOT NULL,
        PRIMARY KEY (owner, mod, kind, scope, key)
    );
    CREATE INDEX ON roost.data (mod, scope) WHERE kind = 0 AND scope <> '';
    CREATE TABLE roost.accounts (
        id uuid PRIMARY KEY, name text NOT NULL, first_seen bigint, last_seen bigint,
        is_operator boolean NOT NULL DEFAULT false, roster text
    );
    CREATE TABLE roost.roles (account uuid, role text, until bigint, PRIMARY KEY (account, role));
    CREATE TABLE roost.feed (
        zone text, number bigint, at timestamptz NOT NULL DEFAULT now(), items text NOT NULL,
        PRIMARY KEY (zone, number)
    );
    CREATE TABLE roost.documents (key text COLLATE \"C\" PRIMARY KEY, value text NOT NULL);
"];

/// Zones that start together take turns here. The number is "Rost" in ASCII.
const LOCK: &str = "BEGIN; SELECT pg_advisory_xact_lock(1383035764)";
const OLDEST_SERVER: i32 = 150_000;

pub(super) async fn migrate(db: &mut Connection) -> Result<(), Failure> {
    db.script(LOCK).await?;
    let look = "SELECT current_setting('server_version_num')::integer,
        EXISTS (SELECT FROM pg_tables WHERE schemaname = 'roost' AND tablename = 'meta')";
    let found = db.query(look, &[]).await?.remove(0);
    if found.get::<_, i32>(0) < OLDEST_SERVER {
        return Err(Failure::Lasting("zones need PostgreSQL 15 or later; upgrade it".into()));
    }
    let version = match found.get(1) {
        true => db.query("SELECT max(version) FROM roost.meta", &[]).await?[0].try_get(0)?,
        false => 0_i32,
    };
    let Some(steps) = MIGRATIONS.get(version as usize..) else {
        return Err(Failure::Lasting(format!(
            "its schema has version {version}, and this Roost knows up to {}; upgrade Roost",
            MIGRATIONS.len()
        )));
    };
    for step in steps {
        db.script(&format!("{step}; UPDATE roost.meta SET version = version + 1")).await?;
    }
    db.script("COMMIT").await
}
