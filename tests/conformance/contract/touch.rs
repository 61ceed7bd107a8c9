//! Use presses and contacts.

use roost_tests::Stage;

use crate::kit::{ADA, alone, kit, pair, with_door};

/// INT-1, LIM-22
#[test]
fn a_press_reaches_three_metres_from_the_body_and_stops_at_the_first_hit() {
    alone().play(ADA).play(
        "
        a: far = spawn button 3.6 0.9 0
        as ada use 3.6 0.9 0
        wait 1s
        never t:a interact
        a: put far 3.4 0.9 0; spawn pad 1.5 1 0
        as ada use 3.4 0.9 0
        wait 1s
        see t:a interact 1 id= at 2.9 * distance ~2.9
        forget
        a: spawn wall 1 0 0
        as ada use 3.4 0.9 0
        wait 1s
        never t:a interact
        ",
    );
}

/// INT-1, LIM-21, ACT-2
#[test]
fn presses_come_no_closer_than_100_ms() {
    let mut game = alone().play(ADA);
    game.play("a: spawn button 2 0.9 0").play(&"as ada use 2 0.9 0\nwait 1\n".repeat(30)).wait(64);
    let ticks: Vec<_> = game.find("t:a interact").iter().map(|(tick, _)| *tick).collect();
    assert!(ticks.len() > 2 && ticks.windows(2).all(|two| two[1] - two[0] >= 7), "{ticks:?}");
}

/// INT-2, LIF-4
#[test]
fn events_go_to_the_declarer_under_its_own_id_whoever_spawned() {
    pair().play(ADA).play(
        "
        a: c = spawn t:b/archetype/button 2 0.9 0; set-id c spawners; spawn t:b/archetype/pad 0 1 0
        as ada use 2 0.9 0
        wait 1s
        see t:b interact 1 id= at
        see t:b contact started id= player(1)
        share c a b
        b: set-id c declarers
        as ada use 2 0.9 0
        wait 1s
        see t:b interact 1 id=declarers at
        never t:a interact
        never t:a contact
        ",
    );
}

/// INT-2, ENT-3
#[test]
fn a_target_that_has_gone_is_still_lent_and_refuses() {
    Stage::of([kit("a").on("interact", "pos target")]).play(ADA).play(
        "
        spawn t:a/archetype/button 2 0.9 0 as knob
        a& sleep 1000
        wait 1
        as ada use 2 0.9 0
        wait 32
        despawn knob
        wait 1s
        see interact = error 100
        ",
    );
}

/// CON-1
#[test]
fn a_touch_has_one_start_and_one_end_however_many_colliders_meet() {
    Stage::of([with_door("contact = true; solid = false")]).play(ADA).play(
        "
        a: d = spawn door 20 0.1 0; slab = spawn wall 20 5 0
        a: set slab transform rotation quat 0 0.7071 0 0.7071
        wait 1s
        count 1 contact started id= entity()
        count 1 t:a contact
        a: put slab 40 5 0
        wait 2
        count 1 contact ended id= entity()
        count 2 t:a contact
        ",
    );
}

/// CON-1
#[test]
fn a_body_at_rest_on_a_solid_plate_touches_it_steadily() {
    Stage::of([kit("a").cuboid("plate", [4.0, 1.0, 4.0], "contact = true")]).play(
        "
        a: spawn plate 0 1 0
        join ada
        wait 4s
        as ada go 1 1
        wait 2s
        count 1 contact started id= player(1) at * ~1.5 *
        never contact ended
        as ada go 5 1
        wait 2s
        count 1 contact ended id= player(1)
        ",
    );
}

/// CON-2, CON-4
#[test]
fn the_map_and_entities_touch_and_are_named_by_their_spawner() {
    pair().play(
        "
        b: p = spawn pad 0 0.25 0; set-id p zone
        wait 2
        see t:b contact started id=zone map
        a: c = spawn t:b/archetype/button 9 1 0; set-id c spawners
        share c a b
        b: set-id c declarers
        a: put c 0 1 0; spawn character 0.5 0.9 0.9
        wait 2
        see t:b contact started id=zone entity(t:a/entity/spawners)
        see t:b contact started id=zone entity()
        join ada
        join bob
        place ada 30 0.9 0
        place bob 30 0.9 0.2
        wait 8
        count 3 contact
        ",
    );
}

/// CON-3, PLR-7
#[test]
fn a_touch_ends_when_either_side_goes() {
    Stage::of([kit("a").hooks("on_leave")]).play(ADA).play(
        "
        a: p = spawn pad 0 1 0; c = spawn button 0.9 1 0.9; d = spawn button -0.9 1 -0.9; set-id c c; set-id d d
        wait 2
        count 3 contact started
        a: despawn c
        wait 2
        count 1 contact ended id= entity(
        leave ada
        see contact ended id= player(1)
        then t:a leave 1
        a: despawn p
        wait 2
        count 3 contact ended
        ",
    );
}

/// CON-3
#[test]
fn an_end_by_despawn_reuses_the_last_point() {
    let game =
        alone().play("a: spawn pad 7 3 7; c = spawn button 8 3 7\nwait 2\na: despawn c\nwait 2");
    let points: Vec<_> =
        game.find("t:a contact").iter().map(|(_, line)| line.split(" at ").nth(1)).collect();
    assert_eq!(points, [points[0]; 2]);
}

/// OUR-11, CON-3
#[test]
fn a_mod_at_its_quota_of_contact_pairs_costs_no_other_mod_a_touch() {
    pair().limits("contact_pairs_per_mod = 4").play(
        "
        a: spawn pad 0 5 0; repeat 10 c{i} = spawn button 0 5 0
        wait 4
        count 4 t:a contact started
        b: spawn pad 20 5 0; spawn button 20 5 0
        wait 4
        count 1 t:b contact started
        ",
    );
}

/// CON-3, CON-4
#[test]
fn a_touch_ends_and_starts_again_when_its_body_changes_hands() {
    Stage::of([kit("gm").gamemode()]).play(ADA).play(
        "
        gm: spawn pad 0 1 0; spare = spawn character 0.5 0.9 0; set-id spare spare
        wait 2
        forget
        gm: control 1 spare
        wait 2
        see contact ended id= player(1)
        see contact ended id= entity(t:gm/entity/spare)
        then contact started id= player(1)
        forget
        gm: release spare
        wait 2
        see contact ended id= player(1)
        then contact started id= entity(t:gm/entity/spare)
        ",
    );
}

/// CON-3, LIF-10
#[test]
fn a_restarted_mod_hears_the_start_of_each_touch_that_it_will_hear_end() {
    pair().troubled().play(ADA).play(
        "
        b: spawn t:a/archetype/pad 0 1 0
        wait 2
        forget
        a& panic now
        wait 2
        place ada 9 0.9 0
        wait 2
        see t:a init
        then t:a contact started id= player(1)
        then t:a contact ended id= player(1)
        count 2 t:a contact
        ",
    );
}
