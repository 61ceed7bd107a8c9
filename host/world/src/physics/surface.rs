//! A mover against the map's triangles.
//!
//! Each question walks the mesh's tree, nearest branch first, and leaves out the branches that the
//! mover's own shape cannot reach. Ground made of small triangles then costs what is touched, not
//! what lies in the mover's box.

use std::cell::Cell;

use glam::{Quat, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::partitioning::BvhLeafCost;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Shape, TriMesh};

use super::facet::Facet;
use super::gap::Gap;
use super::grid::{overlap, widened};
use super::surroundings::{Hit, SKIN, TOUCH, WALKABLE, approach};
use crate::work::Work;

/// The most branches and triangles that one question looks at.
const MOST_VISITS: usize = 32_768;
/// Ground that a mover is in by less than this is left straight upward.
const SHALLOW: f32 = 0.3;

pub(super) struct Surface<'a> {
    pub mesh: &'a TriMesh,
    pub hull: &'a dyn Shape,
    pub rotation: Quat,
    /// The mover's bounds about its own position.
    pub extent: Aabb,
    /// Estimated nanoseconds for one search against the hull.
    pub cost: usize,
    pub work: &'a Work,
}

/// A hit, and the normal of the triangle that was hit.
struct Met(Hit, Vec3);

impl BvhLeafCost for Met {
    fn cost(&self) -> f32 {
        self.0.fraction
    }
}

impl Surface<'_> {
    /// The first triangle met within the fraction `before` of the way from `from` by `delta`.
    pub fn sweep(&self, from: Vec3, delta: Vec3, before: f32) -> Option<Hit> {
        let Met(mut hit, face) = self.least(from, delta, before, |facet, before| {
            let side = facet.face_toward(self.extent.center());
            let plane = facet.plane_gap((self.hull, &self.pose(Vec3::ZERO)), side);
            // Most are passed over by their plane alone, so the edges within level ground snag nothing.
            if plane.distance > -TOUCH && plane.allows(delta * before.min(1.0)) {
                return None;
            }
            let gap = |at| {
                let side = facet.face_toward(at + self.extent.center());
                facet.gap((self.hull, &self.pose(at)), side, self.cost, self.work)
            };
            let (fraction, Gap { normal, point, .. }) = approach(gap, delta, before)?;
            let is_floor = facet.face.y.abs() >= WALKABLE;
            Some(Met(Hit { fraction, normal, point: from + point, entity: None, is_floor }, side))
        })?;
        // An edge within a steep slope would pass for a ledge.
        if !hit.is_floor && hit.normal.y >= WALKABLE && self.rises_past(hit.point, face) {
            hit.normal = face;
        }
        Some(hit)
    }

    /// Whether the steep surface whose normal is `face` goes on above `point`.
    fn rises_past(&self, point: Vec3, face: Vec3) -> bool {
        self.work.add(300);
        let outward = face.with_y(0.0).normalize_or_zero();
        let ray = Ray::new(point + (outward + 2.0 * Vec3::Y) * SKIN, -outward);
        self.mesh.intersects_local_ray(&ray, 4.0 * SKIN)
    }

    /// The move that takes a mover at `at` out of the triangle that it is deepest in, and how deep
    /// that is.
    pub fn way_out(&self, at: Vec3) -> Option<(Vec3, f32)> {
        let (deepest, pose) = (Cell::new(None::<(Vec3, f32)>), self.pose(Vec3::ZERO));
        let mover = (self.hull, &pose);
        self.least(at, Vec3::ZERO, 1.0, |facet, _| {
            // Upward if in doubt.
            let side = facet.face_toward(self.extent.center() + Vec3::Y * 0.05);
            let (plane, known) =
                (facet.plane_gap(mover, side), deepest.get().map_or(0.0, |it| it.1));
            if -plane.distance > known {
                let gap = facet.gap(mover, side, self.cost, self.work);
                if -gap.distance > known {
                    deepest.set(Some((self.push(facet, gap, plane), -gap.distance)));
                }
            }
            None
        });
        deepest.get()
    }

    fn push(&self, facet: &Facet, gap: Gap, plane: Gap) -> Vec3 {
        // The shortest way out of one triangle may be sideways into the next. Leave by its face.
        let buried = gap.distance < -0.9 * self.extent.half_extents().min_element();
        if plane.normal.y >= WALKABLE {
            let over_top = facet.triangle.local_aabb().maxs.y - self.extent.mins.y + SKIN;
            let rise = over_top.min((SKIN - plane.distance) / plane.normal.y);
            if buried || rise <= SHALLOW || gap.normal.y >= WALKABLE {
                return Vec3::Y * rise;
            }
        }
        let gap = if buried { plane } else { gap };
        gap.normal * (SKIN - gap.distance)
    }

    fn pose(&self, at: Vec3) -> Pose {
        Pose::from_parts(at, self.rotation)
    }

    /// The earliest hit that `test` finds among the facets along the way, which are relative to `from`.
    fn least(
        &self,
        from: Vec3,
        delta: Vec3,
        before: f32,
        test: impl Fn(&Facet, f32) -> Option<Met>,
    ) -> Option<Met> {
        let swept = widened(&self.extent.merged(&self.extent.translated(delta)), -TOUCH);
        let visits = Cell::new(0);
        let found = self.mesh.bvh().find_best(
            before,
            |node, before| {
                visits.set(visits.get() + 1);
                let bounds = node.aabb().translated(-from);
                let wanted = visits.get() <= MOST_VISITS && overlap(&bounds, &swept);
                if wanted { self.soonest(&bounds, delta, before) } else { f32::MAX }
            },
            |index, before| {
                self.work.add(40);
                let triangle = self.mesh.triangle(index);
                let hits = Facet::covering(&triangle, from, &swept);
                let hits = hits.filter_map(|facet| test(&facet, before));
                hits.min_by(|a, b| a.cost().total_cmp(&b.cost()))
            },
        );
        self.work.add(8 * visits.get());
        found.map(|(_, hit)| hit)
    }

    /// A fraction of `delta` before which the mover cannot come within half a skin of `bounds`.
    fn soonest(&self, bounds: &Aabb, delta: Vec3, before: f32) -> f32 {
        let closed_in = |apart: f32, closing: f32| match apart - SKIN / 2.0 {
            ..=0.0 => 0.0,
            apart if closing > 0.0 => apart / closing,
            _ => f32::MAX,
        };
        let (ahead, behind) = (bounds.mins - self.extent.maxs, self.extent.mins - bounds.maxs);
        let by_axis = |axis: usize| {
            closed_in(ahead[axis], delta[axis]).max(closed_in(behind[axis], -delta[axis]))
        };
        let by_box = by_axis(0).max(by_axis(1)).max(by_axis(2));
        let (centre, half) = (bounds.center(), bounds.half_extents());
        if by_box >= before || half.max_element() > self.extent.half_extents().max_element() / 2.0 {
            return by_box;
        }
        self.work.add(if self.hull.as_convex_polyhedron().is_some() { self.cost } else { 30 });
        let pose = self.pose(Vec3::ZERO);
        let nearest = self.hull.project_point(&pose, centre, true).point;
        let (Some(toward), Some(hull)) =
            ((centre - nearest).try_normalize(), self.hull.as_support_map())
        else {
            return by_box;
        };
        let apart =
            (centre - hull.support_point(&pose, toward)).dot(toward) - half.dot(toward.abs());
        by_box.max(closed_in(apart, delta.dot(toward)))
    }
}
