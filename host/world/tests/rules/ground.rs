//! Getting out of solids, falling off the map, clear lines and riding.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use proptest::prelude::*;
use roost_world::*;

use crate::stage::*;
use crate::terrain::node;

/// A box as an exporter writes it: faces outward, each with vertices of its own. The bottom is last.
fn solid(low: [f32; 3], high: [f32; 3]) -> Node {
    let corner = |n: usize| Vec3::from([0, 1, 2].map(|axis| [low, high][n >> axis & 1][axis]));
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 2, 3, 1], [4, 5, 7, 6], [2, 6, 7, 3], [0, 1, 5, 4]];
    let triangles = (0..6).flat_map(|n| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|i| 4 * n + i)));
    node("col_box", faces.into_iter().flatten().map(corner).collect(), triangles.collect())
}

fn edited(mut node: Node, edit: impl Fn(&mut Vec<[u32; 3]>)) -> Node {
    edit(&mut Arc::make_mut(&mut node.meshes[0]).triangles);
    node
}

fn inside_out(node: Node) -> Node {
    edited(node, |all| all.iter_mut().for_each(|triangle| triangle.reverse()))
}

fn slab() -> Node {
    solid([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0])
}

fn rock() -> Node {
    solid([9.0, -0.5, -3.0], [15.0, 5.0, 3.0])
}

fn map_with_spawn(nodes: Vec<Node>, spawn: [f32; 3]) -> World {
    let spawn_points = vec![SpawnPoint { position: spawn.into(), yaw: 0.0 }];
    let map = Map { scene: Arc::new(Scene { nodes }), spawn_points };
    let settings = Settings { has_save: true, ..Settings::default() };
    World::new(Catalog { map: Some(map), ..catalog() }, Limits::default(), settings)
}

fn map(nodes: Vec<Node>) -> World {
    map_with_spawn(nodes, [0.0, 1.0, 0.0])
}

fn settled(mut world: World, at: [f32; 3]) -> Vec3 {
    let (_, body) = world.player_at("ada", at);
    world.run(128);
    world.at(body)
}

fn outcome(world: &mut World, session: SessionId, line: &str) -> Outcome {
    world.submit_line(session, line, false).unwrap();
    let ended = world.run(64).into_iter().find_map(|event| match event {
        Event::ActionEnded { outcome, .. } => Some(outcome),
        _ => None,
    });
    ended.unwrap()
}

fn recoveries(world: &mut World, ticks: u32) -> Vec<Recovery> {
    let one = |_| {
        world.run(1);
        world.take_recoveries()
    };
    (0..ticks).flat_map(one).collect()
}

/// GND-2, GND-3
#[test]
fn a_body_in_rock_comes_out_at_the_nearest_side_however_the_rock_was_modelled() {
    let mirrored = Node { scale: Vec3::new(1.0, 1.0, -1.0), ..rock() };
    let bottomless = edited(rock(), |all| all.truncate(10));
    let muddled = edited(rock(), |all| all.iter_mut().step_by(3).for_each(|it| it.reverse()));
    for rock in [rock(), inside_out(rock()), mirrored, bottomless, muddled] {
        for (inside, out) in [
            ([10.5, 0.9, 0.0], [8.6, 0.9, 0.0]),
            ([12.0, 0.2, 1.0], [12.0, 0.9, 3.4]),
            ([12.0, 4.0, 0.0], [12.0, 5.9, 0.0]),
            ([9.1, 0.9, 0.0], [8.6, 0.9, 0.0]),
        ] {
            assert_near(settled(map(vec![slab(), rock.clone()]), inside), out);
        }
    }
}

/// GND-2
#[test]
fn a_body_comes_out_of_rocks_that_overlap_and_never_under_the_map() {
    let neighbour = solid([5.0, -0.5, -4.0], [9.5, 6.0, 4.0]);
    assert_near(settled(map(vec![slab(), rock(), neighbour]), [11.0, 0.9, 0.5]), [11.0, 0.9, 3.4]);
    let thick = solid([-200.0, -40.0, -200.0], [200.0, 0.0, 200.0]);
    for ground in [thick.clone(), inside_out(thick)] {
        assert_near(settled(map(vec![ground]), [3.0, -35.0, 0.0]), [3.0, 0.9, 0.0]);
    }
}

/// GND-2
#[test]
fn what_is_spawned_restored_or_rejoins_in_rock_comes_out() {
    let mut before = map(vec![slab()]);
    let pig = before.put("pig", [10.5, 0.5, 0.0]);
    let (session, _) = before.player_at("ada", [13.5, 0.9, 0.0]);
    before.run(8);
    let (key, account) = (before.key_of(pig).unwrap(), before.player(session).unwrap().user);

    let mut world = map_with_spawn(vec![slab(), rock()], [12.0, 1.0, 2.0]);
    world.restore(before.snapshot());
    world.load_rosters(before.rosters(account));
    let [ada, bob] = ["ada", "bob"].map(|name| world.join(name, Identity::account_named(name)));
    world.run(64);
    assert_near(world.at(world.by_key(key).unwrap()), [8.5, 0.5, 0.0]);
    assert_near(world.at(world.body_of(ada.session).unwrap()), [15.4, 0.9, 0.0]);
    assert_near(world.at(world.body_of(bob.session).unwrap()), [12.0, 0.9, 3.4]);
}

