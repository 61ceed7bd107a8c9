//! How mail is stored. A value is one byte that counts its failures, and then the payload.

use std::sync::Arc;

use uuid::Uuid;

use crate::kernel::{Address, Entries, Scope};

/// In the account's scope. A key goes on with its place in the inbox, and a stamp that no other has.
const INBOX: &str = "mail/inbox/";
/// In the shared scope. A key goes on with the account and the rest of its key in the inbox.
const ASIDE: &str = "mail/aside/";

/// In the shared scope of a zone, for someone who is not there. A key goes on with its place in the outbox,
/// the account and a stamp.
const OUTBOX: &str = "mail/outbox/";

/// The number after that of the last entry with this prefix.
fn next_place(entries: &Entries, scope: Scope, prefix: &str) -> u64 {
    let last = entries.descending(scope, prefix, None).next();
    let last =
        last.and_then(|((_, key), _)| key[prefix.len()..].split('/').next()?.parse::<u64>().ok());
    last.map_or(0, |last| last + 1)
}

pub(super) fn next_outgoing(
    entries: &Entries,
    account: Uuid,
    stamp: Uuid,
    payload: &[u8],
) -> (Address, Arc<[u8]>) {
    let place = next_place(entries, Scope::Shared, OUTBOX);
    let key = format!("{OUTBOX}{place:020}/{account}/{}", stamp.simple());
    ((Scope::Shared, key.into()), [&[0], payload].concat().into())
}

/// The oldest mail in the outbox: its address there, whom it is for, and its key in their inbox at `place`.
pub(super) fn oldest_outgoing(entries: &Entries, place: u64) -> Option<(Address, Uuid, String)> {
    let (address, _) = entries.ascending(Scope::Shared, OUTBOX, None).next()?;
    let mut parts = address.1[OUTBOX.len()..].split('/').skip(1);
    Some((
        address.clone(),
        parts.next()?.parse().ok()?,
        format!("{INBOX}{place:020}/{}", parts.next()?),
    ))
}

pub(super) fn next_entry(
    entries: &Entries,
    account: Uuid,
    stamp: Uuid,
    payload: &[u8],
) -> (Address, Arc<[u8]>) {
    let scope = Scope::Account(account);
    let key = format!("{INBOX}{:020}/{}", next_place(entries, scope, INBOX), stamp.simple());
    ((scope, key.into()), [&[0], payload].concat().into())
}

/// Its address and payload.
pub(super) fn oldest(entries: &Entries, account: Uuid) -> Option<(&Address, &[u8])> {
    let (address, value) = entries.ascending(Scope::Account(account), INBOX, None).next()?;
    Some((address, value.get(1..)?))
}

/// `None` if the mail is not there.
pub(super) fn failures(entries: &Entries, address: &Address) -> Option<u8> {
    entries.by_address().get(address)?.first().copied()
}

fn refile(entries: &mut Entries, from: &Address, to: Address, failures: u8) {
    if let Some(payload) = entries.by_address().get(from).and_then(|value| value.get(1..)) {
        let value = [&[failures], payload].concat();
        entries.delete(from);
        entries.set(to, value.into());
    }
}

pub(super) fn set_failures(entries: &mut Entries, address: &Address, failures: u8) {
    refile(entries, address, address.clone(), failures);
}

pub(super) fn set_aside(entries: &mut Entries, address @ (scope, key): &Address) {
    let key = format!("{ASIDE}{}/{}", scope.id().unwrap_or_default(), &key[INBOX.len()..]);
    refile(entries, address, (Scope::Shared, key.into()), 0);
}

/// One piece of mail that was set aside.
pub(super) struct SetAside {
    pub(super) address: Address,
    pub(super) account: Uuid,
    pub(super) payload: Vec<u8>,
    key_in_inbox: String,
}

pub(super) fn all_set_aside(entries: &Entries) -> impl Iterator<Item = SetAside> {
    entries.ascending(Scope::Shared, ASIDE, None).filter_map(|(address, value)| {
        let (account, rest) = address.1[ASIDE.len()..].split_once('/')?;
        let (account, payload) = (account.parse().ok()?, value.get(1..)?.to_vec());
        Some(SetAside {
            address: address.clone(),
            account,
            payload,
            key_in_inbox: format!("{INBOX}{rest}"),
        })
    })
}

pub(super) fn put_back(entries: &mut Entries, mail: &SetAside) {
    refile(
        entries,
        &mail.address,
        (Scope::Account(mail.account), mail.key_in_inbox.as_str().into()),
        0,
    );
}
