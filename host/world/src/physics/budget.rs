//! Keeps one mod's things from slowing the step for everyone.
//!
//! Work on a mod's own things comes out of its share of a fixed budget. Work that its piles of
//! colliders cause for others is cut short.

use std::cell::Cell;
use std::collections::VecDeque;

use parry3d::bounding_volume::Aabb;

use super::Physics;
use super::grid::{Entry, Grid, Tally, overlap};
use crate::world::Work;
use crate::{ModId, World};

struct Queue<T> {
    waiting: VecDeque<T>,
    /// Work done beyond its share, which later ticks pay off.
    debt: u64,
}

/// What waits to be stepped, by who pays for it.
pub(crate) struct Queues<T> {
    host: VecDeque<T>,
    mods: Vec<Queue<T>>,
    /// The mods whose queues are not empty.
    busy: Vec<ModId>,
}

impl<T> Queues<T> {
    pub fn new(mods: usize) -> Self {
        let mods = (0..mods).map(|_| Queue { waiting: VecDeque::new(), debt: 0 }).collect();
        Self { host: VecDeque::new(), mods, busy: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, payer: Option<ModId>, item: T) {
        let Some(payer) = payer else { return self.host.push_back(item) };
        let waiting = &mut self.of(payer).waiting;
        waiting.push_back(item);
        if waiting.len() == 1 && !self.busy.contains(&payer) {
            self.busy.push(payer);
        }
    }

    fn of(&mut self, payer: ModId) -> &mut Queue<T> {
        &mut self.mods[payer.0 as usize]
    }
}

impl World {
    /// The estimated nanoseconds that each of so many mods may spend on one phase of a step.
    pub(crate) fn work_share(&self, mods: usize) -> u64 {
        u64::from(self.limits.physics_work_us) * 1000 / mods.max(1) as u64
    }

    /// Handles, once each, what is waiting now: all of the host's, and what each mod can afford.
    pub(crate) fn serve<T>(
        &mut self,
        queues: impl Fn(&mut Self) -> &mut Queues<T>,
        handle: impl Fn(&mut Self, T),
    ) {
        for _ in 0..queues(self).host.len() {
            let Some(item) = queues(self).host.pop_front() else { break };
            handle(self, item);
        }
        let all = queues(self);
        // The lightest go first, so that what they leave passes to those who need it.
        all.busy.sort_by_key(|payer| all.mods[payer.0 as usize].waiting.len());
        let payers = all.busy.len();
        let mut budget = self.work_share(1);
        for turn in 0..payers {
            let payer = queues(self).busy[turn];
            let queue = queues(self).of(payer);
            let share = budget / (payers - turn) as u64;
            let (mut spent, mut left) = (queue.debt, queue.waiting.len());
            while left > 0
                && spent < share
                && let Some(item) = queues(self).of(payer).waiting.pop_front()
            {
                let before = self.work.total();
                handle(self, item);
                spent += 20 + self.work.total() - before;
                left -= 1;
            }
            queues(self).of(payer).debt = spent.saturating_sub(share);
            budget -= spent.min(share);
        }
        let all = queues(self);
        all.busy.retain(|payer| !all.mods[payer.0 as usize].waiting.is_empty());
    }
}

/// How many of one owner's colliders a mover considers: those in one cell, and those it is near.
#[derive(Clone, Copy)]
struct Attention {
    scanned: usize,
    found: usize,
}

const FULL: Attention = Attention { scanned: 1024, found: 64 };
/// Always given, and free of charge.
const LEAST: Attention = Attention { scanned: 80, found: 8 };
/// Estimated nanoseconds a tick that one mod's piles may cost those who move among them.
const CROWDING_ALLOWANCE: usize = 500_000;

/// What each mod's piles have cost in this tick.
pub(super) struct Crowding {
    spent: Vec<Cell<usize>>,
    any: Cell<bool>,
}

impl Crowding {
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
        wanted: impl Fn(&Entry) -> bool,
        mut visit: impl FnMut(&Entry),
    ) {
        let mut tally = Tally::default();
        grid.buckets(area, work, |bucket| {
            let spent = bucket.owner.map(|owner| &self.crowding.spent[owner.0 as usize]);
            let overdrawn = spent.is_some_and(|spent| spent.get() > CROWDING_ALLOWANCE);
            let attention = if overdrawn { LEAST } else { FULL };
            let scanned = bucket.entries.len().min(attention.scanned);
            let mut excess = 2 * scanned.saturating_sub(LEAST.scanned);
            work.add(2 * scanned);
            for entry in &bucket.entries[..scanned] {
                if overlap(&entry.bounds, area) && wanted(entry) {
                    let found = tally.of(bucket.owner);
                    if *found >= attention.found {
                        break;
                    }
                    *found += 1;
                    excess += if *found > LEAST.found { 500 } else { 0 };
                    visit(entry);
                }
            }
            if let Some(spent) = spent.filter(|_| excess > 0) {
                spent.set(spent.get() + excess);
                self.crowding.any.set(true);
            }
        });
    }
}
