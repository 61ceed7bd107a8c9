//! The shortest way across patches, at any angle.
//!
//! A beam is all the straight lines from one bend through a stretch of an opening. It is split among
//! the openings of the patch beyond, and where it grazes a corner, a new bend there reaches what lies in
//! the corner's shadow. That is Cui, Harabor and Grastien's Polyanya. A beam is dropped when a known way
//! to one end of its opening beats it throughout, as in Xin and Wang's shortest paths over meshes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::Found;
use super::terrain::{Halt, Place, Seen, Turn};
use crate::NoRoute;
use crate::routes::map::{Leg, MOST_GATES, Opening};

/// What is left to go counts for this much more than it is. Ways are then at most that much too long,
/// and a search among many small obstacles does not try every near tie.
pub(super) const HASTE: f64 = 1.015;
/// Lengths in cells that differ by less are equal.
const TIE: f64 = 0.02;
const HAIR: f64 = 1e-6;
const MOST_BEAMS: usize = 1 << 20;
/// Within one tile, where a search cannot stop for another turn.
const MOST_BEAMS_IN_A_TILE: usize = 1 << 13;
const NONE: u32 = u32::MAX;

/// The start, or a corner that a way turns round.
#[derive(Clone, Copy)]
struct Bend {
    at: DVec2,
    /// Of the way here.
    length: f64,
    /// A way that goes on against this direction would be shorter without the bend.
    onward: DVec2,
    previous: u32,
    /// The tile, the opening and the end of it that it is at.
    corner: (u32, u32, u8),
}

#[derive(Clone, Copy)]
pub(super) struct Beam {
    bend: u32,
    /// The last of the tiles that it has crossed.
    trail: u32,
    tile: u32,
    /// The opening that it leaves by, or [`NONE`] if it has arrived.
    exit: u32,
    /// Along that opening. If the bend is in the opening, the cell beside it.
    span: [f64; 2],
}

/// What can be seen of one patch from one bend.
#[derive(Clone, Copy)]
struct View {
    bend: u32,
    trail: u32,
    tile: u32,
    patch: u32,
    entrance: u32,
    /// It holds the directions that are against neither of these.
    bounds: [DVec2; 2],
}

pub(super) struct Beams {
    start: Place,
    /// It is to find every goal in the start's tile, and not just the nearest of a few.
    stays_in_tile: bool,
    goals: Vec<Place>,
    bends: Vec<Bend>,
    /// Each tile, and the place in here of the one before.
    trails: Vec<(u32, u32)>,
    /// The bits of the least that the whole way could be, and then a place in `waiting`.
    shortest: BinaryHeap<Reverse<u64>>,
    waiting: Vec<Beam>,
    /// Those made by the step in hand.
    made: Vec<Beam>,
}

impl Beams {
    pub fn new(start: Place, goals: Vec<Place>, seen: &mut Seen, turn: &Turn<'_>) -> Self {
        Self::begin(start, goals, false, seen, turn)
    }

    /// The ways from a place to each gate of its tile that it can get to without leaving. `None` if the
    /// tile is too intricate.
    pub fn legs_from(from: Place, seen: &Seen, turn: &mut Turn<'_>) -> Option<Box<[Leg]>> {
        let (tile, seen) = (seen.tile(from.tile), &mut seen.only(from.tile));
        let gates = Some(&tile.gates).filter(|it| it.len() <= MOST_GATES)?;
        let goals =
            gates.iter().map(|it| Place { tile: 0, patch: it.patch, point: tile.gate_point(it) });
        let mut beams = Self::begin(Place { tile: 0, ..from }, goals.collect(), true, seen, turn);
        let mut legs: Vec<Leg> = Vec::new();
        turn.work().add(1000);
        loop {
            match beams.step(seen, turn) {
                Ok(Some(arrival)) if legs.iter().all(|it| it.to != arrival.span[0] as u32) => {
                    let (length, points) = (
                        beams.least_length(&arrival, seen) as f32,
                        beams.trace(arrival, seen, turn).points,
                    );
                    legs.push(Leg {
                        to: arrival.span[0] as u32,
                        length,
                        bends: points[1..points.len() - 1].into(),
                    });
                }
                Ok(_) => {}
                Err(Halt::Failed(NoRoute::NoWay)) => return Some(legs.into()),
                Err(_) => return None,
            }
        }
    }

