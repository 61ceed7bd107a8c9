//! Falling off the map, `unstuck` and clear lines, as players and mods meet them.

use roost_host::content::{Content, Options};
use roost_tests::assets::Node;
use roost_tests::{Mod, Stage};

use crate::kit::kit;

/// Ten metres square, with a wall from x = 1 to 1.2.
fn island(keys: &str) -> Mod {
    let nodes = [
        Node::cuboid("col_ground", [0.0, -0.5, 0.0], [10.0, 1.0, 10.0]),
        Node::cuboid("col_wall", [1.1, 2.0, -3.0], [0.2, 4.0, 4.0]),
    ];
    Mod::map(nodes, &format!("spawn_points = [{{ position = [-2, 1, 0] }}]\n{keys}"))
}

fn with_lookout(keys: &str) -> Stage {
    Stage::of([island(keys), kit("a"), Mod::guest("t:lookout")])
}

/// GND-5, GND-8
#[test]
fn mods_hear_of_every_player_who_falls_and_of_their_own_things() {
    with_lookout("floor = -8").play(
        "
        join ada
        wait 2
        spawn t:lookout/archetype/gull 20 0 0 as gull
        spawn t:a/archetype/pig 20 0 0 as pig
        wait 2s
        see Fell t:lookout/archetype/gull None at -8
        never Fell t:a/archetype/pig
        as ada go -20 0
        wait 6s
        see Fell character Some(1) at -8
        see You fell off the map
        at ada ~-2 ~0.9 ~0
        ",
    );
}

/// GND-5
#[test]
fn a_floor_that_would_swallow_arrivals_is_refused() {
    for (floor, problem) in [("2", "above a spawn point"), ("nan", "not finite")] {
        let stage = Stage::of([island(&format!("floor = {floor}"))]);
        let found = match Content::load(stage.path(), &Options::default()) {
            Ok(content) => content.problems.iter().map(ToString::to_string).collect(),
            Err(error) => error.to_string(),
        };
        assert!(found.contains(problem), "{found}");
    }
}

/// GND-4, GND-8
#[test]
fn unstuck_returns_a_player_and_then_has_them_wait() {
    with_lookout("").limits("unstuck_cooldown_ms = 3000").play(
        "
        join ada
        wait 2
        place ada 4 0.9 4
        as ada UNSTUCK
        wait 1s
        see Unstuck character Some(1) at 1
        at ada ~-2 ~0.9 ~0
        place ada 4 0.9 4
        as ada language es
        as ada unstuck
        see Podrás usar `unstuck` de nuevo en 2 s
        at ada ~4 ~0.9 ~4
        wait 2s
        as ada unstuck
        wait 1s
        at ada ~-2 ~0.9 ~0
        as ada help unstuck
        see unstuck - volver
        ",
    );
}

/// GND-4
#[test]
fn a_mods_own_unstuck_wins() {
    Stage::of([island(""), Mod::guest("t:lookout").setting("jailer = true")]).play(
        "
        join ada
        wait 2
        place ada 4 0.9 4
        as ada unstuck
        wait 1s
        see no way out
        at ada ~4 ~0.9 ~4
        as ada help unstuck
        see unstuck - plead
        never return to a spawn point
        ",
    );
}

/// GND-6
#[test]
fn a_player_is_told_that_a_wall_is_in_the_way() {
    Stage::of([island("")]).play(
        "
        join ada
        join bob
        wait 2
        place ada 0 0.9 -3
        place bob 2 0.9 -3
        as ada hit bob
        wait 2
        see Failed `hit bob`: something is in the way
        ",
    );
}
