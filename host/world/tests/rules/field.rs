use proptest::prelude::*;
use roost_world::*;

use crate::stage::*;

/// A card on a block at the origin, and a pig two metres ahead of it.
fn rig(world: &mut World) -> (CardId, EntityId) {
    let computer = world.put("marker", [0.0, 0.5, 0.0]);
    (world.mount_card(ME, computer).unwrap(), world.put("pig", [0.0, 0.5, -2.0]))
}

fn pulled(world: &mut World, card: CardId) -> Vec<String> {
    std::iter::from_fn(|| world.field_pull(card)).map(|event| event.to_string()).collect()
}

/// FLD-4, FLD-6, FLD-11, FLD-14
#[test]
fn each_refusal_has_its_text() {
    let mut world = world();
    let ((card, _), (rival, _)) = (rig(&mut world), rig(&mut world));
    let far = world.put("pig", [0.0, 0.5, 30.0]);
    let far = format!("capture {}", world.key_of(far).unwrap());
    world.player_at("ada", [5.0, 0.9, 0.0]);
    let mut write =
        |card, line: &str| world.field_write(card, line).map_err(|error| error.to_string());
    assert_eq!(write(card, "move 1").unwrap_err(), "holding nothing");
    assert_eq!(write(card, "capture self").unwrap_err(), "no robot to hold");
    assert_eq!(write(card, "capture 9").unwrap_err(), "nothing there");
    assert_eq!(
        write(card, &format!("capture {}", Key::nil())).unwrap_err(),
        "nothing with that id here"
    );
    assert_eq!(write(card, &far).unwrap_err(), "too far");
    assert!(write(card, "capture 0 -5").unwrap_err().contains("over = \"players\""));
    assert!(write(card, "move 1 2 3 4").unwrap_err().contains("`move F [R [U]]`"));
    assert_eq!(write(card, " Capture  2 ").unwrap().as_deref(), Some("a:farm/archetype/pig"));
    assert_eq!(write(card, "capture 9").unwrap_err(), "already holding something");
    assert_eq!(write(rival, "capture 2").unwrap_err(), "another field holds it");
    assert_eq!(write(card, "move 15").unwrap_err(), "too far");
    assert!(write(card, "move nan").unwrap_err().contains("finite"));
    assert_eq!(world.field_get(card).to_string(), "holding a:farm/archetype/pig 2.0 0.0 0.0");
}

/// FLD-5, FLD-7, FLD-8
#[test]
fn a_ceiling_ends_the_move_but_not_the_hold() {
    let mut world = world();
    let (card, pig) = rig(&mut world);
    world.put("block", [0.0, 3.5, -2.0]);
    world.field_write(card, "capture 2").unwrap();
    world.field_write(card, "move 0 0 5").unwrap();
    world.run(128);
    assert_eq!(pulled(&mut world, card), ["blocked a:farm/archetype/block is in the way"]);
    assert_near(world.at(pig), [0.0, 2.5, -2.0]);
    assert!(
        world.place(ME, pig, Vec3::ZERO).is_err() && world.enqueue(ME, pig, Action::Jump).is_err()
    );
    world.field_release(card);
    world.run(64);
    assert_near(world.at(pig), [0.0, 0.5, -2.0]);
}

/// FLD-6, FLD-9
#[test]
fn a_robot_flies_beyond_the_range_and_loses_itself_with_the_power() {
    let mut world = world();
    let robot = world.put("pig", [0.0, 0.5, 0.0]);
    let card = world.mount_card(ME, robot).unwrap();
    world.field_write(card, "capture self").unwrap();
    world.field_write(card, "move 0 30 40").unwrap();
    world.run(320);
    assert_near(world.at(robot), [30.0, 40.5, 0.0]);
    world.field_set_power(card, false);
    assert_eq!(pulled(&mut world, card), ["arrived", "lost no power"]);
}

fn any_load() -> impl Strategy<Value = Shape> {
    prop::sample::select(vec![
        cuboid(1.0, 1.0, 1.0),
        Shape::Sphere { radius: 0.5 },
        Shape::Capsule { radius: 0.3, length: 0.4 },
        Shape::Cylinder { radius: 0.4, height: 1.0 },
    ])
}

fn any_offset() -> impl Strategy<Value = Offset> {
    (-6f32..6., -6f32..6., -3f32..3.).prop_map(|(forward, right, up)| Offset { forward, right, up })
}

