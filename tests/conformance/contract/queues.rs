//! What a half that falls behind is served first, and what it loses.

use roost_tests::{Mod, Stage};

use crate::kit::{ADA, kit};

fn joins(count: usize) -> String {
    (0..count).map(|n| format!("join bot b{n}\n")).collect()
}

/// LIF-13
#[test]
fn a_backlog_is_served_arrivals_requests_presses_signals_then_the_tick() {
    let a = kit("a").hooks("on_join on_tick").signal("Ping", "SERVER_MODS").request("Buy");
    let mut game = Stage::of([a, Mod::probe("b").with_client("")]).play(ADA);
    // They arrive in the reverse of that order.
    game.play(
        "
        a: subscribe ping; spawn button 2 1 0
        a: on tick ticks
        a& sleep 1000
        forget
        b: raise t:a/signal/ping first; raise t:a/signal/ping second
        as ada use 2 1 0
        wait 16
        b@1& ask t:a/request/buy x
        wait 4
        join bot rex
        wait 1s
        ",
    );
    let expected = [
        "= ok",
        "join 2",
        "request 1",
        "interact 1",
        "signal ping first",
        "signal ping second",
        "tick =",
    ];
    let lines = game.find("t:a ");
    let mut lines = lines.iter().filter_map(|(_, line)| line.strip_prefix("t:a "));
    let served = expected.map(|start| lines.next().map(|it| it.get(..start.len()).unwrap_or(it)));
    assert_eq!(served, expected.map(Some));
}

/// LIM-11
#[test]
fn a_tick_waits_behind_eight_events_at_most() {
    let game =
        Stage::of([kit("a").hooks("on_join on_tick").on("tick", "count join")]).play(&joins(20));
    assert_eq!(game.find("t:a tick"), [(1, "t:a tick = 8")]);
}

/// LIM-5, LIM-26, SIG-7
#[test]
fn a_full_signal_inbox_drops_deliveries_for_that_half_alone() {
    let hearer = |name| Mod::probe(name).on("init", "subscribe t:a/signal/ping");
    let mut game = Stage::of([hearer("a").signal("Ping", "SERVER_MODS"), hearer("slow")])
        .play("slow& sleep 500");
    game.play(&"a: repeat 16 raise ping x => 16x ok\n".repeat(5)).play(
        "
        wait 1s
        count 80 t:a signal
        count 64 t:slow signal
        see host warn: t:slow: *dropped
        ",
    );
}

/// LIM-8, CON-3
#[test]
fn a_full_queue_drops_presses_first_and_then_whole_touches() {
    let mut game = Stage::of([kit("a")]).limits("queued_interactions = 4").play(ADA);
    game.play(
        "a: spawn button 2 1 0; spawn pad 0 1 9\na& sleep 2000\nwait 1\nas ada use 2 1 0\nwait 16",
    );
    game.play(&"place ada 0 0.9 9\nwait 2\nplace ada 0 0.9 0\nwait 2\n".repeat(5)).play(
        "
        wait 2s
        never t:a interact
        count 2 t:a contact started
        count 2 t:a contact ended
        see host warn: t:a: *dropped
        ",
    );
}

/// LIM-9, LIF-8, LIF-10
#[test]
fn a_mod_that_leaves_over_32_arrivals_unserved_fails_and_none_is_shed() {
    let stage = Stage::of([kit("a").hooks("on_join")]).troubled();
    stage.play("a& sleep 500").play(&joins(32)).play("wait 1s\nnever failed\ncount 32 t:a join");
    stage
        .play("a& sleep 500")
        .play(&joins(33))
        .play("wait 1s\nsee t:a failed *joins\ncount 33 t:a join");
}

/// OUR-2, LIF-8
#[test]
fn a_thousand_arrivals_in_one_tick_fail_no_healthy_mod() {
    let mut game = Stage::of([kit("a").hooks("on_join").on("init", "quiet")]).play(&joins(1000));
    game.play("wait 16\na: count join => 1000");
}

/// PLR-7
#[test]
fn a_players_other_events_come_before_their_leave() {
    Stage::of([kit("a").hooks("on_leave")]).play(ADA).play(
        "
        a: spawn button 2 1 0
        a& sleep 500
        as ada use 2 1 0
        wait 16
        leave ada
        wait 1s
        see t:a interact 1
        then t:a leave 1
        ",
    );
}
