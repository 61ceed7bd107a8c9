//! When a half that is behind fails, and when it is not to blame.

use super::*;
use crate::kit::{kit, pair};

fn joins(count: usize) -> String {
    (0..count).map(|number| format!("join bot b{number}\n")).collect()
}

/// LIM-9, OUR-2
#[test]
fn a_mod_that_works_through_a_crowd_slowly_does_not_fail() {
    let slow = Mod::probe("a").hooks("on_join").on("join", "sleep 30");
    Stage::of([slow]).play(&joins(60)).play("wait 3s\ncount 60 t:a join =");
}

/// LIM-9, SVC-7
#[test]
fn a_mod_that_waits_for_a_service_while_a_crowd_arrives_does_not_fail() {
    Stage::of([Mod::agent("a", "").hooks("on_join"), provider("p", 0)])
        .play("a& call 0 { sleep 12; answer done }\nwait 1")
        .play(&joins(40))
        .play("wait 16\nsee t:a = done");
}

#[test]
fn a_mod_that_leaves_too_many_events_that_cannot_be_dropped_fails() {
    let stage = Stage::of([kit("a").hooks("on_join")]).limits("queued_events = 8").troubled();
    let asleep_with = |timers: usize| {
        let mut game = stage.play(&format!("a& repeat {timers} timer after 2; sleep 500\nwait 1"));
        game.play(&joins(3)).play("wait 1s");
        game
    };
    asleep_with(5).play("never failed\ncount 5 t:a timer");
    asleep_with(6).play("see t:a failed *it left more than 8 events unserved");
}

/// OUR-2
#[test]
fn a_mod_that_had_caught_up_on_a_tick_loses_nothing_that_comes_later_in_it() {
    let hearer = Mod::probe("a").hooks("on_tick").on("init", "subscribe t:b/signal/ping");
    let raiser = Mod::probe("b").signal("Ping", "SERVER_MODS");
    let stage = Stage::of([hearer.on("signal", "burn 150000"), raiser]);
    let mut game = stage.limits("queued_signals = 1").play("b: repeat 16 raise ping x");
    let served = game.find("t:a signal ping").len();
    assert!(served < 15, "the tick had fuel for {served}");
    game.play("wait 2\ncount 16 t:a signal ping\nnever dropped");
}

/// LIM-14, LIM-15
#[test]
fn time_that_a_client_half_waits_for_an_answer_does_not_count_against_its_call() {
    let shop = Mod::probe("a").with_client("").request("Buy").on("request", "sleep 150");
    Stage::of([shop]).limits("call_ticks = 16").play(
        "
        join ada
        join bob
        join cy
        wait 2
        a@1& ask buy one
        a@2& ask buy two
        a@3& ask buy three
        wait 1s
        see t:a@cy = three
        ",
    );
}

#[test]
fn spawning_the_archetypes_of_a_mod_that_is_behind_costs_more() {
    let fuel = |program: &str| {
        let mut game = pair().play(&format!("a& things watch; {program}\nwait 1"));
        game.play("b: repeat 1000 spawn t:a/archetype/crate {i} 0 0\nwait 4");
        game.play("b: spawn t:a/archetype/crate 0 9 0").status("t:b").fuel_last_tick
    };
    let [behind, keeping_up] = ["sleep 1000", "sleep 0"].map(fuel);
    assert!(behind >= keeping_up + 1000, "{behind} and {keeping_up}");
}

/// LIM-5, LIM-26
#[test]
fn a_mods_status_counts_what_it_lost_and_what_it_was_refused() {
    let hearer = Mod::probe("a").on("init", "subscribe t:b/signal/ping");
    let stage = Stage::of([hearer, Mod::probe("b").signal("Ping", "SERVER_MODS")]);
    let game = stage
        .limits("queued_signals = 2")
        .play("a& sleep 500\nb: repeat 19 raise ping x => 16x ok, 3x error 4 *");
    assert_eq!((game.status("t:a").dropped, game.status("t:b").refusals), (14, 3));
}
