//! The gamemode, spawning and maps.

use roost_tests::assets::Node;
use roost_tests::{Mod, Stage};

use crate::kit::{alone, kit};

fn floor() -> Node {
    Node::cuboid("col_floor", [0.0, 1.5, 0.0], [40.0, 1.0, 40.0])
}

/// GM-1, GM-3, ERR-1
#[test]
fn the_configured_candidate_holds_the_role_and_the_others_are_not_loaded() {
    let mods = [kit("gm").gamemode(), kit("loser").gamemode(), kit("b")];
    Stage::of(mods).config("[session]\ngamemode = 't:gm'").play(
        "
        never t:loser init
        gm: disable-auto; enable-auto
        b: disable-auto; enable-auto => error 1 *t:gm*; error 1 *t:gm*
        ",
    );
    alone().play("a: disable-auto => error 1 *no gamemode*");
}

/// GM-2, GM-3
#[test]
fn auto_spawn_gives_a_body_before_on_join_and_its_switch_affects_later_arrivals() {
    Stage::of([kit("gm").gamemode().hooks("on_join").on("join", "things archetype body")]).play(
        "
        join ada
        see join = character
        gm: disable-auto; body-of 1
        join bob
        then join = error 100
        gm: enable-auto; body-of 2 => ok; error 100 *
        join bot rex
        then join = character
        ",
    );
}

/// GM-4, OUR-6
#[test]
fn auto_spawn_takes_over_while_the_gamemode_is_down() {
    let mut game =
        Stage::of([kit("gm").gamemode().on("init", "disable-auto"), kit("b")]).troubled().play(
            "
        join ada
        b: body-of 1 => error 100 *
        gm& hoard 200
        wait 2
        see t:gm: quarantined
        join bob
        b: body-of 2; body-of 1
        enable gm
        wait 4
        join cy
        b: body-of 3 => error 100 *
        ",
        );
    // The stand-ins go once they are not needed, since no mod could remove them.
    game.play(
        "gm: own = spawn character 0 0.9 0; control 1 own; it = body-of 2; release it\nleave bob",
    );
    assert_eq!(game.session.world(|world| world.entity_count()), 1);
}

/// GM-2
#[test]
fn with_no_save_someone_who_comes_back_is_at_a_spawn_point_again() {
    alone().play("join ada\nplace ada 20 0.9 20\nwait 2\nleave ada\njoin ada\nat ada 0 * 0");
}

/// GM-2, MAP-1, MAP-3
#[test]
fn arrivals_appear_at_the_maps_points_which_mods_read_in_radians() {
    let points =
        "spawn_points = [{ position = [8, 3, 0], yaw = 90 }, { position = [-8, 3, 0], yaw = 0 }]";
    let mut game = alone()
        .with(Mod::map([floor()], points))
        .play("a: spawn-points => [8 3 0 yaw 1.57, -8 3 0 yaw 0]");
    let mut places = std::collections::BTreeSet::new();
    for bot in 0..24 {
        game.play(&format!("join bot b{bot}"));
        places.insert(game.session.position_of(&format!("b{bot}")).unwrap()[0].round() as i32);
    }
    assert_eq!(Vec::from_iter(places), [-8, 8]);
}

/// MAP-2, MAP-3, MAP-4
#[test]
fn only_col_nodes_of_a_map_collide_and_they_are_there_in_init() {
    let nodes = [floor(), Node::cuboid("roof", [0.0, 4.0, 0.0], [40.0, 0.2, 40.0])];
    Stage::of([kit("a").on("init", "raycast 0 9 0 0 -1 0 50"), Mod::map(nodes, "")]).play(
        "
        see init = none at 0 2 0 normal 0 1 0 distance 7
        a: spawn-points => [0 5 0 yaw 0]
        a: raycast 30 9 0 0 -1 0 50 => none
        join ada
        wait 2s
        at ada 0 ~2.9 0
        ",
    );
}

/// MAP-4, OUR-7, DEP-4
#[test]
fn a_need_for_the_built_in_map_and_gamemode_is_met_by_flat_ground_and_auto_spawn() {
    let needs = "[needs]\n'ironlark:badgrass' = '*'\n'ironlark:freeroam' = '*'";
    Stage::of([kit("a").manifest(needs)]).play(
        "
        see warn: *ironlark:badgrass
        a: raycast 900 9 -900 0 -1 0 50 => none at 900 0 -900 normal 0 1 0 distance 9
        join ada
        a: body-of 1
        ",
    );
}
