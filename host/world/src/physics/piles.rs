//! Cuts short the work that one mod's piles of colliders cause for those who move among them.

use std::cell::Cell;

use parry3d::bounding_volume::Aabb;

use super::Physics;
use super::grid::{Entry, Grid, Tally, overlap};
use crate::work::Work;

/// How many of one owner's colliders a mover considers: those in one cell, and those it is near.
#[derive(Clone, Copy)]
struct SearchLimit {
    scanned: usize,
    found: usize,
}

const FULL: SearchLimit = SearchLimit { scanned: 1024, found: 64 };
/// Always given, and free of charge.
const LEAST: SearchLimit = SearchLimit { scanned: 80, found: 8 };
/// Estimated nanoseconds a tick that one mod's piles may cost those who move among them.
const PILE_ALLOWANCE: usize = 500_000;

/// Which colliders a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Obstructing,
    Reporting,
}

/// What each mod's piles have cost in this tick.
pub(super) struct PileCosts {
    spent: Vec<Cell<usize>>,
    any: Cell<bool>,
}

impl PileCosts {
    pub fn new(mods: usize) -> Self {
        Self { spent: vec![Cell::new(0); mods], any: Cell::new(false) }
    }

    pub fn reset(&mut self) {
        if self.any.take() {
            self.spent.fill(Cell::new(0));
        }
    }
}

impl Physics {
    /// Visits the wanted colliders that overlap `area`, but not all of a pile.
    #[inline]
    pub(super) fn nearby(
        &self,
        grid: &Grid,
        area: &Aabb,
        work: &Work,
        wanted: Wanted,
        mut visit: impl FnMut(&Entry),
    ) {
        let mut tally = Tally::default();
        let is_wanted =
            |it: &Entry| if wanted == Wanted::Reporting { it.contact } else { it.obstructs };
        grid.buckets(area, work, |bucket| {
            // Otherwise each player in a crowd would look through all the others.
            if wanted == Wanted::Reporting && bucket.reporting == 0 {
                return;
            }
            let spent = bucket.owner.map(|owner| &self.pile_costs.spent[owner.0 as usize]);
            let overdrawn = spent.is_some_and(|spent| spent.get() > PILE_ALLOWANCE);
            let limit = if overdrawn { LEAST } else { FULL };
            let scanned = bucket.entries.len().min(limit.scanned);
            let mut excess = 2 * scanned.saturating_sub(LEAST.scanned);
            work.add(2 * scanned);
            for entry in &bucket.entries[..scanned] {
                if overlap(&entry.bounds, area) && is_wanted(entry) {
                    let found = tally.of(bucket.owner);
                    if *found >= limit.found {
                        break;
                    }
                    *found += 1;
                    excess += if *found > LEAST.found { 500 } else { 0 };
                    visit(entry);
                }
            }
            if let Some(spent) = spent.filter(|_| excess > 0) {
                spent.set(spent.get() + excess);
                self.pile_costs.any.set(true);
            }
        });
    }
}
