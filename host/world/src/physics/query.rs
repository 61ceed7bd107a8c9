//! Asking what is where: rays, overlaps and senses.

use std::sync::Arc;

use glam::{Quat, Vec3};
use parry3d::query::{Ray, RayCast};

use super::{SEARCH_CAP, Terrain, Volume, cube};
use crate::entity::{Access, Class, Entity, Slot};
use crate::values::{self, in_world};
use crate::{Caller, EntityId, Key, PhysicsObject, Refusal, SessionId, Shape, WORLD_EXTENT, World};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// `None` is the map or, from [`World::raycast`], a thing that the caller gave no id.
    pub entity: Option<EntityId>,
    pub position: Vec3,
    pub normal: Vec3,
    pub distance: f32,
}

/// A mobile or an item, as another entity perceives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensed {
    pub key: Key,
    /// Its player's name, the operator's name for it, or its archetype's bare name.
    pub name: Arc<str>,
    /// The archetype's full name, or `character`.
    pub archetype: Arc<str>,
    pub session: Option<SessionId>,
    pub is_item: bool,
    pub position: Vec3,
    pub yaw: f32,
    pub distance: f32,
    pub carrying: Option<Key>,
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

impl World {
    /// The nearest of the map and the colliders. Bodies and plain trigger zones are passed through.
    pub fn raycast(
        &self,
        caller: Caller,
        origin: Vec3,
        direction: Vec3,
        range: f32,
    ) -> Option<RayHit> {
        let mut hit = self.cast(origin, direction, range, |_, entity| entity.stops_rays())?;
        hit.entity = hit.entity.filter(|&entity| self.id_of(caller, entity).is_some());
        Some(hit)
    }

