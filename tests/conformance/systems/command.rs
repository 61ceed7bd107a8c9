//! Click-to-move orders.

use roost_tests::{Game, Stage};

use crate::kit::{ADA, alone, pair};

/// The crates `c` and `d` as `$one` and `$two`, at 4 m/s.
fn squad(stage: Stage) -> Game {
    stage.play("a: c = spawn crate 0 3 0; d = spawn crate 0 3 2\na: unit register c 4 => $one\na: unit register d 4 => $two")
}

/// CMD-1
#[test]
fn units_are_each_mods_own_and_go_with_their_entity() {
    squad(pair()).play(
        "
        share c a b
        b: unit register c 4; unit count; unit move $one 9 9; unit unregister $one => error 100 *; 0; [$one]; ok
        a: unit count; unit move $one 9 0; unit unregister $one; unit unregister 999; unit count => 2; []; ok; ok; 1
        wait 8
        a: pos c; unit speed $one => 0 3 0; error *
        a: despawn d; unit count; unit move $two 1 1; unit register d 4 => ok; 0; [$two]; error 100 *
        ",
    );
}

/// CMD-1
#[test]
fn an_events_standing_is_not_enough_to_register_a_body() {
    alone().play(ADA).play(
        "
        a: spawn button 2 1 0
        a: on interact unit register body 4
        as ada use 2 1 0
        wait 16
        see interact = error 100
        ",
    );
}

/// CMD-2, CMD-4
#[test]
fn a_unit_steps_speed_times_dt_and_snaps_onto_its_target() {
    squad(alone()).play(
        "
        a: unit move $one 3 -4; unit set-speed $one 6.4; unit speed $one; pos c => []; ok; 6.4; 0 3 0
        wait 9
        a: pos c; unit set-speed $one 0 => 0.6 3 -0.8; ok
        wait 2s
        a: pos c; unit moving $one; unit set-speed $one 1000 => 0.6 3 -0.8; true; ok
        a: pos c; unit moving $one => 3 3 -4; false
        ",
    );
}

/// CMD-2, CMD-3, CMD-5, OUR-10
#[test]
fn bad_numbers_are_refused_and_change_nothing() {
    let mut game = squad(alone());
    game.play("a: unit move $one 900 0; e = spawn crate 0 0 0");
    for bad in ["NaN", "inf", "-1"] {
        game.play(&format!("a: unit set-speed $one {bad}; unit register e {bad}; unit set-threshold {bad} => error 100 *; error 100 *; error 100 *"));
    }
    game.play(
        "
        a: unit move $one NaN 0; unit move $one 0 1e30 => error 100 *; error 100 *
        a: unit speed $one; unit count; unit threshold; unit current $one => 4; 2; 0.05; 900 0
        ",
    );
}

/// CMD-3, CMD-6, CMD-10
#[test]
fn an_order_replaces_the_last_and_ends_are_heard_in_one_call() {
    squad(alone()).play(
        "
        a: unit move $one,$two 50 50; unit move $one,777,$two 4 1; unit current $two => []; [777]; 4 1
        wait 3s
        count 1 t:a orders
        see t:a orders arrived [$one, $two] stuck []
        a: pos c; pos d; unit current $one; unit moving $two => 4 3 1; 4 3 1; none; false
        ",
    );
}

/// CMD-4, CMD-10
#[test]
fn a_wall_stops_a_mobile_for_a_second_and_then_it_is_stuck_but_other_units_pass() {
    squad(alone()).play(
        "
        a: spawn wall 2 0 0; p = spawn pig 1 0.5 0
        a: unit register p 4 => $pig
        a: unit move $one,$pig 3 0
        wait 60
        see arrived [$one] stuck []
        never stuck [$pig]
        wait 32
        see arrived [] stuck [$pig]
        a: pos p; unit moving $pig => ~1.4 ~0.5 0; false
        ",
    );
}

/// CMD-5
#[test]
fn a_unit_within_the_threshold_snaps_at_once() {
    squad(pair()).play(
        "
        a: unit set-threshold 2; unit threshold; unit move $one 1.9 0 => ok; 2; []
        a: pos c => 1.9 3 0
        b: unit threshold => 0.05
        ",
    );
}

/// CMD-6
#[test]
fn cancelling_ends_orders_and_ignores_idle_units() {
    squad(alone()).play(
        "
        a: unit cancel $one; unit cancel 999; unit cancel-all
        a: unit move $one,$two 9 0; unit cancel $one; unit moving $one; unit moving $two => []; ok; false; true
        a: unit cancel-all; unit current $two => ok; none
        wait 3s
        a: pos c; pos d => 0 3 0; ~0 3 ~2
        never arrived [$one
        ",
    );
}

/// CMD-7
#[test]
fn while_disabled_units_keep_their_orders_and_clicks_issue_none() {
    squad(pair()).play(ADA).play(
        "
        a: unit bind order mouse:right; unit bind-move order; answer $one,$two
        a: unit move $one 2 0; unit set-enabled false; unit enabled => []; ok; false
        b: unit enabled => true
        as ada press mouse:right at 9 9
        wait 2s
        a: pos c; unit current $one; unit current $two; unit set-enabled true => 0 3 0; 2 0; none; ok
        wait 1s
        a: pos c => 2 3 0
        ",
    );
}

/// CMD-8, CMD-9
#[test]
fn the_press_of_the_move_action_sends_the_providers_units_to_the_cursor() {
    squad(alone()).play(ADA).play(
        "
        a: unit bind order mouse:right key:m; unit bind-move order; answer $two
        a: unit bind odd key:nope; unit bind-move unbound => error *; error *
        as ada press mouse:left at 1 1
        as ada press mouse:right at 9 -9
        see t:a targets 1
        a: unit current $one; unit current $two; unit cancel-all => none; 9 -9; ok
        wait 8
        as ada release mouse:right
        wait 8
        a: unit current $two => none
        count 1 t:a targets
        ",
    );
}

/// CMD-9
#[test]
fn selections_and_bound_presses_reach_the_mods_that_asked_for_them() {
    pair().play(ADA).play(
        "
        a: unit watch; unit bind rally key:r
        as ada select -1 -2 3 4
        as ada press key:r at 5 6
        as ada release key:r
        as ada press key:r
        as ada press key:x
        see t:a select 1 -1 -2 to 3 4
        then t:a press 1 rally at 5 6
        then t:a press 1 rally at none
        count 2 t:a press
        never t:b select
        never t:b press
        ",
    );
}
