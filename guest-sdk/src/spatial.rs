//! Questions about what stands where. They change nothing and need no reach.

use glam::Vec3;

use crate::bindings::host::{map_api, spatial, types};
use crate::{Entity, Pose, SessionId};

/// What a contact or a query met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Object {
    /// This participant's body.
    Player(SessionId),
    /// An entity, as `author:mod/entity/id` under the id that its spawner gave it, or else empty.
    Entity(String),
    /// The map.
    Map,
}

impl Object {
    pub(crate) fn new(object: types::PhysicsObject) -> Self {
        match object {
            types::PhysicsObject::Player(session) => Self::Player(SessionId(session)),
            types::PhysicsObject::Entity(name) => Self::Entity(name),
            types::PhysicsObject::MapGeometry => Self::Map,
        }
    }
}

/// Where a ray stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RayHit {
    /// What it hit, if this mod has given that entity an id.
    pub entity: Option<Entity>,
    /// The point of the hit.
    pub position: Vec3,
    /// The direction that the surface faces there.
    pub normal: Vec3,
    /// Metres from the ray's origin.
    pub distance: f32,
}

/// A volume about its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box of this full size.
    Box(Vec3),
    /// A sphere of this radius.
    Sphere(f32),
    /// A capsule along Y.
    Capsule {
        /// Its radius.
        radius: f32,
        /// Its length without the caps.
        length: f32,
    },
    /// A cylinder along Y.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its full height.
        height: f32,
    },
}

/// The nearest collider or piece of the map along a ray. It passes through bodies, which
/// [`Entity::cast`] does not.
pub fn raycast(origin: Vec3, direction: Vec3, max_distance: f32) -> Option<RayHit> {
    spatial::raycast(origin.into(), direction.into(), max_distance).map(|hit| RayHit {
        entity: hit.entity.map(Entity::new),
        position: hit.position.into(),
        normal: hit.normal.into(),
        distance: hit.distance,
    })
}

/// Each thing that the shape overlaps, once, players included.
pub fn intersections(shape: Shape, at: Pose) -> Vec<Object> {
    let shape = match shape {
        Shape::Box(size) => spatial::Shape::Box(size.into()),
        Shape::Sphere(radius) => spatial::Shape::Sphere(radius),
        Shape::Capsule { radius, length } => spatial::Shape::Capsule((radius, length)),
        Shape::Cylinder { radius, height } => spatial::Shape::Cylinder((radius, height)),
    };
    let objects = spatial::intersections(shape, at.position.into(), at.rotation.into());
    objects.into_iter().map(Object::new).collect()
}

/// The map's spawn points in file order. There is always at least one.
pub fn spawn_points() -> Vec<Pose> {
    map_api::spawn_points().iter().map(|at| Pose::new(at.position.into(), at.yaw)).collect()
}