proptest! {
    #![proptest_config(seeded())]

    /// FLD-6
    #[test]
    fn a_load_never_ends_inside_or_beyond_a_solid(
        shape in any_load(), thickness in 0.001f32..1., yaw in -0.6f32..0.6,
        rate in prop::sample::select(vec![10, 64]), moves in prop::collection::vec(any_offset(), 1..6),
    ) {
        let mut world = world_at(rate);
        let (card, pig) = rig(&mut world);
        world.despawn(ME, pig).unwrap();
        world.add_archetype(archetype("load", shape, Some(Kind::Creature)));
        let load = world.put("load", [0.0, 0.5, -2.0]);
        let wall = world.block(cuboid(60.0, 60.0, thickness), [0.0, 0.0, -4.5]);
        let (centre, turn) = (world.at(wall), Quat::from_rotation_y(yaw));
        world.set_poses(ME, [(wall, centre, Some(turn))].into_iter()).unwrap();
        world.set_id(ME, wall, "wall").unwrap();
        world.field_write(card, "capture 2").unwrap();
        for by in moves {
            _ = world.field_move(card, by);
            world.run(rate);
            let at = world.at(load);
            prop_assert!((at - centre).dot(turn * Vec3::Z) > 0.0 && at.y >= 0.499, "{at}");
            let wall = PhysicsObject::Entity("a:farm/entity/wall".into());
            prop_assert!(!world.intersections(shape, at, Quat::IDENTITY).contains(&wall), "{at}");
        }
    }

    /// FLD-6
    #[test]
    fn a_load_slides_over_the_floor_that_it_rested_on(shape in any_load(), by in any_offset(), rate in 10u32..65) {
        let mut world = world_at(rate);
        world.block(cuboid(60.0, 2.0, 60.0), [3.0, 1.0, 1.0]);
        world.add_archetype(archetype("load", shape, Some(Kind::Creature)));
        let robot = world.put("load", [0.0, 3.0, 0.0]);
        world.run(rate);
        let card = world.mount_card(ME, robot).unwrap();
        world.field_write(card, "capture self").unwrap();
        world.field_move(card, Offset { up: 0.0, ..by }).unwrap();
        world.run(rate);
        prop_assert_eq!(pulled(&mut world, card), ["arrived"]);
    }

    /// FLD-7
    #[test]
    fn every_move_gets_exactly_one_end(program in prop::collection::vec((0..5, any_offset(), 0..20u32), 1..30)) {
        let mut world = world();
        let (card, pig) = rig(&mut world);
        let (key, mut moves) = (world.key_of(pig).unwrap(), 0);
        for (choice, by, ticks) in program {
            match choice {
                0 => world.field_release(card),
                1 => _ = world.field_capture(card, FieldTarget::Id(key)),
                _ => moves += usize::from(world.field_move(card, by).is_ok()),
            }
            world.run(ticks);
        }
        world.run(64);
        prop_assert_eq!(pulled(&mut world, card).len(), moves);
    }

    /// FLD-2
    #[test]
    fn a_program_gives_the_same_result_at_any_yaw(yaw in -7f32..7., by in any_offset()) {
        let results = [0.0, yaw].map(|yaw| {
            let mut world = world();
            let mut put = |name, at: Vec3| {
                let position = Quat::from_rotation_y(yaw) * at;
                world.spawn(ME, name, SpawnPoint { position, yaw }).unwrap()
            };
            let computer = put("marker", Vec3::Y * 0.5);
            put("pig", Vec3::new(-1.0, 0.5, -2.0));
            put("block", Vec3::new(-1.0, 1.0, -4.0));
            let card = world.mount_card(ME, computer).unwrap();
            world.field_write(card, "capture 2 1").unwrap();
            world.field_move(card, by).unwrap();
            world.run(64);
            let at = world.field_scan(card, None).unwrap()[0].at;
            (pulled(&mut world, card), Vec3::new(at.forward, at.right, at.up))
        });
        prop_assert_eq!(&results[0].0, &results[1].0);
        prop_assert!(results[0].1.abs_diff_eq(results[1].1, 0.01), "{results:?}");
    }
}

/// OUR-11, FLD-7
#[test]
fn loads_over_their_share_of_the_step_take_turns_and_all_arrive() {
    let mut limits = Limits::default();
    limits.physics_work_us = 10;
    let mut world = World::new(catalog(), limits, Settings::default());
    let robots: Vec<_> = (0..200).map(|x| world.put("pig", [x as f32, 0.5, 0.0])).collect();
    let cards: Vec<_> = robots.iter().map(|&robot| world.mount_card(ME, robot).unwrap()).collect();
    for &card in &cards {
        world.field_write(card, "capture self").unwrap();
        world.field_write(card, "move 0 0 2").unwrap();
    }
    world.run(20);
    assert!(robots.iter().all(|&robot| (0.6..2.0).contains(&world.at(robot).y)));
    world.run(200);
    assert!(cards.iter().all(|&card| pulled(&mut world, card) == ["arrived"]));
}
