use std::sync::Arc;

use proptest::prelude::*;
use roost_world::*;

use crate::stage::*;

/// Where a player ends up after walking east for two seconds.
fn walk_east(world: &mut World) -> Vec3 {
    let (session, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.steer(session, Vec2::X).unwrap();
    world.run(128);
    world.at(body)
}

fn on_map(mut nodes: Vec<Node>) -> World {
    nodes.push(quad(
        "col_floor",
        [[-50., 0., -50.], [-50., 0., 50.], [50., 0., 50.], [50., 0., -50.]],
    ));
    let map = Map { scene: Arc::new(Scene { nodes }), spawn_points: Vec::new() };
    World::new(Catalog { map: Some(map), ..catalog() }, Limits::default(), Settings::default())
}

/// THG-1, LIM-22
#[test]
fn a_body_steps_up_30_centimetres_and_no_more() {
    for (height, end) in [(0.1, None), (0.3, None), (0.35, Some(1.6)), (2.0, Some(1.6))] {
        let mut world = world();
        world.block(cuboid(20.0, height, 20.0), [12.0, height / 2.0, 0.0]);
        let at = walk_east(&mut world);
        match end {
            Some(x) => assert_near(at, [x, 0.9, 0.0]),
            None => assert!(at.x > 7.8 && (at.y - 0.9 - height).abs() < 0.005, "{height}: {at}"),
        }
    }
}

#[test]
fn a_wall_that_arrives_just_ahead_of_a_walker_in_the_open_stops_it() {
    // The long wall is too large for a region, and the walk crosses from one region to the next.
    for (start, length) in [(0.0, 4.0), (0.0, 90.0), (14.0, 4.0), (-18.0, 4.0)] {
        let mut world = world();
        let wall = world.block(cuboid(0.2, 2.0, length), [200.0, 1.0, 0.0]);
        let (session, body) = world.player_at("ada", [start, 0.9, 0.0]);
        world.steer(session, Vec2::X).unwrap();
        world.run(16);
        world.place(ME, wall, Vec3::new(start + 2.0, 1.0, 0.0)).unwrap();
        world.run(64);
        assert_near(world.at(body), [start + 1.5, 0.9, 0.0]);
    }
}

/// THG-1, LIM-22
#[test]
fn mobiles_of_every_shape_climb_stairs_and_come_down_again() {
    let (radius, length) = (0.3, 0.4);
    for shape in [
        cuboid(1.0, 1.0, 1.0),
        Shape::Sphere { radius: 0.5 },
        Shape::Capsule { radius, length },
        Shape::Cylinder { radius, height: 1.0 },
    ] {
        let mut world = world();
        for step in [0.0, 1.0, 2.0, 3.0] {
            world.block(cuboid(20.0, 0.25, 20.0), [12.0 + step * 0.5, 0.125 + step * 0.25, 0.0]);
        }
        world.add_archetype(archetype("walker", shape, Some(Kind::Creature)));
        let walker = world.put("walker", [0.0, 0.5, 0.0]);
        for (x, y) in [(7.0, 1.5), (0.0, 0.5)] {
            world.enqueue(ME, walker, Action::Go(Vec2::new(x, x / 7.0))).unwrap();
            world.run(192);
            assert_near(world.at(walker), [x, y, x / 7.0]);
        }
    }
}

/// MAP-2, THG-1
#[test]
fn a_body_climbs_a_gentle_slope_but_not_a_steep_one() {
    let ramp =
        |name, rise| quad(name, [[2., 0., -5.], [2., 0., 5.], [12., rise, 5.], [12., rise, -5.]]);
    let gentle = walk_east(&mut on_map(vec![ramp("col_ramp", 5.0)]));
    assert!(gentle.x > 7.9 && gentle.y > 3.8, "{gentle}");
    let steep = walk_east(&mut on_map(vec![ramp("col_ramp", 20.0)]));
    assert!(steep.x < 2.0 && steep.y < 1.0, "{steep}");
    assert_near(walk_east(&mut on_map(vec![ramp("scenery", 20.0)])), [8.0, 0.9, 0.0]);
}

/// ENT-2, ENT-10
#[test]
fn things_spawned_in_or_over_the_floor_come_to_rest_on_it() {
    for mut world in [world(), on_map(Vec::new())] {
        for y in [0.0, 40.0] {
            let things = [("character", 0.9), ("pig", 0.5), ("apple", 0.1)];
            let things = things.map(|(name, rest)| (world.put(name, [0.0, y, 0.0]), rest));
            world.run(256);
            things.iter().for_each(|&(id, rest)| assert_near(world.at(id), [0.0, rest, 0.0]));
        }
    }
}

/// THG-1
#[test]
fn a_resting_creature_falls_when_its_support_goes() {
    let mut world = world();
    let (block, pig) = (world.put("block", [0.0, 3.0, 0.0]), world.put("pig", [0.0, 5.0, 0.0]));
    world.run(64);
    assert_near(world.at(pig), [0.0, 4.0, 0.0]);
    world.despawn(ME, block).unwrap();
    world.run(64);
    assert_near(world.at(pig), [0.0, 0.5, 0.0]);
}

/// THG-1
#[test]
fn a_body_slides_along_a_wall() {
    let mut world = world();
    world.block(cuboid(1.0, 3.0, 40.0), [2.0, 1.5, 0.0]);
    let (session, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.steer(session, Vec2::new(0.6, 0.8)).unwrap();
    world.run(128);
    assert_near(world.at(body), [1.1, 0.9, 6.4]);
}

fn edges(events: Vec<Event>) -> Vec<(PhysicsObject, ContactEdge)> {
    let edge = |event| match event {
        Event::Contact { other, edge, .. } => Some((other, edge)),
        _ => None,
    };
    events.into_iter().filter_map(edge).collect()
}

/// CON-1, CON-2, CON-3
#[test]
fn a_touch_starts_once_and_ends_once_even_if_the_player_leaves() {
    use ContactEdge::{Ended, Started};
    let mut world = world();
    world.put("zone", [3.0, 0.5, 0.0]);
    assert_eq!(edges(world.run(5)), [(PhysicsObject::Map, Started)]);
    let (session, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    let both = [Started, Ended].map(|edge| (PhysicsObject::Player(session), edge));
    world.steer(session, Vec2::X).unwrap();
    assert_eq!(edges(world.run(128)), both);
    world.place(Caller::OPERATOR, body, Vec3::new(3.0, 0.9, 0.0)).unwrap();
    let mut events = world.run(1);
    world.leave(session);
    events.extend(world.run(1));
    assert_eq!(edges(events), both);
}

/// OUR-11
#[test]
fn one_mods_pile_hides_nothing_of_another() {
    let mut world = world();
    let here = SpawnPoint { position: Vec3::new(2.0, 1.0, 0.0), yaw: 0.0 };
    for _ in 0..3000 {
        world.spawn(Caller::of(OTHER), "a:farm/archetype/zone", here).unwrap();
    }
    world.block(cuboid(1.0, 2.0, 1.0), [2.0, 1.0, 0.0]);
    let (session, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.steer(session, Vec2::X).unwrap();
    for _ in 0..32 {
        world.begin_tick();
        world.step();
    }
    assert_near(world.at(body), [1.1, 0.9, 0.0]);
}

/// INT-1, LIM-21, LIM-22, SPA-1
#[test]
fn a_use_needs_reach_a_clear_line_and_a_pause() {
    let mut world = world();
    let door = world.put("door", [0.0, 0.9, -2.0]);
    let (session, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    let aim = world.at(door);
    assert_eq!(world.use_at(session, aim), Ok(door));
    assert_eq!(world.use_at(session, aim), Err(UseMiss::TooSoon));
    assert!(
        matches!(world.run(7).last(), Some(Event::Interact { distance, .. }) if (distance - 1.9).abs() < 1e-4)
    );
    let wall = world.put("block", [0.0, 0.9, -1.2]);
    assert_eq!(world.use_at(session, aim), Err(UseMiss::NothingInReach));
    world.despawn(ME, wall).unwrap();
    world.place(Caller::OPERATOR, body, Vec3::new(0.0, 0.9, 1.2)).unwrap();
    world.run(7);
    assert_eq!(world.use_at(session, aim), Err(UseMiss::NothingInReach));
}

proptest! {
    #![proptest_config(seeded())]

    /// SPA-1, SPA-3
    #[test]
    fn queries_find_a_thing_as_soon_as_it_is_moved(x in -900f32..900., z in -900f32..900., size in 0.5f32..60.) {
        let mut world = world();
        (0..200).for_each(|n| _ = world.put("block", [n as f32 * 5.0, 500.0, 0.0]));
        let (block, at) = (world.block(Shape::Sphere { radius: size }, [0.0; 3]), Vec3::new(x, 200.0, z));
        world.place(ME, block, at).unwrap();
        let origin = Vec3::Y * 100.0;
        let hit = world.raycast(ME, origin, at - origin, f32::INFINITY).unwrap();
        prop_assert!((hit.distance + size - at.distance(origin)).abs() < 0.5);
        prop_assert_eq!(world.intersections(Shape::Sphere { radius: 0.1 }, at, Quat::IDENTITY).len(), 1);
    }

    /// THG-1
    #[test]
    fn nothing_walks_through_a_thin_wall(
        name in prop::sample::select(vec!["character", "pig"]),
        speed in 1f32..200., z in -3f32..3., rate in 10u32..65,
    ) {
        let mut world = world_at(rate);
        world.block(cuboid(0.01, 4.0, 60.0), [3.0, 2.0, 0.0]);
        let walker = world.put(name, [0.0, 0.9, 0.0]);
        world.set_speed(ME, walker, speed).unwrap();
        world.enqueue(ME, walker, Action::Go(Vec2::new(9.0, z))).unwrap();
        world.run(4 * rate);
        prop_assert!((2.2..2.6).contains(&world.at(walker).x), "{}", world.at(walker));
    }
}
