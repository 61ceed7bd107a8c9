//! Answering what a mod asks of the whole network.

use super::connection::{Connection, Failure};
use super::rows::{NETWORK, parse_scope, scope_text};
use crate::store::zone::{Answer, MOST_NETWORK_KEYS, NETWORK_KEYS, Question};

/// A swap must be asked within a transaction.
pub(super) async fn answer(db: &mut Connection, question: &Question) -> Result<Answer, Failure> {
    const WHEREABOUTS: &str =
        "SELECT zone FROM roost.holdings h JOIN roost.zones z ON z.name = h.zone
        WHERE account = $1 AND is_playing AND h.epoch = z.epoch AND expires > now()";
    const OWNERS: &str = "SELECT DISTINCT scope FROM roost.data
        WHERE mod = $1 AND kind = 0 AND scope <> '' AND scope >= $2 AND scope < split_part($2, ':', 1) || ';'
            AND owner NOT LIKE 'zone:%' ORDER BY scope LIMIT $3";
    Ok(match question {
        Question::Whereabouts(account) => {
            Answer::Zone(db.query(WHEREABOUTS, &[account]).await?.first().map(|row| row.get(0)))
        }
        Question::Owners { module, from, limit } => {
            let found = db.query(OWNERS, &[module, &scope_text(*from), &i64::from(*limit)]).await?;
            let scopes = found.iter().map(|row| parse_scope(row.get(0)));
            Answer::Owners(scopes.filter_map(|scope| scope.ok()?.id()).collect())
        }
        Question::Key { module, key } => Answer::Value(value_of(db, module, key).await?),
        Question::Swap { module, key, expected, value } => {
            swap(db, module, key, expected, value).await?
        }
        Question::Room(_) => unreachable!("only that zone can say"),
    })
}

fn stored(key: &str) -> Vec<u8> {
    format!("{NETWORK_KEYS}{key}").into()
}

async fn value_of(
    db: &mut Connection,
    module: &str,
    key: &str,
) -> Result<Option<Vec<u8>>, Failure> {
    const VALUE: &str =
        "SELECT value FROM roost.data WHERE (owner, mod, kind, scope, key) = ($1, $2, 1, '', $3)";
    Ok(db.query(VALUE, &[&NETWORK, &module, &stored(key)]).await?.first().map(|row| row.get(0)))
}

async fn swap(
    db: &mut Connection,
    module: &str,
    key: &str,
    expected: &Option<Vec<u8>>,
    value: &Option<Vec<u8>>,
) -> Result<Answer, Failure> {
    const COUNT: &str = "SELECT count(*) FROM roost.data WHERE owner = $1 AND mod = $2";
    // A key that is not there yet has no row to lock.
    db.query("SELECT pg_advisory_xact_lock(1383035764, hashtext($1))", &[&module]).await?;
    if value_of(db, module, key).await? != *expected {
        return Ok(Answer::No);
    } else if expected.is_none()
        && db.query(COUNT, &[&NETWORK, &module]).await?[0].get::<_, i64>(0)
            >= MOST_NETWORK_KEYS as i64
    {
        return Ok(Answer::Full);
    }
    let (owner, kind) = (NETWORK.into(), super::rows::kind::HOST_STORAGE);
    let key = super::rows::Key {
        owner,
        module: module.into(),
        kind,
        scope: String::new(),
        key: stored(key),
    };
    super::rows::write(db, &[(key, value.as_deref().map(Into::into))].into()).await?;
    Ok(Answer::Yes)
}
