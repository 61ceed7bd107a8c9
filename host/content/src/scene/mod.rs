//! glTF scenes, reduced to what a server needs: the node tree, triangles and one colour a mesh.
//!
//! Invariant: only what the default scene uses is parsed or opened, so nothing else in a file can
//! refuse it. The `gltf` crate parses a whole file or none of it, which is why it is not used.
//!
//! Invariant: work is charged to the mod's budget before it is done, once for each copy of a mesh,
//! so a small file cannot instance its way to a huge scene.

mod accessor;
mod budget;
mod container;
mod extensions;
mod instances;
mod json;
mod mesh;
mod posing;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{Node, Scene};
use toml::Spanned;

use self::accessor::Gltf;
use self::budget::Budget;
use crate::problem::{Document, Problem};
use crate::source::{Folder, MAX_SCENE_BYTES};

const EXPORT_AGAIN: &str = "export it again as plain glTF 2.0, within the limits in the manual";
/// How the name of a map's solid node starts.
const COLLIDER: &str = "col_";

/// Why a scene cannot be read.
enum Fault {
    /// The glTF file itself is to blame.
    Damaged(String),
    /// A buffer's file is.
    Buffer(Problem),
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::Damaged(cause)
    }
}

type Result<T, E = Fault> = std::result::Result<T, E>;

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
        let folder = self.folder;
        let open = |uri: &str| buffer(folder, named.get_ref(), &path, uri);
        let (scene, span) = read(&bytes, &open, &mut self.budget).map_err(|fault| match fault {
            Fault::Damaged(cause) => Problem::new(cause, EXPORT_AGAIN).in_file(&path),
            Fault::Buffer(problem) => problem,
        })?;
        Ok(self.loaded.entry(path).or_insert((Arc::new(scene), span)).clone())
    }
}

/// Whether a map's node is named as one that collides.
pub(crate) fn is_collider(node: &Node) -> bool {
    node.name.as_ref().is_some_and(|name| name.starts_with(COLLIDER))
}

fn read(
    bytes: &[u8],
    open: &dyn Fn(&str) -> Result<Arc<[u8]>>,
    budget: &mut Budget,
) -> Result<(Scene, f32)> {
    let (text, binary) = container::split(bytes)?;
    let text = encoding_rs::UTF_8.decode(text).0;
    let root: json::Root<'_> =
        serde_json::from_str(&text).map_err(|error| format!("it is not glTF: {error}"))?;
    extensions::check_required(&root.extensions_required)?;
    tree::flatten(&Gltf { root: &root, binary, open }, budget)
}

fn buffer(folder: Folder<'_>, scene: &str, scene_path: &str, uri: &str) -> Result<Arc<[u8]>> {
    if let Ok(inline) = data_url::DataUrl::process(uri) {
        let decoded = inline.decode_to_vec().map(|(bytes, _)| bytes.into());
        return decoded.map_err(|_| "a buffer is not valid base64".to_owned().into());
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let beside = scene
        .rfind(['/', '\\'])
        .filter(|_| !name.starts_with('/'))
        .map_or("", |end| &scene[..=end]);
    let blame = |cause: String, fix: &str| Problem::new(cause, fix).in_file(scene_path);
    let found = folder.asset(&format!("{beside}{name}"), MAX_SCENE_BYTES, blame);
    found.map(|(_, bytes)| bytes).map_err(Fault::Buffer)
}
