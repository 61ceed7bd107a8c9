//! One search, which can stop when its turn's work is done and go on in the next.
//!
//! Invariant: it keeps each tile as it first saw it, so a world that never rests cannot hold it up.
//! Its route says which tiles it crosses, and the walker asks again if those have changed.

mod beams;
mod ends;
mod flood;
mod spots;
mod terrain;

use glam::Vec3;

use self::beams::Beams;
use self::flood::Flood;
use self::spots::Spots;
pub(super) use self::terrain::Turn;
use self::terrain::{Halt, Place, Seen};
use super::map::{Gauge, Watch};
use crate::values::flat;
use crate::{Destination, NoRoute};

/// Estimated nanoseconds after which a search starts to ask whether its goal is shut in, and the share
/// of its work that it then spends on that.
const PATIENCE: u64 = 20_000;
const FLOOD_SHARE: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    /// Anywhere `within` so many metres of it will do.
    Way { to: Destination, within: f32 },
    /// So many places to stand, nearest first.
    Spots(usize),
}

#[derive(Debug)]
pub(super) struct Found {
    /// On the floor. Those of a way begin at its start.
    pub points: Vec<Vec3>,
    pub crossed: Vec<Watch>,
}

pub(super) struct Search {
    from: Vec3,
    wanted: Wanted,
    seen: Seen,
    stage: Stage,
}

enum Stage {
    FindingEnds,
    Way(Box<Way>),
    Spots(Spots),
}

struct Way {
    start: Place,
    beams: Beams,
    flood: Flood,
    /// Estimated nanoseconds spent on each.
    spent: (u64, u64),
    /// Places beside the goal, for if there is no way to those on it.
    second_best: Vec<Place>,
}

impl Search {
    /// `from` is where the walker's feet are.
    pub fn new(gauge: Gauge, from: Vec3, wanted: Wanted) -> Self {
        Self { from, wanted, seen: Seen::new(gauge), stage: Stage::FindingEnds }
    }

    /// `None` if it needs another turn.
    pub fn advance(&mut self, turn: &mut Turn<'_>) -> Option<Result<Found, NoRoute>> {
        match self.run(turn) {
            Ok(found) => Some(Ok(found)),
            Err(Halt::Failed(why)) => Some(Err(why)),
            Err(Halt::TurnOver) => None,
        }
    }

    fn run(&mut self, turn: &mut Turn<'_>) -> Result<Found, Halt> {
        loop {
            match &mut self.stage {
                Stage::FindingEnds => self.stage = self.find_ends(turn)?,
                Stage::Spots(spots) => return spots.run(&mut self.seen, turn),
                Stage::Way(way) => match way.run(&mut self.seen, turn) {
                    Err(Halt::Failed(NoRoute::NoWay)) if !way.second_best.is_empty() => {
                        let goals = std::mem::take(&mut way.second_best);
                        self.seen.forget_marks();
                        **way = Way::new(way.start, goals, Vec::new(), &mut self.seen, turn);
                    }
                    outcome => return outcome,
                },
            }
        }
    }

    fn find_ends(&mut self, turn: &mut Turn<'_>) -> Result<Stage, Halt> {
        let range = turn.space.cx.limits.route_range;
        if matches!(self.wanted, Wanted::Way { to, .. } if to.point.distance(flat(self.from)) > range)
        {
            return Err(NoRoute::TooFar.into());
        }
        let start = ends::start(self.from, &mut self.seen, turn)?;
        Ok(match self.wanted {
            Wanted::Spots(count) => Stage::Spots(Spots::new(start, count, &self.seen)),
            Wanted::Way { to, within } => {
                let (goals, second_best) = ends::goals(to, within, &mut self.seen, turn)?;
                Stage::Way(Box::new(Way::new(start, goals, second_best, &mut self.seen, turn)))
            }
        })
    }
}

impl Way {
    fn new(
        start: Place,
        goals: Vec<Place>,
        second_best: Vec<Place>,
        seen: &mut Seen,
        turn: &Turn<'_>,
    ) -> Self {
        let flood = Flood::new(start, &goals);
        Self {
            start,
            flood,
            beams: Beams::new(start, goals, seen, turn),
            spent: (0, 0),
            second_best,
        }
    }

    fn run(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Found, Halt> {
        loop {
            turn.go_on()?;
            let before = turn.work().total();
            if self.flood.is_undecided() && PATIENCE + self.spent.1 * FLOOD_SHARE < self.spent.0 {
                let stepped = self.flood.step(seen, turn);
                self.spent.1 += turn.work().total() - before;
                stepped?;
            } else {
                let stepped = self.beams.step(seen, turn);
                self.spent.0 += turn.work().total() - before;
                if let Some(found) = stepped? {
                    return Ok(found);
                }
            }
        }
    }
}
