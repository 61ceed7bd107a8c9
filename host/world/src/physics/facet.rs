//! One triangle of the map, and its gap to a mover.
//!
//! Millimetres must survive rounding whatever the triangle's size and place. So a facet is measured
//! from the mover's position, and a large one is first cut down to the part near the mover.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::details::closest_points_segment_segment_with_locations_nD as nearest_on_segments;
use parry3d::shape::{Segment, Shape, Triangle};
use smallvec::SmallVec;

use super::gap::{self, Gap};
use crate::work::Work;

/// A triangle that is wider than this many metres is cut down.
const WIDEST_WHOLE: f32 = 8.0;

type Polygon = SmallVec<[Vec3; 9]>;

pub(super) struct Facet {
    pub triangle: Triangle,
    /// The normal on the side from which its corners run anticlockwise.
    pub face: Vec3,
}

impl Facet {
    /// Facets that cover the part of `triangle` in `area`. They and the area are relative to `origin`.
    pub fn covering(triangle: &Triangle, origin: Vec3, area: &Aabb) -> impl Iterator<Item = Self> {
        let face = triangle.scaled_normal().normalize_or(Vec3::Y);
        let mut corners: Polygon = triangle.vertices().iter().map(|&it| it - origin).collect();
        if triangle.local_aabb().extents().max_element() > WIDEST_WHOLE {
            for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
                corners = clipped(&corners, direction, area.maxs[axis] + 0.5);
                corners = clipped(&corners, -direction, 0.5 - area.mins[axis]);
            }
        }
        (2..corners.len()).map(move |last| Self {
            triangle: Triangle::new(corners[0], corners[last - 1], corners[last]),
            face,
        })
    }

    /// The normal on the side that `point` is on.
    pub fn face_toward(&self, point: Vec3) -> Vec3 {
        self.face * (point - self.triangle.a).dot(self.face).signum()
    }

    /// The gap to the whole plane, from the side that `normal` points to. The facet is no nearer.
    pub fn plane_gap(&self, (hull, pose): (&dyn Shape, &Pose), normal: Vec3) -> Gap {
        let deepest = hull.as_support_map().map(|hull| hull.support_point(pose, -normal));
        let deepest = deepest.unwrap_or(pose.translation);
        let distance = (deepest - self.triangle.a).dot(normal);
        Gap { distance, normal, point: deepest - normal * distance }
    }

    /// `side` is the normal on the mover's side, and `cost` that of a search against its hull.
    pub fn gap(&self, mover: (&dyn Shape, &Pose), side: Vec3, cost: usize, work: &Work) -> Gap {
        let (plane, (hull, pose)) = (self.plane_gap(mover, side), mover);
        work.add(40);
        if self.surrounds(plane.point) {
            return plane;
        }
        let exact = if let Some(capsule) = hull.as_capsule() {
            work.add(100);
            self.gap_to_rod(capsule.segment.transformed(pose), capsule.radius)
        } else if let Some(ball) = hull.as_ball() {
            work.add(100);
            self.gap_to_rod(Segment::new(pose.translation, pose.translation), ball.radius)
        } else {
            work.add(cost);
            Some(gap::between(mover, (&self.triangle, &Pose::IDENTITY)))
        };
        // Where the two agree, the plane has the truer normal.
        exact.filter(|exact| exact.distance > plane.distance + 1e-5).unwrap_or(plane)
    }

    /// Whether `point` lies straight over or under the inside of the facet.
    fn surrounds(&self, point: Vec3) -> bool {
        let is_inside =
            |edge: &Segment| (edge.b - edge.a).cross(point - edge.a).dot(self.face) > 0.0;
        self.triangle.edges().iter().all(is_inside)
    }

    /// The gap from the edges to all that is within `radius` of `axis`. `None` if the axis meets
    /// the facet.
    fn gap_to_rod(&self, axis: Segment, radius: f32) -> Option<Gap> {
        let [a, b] = [axis.a, axis.b].map(|end| (end - self.triangle.a).dot(self.face));
        if a * b < 0.0 && self.surrounds(axis.a.lerp(axis.b, a / (a - b))) {
            return None;
        }
        let nearest = self.triangle.edges().map(|edge| {
            let (on_edge, on_axis) = nearest_on_segments((&edge.a, &edge.b), (&axis.a, &axis.b));
            let point = edge.point_at(&on_edge);
            (point, axis.point_at(&on_axis) - point)
        });
        let (point, away) = nearest
            .into_iter()
            .min_by(|(_, a), (_, b)| a.length_squared().total_cmp(&b.length_squared()))?;
        let length = away.length();
        (length > 1e-6).then(|| Gap { distance: length - radius, normal: away / length, point })
    }
}

/// The part of a convex polygon that lies no farther than `limit` along `direction`.
fn clipped(corners: &[Vec3], direction: Vec3, limit: f32) -> Polygon {
    let mut kept = Polygon::new();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(|corner| corner.dot(direction) - limit);
        if a <= 0.0 {
            kept.push(from);
        }
        if (a <= 0.0) != (b <= 0.0) {
            kept.push(from + (to - from) * (a / (a - b)));
        }
    }
    kept
}
