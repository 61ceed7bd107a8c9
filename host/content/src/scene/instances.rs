//! `EXT_mesh_gpu_instancing`: one node that shows its mesh many times.

use glam::{Quat, Vec3};

use super::Result;
use super::accessor::{Elements, FLOAT, Gltf, Number};
use super::json;

/// Scale, rotation and translation, as they are written.
pub(super) type Pose = (Vec3, Quat, Vec3);

pub(super) struct Instances<'a> {
    pub count: usize,
    scales: Option<Elements<'a, 3>>,
    rotations: Option<Elements<'a, 4>>,
    translations: Option<Elements<'a, 3>>,
}

impl<'a> Instances<'a> {
    /// `None` if the node has no instances, or they have only custom attributes and so all coincide.
    pub fn of(gltf: &Gltf<'a>, index: usize, node: &json::Node) -> Result<Option<Self>> {
        let Some(json::Instancing { attributes }) =
            node.extensions.as_ref().and_then(|all| all.instancing.as_ref())
        else {
            return Ok(None);
        };
        let vectors = |accessor: Option<usize>, purpose| {
            accessor.map(|accessor| gltf.elements(accessor, FLOAT, purpose)).transpose()
        };
        let scales = vectors(attributes.scale, "scales")?;
        let translations = vectors(attributes.translation, "translations")?;
        let signed = [Number::I8, Number::I16, Number::F32];
        let rotations = attributes.rotation.map(|at| gltf.elements(at, &signed, "rotations"));
        let rotations = rotations.transpose()?;

        let mut counts = (scales.iter().chain(&translations).map(|it| it.count))
            .chain(rotations.iter().map(|it| it.count));
        let Some(count) = counts.next() else { return Ok(None) };
        if counts.any(|other| other != count) {
            return Err(
                format!("the instances of node {index} have lists of unequal length").into()
            );
        }
        Ok(Some(Self { count, scales, rotations, translations }))
    }

    /// Each instance's pose in the frame of its node.
    pub fn poses(&self) -> Result<Vec<Pose>> {
        let scales = self.or(&self.scales, [1.0; 3])?;
        let rotations = self.or(&self.rotations, Quat::IDENTITY.to_array())?;
        let translations = self.or(&self.translations, [0.0; 3])?;
        let pose =
            |n: usize| (scales[n].into(), Quat::from_array(rotations[n]), translations[n].into());
        Ok((0..self.count).map(pose).collect())
    }

    fn or<const N: usize>(
        &self,
        written: &Option<Elements<'_, N>>,
        default: [f32; N],
    ) -> Result<Vec<[f32; N]>> {
        written.as_ref().map_or_else(|| Ok(vec![default; self.count]), Elements::floats)
    }
}
