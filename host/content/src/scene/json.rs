//! The parts of glTF's JSON that the host reads. Any other key is skipped, whatever it holds.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A parsed list is far larger than its text.
const MAX_LIST: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Root<'a> {
    /// Every glTF file has it, and other JSON does not.
    #[serde(rename = "asset")]
    _asset: IgnoredAny,
    #[serde(default)]
    pub extensions_required: List<String>,
    pub scene: Option<usize>,
    #[serde(default, borrow)]
    pub scenes: Table<'a, Scene>,
    #[serde(default, borrow)]
    pub nodes: Table<'a, Node>,
    #[serde(default, borrow)]
    pub meshes: Table<'a, Mesh>,
    #[serde(default, borrow)]
    pub skins: Table<'a, Skin>,
    #[serde(default, borrow)]
    pub materials: Table<'a, Material>,
    #[serde(default, borrow)]
    pub accessors: Table<'a, Accessor>,
    #[serde(default, borrow)]
    pub buffer_views: Table<'a, View>,
    #[serde(default, borrow)]
    pub buffers: Table<'a, Buffer>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: List<usize>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub name: Option<String>,
    pub children: Option<List<usize>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<List<f32>>,
    pub extensions: Option<NodeExtensions>,
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    #[serde(default)]
    pub attributes: InstanceAttributes,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(default)]
    pub primitives: List<Primitive>,
    pub weights: Option<List<f32>>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Option<List<MorphTarget>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct MorphTarget {
    pub position: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: List<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Material {
    pub pbr_metallic_roughness: Option<Surface>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Surface {
    pub base_color_factor: Option<[f32; 4]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    pub byte_offset: Option<usize>,
    pub component_type: u32,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

/// Elements that replace some of an accessor's own.
#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: usize,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseArray {
    pub buffer_view: usize,
    pub byte_offset: Option<usize>,
    /// Of indices only.
    pub component_type: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    pub byte_offset: Option<usize>,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    /// Absent for the binary chunk of a `.glb`.
    pub uri: Option<String>,
    /// What `uri` leads to, once something has needed it.
    #[serde(skip)]
    pub bytes: OnceCell<Arc<[u8]>>,
}

/// A top-level list, whose items stay text until they are asked for.
pub(super) struct Table<'a, T>(Vec<(&'a RawValue, OnceCell<Box<T>>)>);

impl<T: DeserializeOwned> Table<'_, T> {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Messages call the item `what`.
    pub fn get(&self, what: &str, index: usize) -> Result<&T, String> {
        let (text, parsed) =
            self.0.get(index).ok_or_else(|| format!("it has no {what} {index}"))?;
        if let Some(item) = parsed.get() {
            return Ok(item);
        }
        let item = serde_json::from_str(text.get())
            .map_err(|error| format!("{what} {index} is not glTF: {error} of that {what}"))?;
        Ok(parsed.get_or_init(|| item))
    }
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for Table<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = List::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(items.iter().map(|text| (*text, OnceCell::new())).collect()))
    }
}

/// At most [`MAX_LIST`] items.
pub(super) struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = List<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut rest: A) -> Result<List<T>, A::Error> {
                let mut items = Vec::new();
                while let Some(item) = rest.next_element()? {
                    if items.len() == MAX_LIST {
                        return Err(de::Error::custom(format!("a list has over {MAX_LIST} items")));
                    }
                    items.push(item);
                }
                Ok(List(items))
            }
        }
        deserializer.deserialize_seq(Visitor(PhantomData))
    }
}
