//! The action queue that players and mobiles share.

use roost_tests::{Game, Stage};

use crate::kit::{ADA, alone, kit, pair};

fn ticks(game: &Game, pattern: &str) -> Vec<u64> {
    game.find(pattern).iter().map(|(tick, _)| *tick).collect()
}

/// ACT-1, ACT-9, ACT-11
#[test]
fn each_built_in_action_does_the_same_typed_or_queued_by_a_mod() {
    let typed = [
        "go 2 0",
        "face 2 9",
        "jump",
        "wait 64",
        "use 4 1 0",
        "say hi",
        "emote waves",
        "take snack",
        "drop",
        "take snack",
        "give pinky",
        "hit pinky",
    ];
    let play = |prefix: &str| {
        let mut game = Stage::of([kit("gm").gamemode()]).play(ADA);
        game.play(
            "
            spawn apple 2 0.1 1 as snack
            gm: snack = newest
            spawn pig 2 0.5 2 as pinky
            gm: pinky = newest; spawn button 4 1 0; act watch
            ",
        );
        for action in typed {
            game.play(&format!("{prefix} {action}"));
        }
        game.play("wait 10s\nat ada 2 ~0.9 0\nsee chat:0 ada: hi\nsee chat:0 * ada waves\nsee t:gm interact 1");
        game.find("t:gm completed")
            .iter()
            .map(|(_, line)| line[15..].to_owned())
            .collect::<Vec<_>>()
    };
    let deeds = play("as ada");
    assert_eq!(deeds.len(), typed.len(), "{deeds:#?}");
    assert_eq!(deeds[10..], ["@1 give target=pinky item=snack", "@1 hit target=pinky item=none"]);
    assert_eq!(play("gm& act @1"), deeds);
}

/// ACT-1
#[test]
fn follow_keeps_an_offset_in_the_targets_frame_or_the_worlds() {
    alone().play(
        "
        a: leader = spawn pig 0 0.5 0; p = spawn pig 9 0.5 9; q = spawn pig -9 0.5 9
        a: act p follow leader 0 0 5 target; act q follow leader 0 0 5 world; act leader go 10 0
        wait 8s
        a: pos p; pos q => ~5 ~0.5 ~0; ~10 ~0.5 ~5
        count 1 t:a ended
        a: despawn leader
        wait 2
        count 3 t:a ended
        ",
    );
}

/// ACT-2
#[test]
fn an_idle_mobile_starts_at_once_and_then_keeps_to_its_durations_and_delays() {
    let limits = "action_duration_ms = { emote = 500 }; action_delay_ms = { say = 250, emote = 0 }";
    let game = alone()
        .limits(limits)
        .play("join ada\nwait 9\nas ada say 1\nas ada say 2\nas ada emote 3\nwait 2s");
    assert_eq!(ticks(&game, "to:ada done"), [10, 26, 74]);
}

/// ACT-2
#[test]
fn steering_is_no_faster_than_walking() {
    alone().play(ADA).play("steer ada 1000 0\nwait 1s\nat ada ~4 ~0.9 0\nsteer ada 0 0\nas ada go 99 0\nwait 1s\nat ada ~8 ~0.9 0");
}

/// ACT-2, ACT-3
#[test]
fn a_thousand_commands_in_a_tick_gain_nothing_and_delay_no_one() {
    let mut game = alone().play("join ada\njoin bob\nwait 1s\nforget");
    game.play(&format!("{}as bob say word", "as ada say word\n".repeat(1000)));
    // Bob waits for each word before he says the next.
    for _ in 0..640 {
        let spoke = ticks(&game, "to:bob done").last() == Some(&game.session.now());
        game.play(if spoke { "as bob say word" } else { "wait 1" });
    }
    let (flood, patient) = (ticks(&game, "chat:0 ada"), ticks(&game, "chat:0 bob"));
    assert!(!flood.is_empty() && patient.starts_with(&flood), "{flood:?} against {patient:?}");
    game.play("see to:ada *say word*full\nnever to:bob Refused");
}

/// ACT-3
#[test]
fn a_queue_holds_32_and_each_action_ends_once() {
    alone().play(
        "
        a: p = spawn pig 0 0.5 0; i = spawn apple 9 0.1 0
        a: act p take i; act p go 8 0; act p take i; repeat 31 act p wait 999 => *; *; *; 29x ok, 2x error *32*
        wait 4s
        see ended p * failed: *far
        then ended p * done
        then ended p * done
        a: act p stop
        wait 2
        count 29 ended p * cancelled
        a: act p go 99 0; act p jump; despawn p
        wait 2
        count 34 t:a ended
        ",
    );
}

/// ACT-3
#[test]
fn stop_does_not_cancel_a_delay_that_is_owed() {
    let stage = alone().limits("action_delay_ms = { say = 500 }");
    let game = stage.play("join ada\nas ada say 1\nas ada say 2\nwait 1\nas ada stop\nas ada say 3\nwait 2s\nnever ada: 2");
    assert_eq!(ticks(&game, "to:ada done"), [1, 33]);
}

/// ACT-3, OUR-10
#[test]
fn an_action_with_a_bad_number_is_refused() {
    alone().play(ADA).play(
        "
        a: p = spawn pig 0 0.5 5; c = spawn crate 0 0 0
        a: act p go NaN 0; act p face 0 1e30; act p use inf 0 0; act c jump => error 100 *; error 100 *; error 100 *; error 100 *
        as ada go NaN 0
        as ada go 1e30 0
        wait 8
        count 2 to:ada
        at ada 0 ~0.9 0
        ",
    );
}

