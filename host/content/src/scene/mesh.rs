//! A mesh's triangles and colours, as they are before any node poses or places them.

use std::sync::Arc;

use roost_world::{Mesh, Vec3};

use super::Result;
use super::accessor::{FLOAT, Gltf, INDEX};
use super::budget::Budget;
use super::json::{self, Primitive};

// glTF's codes for the modes that have a surface. The others are points and lines.
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// A primitive that has triangles, and those triangles.
pub(super) type Surface<'a> = (&'a Primitive, Arc<Mesh>);

/// Charges the budget for one copy.
pub(super) fn surfaces<'a>(
    gltf: &Gltf<'a>,
    mesh: &'a json::Mesh,
    budget: &mut Budget,
) -> Result<Vec<Surface<'a>>> {
    let mut surfaces = Vec::new();
    for primitive in mesh.primitives.iter() {
        surfaces
            .extend(triangles(gltf, primitive, budget)?.map(|mesh| (primitive, Arc::new(mesh))));
    }
    Ok(surfaces)
}

fn triangles(gltf: &Gltf<'_>, primitive: &Primitive, budget: &mut Budget) -> Result<Option<Mesh>> {
    let (mode @ (TRIANGLES | STRIP | FAN), Some(&accessor)) =
        (primitive.mode.unwrap_or(TRIANGLES), primitive.attributes.get("POSITION"))
    else {
        return Ok(None);
    };
    let positions = gltf.elements::<3>(accessor, FLOAT, "positions")?;
    if !positions.has_data() {
        return Err(format!("accessor {accessor} holds no positions").into());
    }
    let indices = primitive.indices.map(|index| gltf.elements::<1>(index, INDEX, "indices"));
    let indices = indices.transpose()?;
    let corner_count = indices.as_ref().map_or(positions.count, |indices| indices.count);
    let count = if mode == TRIANGLES { corner_count / 3 } else { corner_count.saturating_sub(2) };
    budget.show(1, positions.count, count)?;

    let vertices: Vec<Vec3> = positions.floats()?.into_iter().map(Vec3::from).collect();
    let corners: Vec<u32> = match indices {
        Some(indices) => indices.whole_numbers()?.into_flattened(),
        None => (0..vertices.len() as u32).collect(),
    };
    if let Some(corner) = corners.iter().find(|corner| **corner as usize >= vertices.len()) {
        let has = vertices.len();
        return Err(format!("a triangle uses vertex {corner} of a mesh that has {has}").into());
    }
    let triangle = |n: usize| match mode {
        STRIP => [n, n + 1 + n % 2, n + 2 - n % 2],
        FAN => [n + 1, n + 2, 0],
        _ => [3 * n, 3 * n + 1, 3 * n + 2],
    };
    let triangles = (0..count).map(|n| triangle(n).map(|corner| corners[corner])).collect();
    let color = color(gltf, primitive)?;
    Ok((count > 0).then_some(Mesh { vertices, triangles, color }))
}

/// glTF's base colour is linear, and the host's is sRGB.
fn color(gltf: &Gltf<'_>, primitive: &Primitive) -> Result<[f32; 4]> {
    let Some(material) = primitive.material else { return Ok([1.0; 4]) };
    let surface = gltf.root.materials.get("material", material)?.pbr_metallic_roughness.as_ref();
    let factor = surface.and_then(|surface| surface.base_color_factor).unwrap_or([1.0; 4]);
    let [red, green, blue, alpha] = factor.map(|channel| channel.clamp(0.0, 1.0));
    let encode = |linear: f32| match f64::from(linear) {
        dark if dark <= 0.003_130_8 => (12.92 * dark) as f32,
        bright => (1.055 * bright.powf(1.0 / 2.4) - 0.055) as f32,
    };
    Ok([encode(red), encode(green), encode(blue), alpha])
}
