//! Places for a group to stand round a point: a lattice, on the floor that joins that point.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use foldhash::fast::RandomState;
use glam::DVec2;

use super::Found;
use super::terrain::{Halt, Place, Seen, Turn};
use crate::routes::map::{CELL, places_between};

/// Metres of air between two who stand side by side.
const ELBOW_ROOM: f32 = 0.3;

enum Next {
    /// The point is where the way from the middle comes in, after so many cells.
    Patch(Place, f64),
    Spot(Place),
}

pub(super) struct Spots {
    middle: DVec2,
    /// In cells.
    spacing: f64,
    count: usize,
    /// By the bits of a distance, places in `queued`.
    nearest: BinaryHeap<Reverse<(u32, usize)>>,
    queued: Vec<Next>,
    entered: HashSet<(u32, u32), RandomState>,
    found: Vec<Place>,
}

impl Spots {
    pub fn new(middle: Place, count: usize, seen: &Seen) -> Self {
        Self {
            middle: middle.point.floor() + 0.5,
            spacing: ((2.0 * seen.gauge.radius() + ELBOW_ROOM) / CELL).ceil().into(),
            count,
            nearest: [Reverse((0, 0))].into(),
            queued: vec![Next::Patch(middle, 0.0)],
            entered: HashSet::default(),
            found: Vec::new(),
        }
    }

    /// Finds fewer than were wanted if there is no more room.
    pub fn run(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Found, Halt> {
        while let Some(&Reverse((_, index))) =
            self.nearest.peek().filter(|_| self.found.len() < self.count)
        {
            turn.go_on()?;
            turn.work().add(60);
            let more = match self.queued[index] {
                Next::Patch(place, length) => self.enter(place, length, seen, turn)?,
                Next::Spot(place) => {
                    self.found.push(place);
                    Vec::new()
                }
            };
            self.nearest.pop();
            turn.work().add(60 * more.len());
            for (distance, next) in more {
                self.nearest.push(Reverse(((distance as f32).to_bits(), self.queued.len())));
                self.queued.push(next);
            }
        }
        Ok(Found {
            points: self.found.iter().map(|&it| seen.on_floor(it)).collect(),
            crossed: Vec::new(),
        })
    }

    fn enter(
        &mut self,
        at: Place,
        length: f64,
        seen: &mut Seen,
        turn: &mut Turn<'_>,
    ) -> Result<Vec<(f64, Next)>, Halt> {
        let mut more = Vec::new();
        if self.entered.contains(&(at.tile, at.patch)) {
            return Ok(more);
        }
        for opening in seen.tile(at.tile).patches[at.patch as usize].openings.clone() {
            let (tile, entrances) =
                seen.beyond(at.tile, seen.tile(at.tile).openings[opening as usize], turn)?;
            for entrance in entrances.into_iter().map(|it| &seen.tile(tile).openings[it as usize]) {
                let [low, high] =
                    entrance.span.map(|end| seen.tile(tile).point_on(entrance, end.into()));
                let point = at.point.clamp(low, high);
                let length = length + point.distance(at.point);
                more.push((
                    length,
                    Next::Patch(Place { tile, patch: entrance.patch, point }, length),
                ));
            }
        }
        let (low, high) = seen.tile(at.tile).bounds(at.patch);
        let [low, high] = [low, high].map(|corner| (corner - self.middle) / self.spacing);
        for step in places_between(low.ceil().as_ivec2(), high.floor().as_ivec2()) {
            let point = self.middle + step.as_dvec2() * self.spacing;
            more.push((point.distance(self.middle).max(length), Next::Spot(Place { point, ..at })));
        }
        self.entered.insert((at.tile, at.patch));
        Ok(more)
    }
}
