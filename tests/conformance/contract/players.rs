//! Sessions, accounts, personas and the lent player.

use roost_host::{Identity, Input, LeaveReason};
use roost_tests::{Game, Mod, Stage};

fn watcher(program: &str) -> Stage {
    Stage::of([Mod::probe("a").hooks("on_join on_leave").on("join", program).on("leave", program)])
}

/// The results of the join or leave handler that this line sets off.
fn after(game: &mut Game, line: &str) -> Vec<String> {
    game.play("forget").play(line);
    let (_, results) = game.find("t:a * = ")[0].1.split_once(" = ").unwrap();
    results.split("; ").map(str::to_owned).collect()
}

#[test]
fn an_account_is_present_under_one_name_at_a_time() {
    let identity = Identity::Account(Identity::account_for("ada"));
    let alias = || Input::Join { name: "countess".into(), identity };
    let stage = watcher("session");
    let mut game = stage.play("join ada");
    game.send(alias()).play("see that account is already present as ada\nleave ada");
    game.send(alias()).play("a: participants; get-all 2 => [2]; [name=countess]");
}

/// SES-1, PLR-3
#[test]
fn session_numbers_count_joins_and_are_never_reused() {
    watcher("session").play(
        "
        join ada
        join bot rex
        a: participants; get-all 1; get-all 2; get-all 3 => [1, 2]; [name=ada]; [name=rex]; []
        leave ada
        join ada
        a: participants; get-all 1; get-all 3 => [2, 3]; []; [name=ada]
        see t:a join = 3
        ",
    );
}

/// SES-2, PLR-2, PLR-4, OUR-3
#[test]
fn an_account_and_its_persona_return_with_the_player_and_a_guests_does_not() {
    let game = &mut watcher("user; profile").start();
    let (ada, bob) = (after(game, "join ada"), after(game, "join bob"));
    assert!(ada[0].len() == 36 && ada[1].len() == 36 && ada[0] != ada[1], "{ada:?}");
    assert!(ada[0] != bob[0] && ada[1] != bob[1]);
    assert_eq!(after(game, "leave ada"), ada);
    assert_eq!(after(game, "join ada"), ada);

    let guest = after(game, "join guest gil");
    assert!(guest[0] == "none" && guest[1].len() == 36, "{guest:?}");
    assert_eq!(after(game, "leave gil"), guest);
    assert_ne!(after(game, "join guest gil")[1], guest[1]);

    assert_eq!(after(game, "join bot rex"), ["none", "none"]);
    let given = game.call("a", "give-persona 6");
    assert_eq!(after(game, "leave rex"), ["none", &given]);
}

/// PLR-4, SES-2, OUR-12
#[test]
fn with_personas_off_no_one_has_a_profile() {
    let game = &mut watcher("profile").config("[session]\npersonas = false").start();
    assert_eq!(after(game, "join ada"), ["none"]);
    assert_eq!(after(game, "join guest gil"), ["none"]);
}

/// PLR-7
#[test]
fn a_player_who_leaves_during_a_call_keeps_their_last_values() {
    let program = "session; user; profile; x = body; sleep 200; session; user; profile; x = body";
    let game = &mut watcher(program).start();
    let results = after(game, "join ada\nwait 4\nleave ada\njoin bob\nwait 16");
    assert_eq!(results[..3], results[5..8]);
    assert!(results[3] == "ok" && results[8].starts_with("error 100"), "{results:?}");
}

/// LIF-8, OUR-4
#[test]
fn a_leave_gives_its_reason() {
    let mut game =
        watcher("session").play("join ada\njoin bob\njoin cy\nwait 1\nleave ada\nkick bob");
    game.send(Input::Leave { name: "cy".into(), reason: LeaveReason::Timeout });
    game.play("see join 1 fresh\nsee leave 1 quit\nsee leave 2 kicked\nsee leave 3 timeout");
}

/// PLR-4, OUR-3
#[test]
fn the_persona_is_read_live_and_a_swap_is_announced() {
    let a = Mod::probe("a")
        .hooks("on_join")
        .on("join", "profile; sleep 200; profile")
        .on("structural", "cause");
    let game = &mut Stage::of([a]).start();
    let new =
        "as ada persona new b\nas ada persona new c\nas ada persona new d\nas ada persona new e";
    let results =
        after(game, &format!("join ada\nwait 2\n{new}\nas ada persona switch d\nwait 16"));
    assert!(results[2].len() == 36 && results[0] != results[2], "{results:?}");
    game.play(
        "see to:ada *at most 4\ncount 1 structural on_profile_swapped\nsee structural = player 1",
    );
}
