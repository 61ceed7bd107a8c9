//! Keeping a walker's radius away from what it cannot step over.
//!
//! Only a floor that touches a surface can tell whether that is a wall, since a slope or a stair rises
//! by more than a step within the radius. So walls are found from the floors next to them, and their
//! nearness is then passed on from floor to floor.

use std::collections::VecDeque;

use glam::Vec2;

use super::facets::Facet;
use super::floors::{Floors, NONE};
use super::{CELL, Gauge, SQUEEZE, Side};
use crate::work::Work;

/// The cells within which a floor touches a surface.
const TOUCH: f32 = 1.001;

/// A floor that has a wall within the radius.
#[derive(Clone, Copy)]
struct Nearness {
    floor: u32,
    cell: Vec2,
    /// The wall's nearest point.
    point: Vec2,
    facet: u32,
    /// The height of the floor that touches it.
    foot: f32,
}

pub(super) struct Walls {
    found: VecDeque<Nearness>,
    /// The square of the radius in cells.
    reach: f32,
    height: f32,
    step_up: f32,
}

impl Walls {
    pub fn new(gauge: Gauge, step_up: f32) -> Self {
        let reach = (gauge.radius() - SQUEEZE) / CELL;
        Self {
            found: VecDeque::new(),
            reach: reach * reach,
            height: gauge.height() - SQUEEZE,
            step_up,
        }
    }

    /// The heights between which a facet is in the way of someone on a floor.
    #[inline]
    fn band(&self, facet: &Facet, floor: f32) -> (f32, f32) {
        // A slope may go on up from the top of a step.
        let slope =
            facet.slope.filter(|_| facet.is_walkable).map_or(0.0, |it| it.abs().element_sum());
        let rise = self.step_up + slope;
        // One who is no taller than a step must still meet walls.
        (floor + rise, floor + self.height.max(rise + SQUEEZE))
    }

    /// Whether a facet is in the way at a point, for someone on a floor of this height.
    fn blocks(&self, facet: &Facet, floor: f32, point: Vec2, work: &Work) -> bool {
        work.add(60);
        let (low, high) = self.band(facet, floor);
        let nearest = facet.between(low, high).nearest_to(point);
        nearest.is_some_and(|it| it.distance_squared(point) <= TOUCH * TOUCH)
    }

    pub fn add(&mut self, floors: &mut Floors, facets: &[Facet], index: usize, work: &Work) {
        let facet = &facets[index];
        if facet.top <= self.band(facet, floors.lowest).0 {
            return;
        }
        // Level ground asks for the same part again and again.
        let mut part = None;
        for (z, cells) in facet.cover(TOUCH, floors.width) {
            work.add(20 + 6 * cells.len());
            for x in cells {
                let cell = Vec2::new(x as f32, z as f32);
                let (bottom, top) = facet.heights_near(cell, TOUCH);
                for place in floors.at(x, z) {
                    let floor = &mut floors.all[place];
                    let (foot, (low, high)) = (floor.height, self.band(facet, floor.height));
                    if top <= low || bottom >= high || floor.wall_at == 0.0 {
                        continue;
                    }
                    part.take_if(|(height, _)| *height != foot);
                    let (_, outline) = part.get_or_insert_with(|| {
                        work.add(30);
                        (foot, facet.between(low, high))
                    });
                    work.add(25);
                    let Some(point) = outline.nearest_to(cell) else { continue };
                    let distance = point.distance_squared(cell);
                    // A step is measured from its foot, which a slope has raised.
                    let gain = floor.slope.dot(point - cell);
                    let is_wall = || gain <= 0.0 || self.blocks(facet, foot + gain, point, work);
                    if distance <= TOUCH * TOUCH
                        && distance < floor.wall_at.min(self.reach)
                        && is_wall()
                    {
                        floor.wall_at = distance;
                        let (floor, facet) = (place as u32, index as u32);
                        self.found.push_back(Nearness { floor, cell, point, facet, foot });
                    }
                }
            }
        }
    }

    /// Passes on one floor's nearness to its neighbours. False if none is left.
    #[inline]
    pub fn pass_on(&mut self, floors: &mut Floors, facets: &[Facet], work: &Work) -> bool {
        let Some(near) = self.found.pop_front() else { return false };
        work.add(10);
        for (side, next) in Side::ALL.into_iter().zip(floors.all[near.floor as usize].next) {
            let cell = near.cell + side.outward().as_vec2();
            let distance = near.point.distance_squared(cell);
            if next == NONE || distance >= self.reach.min(floors.all[next as usize].wall_at) {
                continue;
            }
            let floor = &mut floors.all[next as usize];
            // The side of a ramp is a wall from the ground, but not from the ramp.
            if floor.height <= near.foot + SQUEEZE
                || self.blocks(&facets[near.facet as usize], floor.height, near.point, work)
            {
                floor.wall_at = distance;
                self.found.push_back(Nearness { floor: next, cell, ..near });
            }
        }
        true
    }
}
