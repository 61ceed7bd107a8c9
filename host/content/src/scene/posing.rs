//! Morph targets and skins, applied once: the pose in which a file leaves a mesh before any animation.

use glam::{Mat4, Vec3};

use super::Result;
use super::accessor::{Elements, FLOAT, Gltf, Number};
use super::budget::Budget;
use super::json::Primitive;

/// Adds each morph target's offsets, times its weight.
pub(super) fn morph(
    gltf: &Gltf<'_>,
    primitive: &Primitive,
    weights: &[f32],
    vertices: &mut [Vec3],
    budget: &mut Budget,
) -> Result<()> {
    for (target, &weight) in primitive.targets.iter().flat_map(|all| all.iter()).zip(weights) {
        budget.pose(1)?;
        let Some(accessor) = target.position.filter(|_| weight != 0.0) else { continue };
        let offsets = per_vertex::<3>(gltf, accessor, FLOAT, "a morph target", vertices, budget)?;
        for (vertex, offset) in vertices.iter_mut().zip(offsets.floats()?) {
            *vertex += weight * Vec3::from(offset);
        }
    }
    Ok(())
}

/// For each joint of a skin, where it takes a vertex in the scene's frame. `placement` gives a
/// node's place in the scene, and a joint that has none leaves its vertices as they were bound.
pub(super) fn joint_matrices(
    gltf: &Gltf<'_>,
    index: usize,
    placement: impl Fn(usize) -> Option<Mat4>,
    budget: &mut Budget,
) -> Result<Vec<Mat4>> {
    let skin = gltf.root.skins.get("skin", index)?;
    budget.pose(skin.joints.len())?;
    let unbind = match skin.inverse_bind_matrices {
        None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
        Some(accessor) => {
            let matrices = gltf.elements::<16>(accessor, FLOAT, "inverse bind matrices")?;
            budget.pose(matrices.count.saturating_mul(16))?;
            matrices.floats()?
        }
    };
    if unbind.len() < skin.joints.len() {
        return Err(format!("skin {index} has fewer inverse bind matrices than joints").into());
    }
    let matrix = |(&joint, unbind)| {
        placement(joint).map_or(Mat4::IDENTITY, |placed| placed * Mat4::from_cols_array(unbind))
    };
    Ok(skin.joints.iter().zip(&unbind).map(matrix).collect())
}

/// Moves each vertex to the weighted mean of where its joints take it.
pub(super) fn skin(
    gltf: &Gltf<'_>,
    primitive: &Primitive,
    joints: &[Mat4],
    vertices: &mut [Vec3],
    budget: &mut Budget,
) -> Result<()> {
    let attribute = |name: String| primitive.attributes.get(&name).copied();
    let set = |n| attribute(format!("JOINTS_{n}")).zip(attribute(format!("WEIGHTS_{n}")));
    let mut sums = vec![(Vec3::ZERO, 0.0); vertices.len()];
    for (which, weights) in (0_usize..).map_while(set) {
        let (whole, fraction) = ([Number::U8, Number::U16], [Number::U8, Number::U16, Number::F32]);
        let which = per_vertex::<4>(gltf, which, &whole, "joints", vertices, budget)?;
        let weights = per_vertex::<4>(gltf, weights, &fraction, "weights", vertices, budget)?;
        let influences = which.whole_numbers()?.into_iter().zip(weights.floats()?);
        for (((sum, total), vertex), (which, weights)) in
            sums.iter_mut().zip(&*vertices).zip(influences)
        {
            for (joint, weight) in which.into_iter().zip(weights).filter(|(_, it)| *it > 0.0) {
                let stray =
                    || format!("a vertex uses joint {joint} of a skin that has {}", joints.len());
                *sum += weight
                    * joints.get(joint as usize).ok_or_else(stray)?.transform_point3(*vertex);
                *total += weight;
            }
        }
    }
    for (vertex, (sum, total)) in vertices.iter_mut().zip(sums) {
        if total > 0.0 {
            *vertex = sum / total;
        }
    }
    Ok(())
}

fn per_vertex<'a, const N: usize>(
    gltf: &Gltf<'a>,
    accessor: usize,
    allowed: &[Number],
    purpose: &str,
    vertices: &[Vec3],
    budget: &mut Budget,
) -> Result<Elements<'a, N>> {
    let elements = gltf.elements(accessor, allowed, purpose)?;
    if elements.count != vertices.len() {
        return Err(format!("accessor {accessor} does not have {purpose} for each vertex").into());
    }
    budget.pose(elements.count)?;
    Ok(elements)
}
