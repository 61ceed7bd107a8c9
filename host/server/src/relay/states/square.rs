//! The squares of ground by which clients are told what is near them.

use std::sync::LazyLock;

use glam::{IVec2, Vec3, Vec3Swizzles};

const METRES: f32 = 32.0;
const SIDE: i32 = 2 * VIEW + 1;
pub const SQUARES_IN_VIEW: usize = (SIDE * SIDE) as usize;
/// A client sees its own square and this many more in each direction.
const VIEW: i32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Square(IVec2);

impl Square {
    pub fn at(position: Vec3) -> Self {
        Self((position.xz() / METRES).floor().as_ivec2())
    }

    pub fn sees(self, other: Self) -> bool {
        (self.0 - other.0).abs().max_element() <= VIEW
    }

    pub fn adjoins(self, other: Self) -> bool {
        (self.0 - other.0).abs().max_element() <= 1
    }

    /// Itself, then those that adjoin it, then the rest.
    pub fn in_view(self) -> impl Iterator<Item = Self> {
        static OFFSETS: LazyLock<Vec<IVec2>> = LazyLock::new(|| {
            let all = (0..SIDE * SIDE).map(|index| IVec2::new(index / SIDE, index % SIDE) - VIEW);
            let mut all: Vec<_> = all.collect();
            all.sort_by_key(|offset| offset.length_squared());
            all
        });
        OFFSETS.iter().map(move |&offset| Self(self.0 + offset))
    }

    /// A number below [`SQUARES_IN_VIEW`] that no two squares of one view share.
    pub fn place_in_view(self) -> usize {
        (self.0.x.rem_euclid(SIDE) * SIDE + self.0.y.rem_euclid(SIDE)) as usize
    }

    /// Along the ground, from a point to the nearest part of this square.
    pub fn metres_from(self, point: Vec3) -> f32 {
        let corner = self.0.as_vec2() * METRES;
        point.xz().distance(point.xz().clamp(corner, corner + METRES))
    }

    pub fn coordinates(self) -> [i32; 2] {
        self.0.into()
    }
}
