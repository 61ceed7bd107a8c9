//! The solids near one moving thing, and how far it can go among them.
//!
//! Every obstacle is convex, so the plane between it and the mover says how far is safe. A sweep
//! advances plane by plane, and so passes through nothing, however thin the wall or long the step.

use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::query::{Ray, RayCast, RayIntersection};
use parry3d::shape::{Shape, TriMesh};
use smallvec::SmallVec;

use super::clearance::Clearance;
use super::gap::{self, Gap};
use super::grid::{overlap, widened};
use super::piles::Wanted;
use super::surface::Surface;
use super::{Physics, Placed, Stance, Terrain};
use crate::context::Context;
use crate::entities::Entities;
use crate::model::Slot;
use crate::work::Work;

/// The air kept between a mover and a solid, so that the direction between them stays defined.
pub(super) const SKIN: f32 = 0.002;
/// Boxes that overlap by less than this merely touch.
pub(super) const TOUCH: f32 = 1e-4;
/// The cosine of the steepest slope that can be stood on, a little over 45°.
pub(crate) const WALKABLE: f32 = 0.7;
const MAX_PIECES: usize = 16;
const MAX_ADVANCES: usize = 12;
const MAX_PUSHES: usize = 4;
const MAX_GLIDES: usize = 4;
/// A mover that is this little too large for a gap still counts as free in it.
const SQUEEZE: f32 = 0.01;

enum Piece<'a> {
    Ground,
    Convex(&'a dyn Shape),
}

struct Obstacle<'a> {
    piece: Piece<'a>,
    pose: Pose,
    bounds: Aabb,
    entity: Option<Slot>,
}

impl Obstacle<'_> {
    fn shape(&self) -> Option<&dyn Shape> {
        match &self.piece {
            Piece::Ground => None,
            Piece::Convex(shape) => Some(*shape),
        }
    }

    /// The normal of the flat face that is turned most nearly toward `direction`.
    fn face_toward(&self, direction: Vec3) -> Option<Vec3> {
        self.shape()?.as_cuboid()?;
        let local = self.pose.inverse_transform_vector(direction);
        let face = self.pose.rotation * Vec3::AXES[local.abs().max_position()];
        Some(face * face.dot(direction).signum())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    /// How much of the way is free, from 0 to 1.
    pub fraction: f32,
    pub normal: Vec3,
    pub point: Vec3,
    /// `None` is the map.
    pub entity: Option<Slot>,
    /// It is known to be on a face that can be stood on, even if at an edge, where `normal` is steep.
    pub is_floor: bool,
}

pub(crate) struct Surroundings<'a> {
    mover: Placed<'a>,
    /// The mover's bounds about its own position.
    pub(super) extent: Aabb,
    obstacles: SmallVec<[Obstacle<'a>; 4]>,
    pub(super) flat_ground: bool,
    mesh: Option<&'a TriMesh>,
    /// Everywhere that the mover could reach.
    area: Aabb,
    /// The area, if it was searched for props and held none that is solid.
    pub(super) searched_in_vain: Option<Aabb>,
    work: &'a Work,
}

impl Physics {
    /// What `mover` could meet by moving anywhere within `travel` of where it is.
    pub(crate) fn surroundings<'a>(
        &'a self,
        cx: &'a Context,
        entities: &'a Entities,
        mover: Placed<'a>,
        travel: Aabb,
    ) -> Surroundings<'a> {
        self.surroundings_beyond(cx, entities, None, mover, travel)
    }

    pub(super) fn surroundings_beyond<'a>(
        &'a self,
        cx: &'a Context,
        entities: &'a Entities,
        clearance: Option<Clearance>,
        mover: Placed<'a>,
        travel: Aabb,
    ) -> Surroundings<'a> {
        let (at, work) = (mover.pose.translation, &cx.work);
        let extent = mover.volume.hull.compute_aabb(&Pose::from_rotation(mover.pose.rotation));
        let area = Aabb::new(at + extent.mins + travel.mins, at + extent.maxs + travel.maxs);
        let area = widened(&area, 2.0 * SKIN);
        let mut obstacles = SmallVec::new();
        let mut add = |piece, pose, bounds, entity| {
            obstacles.push(Obstacle { piece, pose, bounds, entity });
        };
        let (searches, mut found) = (!self.is_clear(clearance, &area), false);
        if searches {
            self.nearby(&self.props, &area, work, Wanted::Obstructing, |entry| {
                found = true;
                let Some(solid) = entities[entry.slot].placed() else { return };
                let (shape, entity) = (&*solid.volume.shape, Some(entry.slot));
                let Some(compound) = shape.as_compound() else {
                    return add(Piece::Convex(shape), solid.pose, entry.bounds, entity);
                };
                let local_area = area.transform_by(&solid.pose.inverse());
                for index in compound.bvh().intersect_aabb(&local_area).take(MAX_PIECES) {
                    let (at, piece) = &compound.shapes()[index as usize];
                    let pose = solid.pose * *at;
                    work.add(200);
                    add(Piece::Convex(&**piece), pose, piece.compute_aabb(&pose), entity);
                }
            });
        }
        let mesh = match &self.terrain {
            Terrain::Flat => {
                let below = Aabb::new(Vec3::MIN, Vec3::MAX.with_y(0.0));
                add(Piece::Ground, Pose::IDENTITY, below, None);
                None
            }
            Terrain::Mesh(mesh, _) => Some(&**mesh),
            Terrain::Void => None,
        };
        let flat_ground = self.has_flat_ground();
        let searched_in_vain = (searches && !found).then_some(area);
        Surroundings { mover, extent, obstacles, flat_ground, mesh, area, searched_in_vain, work }
    }
}

