//! How far apart two shapes are, and in which direction.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query;
use parry3d::shape::{Cuboid, Shape};

use super::grid::{overlap, widened};
use super::{Placed, Terrain};
use crate::work::Work;

#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// Negative when they overlap.
    pub distance: f32,
    /// Away from the obstacle.
    pub normal: Vec3,
    /// On the obstacle.
    pub point: Vec3,
}

fn is_upright(pose: &Pose) -> bool {
    pose.rotation.x.abs() + pose.rotation.z.abs() < 1e-6
}

/// An upright capsule beside an upright box, which is most of what players meet, has a closed
/// form some twenty times cheaper than the general search.
#[inline]
pub(super) fn capsule_to_box(
    (capsule, at): (&dyn Shape, &Pose),
    (cuboid, pose): (&dyn Shape, &Pose),
) -> Option<Gap> {
    if !is_upright(at) || !is_upright(pose) {
        return None;
    }
    let (capsule, half) = (capsule.as_capsule()?, cuboid.as_cuboid()?.half_extents);
    let centre = pose.inverse_transform_point(at.translation);
    // The capsule's axis against the box is its centre against a taller box.
    let excess = centre.abs() - (half + Vec3::Y * capsule.segment.b.y);
    let outside = excess.max(Vec3::ZERO);
    let length = outside.length();
    let (distance, direction) = if length > 1e-6 {
        (length, outside / length)
    } else {
        (excess.max_element(), Vec3::AXES[excess.max_position()])
    };
    Some(Gap {
        distance: distance - capsule.radius,
        normal: pose.rotation * (direction * centre.signum()),
        point: pose.transform_point(centre.clamp(-half, half)),
    })
}

/// The gap between any two convex shapes.
pub(super) fn between((mover, at): (&dyn Shape, &Pose), (other, pose): (&dyn Shape, &Pose)) -> Gap {
    // The search converges exactly on a capsule's axis, and only roughly on its round skin.
    let (core, radius) = match mover.as_capsule() {
        Some(capsule) => (&capsule.segment as &dyn Shape, capsule.radius),
        None => (mover, 0.0),
    };
    let corner = near_corner((other, pose), (mover, at));
    let (other, pose) = corner.as_ref().map_or((other, pose), |(cuboid, pose)| (cuboid, pose));
    let contact = query::contact(pose, other, at, core, f32::MAX).ok().flatten();
    match contact.filter(|contact| contact.dist.is_finite() && contact.normal1.is_normalized()) {
        Some(c) => Gap { distance: c.dist - radius, normal: c.normal1, point: c.point1 },
        // The search gives up on some exact coincidences.
        None => between_boxes(&mover.compute_aabb(at), &other.compute_aabb(pose)),
    }
}

/// The part of a large box that is nearest to a small shape outside it. The gap to that part is the
/// same, but rounding in the search, which grows with size, no longer swallows millimetres.
fn near_corner(
    (large, pose): (&dyn Shape, &Pose),
    (small, at): (&dyn Shape, &Pose),
) -> Option<(Cuboid, Pose)> {
    let half = large.as_cuboid()?.half_extents;
    let bounds = small.compute_local_aabb();
    let reach = bounds.mins.abs().max(bounds.maxs.abs()).length() + 0.1;
    let centre = pose.inverse_transform_point(at.translation);
    let nearest = centre.clamp(-half, half);
    let part = Aabb::new((nearest - reach).max(-half), (nearest + reach).min(half));
    (half.max_element() > reach && nearest != centre)
        .then(|| (Cuboid::new(part.half_extents()), pose.prepend_translation(part.center())))
}

fn between_boxes(mover: &Aabb, other: &Aabb) -> Gap {
    let offset = mover.center() - other.center();
    let excess = offset.abs() - mover.half_extents() - other.half_extents();
    Gap {
        distance: excess.max_element(),
        normal: Vec3::AXES[excess.max_position()] * offset.signum(),
        point: mover.center().clamp(other.mins, other.maxs),
    }
}

impl Placed<'_> {
    fn parts(&self) -> (&dyn Shape, &Pose) {
        (&*self.volume.shape, &self.pose)
    }

    fn closed_form(&self, other: &Placed) -> Option<Gap> {
        capsule_to_box(self.parts(), other.parts())
            .or_else(|| capsule_to_box(other.parts(), self.parts()))
    }

    pub fn is_within(&self, margin: f32, other: &Placed, work: &Work) -> bool {
        work.add(40);
        if let Some(gap) = self.closed_form(other) {
            return gap.distance <= margin;
        }
        work.add(self.volume.cost.max(other.volume.cost));
        within(margin, self.parts(), other.parts())
    }

    pub fn is_on_terrain(&self, margin: f32, terrain: &Terrain, work: &Work) -> bool {
        match terrain {
            Terrain::Flat => self.bounds().mins.y <= margin,
            Terrain::Void => false,
            Terrain::Mesh(mesh, _) => {
                let area = widened(&self.bounds(), margin);
                work.add(200);
                overlap(&area, &mesh.local_aabb())
                    && mesh.bvh().intersect_aabb(&area).any(|index| {
                        work.add(self.volume.cost);
                        within(margin, self.parts(), (&mesh.triangle(index), &Pose::IDENTITY))
                    })
            }
        }
    }

    /// Where it meets, or nearly meets, another volume.
    pub fn meeting_point(&self, other: &Placed, work: &Work) -> Option<Vec3> {
        if let Some(gap) = self.closed_form(other) {
            return Some(gap.point);
        }
        let (a, b) = (self.bounds(), other.bounds());
        let shared = (a.mins.max(b.mins) + a.maxs.min(b.maxs)) / 2.0;
        work.add(self.volume.cost + other.volume.cost);
        // Projecting onto each in turn lands in both, without the cost of a penetration search.
        let project =
            |on: &Placed, point| on.volume.shape.project_point(&on.pose, point, true).point;
        Some(project(self, project(other, shared))).filter(|point| point.is_finite())
    }

    pub fn point_on_terrain(&self, terrain: &Terrain, work: &Work) -> Option<Vec3> {
        work.add(500);
        let centre = self.bounds().center();
        match terrain {
            Terrain::Flat => Some(centre.with_y(0.0)),
            Terrain::Mesh(mesh, _) => {
                Some(query::PointQuery::project_local_point(&**mesh, centre, false).point)
            }
            Terrain::Void => None,
        }
    }
}

fn within(margin: f32, a: (&dyn Shape, &Pose), b: (&dyn Shape, &Pose)) -> bool {
    let close = |(a, at): (&dyn Shape, &Pose), (b, pose): (&dyn Shape, &Pose)| {
        query::distance(at, a, pose, b).is_ok_and(|gap| gap.distance <= margin)
    };
    match near_corner(a, b).map(|corner| (corner, b)).or_else(|| Some((near_corner(b, a)?, a))) {
        Some(((corner, pose), small)) => close((&corner, &pose), small),
        None => close(a, b),
    }
}