/// GND-3
#[test]
fn a_room_is_not_rock() {
    let room = || solid([-5.0, 0.0, -5.0], [5.0, 4.0, 5.0]);
    let cellar = inside_out(solid([-5.0, -20.0, -5.0], [5.0, -16.0, 5.0]));
    let with_doorway = edited(rock(), |all| drop(all.drain(..2)));
    for (nodes, at) in [
        (vec![room()], [1.0, 0.9, 1.0]),
        (vec![inside_out(room()), slab()], [1.0, 0.9, 1.0]),
        (vec![inside_out(room()), solid([-6.0, -1.0, -6.0], [6.0, 5.0, 6.0])], [1.0, 0.9, 1.0]),
        (vec![slab(), solid([-40.0; 3], [40.0; 3])], [1.0, 0.9, 1.0]),
        (vec![slab(), cellar], [1.0, -19.1, 1.0]),
        (vec![slab(), with_doorway], [12.0, 0.9, 0.0]),
    ] {
        assert_near(settled(map(nodes), at), at);
    }
}

/// GND-2
#[test]
fn a_body_that_is_built_over_comes_out_on_its_own_side_of_a_wall() {
    let wall = quad("col_wall", [[0.5, 0., -9.], [0.5, 0., 9.], [0.5, 9., 9.], [0.5, 9., -9.]]);
    let mut world = map(vec![slab(), wall]);
    let (_, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.run(8);
    world.block(cuboid(2.5, 6.0, 8.0), [-0.75, 3.0, 0.0]);
    world.run(8);
    assert_near(world.at(body), [-2.4, 0.9, 0.0]);
}

/// GND-2
#[test]
fn a_creature_with_no_room_to_turn_stays_in_its_passage() {
    let mut world = world();
    for z in [-0.7, 0.7] {
        world.block(cuboid(40.0, 1.5, 0.2), [0.0, 0.75, z]);
    }
    let pig = world.put("pig", [0.0, 0.5, 0.0]);
    world.enqueue(ME, pig, Action::Go(Vec2::new(5.0, 5.0))).unwrap();
    world.run(256);
    let at = world.at(pig);
    assert!(at.x > 3.0 && at.y < 0.51 && at.z.abs() < 0.11, "{at}");
}

/// GND-4
#[test]
fn unstuck_returns_a_player_once_in_each_cooldown() {
    let mut world = map(vec![slab()]);
    let (session, body) = world.player_at("ada", [9.0, 0.9, 9.0]);
    world.unstuck(session).unwrap();
    assert_eq!(world.take_recoveries()[0].cause, RecoveryCause::Unstuck);
    world.run(64);
    assert_near(world.at(body), [0.0, 0.9, 0.0]);
    assert_eq!(world.unstuck(session), Err(UnstuckError::TooSoon { seconds: 59 }));
    world.run(59 * 64);
    assert_eq!(world.unstuck(session), Ok(()));
}

/// GND-5
#[test]
fn a_player_who_falls_off_returns_with_their_item_and_other_things_are_removed() {
    let mut world = map(vec![slab()]);
    let (session, body) = world.player_at("ada", [29.0, 0.9, 0.0]);
    let apple = world.put("apple", [28.0, 0.1, 0.0]);
    assert_eq!(outcome(&mut world, session, "take apple"), Outcome::Done);
    world.submit_line(session, "go 90 0", false).unwrap();
    // The last is where an earlier release left what had fallen.
    let pigs = [[40.0, 0.0, 0.0], [0.0, -WORLD_EXTENT, 0.0]].map(|at| world.put("pig", at));
    let heard = recoveries(&mut world, 20 * 64);
    let who: Vec<_> = heard.iter().map(|it| (it.cause, it.session, it.owner)).collect();
    let pig = (RecoveryCause::Fell, None, Some(FARM));
    assert_eq!(who, [pig, pig, (RecoveryCause::Fell, Some(session), None)]);
    assert!(!pigs.iter().any(|&pig| world.is_alive(pig)));
    assert_near(world.at(body), [0.0, 0.9, 0.0]);
    assert_eq!(world.at(apple), world.at(body));
}

/// GND-5
#[test]
fn what_mods_build_far_down_is_spared_unless_the_map_names_a_floor() {
    for (nodes, floor) in [(vec![slab()], None), (Vec::new(), None), (vec![slab()], Some(-20.0))] {
        let mut world = map(nodes);
        floor.into_iter().for_each(|floor| world.set_floor(floor).unwrap());
        let block = world.block(cuboid(4.0, 1.0, 4.0), [50.0, -200.5, 0.0]);
        let [over, beside] = [50.0, 90.0].map(|x| world.put("pig", [x, -190.0, 0.0]));
        world.run(192);
        assert_eq!(
            [block, over, beside].map(|it| world.is_alive(it)),
            [true, floor.is_none(), false]
        );
    }
}

/// GND-6
#[test]
fn take_give_and_hit_need_a_clear_line() {
    let blocked = Outcome::Failed(Failure::Use(UseMiss::InTheWay));
    for (wall, height, expected) in [
        ("map", 4.0, &blocked),
        ("blocks", 4.0, &blocked),
        ("map", 0.4, &Outcome::Done),
        ("zone", 4.0, &Outcome::Done),
    ] {
        let sheet = [[1., 0., -9.], [1., 0., 9.], [1., height, 9.], [1., height, -9.]];
        let name = if wall == "map" { "col_wall" } else { "scenery" };
        let mut world = map(vec![slab(), quad(name, sheet)]);
        // The line runs along the seam between the two.
        for z in [-0.5, 0.5] {
            match wall {
                "blocks" => drop(world.block(cuboid(0.1, height, 1.0), [1.0, 2.0, z])),
                _ => drop(world.put("zone", [1.0, 0.5, z])),
            }
        }
        let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
        world.player_at("bob", [2.4, 0.9, 0.0]);
        world.put("apple", [1.8, 0.1, 0.0]);
        assert_eq!(&outcome(&mut world, ada, "hit bob"), expected, "{wall} {height}");
        assert_eq!(&outcome(&mut world, ada, "take apple"), expected, "{wall} {height}");
        if *expected == blocked {
            world.put("apple", [-2.5, 0.1, 0.0]);
            assert_eq!(outcome(&mut world, ada, "take apple"), Outcome::Done);
        }
        assert_eq!(&outcome(&mut world, ada, "give bob"), expected, "{wall} {height}");
    }
}

/// GND-6
#[test]
fn a_counter_or_the_wall_that_it_is_part_of_hides_no_target() {
    let mut world = world();
    let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
    world.block(cuboid(1.0, 1.2, 3.0), [1.0, 0.6, 0.0]);
    world.put("apple", [1.3, 1.3, 0.0]);
    assert_eq!(outcome(&mut world, ada, "take apple"), Outcome::Done);
    for (y, z) in [0.5, 1.5, 2.5].into_iter().flat_map(|y| [0.0, 1.0, 2.0].map(|z| (y, z))) {
        let brick = world.put("block", [-1.0, y, z]);
        if (y, z) == (0.5, 2.0) {
            world.name_entity(brick, "brick").unwrap();
        }
    }
    assert_eq!(outcome(&mut world, ada, "hit brick"), Outcome::Done);
}

/// GND-6
#[test]
fn an_aim_cannot_start_beyond_a_wall() {
    let mut world = world();
    world.block(cuboid(3.0, 3.0, 0.1), [0.0, 1.5, -1.0]);
    world.put("door", [0.0, 1.0, -2.5]);
    let (ada, _) = world.player_at("ada", [0.0, 0.9, 0.0]);
    assert_eq!(world.use_ray(ada, Vec3::new(0.0, 0.9, -1.5), Vec3::NEG_Z), Err(UseMiss::InTheWay));
}

const RAFT: Vec3 = Vec3::new(0.0, 30.0, 0.0);

/// A raft, and a player, a creature and an item that have come to rest on it.
fn laden_raft(world: &mut World) -> (EntityId, SessionId, [EntityId; 3]) {
    let raft = world.block(cuboid(6.0, 0.5, 6.0), RAFT.into());
    let (session, body) = world.player_at("ada", [2.0, 31.5, 0.0]);
    let riders = [body, world.put("pig", [0.0, 31.0, 1.0]), world.put("apple", [-1.0, 31.0, 0.0])];
    world.run(64);
    (raft, session, riders)
}

/// GND-7
#[test]
fn riders_turn_with_a_solid_but_do_not_follow_a_teleport() {
    let mut world = world();
    let (raft, _, [body, pig, _]) = laden_raft(&mut world);
    for tick in 1..=32 {
        let turn = Quat::from_rotation_y(FRAC_PI_2 * tick as f32 / 32.0);
        world.set_poses(ME, [(raft, RAFT, Some(turn))].into_iter()).unwrap();
        world.run(1);
    }
    assert_near(world.at(body), [0.0, 31.15, -2.0]);
    assert_near(world.at(pig), [1.0, 30.75, 0.0]);
    assert!((yaw_of(world.pose(ME, pig).unwrap().rotation) - FRAC_PI_2).abs() < 0.01);
    for writes in [1, 2] {
        for _ in 0..writes {
            world.place(ME, raft, world.at(raft) + Vec3::X * 0.33 / writes as f32).unwrap();
        }
        world.run(8);
        assert_near(world.at(body), [0.0, 31.15, -2.0]);
    }
}

/// GND-7
#[test]
fn a_rider_can_walk_and_jump_and_is_stopped_by_a_wall() {
    let mut world = world();
    let (raft, session, [body, ..]) = laden_raft(&mut world);
    world.block(cuboid(0.2, 2.0, 9.0), [20.0, 31.3, 0.0]);
    let sail = |world: &mut World, ticks| {
        for _ in 0..ticks {
            world.place(ME, raft, world.at(raft) + Vec3::X * 0.1).unwrap();
            world.run(1);
        }
        world.at(body) - world.at(raft)
    };
    world.submit_line(session, "jump", false).unwrap();
    assert_near(sail(&mut world, 80), [2.0, 1.15, 0.0]);
    world.steer(session, Vec2::Y).unwrap();
    assert_near(sail(&mut world, 16), [2.0, 1.15, 1.0]);
    world.steer(session, Vec2::ZERO).unwrap();
    assert_near(sail(&mut world, 104), [-0.5, 1.15, 1.0]);
}

/// GND-7
#[test]
fn a_lift_that_comes_up_from_below_takes_a_body_with_it() {
    let mut world = world();
    let lift = world.block(cuboid(4.0, 0.5, 4.0), [0.0, -0.5, 0.0]);
    let (_, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
    for _ in 0..128 {
        world.place(ME, lift, world.at(lift) + Vec3::new(0.05, 0.1, 0.0)).unwrap();
        world.run(1);
    }
    let offset = world.at(body) - world.at(lift);
    assert!(offset.abs_diff_eq(Vec3::Y * 1.15, 0.3), "{offset}");
}

/// GND-7
#[test]
fn a_part_of_a_scene_carries_its_own_riders() {
    let part = |name: &str, x: f32| Node {
        name: Some(name.into()),
        ..solid([x, 0., -1.], [x + 2., 1., 1.])
    };
    let look = Look::Scene(Arc::new(Scene { nodes: vec![part("dock", 0.0), part("ferry", 3.0)] }));
    let mut world = world();
    world.add_archetype(Archetype {
        look,
        ..archetype("port", cuboid(1.0, 1.0, 1.0), Some(Kind::Block))
    });
    let port = world.put("port", [0.0; 3]);
    let ferry = world.part(port, "ferry").unwrap();
    let [stays, rides] = [1.0, 4.0].map(|x| world.put("character", [x, 2.0, 0.0]));
    world.run(32);
    for tick in 1..=40 {
        world.place(ME, ferry, Vec3::X * 0.1 * tick as f32).unwrap();
        world.run(1);
    }
    assert_near(world.at(stays), [1.0, 1.9, 0.0]);
    assert_near(world.at(rides), [8.0, 1.9, 0.0]);
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 48, ..seeded() })]

    /// GND-7
    #[test]
    fn riders_keep_their_place_on_a_solid_of_any_course(
        way in prop::array::uniform3(-1f32..1.),
        speed in prop::sample::select(vec![0.05f32, 3.0, 20.0]),
        rate in prop::sample::select(vec![20u32, 64]),
    ) {
        let mut world = world_at(rate);
        let (raft, _, riders) = laden_raft(&mut world);
        let before = riders.map(|rider| world.at(rider) - RAFT);
        for tick in 1..=rate {
            let gone = Vec3::from(way).normalize() * speed * tick as f32 / rate as f32;
            world.place(ME, raft, RAFT + gone).unwrap();
            world.run(1);
        }
        for (rider, before) in riders.into_iter().zip(before) {
            assert_near(world.at(rider) - world.at(raft), before.into());
        }
    }

    /// GND-2
    #[test]
    fn a_body_gets_out_of_any_heap_of_blocks(
        heap in prop::collection::vec((prop::array::uniform3(-2f32..2.), 0.5f32..4.), 1..12),
    ) {
        let mut world = map(vec![slab()]);
        let (_, body) = world.player_at("ada", [0.0, 0.9, 0.0]);
        world.run(4);
        for (at, size) in heap {
            world.block(cuboid(size, size, size), at);
        }
        prop_assert_eq!(recoveries(&mut world, 64), []);
        let (slim, at) = (Shape::Capsule { radius: 0.38, length: 1.0 }, world.at(body));
        prop_assert_eq!(world.intersections(slim, at, Quat::IDENTITY).len(), 1, "{}", at);
        prop_assert!(at.y > 0.89 && at.length() < 6.5, "{}", at);
    }
}
