//! A tile's patches and openings. Their places are in cells from the tile's own corner.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{DVec2, IVec2, U8Vec2};

use super::TILE_CELLS;
use super::gates::{Gate, Leg, MOST_GATES, spaced};

/// One of the four sides of a cell, a patch or a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::routes) struct Side(u8);

impl Side {
    pub const WEST: Self = Self(0);
    pub const EAST: Self = Self(1);
    pub const NORTH: Self = Self(2);
    pub const SOUTH: Self = Self(3);
    pub const ALL: [Self; 4] = [Self::WEST, Self::EAST, Self::NORTH, Self::SOUTH];

    pub fn index(self) -> usize {
        usize::from(self.0 & 3)
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The axis that points through it.
    pub fn across(self) -> usize {
        usize::from(self.0 >> 1 & 1)
    }

    /// The axis that it lies along.
    pub fn along(self) -> usize {
        1 - self.across()
    }

    /// Whether it is the one with the greater coordinate.
    pub fn is_high(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn outward(self) -> IVec2 {
        [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y][self.index()]
    }

    /// The sides toward its low end and its high end.
    pub fn ends(self) -> [Self; 2] {
        [Self(!self.0 & 2), Self(!self.0 & 2 | 1)]
    }

    /// Turns `(x, z)` into `(across, along)`, and back.
    #[inline]
    pub fn swap(self, point: DVec2) -> DVec2 {
        if self.across() == 0 { point } else { DVec2::new(point.y, point.x) }
    }
}

/// A rectangle of free floor, across which every line can be walked.
pub(in crate::routes) struct Patch {
    pub low: U8Vec2,
    /// Just past its last cell.
    pub high: U8Vec2,
    pub openings: Range<u32>,
    /// The height of its first cell.
    pub(super) height: f32,
    /// Where its cells' rises begin, unless it is level.
    pub(super) rises: Option<u32>,
}

/// What is blocked just past one end of an opening. A shortest way bends only where something is.
#[derive(Clone, Copy, Default)]
pub(in crate::routes) struct Corner {
    /// On the side of the opening's own patch.
    pub inside: bool,
    pub outside: bool,
}

impl Corner {
    pub fn exists(self) -> bool {
        self.inside || self.outside
    }
}

/// A stretch of a patch's side that leads to one other patch, or into the next tile.
#[derive(Clone, Copy)]
pub(in crate::routes) struct Opening {
    pub patch: u32,
    /// The same stretch as the other patch has it. Absent if that is in the next tile.
    pub twin: Option<u32>,
    pub side: Side,
    /// Where it is, across and along.
    pub line: u8,
    pub span: [u8; 2],
    pub corners: [Corner; 2],
}

pub(in crate::routes) struct Tile {
    pub at: IVec2,
    pub patches: Vec<Patch>,
    pub openings: Vec<Opening>,
    pub gates: Vec<Gate>,
    /// By side, the openings into the next tile.
    pub(super) exits: [Vec<u32>; 4],
    /// Centimetres above a patch's first cell, row by row.
    pub(super) rises: Vec<i16>,
    /// The most by which floors that meet can differ.
    pub(super) climb: f32,
}

impl Tile {
    /// One with nothing on it: level ground, or no ground at all.
    pub(super) fn bare(at: IVec2, has_ground: bool) -> Self {
        let (patches, openings, gates, rises) = Default::default();
        let mut tile =
            Self { at, patches, openings, gates, exits: Default::default(), rises, climb: 0.0 };
        if has_ground {
            let (width, corners) = (TILE_CELLS as u8, Default::default());
            let (low, high) = (U8Vec2::ZERO, U8Vec2::splat(width));
            tile.patches.push(Patch { low, high, openings: 0..4, height: 0.0, rises: None });
            for side in Side::ALL {
                let (line, span) = (width * u8::from(side.is_high()), [0, width]);
                tile.openings.push(Opening { patch: 0, twin: None, side, line, span, corners });
                tile.exits[side.index()].push(side.index() as u32);
                let gate = |along| Gate {
                    side,
                    along: along as u8,
                    patch: 0,
                    height: 0.0,
                    legs: OnceLock::new(),
                };
                tile.gates.extend(spaced(width.into()).map(gate));
            }
        }
        tile
    }

    /// Its corner, in cells from the world's origin.
    #[inline]
    pub fn origin(&self) -> DVec2 {
        (self.at * TILE_CELLS).as_dvec2()
    }

    /// The corners of a patch, likewise.
    pub fn bounds(&self, patch: u32) -> (DVec2, DVec2) {
        let patch = &self.patches[patch as usize];
        (self.origin() + patch.low.as_dvec2(), self.origin() + patch.high.as_dvec2())
    }

    /// The height of the cell of a patch that is nearest to a point.
    #[inline]
    pub fn height_near(&self, patch: u32, point: DVec2) -> f32 {
        let patch = &self.patches[patch as usize];
        let Some(first) = patch.rises else { return patch.height };
        let size = (patch.high - patch.low).as_ivec2();
        let cell =
            (point - self.origin() - patch.low.as_dvec2()).as_ivec2().clamp(IVec2::ZERO, size - 1);
        patch.height
            + f32::from(self.rises[first as usize + (cell.y * size.x + cell.x) as usize]) / 100.0
    }

    /// Whether a point of a floor is in a patch.
    #[inline]
    pub fn holds(&self, patch: u32, point: DVec2, height: f32) -> bool {
        let (low, high) = self.bounds(patch);
        point.cmpge(low).all()
            && point.cmple(high).all()
            && (self.height_near(patch, point) - height).abs() <= self.climb + 0.02
    }

    /// The openings of `next` that one of this tile's exits leads to.
    #[inline]
    pub fn entrances<'a>(
        &'a self,
        exit: Opening,
        next: &'a Tile,
    ) -> impl Iterator<Item = u32> + 'a {
        let meets = move |&index: &u32| {
            let other = &next.openings[index as usize];
            let (from, to) = (other.span[0].max(exit.span[0]), other.span[1].min(exit.span[1]));
            from < to && {
                let point = self.point_on(&exit, f64::from(from) + 0.5);
                let rise =
                    self.height_near(exit.patch, point) - next.height_near(other.patch, point);
                // Heights were rounded to the centimetre.
                rise.abs() <= self.climb.max(next.climb) + 0.02
            }
        };
        next.exits[exit.side.opposite().index()].iter().copied().filter(meets)
    }

    /// The point of an opening's line that is `along` cells from the tile's corner.
    #[inline]
    pub fn point_on(&self, opening: &Opening, along: f64) -> DVec2 {
        self.origin() + opening.side.swap(DVec2::new(opening.line.into(), along))
    }

    /// With room for the legs that it may come to have.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.gates.len()
                * (size_of::<Gate>() + self.gates.len().min(MOST_GATES) * size_of::<Leg>())
            + size_of_val(&self.patches[..])
            + size_of_val(&self.openings[..])
            + size_of_val(&self.rises[..])
    }
}
