//! Spawning, naming, finding and taking apart.

use roost_tests::Stage;

use crate::kit::{ADA, alone, kit, pair, with_door};

/// ENT-2, OWN-10, OUR-10
#[test]
fn spawn_takes_a_bare_name_a_full_name_or_character_and_keeps_the_pose() {
    Stage::of([kit("a"), kit("b").cuboid("character", [1.0; 3], "")]).play(
        "
        a: c = spawn crate 1.25 -7 3 90; get c transform translation rotation => ok; 1.25 -7 3, 0 0.71 0 0.71
        a: d = spawn t:b/archetype/crate 0 0 0; things archetype d => ok; t:b/archetype/crate
        a: e = spawn character 0 5 0; things archetype e => ok; character
        b: e = spawn character 0 5 0; things archetype e => ok; t:b/archetype/character
        a: spawn t:b/archetype/dragon 0 0 0 => error 100 *
        a: spawn t:b/signal/crate 0 0 0 => error 100 *
        a: spawn crate NaN 0 0; spawn crate 0 inf 0; spawn crate 0 0 0 NaN => error 100 *; error 100 *; error 100 *
        a: spawn crate 100001 0 0 => error 100 *
        a: things instances => [crate c]
        ",
    );
}

/// ENT-1
#[test]
fn yaw_zero_faces_minus_z_and_a_quarter_turn_faces_minus_x() {
    alone().play(
        "
        a: p = spawn pig 0 0.5 0 45; act p face 0 -9
        wait 1s
        a: get p transform rotation => 0 0 0 1
        a: act p face -9 0
        wait 1s
        a: get p transform rotation => 0 0.71 0 0.71
        ",
    );
}

/// ENT-3
#[test]
fn an_entity_outlives_its_handle_and_a_handle_its_entity() {
    Stage::of([with_door("")]).play(
        "
        a: d = spawn door 0 0 0; set-id d gate; drop d
        a: d = by-id gate; left = part d frame/left => ok; ok
        a: despawn d; spawn door 0 0 0
        a: pos d; put d 1 1 1; pos left => error 100 *; error 100 *; error 100 *
        a: set-id d again; part d frame; release d => error 100 *; error 100 *; error 100 *
        a: despawn-handle d => error 100 *
        a: by-id gate => none
        ",
    );
}

/// ENT-3, OWN-8
#[test]
fn despawn_uses_up_the_handle_even_when_it_is_refused() {
    let mut game = pair().play("a: c = spawn crate 0 0 0\nshare c a b\nb: count init");
    let before = game.status("t:b").handles;
    game.play("b: despawn-handle c => error 100 *\na: pos c => 0 0 0");
    assert_eq!(game.status("t:b").handles, before - 1);
}

/// ENT-3, ENT-4, OWN-9
#[test]
fn ids_are_each_mods_own_and_go_with_the_entity() {
    pair().play(
        "
        a: c = spawn t:b/archetype/crate 0 0 0; d = spawn crate 0 0 0
        share c a b
        a: set-id c Odd%20spelling!
        b: set-id c theirs; by-id Odd%20spelling! => ok; none
        a: by-id Odd%20spelling!; by-id theirs => c; none
        a: set-id d Odd%20spelling! => error 100 *
        a: set-id c new; set-id c new; by-id Odd%20spelling!; by-id new => ok; ok; none; c
        a: set-id c \"\" => error 100 *
        a: set-id d theirs
        a: despawn c; by-id new; set-id d new => ok; none; ok
        b: by-id theirs => none
        ",
    );
}

/// ENT-5
#[test]
fn find_matches_whole_segments_and_sorts_by_id() {
    pair().play(
        "
        a: p = spawn crate 0 0 0; q = spawn crate 0 0 0; r = spawn crate 0 0 0; s = spawn crate 0 0 0
        a: set-id p gate:1; set-id q gate-1; set-id r gate/1; set-id s gate
        a: find gate => [s, r, p]
        a: find \"\" => [s, q, r, p]
        a: find gate/1; find gat; find gate%2A; find door => [r]; []; []; []
        a: find gate/ => [*r*]
        a: by-id gate; by-id gate/ => s; none
        b: find \"\" => []
        ",
    );
}

/// LIM-16
#[test]
fn a_search_stops_at_1024_results_and_only_find_warns() {
    alone().play(
        "
        a: repeat 1030 c{i} = spawn button {i} 5 0 => 1030x ok
        a: repeat 1030 set-id c{i} row/{i} => 1030x ok
        a: overlaps-count box 4000 1 1 at 0 5 0 => 1024
        never warn
        a: find-count row => 1024
        count 1 host warn: t:a
        ",
    );
}

/// ENT-6, CMP-6, OWN-10, OWN-12
#[test]
fn a_part_is_found_by_named_nodes_and_judged_by_its_root() {
    Stage::of([with_door(""), kit("b")]).play(
        "
        a: d = spawn door 10 0 0; c = spawn crate 1 2 3
        a: left = part d frame/left; pos left => ok; -1 0 0
        a: frame = part d frame; right = part frame right; pos right => ok; ok; 1 0 0
        a: put left -2 0 0; pos left; pos d => ok; -2 0 0; 10 0 0
        a: part d left; part d frame/middle; part c frame => error 100 *; error 100 *; error 100 *
        a: same = part c \"\"; pos same => ok; 1 2 3
        a: e = spawn door 0 0 0; other = part e frame/left; pos other => ok; ok; -1 0 0
        share d a b
        b: left = part d frame/left => ok
        b: pos left; put left 0 0 0 => error 100 *t:a*; error 100 *t:a*
        ",
    );
}

