//! What a mod cannot do with the standing that a press or a touch gave it.

use roost_tests::{Game, Stage};

use crate::kit::{ADA, kit};

/// Ada presses the button of `a`, whose handler runs `program` that once.
fn after_a_press(stage: Stage, program: &str) -> Game {
    let mut game = stage.play(ADA);
    game.play(&format!(
        "
        a: spawn button 2 1 0; pig = spawn pig 0 0.5 2; apple = spawn apple 0 0.1 1
        a: on interact {program}
        as ada use 2 1 0
        see t:a interact =
        never interact = *error
        a: on interact pos body
        "
    ));
    game
}

fn alone(program: &str) -> Game {
    after_a_press(Stage::of([kit("a")]), program)
}

/// OWN-13
#[test]
fn an_action_or_a_step_needs_the_right_when_its_turn_comes() {
    let late = ["say late", "emote late", "give pig", "drop", "hit pig", "use 2 1 0", "step"];
    let late = late.map(|action| format!("act body {action}")).join("; ");
    for delay in ["wait 64", "go -3 0; act body go 0 0"] {
        alone(&format!("act watch; act body take apple; act body {delay}; {late}")).play(
            "
            wait 4s
            see t:a completed * take
            count 1 t:a interact 1
            never late
            never t:a step
            never t:a completed * give
            never t:a completed * drop
            never t:a completed * hit
            see failed*standing lasts 16 ticks
            ",
        );
    }
}

/// OWN-13
#[test]
fn an_action_whose_turn_comes_in_time_is_done() {
    alone("act body wait 8; act body say prompt").play("wait 1s\nsee ada: prompt");
}

/// OWN-13
#[test]
fn a_mods_wait_holds_up_the_players_queue_no_longer_than_its_standing() {
    alone("act body wait 99999").play("as ada say mine\nwait 32\nsee ada: mine");
}

/// OWN-13
#[test]
fn an_action_that_takes_time_needs_the_right_when_it_takes_effect() {
    let stage = Stage::of([kit("a")]).limits("action_duration_ms = { say = 1000 }");
    after_a_press(stage, "act body say slow").play("wait 2s\nnever slow");
}

/// OWN-13
#[test]
fn movement_outlasts_standing_until_the_player_steers_or_stops() {
    let walks = "act body go -4 0; act body go -4 -4; act body go -8 -4";
    alone(walks).play("wait 4s\nat ada -8 ~0.9 -4");
    for cancel in ["steer ada 0 1\nsteer ada 0 0", "as ada stop"] {
        alone(walks).play(&format!("wait 31\n{cancel}\nwait 4s\nat ada ~-1.6 ~0.9 0"));
    }
}

/// OWN-13, FLD-1
#[test]
fn a_card_on_a_body_works_only_while_its_mod_has_standing() {
    let stage = Stage::of([kit("a"), kit("gm").gamemode()]);
    after_a_press(stage, "k = mount body; card k capture pig").play(
        "
        a: card k scan => *pig*
        wait 16
        a: card k pull; card k get => lost no*power; idle
        a: card k scan => error refused: *16 ticks*
        a: card k capture pig => error refused: *
        a: card k write capture 2 => error refused: *
        a: on interact card k scan
        as ada use 2 1 0
        see interact = *pig
        wait 20
        gm: k = mount @1; card k scan => ok; *pig*
        forget
        as ada use 2 1 0
        see interact = error refused: *gone
        ",
    );
}

/// OWN-13, CHT-2
#[test]
fn a_listener_on_a_body_hears_only_while_its_mod_has_standing() {
    alone("chat body listen 7").play(
        "
        a: chat pig say 7 early
        wait 16
        a: chat pig say 7 late
        wait 2
        see t:a heard*early
        never t:a heard*late
        ",
    );
}

/// OWN-14
#[test]
fn a_press_that_a_mod_queued_gives_no_standing() {
    let mut game = Stage::of([kit("a").on("interact", "act body use 2 1 0")]).play(ADA);
    game.play(
        "
        a: spawn button 2 1 0
        as ada use 2 1 0
        wait 2s
        count 2 t:a interact 1
        count 1 t:a interact = error 100
        forget
        as ada use 2 1 0
        wait 2
        see t:a interact =
        never error 100
        ",
    );
}

/// OWN-14
#[test]
fn a_touch_that_a_mod_moved_the_player_into_or_out_of_gives_no_standing() {
    let moves = [
        "act body go -6 0; act body go -9 0",
        "put body -6 0.9 0",
        "put body -6 5 0",
        "things write body -6 0.9 0 0 0 0 1",
    ];
    for moves in moves {
        let stage = Stage::of([kit("a").on("contact", "pos @1")]);
        after_a_press(stage, &format!("spawn pad -6 0.6 0; {moves}")).play(
            "
            wait 3s
            see t:a contact started*player(1)
            see t:a contact = error 100
            never t:a contact = -
            as ada go -9 0
            wait 2s
            forget
            as ada go -6 0
            wait 2s
            see t:a contact = -
            ",
        );
    }
}

/// OWN-14
#[test]
fn a_steering_player_who_is_teleported_onto_a_pad_gives_no_standing() {
    Stage::of([kit("a").on("contact", "pos @1"), kit("gm").gamemode()]).play(ADA).play(
        "
        a: spawn pad 20 0.6 0
        steer ada 0 1
        gm: put @1 20 0.9 0
        wait 1s
        see t:a contact started
        then t:a contact = error 100
        then t:a contact ended
        then t:a contact = 20
        ",
    );
}

/// OWN-14
#[test]
fn a_touch_that_an_order_or_a_field_brings_about_gives_no_standing() {
    let by_field = "c = spawn crate 0 0.5 3; k = mount c; card k capture @1; card k move 0 4 2";
    let by_order = "unit register @1 4";
    for (begin, end) in [(by_field, "card k release"), (by_order, "unit move $unit -4 0")] {
        let stage = Stage::of([kit("a").on("contact", "pos @1"), kit("gm").gamemode()]);
        stage.grant("t:gm", "hold", "players").play(ADA).play(&format!(
            "
            a: spawn pad -4 0.6 0
            gm: {begin} => $unit
            wait 1s
            gm: {end}
            wait 2s
            see t:a contact started*player(1)
            count 1 t:a contact = error 100
            count 1 t:a contact =
            "
        ));
    }
}
