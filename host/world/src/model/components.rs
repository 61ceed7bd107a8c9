//! The values of an entity's components.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::SpawnPoint;

/// A place, turn and size. A part's is relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub translation: Vec3,
    /// As written, which need not be of unit length.
    pub rotation: Quat,
    pub scale: Vec3,
}

impl From<SpawnPoint> for Transform {
    fn from(at: SpawnPoint) -> Self {
        Self { translation: at.position, rotation: Quat::from_rotation_y(at.yaw), scale: Vec3::ONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

/// Text shown over an entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub text: String,
    pub offset: Vec3,
    pub max_distance: f32,
    pub fade: f32,
    pub through_walls: bool,
}

impl Default for Label {
    fn default() -> Self {
        Self {
            text: String::new(),
            offset: Vec3::new(0.0, 1.2, 0.0),
            max_distance: 30.0,
            fade: 5.0,
            through_walls: false,
        }
    }
}

/// The value of one field.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f32),
    Boolean(bool),
    Text(String),
    Vec3(Vec3),
    Quat(Quat),
    Rgba([f32; 4]),
}
