//! Places and colours. Y is up, lengths are metres, and yaw 0 faces -Z with +X to the right.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::bindings::ext::command;
use crate::bindings::host::types;

/// A place on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Metres east.
    pub x: f32,
    /// Metres south.
    pub z: f32,
}

impl Point {
    /// The point `(x, z)`.
    pub const fn new(x: f32, z: f32) -> Self {
        Self { x, z }
    }

    /// The position at height `y` over this point.
    pub const fn at_height(self, y: f32) -> Vec3 {
        Vec3::new(self.x, y, self.z)
    }

    pub(crate) fn to_wit(self) -> command::Point {
        command::Point { x: self.x, z: self.z }
    }

    pub(crate) fn from_wit(point: command::Point) -> Self {
        Self::new(point.x, point.z)
    }
}

impl From<Vec3> for Point {
    fn from(position: Vec3) -> Self {
        Self::new(position.x, position.z)
    }
}

/// Where something stands and how it is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Its centre.
    pub position: Vec3,
    /// Its rotation.
    pub rotation: Quat,
}

// Inline, because mods call these in their inner loops.
impl Pose {
    /// Upright at `position`, turned `yaw` radians about Y. Yaw 0 faces -Z.
    #[inline]
    pub fn new(position: Vec3, yaw: f32) -> Self {
        Self { position, rotation: Quat::from_rotation_y(yaw) }
    }

    /// The direction that it faces.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Its turn about Y, in radians.
    #[inline]
    pub fn yaw(&self) -> f32 {
        let forward = self.forward();
        f32::atan2(-forward.x, -forward.z)
    }
}

/// An sRGB colour. Each channel runs from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// The opaque colour `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self { r: r as f32 / 255.0, g: g as f32 / 255.0, b: b as f32 / 255.0, a: 1.0 }
    }

    /// This colour with another opacity.
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }
}

/// Converts between a public type and the generated one with the same fields.
macro_rules! same_fields {
    ($ours:ty, $wit:ty, $new:expr, $($field:ident),+) => {
        #[doc(hidden)]
        impl From<$ours> for $wit {
            fn from(value: $ours) -> Self {
                Self { $($field: value.$field),+ }
            }
        }

        #[doc(hidden)]
        impl From<$wit> for $ours {
            fn from(value: $wit) -> Self {
                $new($(value.$field),+)
            }
        }
    };
}

same_fields!(Vec3, types::Vec3, Vec3::new, x, y, z);
same_fields!(Quat, types::Quat, Quat::from_xyzw, x, y, z, w);
same_fields!(Color, types::Rgba, |r, g, b, a| Color { r, g, b, a }, r, g, b, a);
