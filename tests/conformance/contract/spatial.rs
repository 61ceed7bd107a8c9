//! Rays and overlaps.

use roost_tests::Stage;

use crate::kit::{ADA, alone, kit, pair};

/// SPA-1
#[test]
fn a_ray_passes_bodies_and_zones_and_stops_at_the_nearest_collider() {
    let a = kit("a").cuboid("ghost", [1.0; 3], "interact = true; solid = false");
    Stage::of([a]).play(ADA).play(
        "
        a: spawn pad 3 1 0; spawn button 12 1 0; near = spawn button 8 1 0; set-id near near
        a: raycast -5 1 0 1 0 0 50 => near at 7.5 1 0 normal -1 0 0 distance 12.5
        a: raycast -5 1 0 1 0 0 12 => none
        a: spawn ghost 6 1 0; raycast -5 1 0 1 0 0 50 => ok; none at 5.5 1 0 *
        ",
    );
}

/// SPA-2, OWN-10
#[test]
fn a_ray_is_normalised_and_names_only_what_the_caller_has_named() {
    pair().play(
        "
        a: c = spawn button 5 1 0; set-id c mine
        a: raycast 0 1 0 250 0 0 5; raycast 0 1 0 0.001 0 0 5 => c at * distance 4.5; c at * distance 4.5
        b: raycast 0 1 0 1 0 0 5 => none at 4.5 1 0 *
        a: raycast 0 1 0 0 0 0 9; raycast 0 1 0 NaN 0 0 9; raycast 0 1 0 inf 0 0 9 => none; none; none
        a: raycast NaN 1 0 1 0 0 9; raycast 0 1 0 1 0 0 NaN; raycast 0 1 0 1 0 0 -1 => none; none; none
        ",
    );
}

/// SPA-3, CON-4
#[test]
fn an_overlap_lists_players_colliders_zones_and_the_map_once_each() {
    Stage::of([crate::kit::with_door("interact = true"), kit("b")]).play(ADA).play(
        "
        a: d = spawn door 0 0 3; set-id d front; spawn pad 0 1 -3; spawn crate 0 1 0
        b: overlaps box 20 20 20 at 0 0 0 => [entity(), entity(t:a/entity/front), map, player(1)]
        ",
    );
}

/// SPA-3, OUR-10
#[test]
fn each_query_shape_has_its_documented_size_and_a_bad_one_finds_nothing() {
    let mut game = alone().play("a: spawn button 0 20 0");
    // The button's top is at 20.5, and its side at x = 0.5.
    for (shape, touching, clear) in [
        ("box 2 4 2", "0 22.4 0", "0 22.6 0"),
        ("sphere 2", "2.4 20 0", "2.6 20 0"),
        ("capsule 1 4", "0 23.4 0", "0 23.6 0"),
        ("cylinder 1 4", "0 22.4 0", "0 22.6 0"),
        ("cylinder 1 4", "2.4 20 0 0 0 0.7071 0.7071", "2.4 20 0"),
    ] {
        game.play(&format!(
            "a: overlaps {shape} at {touching}; overlaps {shape} at {clear} => [entity()]; []"
        ));
    }
    for bad in
        ["sphere -1", "sphere NaN", "sphere 1e30", "box 1 -1 1", "capsule inf 1", "cylinder 1 NaN"]
    {
        game.play(&format!("a: overlaps {bad} at 0 20 0 => []"));
    }
    game.play("a: overlaps sphere 1 at NaN 20 0; overlaps sphere 1 at 0 20 0 0 0 0 0 => []; []");
}
