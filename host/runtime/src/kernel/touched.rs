//! What one transaction has read and written of one mod's data, to tell when another's commit matters.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::data::is_under;
use super::{Address, ModData, Scope};

/// Past either, a transaction counts as having touched everything. That bounds what a commit costs.
const MOST_KEYS: usize = 1024;
const MOST_PREFIXES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Touched {
    /// With whether it was written.
    keys: BTreeMap<Address, bool>,
    prefixes: Vec<Address>,
    /// All that capabilities keep for the mod counts as one key.
    pub(super) host_storage: bool,
    all_read: bool,
    all_written: bool,
}

/// With no value it is a deletion.
type Write = (Address, Option<Arc<[u8]>>);

/// What a commit changes of one mod's data.
pub(super) struct Changes {
    /// `None` if they are too many to list.
    pub(super) entries: Option<Vec<Write>>,
    pub(super) host_storage: bool,
}

impl Touched {
    /// For data that no other transaction can reach, so that nothing need be noted.
    pub(super) fn everything() -> Self {
        Self { all_read: true, all_written: true, ..Self::default() }
    }

    pub(super) fn key(&mut self, address: &Address, is_written: bool) {
        if self.all_written {
        } else if let Some(was_written) = self.keys.get_mut(address) {
            *was_written |= is_written;
        } else if self.keys.len() < MOST_KEYS {
            self.keys.insert(address.clone(), is_written);
        } else {
            (self.all_read, self.all_written) = (true, is_written);
        }
    }

    /// `None` is every key of every scope.
    pub(super) fn prefix(&mut self, prefix: Option<(Scope, &str)>) {
        match prefix {
            Some((scope, text))
                if self.prefixes.iter().any(|it| it.0 == scope && *it.1 == *text) => {}
            Some((scope, text)) if self.prefixes.len() < MOST_PREFIXES => {
                self.prefixes.push((scope, text.into()));
            }
            _ => self.all_read = true,
        }
    }

    /// How `view`, in which it wrote, differs from what is committed.
    pub(super) fn changes(&self, view: &ModData, committed: &ModData) -> Changes {
        let value = |data: &ModData, address| data.storage.by_address().get(address).cloned();
        let written = self.keys.iter().filter(|(_, is_written)| **is_written);
        let changed = written
            .map(|(address, _)| (address, value(view, address)))
            .filter(|(address, new)| *new != value(committed, *address));
        let is_listed = !self.all_written || !view.storage.differs_from(&committed.storage);
        Changes {
            entries: is_listed
                .then(|| changed.map(|(address, new)| (address.clone(), new)).collect()),
            host_storage: view.host_storage.differs_from(&committed.host_storage),
        }
    }

    pub(super) fn is_hit_by(&self, changes: &Changes) -> bool {
        let is_touched = |(address, _): &(Address, _)| {
            self.all_read
                || self.keys.contains_key(address)
                || self.prefixes.iter().any(|(scope, prefix)| is_under(address, *scope, prefix))
        };
        (changes.host_storage && self.host_storage)
            || changes.entries.as_ref().is_none_or(|entries| entries.iter().any(is_touched))
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    const PERSONA: Scope = Scope::Profile(Uuid::nil());

    fn is_hit(touched: &Touched, scope: Scope, key: &str) -> bool {
        let entries = Some(vec![((scope, key.into()), None)]);
        touched.is_hit_by(&Changes { entries, host_storage: false })
    }

    /// SVC-6
    #[test]
    fn each_prefix_that_was_read_is_guarded_in_its_own_scope() {
        let mut touched = Touched::default();
        let read = [(Scope::Shared, "a"), (Scope::Shared, "b"), (PERSONA, "a")];
        read.into_iter().for_each(|prefix| touched.prefix(Some(prefix)));
        assert!(read.into_iter().all(|(scope, key)| is_hit(&touched, scope, key)));
        assert!(!is_hit(&touched, PERSONA, "b"));
    }

    /// SVC-6
    #[test]
    fn only_past_so_many_different_keys_or_prefixes_does_everything_count_as_read() {
        let key = |it: &mut Touched, text: &str| it.key(&(PERSONA, text.into()), false);
        let prefix = |it: &mut Touched, text: &str| it.prefix(Some((PERSONA, text)));
        for (most, read) in [(MOST_KEYS, key as fn(&mut Touched, &str)), (MOST_PREFIXES, prefix)] {
            let mut touched = Touched::default();
            (0..most).chain(0..most).for_each(|number| read(&mut touched, &number.to_string()));
            assert!(!is_hit(&touched, Scope::Shared, "other"));
            read(&mut touched, "one more");
            assert!(is_hit(&touched, Scope::Shared, "other"));
        }
    }

    /// SVC-6
    #[test]
    fn a_change_to_what_the_host_keeps_matters_only_to_one_that_touched_it() {
        let is_hit = |(touched, changed)| {
            let changes = Changes { entries: Some(Vec::new()), host_storage: changed };
            Touched { host_storage: touched, ..Touched::default() }.is_hit_by(&changes)
        };
        assert_eq!([(true, true), (true, false), (false, true)].map(is_hit), [true, false, false]);
    }
}
