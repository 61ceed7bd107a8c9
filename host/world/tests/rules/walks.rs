//! Straight and routed walks over seeded terrain. `ROOST_LONG=1` takes 10,000, and `ROOST_SEED=N` one terrain's.

use std::sync::Arc;

use roost_world::*;

use crate::stage::*;
use crate::terrain::{Dice, Terrain, node};

const WALKS_EACH: u64 = 10;
const WALKERS: [&str; 6] = ["character", "pig", "ball", "drum", "mouse", "gem"];

pub fn world_on(nodes: Vec<Node>, tick_rate: u32) -> World {
    let map = Map { scene: Arc::new(Scene { nodes }), spawn_points: Vec::new() };
    let settings = Settings { tick_rate, ..Settings::default() };
    let mut limits = Limits::default();
    (limits.physics_work_us, limits.route_work_us) = (1_000_000, 1_000_000);
    let mut world = World::new(Catalog { map: Some(map), ..catalog() }, limits, settings);
    let creature = |name, shape| archetype(name, shape, Some(Kind::Creature));
    world.add_archetype(creature("ball", Shape::Sphere { radius: 0.5 }));
    world.add_archetype(creature("drum", Shape::Cylinder { radius: 0.3, height: 1.0 }));
    world.add_archetype(creature("mouse", Shape::Capsule { radius: 0.1, length: 0.1 }));
    let points = [[0.3, -0.3, 0.], [-0.2, -0.3, 0.25], [-0.2, -0.3, -0.25], [0., 0.4, 0.]];
    let gem = node("gem", points.map(Vec3::from).into(), vec![[0, 1, 2], [0, 1, 3]]);
    let look = Look::Scene(Arc::new(Scene { nodes: vec![gem] }));
    world.add_archetype(Archetype { look, ..creature("gem", cuboid(1.0, 1.0, 1.0)) });
    world
}

/// The height of the ground at a point, or beside it if that is over a crack.
fn ground(world: &World, at: Vec2) -> f32 {
    let under = |at: Vec2| world.raycast(ME, Vec3::new(at.x, 5e3, at.y), Vec3::NEG_Y, 1e4);
    [0.0, 0.05, -0.05].into_iter().find_map(|by| under(at + by)).unwrap().position.y
}

/// Describes each walk on this seed's terrain that did not arrive on the ground, or not in good time.
fn failed_walks(seed: u64, is_routed: bool) -> Vec<String> {
    let dice = &mut Dice::new(seed);
    let Terrain { description, nodes, centre, reach } = Terrain::new(dice);
    let rate = dice.pick(&[64, 64, 64, 20]);
    let mut world = world_on(nodes, rate);
    let mut failures = Vec::new();
    for _ in 0..WALKS_EACH {
        let [from, to] =
            [(); 2].map(|()| centre + Vec2::from([(); 2].map(|()| dice.between(-reach, reach))));
        let any = dice.pick(&WALKERS);
        let (name, speed) =
            (dice.pick(&["character", any]), dice.pick(&[4.0, 4.0, 4.0, 1.5, 20.0]));
        let (height, ground_there) = (dice.pick(&[0.9, 1.5]), ground(&world, to));
        let walker = world.put(name, [from.x, ground(&world, from) + height, from.y]);
        world.set_speed(ME, walker, speed).unwrap();
        world.run(rate / 2);
        match is_routed {
            true => world.enqueue_routed(ME, walker, RoutedAction::Goto(to.into())).unwrap(),
            false => world.enqueue(ME, walker, Action::Go(to)).unwrap(),
        };
        let ticks = ((1.5 * from.distance(to) / speed + 1.5) * rate as f32) as u32;
        let outcome = (0..ticks).flat_map(|_| world.run(1)).find_map(|event| match event {
            Event::ActionEnded { outcome, .. } => Some(outcome),
            _ => None,
        });
        world.run(2 * rate);
        let at = world.at(walker);
        let is_there = Vec2::new(at.x, at.z).distance(to) < 0.05;
        let is_on_ground = (0.0..1.4).contains(&(at.y - ground_there));
        if outcome != Some(Outcome::Done) || !is_there || !is_on_ground {
            failures.push(format!(
                "seed {seed}, {description}, {rate} Hz: {name} at {speed} m/s from {from} to {to} \
                 is at {at}, {outcome:?}"
            ));
        }
        world.despawn(ME, walker).unwrap();
        world.run(1);
    }
    failures
}

/// GND-1
#[test]
fn every_walk_over_ground_of_up_to_45_degrees_arrives() {
    assert_walks_arrive(false);
}

/// NAV-1
#[test]
fn a_route_is_found_over_all_ground_that_can_be_walked() {
    assert_walks_arrive(true);
}

fn assert_walks_arrive(is_routed: bool) {
    let walks = if std::env::var_os("ROOST_LONG").is_some() { 10_000 } else { 400 };
    let seeds = match std::env::var("ROOST_SEED") {
        Ok(seed) => vec![seed.parse().unwrap()],
        Err(_) => (0..walks / WALKS_EACH).collect(),
    };
    let failures: Vec<_> =
        seeds.into_iter().flat_map(|seed| failed_walks(seed, is_routed)).collect();
    assert!(failures.is_empty(), "{} walks failed:\n{}", failures.len(), failures.join("\n"));
}

/// GND-1
#[test]
fn no_one_climbs_a_mesh_that_is_too_steep_however_fine_it_is() {
    for (strips, name) in [1u32, 20, 300].into_iter().flat_map(|n| WALKERS.map(|name| (n, name))) {
        let edge = |n: u32| {
            let up = n as f32 / strips as f32;
            [-9.0, 9.0].map(|z| Vec3::new(2.0 + 3.0 * up, 4.0 * up, z))
        };
        let strip = |n: u32| [[2 * n, 2 * n + 1, 2 * n + 2], [2 * n + 1, 2 * n + 3, 2 * n + 2]];
        let slope = node(
            "col_slope",
            (0..=strips).flat_map(edge).collect(),
            (0..strips).flat_map(strip).collect(),
        );
        let floor = quad("col_floor", [[-9., 0., -9.], [-9., 0., 9.], [2., 0., 9.], [2., 0., -9.]]);
        let mut world = world_on(vec![slope, floor], 64);
        let walker = world.put(name, [0.0, 0.9, 0.0]);
        world.enqueue(ME, walker, Action::Go(Vec2::new(8.0, 1.0))).unwrap();
        world.run(192);
        assert!(world.at(walker).x < 2.2, "{name} on {strips} strips: {}", world.at(walker));
    }
}
