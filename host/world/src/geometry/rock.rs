//! Which spaces inside the map's hollow surface are solid.
//!
//! A closed mesh is rock whichever way its faces point, since exporters and mirrored copies get that
//! wrong. So is one whose open underside lies in the ground. But a room is a closed mesh too, and
//! is told apart by any two of three signs: its faces point inward, it holds a spawn point, and it
//! stands apart from the rest of the map.

use std::ops::Range;

use glam::{Vec2, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::{TriMesh, Triangle};
use smallvec::SmallVec;

use super::grid::widened;
use super::shells::{Shell, shells};
use crate::WORLD_EXTENT;
use crate::values::{flat, on_level};
use crate::work::Work;

/// The most triangles that are looked at over and under one point.
const MOST_LAYERS: usize = 1024;
/// How far the rim of an open underside may be above the ground, and below it.
const RIM: (f32, f32) = (0.05, 1.0);

/// The triangles that one node gave to the map.
pub(super) struct Source {
    pub triangles: Range<u32>,
    /// Its transform turns them inside out.
    pub mirrored: bool,
}

struct Enclosure {
    bounds: Aabb,
    is_closed: bool,
    is_room: bool,
}

pub(crate) struct Rock {
    /// For each triangle, the index of its shell.
    shell_of: Vec<u32>,
    /// By shell, what it encloses.
    enclosures: Vec<Option<Enclosure>>,
}

/// Where a vertical line passes through the surface.
#[derive(Clone, Copy)]
struct Crossing {
    /// Above the point that was asked about.
    height: f32,
    shell: u32,
}

impl Rock {
    pub(super) fn of(mesh: &TriMesh, sources: &[Source], spawn_points: &[Vec3]) -> Self {
        let of_source = |source: &Source| {
            let mirrored = source.mirrored;
            shells(mesh, source.triangles.clone()).into_iter().map(move |shell| (shell, mirrored))
        };
        let shells: Vec<_> = sources.iter().flat_map(of_source).collect();
        let mut rock = Self { shell_of: vec![0; mesh.num_triangles()], enclosures: Vec::new() };
        for ((shell, _), index) in shells.iter().zip(0..) {
            shell.triangles.iter().for_each(|&triangle| rock.shell_of[triangle as usize] = index);
        }
        let spawns: Vec<_> =
            spawn_points.iter().map(|&at| (at, rock.column(mesh, at, &Work::default()))).collect();
        let enclosure = |((shell, mirrored), index): (&(Shell, bool), u32)| {
            if !shell.rim.iter().all(|&edge| rock.is_in_ground(mesh, edge, index)) {
                return None;
            }
            let triangles = || shell.triangles.iter().map(|&it| mesh.triangle(it));
            let bounds =
                triangles().fold(Aabb::new_invalid(), |all, it| all.merged(&it.local_aabb()));
            let inward = (signed_volume(triangles(), bounds.center()) < 0.0) != *mirrored;
            let holds_spawn = spawns.iter().any(|(at, column)| {
                // One that is nearer the roof than the ground was meant to be on top.
                let is_low = nearest(column, -1.0).zip(nearest(column, 1.0));
                bounds.contains_local_point(*at)
                    && is_under(column, index)
                    && is_low.is_some_and(|(ground, roof)| -ground.height <= roof.height)
            });
            let is_apart = || {
                let is_spawned_on = spawns.iter().any(|(_, column)| {
                    !is_under(column, index)
                        && nearest(column, -1.0).is_some_and(|it| it.shell == index)
                });
                !is_spawned_on && !is_crossed(mesh, &bounds)
            };
            let is_closed = shell.rim.is_empty();
            let is_room = match (inward, holds_spawn) {
                (_, true) if inward || !is_closed => true,
                (false, false) => false,
                _ => is_apart(),
            };
            Some(Enclosure { bounds, is_closed, is_room })
        };
        rock.enclosures = shells.iter().zip(0..).map(enclosure).collect();
        rock
    }

    /// Whether `point` is in rock. Of shells within shells, the smallest decides.
    pub fn contains(&self, mesh: &TriMesh, point: Vec3, work: &Work) -> bool {
        let column = self.column(mesh, point, work);
        let around = column.iter().filter_map(|crossing| {
            let it = self.enclosures[crossing.shell as usize].as_ref()?;
            // A tunnel may run under an open shell, but it has a roof of its own.
            let is_roof = || nearest(&column, 1.0).is_some_and(|roof| roof.shell == crossing.shell);
            work.add(5 + column.len());
            (it.bounds.contains_local_point(point)
                && is_under(&column, crossing.shell)
                && (it.is_closed || is_roof()))
            .then_some(it)
        });
        let smallest = around.min_by(|a, b| a.bounds.volume().total_cmp(&b.bounds.volume()));
        smallest.is_some_and(|it| !it.is_room)
    }

    fn column(&self, mesh: &TriMesh, point: Vec3, work: &Work) -> SmallVec<[Crossing; 8]> {
        // Off round numbers, where the seams of a mesh tend to lie.
        let at = flat(point) + Vec2::new(0.000_37, 0.000_61);
        let line = Aabb::new(on_level(at, -WORLD_EXTENT), on_level(at, WORLD_EXTENT));
        work.add(300);
        let crossing = |index: u32| {
            work.add(60);
            let height = height_at(&mesh.triangle(index), at)? - point.y;
            Some(Crossing { height, shell: self.shell_of[index as usize] })
        };
        mesh.bvh().intersect_aabb(&line).take(MOST_LAYERS).filter_map(crossing).collect()
    }

    /// Whether an edge of a shell's rim lies in other ground. The side of a doorway does not.
    fn is_in_ground(&self, mesh: &TriMesh, [a, b]: [Vec3; 2], shell: u32) -> bool {
        let is_buried = |point| {
            let is_ground =
                |it: &Crossing| it.shell != shell && (-RIM.0..=RIM.1).contains(&it.height);
            self.column(mesh, point, &Work::default()).iter().any(is_ground)
        };
        (a.y - b.y).abs() <= flat(a).distance(flat(b)) && is_buried(a) && is_buried(b)
    }
}

/// Whether going straight up leaves the shell once more than it enters.
fn is_under(column: &[Crossing], shell: u32) -> bool {
    column.iter().filter(|it| it.shell == shell && it.height > 0.0).count() % 2 == 1
}

/// The nearest crossing above, for a `sign` of 1, or below, for −1.
fn nearest(column: &[Crossing], sign: f32) -> Option<Crossing> {
    let on_that_side = column.iter().filter(|it| (it.height > 0.0) == (sign > 0.0));
    on_that_side.min_by(|a, b| a.height.abs().total_cmp(&b.height.abs())).copied()
}

/// Whether some triangle reaches from `bounds` out past its sides.
fn is_crossed(mesh: &TriMesh, bounds: &Aabb) -> bool {
    let bounds = widened(bounds, RIM.0);
    let is_beyond = |corner: &Vec3| !bounds.contains_local_point(corner.with_y(bounds.mins.y));
    mesh.bvh().intersect_aabb(&bounds).any(|it| mesh.triangle(it).vertices().iter().any(is_beyond))
}

/// Six times the volume, and negative if the faces point inward.
fn signed_volume(triangles: impl Iterator<Item = Triangle>, centre: Vec3) -> f32 {
    triangles.map(|it| (it.a - centre).dot(it.scaled_normal())).sum()
}

/// The height of a triangle over a point. Two triangles reckon a shared edge alike, so exactly one
/// of them has a point that is on it.
fn height_at(triangle: &Triangle, at: Vec2) -> Option<f32> {
    let mut cuts = triangle.edges().into_iter().filter_map(|edge| {
        let (low, high) = if edge.a.z < edge.b.z { (edge.a, edge.b) } else { (edge.b, edge.a) };
        (low.z <= at.y && at.y < high.z).then(|| low.lerp(high, (at.y - low.z) / (high.z - low.z)))
    });
    let (a, b) = (cuts.next()?, cuts.next()?);
    ((a.x <= at.x) != (b.x <= at.x)).then(|| a.y + (b.y - a.y) * (at.x - a.x) / (b.x - a.x))
}
