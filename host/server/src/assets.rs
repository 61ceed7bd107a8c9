//! What a client needs in order to draw and play the content: `/content` and `/sound`.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use axum::body::Bytes;
use glam::{Mat4, Vec3};
use roost_host::content::Content;
use roost_world::{Archetype, Look, Mesh, Node, Scene, Shape};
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
            map: catalog.map.as_ref().map(|map| meshes.map(&map.scene)),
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
            Look::Scene(scene) => {
                look["parts"] = self.parts(scene, |_| true).into();
                let describe = |node| json!({ "matrix": matrix_of(node).to_cols_array(), "parent": node.parent });
                look["nodes"] = scene.nodes.iter().map(describe).collect();
            }
        }
        look
    }

    /// A map's `col_*` nodes are not drawn, unless there would be nothing to see.
    fn map(&mut self, scene: &'a Scene) -> Vec<Value> {
        let collides =
            |node: &Node| node.name.as_ref().is_some_and(|name| name.starts_with("col_"));
        let has_scenery = scene.nodes.iter().any(|node| !collides(node) && !node.meshes.is_empty());
        self.parts(scene, |node| !(has_scenery && collides(node)))
    }

    /// Each mesh of the nodes that are `drawn`, with its matrix relative to the scene's origin.
    fn parts(&mut self, scene: &'a Scene, drawn: impl Fn(&Node) -> bool) -> Vec<Value> {
        let (mut matrices, mut parts) = (Vec::<Mat4>::new(), Vec::new());
        for (index, node) in scene.nodes.iter().enumerate() {
            let local = matrix_of(node);
            let matrix = node.parent.map_or(local, |parent| matrices[parent] * local);
            matrices.push(matrix);
            for mesh in node.meshes.iter().filter(|_| drawn(node)) {
                let number = *self.numbers.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                    self.list.push(mesh);
                    self.list.len() - 1
                });
                parts.push(
                    json!({ "mesh": number, "matrix": matrix.to_cols_array(), "node": index }),
                );
            }
        }
        parts
    }
}

/// Relative to its parent.
fn matrix_of(node: &Node) -> Mat4 {
    Mat4::from_scale_rotation_translation(node.scale, node.rotation, node.translation)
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

#[cfg(test)]
mod tests {
    use roost_host::content::Options;

    use super::*;

    /// The x of each part that `/content` gives for a map whose nodes stand at x = 0, 1 and so on.
    fn drawn(names: &[&str]) -> Vec<f64> {
        let node = |(x, name)| json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] });
        let scene = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": Vec::from_iter(0..names.len()) }],
            "nodes": Vec::from_iter(names.iter().enumerate().map(node)),
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
            "buffers": [{ "byteLength": 36, "uri": format!("data:,{}", "%00".repeat(36)) }],
        });
        let root = tempfile::tempdir().unwrap();
        let land = root.path().join("workshop/kit/land");
        std::fs::create_dir_all(&land).unwrap();
        std::fs::write(land.join("mod.toml"), "mod.version = '1.0.0'").unwrap();
        std::fs::write(land.join("map.toml"), "map.gltf = 'land.gltf'").unwrap();
        std::fs::write(land.join("land.gltf"), scene.to_string()).unwrap();

        let assets = Assets::new(Content::load(land, &Options::default()).unwrap());
        let description: Value = serde_json::from_slice(&assets.description()).unwrap();
        let parts = description["map"].as_array().unwrap();
        parts.iter().map(|part| part["matrix"][12].as_f64().unwrap()).collect()
    }

    /// MAP-2
    #[test]
    fn colliders_are_drawn_only_when_a_map_has_nothing_else() {
        assert_eq!(drawn(&["col_floor", "floor", "col_wall"]), [1.0]);
        assert_eq!(drawn(&["col_floor", "col_wall"]), [0.0, 1.0]);
    }
}
