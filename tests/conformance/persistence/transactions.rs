//! A call's changes to storage and to saved entities happen together or not at all.

use roost_tests::{Game, Mod, Stage};

use super::{keeper, saving};

/// Steps that take the treasurer about twenty ticks.
pub(super) const LONG: u64 = 1_000_000;

pub(super) fn treasury() -> Stage {
    Stage::of([Mod::guest("t:treasurer")]).limits("fuel_per_second = 32_000_000").troubled()
}

/// Starts a move, and leaves it with the coin in neither place.
fn in_mid_move(stage: &Stage, route: &str) -> Game {
    let mut game = stage.start_with(saving(stage));
    game.play(&format!("verb move {route} {LONG}\nwait 3\nnever moved"));
    game
}

#[track_caller]
fn assert_books(game: &mut Game, books: &str) {
    game.play(&format!("wait 80\nforget\nverb books\nwait 2\nsee t:treasurer {books}, in all 100"));
}

const UNTOUCHED: &str = "a 90, b 0, ground 10";

/// STO-2, RLD-2
#[test]
fn a_reload_that_is_called_off_or_overtaken_in_mid_call_leaves_the_call_whole() {
    for second in ["rollback treasurer", "reload treasurer"] {
        for (route, books) in [("a b", "a 89, b 1, ground 10"), ("ground b", "a 90, b 1, ground 9")]
        {
            let stage = treasury();
            let mut game = in_mid_move(&stage, route);
            game.play(&format!("reload treasurer\nwait 2\n{second}\nwait 1\nnever moved"));
            assert_books(&mut game, books);
        }
    }
}

/// STO-2, STO-4
#[test]
fn a_call_that_is_broken_off_changes_neither_storage_nor_saved_entities() {
    for route in ["a b", "ground a", "a ground"] {
        let stage = treasury();
        let mut game = in_mid_move(&stage, route);
        game.play("disable treasurer\nenable treasurer");
        assert_books(&mut game, UNTOUCHED);
        game.play(&format!("verb move {route} 0 panic\nwait 2\nsee restarted"));
        assert_books(&mut game, UNTOUCHED);
    }
}

/// STO-3
#[test]
fn a_session_that_ends_on_any_tick_of_a_move_has_the_coin_in_one_place() {
    let stage = treasury();
    for (round, ticks) in (0..30).step_by(3).enumerate() {
        let route = ["ground a", "b ground", "a b"][round % 3];
        let mut game = stage.start_with(saving(&stage));
        game.play(&format!("verb move {route} 0\nverb move {route} {LONG}\nwait {ticks}\nsave"));
        if round % 2 == 0 {
            game.session.finish().unwrap();
        }
    }
    let mut game = stage.start_with(saving(&stage));
    assert_books(&mut game, "a *");
    game.play(&format!("never {UNTOUCHED}"));
}

/// STO-3
#[test]
fn a_coin_that_was_picked_up_is_off_the_ground_in_the_next_session_without_a_save() {
    let stage = treasury();
    stage.start_with(saving(&stage)).play("save\nwait 1\nverb move ground b 0\nsee moved");
    assert_books(&mut stage.start_with(saving(&stage)), "a 90, b 1, ground 9");
}

/// RLD-5
#[test]
fn rollback_returns_the_coins_on_the_ground_along_with_those_in_the_purses() {
    let stage = treasury();
    let mut game = stage.start_with(saving(&stage));
    game.play("reload treasurer\nwait 8\nverb move ground b 0\nverb move ground b 0\nverb move a ground 0");
    assert_books(&mut game, "a 89, b 2, ground 9");
    game.play("rollback treasurer");
    assert_books(&mut game, UNTOUCHED);
}

/// STO-4
#[test]
fn what_happens_to_an_entity_between_calls_is_kept_though_a_call_is_broken_off() {
    let stage = Stage::of([keeper("a")]);
    let mut game = stage.start_with(saving(&stage));
    game.play(
        "
        a: gone = spawn crate 0 0 0; pig = spawn pig 5 9 5; set-id pig pig; sow = spawn pig 9 0.5 9
        a: things key gone => $gone
        a& late = spawn crate 1 1 1; set-id late late; set-id sow hog; sleep 5000
        wait 1
        despawn $gone
        wait 2s
        disable a
        enable a
        wait 1
        a: it = by-key $gone; it = by-id late; it = by-id hog => none; none; none
        a: pig = by-id pig; pos pig => ok; 5 ~0.5 5
        ",
    );
}

/// STO-4
#[test]
fn another_mods_entity_goes_with_the_call_that_removes_it_or_comes_back() {
    let stage =
        Stage::of([keeper("a"), keeper("b")]).grant("t:b", "remove", "owner:t:a").troubled();
    let steal =
        "b: coin = by-key $coin\nb& despawn coin; sleep 500; storage set shared loot 1\nwait 4";
    let start = || {
        let mut game = stage.start_with(saving(&stage));
        if game.call("a", "coin = by-id coin") == "none" {
            game.play("a: coin = spawn crate 0 0 0; set-id coin coin");
        }
        game.play("a: things key coin => $coin").play(steal).play("a: it = by-id coin => none");
        game
    };
    let look = |coin: &str, loot: &str| {
        format!("a: it = by-id coin => {coin}\nb: storage get shared loot => {loot}")
    };

    start().play("disable b\nenable b\nwait 1").play(&look("ok", "none"));
    drop(start());
    stage.start_with(saving(&stage)).play(&look("ok", "none"));
    start().play("wait 1s");
    stage.start_with(saving(&stage)).play(&look("none", "1"));
}

/// STO-3
#[test]
fn a_thing_that_one_call_makes_and_places_is_saved_where_that_call_left_it() {
    let stage = Stage::of([keeper("a")]);
    let slowly = "a: it = spawn crate 0 0 0; set-id it box; burn 500000; put it 4 5 6";
    stage.start_with(saving(&stage)).play(slowly);
    stage.start_with(saving(&stage)).play("a: it = by-id box; pos it => ok; 4 5 6");
}
