//! Rays, overlaps, senses and touches.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::World;
use crate::entities::{Access, Class, Entity};
use crate::model::Slot;
use crate::values::{self, narrowed};
use crate::{Caller, EntityId, Key, ModId, PhysicsObject, RayHit, Refusal, SessionId, Shape};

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

    pub(super) fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        range: f32,
        stops: impl Fn(Slot, &Entity) -> bool,
    ) -> Option<RayHit> {
        self.physics.cast(&self.cx, &self.entities, origin, direction, range, stops)
    }

    /// What a shape overlaps: players, then the map, then the rest by age. A bad shape finds nothing.
    pub fn intersections(&self, shape: Shape, at: Vec3, facing: Quat) -> Vec<PhysicsObject> {
        self.physics.intersections(&self.cx, &self.entities, shape, at, facing)
    }

    /// The other mobiles and loose items around an entity that the caller may write, nearest
    /// first. `range` can only narrow the search.
    pub fn sense(
        &self,
        caller: Caller,
        through: EntityId,
        range: Option<f32>,
    ) -> Result<Vec<Sensed>, Refusal> {
        let centre = self.entities.reach(&self.cx, caller, through, Access::Write)?.position();
        let range = narrowed(range, self.cx.limits.sense_range)?;
        let near =
            self.physics.movers_near(&self.cx, &self.entities, centre, range, Some(through.slot));
        Ok(near.into_iter().map(|(distance, slot)| self.sensed(slot, distance)).collect())
    }

    fn sensed(&self, slot: Slot, distance: f32) -> Sensed {
        self.cx.work.add(120);
        let entity = &self.entities[slot];
        let item = entity.carries.map(|item| &self.entities[item]);
        Sensed {
            key: entity.key,
            name: self.players.common_name(entity).clone(),
            archetype: entity.prototype.name.clone(),
            session: entity.player,
            is_item: entity.class() == Class::Item,
            position: entity.position(),
            yaw: entity.yaw(),
            distance,
            carrying: item.map(|item| item.key),
        }
    }

    /// A ray from an entity that the caller may write, which also hits other mobiles and items.
    pub fn sense_ray(
        &self,
        caller: Caller,
        through: EntityId,
        direction: Vec3,
        range: f32,
    ) -> Result<Option<RayHit>, Refusal> {
        let origin = self.entities.reach(&self.cx, caller, through, Access::Write)?.position();
        values::vector("a ray's direction", direction)?;
        let stops = |slot, entity: &Entity| {
            slot != through.slot && (entity.class() != Class::Prop || entity.stops_rays())
        };
        Ok(self.cast(origin, direction, values::magnitude("a ray's range", range)?, stops))
    }

    /// Reports again the start of each touch on a mod's archetypes, for an instance of the mod that
    /// has not heard them and will hear them end.
    pub fn repeat_contacts(&mut self, declarer: ModId) {
        self.physics_mut().repeat_contacts(declarer);
    }
}
