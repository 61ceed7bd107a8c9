//! A failure, the restart that follows, and quarantine.

use roost_host::ModState;
use roost_tests::{Mod, Stage};

use crate::kit::{alone, kit, pair};

/// LIF-10, ID-6
#[test]
fn a_first_failure_clears_up_restarts_and_replays_the_joins() {
    let a = kit("a").hooks("on_join").signal("Ping", "SERVER_MODS");
    Stage::of([a, kit("b")]).troubled().play(
        "
        join ada
        join bob
        a: subscribe ping; c = spawn t:b/archetype/crate 0 0 0; set-id c mine
        b: theirs = spawn t:a/archetype/crate 0 0 0
        leave bob
        forget
        a& panic out-of-cheese
        wait 4
        see t:a error: out-of-cheese
        then host error: t:a failed in on-verb: *panicked
        then host error: t:a:   at *mischief
        then t:a init
        then t:a join 1 fresh
        never t:a join 2
        b: things instances; pos theirs; raise t:a/signal/ping x => []; 0 0 0; ok
        a: by-id mine; count signal => none; 0
        ",
    );
}

/// LIF-11, OUR-6
#[test]
fn a_second_failure_quarantines_the_mod_and_clears_its_labels() {
    let a =
        kit("a").declares("body-rows = ['label']").on("init", "spawn t:gm/archetype/crate 0 0 0");
    let mut game = Stage::of([a, kit("gm").gamemode()]).troubled().play(
        "
        join ada
        a& panic once
        wait 4
        a: set @1 label text text Ada
        a& panic twice
        wait 4
        see t:a: quarantined
        count 2 t:a init$
        gm: things instances => []
        ",
    );
    assert_eq!(game.status("t:a").state, ModState::Quarantined);
    assert!(!game.call("gm", "get @1 label text").contains("Ada"));
}

/// LIM-13, LIF-11, CFG-6
#[test]
fn taking_too_much_memory_is_quarantined_at_once() {
    alone().troubled().play("a: hoard 100\na& hoard 30\nwait 1s\nsee t:a failed *128 MiB\nsee quarantined\ncount 1 t:a init");
    alone()
        .limits("memory_mb = 8")
        .troubled()
        .play("a: hoard 4\na& hoard 4\nwait 8\nsee t:a failed *8 MiB*memory_mb");
}

/// OUR-6
#[test]
fn a_failure_is_forgiven_after_five_minutes() {
    let stage = alone().config("[session]\ntick_rate = 10").troubled();
    stage.play("a& panic once\nwait 301s\na& panic twice\nwait 4\nnever quarantined\na: ticks");
    stage.play("a& panic once\nwait 299s\na& panic twice\nwait 4\nsee quarantined");
}

/// OUR-6
#[test]
fn a_quarantined_mod_is_tried_again_after_one_two_and_four_minutes_or_a_reload() {
    let stage = Stage::of([Mod::probe("a").on("init", "panic always")])
        .config("[session]\ntick_rate = 10")
        .troubled();
    let mut game = stage.play("wait 430s");
    let starts: Vec<_> = game.find("t:a init").iter().map(|(tick, _)| tick / 10).collect();
    assert_eq!(starts, [0, 0, 60, 180, 420]);
    game.play("forget\nreload a\nwait 4\nsee t:a init");
}

/// LIM-14, OUR-1
#[test]
fn a_call_may_be_suspended_for_400_ticks_and_no_more() {
    let game = pair().limits("fuel_per_second = 6_400_000").troubled().play(
        "
        a& spin
        b& burn 1000000
        wait 410
        see t:b = ok
        never t:b failed
        ",
    );
    assert!(game.find("t:b = ok")[0].0 > 50, "the long call was not sliced");
    let failed = game.find("t:a failed in on-verb: *400 ticks")[0].0;
    assert!((400..=401).contains(&failed), "{failed}");
}

/// OUR-1
#[test]
fn init_at_startup_runs_unsliced_within_its_own_allowance() {
    let mods = [Mod::probe("a").on("init", "spin"), Mod::probe("b").on("init", "burn 2000000")];
    let stage = Stage::of(mods)
        .limits("fuel_per_second = 1_000_000; call_ticks = 2; init_fuel = 100_000_000");
    stage.troubled().play("see 0 host error: t:a failed in init: *init_fuel\nsee 0 t:b init = ok");
}
