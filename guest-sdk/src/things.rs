//! Creatures and items: their coming and going, sensing, and poses in bulk.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::bindings::ext::things;
use crate::server::Listeners;
use crate::{Context, Entity, Key, Pose, Refusal, Result, ServerMod, SessionId};

/// An instance of one of this mod's archetypes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instance {
    /// Its key.
    pub key: Key,
    /// The archetype's bare name.
    pub archetype: String,
}

impl Instance {
    pub(crate) fn new(instance: things::Instance) -> Self {
        Self { key: instance.key.into(), archetype: instance.archetype }
    }
}

/// An instance came or went, whoever caused it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lifecycle {
    /// It was spawned. It may have gone again since.
    Appeared(Instance),
    /// It was despawned.
    Gone(Instance),
}

thread_local! {
    pub(crate) static LIFECYCLE: Listeners<Lifecycle> = Listeners::new("the lifecycle handler");
}

/// Calls `handler` when an instance of this mod's archetypes appears or goes from now on.
/// [`instances`] lists those that are here already.
pub fn on_lifecycle<M: ServerMod>(
    handler: impl Fn(&mut M, &Context, &Lifecycle) -> Result + 'static,
) {
    things::watch_lifecycle();
    LIFECYCLE.with(|listeners| listeners.add(handler));
}

/// Every live instance of this mod's archetypes, oldest first, whoever spawned it.
pub fn instances() -> Vec<Instance> {
    things::instances().into_iter().map(Instance::new).collect()
}

/// A mobile or an item that [`Entity::sense`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensed {
    /// Its key.
    pub key: Key,
    /// A player's name, the name that the operator gave it, or else its archetype's bare name.
    pub name: String,
    /// The archetype's full name, or `character`.
    pub archetype: String,
    /// False for an item.
    pub mobile: bool,
    /// The participant whose body it is.
    pub session: Option<SessionId>,
    /// Its centre.
    pub position: Vec3,
    /// Its turn about Y, in radians.
    pub yaw: f32,
    /// The item that it carries.
    pub carrying: Option<Key>,
}

/// Where a ray from [`Entity::cast`] stopped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// What it hit, or `None` for the map.
    pub key: Option<Key>,
    /// The point of the hit.
    pub position: Vec3,
    /// The direction that the surface faces there.
    pub normal: Vec3,
    /// Metres from the entity's centre.
    pub distance: f32,
}

/// Names an entity or a part in [`read_poses`] and [`write_poses`]. It lasts for the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Token(u64);

impl Entity {
    /// How fast this mobile walks, in metres a second.
    pub fn speed(&self) -> Result<f32, Refusal> {
        Ok(things::speed(self.handle()?)?)
    }

    /// Sets how fast this mobile walks.
    pub fn set_speed(&self, speed: f32) -> Result<(), Refusal> {
        Ok(things::set_speed(self.handle()?, speed)?)
    }

    /// The other mobiles and items within `range` (20 m at most), nearest first.
    pub fn sense(&self, range: f32) -> Result<Vec<Sensed>, Refusal> {
        let sensed = things::sense(self.handle()?, range)?.into_iter().map(|thing| Sensed {
            key: thing.key.into(),
            name: thing.name,
            archetype: thing.archetype,
            mobile: thing.mobile,
            session: thing.session.map(SessionId),
            position: thing.position.into(),
            yaw: thing.yaw,
            carrying: thing.carrying.map(Key::from),
        });
        Ok(sensed.collect())
    }

    /// Casts a ray from its centre. The ray also hits mobiles.
    pub fn cast(&self, direction: Vec3, range: f32) -> Result<Option<Sighting>, Refusal> {
        Ok(things::cast(self.handle()?, direction.into(), range)?.map(|hit| Sighting {
            key: hit.key.map(Key::from),
            position: hit.position.into(),
            normal: hit.normal.into(),
            distance: hit.distance,
        }))
    }

    /// What the bulk calls take in its place.
    pub fn token(&self) -> Result<Token, Refusal> {
        Ok(Token(things::token_of(self.handle()?)))
    }
}

fn numbers(entities: &[Token]) -> Vec<u64> {
    entities.iter().map(|token| token.0).collect()
}

/// Reads many poses in one call.
pub fn read_poses(entities: &[Token]) -> Result<Vec<Pose>, Refusal> {
    let flat = things::read_poses(&numbers(entities))?;
    let poses = flat.as_chunks().0.iter().map(|&[x, y, z, i, j, k, w]| Pose {
        position: Vec3::new(x, y, z),
        rotation: Quat::from_xyzw(i, j, k, w),
    });
    Ok(poses.collect())
}

/// Writes one pose for each entity in one call: all of them, or none.
pub fn write_poses(entities: &[Token], poses: &[Pose]) -> Result<(), Refusal> {
    let flat: Vec<_> = poses
        .iter()
        .map(|Pose { position: p, rotation: r }| [p.x, p.y, p.z, r.x, r.y, r.z, r.w])
        .collect();
    Ok(things::write_poses(&numbers(entities), flat.as_flattened())?)
}
