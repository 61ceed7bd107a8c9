//! The search for a way: which method goes next, while a flood from the goal asks whether there is any.

use super::Found;
use super::beams::Beams;
use super::crossings::Crossings;
use super::flood::Flood;
use super::straightening::Straightening;
use super::terrain::{Halt, Place, Seen, Turn};
use crate::NoRoute;
use crate::routes::map::CELL;

/// Estimated nanoseconds after which the flood begins, and how many times its work the search then gets.
const PATIENCE: u64 = 20_000;
const FLOOD_SHARE: u64 = 16;
/// A way that cannot be shorter than this many metres is long.
const LONG: f32 = 80.0;

enum Method {
    /// For as long as the way may be short.
    BeamsAtFirst,
    Crossings(Crossings),
    Straightening(Straightening),
    Beams,
}

pub(super) struct Way {
    start: Place,
    goals: Vec<Place>,
    /// Places beside the goal, for if there is no way to those on it.
    second_best: Vec<Place>,
    method: Method,
    beams: Beams,
    flood: Flood,
    /// Estimated nanoseconds spent on searching, and on the flood.
    spent: (u64, u64),
}

impl Way {
    pub fn new(
        start: Place,
        goals: Vec<Place>,
        second_best: Vec<Place>,
        seen: &mut Seen,
        turn: &Turn<'_>,
    ) -> Self {
        // A way that never leaves its tile passes no gate.
        let method = if goals.iter().any(|it| it.tile == start.tile) {
            Method::Beams
        } else {
            Method::BeamsAtFirst
        };
        let (flood, beams) =
            (Flood::new(start, &goals), Beams::new(start, goals.clone(), seen, turn));
        Self { start, goals, second_best, method, beams, flood, spent: (0, 0) }
    }

    pub fn run(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Found, Halt> {
        loop {
            turn.go_on()?;
            let before = turn.work().total();
            let floods =
                self.flood.is_undecided() && PATIENCE + self.spent.1 * FLOOD_SHARE < self.spent.0;
            let stepped = if floods {
                self.flood.step(seen, turn).map(|()| None)
            } else {
                self.step(seen, turn)
            };
            *if floods { &mut self.spent.1 } else { &mut self.spent.0 } +=
                turn.work().total() - before;
            match stepped {
                Ok(None) => {}
                Ok(Some(found)) => return Ok(found),
                Err(Halt::Failed(NoRoute::NoWay)) if !self.second_best.is_empty() => {
                    seen.forget_marks();
                    *self = Self::new(
                        self.start,
                        std::mem::take(&mut self.second_best),
                        Vec::new(),
                        seen,
                        turn,
                    );
                }
                Err(halt) => return Err(halt),
            }
        }
    }

    #[inline]
    fn step(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Option<Found>, Halt> {
        match &mut self.method {
            Method::BeamsAtFirst if self.beams.least_left() * CELL > LONG => {
                self.method = Method::Crossings(Crossings::new(self.start, &self.goals));
            }
            Method::BeamsAtFirst | Method::Beams => {
                return Ok(self
                    .beams
                    .step(seen, turn)?
                    .map(|arrival| self.beams.trace(arrival, seen, turn)));
            }
            Method::Crossings(crossings) => match crossings.step(seen, turn) {
                Ok(None) => {}
                Ok(Some(points)) => self.method = Method::Straightening(Straightening::new(points)),
                Err(Halt::Failed(NoRoute::NoWay)) => self.method = Method::Beams,
                Err(halt) => return Err(halt),
            },
            Method::Straightening(way) => return way.run(seen, turn).map(Some),
        }
        Ok(None)
    }
}