impl<'a> Surroundings<'a> {
    fn bounds_at(&self, at: Vec3) -> Aabb {
        Aabb::new(self.extent.mins + at, self.extent.maxs + at)
    }

    fn in_the_way(&self, area: Aabb) -> impl Iterator<Item = &Obstacle<'a>> {
        let area = widened(&area, -TOUCH);
        self.work.add(10 + 3 * self.obstacles.len());
        self.obstacles.iter().filter(move |obstacle| overlap(&obstacle.bounds, &area))
    }

    fn gap(&self, at: Vec3, obstacle: &Obstacle) -> Gap {
        let Some(shape) = obstacle.shape() else {
            // The ground needs no skin, so what rests on it reads a round height.
            let distance = at.y + self.extent.mins.y + SKIN;
            return Gap { distance, normal: Vec3::Y, point: at.with_y(0.0) };
        };
        let pose = Pose::from_parts(at, self.mover.pose.rotation);
        let (mover, other) = ((&*self.mover.volume.hull, &pose), (shape, &obstacle.pose));
        self.work.add(30);
        gap::capsule_to_box(mover, other).unwrap_or_else(|| {
            self.work.add(self.mover.volume.cost.min(2000));
            let mut gap = gap::between(mover, other);
            // Rounding tilts the normal of a large face, which would snag what slides along it.
            let face = obstacle.face_toward(gap.normal);
            gap.normal = face.filter(|face| face.dot(gap.normal) > 0.9995).unwrap_or(gap.normal);
            gap
        })
    }

    fn surface(&self) -> Option<Surface<'a>> {
        Some(Surface {
            mesh: self.mesh?,
            hull: &*self.mover.volume.hull,
            rotation: self.mover.pose.rotation,
            extent: self.extent,
            cost: self.mover.volume.cost.min(2000),
            work: self.work,
        })
    }

    /// The first solid met on the way from `from` by `delta`. Leaving a solid is always allowed.
    pub fn sweep(&self, from: Vec3, delta: Vec3) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        let before = |first: Option<Hit>| first.map_or(1f32.next_up(), |first| first.fraction);
        for obstacle in self.in_the_way(self.bounds_at(from).merged(&self.bounds_at(from + delta)))
        {
            let gap = |offset| self.gap(from + offset, obstacle);
            if let Some((fraction, Gap { normal, point, .. })) = approach(gap, delta, before(first))
            {
                first =
                    Some(Hit { fraction, normal, point, entity: obstacle.entity, is_floor: false });
            }
        }
        self.surface().and_then(|surface| surface.sweep(from, delta, before(first))).or(first)
    }

    /// The same, but for one solid.
    pub(super) fn without(mut self, solid: Slot) -> Self {
        self.obstacles.retain(|obstacle| obstacle.entity != Some(solid));
        self
    }

    /// As near to `goal` as it gets by sliding along whatever is in the way.
    pub(super) fn glide(&self, from: Vec3, goal: Vec3) -> Vec3 {
        let (mut at, mut delta, mut last) = (from, goal - from, Vec3::ZERO);
        for _ in 0..MAX_GLIDES {
            let Some(hit) = self.sweep(at, delta) else { return at + delta };
            at += delta * hit.fraction;
            delta = (goal - at).reject_from_normalized(hit.normal);
            if delta.dot(last) < 0.0 {
                let crease = hit.normal.cross(last).normalize_or_zero();
                delta = crease * delta.dot(crease);
            }
            last = hit.normal;
        }
        at
    }

    /// The solid things that a mover at `at` is in.
    pub(super) fn overlapped(&self, at: Vec3) -> Vec<Slot> {
        let near = self.in_the_way(self.bounds_at(at));
        near.filter(|it| self.gap(at, it).distance < -SKIN).filter_map(|it| it.entity).collect()
    }

    pub(super) fn is_free(&self, at: Vec3) -> bool {
        self.pushed(at).1 <= SQUEEZE
    }

    /// A place near `at` that overlaps nothing, if a few pushes find one.
    #[inline]
    pub(super) fn freed(&self, mut at: Vec3) -> Option<Vec3> {
        let mut depth = 0.0;
        for _ in 0..MAX_PUSHES {
            (at, depth) = self.pushed(at);
            if depth == 0.0 {
                break;
            }
        }
        (depth <= SQUEEZE).then_some(at)
    }

    /// Where one push out of each solid takes it, and the deepest that it was in any.
    fn pushed(&self, mut at: Vec3) -> (Vec3, f32) {
        let mut deepest = 0f32;
        for obstacle in self.in_the_way(self.bounds_at(at)) {
            let gap = self.gap(at, obstacle);
            if gap.distance < 0.0 {
                at += gap.normal * (SKIN - gap.distance);
                deepest = deepest.max(-gap.distance);
            }
        }
        let out_of_map = self.surface().and_then(|surface| surface.way_out(at));
        out_of_map.map_or((at, deepest), |(push, depth)| (at + push, deepest.max(depth)))
    }

    /// The height of a surface that can be stood on, at most `depth` below `point`, and whose it is.
    pub(super) fn floor_below(&self, point: Vec3, depth: f32) -> Option<(f32, Option<Slot>)> {
        let line = Aabb::new(point - Vec3::Y * depth, point);
        let ray = Ray::new(point, Vec3::NEG_Y);
        let height = |hit: RayIntersection| {
            (hit.time_of_impact > 0.0 && hit.normal.y.abs() >= WALKABLE)
                .then_some(point.y - hit.time_of_impact)
        };
        let mut near = self.obstacles.iter().filter(|obstacle| overlap(&obstacle.bounds, &line));
        near.find_map(|obstacle| {
            let Some(shape) = obstacle.shape() else { return Some((0.0, None)) };
            self.work.add(60);
            let hit = shape.cast_ray_and_get_normal(&obstacle.pose, &ray, depth, true)?;
            Some((height(hit)?, obstacle.entity))
        })
        .or_else(|| {
            let mesh = self.mesh?;
            self.work.add(300);
            Some((height(mesh.cast_local_ray_and_get_normal(&ray, depth, true)?)?, None))
        })
    }

    /// Whether nothing nearby rises above the feet of a mover at `at`.
    pub(super) fn is_open(&self, at: Vec3) -> bool {
        let over_feet = at.y + self.extent.mins.y + TOUCH;
        self.obstacles.iter().all(|obstacle| obstacle.bounds.maxs.y <= over_feet)
            && self.mesh.is_none_or(|mesh| {
                self.work.add(200);
                let above = Aabb::new(self.area.mins.with_y(over_feet), self.area.maxs);
                mesh.bvh().intersect_aabb(&above).next().is_none()
            })
    }

    /// How a mover at `at` stands, if a floor lies right under its middle.
    #[inline]
    pub(super) fn stance_at(&self, at: Vec3) -> Option<Stance> {
        let feet = at.y + self.extent.mins.y;
        if self.flat_ground && feet <= TOUCH {
            return Some(Stance::standing(feet, None));
        }
        let (_, on) = self.floor_below(at.with_y(feet + SKIN), 3.0 * SKIN)?;
        Some(Stance::standing(feet, on))
    }
}

impl Gap {
    /// Whether a move by `delta` keeps clear of the plane between the two.
    pub(super) fn allows(&self, delta: Vec3) -> bool {
        let nearest = if self.distance > SKIN / 2.0 { SKIN / 2.0 } else { self.distance - 1e-5 };
        self.distance + delta.dot(self.normal) >= nearest
    }
}

/// Where a move by `delta` meets one convex obstacle, if that is before the fraction `before` of
/// the way. `gap` measures at an offset from the start.
#[inline]
pub(super) fn approach(gap: impl Fn(Vec3) -> Gap, delta: Vec3, before: f32) -> Option<(f32, Gap)> {
    let mut fraction = 0.0;
    for advance in 1..=MAX_ADVANCES {
        let gap = gap(delta * fraction);
        if gap.allows(delta * (1.0 - fraction)) {
            break;
        }
        fraction = (fraction + (gap.distance - SKIN).max(0.0) / -delta.dot(gap.normal)).min(1.0);
        if fraction >= before {
            break;
        }
        if gap.distance <= SKIN * 1.25 || advance == MAX_ADVANCES {
            return Some((fraction, gap));
        }
    }
    None
}