/// ENT-7, ENT-8, OWN-10, ERR-5
#[test]
fn only_the_gamemode_puts_players_in_bodies() {
    Stage::of([kit("gm").gamemode(), kit("b")]).play(
        "
        join ada
        join bob
        b: mine = spawn character 9 0.9 0; control 1 mine; release @1 => ok; error 100 *; error 100 *
        share mine b gm
        gm: c = spawn crate 0 0 0; control 1 c; control 7 mine => ok; error 100 *; error 100 *
        gm: first = body-of 1; control 1 mine; body-of 1 => ok; ok; mine
        gm: control 2 first; body-of 1; body-of 2 => ok; mine; first
        gm: control 2 mine; body-of 2; body-of 1 => ok; mine; error 100 *
        b: set mine label text text Bob fade number 1
        gm: release mine; body-of 2 => ok; error 100 *
        b: pos mine => 9 ~0.9 0
        b: set mine label through_walls boolean true; get mine label text fade => ok; \"\", 5
        b: despawn mine
        gm: control 1 mine => error 100 *
        ",
    );
}

/// ENT-9, PLR-5
#[test]
fn body_of_works_for_anyone_in_any_handler_until_they_leave() {
    let a = kit("a").hooks("on_tick on_leave").on("leave", "body; body-of 1; by-key kept");
    Stage::of([a.on("tick", "x = body-of 2")]).play(
        "
        join ada
        join bot rex
        see t:a tick = ok
        a: body-of 3 => error 100 *
        a: kept = body-of 1
        leave ada
        see t:a leave = error 100 *; error 100 *; *
        a: things archetype kept => error 100 *
        ",
    );
}

/// ENT-10, MAP-4
#[test]
fn a_body_is_a_capsule_that_falls_onto_the_ground() {
    alone().play(
        "
        join ada
        at ada 0 ~5 0
        wait 2s
        at ada 0 ~0.9 0
        a: overlaps sphere 0.05 at 0.42 0.9 0; overlaps sphere 0.05 at 0.5 0.9 0 => [player(1)]; []
        a: overlaps sphere 0.05 at 0 1.8 0; overlaps sphere 0.05 at 0 1.95 0 => [player(1)]; []
        ",
    );
}

/// ARC-4
#[test]
fn only_interact_or_contact_makes_a_collider_and_scale_does_not_stretch_it() {
    Stage::of([kit("a").cuboid("plank", [4.0, 1.0, 0.2], "interact = true")]).play(
        "
        a: spawn crate 0 5 0; overlaps sphere 1 at 0 5 0; raycast 0 5 9 0 0 -1 20 => ok; []; none
        a: p = spawn plank 0 5 0; overlaps sphere 0.01 at 0 5 0 => ok; [entity()]
        a: set p transform scale vec3 9 9 9; overlaps sphere 0.1 at 0 5 0.5 => ok; []
        a: set p transform rotation quat 0 0.7071 0 0.7071; overlaps sphere 0.1 at 0 5 1.5 => ok; [entity()]
        a: put p 20 5 0; overlaps sphere 1 at 0 5 0; overlaps sphere 1 at 20 5 0 => ok; []; [entity()]
        ",
    );
}

/// ARC-4, LIM-22
#[test]
fn a_body_passes_what_is_not_solid_steps_up_a_kerb_and_stops_at_a_ledge() {
    let a = kit("a").cuboid("kerb", [2.0, 0.28, 4.0], "interact = true");
    Stage::of([a.cuboid("ledge", [2.0, 0.45, 4.0], "contact = true")]).play(ADA).play(
        "
        a: spawn crate 2 0.5 0; spawn pad 4 0.6 0; spawn kerb 7 0.14 0; spawn ledge 12 0.225 0
        as ada go 7 0
        wait 3s
        at ada ~7 ~1.18 ~0
        as ada go 20 0
        wait 3s
        at ada ~10.62 ~0.9 ~0
        ",
    );
}

/// OUR-11
#[test]
fn quotas_are_charged_to_the_spawner() {
    pair().limits("entities_per_mod = 20; colliders_per_mod = 6; mobiles_per_mod = 2").play(
        "
        a: repeat 10 spawn t:b/archetype/pig {i} 0.5 9 => 2x ok, 8x error 100 *mobiles_per_mod*
        a: repeat 10 spawn t:b/archetype/button {i} 5 0 => *x ok, *x error 100 *colliders_per_mod*
        a: c = spawn crate 0 0 0; repeat 30 spawn t:b/archetype/crate 0 0 0 => ok; *x ok, *x error 100 *entities_per_mod*
        a: despawn c; spawn crate 0 0 0; spawn crate 0 0 0 => ok; ok; error 100 *
        b: spawn pig 0 0.5 20; spawn button 0 9 0; repeat 18 spawn crate 0 0 0 => ok; ok; 18x ok
        ",
    );
}

/// OUR-11
#[test]
fn the_operator_can_forbid_spawning_other_mods_archetypes() {
    pair().config("[mods.'t:a']\nspawn-foreign = false").play(
        "
        a: spawn t:b/archetype/crate 0 0 0 => error 100 *spawn-foreign*
        a: spawn t:a/archetype/crate 0 0 0
        b: spawn t:a/archetype/crate 0 0 0
        ",
    );
}
