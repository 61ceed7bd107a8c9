//! Spreading out from the goal. If that is shut in, this soon runs out of floor, where a search from
//! the start would first have to try the whole map.

use std::collections::{HashSet, VecDeque};

use foldhash::fast::RandomState;

use super::terrain::{Halt, Place, Seen, Turn};
use crate::NoRoute;

pub(super) struct Flood {
    start: (u32, u32),
    /// Tiles and patches.
    waiting: VecDeque<(u32, u32)>,
    flooded: HashSet<(u32, u32), RandomState>,
    has_met_the_search: bool,
}

impl Flood {
    pub fn new(start: Place, goals: &[Place]) -> Self {
        let waiting = goals.iter().map(|it| (it.tile, it.patch)).collect();
        Self {
            start: (start.tile, start.patch),
            waiting,
            flooded: HashSet::default(),
            has_met_the_search: false,
        }
    }

    #[inline]
    pub fn is_undecided(&self) -> bool {
        !self.has_met_the_search
    }

    pub fn step(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<(), Halt> {
        let &(tile, patch) = self.waiting.front().ok_or(NoRoute::NoWay)?;
        self.has_met_the_search |= (tile, patch) == self.start;
        for opening in seen.tile(tile).patches[patch as usize].openings.clone() {
            turn.work().add(30);
            self.has_met_the_search |= seen.is_reached(tile, opening);
            let (next, entrances) =
                seen.beyond(tile, seen.tile(tile).openings[opening as usize], turn)?;
            let patches =
                entrances.into_iter().map(|it| (next, seen.tile(next).openings[it as usize].patch));
            self.waiting.extend(patches.filter(|&it| self.flooded.insert(it)));
        }
        self.waiting.pop_front();
        Ok(())
    }
}
