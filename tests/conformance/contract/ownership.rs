//! Who may do what to an entity.

use roost_tests::{Game, Mod, Stage};

use crate::kit::{ADA, kit, pair};

/// Which of `read`, `write`, `name` and `remove` a probe may do to an entity. Removal comes last.
fn reach(game: &mut Game, probe: &str, entity: &str) -> String {
    let tries = [
        ("read", "pos E"),
        ("write", "put E 0 9 0"),
        ("name", "set-id E x"),
        ("remove", "despawn E"),
    ];
    let allowed = tries.into_iter().filter(|(_, program)| {
        let result = game.call(probe, &program.replace('E', entity));
        assert!(!result.starts_with("error") || result.starts_with("error 100"), "{result}");
        !result.starts_with("error")
    });
    allowed.map(|(verb, _)| verb).collect::<Vec<_>>().join(" ")
}

/// OWN-1, OWN-2, OWN-6, OWN-7, OWN-8, OWN-9, OWN-12, ERR-8
#[test]
fn a_spawner_may_do_all_a_declarer_all_but_remove_and_a_stranger_nothing() {
    let mut game = pair().with(Mod::probe("c")).play(
        "
        a: thing = spawn t:b/archetype/crate 0 0 0; body2 = spawn character 0 1 0
        share thing a b
        share thing a c
        share body2 a b
        c: put thing 1 1 1 => error 100 *t:c*t:a*grants*
        see host warn: t:c: *t:a
        ",
    );
    assert_eq!(reach(&mut game, "c", "thing"), "");
    assert_eq!(reach(&mut game, "b", "thing"), "read write name");
    assert_eq!(reach(&mut game, "a", "thing"), "read write name remove");
    assert_eq!(reach(&mut game, "b", "body2"), "");
    assert_eq!(reach(&mut game, "a", "body2"), "read write name remove");
}

/// OWN-5, OWN-6, OWN-7, OWN-8, OWN-9, CFG-5
#[test]
fn a_grant_gives_its_own_verbs_over_its_own_owner() {
    for (verb, over, expected) in [
        ("read", "owner:t:a", "read"),
        ("write", "owner:t:a", "write"),
        ("remove", "owner:*", "remove"),
        ("read write remove", "owner:t:b", ""),
    ] {
        let mut game =
            pair().grant("t:b", verb, over).play("a: c = spawn crate 0 0 0\nshare c a b");
        assert_eq!(reach(&mut game, "b", "c"), expected, "{verb} over {over}");
    }
}

/// OWN-5, OWN-11
#[test]
fn a_grant_reaches_no_body_and_attaches_no_row() {
    let stage =
        Stage::of([kit("gm").gamemode(), kit("b")]).grant("t:b", "read write remove", "owner:*");
    let mut game = stage.play(
        "
        join ada
        join bob
        gm: c = spawn crate 0 0 0; owned = spawn character 5 1 0; control 2 owned
        share c gm b
        b: set c label text text hello => error 100 *
        gm: set c label text text \"\"
        b: set c label text text hello
        ",
    );
    assert_eq!(reach(&mut game, "b", "@1"), "");
    assert_eq!(reach(&mut game, "b", "@2"), "");
}

/// OWN-5, OUR-12
#[test]
fn the_gamemode_reads_and_removes_any_mods_things_and_moves_any_player() {
    let stage = Stage::of([kit("gm").gamemode(), kit("a")]);
    let mut game = stage.play("join ada\na: c = spawn crate 0 0 0\nshare c a gm");
    assert_eq!(reach(&mut game, "gm", "c"), "read remove");
    assert_eq!(reach(&mut game, "gm", "@1"), "read write");
}

/// OWN-3, OWN-6, OWN-7, OWN-8, OWN-9, OWN-11, PLR-5
#[test]
fn a_press_or_a_touch_gives_standing_over_that_players_body_alone() {
    let tries = "kept = body-of 1; pos kept; set kept transform scale vec3 1 1 1; set-id kept x; despawn kept; pos @2";
    Stage::of([kit("a").on("interact", tries).on("contact", tries)]).play(ADA).play(
        "
        join bob
        place bob 20 0.9 0
        a: spawn button 2 1 0
        as ada use 2 1 0
        wait 16
        see interact = ok; 0 ~0.9 0; ok; error 100 *; error 100 *; error 100
        a: pos kept => error 100 *
        a: spawn pad 0 1 0
        wait 2
        see contact = ok; 0 ~0.9 0; ok; error 100 *; error 100 *; error 100
        ",
    );
}

/// OWN-3
#[test]
fn no_other_event_gives_standing() {
    let a = kit("a")
        .hooks("on_join on_tick")
        .signal("Ping", "SERVER_MODS")
        .request("Ask")
        .with_client("");
    let a =
        ["join", "tick", "signal", "request"].into_iter().fold(a, |a, event| a.on(event, "pos @1"));
    let mut game = Stage::of([a]).play("join ada\na: subscribe ping; raise ping x\na@1: ask ask x");
    for event in ["join", "tick", "signal", "request"] {
        game.play(&format!("see t:a {event} = error 100"));
    }
}

/// OWN-3, LIM-12, PLR-7
#[test]
fn standing_lasts_sixteen_ticks_from_the_event() {
    // At 64 Hz, 250 ms is 16 ticks.
    Stage::of([kit("a").on("interact", "sleep 250; pos body; sleep 10; pos body")]).play(ADA).play(
        "
        a: spawn button 2 1 0
        as ada use 2 1 0
        wait 1s
        see interact = ok; 0 ~0.9 0; ok; error 100
        forget
        a: on interact pos body
        a& sleep 800
        wait 1
        as ada use 2 1 0
        wait 1s
        see interact = error 100
        ",
    );
}

/// OWN-4, OWN-6, OWN-7, OWN-11
#[test]
fn the_first_mod_to_declare_the_label_row_writes_it_on_possessed_bodies() {
    let decorator = |name| kit(name).declares("body-rows = ['label']");
    Stage::of([decorator("a"), decorator("b"), kit("gm").gamemode()]).play(
        "
        see warn: *t:b*t:a
        join ada
        a: set @1 label text text Ada
        a: get @1 label text; put @1 0 9 0 => error 100 *; error 100 *
        b: set @1 label text text \"\" => error 100 *
        b: spawn crate 0 0 0
        a: former = body-of 1
        gm: release @1
        a: set former label text text Ada => error 100 *
        ",
    );
}
