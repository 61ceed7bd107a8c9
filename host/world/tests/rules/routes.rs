//! Routes through what maps are built of: doors, stairs, bridges, planks and things in the way.

use roost_world::*;

use crate::stage::*;
use crate::terrain::node;
use crate::walks::world_on;

pub const PERSON: WalkerSize = WalkerSize { radius: 0.4, height: 1.8 };
const GROUND: [[f32; 3]; 2] = [[-30.0, -1.0, -30.0], [30.0, 0.0, 30.0]];

/// One mesh of boxes, each given by two corners.
pub fn boxes(all: impl IntoIterator<Item = [[f32; 3]; 2]>) -> Node {
    const FACES: [[u32; 4]; 6] =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for ends in all {
        let faces = FACES.map(|face| face.map(|it| it + vertices.len() as u32));
        triangles.extend(faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        vertices.extend(
            (0..8).map(|n| Vec3::new(ends[n >> 2][0], ends[n >> 1 & 1][1], ends[n & 1][2])),
        );
    }
    node("col_boxes", vertices, triangles)
}

fn world_of(all: &[[[f32; 3]; 2]]) -> World {
    world_on(all.iter().map(|&it| boxes([it])).collect(), 64)
}

pub fn answer(
    world: &mut World,
    from: Vec3,
    to: impl Into<Destination>,
    size: WalkerSize,
) -> Result<Vec<Vec3>, NoRoute> {
    let request = world.find_route(FARM, from, to.into(), size).unwrap();
    while request.answer().is_none() {
        world.run(1);
    }
    request.answer().unwrap().map(Vec::from)
}

/// The metres that it goes over the ground before its `goto` is done.
pub fn walk(
    world: &mut World,
    walker: EntityId,
    to: impl Into<Destination>,
) -> Result<f32, String> {
    world.enqueue_routed(ME, walker, RoutedAction::Goto(to.into())).unwrap();
    finish(world, walker)
}

fn finish(world: &mut World, walker: EntityId) -> Result<f32, String> {
    let mut length = 0.0;
    for _ in 0..100_000 {
        let before = world.at(walker);
        let events = world.run(1);
        length += (world.at(walker) - before).with_y(0.0).length();
        for event in events {
            match event {
                Event::ActionEnded { outcome: Outcome::Done, .. } => return Ok(length),
                Event::ActionEnded { outcome: Outcome::Failed(why), .. } => {
                    return Err(why.to_string());
                }
                _ => {}
            }
        }
    }
    Err(format!("still walking, at {}", world.at(walker)))
}

/// A wall across the ground at z = 0, with a gap from `left` to `right`.
fn wall(left: f32, right: f32, height: f32, thickness: f32) -> [[[f32; 3]; 2]; 3] {
    [
        GROUND,
        [[-45.0, 0.0, 0.0], [left, height, thickness]],
        [[right, 0.0, 0.0], [45.0, height, thickness]],
    ]
}

/// NAV-2
#[test]
fn a_doorway_is_taken_by_those_who_fit_it_wherever_it_stands() {
    for step in 0..24 {
        let (shift, turn) = (step as f32 * 0.037, Quat::from_rotation_y(step as f32 * 0.3));
        let (height, thickness) = [(2.5, 0.3), (0.9, 0.02), (1.2, 2.0)][step % 3];
        for (width, fits) in [(if step == 0 { 1.0 } else { 1.1 }, true), (0.75, false)] {
            let [ground, left, right] = wall(5.0 + shift, 5.0 + shift + width, height, thickness);
            let walls = Node { rotation: turn, ..boxes([left, right]) };
            let mut world = world_on(vec![boxes([ground]), walls], 64);
            let [from, to] = [-4.0, 6.0].map(|z| turn * Vec3::new(0.0, 0.9, z));
            let walker = world.put("character", from.into());
            match walk(&mut world, walker, Vec2::new(to.x, to.z)) {
                Ok(length) => assert!(fits && length < 17.5, "{step}: {length}"),
                Err(why) => assert_eq!((fits, &*why), (false, "no way there"), "{step}"),
            }
            assert_near(world.at(walker), if fits { to } else { from }.into());
        }
    }
}

/// NAV-2
#[test]
fn a_low_beam_stops_a_person_and_not_a_mouse_and_a_kerb_stops_no_one() {
    for (bar, person, mouse) in [
        ([1.2, 1.3], false, true),
        ([1.85, 2.0], true, true),
        ([0.0, 0.3], true, true),
        ([0.0, 0.36], false, false),
    ] {
        let mut world = world_of(&[GROUND, [[-31.0, bar[0], 0.0], [31.0, bar[1], 0.05]]]);
        for (name, passes) in [("character", person), ("mouse", mouse)] {
            let walker = world.put(name, [0.0, 0.9, -3.0]);
            let outcome = walk(&mut world, walker, Vec2::new(1.0, 3.0)).map(drop);
            assert_eq!(
                outcome,
                if passes { Ok(()) } else { Err("no way there".into()) },
                "{name}, {bar:?}"
            );
        }
    }
}

/// Narrow stairs up to a deck of planks, which runs east over the ground at a height of 3 m.
fn footbridge() -> World {
    let stairs = (0..15).map(|n| (n as f32 * 0.3 - 4.5, n as f32 * 0.2 + 0.2));
    let stairs = stairs.map(|(x, top)| [[x, 0.0, -0.5], [x + 0.3, top, 0.5]]);
    let planks =
        (0..50).map(|n| n as f32 * 0.4).map(|x| [[x + 0.04, 2.9, -0.5], [x + 0.4, 3.0, 0.5]]);
    world_of(&stairs.chain(planks).chain([GROUND]).collect::<Vec<_>>())
}

/// NAV-1
#[test]
fn a_height_tells_a_bridge_from_the_ground_under_it() {
    let mut world = footbridge();
    let walker = world.put("character", [15.0, 0.9, 5.0]);
    assert!(walk(&mut world, walker, Vec2::new(15.0, 0.0)).unwrap() < 5.01);
    assert_near(world.at(walker), [15.0, 0.9, 0.0]);
    let up = walk(&mut world, walker, Vec3::new(15.0, 3.0, 0.0)).unwrap();
    assert_near(world.at(walker), [15.0, 3.9, 0.0]);
    let down = walk(&mut world, walker, Vec2::new(15.0, 5.0)).unwrap();
    assert_near(world.at(walker), [15.0, 0.9, 5.0]);
    assert!((38.0..41.5).contains(&up) && (38.0..42.0).contains(&down), "{up} and {down}");
}

/// NAV-2
#[test]
fn a_goal_beside_a_wall_is_come_to_and_one_inside_a_sealed_room_is_not() {
    let room = [
        [[0.0, 0.0, 0.0], [4.0, 2.0, 0.05]],
        [[0.0, 0.0, 4.0], [4.0, 2.0, 4.05]],
        [[0.0, 0.0, 0.0], [0.05, 2.0, 4.0]],
        [[4.0, 0.0, 0.0], [4.05, 2.0, 4.05]],
        GROUND,
    ];
    let mut world = world_of(&room);
    let walker = world.put("character", [2.0, 0.9, 9.0]);
    for inside in [Vec2::new(2.0, 2.0), Vec2::new(2.0, 3.85), Vec2::new(40.0, 0.0)] {
        assert_eq!(walk(&mut world, walker, inside).unwrap_err(), "no way there");
        assert_near(world.at(walker), [2.0, 0.9, 9.0]);
    }
    walk(&mut world, walker, Vec2::new(2.0, -0.1)).unwrap();
    assert!(world.at(walker).distance(Vec3::new(2.0, 0.9, -0.45)) < 0.2, "{}", world.at(walker));
    walk(&mut world, walker, Vec2::new(-0.42, 2.0)).unwrap();
    assert_near(world.at(walker), [-0.42, 0.9, 2.0]);
}

/// NAV-2, NAV-4
#[test]
fn on_endless_ground_a_search_for_what_cannot_be_reached_ends_soon() {
    let mut world = world();
    world.block(cuboid(6.0, 4.0, 6.0), [20.0, 2.0, 0.0]);
    assert_eq!(answer(&mut world, Vec3::ZERO, Vec2::new(20.0, 0.0), PERSON), Err(NoRoute::NoWay));
    assert_eq!(answer(&mut world, Vec3::ZERO, Vec2::new(1e5, 0.0), PERSON), Err(NoRoute::TooFar));
    let giant = WalkerSize { radius: 1e5, height: 1e5 };
    assert_eq!(answer(&mut world, Vec3::ZERO, Vec2::ONE, giant), Err(NoRoute::TooWide));
    assert!(world.tick() <= 4, "{}", world.tick());
    let far = answer(&mut world, Vec3::ZERO, Vec2::new(1200.0, -1500.0), PERSON).unwrap();
    assert_eq!(far.len(), 2);
    assert!(world.tick() <= 8, "{}", world.tick());
}

/// NAV-4
#[test]
fn only_the_tiles_near_a_change_are_surveyed_again_and_none_before_a_route_is_asked_for() {
    let mut world = world_of(&[[[-201.0, -1.0, 2.0], [201.0, 0.0, 10.0]]]);
    let block = world.put("block", [6.0, 0.5, 6.0]);
    world.run(4);
    assert_eq!(world.tiles_surveyed(), 0);
    let surveys = |world: &mut World| {
        let before = world.tiles_surveyed();
        answer(world, Vec3::new(-200.0, 0.0, 6.0), Vec2::new(200.0, 6.0), PERSON).unwrap();
        world.tiles_surveyed() - before
    };
    assert_eq!(surveys(&mut world), 32);
    world.put("zone", [6.0, 0.5, 3.0]);
    assert_eq!(surveys(&mut world), 0);
    world.place(ME, block, Vec3::new(7.0, 0.5, 6.0)).unwrap();
    assert_eq!(surveys(&mut world), 1);
}

/// NAV-4
#[test]
fn a_mod_that_floods_the_search_delays_only_itself() {
    let mut world = world();
    let ring = (0..200).map(|n| Vec2::from_angle(n as f32 * 0.0314) * 100.0);
    ring.for_each(|at| _ = world.block(cuboid(4.0, 3.0, 4.0), [at.x, 1.5, at.y]));
    let hopeless = |n| {
        let size = WalkerSize { radius: 0.2 + n as f32 * 0.05, ..PERSON };
        world.find_route(OTHER, Vec3::ZERO, Vec2::new(300.0, 0.0).into(), size).unwrap()
    };
    let flood: Vec<_> = (0..64).map(hopeless).collect();
    world.run(2);
    answer(&mut world, Vec3::ZERO, Vec2::new(30.0, 30.0), PERSON).unwrap();
    assert_eq!(world.tick(), 3);
    assert!(flood.iter().filter(|it| it.answer().is_some()).count() < 2);
    drop(flood);
    world.run(1);
    let surveyed = world.tiles_surveyed();
    world.run(8);
    assert_eq!(world.tiles_surveyed(), surveyed, "a request that is dropped costs no more");
}

/// NAV-2
#[test]
fn a_thing_that_never_rests_beside_the_way_does_not_hold_a_walker_up() {
    let mut world = world();
    let (mill, walker) =
        (world.put("block", [5.0, 0.5, 3.0]), world.put("character", [0.0, 0.9, 0.0]));
    world.block(cuboid(1.0, 2.0, 3.0), [10.0, 1.0, 0.0]);
    world.enqueue_routed(ME, walker, RoutedAction::Goto(Vec2::new(20.0, 0.0).into())).unwrap();
    for tick in 0..64 * 21 / 4 {
        world.place(ME, mill, Vec3::new(5.0, 0.5, 3.0 + (tick % 9) as f32 / 10.0)).unwrap();
        world.run(1);
    }
    assert_near(world.at(walker), [20.0, 0.9, 0.0]);
}

/// NAV-2
#[test]
fn a_walker_that_is_put_somewhere_else_finds_its_way_from_there() {
    let mut world = world_of(&wall(5.0, 7.0, 2.0, 0.3));
    let walker = world.put("character", [6.0, 0.9, 2.0]);
    world.enqueue_routed(ME, walker, RoutedAction::Goto(Vec2::new(-10.0, 5.0).into())).unwrap();
    world.run(32);
    world.place(ME, walker, Vec3::new(-10.0, 0.9, -5.0)).unwrap();
    assert!(finish(&mut world, walker).unwrap() < 34.5);
}

/// NAV-4
#[test]
fn one_askers_short_search_over_new_ground_goes_ahead_of_its_long_ones() {
    let nodes = vec![boxes([
        [[-300.0, -1.0, -300.0], [300.0, 0.0, 300.0]],
        [[-301.0, 0.0, 9.0], [301.0, 2.0, 10.0]],
    ])];
    let map = Some(Map { scene: Scene { nodes }.into(), spawn_points: Vec::new() });
    let mut world =
        World::new(Catalog { map, ..catalog() }, Limits::default(), Settings::default());
    let hopeless: Vec<_> = (0..3)
        .map(|_| world.find_route(FARM, Vec3::ZERO, Vec2::new(0.0, 60.0).into(), PERSON).unwrap())
        .collect();
    world.run(8);
    answer(&mut world, Vec3::new(256.0, 0.0, -256.0), Vec2::new(250.0, -250.0), PERSON).unwrap();
    assert!(
        world.tick() < 8 + 16 && hopeless.iter().all(|it| it.answer().is_none()),
        "{}",
        world.tick()
    );
}

fn approach(world: &mut World, walker: EntityId, thing: EntityId) -> Result<f32, String> {
    let target = Target::Key(world.key_of(thing).unwrap());
    world.enqueue_routed(ME, walker, RoutedAction::Approach(target)).unwrap();
    finish(world, walker)
}

/// NAV-1, NAV-2
#[test]
fn a_walk_to_a_thing_ends_beside_it_and_never_at_a_wall_or_where_it_used_to_be() {
    let mut world = world_of(&wall(0.0, 0.0, 2.0, 0.05));
    let walker = world.put("character", [0.0, 0.9, -15.0]);
    let fence = world.block(cuboid(30.0, 1.0, 0.2), [10.0, 0.5, -8.0]);
    approach(&mut world, walker, fence).unwrap();
    assert!(world.at(walker).distance(Vec3::new(0.0, 0.9, -8.0)) < 1.4, "{}", world.at(walker));
    let behind_the_wall = world.put("block", [0.0, 0.5, 0.6]);
    assert_eq!(approach(&mut world, walker, behind_the_wall).unwrap_err(), "no way there");

    for ticks in 20..32 {
        let pig = world.put("pig", [0.0, 0.5, -12.0]);
        world.place(ME, walker, Vec3::new(0.0, 0.9, -15.0)).unwrap();
        let target = Target::Key(world.key_of(pig).unwrap());
        world.enqueue_routed(ME, walker, RoutedAction::Approach(target)).unwrap();
        if !world.run(ticks).iter().any(|it| matches!(it, Event::ActionEnded { .. })) {
            world.place(ME, pig, Vec3::new(0.0, 0.5, 9.0)).unwrap();
            assert_eq!(finish(&mut world, walker).unwrap_err(), "no way there", "after {ticks}");
        }
    }
}

/// NAV-2
#[test]
fn a_walker_on_the_wrong_floor_has_not_arrived_and_a_chaser_that_is_moved_sets_off_again() {
    let mut world = footbridge();
    let walker = world.put("character", [5.0, 0.9, 0.0]);
    world.enqueue_routed(ME, walker, RoutedAction::Goto(Vec3::new(9.0, 0.0, 0.0).into())).unwrap();
    world.run(16);
    world.place(ME, walker, Vec3::new(6.0, 3.9, 0.0)).unwrap();
    finish(&mut world, walker).unwrap();
    assert_near(world.at(walker), [9.0, 0.9, 0.0]);

    let block = world.put("block", [9.0, 0.5, 5.0]);
    let (target, offset, frame) =
        (Target::Key(world.key_of(block).unwrap()), Vec3::ZERO, Frame::World);
    world.enqueue_routed(ME, walker, RoutedAction::Chase { target, offset, frame }).unwrap();
    world.run(128);
    world.place(ME, walker, Vec3::new(9.0, 0.9, 15.0)).unwrap();
    world.run(256);
    assert!(world.at(walker).distance(world.at(block)) < 2.0, "{}", world.at(walker));
}

/// NAV-2
#[test]
fn a_walker_that_gets_nowhere_is_stuck_even_while_the_ground_beside_it_keeps_changing() {
    let mut world = world();
    let (mill, walker) =
        (world.put("block", [5.0, 0.5, 3.0]), world.put("character", [0.0, 0.9, 0.0]));
    world.enqueue_routed(ME, walker, RoutedAction::Goto(Vec2::new(20.0, 0.0).into())).unwrap();
    let events = (0..128).flat_map(|tick| {
        world.place(ME, mill, Vec3::new(5.0, 0.5, 3.0 + (tick % 9) as f32 / 10.0)).unwrap();
        world.place(ME, walker, Vec3::new(0.0, 0.9, 0.0)).unwrap();
        world.run(1)
    });
    assert_eq!(
        events
            .filter(|it| matches!(
                it,
                Event::ActionEnded { outcome: Outcome::Failed(Failure::Stuck), .. }
            ))
            .count(),
        1
    );
}

/// NAV-3
#[test]
fn units_of_every_kind_end_apart_and_on_the_targets_side_of_a_wall() {
    for (name, y) in [("pig", 0.5), ("block", 0.5), ("zone", 0.5), ("apple", 0.1)] {
        let mut world = world_of(&wall(8.0, 11.0, 2.0, 0.1));
        let things: Vec<_> =
            (0..12).map(|n| world.put(name, [n as f32 * 2.0 - 20.0, y, -6.0])).collect();
        let units: Vec<_> =
            things.iter().map(|&it| world.register_unit(FARM, it, 8.0).unwrap()).collect();
        world.route_units(FARM, units, Vec2::new(0.0, 1.2).into()).unwrap();
        let arrivals = world.run(64 * 8).into_iter().map(|event| match event {
            Event::OrdersEnded { arrived, .. } => arrived.len(),
            _ => 0,
        });
        assert_eq!(arrivals.sum::<usize>(), 12, "{name}");
        let places: Vec<_> = things.iter().map(|&it| world.at(it)).collect();
        for (n, at) in places.iter().enumerate() {
            assert!(at.z > 0.1 && at.length() < 7.0 && (at.y - y).abs() < 0.01, "{name} at {at}");
            assert!(
                places[..n].iter().all(|other| other.distance(*at) > 2.0 * y),
                "{name}: {places:?}"
            );
        }
    }
}
