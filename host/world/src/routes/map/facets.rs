//! Triangles as a survey sees them: x and z in cells, with each cell's middle at whole numbers, and y
//! in metres.

use std::ops::Range;

use glam::{Vec2, Vec3};
use parry3d::math::Pose;
use parry3d::shape::{Shape, TypedShape};
use smallvec::SmallVec;

use super::CELL;
use crate::physics::WALKABLE;
use crate::values::flat;

/// The sides given to a round thing. Its corners are moved out, so that it lies within them.
const ROUND_SIDES: u32 = 12;
const ROUND_GROWTH: f32 = 1.035;

#[derive(Clone, Copy)]
pub(super) struct Facet {
    corners: [Vec3; 3],
    bottom: f32,
    pub top: f32,
    /// Metres of rise for each cell along x and z. Absent if it is upright.
    pub slope: Option<Vec2>,
    pub is_walkable: bool,
}

impl Facet {
    /// `origin` is the middle of the survey's first cell.
    pub fn new(triangle: [Vec3; 3], origin: Vec2) -> Self {
        let [a, b, c] = triangle;
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let local = |it: Vec3| Vec3::new((it.x - origin.x) / CELL, it.y, (it.z - origin.y) / CELL);
        Self {
            corners: triangle.map(local),
            bottom: a.y.min(b.y).min(c.y),
            top: a.y.max(b.y).max(c.y),
            slope: (normal.y.abs() > 0.1).then(|| flat(normal) * (-CELL / normal.y)),
            is_walkable: normal.y.abs() >= WALKABLE,
        }
    }

    /// Heights that it does not go below and above within `reach` cells of a point.
    #[inline]
    pub fn heights_near(&self, at: Vec2, reach: f32) -> (f32, f32) {
        let Some(slope) = self.slope.filter(|_| self.bottom < self.top) else {
            return (self.bottom, self.top);
        };
        let height = self.corners[0].y + slope.dot(at - flat(self.corners[0]));
        let spread = reach * slope.abs().element_sum();
        let within = |height: f32| height.max(self.bottom).min(self.top);
        (within(height - spread), within(height + spread))
    }

    /// Row by row, the cells of a square `width` across that are within `reach` of it along both axes.
    pub fn cover(&self, reach: f32, width: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let [a, b, c] = self.corners.map(flat);
        let edges = [(a, b), (b, c), (c, a)].map(|(p, q)| if p.y <= q.y { (p, q) } else { (q, p) });
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let row = move |z: usize| {
            let (near, far) = (z as f32 - reach, z as f32 + reach);
            let (mut west, mut east) = (f32::MAX, f32::MIN);
            for (p, q) in edges.into_iter().filter(|(p, q)| p.y <= far && q.y >= near) {
                let at = |z: f32| p.x + (q.x - p.x) * ((z - p.y) / (q.y - p.y));
                let from = if p.y >= near { p.x } else { at(near) };
                let to = if q.y <= far { q.x } else { at(far) };
                (west, east) = (west.min(from.min(to)), east.max(from.max(to)));
            }
            (z, whole_numbers(west - reach, east + reach, width))
        };
        let is_beside = whole_numbers(low.x - reach, high.x + reach, width).is_empty();
        whole_numbers(low.y - reach, high.y + reach, if is_beside { 0 } else { width }).map(row)
    }

    /// The part of it between two heights, seen from above.
    pub fn between(&self, low: f32, high: f32) -> Outline {
        let mut outline = Outline(SmallVec::new());
        let [a, b, c] = self.corners;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if from.y.max(to.y) <= low || from.y.min(to.y) >= high {
                continue;
            }
            let clipped = |end: Vec3| match end.y.max(low).min(high) {
                height if height == end.y => flat(end),
                height => flat(from).lerp(flat(to), (height - from.y) / (to.y - from.y)),
            };
            outline.0.extend([clipped(from), clipped(to)]);
        }
        outline.0.dedup();
        outline
    }
}

/// Those from `low` to `high` that are under `limit`.
#[inline]
fn whole_numbers(low: f32, high: f32, limit: usize) -> Range<usize> {
    // Truncating and correcting avoids `ceil`, which is a library call here.
    let low = low.max(0.0).min(limit as f32);
    let first = low as u32 + u32::from((low as u32 as f32) < low);
    first as usize..((high + 1.0) as u32 as usize).min(limit)
}

/// The corners of a convex figure, in order. It may be a mere line, or nothing.
pub(super) struct Outline(SmallVec<[Vec2; 6]>);

impl Outline {
    pub fn nearest_to(&self, point: Vec2) -> Option<Vec2> {
        let mut from = *self.0.last()?;
        let (mut nearest, mut least, mut left, mut right) = (from, f32::MAX, false, false);
        let (mut low, mut high) = (from, from);
        for &to in &self.0 {
            let (edge, offset) = (to - from, point - from);
            let share = (offset.dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
            let on_edge = from + edge * share;
            if on_edge.distance_squared(point) < least {
                (nearest, least) = (on_edge, on_edge.distance_squared(point));
            }
            let turn = edge.perp_dot(offset);
            (left, right) = (left || turn > 0.0, right || turn < 0.0);
            (from, low, high) = (to, low.min(to), high.max(to));
        }
        let is_inside = left != right && point.cmpge(low).all() && point.cmple(high).all();
        Some(if is_inside { point } else { nearest })
    }
}

/// The surface of a convex shape.
pub(super) fn triangles_of(
    shape: &dyn Shape,
    pose: &Pose,
) -> impl Iterator<Item = [Vec3; 3]> + use<> {
    let around = |(mut vertices, triangles): (Vec<Vec3>, _)| {
        vertices.iter_mut().for_each(|it| *it *= Vec3::new(ROUND_GROWTH, 1.0, ROUND_GROWTH));
        (vertices, triangles)
    };
    let (mut vertices, triangles) = match shape.as_typed_shape() {
        TypedShape::Ball(it) => around(it.to_trimesh(ROUND_SIDES, ROUND_SIDES / 2)),
        TypedShape::Capsule(it) => around(it.to_trimesh(ROUND_SIDES, ROUND_SIDES / 2)),
        TypedShape::Cylinder(it) => around(it.to_trimesh(ROUND_SIDES)),
        TypedShape::ConvexPolyhedron(it) => it.to_trimesh(),
        _ => shape.compute_local_aabb().to_trimesh(),
    };
    vertices.iter_mut().for_each(|vertex| *vertex = pose.transform_point(*vertex));
    triangles.into_iter().map(move |corners: [u32; 3]| corners.map(|it| vertices[it as usize]))
}
