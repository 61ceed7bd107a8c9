//! The books. A payment between two holders touches no key that others' payments do, so two of them
//! never conflict.

use roost_sdk::prelude::*;
use roost_sdk::storage::Store;

use crate::economy::{Entry, Holder, Money, Standing};

/// Entries that each holder's history keeps.
const HISTORY: u64 = 20;

/// An [`Entry`] as it is stored.
#[derive(Serialize, Deserialize)]
struct Line {
    at: u64,
    received: bool,
    amount: u64,
    currency: String,
    other: Option<String>,
    by: String,
    note: String,
}

fn check_name(text: &str, what: &str, longest: usize) -> Result {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if !(1..=longest).contains(&text.len()) || !text.chars().all(is_allowed) {
        decline!("That is no {what}: use up to {longest} lowercase letters, digits and `-`.");
    }
    Ok(())
}

fn check_currency(currency: &str) -> Result {
    check_name(currency, "currency", 32)
}

/// An account's id has no colon, and a mod's has one.
fn name_of(holder: &Holder) -> Result<String> {
    match holder {
        Holder::Account(id) => Ok(UserId::from(*id).to_string()),
        Holder::Module(id) => {
            let (author, name) = id.split_once(':').unwrap_or_default();
            [author, name]
                .into_iter()
                .try_for_each(|part| check_name(part, "part of a mod's id", 64))?;
            Ok(id.clone())
        }
    }
}

fn holder_named(name: &str) -> Holder {
    name.parse::<UserId>()
        .map_or_else(|_| Holder::Module(name.to_owned()), |id| Holder::Account(id.into()))
}

/// Where one holder's keys are, and what they start with.
fn place_of(holder: &Holder) -> Result<(Store, String)> {
    Ok(match holder {
        Holder::Account(id) => (storage::account((*id).into()), String::new()),
        Holder::Module(_) => (storage::shared(), format!("mod/{}/", name_of(holder)?)),
    })
}

/// These keys sort from the richest down.
fn rank_key(currency: &str, balance: u64, holder: &str) -> String {
    format!("rank/{currency}/{:020}/{holder}", u64::MAX - balance)
}

pub fn balance(holder: &Holder, currency: &str) -> Result<u64> {
    check_currency(currency)?;
    let (store, prefix) = place_of(holder)?;
    Ok(store.get(&format!("{prefix}balance/{currency}"))?.unwrap_or(0))
}

pub fn supply(currency: &str) -> Result<u64> {
    check_currency(currency)?;
    Ok(storage::shared().get(&format!("supply/{currency}"))?.unwrap_or(0))
}

/// With no payer the money is minted, and with no payee it is burnt.
pub fn pay(
    payer: Option<&Holder>,
    payee: Option<&Holder>,
    money: &Money,
    by: &str,
    note: &str,
) -> Result {
    let Money { amount, currency } = money;
    check_currency(currency)?;
    if let Some(Holder::Account(id)) = payee
        && accounts::get((*id).into()).is_none()
    {
        decline!("There is no such account.");
    } else if *amount == 0 {
        return Ok(());
    }
    let at = clock::now().duration_since(std::time::UNIX_EPOCH)?.as_millis() as u64;
    let line = |received, other: Option<&Holder>| -> Result<Line> {
        let (other, currency) = (other.map(name_of).transpose()?, currency.clone());
        Ok(Line {
            at,
            received,
            amount: *amount,
            currency,
            other,
            by: by.into(),
            note: note.into(),
        })
    };
    let supply_key = format!("supply/{currency}");
    match payer {
        Some(payer) => post(payer, &line(false, payee)?)?,

        None => match supply(currency)?.checked_add(*amount) {
            Some(total) => storage::shared().set(&supply_key, &total)?,
            None => decline!("There cannot be that many {currency}."),
        },
    }
    match payee {
        Some(payee) => post(payee, &line(true, payer)?),
        // It may have been minted in another zone.
        None => storage::shared().set(&supply_key, &supply(currency)?.saturating_sub(*amount)),
    }
}

/// Changes one holder's balance, rank and history.
fn post(holder: &Holder, line: &Line) -> Result {
    let (Line { amount, currency, .. }, (store, prefix)) = (line, place_of(holder)?);
    let (before, name) = (balance(holder, currency)?, name_of(holder)?);
    let after = match (line.received, before.checked_sub(*amount), holder) {
        (true, ..) => before.checked_add(*amount).context("no one can hold that much")?,
        (false, Some(left), _) => left,
        (false, None, Holder::Account(_)) => decline!("You have only {before} {currency}."),
        (false, None, Holder::Module(id)) => decline!("{id} has only {before} {currency}."),
    };
    store.set(&format!("{prefix}balance/{currency}"), &after)?;
    // Their balance may have changed in another zone since it was ranked in this one.
    let ranked = format!("ranked/{currency}/{name}");
    let old_rank = rank_key(currency, storage::shared().get(&ranked)?.unwrap_or(before), &name);
    storage::shared().delete(&old_rank)?;
    storage::shared().set(&ranked, &after)?;
    storage::shared().set(&rank_key(currency, after, &name), &after)?;

    let count: u64 = store.get(&format!("{prefix}entries"))?.unwrap_or(0);
    store.set(&format!("{prefix}history/{}", count % HISTORY), line)?;
    store.set(&format!("{prefix}entries"), &(count + 1))
}

pub fn history(holder: &Holder, most: u64) -> Result<Vec<Entry>> {
    let (store, prefix) = place_of(holder)?;
    let count: u64 = store.get(&format!("{prefix}entries"))?.unwrap_or(0);
    let entry = |number: u64| {
        let line = store.get(&format!("{prefix}history/{}", number % HISTORY))?;
        let Line { at, received, amount, currency, other, by, note } =
            line.context("the history has a gap")?;
        let other = other.as_deref().map(holder_named);
        Ok(Entry { at, received, money: Money { amount, currency }, other, by, note })
    };
    (count.saturating_sub(most.min(HISTORY))..count).rev().map(entry).collect()
}

pub fn richest(currency: &str, after: Option<&Standing>, count: usize) -> Result<Vec<Standing>> {
    check_currency(currency)?;
    let mut ranks = storage::shared().range(&format!("rank/{currency}/"));
    if let Some(last) = after {
        ranks = ranks.after(&rank_key(currency, last.balance, &name_of(&last.holder)?));
    }
    let standing = |(key, balance): (String, u64)| Standing {
        holder: holder_named(key.rsplit('/').next().unwrap_or_default()),
        balance,
    };
    ranks.take(count).map(|rank| rank.map(standing)).collect()
}
