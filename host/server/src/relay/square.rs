//! The squares of ground by which clients are told what is near them.

use glam::{IVec2, Vec3, Vec3Swizzles};

const METRES: f32 = 32.0;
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

    pub fn in_view(self) -> impl Iterator<Item = Self> {
        (-VIEW..=VIEW)
            .flat_map(move |x| (-VIEW..=VIEW).map(move |z| Self(self.0 + IVec2::new(x, z))))
    }
}
