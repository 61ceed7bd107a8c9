//! Taking out of a way the gates that it need not go through.

use glam::Vec3;

use super::Found;
use super::terrain::{Halt, Seen, Turn};
use crate::routes::map::in_cells;
use crate::values::flat;

#[derive(Clone, Copy)]
pub(super) struct Waypoint {
    pub at: Vec3,
    pub tile: u32,
    pub is_gate: bool,
}

pub(super) struct Straightening {
    points: Vec<Waypoint>,
    kept: Vec<Waypoint>,
    next: usize,
    /// The tiles that the way has crossed in any of its forms.
    crossed: Vec<u32>,
}

impl Straightening {
    pub fn new(points: Vec<Waypoint>) -> Self {
        Self {
            kept: vec![points[0]],
            next: 1,
            crossed: points.iter().map(|it| it.tile).collect(),
            points,
        }
    }

    pub fn run(&mut self, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Found, Halt> {
        while let Some(&point) = self.points.get(self.next) {
            turn.go_on()?;
            let last = self.kept[self.kept.len() - 1];
            if !(point.is_gate && self.is_clear(last, self.points[self.next + 1].at, seen, turn)?) {
                self.kept.push(point);
            }
            self.next += 1;
        }
        self.crossed.sort_unstable();
        self.crossed.dedup();
        let crossed =
            self.crossed.iter().map(|&it| seen.tiles[it as usize].watch.clone()).collect();
        Ok(Found { points: self.kept.iter().map(|it| it.at).collect(), crossed })
    }

    /// Whether a straight line from patch to patch comes to `to`, on its floor.
    fn is_clear(
        &mut self,
        from: Waypoint,
        to: Vec3,
        seen: &mut Seen,
        turn: &mut Turn<'_>,
    ) -> Result<bool, Halt> {
        let (start, end, mut number) = (in_cells(flat(from.at)), in_cells(flat(to)), from.tile);
        turn.work().add(3 * seen.tile(number).patches.len());
        let mut patches = 0..seen.tile(number).patches.len() as u32;
        let Some(mut patch) = patches.find(|&it| seen.tile(number).holds(it, start, from.at.y))
        else {
            return Ok(false);
        };
        while !seen.tile(number).holds(patch, end, to.y) {
            turn.work().add(60);
            let tile = seen.tile(number);
            let crossing = tile.patches[patch as usize].openings.clone().find_map(|index| {
                let exit = tile.openings[index as usize];
                let [from, to] = [start, end].map(|it| exit.side.swap(it - tile.origin()));
                let share = (f64::from(exit.line) - from.x) / (to.x - from.x);
                let along = from.y + (to.y - from.y) * share;
                let is_through =
                    (to.x > from.x) == exit.side.is_high() && (0.0..=1.0).contains(&share);
                (is_through && spans(exit.span, along)).then_some((exit, along))
            });
            let Some((exit, along)) = crossing else { return Ok(false) };
            let (next, entrances) = seen.beyond(number, exit, turn)?;
            let mut entrances =
                entrances.into_iter().map(|it| seen.tile(next).openings[it as usize]);
            let Some(entrance) = entrances.find(|it| spans(it.span, along)) else {
                return Ok(false);
            };
            if next != number && self.crossed.last() != Some(&next) {
                self.crossed.push(next);
            }
            (number, patch) = (next, entrance.patch);
        }
        Ok(true)
    }
}

fn spans([low, high]: [u8; 2], along: f64) -> bool {
    (f64::from(low)..=f64::from(high)).contains(&along)
}