    /// In cells, no more than any way that is still to be found, if some beam is waiting.
    pub fn least_left(&self) -> f32 {
        self.shortest.peek().map_or(0.0, |it| f32::from_bits((it.0 >> 32) as u32))
    }

    fn begin(
        start: Place,
        goals: Vec<Place>,
        stays_in_tile: bool,
        seen: &mut Seen,
        turn: &Turn<'_>,
    ) -> Self {
        seen.complete_marks(turn.work());
        let onward = DVec2::ZERO;
        let bend =
            Bend { at: start.point, length: 0.0, onward, previous: NONE, corner: (NONE, NONE, 0) };
        let (shortest, waiting, made) = Default::default();
        let (bends, trails) = (vec![bend], vec![(start.tile, NONE)]);
        let mut beams =
            Self { start, stays_in_tile, goals, bends, trails, shortest, waiting, made };
        let Place { tile, patch, .. } = start;
        beams.look(
            View { bend: 0, trail: 0, tile, patch, entrance: NONE, bounds: [onward; 2] },
            seen,
            turn,
        );
        beams
    }

    /// Takes one beam through its opening, or answers with it if it has arrived.
    #[inline]
    pub fn step(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Option<Beam>, Halt> {
        let beam = self.next(seen, turn)?;
        if beam.exit == NONE {
            return Ok(Some(beam));
        }
        let exit = seen.tile(beam.tile).openings[beam.exit as usize];
        let (tile, entrances) =
            seen.beyond(beam.tile, exit, turn).inspect_err(|_| self.made.push(beam))?;
        seen.complete_marks(turn.work());
        let mut trail = beam.trail;
        if tile != beam.tile {
            trail = self.trails.len() as u32;
            self.trails.push((tile, beam.trail));
        }
        for entrance in entrances {
            self.enter(Beam { tile, trail, ..beam }, entrance, seen, turn);
        }
        Ok(None)
    }

    #[inline]
    fn next(&mut self, seen: &Seen, turn: &Turn<'_>) -> Result<Beam, NoRoute> {
        // With no choice to make, and no tile to survey, the beam need not wait for its turn.
        if let [only] = self.made[..]
            && only.exit != NONE
            && seen.tile(only.tile).openings[only.exit as usize].twin.is_some()
        {
            self.made.clear();
            return Ok(only);
        }
        if self.waiting.len() > if self.stays_in_tile { MOST_BEAMS_IN_A_TILE } else { MOST_BEAMS } {
            return Err(NoRoute::TooFar);
        }
        turn.work().add(50 + 50 * self.made.len());
        while let Some(beam) = self.made.pop() {
            let least = u64::from((self.least_length(&beam, seen) as f32).to_bits());
            self.shortest.push(Reverse(least << 32 | self.waiting.len() as u64));
            self.waiting.push(beam);
        }
        let Reverse(key) = self.shortest.pop().ok_or(NoRoute::NoWay)?;
        Ok(self.waiting[key as u32 as usize])
    }

    fn least_length(&self, beam: &Beam, seen: &Seen) -> f64 {
        let (bend, tile) = (&self.bends[beam.bend as usize], seen.tile(beam.tile));
        if beam.exit == NONE {
            return bend.length + bend.at.distance(self.goal_of(beam).point);
        }
        let exit = &tile.openings[beam.exit as usize];
        let from_line =
            |point: DVec2| exit.side.swap(point - tile.origin()) - DVec2::X * f64::from(exit.line);
        let (from, to) =
            (from_line(bend.at), from_line(self.goals.first().map_or(bend.at, |it| it.point)));
        if self.stays_in_tile {
            return bend.length + from.x.abs();
        }
        // A goal on this side is as far as its mirror image.
        let share = from.x.abs() / (from.x.abs() + to.x.abs()).max(HAIR);
        let through =
            DVec2::Y * (from.y + (to.y - from.y) * share).max(beam.span[0]).min(beam.span[1]);
        bend.length + from.distance(through) + HASTE * through.distance(to)
    }

    /// A beam that has arrived has the number of its goal in place of a span.
    fn goal_of(&self, beam: &Beam) -> Place {
        self.goals[beam.span[0] as usize]
    }

    #[inline]
    fn enter(&mut self, beam: Beam, entrance: u32, seen: &mut Seen, turn: &Turn<'_>) {
        let (Beam { bend, trail, tile, .. }, from) = (beam, self.bends[beam.bend as usize]);
        let (opening, origin) =
            (seen.tile(tile).openings[entrance as usize], seen.tile(tile).origin());
        let ends = opening.span.map(f64::from);
        let span = [beam.span[0].max(ends[0]), beam.span[1].min(ends[1])];
        if span[1] - span[0] < HAIR {
            return;
        }
        let eye = opening.side.swap(from.at - origin);
        let depth = f64::from(opening.line) - eye.x;
        let view =
            |bend, bounds| View { bend, trail, tile, patch: opening.patch, entrance, bounds };
        if depth == 0.0 {
            if claim(seen, tile, entrance, usize::from(eye.y == ends[1]), from.length) {
                self.look(view(bend, [from.onward, DVec2::ZERO]), seen, turn);
            }
            return;
        }
        let rays = span.map(|along| DVec2::new(depth, along - eye.y));
        let inward = [rays[0].perp() * depth.signum(), rays[1].perp() * -depth.signum()];
        let inward = inward.map(|it| opening.side.swap(it));
        self.look(view(bend, inward), seen, turn);
        for end in [0, 1] {
            let corner = opening.corners[end];
            // A line that runs on into the patch's own wall casts no shadow.
            let meets_wall =
                corner.inside && if end == 0 { rays[0].y < 0.0 } else { rays[1].y > 0.0 };
            if !corner.exists() || meets_wall || (span[end] - ends[end]).abs() > HAIR {
                continue;
            }
            let at = seen.tile(tile).point_on(&opening, ends[end]);
            let (length, onward) = (from.length + at.distance(from.at), -inward[end]);
            if claim(seen, tile, entrance, end, length) {
                self.bends.push(Bend {
                    at,
                    length,
                    onward,
                    previous: bend,
                    corner: (tile, entrance, end as u8),
                });
                self.look(view(self.bends.len() as u32 - 1, [onward, DVec2::ZERO]), seen, turn);
            }
        }
    }

    /// Makes a beam for each opening that is in view, and for a goal that is.
    #[inline]
    fn look(&mut self, view: View, seen: &mut Seen, turn: &Turn<'_>) {
        let (from, Seen { tiles, marks, .. }) = (self.bends[view.bend as usize], seen);
        let (tile, first_mark) =
            (&*tiles[view.tile as usize].tile, tiles[view.tile as usize].first_mark);
        let beam = |bend, exit, span| Beam { bend, trail: view.trail, tile: view.tile, exit, span };
        for (number, goal) in self.goals.iter().enumerate() {
            let is_in_view =
                || view.bounds.iter().all(|it| it.dot(goal.point - from.at) >= -HAIR * it.length());
            if (goal.tile, goal.patch) == (view.tile, view.patch) && is_in_view() {
                self.made.push(beam(view.bend, NONE, [number as f64; 2]));
            }
        }
        let (exits, local) =
            (tile.patches[view.patch as usize].openings.clone(), from.at - tile.origin());
        turn.work().add(30 + 2 * self.goals.len() + 20 * exits.len());
        for index in exits.filter(|&it| it != view.entrance) {
            let exit = &tile.openings[index as usize];
            let (eye, ends) = (exit.side.swap(local), exit.span.map(f64::from));
            let depth = f64::from(exit.line) - eye.x;
            let is_ahead = (depth == 0.0 || (depth > 0.0) == exit.side.is_high())
                && (exit.twin.is_some() || !self.stays_in_tile);
            let Some(span) = is_ahead.then(|| in_view(exit, eye, view.bounds)).flatten() else {
                continue;
            };
            let lengths = span.map(|along| from.length + DVec2::new(depth, along - eye.y).length());
            let known =
                &mut marks[first_mark + index.min(exit.twin.unwrap_or(index)) as usize].reached;
            if lengths[1] > f64::from(known[0]) + (span[1] - ends[0]) + TIE
                || lengths[0] > f64::from(known[1]) + (ends[1] - span[0]) + TIE
            {
                continue;
            }
            known[0] = known[0].min((lengths[0] + (span[0] - ends[0])) as f32);
            known[1] = known[1].min((lengths[1] + (ends[1] - span[1])) as f32);
            if depth != 0.0 {
                self.made.push(beam(view.bend, index, span));
                continue;
            }
            // Seen edge on, it can be gone through only by bending at its nearer end.
            let end = usize::from(eye.y >= ends[1]);
            let beside = if end == 0 { [ends[0], ends[0] + 1.0] } else { [ends[1] - 1.0, ends[1]] };
            if eye.y == ends[end] {
                self.made.push(beam(view.bend, index, beside));
            } else if exit.corners[end].exists() {
                let at = tile.point_on(exit, ends[end]);
                let (length, corner) =
                    (from.length + at.distance(from.at), (view.tile, index, end as u8));
                self.bends.push(Bend {
                    at,
                    length,
                    onward: at - from.at,
                    previous: view.bend,
                    corner,
                });
                self.made.push(beam(self.bends.len() as u32 - 1, index, beside));
            }
        }
    }

    pub fn trace(&self, last: Beam, seen: &Seen, turn: &Turn<'_>) -> Found {
        let mut points = vec![seen.on_floor(self.goal_of(&last))];
        let mut bend = &self.bends[last.bend as usize];
        while bend.previous != NONE {
            // The middle of the cell across from the corner, where the walker is known to fit.
            let (tile, opening, end) = bend.corner;
            let opening = &seen.tile(tile).openings[opening as usize];
            let corner = opening.corners[usize::from(end)];
            let across =
                opening.side.outward() * (i32::from(corner.inside) - i32::from(corner.outside));
            let along = -opening.side.ends()[usize::from(end)].outward();
            let point = bend.at + (across + along).as_dvec2() / 2.0;
            points.push(seen.on_floor(Place { tile, patch: opening.patch, point }));
            bend = &self.bends[bend.previous as usize];
        }
        points.push(seen.on_floor(self.start));
        points.reverse();
        let trail = std::iter::successors(self.trails.get(last.trail as usize), |it| {
            self.trails.get(it.1 as usize)
        });
        let crossed: Vec<_> = trail.map(|it| seen.tiles[it.0 as usize].watch.clone()).collect();
        turn.work().add(20 * (points.len() + crossed.len()));
        Found { points, crossed }
    }
}

/// Whether this is the shortest way so far to bend at an end of an opening.
#[inline]
fn claim(seen: &mut Seen, tile: u32, opening: u32, end: usize, length: f64) -> bool {
    let best = &mut seen.marks[seen.tiles[tile as usize].first_mark + opening as usize].bent[end];
    let is_shorter = length < f64::from(*best) - TIE;
    if is_shorter {
        *best = length as f32;
    }
    is_shorter
}

/// The stretch of an opening that lies within bounds, from an eye that is given across and along it.
#[inline]
fn in_view(opening: &Opening, eye: DVec2, bounds: [DVec2; 2]) -> Option<[f64; 2]> {
    let (depth, mut span) = (f64::from(opening.line) - eye.x, opening.span.map(f64::from));
    for bound in bounds.map(|it| opening.side.swap(it)) {
        let [low, high] = span.map(|along| bound.dot(DVec2::new(depth, along - eye.y)));
        match (low < 0.0, high < 0.0) {
            (false, false) => {}
            (true, true) => return None,
            (is_low, _) => span[usize::from(!is_low)] = eye.y - bound.x * depth / bound.y,
        }
    }
    (span[1] - span[0] >= HAIR).then_some(span)
}
