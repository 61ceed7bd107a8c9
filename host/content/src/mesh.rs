//! Triangles out of glTF accessors, with every offset checked.

use std::sync::Arc;

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index, Root};
use roost_world::{Mesh, Vec3};

const MAX_PRIMITIVES: usize = 262_144;
const MAX_VERTICES: usize = 6_000_000;
const MAX_TRIANGLES: usize = 2_000_000;

/// The geometry that one mod has loaded so far.
#[derive(Default)]
pub(crate) struct Budget {
    primitives: usize,
    vertices: usize,
    triangles: usize,
}

impl Budget {
    /// Counts one primitive.
    pub fn charge(&mut self, vertices: usize, triangles: usize) -> Result<(), String> {
        for (total, more, limit, what) in [
            (&mut self.primitives, 1, MAX_PRIMITIVES, "primitives"),
            (&mut self.vertices, vertices, MAX_VERTICES, "vertices"),
            (&mut self.triangles, triangles, MAX_TRIANGLES, "triangles"),
        ] {
            *total = total.saturating_add(more);
            if *total > limit {
                return Err(format!(
                    "the mod's scenes show more than {limit} {what}, counting each use of a mesh"
                ));
            }
        }
        Ok(())
    }
}

pub(crate) fn lookup<'a, T>(what: &str, list: &'a [T], index: Index<T>) -> Result<&'a T, String> {
    list.get(index.value()).ok_or_else(|| format!("it has no {what} {}", index.value()))
}

pub(crate) struct Geometry<'a> {
    pub root: &'a Root,
    pub buffers: &'a [Arc<[u8]>],
}

impl Geometry<'_> {
    /// One [`Mesh`] for each primitive that has a surface.
    pub fn mesh(
        &self,
        index: Index<json::Mesh>,
        budget: &mut Budget,
    ) -> Result<Vec<Arc<Mesh>>, String> {
        let primitives = &lookup("mesh", &self.root.meshes, index)?.primitives;
        primitives
            .iter()
            .filter_map(|primitive| self.primitive(primitive, budget).transpose())
            .collect()
    }

    fn primitive(
        &self,
        primitive: &Primitive,
        budget: &mut Budget,
    ) -> Result<Option<Arc<Mesh>>, String> {
        let (
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)),
            Some(positions),
        ) = (primitive.mode, primitive.attributes.get(&Valid(Semantic::Positions)))
        else {
            return Ok(None);
        };
        let positions = self.elements(*positions, Type::Vec3, &[ComponentType::F32])?;
        let whole_numbers = [ComponentType::U8, ComponentType::U16, ComponentType::U32];
        let indices = primitive
            .indices
            .map(|index| self.elements(index, Type::Scalar, &whole_numbers))
            .transpose()?;
        let corner_count = indices.as_ref().map_or(positions.len(), ExactSizeIterator::len);
        let count =
            if mode == Mode::Triangles { corner_count / 3 } else { corner_count.saturating_sub(2) };
        budget.charge(positions.len(), count)?;

        let float = |bytes: &[u8]| f32::from_bits(little_endian(bytes));
        let vertices: Vec<Vec3> = positions
            .map(|xyz| Vec3::new(float(&xyz[..4]), float(&xyz[4..8]), float(&xyz[8..])))
            .collect();
        let corners: Vec<u32> = match indices {
            Some(indices) => indices.map(little_endian).collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        if let Some(corner) = corners.iter().find(|corner| **corner as usize >= vertices.len()) {
            return Err(format!(
                "a triangle uses vertex {corner} of a mesh that has {}",
                vertices.len()
            ));
        }
        let triangle = |n: usize| match mode {
            Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
            Mode::TriangleFan => [n + 1, n + 2, 0],
            _ => [3 * n, 3 * n + 1, 3 * n + 2],
        };
        let triangles = (0..count).map(|n| triangle(n).map(|corner| corners[corner])).collect();
        let color = self.color(primitive)?;
        Ok((count > 0).then(|| Arc::new(Mesh { vertices, triangles, color })))
    }

    /// The bytes of each element of an accessor.
    fn elements(
        &self,
        index: Index<Accessor>,
        shape: Type,
        allowed: &[ComponentType],
    ) -> Result<impl ExactSizeIterator<Item = &[u8]>, String> {
        let accessor = lookup("accessor", &self.root.accessors, index)?;
        let size = match accessor.component_type {
            Valid(part) if allowed.contains(&part.0) && accessor.type_ == Valid(shape) => {
                part.0.size() * shape.multiplicity()
            }
            _ => {
                return Err(format!(
                    "accessor {index} has the wrong type for positions or indices"
                ));
            }
        };
        let (Some(view), None) = (accessor.buffer_view, &accessor.sparse) else {
            return Err(format!("accessor {index} is sparse, which the host does not read"));
        };
        let view = lookup("buffer view", &self.root.buffer_views, view)?;
        let stride = view.byte_stride.map_or(size, |stride| stride.0);
        let number = |value: Option<json::validation::USize64>| {
            usize::try_from(value.map_or(0, |value| value.0)).ok()
        };
        let located = || {
            let buffer = self.buffers.get(view.buffer.value())?;
            let window =
                buffer.get(number(view.byte_offset)?..)?.get(..number(Some(view.byte_length))?)?;
            let length = match number(Some(accessor.count))?.checked_sub(1) {
                Some(last) => last.checked_mul(stride)?.checked_add(size)?,
                None => 0,
            };
            window.get(number(accessor.byte_offset)?..)?.get(..length).filter(|_| stride >= size)
        };
        let bytes =
            located().ok_or_else(|| format!("accessor {index} does not fit in its buffer"))?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }

    /// glTF's base colour is linear, and the host's is sRGB.
    fn color(&self, primitive: &Primitive) -> Result<[f32; 4], String> {
        let Some(material) = primitive.material else { return Ok([1.0; 4]) };
        let factor = lookup("material", &self.root.materials, material)?
            .pbr_metallic_roughness
            .base_color_factor;
        let [red, green, blue, alpha] = factor.0.map(|channel| channel.clamp(0.0, 1.0));
        let encode = |linear: f32| match f64::from(linear) {
            dark if dark <= 0.003_130_8 => (12.92 * dark) as f32,
            bright => (1.055 * bright.powf(1.0 / 2.4) - 0.055) as f32,
        };
        Ok([encode(red), encode(green), encode(blue), alpha])
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte))
}
