//! Colliders: filled volumes made of convex pieces.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use crate::values::in_world;
use crate::{Node, Scene, Shape, Transform};

/// A mesh with more vertices is wrapped by its outermost ones, which bounds the cost of a test.
const EXACT_HULL_VERTICES: usize = 128;
/// Half the thickness given to a flat mesh.
const THINNEST: f32 = 0.005;

pub(crate) struct Volume {
    /// Convex, or a compound of convex pieces.
    pub shape: SharedShape,
    /// One convex shape around it all, by which a mobile or a load moves.
    pub hull: SharedShape,
    /// Estimated nanoseconds for one test against it.
    pub cost: usize,
    /// For a scene, each mesh's hull in the frame of its node.
    pieces: Arc<[(usize, SharedShape)]>,
}

/// A volume somewhere in the world.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub volume: &'a Volume,
    pub pose: Pose,
}

impl Volume {
    pub fn of_shape(shape: Shape) -> Self {
        let shape = match shape {
            Shape::Box { size } => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            Shape::Sphere { radius } => SharedShape::ball(radius),
            Shape::Capsule { radius, length } => SharedShape::capsule_y(length / 2.0, radius),
            Shape::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
        };
        Self { hull: shape.clone(), shape, cost: 400, pieces: Arc::new([]) }
    }

    /// The hull of each mesh. A scene with no mesh is a dot.
    pub fn of_scene(scene: &Scene) -> Self {
        let frames = frames(&scene.nodes, |index| Some(declared(&scene.nodes[index as usize])));
        let (mut pieces, mut outermost) = (Vec::new(), Vec::new());
        for (index, (node, frame)) in scene.nodes.iter().zip(&frames).enumerate() {
            let Some((affine, pose)) = frame else { continue };
            for mesh in &node.meshes {
                let points = mesh.vertices.iter().map(|&vertex| affine.transform_point3(vertex));
                let points = thinned(points.filter(|&point| in_world(point)).collect());
                let local: Vec<_> =
                    points.iter().map(|&p| pose.inverse_transform_point(p)).collect();
                pieces.extend(hull_of(&local).map(|hull| (index, hull)));
                outermost.extend(points);
            }
        }
        let dot = Self::of_shape(Shape::Sphere { radius: THINNEST });
        let Some(hull) = hull_of(&thinned(outermost)) else { return dot };
        let points =
            |piece: &SharedShape| piece.as_convex_polyhedron().map_or(8, |p| p.points().len());
        let cost = 600 + pieces.iter().map(|(_, piece)| 15 * points(piece)).sum::<usize>();
        let whole = Self { shape: hull.clone(), hull, cost, pieces: pieces.into() };
        whole.assembled(&frames).unwrap_or(dot)
    }

    /// The same pieces with their nodes moved. `None` if no piece is left.
    pub fn rearranged(
        &self,
        nodes: &[Node],
        transform_of: impl Fn(u32) -> Option<Transform>,
    ) -> Option<Self> {
        self.assembled(&frames(nodes, transform_of))
    }

    fn assembled(&self, frames: &[Option<(Affine3A, Pose)>]) -> Option<Self> {
        let placed = |(node, piece): &(usize, SharedShape)| Some((frames[*node]?.1, piece.clone()));
        let pieces: Vec<_> = self.pieces.iter().filter_map(placed).collect();
        (!pieces.is_empty()).then(|| Self {
            shape: SharedShape::compound(pieces),
            hull: self.hull.clone(),
            cost: self.cost,
            pieces: self.pieces.clone(),
        })
    }

    pub fn span(&self) -> f32 {
        self.shape.compute_local_aabb().extents().max_element()
    }

    pub fn at(&self, position: Vec3, rotation: Quat) -> Placed<'_> {
        Placed { volume: self, pose: Pose::from_parts(position, rotation) }
    }
}

impl Placed<'_> {
    pub fn moved_to(self, position: Vec3) -> Self {
        Self { pose: Pose::from_parts(position, self.pose.rotation), ..self }
    }

    /// The middle of its bounds, which for a scene need not be its position.
    pub fn centre(&self) -> Vec3 {
        self.bounds().center()
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        match self.volume.shape.as_compound() {
            None => self.volume.shape.compute_aabb(&self.pose),
            Some(compound) => {
                compound.shapes().iter().fold(Aabb::new_invalid(), |all, (at, piece)| {
                    all.merged(&piece.compute_aabb(&(self.pose * *at)))
                })
            }
        }
    }
}

pub(super) fn declared(node: &Node) -> Transform {
    Transform { translation: node.translation, rotation: node.rotation, scale: node.scale }
}

/// Each node relative to the scene's root, with and without scale. Colliders never follow a
/// written scale, so the declared one is used.
pub(super) fn frames(
    nodes: &[Node],
    transform_of: impl Fn(u32) -> Option<Transform>,
) -> Vec<Option<(Affine3A, Pose)>> {
    let mut frames: Vec<Option<(Affine3A, Pose)>> = Vec::with_capacity(nodes.len());
    for (node, index) in nodes.iter().zip(0..) {
        let parent = node.parent.map_or(Some((Affine3A::IDENTITY, Pose::IDENTITY)), |p| frames[p]);
        let frame = parent.zip(transform_of(index)).map(|((affine, pose), own)| {
            let rotation = own.rotation.normalize();
            let local =
                Affine3A::from_scale_rotation_translation(node.scale, rotation, own.translation);
            let affine = affine * local;
            (affine, Pose::from_parts(affine.translation.into(), pose.rotation * rotation))
        });
        frames
            .push(frame.filter(|(affine, pose)| affine.is_finite() && in_world(pose.translation)));
    }
    frames
}

fn thinned(points: Vec<Vec3>) -> Vec<Vec3> {
    if points.len() <= EXACT_HULL_VERTICES {
        return points;
    }
    let lattice = (0..125).map(|n| glam::IVec3::new(n % 5, n / 5 % 5, n / 25) - 2);
    let farthest =
        |toward: Vec3| points.iter().max_by(|a, b| a.dot(toward).total_cmp(&b.dot(toward)));
    let shell = lattice.filter(|direction| direction.abs().max_element() == 2);
    shell.filter_map(|direction| farthest(direction.as_vec3()).copied()).collect()
}

/// Points that enclose no volume get their bounding box instead.
fn hull_of(points: &[Vec3]) -> Option<SharedShape> {
    let bounds = (!points.is_empty()).then(|| Aabb::from_points(points.iter().copied()))?;
    let hull =
        (bounds.extents().min_element() > THINNEST).then(|| SharedShape::convex_hull(points));
    hull.flatten().or_else(|| {
        let half = bounds.half_extents().max(Vec3::splat(THINNEST));
        SharedShape::convex_hull(&Aabb::from_half_extents(bounds.center(), half).vertices())
    })
}
