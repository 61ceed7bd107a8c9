//! What a half's place remembers of failures, and what passes from one half to the next.

use roost_host::ModState;

use super::*;
use crate::kit::alone;

fn always_failing(limits: &str) -> Stage {
    Stage::of([Mod::probe("a").on("init", "panic always")]).limits(limits).troubled()
}

/// OUR-6
#[test]
fn time_in_quarantine_earns_no_forgiveness() {
    let game = always_failing("forgive_seconds = 1; quarantine_seconds = 2").play("wait 15s");
    let starts: Vec<_> = game.find("t:a init").iter().map(|(tick, _)| tick / 64).collect();
    assert_eq!(starts, [0, 0, 2, 6, 14]);
    assert_eq!(game.status("t:a").restarts, 4);
}

/// OUR-6
#[test]
fn startup_tries_a_mod_twice_however_soon_failures_are_forgiven() {
    always_failing("forgive_seconds = 0").play("count 2 t:a init\nsee quarantined");
}

/// OUR-6, RLD-7
#[test]
fn a_reload_or_an_enable_wipes_the_record_of_failures() {
    for fresh_start in ["reload a", "disable a\nenable a"] {
        alone().troubled().play(&format!(
            "a& panic once\nwait 2\n{fresh_start}\nwait 2\na& panic twice\nwait 2
             count 2 a second failure will quarantine it"
        ));
    }
}

/// RLD-1
#[test]
fn a_signal_that_is_raised_before_a_new_build_has_subscribed_again_reaches_it() {
    let subscribe = "subscribe t:b/signal/ping";
    let hearer =
        Mod::probe("a").on("init", subscribe).on("resume", &format!("sleep 100; {subscribe}"));
    Stage::of([hearer, Mod::probe("b").signal("Ping", "SERVER_MODS")]).play(
        "
        a: answer state
        reload a
        see t:a reloaded, with its state
        b: raise ping meanwhile
        never resume =
        wait 16
        count 1 t:a signal ping meanwhile
        ",
    );
}

/// OUR-1
#[test]
fn a_sleep_in_init_at_startup_uses_up_the_fuel_for_starting() {
    let sleeper =
        |name, milliseconds| Mod::probe(name).on("init", &format!("sleep {milliseconds}"));
    Stage::of([sleeper("a", 600), sleeper("b", 1000)])
        .limits("fuel_per_second = 64_000_000; init_fuel = 100_000_000")
        .troubled()
        .play("see 0 t:a init = ok\nsee 0 host error: t:b failed in init: *init_fuel");
}

#[test]
fn a_mods_status_says_that_it_is_reloading_or_was_left_out() {
    let broken = Mod::new("b").server(roost_tests::wat::server("(func $f unreachable) (start $f)"));
    let game = alone().with(broken).troubled().play("a& sleep 500\nwait 1\nreload a");
    let states = ["t:a", "t:b"].map(|id| game.status(id).state);
    assert_eq!(states, [ModState::Reloading, ModState::LeftOut]);
}
