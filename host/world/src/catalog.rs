//! What a world is built from: its mods, their archetypes, the map and the operator's grants.
//!
//! This is plain data, already checked. Reading it from files is the runtime's job.

use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// An enabled mod, as its place in the load order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ModId(pub u32);

/// Everything that is fixed before the first tick.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// In load order, indexed by [`ModId`].
    pub mods: Vec<ModInfo>,
    pub archetypes: Vec<Archetype>,
    /// `None` is flat ground at y = 0.
    pub map: Option<Map>,
    pub gamemode: Option<ModId>,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModInfo {
    /// `author:mod`.
    pub name: String,
    /// Holds the `label` row of every possessed body. True for one mod at most.
    pub decorates_labels: bool,
    /// False when the operator forbids it to spawn other mods' archetypes.
    pub may_spawn_foreign: bool,
    /// Its entities are written to saves.
    pub saves_entities: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Archetype {
    pub declarer: ModId,
    /// The bare name, such as `door`.
    pub name: String,
    pub look: Look,
    pub interact: bool,
    pub contact: bool,
    pub solid: bool,
    pub replication: Replication,
    pub kind: Option<Kind>,
    /// Metres a second, for a creature.
    pub speed: Option<f32>,
    /// Verbs of the actions that its instances cannot do.
    pub cannot: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Look {
    Shape { shape: Shape, visible: bool, color: [f32; 4] },
    Scene(Arc<Scene>),
}

/// A volume centred on its entity, with its axis along Y. Lengths are full extents in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Box {
        size: Vec3,
    },
    Sphere {
        radius: f32,
    },
    /// `length` leaves out the two caps.
    Capsule {
        radius: f32,
        length: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Replication {
    Static,
    #[default]
    Dynamic,
    HighFrequency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Block,
    Creature,
    Item,
}

/// A tree of nodes, flattened so that a parent comes before its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub name: Option<String>,
    /// An index into [`Scene::nodes`]; `None` hangs from the entity itself.
    pub parent: Option<usize>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub meshes: Vec<Arc<Mesh>>,
}

/// Finite vertices, and triangles that index them in range.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// sRGB and alpha.
    pub color: [f32; 4],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub scene: Arc<Scene>,
    /// In file order; may be empty.
    pub spawn_points: Vec<SpawnPoint>,
}

impl Map {
    /// Its spawn points, or one above the origin if it lists none.
    pub(crate) fn arrival_points(&self) -> &[SpawnPoint] {
        if self.spawn_points.is_empty() { ABOVE_ORIGIN } else { &self.spawn_points }
    }
}

pub(crate) const ABOVE_ORIGIN: &[SpawnPoint] =
    &[SpawnPoint { position: Vec3::new(0.0, 5.0, 0.0), yaw: 0.0 }];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnPoint {
    pub position: Vec3,
    /// Radians about Y.
    pub yaw: f32,
}

/// One verb that the operator allows a mod over other owners' things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    pub to: ModId,
    pub verb: GrantVerb,
    pub over: GrantScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GrantVerb {
    Read,
    Write,
    Remove,
    Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrantScope {
    AnyOwner,
    Owner(ModId),
    /// Only with [`GrantVerb::Hold`].
    Players,
}
