//! Asking what is where: rays and overlaps.

use glam::{Quat, Vec3};
use parry3d::query::{Ray, RayCast};

use super::Physics;
use super::grid::{SEARCH_CAP, cube};
use crate::context::Context;
use crate::entities::{Class, Entities, Entity};
use crate::geometry::{Terrain, Volume};
use crate::model::Slot;
use crate::values::{self, in_world};
use crate::{EntityId, PhysicsObject, Shape, WORLD_EXTENT};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// `None` is the map or, from [`crate::World::raycast`], a thing that the caller gave no id.
    pub entity: Option<EntityId>,
    pub position: Vec3,
    pub normal: Vec3,
    pub distance: f32,
}

impl Entity {
    pub(crate) fn stops_rays(&self) -> bool {
        self.class() != Class::Body && (self.prototype.solid || self.prototype.interact)
    }
}

/// Scaling first keeps a huge or tiny vector from overflowing when it is squared.
fn unit(direction: Vec3) -> Option<Vec3> {
    (direction / direction.abs().max_element()).try_normalize()
}

impl Physics {
    /// The nearest of the map and the colliders that `stops` picks.
    pub fn cast(
        &self,
        cx: &Context,
        entities: &Entities,
        origin: Vec3,
        direction: Vec3,
        range: f32,
        stops: impl Fn(Slot, &Entity) -> bool,
    ) -> Option<RayHit> {
        cx.work.add(150);
        let direction = unit(direction).filter(|_| in_world(origin) && range >= 0.0)?;
        let ray = Ray::new(origin, direction);
        let mut range = range.min(4.0 * WORLD_EXTENT);
        let hit = |entity, distance: f32, normal: Vec3| RayHit {
            entity,
            position: ray.point_at(distance),
            // A ray that starts inside a thing has crossed no surface.
            normal: normal.try_normalize().filter(|_| distance > 0.0).unwrap_or(-direction),
            distance,
        };
        let mut nearest = match &self.terrain {
            Terrain::Flat if origin.y < 0.0 => Some(hit(None, 0.0, Vec3::Y)),
            Terrain::Flat => (direction.y < 0.0).then(|| {
                let hit = hit(None, origin.y / -direction.y, Vec3::Y);
                RayHit { position: hit.position.with_y(0.0), normal: Vec3::Y, ..hit }
            }),
            Terrain::Mesh(mesh, _) => {
                cx.work.add(1000);
                let found = mesh.cast_local_ray_and_get_normal(&ray, range, false);
                found.map(|found| hit(None, found.time_of_impact, found.normal))
            }
            Terrain::Void => None,
        };
        nearest = nearest.filter(|nearest| nearest.distance <= range);
        range = nearest.map_or(range, |nearest| nearest.distance);
        for grid in [&self.props, &self.movers] {
            grid.along(origin, direction, range, &cx.work, |bucket| {
                for entry in bucket.entries.iter().take(SEARCH_CAP) {
                    cx.work.add(12);
                    if !entry.bounds.intersects_local_ray(&ray, range) {
                        continue;
                    }
                    let entity = &entities[entry.slot];
                    let Some(it) = entity.placed().filter(|_| stops(entry.slot, entity)) else {
                        continue;
                    };
                    cx.work.add(it.volume.cost / 2);
                    if let Some(found) =
                        it.volume.shape.cast_ray_and_get_normal(&it.pose, &ray, range, true)
                        && nearest.is_none_or(|nearest| found.time_of_impact < nearest.distance)
                        && found.time_of_impact.is_finite()
                    {
                        range = found.time_of_impact;
                        nearest = Some(hit(Some(entry.slot.into()), range, found.normal));
                    }
                }
                range
            });
        }
        nearest
    }

    /// What a shape overlaps: players, then the map, then the rest by age. A bad shape finds nothing.
    pub fn intersections(
        &self,
        cx: &Context,
        entities: &Entities,
        shape: Shape,
        at: Vec3,
        facing: Quat,
    ) -> Vec<PhysicsObject> {
        cx.work.add(300);
        let sizes = match shape {
            Shape::Box { size } => size,
            Shape::Sphere { radius } => Vec3::splat(radius),
            Shape::Capsule { radius, length: long } | Shape::Cylinder { radius, height: long } => {
                Vec3::new(radius, long, radius)
            }
        };
        if !in_world(sizes)
            || sizes.min_element() <= 0.0
            || !in_world(at)
            || values::rotation(facing).is_err()
        {
            return Vec::new();
        }
        let volume = Volume::of_shape(shape);
        let (probe, cap) = (volume.at(at, facing.normalize()), cx.limits.query_results as usize);
        let mut found = Vec::new();
        for grid in [&self.movers, &self.props] {
            grid.overlapping(&probe.bounds(), SEARCH_CAP.max(cap), &cx.work, |entry| {
                let entity = &entities[entry.slot];
                if (found.len() < cap || entity.player.is_some())
                    && entity.placed().is_some_and(|it| probe.is_within(0.0, &it, &cx.work))
                {
                    found.push((entity.player.is_none(), entity.serial, Some(entry.slot)));
                }
            });
        }
        if probe.is_on_terrain(0.0, &self.terrain, &cx.work) {
            found.push((true, 0, None));
        }
        found.sort_unstable();
        cx.work.add(200 * found.len());
        let object = |slot: Slot| entities[slot].as_physics_object(cx, entities[slot].player);
        found
            .into_iter()
            .take(cap)
            .map(|(.., slot)| slot.map_or(PhysicsObject::Map, object))
            .collect()
    }

    /// Mobiles and loose items whose centres are within `range`: nearest first, ties by age.
    pub fn movers_near(
        &self,
        cx: &Context,
        entities: &Entities,
        centre: Vec3,
        range: f32,
        except: Option<Slot>,
    ) -> Vec<(f32, Slot)> {
        let mut found = Vec::new();
        self.movers.overlapping(&cube(centre, range + 0.01), SEARCH_CAP, &cx.work, |entry| {
            let entity = &entities[entry.slot];
            // Millimetres, so that rounding does not order things that are equally far.
            let distance = entity.position().distance(centre);
            if distance <= range + 1e-4 && Some(entry.slot) != except {
                found.push(((distance * 1000.0 + 0.5) as u32, entity.serial, distance, entry.slot));
            }
        });
        cx.work.add(100 + 50 * found.len());
        found.sort_unstable_by_key(|&(millimetres, serial, ..)| (millimetres, serial));
        let nearest = found.into_iter().take(cx.limits.query_results as usize);
        nearest.map(|(.., distance, slot)| (distance, slot)).collect()
    }
}
