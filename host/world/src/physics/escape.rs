//! The nearest free spot for a thing that is inside something solid.
//!
//! Spots are tried along 26 directions, ever farther out, and each free one is slid back toward the
//! start until it touches. The search stops at a fixed amount of work, with the best that it has.

use glam::{IVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::grid::cube;
use super::surroundings::{SKIN, Surroundings};
use super::{Placed, Space, Terrain};
use crate::model::Slot;
use crate::{WORLD_EXTENT, values};

/// Estimated nanoseconds that one search may take.
const MOST_WORK: u64 = 3_000_000;
/// A push that is no longer than this is taken without a search.
const NUDGE: f32 = 0.35;
/// Each ring of spots is a quarter farther out than the last, and at least this much.
const RING: f32 = 0.25;
/// Metres by which a spot counts as farther if it is beyond a wall that the thing was not in.
const BEYOND_A_WALL: f32 = 8.0;
/// The same, for a spot with nothing under it.
const OVER_NOTHING: f32 = 1_000.0;

impl Space<'_> {
    /// Whether a push out of what it overlaps has plainly taken it to the nearest free spot.
    pub(super) fn is_plain_way_out(&self, thing: Placed, to: Vec3) -> bool {
        let push = to - thing.pose.translation;
        let is_upward = push.y > 0.0 && push.with_y(0.0) == Vec3::ZERO;
        (is_upward || push.length() <= NUDGE) && self.is_free(thing.moved_to(to))
    }

    pub(super) fn is_in_rock(&self, thing: Placed) -> bool {
        let Terrain::Mesh(mesh, rock) = &self.physics.terrain else { return false };
        rock.contains(mesh, thing.centre(), &self.cx.work)
    }

    fn around<'a>(&'a self, thing: Placed<'a>) -> Surroundings<'a> {
        self.cx.work.add(100);
        self.physics.surroundings(self.cx, self.entities, thing, cube(Vec3::ZERO, 0.0))
    }

    fn is_free(&self, thing: Placed) -> bool {
        let at = thing.pose.translation;
        values::in_world(at) && self.around(thing).is_free(at) && !self.is_in_rock(thing)
    }

    pub(super) fn nearest_free_spot(&self, thing: Placed) -> Option<Vec3> {
        let (origin, spent_at) = (thing.pose.translation, self.cx.work.total() + MOST_WORK);
        let (inside, in_rock) = (self.around(thing).overlapped(origin), self.is_in_rock(thing));
        let mut best = (f32::INFINITY, None);
        let consider = |spot: Vec3, best: &mut (f32, Option<Vec3>)| {
            if spot.distance(origin) < 1.5 * best.0 {
                let spot = self.slid_back(thing.moved_to(spot), origin);
                let distance = spot.distance(origin) + self.detour(thing, spot, &inside, in_rock);
                if distance < best.0 - 2.0 * SKIN {
                    *best = (distance, Some(spot));
                }
            }
        };
        // The map's nearest face may open on a passage too narrow for any ring to land in.
        let past_face = thing.point_on_terrain(&self.physics.terrain, &self.cx.work).map(|point| {
            let way = point - thing.centre();
            origin + way + way.normalize_or_zero() * 0.1
        });
        for first in [Some(origin), past_face].into_iter().flatten() {
            if let Some(spot) = self.pushed_free(thing.moved_to(first)) {
                consider(spot, &mut best);
            }
        }
        let (mut directions, mut radius) = (directions(), RING);
        while !directions.is_empty() && radius < best.0.min(WORLD_EXTENT) {
            directions.retain(|direction| {
                if self.cx.work.total() >= spent_at {
                    return false;
                }
                let tried = origin + *direction * radius;
                let Some(spot) = self.pushed_free(thing.moved_to(tried)) else { return true };
                consider(spot, &mut best);
                // It goes on until it has come out by itself, not by a push in some other direction.
                spot != tried
            });
            radius += RING.max(radius / 4.0);
        }
        best.1
    }

    fn pushed_free(&self, thing: Placed) -> Option<Vec3> {
        if self.is_in_rock(thing) {
            return None;
        }
        let spot = self.around(thing).freed(thing.pose.translation)?;
        self.is_free(thing.moved_to(spot)).then_some(spot)
    }

    /// The free spot that a thing comes to by sliding toward `goal`.
    fn slid_back(&self, thing: Placed, goal: Vec3) -> Vec3 {
        let from = thing.pose.translation;
        let way = goal - from;
        let surroundings = self.physics.surroundings(
            self.cx,
            self.entities,
            thing,
            Aabb::new(way.min(Vec3::ZERO), way.max(Vec3::ZERO)),
        );
        let spot = surroundings.glide(from, goal);
        if self.is_free(thing.moved_to(spot)) { spot } else { from }
    }

    /// Keeps a block that is built over someone from putting them in the next room, or under the map.
    fn detour(&self, thing: Placed, spot: Vec3, inside: &[Slot], in_rock: bool) -> f32 {
        let (from, way) = (thing.centre(), spot - thing.pose.translation);
        let below = self.physics.cast(
            self.cx,
            self.entities,
            from + way,
            Vec3::NEG_Y,
            f32::MAX,
            |_, it| it.prototype.obstructs(),
        );
        let wall =
            self.physics.cast(self.cx, self.entities, from, way, way.length(), |slot, it| {
                it.prototype.obstructs() && !inside.contains(&slot)
            });
        let is_beyond_a_wall = wall.is_some_and(|wall| wall.entity.is_some() || !in_rock);
        f32::from(below.is_none()) * OVER_NOTHING + f32::from(is_beyond_a_wall) * BEYOND_A_WALL
    }
}

/// Along the axes first, and upward before downward, since the first of two equal spots is kept.
fn directions() -> SmallVec<[Vec3; 26]> {
    let lattice = (0..27).map(|n| IVec3::new(n % 3, n / 9, n / 3 % 3) - 1);
    let mut lattice: SmallVec<[IVec3; 26]> = lattice.filter(|&it| it != IVec3::ZERO).collect();
    lattice.sort_by_key(|it| (it.length_squared(), -it.y));
    lattice.into_iter().map(|it| it.as_vec3().normalize()).collect()
}
