//! The default scene as a list of nodes, each with its meshes.
//!
//! Invariant: the file's nodes come first, depth first, and those that the host adds come after.
//! Saves know a part by its place in the list.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};
use roost_world::{Mesh, Node, Scene, WORLD_EXTENT};

use super::accessor::Gltf;
use super::budget::Budget;
use super::instances::{Instances, Pose};
use super::mesh::{self, Surface};
use super::{COLLIDER, Result, is_collider, json, posing};

const MAX_NODES: usize = 65_536;
const MAX_DEPTH: usize = 128;
const UNMOVED: Pose = (Vec3::ONE, Quat::IDENTITY, Vec3::ZERO);

/// The scene, and its longest extent.
pub(super) fn flatten(gltf: &Gltf<'_>, budget: &mut Budget) -> Result<(Scene, f32)> {
    let count = gltf.root.nodes.count();
    if count > MAX_NODES {
        return Err(format!("it has {count} nodes, and the limit is {MAX_NODES}").into());
    }
    let mut tree = Tree {
        gltf,
        budget,
        nodes: Vec::new(),
        placements: Vec::new(),
        places: vec![None; count],
        surfaces: BTreeMap::new(),
        bounds: (Vec3::INFINITY, Vec3::NEG_INFINITY),
    };
    // A skin's joints may come after its mesh, so every node is placed before any mesh is read.
    for (place, index) in tree.place_nodes()?.into_iter().enumerate() {
        tree.show_mesh(index, place)?;
    }
    let (low, high) = tree.bounds;
    Ok((Scene { nodes: tree.nodes }, (high - low).max_element().max(0.0)))
}

/// An `index` is a node's number in the file, and a `place` is its number in `nodes`.
struct Tree<'a, 'b> {
    gltf: &'b Gltf<'a>,
    budget: &'b mut Budget,
    nodes: Vec<Node>,
    /// By place, each node's frame in the scene.
    placements: Vec<Mat4>,
    /// By index.
    places: Vec<Option<usize>>,
    /// By mesh, so that the nodes which show one share it.
    surfaces: BTreeMap<usize, Vec<Surface<'a>>>,
    bounds: (Vec3, Vec3),
}

