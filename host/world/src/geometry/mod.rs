//! Colliders, and a grid to find things by place. Shapes and their tests are rapier's (parry's).

pub(crate) mod grid;
mod volume;

pub(crate) use self::volume::{Placed, Terrain, Volume};
