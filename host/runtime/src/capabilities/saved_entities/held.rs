//! Changes to other mods' rows, which wait for the commit of the call that they are part of: what its
//! services have done, and what it has removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use imbl::OrdMap;
use roost_world::{ModId, SavedEntity};

use crate::kernel::HalfId;

/// A commit makes them all in one step. Later ones are committed at once.
const ROWS_PER_CALL: usize = 4096;

type Row = (ModId, u64);
/// `None` removes the row.
type Change = Option<Arc<SavedEntity>>;

#[derive(Default)]
pub(super) struct Held {
    /// By the half whose own call they wait for.
    changes: BTreeMap<HalfId, BTreeMap<Row, Change>>,
    /// For each half that is serving a call: who holds each row that it has changed, and what they
    /// held for it before.
    before_service: BTreeMap<HalfId, BTreeMap<Row, (HalfId, Option<Change>)>>,
}

impl Held {
    pub(super) fn has_room(&self, holder: HalfId) -> bool {
        self.changes.get(&holder).map_or(0, BTreeMap::len) < ROWS_PER_CALL
    }

    /// The half that holds a newer form of a row.
    pub(super) fn holder_of(&self, row: Row) -> Option<HalfId> {
        let holds = |rows: &BTreeMap<Row, Change>| rows.get(&row).is_some_and(Option::is_some);
        self.changes.iter().find(|(_, rows)| holds(rows)).map(|(&holder, _)| holder)
    }

    pub(super) fn entity(&self, row: Row) -> Option<&Arc<SavedEntity>> {
        self.changes.values().find_map(|rows| rows.get(&row)?.as_ref())
    }

    /// `service` is the half that made the change, if it did so in serving a call.
    pub(super) fn hold(
        &mut self,
        holder: HalfId,
        service: Option<HalfId>,
        row: Row,
        change: Change,
    ) {
        let before = self.changes.entry(holder).or_default().insert(row, change);
        if let Some(service) = service {
            self.before_service.entry(service).or_default().entry(row).or_insert((holder, before));
        }
    }

    pub(super) fn let_go(&mut self, holder: HalfId, row: Row) {
        self.changes.entry(holder).or_default().remove(&row);
    }

    pub(super) fn release(&mut self, holder: HalfId) -> BTreeMap<Row, Change> {
        self.changes.remove(&holder).unwrap_or_default()
    }

    pub(super) fn keep_service_call(&mut self, service: HalfId) {
        self.before_service.remove(&service);
    }

    /// Answers with the rows whose entities the call had removed.
    pub(super) fn undo_service_call(&mut self, service: HalfId) -> Vec<Row> {
        let mut removed = Vec::new();
        for (row, (holder, before)) in self.before_service.remove(&service).unwrap_or_default() {
            let Some(rows) = self.changes.get_mut(&holder) else { continue };
            let Some(change) = rows.remove(&row) else { continue };
            removed.extend(change.is_none().then_some(row));
            rows.extend(before.map(|before| (row, before)));
        }
        removed
    }

    pub(super) fn forget(&mut self, module: ModId) {
        self.changes.values_mut().for_each(|rows| rows.retain(|&(owner, _), _| owner != module));
    }

    /// Makes a mod's rows what they will be when each call commits.
    pub(super) fn apply_to(&self, module: ModId, rows: &mut OrdMap<u64, Arc<SavedEntity>>) {
        let own = self.changes.values().flat_map(|it| it.range((module, 0)..=(module, u64::MAX)));
        own.for_each(|(&(_, row), change)| super::set_row(rows, row, change.clone()));
    }
}
