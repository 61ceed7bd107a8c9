//! glTF scenes, reduced to what a server needs: the node tree, triangles and one colour a mesh.
//!
//! The `gltf` crate parses the file, but its validator and readers index and subtract unchecked, so
//! every reference is followed here.
//!
//! Invariant: work is charged to the mod's budget before it is done, once for each node that shows
//! a mesh, so a small file cannot instance its way to a huge scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;
use gltf::json::{self, Root};
use roost_world::{Mesh, Node, Quat, Scene, Vec3, WORLD_EXTENT};
use toml::Spanned;

use crate::mesh::{Budget, Geometry, lookup};
use crate::problem::{Document, Problem};
use crate::source::{Folder, MAX_SCENE_BYTES};

const MAX_NODES: usize = 65_536;
const MAX_DEPTH: usize = 128;
/// Parsed JSON is far larger than its text, so its punctuation is counted first.
const MAX_JSON_OBJECTS: usize = 500_000;
const MAX_JSON_VALUES: usize = 4_000_000;
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_mesh_quantization"];
const EXPORT_AGAIN: &str = "export it again as plain glTF 2.0, within the limits in the manual";

/// Loads one mod's scenes, each file once.
pub(crate) struct Scenes<'a> {
    folder: Folder<'a>,
    loaded: BTreeMap<String, (Arc<Scene>, f32)>,
    budget: Budget,
}

impl<'a> Scenes<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self { folder, loaded: BTreeMap::new(), budget: Budget::default() }
    }

    /// The scene that `file` names, and its longest extent in metres.
    pub fn load(
        &mut self,
        file: &Document,
        named: &Spanned<String>,
    ) -> Result<(Arc<Scene>, f32), Problem> {
        let (path, bytes) = self
            .folder
            .asset(named.get_ref(), MAX_SCENE_BYTES, |cause, fix| file.at(named, cause, fix))?;
        if let Some(loaded) = self.loaded.get(&path) {
            return Ok(loaded.clone());
        }
        let broken = |cause: String| Problem::new(cause, EXPORT_AGAIN).in_file(&path);
        let (root, blob) = parse(&bytes).map_err(broken)?;
        let buffers = root.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => self.buffer(named.get_ref(), &path, uri),
            None => Ok(blob.clone()),
        });
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let (scene, span) = flatten(&Geometry { root: &root, buffers: &buffers }, &mut self.budget)
            .map_err(broken)?;
        Ok(self.loaded.entry(path).or_insert((Arc::new(scene), span)).clone())
    }

    fn buffer(&self, scene: &str, scene_path: &str, uri: &str) -> Result<Arc<[u8]>, Problem> {
        let blame = |cause: String, fix: &str| Problem::new(cause, fix).in_file(scene_path);
        if let Ok(inline) = data_url::DataUrl::process(uri) {
            let decoded = inline.decode_to_vec().map(|(bytes, _)| bytes.into());
            return decoded
                .map_err(|_| blame("a buffer is not valid base64".to_owned(), EXPORT_AGAIN));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let beside = scene
            .rfind(['/', '\\'])
            .filter(|_| !name.starts_with('/'))
            .map_or("", |end| &scene[..=end]);
        Ok(self.folder.asset(&format!("{beside}{name}"), MAX_SCENE_BYTES, blame)?.1)
    }
}

/// The document, and the binary chunk of a `.glb`.
fn parse(bytes: &[u8]) -> Result<(Root, Arc<[u8]>), String> {
    let (text, blob) = match bytes {
        // The crate subtracts the header's size from this length without looking.
        [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] => {
            return Err("its header is damaged".to_owned());
        }
        [b'g', b'l', b'T', b'F', ..] => {
            let glb = gltf::Glb::from_slice(bytes)
                .map_err(|error| format!("it is not a whole .glb file: {error}"))?;
            (glb.json, Arc::from(glb.bin.unwrap_or_default()))
        }
        _ => (bytes.into(), Arc::default()),
    };
    let count = |wanted: u8| text.iter().filter(|byte| **byte == wanted).count();
    if count(b'{') > MAX_JSON_OBJECTS || count(b',') + count(b'[') > MAX_JSON_VALUES {
        return Err(format!(
            "its JSON has over {MAX_JSON_OBJECTS} objects or {MAX_JSON_VALUES} values"
        ));
    }
    let root: Root = serde_json::from_str(&encoding_rs::UTF_8.decode(&text).0)
        .map_err(|error| format!("it is not glTF: {error}"))?;
    if let Some(extension) =
        COMPRESSIONS.iter().find(|name| root.extensions_required.iter().any(|used| used == *name))
    {
        return Err(format!(
            "its meshes are compressed with {extension}, which the host does not read"
        ));
    }
    if root.nodes.len() > MAX_NODES {
        return Err(format!("it has {} nodes, and the limit is {MAX_NODES}", root.nodes.len()));
    }
    Ok((root, blob))
}

