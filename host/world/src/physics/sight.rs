//! Whether one thing has a clear line to another, past the map and all that is solid.

use glam::Vec3;

use super::Space;
use crate::entities::Entity;
use crate::model::Slot;

/// Each line is tried twice, this far apart, so that none slips through the seam between two
/// triangles or blocks.
const BESIDE: Vec3 = Vec3::new(0.000_3, 0.000_5, 0.000_7);
/// A line may end this far short, so that a block in a wall is not hidden by its neighbours.
const SHORT: f32 = 0.001_5;

/// Its middle, and a point near its top.
fn middle_and_head(entity: &Entity) -> [Vec3; 2] {
    let Some(placed) = entity.placed() else { return [entity.position(); 2] };
    let bounds = placed.bounds();
    [bounds.center(), bounds.center() + Vec3::Y * 0.8 * bounds.half_extents().y]
}

impl Space<'_> {
    /// Whether the actor's middle or head has a clear line to the target's middle, head or nearest
    /// point. It can so reach over a counter or a fence, and what is half sunk in a wall.
    pub fn has_clear_line(&self, actor: Slot, target: Slot) -> bool {
        let it = &self.entities[target];
        middle_and_head(&self.entities[actor]).into_iter().any(|from| {
            // What can move may be pressed against a thin wall, or a little way into it.
            let nearest = it.placed().filter(|_| it.prototype.obstructs()).map(|placed| {
                self.cx.work.add(placed.volume.cost);
                placed.volume.shape.project_point(&placed.pose, from, true).point
            });
            let mut ends = middle_and_head(it).into_iter().chain(nearest);
            ends.any(|to| self.is_clear_between(from, to, target))
        })
    }

    pub fn is_clear_between(&self, from: Vec3, to: Vec3, except: Slot) -> bool {
        let stops = |slot, it: &Entity| slot != except && it.prototype.obstructs();
        let range = from.distance(to) - SHORT;
        [from, from + BESIDE].into_iter().all(|it| {
            self.physics.cast(self.cx, self.entities, it, to - from, range, stops).is_none()
        })
    }
}
