//! A client half asks, and a server half answers.

use roost_tests::{Mod, Stage};

/// The mod `a` answers `buy`, and the client half of `b` asks.
fn shop() -> Stage {
    Stage::of([Mod::probe("a").request("Buy"), Mod::probe("b").with_client("")])
}

/// REQ-1, PRO-8, LIF-4
#[test]
fn a_request_goes_to_its_declarer_with_the_asker_lent() {
    shop().play(
        "
        join ada
        join bob
        b@2: ask t:a/request/buy sword => sword
        see t:a request 2 sword
        never t:b request
        b@1: ask #99 sword => error 3 *
        ",
    );
}

/// REQ-2, LIM-1, ERR-7
#[test]
fn an_oversized_request_or_answer_is_too_large() {
    shop().play(
        "
        join ada
        b@1: ask t:a/request/buy x^65537 => error 2 payload of 65537 bytes exceeds the 65536-byte cap
        never t:a request
        b@1: ask t:a/request/buy x^65536 => 65536 bytes
        a: answer x^65537
        b@1: ask t:a/request/buy x => error 2 *65537*65536*
        ",
    );
}

/// REQ-3, ERR-1, ERR-6, ERR-7
#[test]
fn a_request_fails_with_code_1_when_its_handler_refuses_traps_or_is_down() {
    shop().troubled().play(
        "
        join ada
        a: refuse sold-out
        b@1: ask t:a/request/buy x => error 1 *t:a*buy*sold-out
        a: on request panic oops
        b@1: ask t:a/request/buy x => error 1 *
        disable a
        b@1: ask t:a/request/buy x => error 1 *t:a*
        never t:b@ada failed
        ",
    );
}

/// REQ-3, LIM-15, ERR-5
#[test]
fn a_request_that_is_not_answered_in_ten_seconds_times_out() {
    let game = shop().limits("call_ticks = 2000").play(
        "
        join ada
        a: on request sleep 11000
        b@1& ask t:a/request/buy x
        wait 12s
        b@1: ticks
        ",
    );
    let (asked, answered) =
        (game.find("t:a request 1")[0].0, game.find("t:b@ada = error 100")[0].0);
    assert!((639..=642).contains(&(answered - asked)), "{asked} to {answered}");
}

/// REQ-3, LIM-7, OUR-2
#[test]
fn a_mod_that_leaves_32_requests_unserved_refuses_the_next() {
    let each =
        |line: &str| (1..=34).map(|n| line.replace('N', &n.to_string()) + "\n").collect::<String>();
    let mut game = shop().play(&each("join pN"));
    game.play("wait 1s")
        .play(&each("b@N& ask t:a/request/buy burst"))
        .play("wait 8\ncount 34 = burst");
    game.play("a& sleep 500\nwait 1").play(&each("b@N& ask t:a/request/buy late"));
    game.play("wait 1s\ncount 32 = late\ncount 2 = error 1 ");
}
