use std::sync::Arc;

use roost_world::*;

use crate::stage::*;

fn write(
    world: &mut World,
    caller: Caller,
    id: EntityId,
    row: &str,
    fields: &[(&str, Value)],
) -> Result<(), u32> {
    let row = world.resolve_component(row).unwrap();
    let mut numbered = |(path, value): &(&str, Value)| {
        (world.resolve_field(FARM, row, path).unwrap(), value.clone())
    };
    let fields: Vec<_> = fields.iter().map(&mut numbered).collect();
    world.set_component(caller, id, row, fields).map_err(|refusal| refusal.code())
}

/// OWN-1, OWN-2, OWN-3, OWN-5, OUR-12
#[test]
fn reach_follows_spawner_declarer_standing_and_role() {
    let mut world = world();
    let origin = SpawnPoint { position: Vec3::ZERO, yaw: 0.0 };
    let thing = world.spawn(Caller::of(OTHER), "a:farm/archetype/marker", origin).unwrap();
    let game = Caller::of(GAME);
    assert!(world.place(ME, thing, Vec3::X).is_ok() && world.pose(game, thing).is_ok());
    assert!(world.place(game, thing, Vec3::X).unwrap_err().to_string().contains("owner:a:other"));
    assert_eq!(world.despawn(ME, thing).unwrap_err().kind(), RefusalKind::Reach);
    world.despawn(game, thing).unwrap();
    assert_eq!(world.pose(ME, thing).unwrap_err().kind(), RefusalKind::Gone);

    let (ada, body) = world.player_at("ada", [0.0; 3]);
    let handling = Caller { standing: Some((ada, 0)), ..ME };
    world.run(16);
    assert!(world.pose(handling, body).is_ok() && world.pose(ME, body).is_err());
    world.run(1);
    assert!(world.pose(handling, body).is_err() && world.place(game, body, Vec3::Y).is_ok());
    assert!(world.despawn(game, body).is_err());
}

/// CMP-4, CMP-7, THG-4, OUR-10
#[test]
fn a_bad_write_changes_nothing_and_an_idle_one_reports_nothing() {
    let mut world = world();
    let thing = world.put("marker", [0.0; 3]);
    assert_eq!(world.take_changes().changed, [thing]);
    let (before, good) = (world.state_hash(), ("translation", Value::Vec3(Vec3::X)));
    for bad in [
        good.clone(),
        ("translation.x", Value::Number(1.0)),
        ("scale", Value::Number(1.0)),
        ("scale", Value::Vec3(Vec3::splat(1e30))),
        ("rotation", Value::Quat(Quat::from_array([0.0; 4]))),
        ("rotation", Value::Quat(Quat::NAN)),
    ] {
        assert_eq!(write(&mut world, ME, thing, "transform", &[good.clone(), bad]), Err(100));
    }
    let poses = [(thing, Vec3::X, None), (EntityId::from_token(u64::MAX), Vec3::X, None)];
    assert!(world.set_poses(ME, poses.into_iter()).is_err());
    world.place(ME, thing, Vec3::ZERO).unwrap();
    assert_eq!((world.state_hash(), world.take_changes()), (before, Changes::default()));
}

/// CMP-5, CMP-8
#[test]
fn a_label_belongs_to_its_writer_until_it_is_reset() {
    let mut world = world();
    let (ada, body) = world.player_at("ada", [0.0; 3]);
    let (first, second) = (Caller::of(GAME), Caller { standing: Some((ada, 0)), ..ME });
    let mut label = |caller, text: &str| {
        write(&mut world, caller, body, "label", &[("text", Value::Text(text.into()))])
    };
    assert_eq!(
        [" \u{200b}", "a\nb", &"x".repeat(257)].map(|text| label(first, text)),
        [Err(100); 3]
    );
    assert_eq!([label(first, "red"), label(second, "blue")], [Ok(()), Err(100)]);
    assert_eq!([label(second, ""), label(second, "blue")], [Ok(()), Ok(())]);
}

/// ENT-4, ENT-5
#[test]
fn find_matches_whole_segments_of_the_callers_ids() {
    let mut world = world();
    let things = ["gate", "gate/1", "gate:1", "gate-1"].map(|id| {
        let thing = world.put("marker", [0.0; 3]);
        world.set_id(ME, thing, id).unwrap();
        thing
    });
    assert_eq!(world.find(ME, "gate"), things[..3]);
    assert_eq!(world.find(ME, "gate/"), [things[1]]);
    assert_eq!(world.find(Caller::of(OTHER), ""), []);
    assert!(world.set_id(ME, things[0], "gate-1").is_err());
}

/// ENT-6, ARC-4
#[test]
fn a_collider_follows_the_parts_of_its_scene() {
    let mut world = world();
    let leaf = quad("leaf", [[-1., 0., 0.], [1., 0., 0.], [1., 2., 0.], [-1., 2., 0.]]);
    let nodes = vec![
        Node { name: None, meshes: Vec::new(), ..leaf.clone() },
        Node { parent: Some(0), ..leaf },
    ];
    let look = Look::Scene(Arc::new(Scene { nodes }));
    world.add_archetype(Archetype {
        look,
        ..archetype("gate", cuboid(1.0, 1.0, 1.0), Some(Kind::Block))
    });
    let gate = world.put("gate", [0.0, 0.0, -3.0]);
    let blocks = |world: &World, y| world.raycast(ME, Vec3::Y * y, Vec3::NEG_Z, 9.0).is_some();
    assert!(blocks(&world, 1.0) && world.part(gate, "hinge").is_err());
    let leaf = world.part(gate, "leaf").unwrap();
    world.place(ME, leaf, Vec3::Y * 5.0).unwrap();
    assert!(!blocks(&world, 1.0) && blocks(&world, 6.0));
    world.despawn(ME, leaf).unwrap();
    assert!(!blocks(&world, 6.0) && !world.is_alive(leaf));
    world.despawn(ME, gate).unwrap();
    world.run(1);
}

/// OUR-11, THG-5, LIF-10
#[test]
fn quotas_bind_the_spawner_and_clearing_a_mod_frees_them() {
    let mut limits = Limits::default();
    limits.mobiles_per_mod = 1;
    let mut world = World::new(catalog(), limits, Settings::default());
    let at = SpawnPoint { position: Vec3::Y, yaw: 0.0 };
    let mut spawn = |by| {
        world.spawn(Caller::of(by), "a:farm/archetype/pig", at).map(drop).map_err(|it| it.kind())
    };
    assert_eq!([OTHER, OTHER, FARM].map(&mut spawn), [Ok(()), Err(RefusalKind::Quota), Ok(())]);
    world.start_timer(OTHER, 3, true).unwrap();
    let fired =
        |events: Vec<Event>| events.iter().filter(|it| matches!(it, Event::Timer { .. })).count();
    assert_eq!(fired(world.run(10)), 3);
    let mut clearing = world.begin_clearing(OTHER);
    assert!(world.clear_some(&mut clearing, None));
    assert_eq!((fired(world.run(10)), world.usage(OTHER)), (0, Usage::default()));
}
