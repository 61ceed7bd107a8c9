//! The floors in each cell of a survey, and which of them a walker can step between.

use std::ops::Range;

use glam::Vec2;
use smallvec::SmallVec;

use super::facets::Facet;
use super::{CELL, Side};
use crate::work::Work;

/// A floor counts this many cells past its edge, so that a crack between planks is no hole.
const OVERHANG: f32 = 0.3;
/// The cells of slope that may lead up to a step, from the last middle that is short of its overhang.
pub(super) const RUN_UP: f32 = 1.0 + 2.0 * OVERHANG;
/// The most floors that lie one over another.
const MOST_STOREYS: usize = 32;
pub(super) const NONE: u32 = u32::MAX;

/// The most that a floor rises across one cell.
pub(super) const STEEPEST: f32 = 1.03 * CELL;

/// Surfaces that have no room for the walker between them. It can stand only on the top one.
#[derive(Clone, Copy)]
struct Slab {
    top: f32,
    bottom: f32,
    /// Of the top.
    slope: Vec2,
}

/// The slabs in each cell, highest first.
pub(super) struct Columns {
    cells: Vec<SmallVec<[Slab; 2]>>,
    width: usize,
    headroom: f32,
}

pub(super) struct Floor {
    pub height: f32,
    /// Metres of rise for each cell along x and z.
    pub slope: Vec2,
    /// By [`Side`], the floor that it leads to.
    pub next: [u32; 4],
    /// The square of the cells to the nearest wall, if one is nearer than the walker's radius.
    pub wall_at: f32,
}

pub(super) struct Floors {
    pub all: Vec<Floor>,
    /// Where each cell's floors begin, and then where the last cell's end.
    starts: Vec<u32>,
    pub width: usize,
    pub lowest: f32,
}

impl Columns {
    pub fn new(width: usize, headroom: f32, work: &Work) -> Self {
        work.add(2 * width * width);
        Self { cells: (0..width * width).map(|_| SmallVec::new()).collect(), width, headroom }
    }

    pub fn add_level_ground(&mut self, work: &Work) {
        work.add(3 * self.cells.len());
        // Nothing is under it.
        self.cells
            .iter_mut()
            .for_each(|slabs| slabs.push(Slab { top: 0.0, bottom: f32::MIN, slope: Vec2::ZERO }));
    }

    pub fn add(&mut self, facet: &Facet, work: &Work) {
        let slope = facet.slope.unwrap_or_default();
        for (z, cells) in facet.cover(OVERHANG, self.width) {
            work.add(20 + 5 * cells.len());
            for x in cells {
                let (height, _) = facet.heights_near(Vec2::new(x as f32, z as f32), 0.0);
                add_surface(
                    &mut self.cells[z * self.width + x],
                    Slab { top: height, bottom: height, slope },
                    self.headroom,
                );
            }
        }
    }

    pub fn into_floors(self, step_up: f32, work: &Work) -> Floors {
        let mut all = Vec::with_capacity(self.cells.iter().map(SmallVec::len).sum());
        let (mut starts, mut lowest) = (Vec::with_capacity(self.cells.len() + 1), f32::MAX);
        for slabs in &self.cells {
            starts.push(all.len() as u32);
            for slab in slabs {
                lowest = lowest.min(slab.top);
                all.push(Floor {
                    height: slab.top,
                    slope: slab.slope,
                    next: [NONE; 4],
                    wall_at: f32::MAX,
                });
            }
        }
        starts.push(all.len() as u32);
        work.add(5 * starts.len() + 12 * all.len());
        let mut floors = Floors { all, starts, width: self.width, lowest };
        for z in 0..self.width {
            for x in 0..self.width {
                if x > 0 {
                    floors.join(floors.at(x - 1, z), floors.at(x, z), Side::EAST, step_up);
                }
                if z > 0 {
                    floors.join(floors.at(x, z - 1), floors.at(x, z), Side::SOUTH, step_up);
                }
            }
        }
        floors
    }
}

#[inline]
fn add_surface(slabs: &mut SmallVec<[Slab; 2]>, new: Slab, headroom: f32) {
    let height = new.top;
    let place = slabs.iter().take_while(|slab| slab.bottom - height >= headroom).count();
    let Some(slab) = slabs.get_mut(place).filter(|slab| height - slab.top < headroom) else {
        slabs.insert(place, new);
        return slabs.truncate(MOST_STOREYS);
    };
    *slab = Slab { bottom: slab.bottom.min(height), ..if height > slab.top { new } else { *slab } };
    if slabs.get(place + 1).is_some_and(|below| height - below.top < headroom) {
        slabs[place].bottom = slabs.remove(place + 1).bottom;
    }
}

impl Floors {
    /// A cell's floors, highest first.
    #[inline]
    pub fn at(&self, x: usize, z: usize) -> Range<usize> {
        let cell = z * self.width + x;
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    /// Pairs off the floors of one cell with those of the cell to its `side`.
    #[inline]
    fn join(&mut self, mut these: Range<usize>, mut those: Range<usize>, side: Side, step_up: f32) {
        while !these.is_empty() && !those.is_empty() {
            let (this, that) = (&self.all[these.start], &self.all[those.start]);
            // Either floor's slope may lead up to a step between them.
            let (rise, slopes) = (
                that.height - this.height,
                [this, that].map(|it| it.slope[side.across()] * RUN_UP),
            );
            let is_above = rise - slopes[0].max(slopes[1]).max(0.0) > step_up;
            let is_below = rise - slopes[0].min(slopes[1]).min(0.0) < -step_up;
            if !is_above && !is_below {
                self.all[these.start].next[side.index()] = those.start as u32;
                self.all[those.start].next[side.opposite().index()] = these.start as u32;
            }
            these.start += usize::from(!is_above);
            those.start += usize::from(!is_below);
        }
    }
}

impl Floor {
    /// Whether the walker's middle may be here: clear of walls, and not at the brink of a drop.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.wall_at == f32::MAX && !self.next.contains(&NONE)
    }
}
