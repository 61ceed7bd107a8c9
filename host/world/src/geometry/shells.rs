//! Finds the parts of the map's surface that enclose a space.

use glam::Vec3;
use parry3d::shape::TriMesh;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Vertices of one node are taken as one if they agree to a tenth of a millimetre, since an
/// exporter repeats a vertex for each normal and material.
const WELDS_PER_METRE: f32 = 10_000.0;

/// Triangles that hang together.
#[derive(Default)]
pub(super) struct Shell {
    pub triangles: Vec<u32>,
    /// The edges that have a triangle on one side only. A closed shell has none.
    pub rim: Vec<[Vec3; 2]>,
}

struct Topology {
    /// The corners of each triangle, as numbers that coincident vertices share.
    corners: Vec<[u32; 3]>,
    points: Vec<Vec3>,
    /// The triangles along each edge.
    sides: FxHashMap<[u32; 2], SmallVec<[u32; 2]>>,
}

fn edges([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
}

impl Topology {
    fn of(mesh: &TriMesh, triangles: std::ops::Range<u32>) -> Self {
        let (mut numbers, mut points) = (FxHashMap::default(), Vec::new());
        let mut weld = |point: Vec3| {
            *numbers.entry((point * WELDS_PER_METRE).round().as_ivec3()).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        };
        let corners: Vec<_> =
            triangles.map(|index| mesh.triangle(index).vertices().map(&mut weld)).collect();
        let mut sides = FxHashMap::<_, SmallVec<_>>::default();
        for (&triangle, index) in corners.iter().zip(0..) {
            edges(triangle).into_iter().for_each(|edge| sides.entry(edge).or_default().push(index));
        }
        Self { corners, points, sides }
    }

    /// Which triangles enclose nothing: those that go when free edges are peeled away until none is
    /// left. A box that is joined to a sheet of ground so remains, without the sheet.
    fn open(&self) -> Vec<bool> {
        let mut open = vec![false; self.corners.len()];
        let mut doubtful: Vec<u32> = (0..self.corners.len() as u32).collect();
        while let Some(index) = doubtful.pop() {
            let around = edges(self.corners[index as usize]).map(|edge| self.along(edge));
            let is_free = |side: &&[u32]| side.iter().all(|&it| it == index || open[it as usize]);
            if !open[index as usize] && around.iter().any(is_free) {
                open[index as usize] = true;
                doubtful.extend(around.into_iter().flatten().filter(|&&it| !open[it as usize]));
            }
        }
        open
    }

    /// No real surface has more triangles on an edge, and a pile of copies must not cost its square.
    fn along(&self, edge: [u32; 2]) -> &[u32] {
        let all = &self.sides[&edge];
        &all[..all.len().min(16)]
    }
}

/// The shells among one node's triangles. A closed shell is never joined to an open one.
pub(super) fn shells(mesh: &TriMesh, triangles: std::ops::Range<u32>) -> Vec<Shell> {
    let topology = Topology::of(mesh, triangles.clone());
    let open = topology.open();
    let (mut shells, mut seen) = (Vec::new(), vec![false; open.len()]);
    for first in 0..open.len() {
        let (mut shell, mut reached) = (Shell::default(), vec![first as u32]);
        while let Some(index) = reached.pop() {
            if open[index as usize] != open[first]
                || std::mem::replace(&mut seen[index as usize], true)
            {
                continue;
            }
            shell.triangles.push(triangles.start + index);
            for edge in edges(topology.corners[index as usize]) {
                let along = topology.along(edge);
                reached.extend(along.iter().filter(|&&it| !seen[it as usize]));
                let is_alike = |&it: &u32| it != index && open[it as usize] == open[first];
                if !along.iter().any(is_alike) {
                    shell.rim.push(edge.map(|corner| topology.points[corner as usize]));
                }
            }
        }
        shells.extend((!shell.triangles.is_empty()).then_some(shell));
    }
    shells
}
