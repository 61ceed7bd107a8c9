//! Roost's simulation. It knows nothing of WebAssembly, files, threads or the clock.

mod catalog;

pub use catalog::*;
pub use glam::{Quat, Vec3};
