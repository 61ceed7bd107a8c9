//! Small sounds, scenes and maps, made on the spot.

use serde_json::{Value, json};

use crate::Mod;

/// Silence, as an 8 kHz mono WAV file.
pub fn wav(seconds: f32) -> Vec<u8> {
    let size = (seconds * 8000.0) as u32 * 2;
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    // The format chunk: its size; PCM and one channel; samples and bytes a second; 16-bit samples.
    let format = words(&[16, 1 | 1 << 16, 8000, 16_000, 2 | 16 << 16]);
    let samples = vec![0; size as usize];
    [b"RIFF", &words(&[36 + size])[..], b"WAVEfmt ", &format, b"data", &words(&[size]), &samples]
        .concat()
}

/// A node of a glTF scene.
#[must_use]
pub struct Node {
    json: Value,
    children: Vec<Node>,
}

impl Node {
    /// A node with no mesh. An empty name leaves it unnamed.
    pub fn empty(name: &str, at: [f32; 3]) -> Self {
        let mut json = json!({ "translation": at });
        if !name.is_empty() {
            json["name"] = name.into();
        }
        Self { json, children: Vec::new() }
    }

    /// A red box.
    pub fn cuboid(name: &str, at: [f32; 3], size: [f32; 3]) -> Self {
        let mut node = Self::empty(name, at);
        (node.json["mesh"], node.json["scale"]) = (0.into(), json!(size));
        node
    }

    pub fn child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }

    fn flatten(mut self, nodes: &mut Vec<Value>) -> usize {
        let children: Vec<_> =
            self.children.into_iter().map(|child| child.flatten(nodes)).collect();
        if !children.is_empty() {
            self.json["children"] = json!(children);
        }
        nodes.push(self.json);
        nodes.len() - 1
    }
}

impl Mod {
    /// Adds the scene `NAME.gltf`, with its buffer beside it.
    pub fn scene(self, name: &str, roots: impl IntoIterator<Item = Node>) -> Self {
        let mut nodes = Vec::new();
        let roots: Vec<_> = roots.into_iter().map(|root| root.flatten(&mut nodes)).collect();
        let corner =
            |corner: u8| [1, 2, 4].map(|bit| if corner & bit == 0 { -0.5_f32 } else { 0.5 });
        let faces: [[u8; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
        let buffer: Vec<u8> = triangles.flat_map(corner).flat_map(f32::to_le_bytes).collect();
        let gltf = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": roots }],
            "nodes": nodes,
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }],
            "accessors": [{
                "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3",
                "min": corner(0), "max": corner(7),
            }],
            "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
            "buffers": [{ "uri": "cube.bin", "byteLength": buffer.len() }],
        });
        self.file(&format!("{name}.gltf"), gltf.to_string()).file("cube.bin", buffer)
    }

    /// The default map, made of `nodes`. `keys` are further lines of its `[map]`.
    pub fn map(nodes: impl IntoIterator<Item = Node>, keys: &str) -> Self {
        let map = format!("[map]\ngltf = 'map.gltf'\n{keys}");
        Self::new("ironlark:badgrass").scene("map", nodes).file("map.toml", map)
    }
}
