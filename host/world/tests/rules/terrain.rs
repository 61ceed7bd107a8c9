//! Seeded ground of the kinds that maps are made of. All of it can be walked, in any direction.

use std::f32::consts::TAU;
use std::sync::Arc;

use roost_world::*;

pub struct Dice(Random);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(&Settings { seed, ..Settings::default() }, "terrain"))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.0.next_u64() as usize % from.len()]
    }
}

pub struct Terrain {
    pub description: String,
    pub nodes: Vec<Node>,
    /// Walks stay within `reach` of `centre` on each axis.
    pub centre: Vec2,
    pub reach: f32,
}

pub fn node(name: &str, vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Node {
    Node {
        name: Some(name.into()),
        parent: None,
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
        meshes: vec![Arc::new(Mesh { vertices, triangles, color: [1.0; 4] })],
    }
}

/// Two triangles for each cell of a grid of vertices, cut along either diagonal.
fn grid(columns: u32, rows: u32, dice: &mut Dice) -> Vec<[u32; 3]> {
    let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |at| row * columns + at));
    let cut = |a: u32| {
        let (b, c, d) = (a + 1, a + columns, a + columns + 1);
        dice.pick(&[[[a, c, b], [b, c, d]], [[a, c, d], [a, d, b]]])
    };
    cells.flat_map(cut).collect()
}

/// Hills whose steepest triangle rises by `grade` for each metre.
fn hills(cell: f32, half: f32, grade: f32, dice: &mut Dice) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let side = 2 * (half / cell).ceil() as u32 + 1;
    let waves = [(); 3].map(|()| {
        let length = dice.between(1.0, 15.0).max(cell * dice.between(2.5, 8.0));
        (Vec2::from_angle(dice.between(0.0, TAU)) * TAU / length, dice.between(0.0, TAU))
    });
    let (roughness, jitter) = (dice.pick(&[0.0, 0.0, 0.5, 5.0]), dice.pick(&[0.0, 0.2]));
    let vertex = |index: u32| {
        let mut noise = || dice.between(-cell, cell);
        let at =
            (Vec2::new((index % side) as f32, (index / side) as f32) - (side / 2) as f32) * cell;
        let at = at + Vec2::new(noise(), noise()) * jitter;
        let swell = waves.map(|(wave, phase)| (wave.dot(at) + phase).sin() / wave.length());
        Vec3::new(at.x, swell.iter().sum::<f32>() + noise() * roughness, at.y)
    };
    let mut vertices: Vec<_> = (0..side * side).map(vertex).collect();
    let triangles = grid(side, side, dice);
    let grades = triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize]);
        let normal = (b - a).cross(c - a);
        normal.with_y(0.0).length() / normal.y.abs()
    });
    let scale = grade / grades.fold(0.0, f32::max);
    vertices.iter_mut().for_each(|vertex| vertex.y *= scale);
    (vertices, triangles)
}

fn rolling(dice: &mut Dice) -> Terrain {
    let cell: f32 =
        dice.pick(&[0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 1.0, 2.0, 5.0, 30.0, 300.0, 2000.0]);
    let (grade, reach) = (dice.pick(&[0.1, 0.6, 1.0, 1.0]), (cell * 30.0).clamp(0.8, 8.0));
    let (vertices, triangles) = hills(cell, reach + 1.0 + cell, grade, dice);
    let description = format!("hills of {cell} m cells and grade {grade}");
    let nodes = vec![node("col_hills", vertices, triangles)];
    Terrain { description, nodes, centre: Vec2::ZERO, reach }
}

/// Hills in four meshes that meet badly: each is a little higher or lower, and apart or overlapping.
fn tiled(dice: &mut Dice) -> Terrain {
    let (cell, grade) = (dice.pick(&[0.25, 1.0, 4.0]), dice.pick(&[0.0, 0.3, 0.6, 1.0]));
    let (vertices, triangles) = hills(cell, 6.0 + cell, grade, dice);
    let (lip, crack) =
        (dice.pick(&[0.0, 0.001, 0.01, 0.08]), dice.pick(&[0.0, 0.001, 0.01, -0.02]));
    let tile = |corner: Vec3| {
        let is_in = |triangle: &[u32; 3]| {
            let centre: Vec3 = triangle.iter().map(|&index| vertices[index as usize]).sum();
            centre.with_y(0.0).signum().with_y(0.0) == corner
        };
        let own = triangles.iter().copied().filter(is_in).collect();
        let translation = corner * crack + Vec3::Y * dice.between(-lip, lip);
        Node { translation, ..node("col_tile", vertices.clone(), own) }
    };
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    let nodes = corners.map(|(x, z)| Vec3::new(x, 0.0, z)).map(tile).into();
    let description = format!("tiles of {cell} m cells, grade {grade}, lip {lip}, crack {crack}");
    Terrain { description, nodes, centre: Vec2::ZERO, reach: 5.0 }
}

/// Landings, ramps, kerbs and flights of stairs, one after another, each a mesh of its own.
fn built(dice: &mut Dice) -> Terrain {
    let (mut at, mut outlines) = (Vec2::new(-12.0, 0.0), Vec::new());
    while at.x < 12.0 {
        let (up, length) = (dice.pick(&[1.0, -1.0]), dice.between(1.5, 3.0));
        let ramp = Vec2::new(length, up * length * dice.pick(&[0.0, 0.2, 0.6, 1.0]));
        let (rise, tread) = (dice.pick(&[0.1, 0.18, 0.25, 0.3]), dice.pick(&[0.3, 0.5]));
        let step = [Vec2::Y * rise * up, Vec2::X * tread];
        let moves = match dice.pick(&["ramp", "kerb", "stairs"]) {
            "ramp" => vec![ramp],
            "kerb" => vec![ramp, Vec2::Y * rise.min(0.25) * up, Vec2::X * length],
            _ => [&[Vec2::X * 1.5], &step.repeat(5)[..], &[Vec2::X * 1.5]].concat(),
        };
        let mut outline = vec![at];
        for by in moves {
            at += by;
            outline.push(at);
        }
        outlines.push(outline);
    }
    let yaw = dice.between(0.0, TAU) * dice.pick(&[0.0, 1.0]);
    let extrude = |outline: &Vec<Vec2>| {
        let edge = |z: f32| outline.iter().map(move |point| point.extend(z));
        let triangles = grid(outline.len() as u32, 2, dice);
        let node = node("col_built", edge(-12.0).chain(edge(12.0)).collect(), triangles);
        Node { rotation: Quat::from_rotation_y(yaw), ..node }
    };
    let nodes = outlines.iter().map(extrude).collect();
    Terrain { description: "ramps and stairs".into(), nodes, centre: Vec2::ZERO, reach: 7.0 }
}

impl Terrain {
    pub fn new(dice: &mut Dice) -> Self {
        let kinds: [fn(&mut Dice) -> Self; 4] = [rolling, rolling, tiled, built];
        let mut terrain = dice.pick(&kinds)(dice);
        // Far from the origin, rounding would make small triangles steeper than they were drawn.
        let far = if terrain.reach > 4.0 { dice.pick(&[0.0, 0.0, 300.0, 3000.0]) } else { 0.0 };
        let offset = Vec3::new(far, far / 10.0, -far);
        terrain.nodes.iter_mut().for_each(|node| node.translation += offset);
        terrain.centre = Vec2::new(far, -far);
        terrain.description += &format!(", {far} m out");
        terrain
    }
}