/// ACT-4
#[test]
fn the_queue_waits_for_a_script_step_and_skips_a_failed_mods() {
    let mut game = pair().troubled().play(
        "
        b: p = spawn t:a/archetype/pig 0 0.5 0
        share p b a
        a: on step sleep 500
        a: act p step; act p say after
        wait 1s
        see t:a step p
        then t:a step = ok
        then chat:0 pig: after
        count 2 t:a ended p * done
        a: on step panic oops
        ",
    );
    game.play("a: act p step; act p step\nb: act p say later\nwait 1s\nsee chat:0 pig: later\ncount 1 t:a failed");
}

/// ACT-7
#[test]
fn an_action_that_a_mobile_cannot_do_fails_with_a_line_in_the_log() {
    Stage::of([kit("a").cuboid("fish", [1.0; 3], "kind = 'creature'; cannot = ['say']")]).play(
        "
        a: f = spawn fish 0 0.5 0; act f say blub; act f emote bubbles
        wait 2s
        see ended f * failed
        see host *fish*say
        never blub$
        see chat:0 * fish bubbles
        ",
    );
}

/// ACT-9
#[test]
fn a_mod_directs_only_mobiles_it_may_write_and_tells_one_player() {
    pair().play(ADA).play(
        "
        join bob
        a: p = spawn pig 0 0.5 5; act tell 2 just%20you
        see to:bob just you
        never to:ada
        join cy
        leave cy
        a: act tell 3 too%20late; act tell 4 no%20one => ok; error 100 *
        share p a b
        b: act p jump; act p step; act p stop; act @1 jump => error 100 *; error 100 *; error 100 *; error 100 *
        ",
    );
}

/// ACT-10
#[test]
fn take_give_and_hit_reach_3_metres_and_a_mobile_carries_one_item() {
    pair().play(
        "
        b: near = spawn apple 2.8 0.1 0; spare = spawn apple 0 0.1 1; far = spawn pig 0 0.5 -3.2
        share near b a
        share spare b a
        share far b a
        a: p = spawn pig 0 0.5 0; act p take near; act p take spare; act p give far; act p hit far
        wait 4s
        see ended p * done
        then ended p * failed: *carr
        then ended p * failed: *far
        then ended p * failed: *far
        a: act p go 0 -1; act p hit far; act p go 10 -1
        wait 6s
        count 4 ended p * done
        a: despawn p
        wait 2s
        b: pos near => ~10 ~0.1 ~-1
        ",
    );
}

/// ACT-11
#[test]
fn a_deed_is_reported_to_both_declarers_and_the_gamemode() {
    let watcher = |name| kit(name).on("init", "act watch");
    Stage::of([watcher("a"), watcher("b"), watcher("c"), watcher("gm").gamemode()]).play(
        "
        c: p = spawn t:a/archetype/pig 0 0.5 0; q = spawn t:b/archetype/pig 2 0.5 0; act p hit q
        wait 1s
        count 1 t:a completed * hit
        count 1 t:b completed * hit
        count 1 t:gm completed * hit
        never t:c completed
        ",
    );
}

/// ACT-11
#[test]
fn the_gamemode_approves_a_verb_within_16_ticks_or_it_fails() {
    Stage::of([kit("gm").gamemode(), kit("b")]).play(ADA).play(
        "
        b: act approve say => error *
        gm: act approve say; act approve dance => ok; error *
        as ada say one
        wait 1s
        see t:gm approve @1 say
        then chat:0 ada: one
        gm: refuse hush
        as ada say two
        wait 1s
        see to:ada *hush
        gm: answer yes
        gm: on approve sleep 300
        as ada say three
        wait 1s
        see to:ada *say three*in time
        gm: on approve sleep 200
        as ada say four
        wait 1s
        see chat:0 ada: four
        count 2 chat:0
        ",
    );
}

/// ACT-11, ACT-8
#[test]
fn a_reload_leaves_no_gap_in_approvals_or_verbs() {
    Stage::of([kit("gm").gamemode()]).play(ADA).play(
        "
        join bob
        gm: act approve say; act verb queued wave waves; answer state
        reload gm
        as ada say one
        as bob wave
        wait 1s
        see reloaded, with its state
        see t:gm approve @1 say
        see t:gm verb 2 wave
        forget
        as ada say two
        wait 1s
        see chat:0 ada: two
        never approve
        ",
    );
}

/// ACT-1, ACT-10
#[test]
fn no_players_name_hides_a_thing_or_hides_them() {
    let hex = "0123456789abcdef0123456789abcdef";
    alone().play(ADA).play(&format!(
        "
        join apple
        join {hex}
        place {hex} 1 0.9 0
        a: spawn apple 1 0.1 1
        as ada take apple
        as ada give {hex}
        wait 1s
        see to:ada done: take
        see to:ada done: give
        "
    ));
}

/// ACT-3, FLD-5
#[test]
fn steering_cancels_a_walk_whichever_came_first_but_not_one_that_a_field_has_paused() {
    alone().play(ADA).play(
        "
        steer ada 0 -1
        as ada go 20 100
        as ada say hello
        wait 8
        see to:ada Cancelled*go 20 100
        see chat:0 ada: hello
        steer ada 0 0
        as ada go 9 0
        wait 1s
        field ada capture self
        steer ada 1 0
        wait 8
        steer ada 0 0
        field ada release
        wait 3s
        at ada 9 0.9 0
        ",
    );
}