/// The default scene with parents before children, and its longest extent.
fn flatten(geometry: &Geometry<'_>, budget: &mut Budget) -> Result<(Scene, f32), String> {
    let root = geometry.root;
    let scene = lookup("scene", &root.scenes, root.scene.unwrap_or(json::Index::new(0)))?;
    let mut pending: Vec<_> = scene.nodes.iter().rev().map(|index| (*index, None, 1)).collect();
    let mut visited = vec![false; root.nodes.len()];
    let mut shared: BTreeMap<usize, Vec<Arc<Mesh>>> = BTreeMap::new();
    let (mut nodes, mut placements) = (Vec::new(), Vec::<Mat4>::new());
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);

    while let Some((index, parent, depth)) = pending.pop() {
        let node = lookup("node", &root.nodes, index)?;
        if std::mem::replace(&mut visited[index.value()], true) {
            return Err(format!("node {index} has two parents or is its own ancestor"));
        }
        if depth > MAX_DEPTH {
            return Err(format!("its nodes nest more than {MAX_DEPTH} deep"));
        }
        let too_far = || {
            format!(
                "node {index} has a transform or vertex that is not finite or lies beyond {WORLD_EXTENT} m"
            )
        };
        let in_range = |point: Vec3| point.abs().cmple(Vec3::splat(WORLD_EXTENT)).all();
        let (scale, rotation, translation) = pose(node)
            .filter(|(scale, _, at)| in_range(*scale) && at.is_finite())
            .ok_or_else(too_far)?;
        let above = parent.map_or(Mat4::IDENTITY, |parent: usize| placements[parent]);
        let placement = above * Mat4::from_scale_rotation_translation(scale, rotation, translation);

        let meshes = match node.mesh {
            None => Vec::new(),
            Some(mesh) => match shared.get(&mesh.value()) {
                Some(meshes) => {
                    meshes.iter().try_for_each(|mesh| {
                        budget.charge(mesh.vertices.len(), mesh.triangles.len())
                    })?;
                    meshes.clone()
                }
                None => shared.entry(mesh.value()).or_insert(geometry.mesh(mesh, budget)?).clone(),
            },
        };
        if !placement.is_finite() || !in_range(placement.w_axis.truncate()) {
            return Err(too_far());
        }
        for vertex in meshes.iter().flat_map(|mesh| &mesh.vertices) {
            let point = Some(placement.transform_point3(*vertex))
                .filter(|point| in_range(*point))
                .ok_or_else(too_far)?;
            (low, high) = (low.min(point), high.max(point));
        }

        pending.extend(
            node.children
                .iter()
                .flatten()
                .rev()
                .map(|child| (*child, Some(nodes.len()), depth + 1)),
        );
        nodes.push(Node { name: node.name.clone(), parent, translation, rotation, scale, meshes });
        placements.push(placement);
    }
    Ok((Scene { nodes }, (high - low).max_element().max(0.0)))
}

/// Scale, unit rotation and translation, or `None` if the node has no rotation that can be used.
fn pose(node: &json::Node) -> Option<(Vec3, Quat, Vec3)> {
    let (scale, rotation, translation) = match node.matrix.as_ref().map(Mat4::from_cols_array) {
        // Exporters hide a node by flattening it, which leaves no rotation to recover.
        Some(matrix) if matrix.determinant() == 0.0 => {
            let scale =
                [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate().length());
            (scale.into(), Quat::IDENTITY, matrix.w_axis.truncate())
        }
        Some(matrix) => matrix.to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    Some((scale, Quat::from_vec4(glam::Vec4::from(rotation).try_normalize()?), translation))
}