impl<'a> Tree<'a, '_> {
    /// Adds the file's nodes without their meshes, and gives the index of each.
    fn place_nodes(&mut self) -> Result<Vec<usize>> {
        let root = self.gltf.root;
        let scene = root.scenes.get("scene", root.scene.unwrap_or(0))?;
        let mut pending: Vec<_> = scene.nodes.iter().rev().map(|index| (*index, None, 1)).collect();
        let mut indices = Vec::new();
        while let Some((index, parent, depth)) = pending.pop() {
            let node = root.nodes.get("node", index)?;
            if self.places[index].is_some() {
                return Err(format!("node {index} has two parents or is its own ancestor").into());
            }
            if depth > MAX_DEPTH {
                return Err(format!("its nodes nest more than {MAX_DEPTH} deep").into());
            }
            let place = self.add(index, node.name.clone(), parent, pose(node))?;
            self.places[index] = Some(place);
            indices.push(index);
            let children = node.children.as_deref().unwrap_or_default();
            pending.extend(children.iter().rev().map(|child| (*child, Some(place), depth + 1)));
        }
        Ok(indices)
    }

    /// Adds a node that has no meshes yet, and gives its place. Node `index` is blamed for it.
    fn add(
        &mut self,
        index: usize,
        name: Option<String>,
        parent: Option<usize>,
        (scale, rotation, translation): Pose,
    ) -> Result<usize> {
        let rotation = Vec4::from(rotation).try_normalize().ok_or_else(|| too_far(index))?;
        let rotation = Quat::from_vec4(rotation);
        let above = parent.map_or(Mat4::IDENTITY, |parent| self.placements[parent]);
        let placement = above * Mat4::from_scale_rotation_translation(scale, rotation, translation);
        if !(in_range(scale) && placement.is_finite() && in_range(placement.w_axis.truncate())) {
            return Err(too_far(index).into());
        }
        self.nodes.push(Node { name, parent, translation, rotation, scale, meshes: Vec::new() });
        self.placements.push(placement);
        Ok(self.nodes.len() - 1)
    }

    fn show_mesh(&mut self, index: usize, mut place: usize) -> Result<()> {
        let node = self.gltf.root.nodes.get("node", index)?;
        let Some(mesh) = node.mesh else { return Ok(()) };
        let surfaces = self.surfaces_of(mesh)?;
        if surfaces.is_empty() {
            return Ok(());
        }
        // glTF ignores a skinned node's transform. One that is flat cannot be undone, only left out.
        if node.skin.is_some() && inverse(self.placements[place]).is_none() {
            place = self.add(index, self.name_for_copy(place), None, UNMOVED)?;
        }
        let meshes = self.posed(node, mesh, place, &surfaces)?;

        let Some(instances) = Instances::of(self.gltf, index, node)? else {
            return self.fill(index, place, meshes);
        };
        for mesh in &meshes {
            let more = instances.count.saturating_sub(1);
            self.budget.show(more, mesh.vertices.len(), mesh.triangles.len())?;
        }
        for pose in instances.poses()? {
            let copy = self.add(index, self.name_for_copy(place), Some(place), pose)?;
            self.fill(index, copy, meshes.clone())?;
        }
        Ok(())
    }

    /// A node that the host adds is no part that a mod can name, but it collides if its original does.
    fn name_for_copy(&self, original: usize) -> Option<String> {
        is_collider(&self.nodes[original]).then(|| COLLIDER.to_owned())
    }

    /// Charges the budget for one more copy.
    fn surfaces_of(&mut self, mesh: usize) -> Result<Vec<Surface<'a>>> {
        match self.surfaces.entry(mesh) {
            Entry::Occupied(shared) => {
                for (_, mesh) in shared.get() {
                    self.budget.show(1, mesh.vertices.len(), mesh.triangles.len())?;
                }
                Ok(shared.get().clone())
            }
            Entry::Vacant(unread) => {
                let written = self.gltf.root.meshes.get("mesh", mesh)?;
                Ok(unread.insert(mesh::surfaces(self.gltf, written, self.budget)?).clone())
            }
        }
    }

    /// The surfaces as the node's morph weights and skin leave them, in the frame of `place`.
    fn posed(
        &mut self,
        node: &json::Node,
        mesh: usize,
        place: usize,
        surfaces: &[Surface<'_>],
    ) -> Result<Vec<Arc<Mesh>>> {
        let defaults = &self.gltf.root.meshes.get("mesh", mesh)?.weights;
        let weights = node.weights.as_deref().or(defaults.as_deref()).unwrap_or_default();
        self.budget.pose(weights.len())?;
        if node.skin.is_none() && weights.iter().all(|weight| *weight == 0.0) {
            return Ok(surfaces.iter().map(|(_, mesh)| mesh.clone()).collect());
        }
        let placement = |joint: usize| Some(self.placements[(*self.places.get(joint)?)?]);
        let joints =
            node.skin.map(|it| posing::joint_matrices(self.gltf, it, placement, self.budget));
        let skinning = joints.transpose()?.zip(inverse(self.placements[place]));

        let mut meshes = Vec::new();
        for (primitive, unposed) in surfaces {
            let mut mesh = Mesh::clone(unposed);
            posing::morph(self.gltf, primitive, weights, &mut mesh.vertices, self.budget)?;
            if let Some((joints, into_node)) = &skinning {
                posing::skin(self.gltf, primitive, joints, &mut mesh.vertices, self.budget)?;
                mesh.vertices.iter_mut().for_each(|it| *it = into_node.transform_point3(*it));
            }
            meshes.push(Arc::new(mesh));
        }
        Ok(meshes)
    }

    fn fill(&mut self, index: usize, place: usize, meshes: Vec<Arc<Mesh>>) -> Result<()> {
        for vertex in meshes.iter().flat_map(|mesh| &mesh.vertices) {
            let point = self.placements[place].transform_point3(*vertex);
            if !in_range(point) {
                return Err(too_far(index).into());
            }
            self.bounds = (self.bounds.0.min(point), self.bounds.1.max(point));
        }
        self.nodes[place].meshes = meshes;
        Ok(())
    }
}

fn pose(node: &json::Node) -> Pose {
    match node.matrix.as_ref().map(Mat4::from_cols_array) {
        // Exporters hide a node by flattening it, which leaves no rotation to recover.
        Some(matrix) if matrix.determinant() == 0.0 => {
            let scale =
                [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate().length());
            (scale.into(), Quat::IDENTITY, matrix.w_axis.truncate())
        }
        Some(matrix) => matrix.to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, Quat::from_array),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    }
}

/// `None` for a frame so flat that rounding would swamp the result.
fn inverse(frame: Mat4) -> Option<Mat4> {
    let undone = Some(frame).filter(|frame| frame.determinant() != 0.0)?.inverse();
    (frame * undone).abs_diff_eq(Mat4::IDENTITY, 1e-3).then_some(undone)
}

fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(WORLD_EXTENT)).all()
}

fn too_far(index: usize) -> String {
    format!(
        "node {index} has a transform or vertex that is not finite or lies beyond {WORLD_EXTENT} m"
    )
}
