//! The map's collider: a hollow surface, and the rock inside it.

use parry3d::shape::TriMesh;

use super::rock::{Rock, Source};
use super::volume::{declared, frames};
use crate::Map;
use crate::values::in_world;

/// What the map gives to stand on.
pub(crate) enum Terrain {
    /// Everything below y = 0 is solid.
    Flat,
    Mesh(Box<TriMesh>, Rock),
    Void,
}

impl Terrain {
    pub fn of(map: Option<&Map>) -> Self {
        let Some(map) = map else { return Self::Flat };
        let nodes = &map.scene.nodes;
        let (mut vertices, mut triangles, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for (node, frame) in nodes.iter().zip(frames(nodes, |i| Some(declared(&nodes[i as usize]))))
        {
            let collides = node.name.as_ref().is_some_and(|name| name.starts_with("col_"));
            let Some((affine, _)) = frame.filter(|_| collides) else { continue };
            let first = triangles.len() as u32;
            for mesh in &node.meshes {
                let base = vertices.len() as u32;
                vertices
                    .extend(mesh.vertices.iter().map(|&vertex| affine.transform_point3(vertex)));
                let sound = |triangle: &[u32; 3]| {
                    let [a, b, c] = triangle.map(|index| vertices[index as usize]);
                    [a, b, c].into_iter().all(in_world)
                        && (b - a).cross(c - a).try_normalize().is_some()
                };
                triangles.extend(mesh.triangles.iter().map(|t| t.map(|i| i + base)).filter(sound));
            }
            let mirrored = affine.matrix3.determinant() < 0.0;
            sources.push(Source { triangles: first..triangles.len() as u32, mirrored });
        }
        let Ok(mesh) = TriMesh::new(vertices, triangles) else { return Self::Void };
        let spawn_points: Vec<_> = map.arrival_points().iter().map(|it| it.position).collect();
        let rock = Rock::of(&mesh, &sources, &spawn_points);
        Self::Mesh(Box::new(mesh), rock)
    }
}
