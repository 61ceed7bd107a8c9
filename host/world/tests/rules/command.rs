use proptest::prelude::*;
use roost_world::*;

use crate::stage::*;

/// CMD-1, CMD-3, CMD-7, CMD-10
#[test]
fn a_squad_skips_the_dead_waits_while_disabled_and_reports_the_stuck() {
    let mut world = world();
    world.block(cuboid(1.0, 3.0, 20.0), [3.0, 1.5, 0.0]);
    let things = ["marker", "pig", "marker"].map(|name| world.put(name, [0.0, 0.5, 0.0]));
    let units = things.map(|thing| world.register_unit(FARM, thing, 4.0).unwrap());
    assert!(world.register_unit(OTHER, things[0], 4.0).is_err());
    world.despawn(ME, things[2]).unwrap();
    assert_eq!(world.move_units(FARM, units, Vec2::X * 6.0), Ok(vec![units[2]]));
    world.set_command_enabled(FARM, false);
    world.run(128);
    assert_eq!((world.at(things[0]).x, world.unit_count(FARM)), (0.0, 2));
    world.set_command_enabled(FARM, true);
    let (mut all_arrived, mut all_stuck) = (Vec::new(), Vec::new());
    for event in world.run(128) {
        if let Event::OrdersEnded { arrived, stuck, .. } = event {
            all_arrived.extend(arrived);
            all_stuck.extend(stuck);
        }
    }
    assert_eq!((all_arrived, all_stuck), (vec![units[0]], vec![units[1]]));
}

proptest! {
    #![proptest_config(seeded())]

    /// CMD-4, CMD-5
    #[test]
    fn a_unit_never_overshoots_and_arrives_when_predicted(
        name in prop::sample::select(vec!["marker", "pig"]),
        x in -20f32..20., z in -20f32..20., speed in 1f32..50., threshold in 0f32..1.,
    ) {
        let (target, step) = (Vec2::new(x, z), speed / 64.0);
        let steps = (target.length() / step).min((target.length() - threshold) / step + 1.0);
        prop_assume!((steps - steps.round()).abs() > 0.05);
        let mut world = world();
        let thing = world.put(name, [0.0, 0.5, 0.0]);
        let unit = world.register_unit(FARM, thing, speed).unwrap();
        world.set_arrive_threshold(FARM, threshold).unwrap();
        world.move_units(FARM, [unit], target).unwrap();
        for _ in 0..steps.ceil().max(1.0) as u32 {
            prop_assert_eq!(world.unit_order(FARM, unit), Some(target));
            world.run(1);
            prop_assert!(world.at(thing).with_y(0.0).length() <= target.length() + 1e-4);
        }
        prop_assert_eq!((world.at(thing), world.unit_order(FARM, unit)), (Vec3::new(x, 0.5, z), None));
    }
}

/// OUR-11
#[test]
fn units_over_their_share_of_the_step_take_turns() {
    let mut limits = Limits::default();
    limits.physics_work_us = 1;
    let mut world = World::new(catalog(), limits, Settings::default());
    let things: Vec<_> = (0..100).map(|_| world.put("marker", [0.0; 3])).collect();
    let units: Vec<_> =
        things.iter().map(|&it| world.register_unit(FARM, it, 64.0).unwrap()).collect();
    world.move_units(FARM, units, Vec2::X * 64.0).unwrap();
    world.run(10);
    assert!(things.iter().all(|&thing| world.at(thing).x == 5.0));
}
