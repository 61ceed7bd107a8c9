//! Signals on the server's bus, on a player's, and across.

use roost_tests::{Mod, Stage};

fn town() -> Mod {
    let signals = [
        ("Ping", "SERVER_MODS"),
        ("Aimed", "CLIENT_MODS"),
        ("News", "CLIENTS"),
        ("Score", "NEWEST"),
    ];
    signals.into_iter().fold(Mod::probe("a"), |a, (name, audience)| a.signal(name, audience))
}

fn listening(module: Mod) -> Mod {
    let program =
        "subscribe t:a/signal/aimed; subscribe t:a/signal/news; subscribe t:a/signal/score";
    module.with_client("").on("client-init", program)
}

/// SIG-1, SIG-4, SIG-5, PRO-8, LIF-4
#[test]
fn subscribers_hear_raises_later_in_order_and_stamped_with_their_source() {
    Stage::of([town(), Mod::probe("b"), Mod::probe("deaf")]).play(
        "
        a: raise ping early
        a: subscribe ping; subscribe ping
        b: subscribe t:a/signal/ping
        forget
        b: raise t:a/signal/ping %FFnot-protobuf; raise t:a/signal/ping \"\"; raise t:a/signal/ping three
        a: raise ping four
        wait 2
        see t:b = ok; ok; ok
        then t:b signal ping *not-protobuf from 2
        then t:b signal ping  from 2
        then t:b signal ping three from 2
        then t:b signal ping four from 1
        count 4 t:a signal ping
        count 4 t:b signal ping
        never t:deaf signal
        ",
    );
}

/// SIG-2, SIG-3, SIG-7
#[test]
fn a_signal_reaches_its_audience_and_no_one_else() {
    Stage::of([listening(town()), listening(Mod::probe("b"))]).play(
        "
        join ada
        join bob
        wait 4
        a: raise news all; raise-to 2 news bobs
        b@1: raise t:a/signal/aimed adas
        wait 2
        count 4 signal news all from 1
        count 2 @bob signal news bobs from 1
        count 2 @ada signal aimed adas from 2
        count 8 signal * from
        leave bob
        a: raise-to 2 news gone; raise-to 77 news nobody => ok; ok
        count 2 host warn: t:a
        ",
    );
}

/// SIG-4
#[test]
fn raising_or_subscribing_against_the_audience_is_refused() {
    Stage::of([listening(town())]).play(
        "
        join ada
        a: subscribe news; raise-to 1 ping x => error 1 *; error 1 *
        a@1: raise news x => error 1 *
        a@1: resolve signal aimed => $aimed
        a: raise #$aimed x; subscribe #$aimed => error 1 *; error 1 *
        a: resolve signal ping => $ping
        a@1: raise #$ping x; subscribe #$ping => error 1 *; error 1 *
        ",
    );
}

/// SIG-6, LIM-4, ERR-4
#[test]
fn raises_at_startup_are_held_for_mods_that_start_later() {
    let late = Mod::probe("b").on("init", "subscribe t:a/signal/ping");
    let mut game = Stage::of([town().on("init", "repeat 260 raise ping n{i}"), late]).play(
        "
        see t:a init = 256x ok, 4x error 4
        wait 8
        count 256 t:b signal ping
        ",
    );
    game.play(&(0..256).map(|n| format!("then t:b signal ping n{n} from\n")).collect::<String>());
}

/// SIG-6
#[test]
fn a_client_halfs_raise_in_init_is_held_for_that_players_other_halves() {
    let early = town().with_client("").on("client-init", "raise aimed early");
    Stage::of([early, listening(Mod::probe("b"))])
        .play("join ada\nwait 4\ncount 1 t:b@ada signal aimed early");
}

/// LIM-1, LIM-2, ERR-2, ERR-7
#[test]
fn a_payload_over_its_cap_is_refused_with_both_sizes() {
    Stage::of([town()]).play(
        "
        join ada
        a: subscribe ping; raise ping x^65536; raise score x^1024
        wait 1
        see signal ping 65536 bytes
        a: raise ping x^65537 => error 2 payload of 65537 bytes exceeds the 65536-byte cap
        a: raise-to 1 news x^65537 => error 2 payload of 65537 bytes exceeds the 65536-byte cap
        a: raise score x^1025 => error 2 payload of 1025 bytes exceeds the 1024-byte cap
        a: raise ping x^8000000 => error 2 *
        ",
    );
}

/// LIM-3, SIG-10, ERR-4
#[test]
fn each_mod_has_sixteen_raises_a_tick_on_each_bus() {
    Stage::of([town().with_client(""), Mod::probe("b")]).play(
        "
        join ada
        wait 4
        b& repeat 16 raise t:a/signal/ping x
        a: repeat 17 raise ping x; repeat 17 raise news x => 16x ok, 1x error 4 *; 16x ok, 1x error 4 *
        see t:b = 16x ok$
        a: repeat 10 raise score x^2000; repeat 16 raise score x => 10x error 2 *; 16x ok
        a: repeat 16 raise news x; raise #99 x; raise-to 1 ping x^70000; raise score x^2000 => 16x ok; error 3 *; error 1 *; error 2 *
        a@1: repeat 17 raise aimed x => 16x ok, 1x error 4 *
        ",
    );
}

/// OUR-13
#[test]
fn signal_to_is_budgeted_for_each_recipient() {
    let mut game = Stage::of([town()]).start();
    game.play(&(1..=40).map(|n| format!("join p{n}\n")).collect::<String>()).play(
        "
        a: repeat 41 raise-to {i} news x => 41x ok
        a: repeat 17 raise-to 1 news x; raise-to 2 news x => 16x ok, 1x error 4 *; ok
        ",
    );
}

/// SIG-8
#[test]
fn only_the_newest_undelivered_raise_of_each_source_is_kept() {
    Stage::of([listening(town()), Mod::probe("b")]).play(
        "
        join ada
        wait 4
        a@1& sleep 200
        wait 2
        a: raise score old; raise news one
        b: raise t:a/signal/score theirs
        a: raise score new; raise news two
        wait 1s
        never score old
        see score new from 1
        see score theirs from 2
        count 2 signal news
        ",
    );
}

/// SIG-9
#[test]
fn a_signal_from_on_join_reaches_the_joiner() {
    let a = listening(town()).hooks("on_join").on("join", "raise-to 1 news welcome");
    let slow =
        Mod::probe("b").with_client("").on("client-init", "sleep 100; subscribe t:a/signal/news");
    Stage::of([a, slow]).play("join ada\nwait 1s\ncount 2 @ada signal news welcome");
}
