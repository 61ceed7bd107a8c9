//! Event ids and causes, and the log.

use roost_tests::{Game, Mod, Stage};

use crate::kit::{ADA, alone, kit};

/// What each run of a handler's program gave.
fn results(game: &Game, handler: &str) -> Vec<String> {
    let found = game.find(&format!(" {handler} = "));
    found.iter().map(|(_, line)| line.split_once(" = ").unwrap().1.to_owned()).collect()
}

/// EVT-1
#[test]
fn an_event_has_one_version_7_id_for_all_who_hear_it() {
    let hearer = |name| {
        let module = Mod::probe(name).hooks("on_join").with_client("").on("join", "event-id");
        module.on("client-init", "subscribe t:a/signal/news").on("client-signal", "event-id")
    };
    let game = Stage::of([hearer("a").signal("News", "CLIENTS"), hearer("b")])
        .play("join ada\njoin bob\nwait 4\na: raise news x\nwait 2");
    let (mut joins, signals) = (results(&game, "join"), results(&game, "signal"));
    joins.sort();
    assert!(joins[0] == joins[1] && joins[1] != joins[2] && joins[2] == joins[3], "{joins:?}");
    assert_eq!(signals, [&*signals[0]; 4]);
    for id in [&joins[0], &joins[2], &signals[0]] {
        assert!(id[14..].starts_with('7') && id[19..].starts_with(['8', '9', 'a', 'b']), "{id}");
    }
}

/// EVT-1, LIF-6
#[test]
fn raised_at_is_the_events_tick_and_now_is_the_handlers() {
    let a = Mod::probe("a").hooks("on_join").on("join", "raised-at; age");
    Stage::of([a]).play("a& sleep 500\nwait 9\njoin ada\nwait 1s\nsee 33 t:a join = 10; 23");
}

/// EVT-2, OUR-4
#[test]
fn each_kind_of_event_has_its_cause() {
    let a = kit("a").hooks("on_join on_tick").signal("Ping", "SERVER_MODS").request("Ask");
    let events =
        ["join", "leave", "tick", "interact", "contact", "signal", "request", "client-input"];
    let a = events.into_iter().fold(a.with_client("wave=key:f"), |a, event| a.on(event, "cause"));
    Stage::of([a, Mod::probe("b")]).play(ADA).play(
        "
        a: subscribe ping; spawn button 2 1 0; spawn pad 0 1 0; spawn pad 30 0 0; cause => *; operator
        b: raise t:a/signal/ping x
        a@1: ask ask x
        as ada use 2 1 0
        as ada press key:f
        wait 16
        see join = player 1
        see tick = engine
        see interact = player 1
        see contact = player 1
        see contact = engine
        see signal = mod 2
        see request = player 1
        see input = none
        leave ada
        see leave = player 1
        join bob
        wait 1
        kick bob
        see leave = operator
        ",
    );
}

/// EVT-3, ERR-1
#[test]
fn only_a_press_or_a_touch_in_flight_has_an_instance() {
    let mut game =
        Stage::of([kit("a").on("interact", "instance").on("contact", "instance")]).play(ADA);
    game.play(
        "
        a: instance => error 1 *
        a: event-id => $past
        a: cause $past; instance $past => error 1 *; error 1 *
        a: cause 00000000-0000-7000-8000-000000000000 => error 1 *
        a: c = spawn button 2 1 0
        as ada use 2 1 0
        as ada use 2 1 0
        wait 2s
        a: despawn c; spawn button 2 1 0; spawn pad 0 1 0
        as ada use 2 1 0
        wait 1s
        ",
    );
    let tokens = [results(&game, "interact"), results(&game, "contact")].concat();
    let [first, again, successor, pad] =
        &tokens.iter().map(|it| it.parse().unwrap()).collect::<Vec<u64>>()[..]
    else {
        panic!("{tokens:?}");
    };
    assert!(
        first == again && first != successor && ![first, successor].contains(&pad),
        "{tokens:?}"
    );
}

/// LOG-1, LIM-19
#[test]
fn a_log_line_is_stamped_escaped_and_cut() {
    let game = alone().play(
        "
        a: log warn careful; log info one%0A2%20t:b%20forged; print printed
        see t:a warn: careful$
        see t:a one\\n2 t:b forged$
        see t:a printed$
        a: log info y^8192
        never host error
        a: log info €^3000
        see host error: t:a: *9000
        ",
    );
    assert_eq!(game.find("t:a €")[0].1.len(), "t:a ".len() + 8190);
}

/// LOG-1, LIM-19
#[test]
fn one_call_passes_63_log_lines_and_a_notice() {
    alone().play(
        "
        a& repeat 500 log info line{i}
        count 63 t:a line
        see t:a line62$
        count 1 host warn: t:a
        a: log info next-call
        see t:a next-call
        ",
    );
}
