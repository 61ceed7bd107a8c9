//! What a client needs in order to draw and play the content: `/content` and `/sound`.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use glam::{Mat4, Vec3};
use roost_host::content::Content;
use roost_world::{Archetype, Look, Mesh, Scene, Shape};
use serde::Serialize;
use serde_json::{Value, json};

pub struct Assets {
    content: Content,
    description: OnceLock<Bytes>,
}

#[derive(Serialize)]
struct Description<'a> {
    sun: [f32; 3],
    shadows: bool,
    map: Option<Vec<Value>>,
    looks: BTreeMap<String, Value>,
    controls: Vec<Value>,
    meshes: Vec<Geometry<'a>>,
}

#[derive(Serialize)]
struct Geometry<'a> {
    vertices: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    color: &'a [f32; 4],
}

/// Numbers each mesh once, however many nodes show it.
#[derive(Default)]
struct Meshes<'a> {
    list: Vec<&'a Mesh>,
    numbers: HashMap<*const Mesh, usize>,
}

impl Assets {
    pub fn new(content: Content) -> Self {
        Self { content, description: OnceLock::new() }
    }

    /// The file of the sound with this full name.
    pub fn sound(&self, name: &str) -> Option<Bytes> {
        let (module, name) = name.split_once("/sound/")?;
        let module = &self.content.mods[self.content.find(module)?.0 as usize];
        module
            .sounds
            .iter()
            .find(|sound| sound.name == name)
            .map(|sound| Bytes::from_owner(sound.bytes.clone()))
    }

    /// The first call takes as long as the map is large.
    pub fn description(&self) -> Bytes {
        self.description.get_or_init(|| self.describe()).clone()
    }

    fn describe(&self) -> Bytes {
        let (catalog, environment) = (self.content.catalog(), self.content.environment());
        let mut meshes = Meshes::default();
        let character = json!({ "shape": shape(Shape::Capsule { radius: 0.4, length: 1.0 }), "kind": "creature" });
        let mut looks = BTreeMap::from([("character".to_owned(), character)]);
        for archetype in &catalog.archetypes {
            let declarer = &catalog.mods[archetype.declarer.0 as usize].name;
            looks
                .insert(format!("{declarer}/archetype/{}", archetype.name), meshes.look(archetype));
        }
        let hooks = self
            .content
            .mods
            .iter()
            .flat_map(|module| module.client.iter().flat_map(|half| &half.inputs));
        let controls = hooks
            .filter(|hook| !hook.disabled)
            .map(|hook| json!({ "name": hook.name, "bindings": hook.bindings }));
        let description = Description {
            sun: environment.sun_direction.to_array(),
            shadows: environment.shadows,
            map: catalog.map.as_ref().map(|map| meshes.parts(&map.scene)),
            looks,
            controls: controls.collect(),
            meshes: meshes
                .list
                .into_iter()
                .map(|Mesh { vertices, triangles, color }| Geometry { vertices, triangles, color })
                .collect(),
        };
        serde_json::to_vec(&description).expect("plain data").into()
    }
}

impl<'a> Meshes<'a> {
    fn look(&mut self, archetype: &'a Archetype) -> Value {
        let mut look = json!({ "kind": archetype.kind, "interact": archetype.interact });
        match &archetype.look {
            Look::Shape { shape: form, .. } => look["shape"] = shape(*form),
            Look::Scene(scene) => look["parts"] = self.parts(scene).into(),
        }
        look
    }

    /// Each mesh of a scene, with its matrix relative to the scene's origin.
    fn parts(&mut self, scene: &'a Scene) -> Vec<Value> {
        let (mut matrices, mut parts) = (Vec::<Mat4>::new(), Vec::new());
        for node in &scene.nodes {
            let local =
                Mat4::from_scale_rotation_translation(node.scale, node.rotation, node.translation);
            let matrix = node.parent.map_or(local, |parent| matrices[parent] * local);
            matrices.push(matrix);
            for mesh in &node.meshes {
                let number = *self.numbers.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                    self.list.push(mesh);
                    self.list.len() - 1
                });
                parts.push(json!({ "mesh": number, "matrix": matrix.to_cols_array() }));
            }
        }
        parts
    }
}

/// A shape's form, and the size of the box that it just fits in.
fn shape(shape: Shape) -> Value {
    let (form, size) = match shape {
        Shape::Box { size } => ("box", size.to_array()),
        Shape::Sphere { radius } => ("sphere", [2.0 * radius; 3]),
        Shape::Capsule { radius, length } => {
            ("capsule", [2.0 * radius, length + 2.0 * radius, 2.0 * radius])
        }
        Shape::Cylinder { radius, height } => ("cylinder", [2.0 * radius, height, 2.0 * radius]),
    };
    json!({ "form": form, "size": size })
}
