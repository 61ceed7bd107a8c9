//! The directions in which a card measures.

use glam::{Quat, Vec3};

use crate::entities::Entity;
use crate::{Offset, Refusal, values};

/// Keeps rounding from deciding a distance differently at different yaws.
const SLACK: f32 = 1e-4;

/// Where a computer is, and which way is forward and right for it.
pub(super) struct Axes {
    pub origin: Vec3,
    forward: Vec3,
    right: Vec3,
}

impl Axes {
    pub fn of(computer: &Entity) -> Self {
        let turn = Quat::from_rotation_y(computer.yaw());
        // A block's right is that of someone who faces its front.
        let right = if computer.class().is_mobile() { Vec3::X } else { Vec3::NEG_X };
        Self { origin: computer.position(), forward: turn * Vec3::NEG_Z, right: turn * right }
    }

    pub fn to_world(&self, Offset { forward, right, up }: Offset) -> Result<Vec3, Refusal> {
        values::vector("forward, right and up", Vec3::new(forward, right, up))?;
        Ok(self.forward * forward + self.right * right + Vec3::Y * up)
    }

    pub fn is_beyond(&self, range: f32, point: Vec3) -> bool {
        point.distance(self.origin) > range + SLACK
    }

    /// Rounded to a tenth of a millimetre, which hides the noise of turning and any negative zero.
    pub fn locate(&self, point: Vec3) -> Offset {
        let offset = point - self.origin;
        let along = |axis| (offset.dot(axis) * 1e4).round() / 1e4 + 0.0;
        Offset { forward: along(self.forward), right: along(self.right), up: along(Vec3::Y) }
    }
}