    pub(crate) fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        range: f32,
        stops: impl Fn(Slot, &Entity) -> bool,
    ) -> Option<RayHit> {
        self.work.add(150);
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
        let mut nearest = match &self.physics.terrain {
            Terrain::Flat if origin.y < 0.0 => Some(hit(None, 0.0, Vec3::Y)),
            Terrain::Flat => (direction.y < 0.0).then(|| {
                let hit = hit(None, origin.y / -direction.y, Vec3::Y);
                RayHit { position: hit.position.with_y(0.0), normal: Vec3::Y, ..hit }
            }),
            Terrain::Mesh(mesh) => {
                self.work.add(1000);
                let found = mesh.cast_local_ray_and_get_normal(&ray, range, false);
                found.map(|found| hit(None, found.time_of_impact, found.normal))
            }
            Terrain::Void => None,
        };
        nearest = nearest.filter(|nearest| nearest.distance <= range);
        range = nearest.map_or(range, |nearest| nearest.distance);
        for grid in [&self.physics.props, &self.physics.beings] {
            grid.along(origin, direction, range, &self.work, |bucket| {
                for entry in bucket.entries.iter().take(SEARCH_CAP) {
                    self.work.add(12);
                    if !entry.bounds.intersects_local_ray(&ray, range) {
                        continue;
                    }
                    let entity = &self.entities[entry.slot];
                    let Some(it) = entity.placed().filter(|_| stops(entry.slot, entity)) else {
                        continue;
                    };
                    self.work.add(it.volume.cost / 2);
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
    pub fn intersections(&self, shape: Shape, at: Vec3, facing: Quat) -> Vec<PhysicsObject> {
        self.work.add(300);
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
        let (probe, cap) = (volume.at(at, facing.normalize()), self.limits.query_results as usize);
        let mut found = Vec::new();
        for grid in [&self.physics.beings, &self.physics.props] {
            grid.overlapping(&probe.bounds(), SEARCH_CAP.max(cap), &self.work, |entry| {
                let entity = &self.entities[entry.slot];
                if (found.len() < cap || entity.player.is_some())
                    && entity.placed().is_some_and(|it| probe.is_within(0.0, &it, &self.work))
                {
                    found.push((entity.player.is_none(), entity.serial, Some(entry.slot)));
                }
            });
        }
        if probe.is_on_terrain(0.0, &self.physics.terrain, &self.work) {
            found.push((true, 0, None));
        }
        found.sort_unstable();
        self.work.add(200 * found.len());
        let object = |slot| self.physics_object(slot, self.entities[slot].player);
        found
            .into_iter()
            .take(cap)
            .map(|(.., slot)| slot.map_or(PhysicsObject::Map, object))
            .collect()
    }

    /// Mobiles and loose items whose centres are within `range`: nearest first, ties by age.
    pub(crate) fn beings_near(
        &self,
        centre: Vec3,
        range: f32,
        except: Option<Slot>,
    ) -> Vec<(f32, Slot)> {
        let mut found = Vec::new();
        self.physics.beings.overlapping(
            &cube(centre, range + 0.01),
            SEARCH_CAP,
            &self.work,
            |entry| {
                let entity = &self.entities[entry.slot];
                // Millimetres, so that rounding does not order things that are equally far.
                let distance = entity.position().distance(centre);
                if distance <= range + 1e-4 && Some(entry.slot) != except {
                    found.push((
                        (distance * 1000.0 + 0.5) as u32,
                        entity.serial,
                        distance,
                        entry.slot,
                    ));
                }
            },
        );
        self.work.add(100 + 50 * found.len());
        found.sort_unstable_by_key(|&(millimetres, serial, ..)| (millimetres, serial));
        let nearest = found.into_iter().take(self.limits.query_results as usize);
        nearest.map(|(.., distance, slot)| (distance, slot)).collect()
    }

    /// What others call an entity: its archetype's full name, or `player`.
    pub(crate) fn public_name<'a>(&'a self, entity: &'a Entity) -> &'a Arc<str> {
        if entity.player.is_some() { &self.players.body_name } else { &entity.prototype.name }
    }

    fn sensed(&self, slot: Slot, distance: f32) -> Sensed {
        self.work.add(120);
        let entity = &self.entities[slot];
        let item = entity.carries.map(|item| &self.entities[item]);
        Sensed {
            key: entity.key,
            name: self.common_name(entity).clone(),
            archetype: entity.prototype.name.clone(),
            session: entity.player,
            is_item: entity.class() == Class::Item,
            position: entity.position(),
            yaw: entity.yaw(),
            distance,
            carrying: item.map(|item| item.key),
        }
    }

    /// The other mobiles and loose items around an entity that the caller may write, nearest
    /// first. `range` can only narrow the search.
    pub fn sense(
        &self,
        caller: Caller,
        through: EntityId,
        range: Option<f32>,
    ) -> Result<Vec<Sensed>, Refusal> {
        let centre = self.reach(caller, through, Access::Write)?.position();
        let range = narrowed(range, self.limits.sense_range)?;
        let near = self.beings_near(centre, range, Some(through.slot));
        Ok(near.into_iter().map(|(distance, slot)| self.sensed(slot, distance)).collect())
    }

    /// A ray from an entity that the caller may write, which also hits other mobiles and items.
    pub fn sense_ray(
        &self,
        caller: Caller,
        through: EntityId,
        direction: Vec3,
        range: f32,
    ) -> Result<Option<RayHit>, Refusal> {
        let origin = self.reach(caller, through, Access::Write)?.position();
        values::vector("a ray's direction", direction)?;
        let stops = |slot, entity: &Entity| {
            slot != through.slot && (entity.class() != Class::Prop || entity.stops_rays())
        };
        Ok(self.cast(origin, direction, values::magnitude("a ray's range", range)?, stops))
    }
}

/// A range that a caller may have asked for, kept within the most that is allowed.
pub(crate) fn narrowed(range: Option<f32>, most: f32) -> Result<f32, Refusal> {
    range.map_or(Ok(most), |range| Ok(values::magnitude("a range", range)?.min(most)))
}
