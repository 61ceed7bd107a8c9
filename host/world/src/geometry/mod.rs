//! Colliders, and a grid to find things by place. Shapes and their tests are rapier's (parry's).

pub(crate) mod grid;
mod rock;
mod shells;
mod terrain;
mod volume;

pub(crate) use self::terrain::Terrain;
pub(crate) use self::volume::{Placed, Volume};
