//! Pure player commands, and the verbs that mods add.

use roost_tests::Stage;

use crate::kit::{ADA, alone, kit, pair, with_chest};

/// ACT-5
#[test]
fn a_thousand_pure_commands_leave_the_world_as_it_would_have_been() {
    let hash_after = |lines: &str| {
        let mut game = alone().play(ADA);
        game.play(&format!("as ada go 9 0\n{lines}\nwait 2s\nas ada say hello\nwait 4"));
        game.session.world(|world| world.state_hash())
    };
    let others = "as ada columns 40\nas ada rows 5\nas ada help\nas ada queue\nas ada who";
    assert_eq!(
        hash_after(&("as ada language es\nas ada language en\n".repeat(500) + others)),
        hash_after("")
    );
    assert_ne!(hash_after("as ada stop"), hash_after(""));
}

/// ACT-5
#[test]
fn pure_commands_run_at_once_behind_a_full_queue_or_without_a_body() {
    let mut game = alone().play("join ada\njoin bob\ndespawn bob");
    game.play(&("as ada wait 999\n".repeat(32) + "as ada queue\nas bob who\nas bob jump")).play(
        "
        see 2 to:ada 32. wait 999
        see 2 to:bob *ada, bob
        see 2 to:bob *no body
        never to:ada *full
        ",
    );
}

/// ACT-6
#[test]
fn messages_follow_each_players_language_columns_and_rows() {
    let mut game = alone().play(
        "
        join ada
        join bob
        as ada language es
        as ada queue
        as bob queue
        as ada jmup
        see to:ada Tu cola está vacía
        see to:bob Your queue is empty
        see to:ada Verbo desconocido*jump
        as ada columns 20
        as ada rows 6
        forget
        as ada help
        count 6 to:ada
        see to:ada *more
        as ada more
        count 12 to:ada
        ",
    );
    game.play("as bob help\nnever to:bob -- ");
    assert!(
        game.find("to:ada").iter().all(|(_, line)| line.chars().count() <= "to:ada ".len() + 20)
    );
}

/// ACT-8
#[test]
fn a_queued_verb_takes_its_turn_and_gives_standing() {
    Stage::of([kit("a").on("verb", "pos body; cause")]).play(ADA).play(
        "
        a: act verb queued dance shows your moves
        as ada go 2 0
        as ada   DANCE  the Tango
        wait 16
        never t:a verb
        wait 1s
        see t:a verb 1 dance the Tango$
        then t:a verb = 2 ~0.9 0; player 1
        as ada help
        as ada dnace
        see to:ada dance*shows your moves
        see to:ada *dnace*dance
        ",
    );
}

/// ACT-8
#[test]
fn a_pure_verb_runs_at_once_ten_times_a_second_and_cannot_change_the_world() {
    let mut game = alone().play(ADA);
    game.play("a: act verb pure peek looks; c = spawn crate 1 2 3; p = spawn pig 0 0.5 5; k = mount c\nas ada wait 9999");
    for change in [
        "spawn crate 0 0 0",
        "put c 0 0 0",
        "set-id c x",
        "despawn c",
        "things write c 0 0 0 0 0 0 1",
        "things set-speed p 1",
        "act p jump",
        "chat c say 0 x",
        "card k capture p",
        "unit register c 1",
        "timer after 1",
    ] {
        game.play(&format!("a: on verb pos c; act tell 1 seen; {change}\nforget\nas ada peek\nsee verb = 1 2 3; ok; error\nwait 8"));
    }
    game.play("wait 1s\nforget")
        .play(&"as ada peek\n".repeat(15))
        .play("count 10 t:a verb 1 peek\nsee to:ada *too fast");
}

/// ACT-8
#[test]
fn an_operators_verb_is_refused_to_players() {
    alone().play(
        "
        join ada
        join operator root
        a: act verb operator smite strikes
        as ada smite them
        as root smite all
        verb smite again
        see to:ada *operator
        see t:a verb 2 smite all
        see t:a verb smite again
        count 2 t:a verb
        ",
    );
}

/// ACT-8
#[test]
fn a_clash_of_verbs_is_reported_and_full_names_still_work() {
    pair().play(ADA).play(
        "
        a: act verb pure wave first
        b& act verb pure wave second
        see host warn: t:b: *wave*t:a
        as ada wave plain
        as ada t:b/wave full
        as ada t:a/wave full
        see t:a verb 1 wave plain
        see t:b verb 1 wave full
        see t:a verb 1 wave full
        count 3 verb 1 wave
        ",
    );
}

/// ACT-8
#[test]
fn a_verb_registered_with_a_capital_answers_in_any_letter_case() {
    with_chest().play(
        "
        join ada
        as ada Ábrete one
        as ada ábrete two
        as ada ÁBRETE three
        as ada T:Chest/ábrete four
        wait 1s
        see opened one
        then opened two
        then opened three
        then opened four
        ",
    );
}
