//! One search, which can stop when its turn's work is done and go on in the next.
//!
//! A short way is found exactly, by `beams`. One that proves to be long is found by `crossings`, which is
//! many times quicker, and whose small detours are then a small part of it.
//!
//! Invariant: it keeps each tile as it first saw it, so a world that never rests cannot hold it up.
//! Its route says which tiles it crosses, and the walker asks again if those have changed.

mod beams;
mod crossings;
mod ends;
mod flood;
mod spots;
mod straightening;
mod terrain;
mod way;

use glam::Vec3;

use self::spots::Spots;
pub(super) use self::terrain::Turn;
use self::terrain::{Halt, Seen};
use self::way::Way;
use super::map::{Gauge, Watch};
use crate::model::Slot;
use crate::values::flat;
use crate::{Destination, NoRoute};

#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    /// If it is on the surface of a `prop`, anywhere near with a clear line to it will do.
    Way { to: Destination, prop: Option<Slot> },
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
    Spots(Box<Spots>),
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
                Stage::Way(way) => return way.run(&mut self.seen, turn),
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
            Wanted::Spots(count) => Stage::Spots(Box::new(Spots::new(start, count, &self.seen))),
            Wanted::Way { to, prop } => {
                let (goals, second_best) = ends::goals(to, prop, &mut self.seen, turn)?;
                Stage::Way(Box::new(Way::new(start, goals, second_best, &mut self.seen, turn)))
            }
        })
    }
}
