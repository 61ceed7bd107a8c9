//! Gates: a few points on a tile's edges, between which a long route is found a tile at a time.

use std::sync::OnceLock;

use glam::{DVec2, Vec3};

use super::{Side, Tile};

/// The most cells of open edge that share one gate.
pub(super) const GATE_WIDTH: usize = 16;
/// A tile with more is too intricate to be crossed by its gates.
pub(in crate::routes) const MOST_GATES: usize = 96;

/// The next tile has one in the same place.
pub(in crate::routes) struct Gate {
    pub side: Side,
    /// Its cell, from the tile's corner.
    pub along: u8,
    pub patch: u32,
    pub height: f32,
    /// Found by the first search that comes in here. `None` if that was too much work.
    pub legs: OnceLock<Option<Box<[Leg]>>>,
}

/// The shortest way to a gate that stays in the tile.
pub(in crate::routes) struct Leg {
    pub to: u32,
    /// In cells.
    pub length: f32,
    pub bends: Box<[Vec3]>,
}

impl Tile {
    /// Just inside the edge, in cells from the world's origin.
    #[inline]
    pub fn gate_point(&self, gate: &Gate) -> DVec2 {
        let line = if gate.side.is_high() { f64::from(super::TILE_CELLS) - 0.01 } else { 0.01 };
        self.origin() + gate.side.swap(DVec2::new(line, f64::from(gate.along) + 0.5))
    }

    /// The gate of `next` that is in the same place as one of this tile's.
    #[inline]
    pub fn twin_of(&self, gate: &Gate, next: &Tile) -> Option<usize> {
        next.gates.iter().position(|it| {
            (it.side, it.along) == (gate.side.opposite(), gate.along)
                && (it.height - gate.height).abs() <= self.climb.max(next.climb)
        })
    }
}

/// The places of the gates in a stretch of so many open cells.
pub(super) fn spaced(cells: usize) -> impl Iterator<Item = usize> {
    let count = cells.div_ceil(GATE_WIDTH);
    (0..count).map(move |it| (2 * it + 1) * cells / (2 * count))
}
