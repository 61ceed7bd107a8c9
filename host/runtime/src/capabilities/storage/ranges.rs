//! Reading many keys at once. Each page costs what it holds, however much is stored.

use std::collections::BTreeSet;
use std::sync::Arc;

use uuid::Uuid;

use crate::bindings::wit;
use crate::bindings::wit::stores::{OwnerKind, Page, Query};
use crate::capabilities::Guest;
use crate::capabilities::import::Import;
use crate::kernel::{Address, Entries, Scope, price};

const PAGE: usize = 1024;
const PAGE_BYTES: usize = 1 << 20;

/// `None` for a prefix that is longer than any key.
fn entries<'a>(
    import: &'a mut Import<'_>,
    scope: Scope,
    prefix: &str,
    after: Option<&str>,
) -> Option<&'a Entries> {
    import.charge(price::STORAGE + price::each(prefix.len() + after.map_or(0, str::len), 2));
    import.check_key(prefix).ok()?;
    Some(import.game.core.kernel.stored_under(import.half, Some((scope, prefix))))
}

pub(super) fn keys(
    import: &mut Import<'_>,
    scope: Scope,
    prefix: &str,
    after: Option<&str>,
) -> Vec<String> {
    let keys = entries(import, scope, prefix, after)
        .into_iter()
        .flat_map(|it| it.keys(scope, prefix, after));
    let keys: Vec<String> = keys.take(PAGE).map(str::to_owned).collect();
    let bytes: usize = keys.iter().map(String::len).sum();
    import.charge(price::each(bytes, 2) + price::each(keys.len(), price::TEXT));
    keys
}

pub(super) fn page(import: &mut Import<'_>, scope: Scope, query: &Query) -> Page {
    let (prefix, after, limit) =
        (&*query.prefix, query.after.as_deref(), PAGE.min(query.limit as usize));
    let (page, bytes) = match entries(import, scope, prefix, after) {
        Some(entries) if query.descending => fill(entries.descending(scope, prefix, after), limit),
        Some(entries) => fill(entries.ascending(scope, prefix, after), limit),
        None => fill(std::iter::empty(), limit),
    };
    import.charge(price::each(bytes, 2) + price::each(page.entries.len(), 2 * price::TEXT));
    page
}

/// Answers with the bytes in it too.
fn fill<'a>(
    mut matches: impl Iterator<Item = (&'a Address, &'a Arc<[u8]>)>,
    limit: usize,
) -> (Page, usize) {
    let (mut entries, mut bytes) = (Vec::new(), 0);
    while entries.len() < limit && bytes < PAGE_BYTES {
        let Some(((_, key), value)) = matches.next() else {
            return (Page { entries, more: false }, bytes);
        };
        bytes += key.len() + value.len();
        entries.push((key.to_string(), value.to_vec()));
    }
    (Page { entries, more: matches.next().is_some() }, bytes)
}

pub(super) async fn owners(
    guest: &mut Guest,
    kind: OwnerKind,
    after: Option<Uuid>,
    limit: u32,
) -> Vec<wit::Uuid> {
    let scope_of = match kind {
        OwnerKind::Profile => Scope::Profile,
        OwnerKind::Account => Scope::Account,
    };
    let first = after.map_or(Some(scope_of(Uuid::nil())), |id| scope_of(id).next());
    let (first, limit) =
        (first.filter(|it| it.id().map(scope_of) == Some(*it)), PAGE.min(limit as usize));
    let mut ids = BTreeSet::from_iter(guest.owners_in_the_network(first, limit).await);
    guest.answer(|import| {
        let scopes = import.game.core.kernel.stored_under(import.half, None).scopes(first);
        ids.extend(
            scopes.map_while(|scope| scope.id().filter(|&id| scope_of(id) == scope)).take(limit),
        );
        let ids: Vec<_> = ids.into_iter().take(limit).map(Into::into).collect();
        import.charge(price::each(2 + ids.len(), price::STORAGE / 2));
        ids
    })
}
