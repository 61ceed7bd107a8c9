//! Guards: who is asked, in what order, and what comes of each answer.

use super::*;
use crate::kit::kit;

/// The guards `g` and `h`, and the kit `k` with a button and an apple in reach of ada.
fn town() -> Stage {
    with_powers(
        with_powers(Stage::of([kit("k").hooks("on_interact")]), "g", &["guard"]),
        "h",
        &["guard"],
    )
}

const SCENE: &str = "
    join ada
    join guest gus
    place ada 0 0.9 0
    place gus 2 0.9 0
    spawn t:k/archetype/button 0 0.5 -2 as button
    spawn t:k/archetype/apple -1 0.2 0 as apple
    wait 32
";

/// GRD-1, GRD-2
#[test]
fn a_guard_is_told_all_about_an_attempt_and_the_player_its_reason() {
    town().play(SCENE).play(
        "
        g: guard all use,take,give,go,emote,t:h/do,t:h/peek,no:such/verb {}
        as ada use 0 0.5 -2
        as ada take apple
        as ada give gus
        as ada emote waves
        as ada t:h/do answer queued
        as ada t:h/peek answer pure
        as ada go 0 1
        wait 2s
        see all is asked: t:h/peek by ada+ 'answer pure' for Player
        then all is asked: use by ada+ on *button at 0.0 -1.5 for Player
        then all is asked: take by ada+ on *apple with an item for Player
        then all is asked: give by ada+ on gus with an item for Player
        then all is asked: emote by ada+ 'waves' for Player
        then all is asked: t:h/do by ada+ 'answer queued' for Player
        then all is asked: go by ada+ at 0.0 1.0 for Player
        count 2 t:h =
        forget
        g: guard all use,t:h/do,t:h/peek { answer deny Not here. }
        as ada use 0 0.5 -2
        as ada t:h/do answer queued
        as ada t:h/peek answer pure
        wait 1s
        see to:ada Failed `use 0 0.5 -2`: Not here.
        see to:ada Failed `do answer queued`: Not here.
        see to:ada Refused `peek`: Not here.
        never t:h =
        never t:k interact
        g: guard bad dance {} => error `dance` cannot be guarded; use join, teleport, *
        ",
    );
}

/// GRD-1
#[test]
fn outside_its_boxes_a_guard_is_not_called_and_costs_nothing() {
    let mut game = town().play(SCENE);
    game.play("g: guard plot hit,go boxed { answer deny Mine. }; box plot 20 20 4; box plot 1.5 -1 2\nwait 1");
    let fuel = game.status("t:g").fuel_total;
    game.play("as ada hit apple\nas ada go 0 0.5\nwait 1s\ncount 2 to:ada done");
    assert_eq!(game.status("t:g").fuel_total, fuel);
    game.play(
        "
        as ada hit gus
        as ada go 21 21
        as gus hit ada
        wait 1s
        count 3 Failed*Mine.
        g: unbox plot 1.5 -1 2
        as gus hit ada
        wait 1s
        see to:gus done: hit
        g: box plot nan 0 1 => error a box's corner must be finite*
        g: box other 0 0 1 => error this mod has no guard `other`*
        ",
    );
}

/// GRD-2, GRD-3
#[test]
fn guards_run_by_priority_then_load_order_and_the_first_denial_ends_it() {
    town().play(SCENE).play(
        "
        h: guard first say 5 { answer replace 1% }; guard third say { answer replace 3% }
        g: guard second say { answer replace 2% }
        as ada say x
        wait 2
        see third is asked: say by ada+ '21x'
        see chat:0 ada: 321x
        forget
        g: guard second say { answer deny Hush. }
        as gus say x
        wait 2
        see to:gus Failed `say x`: Hush.
        never third is asked
        never chat:0
        g: guard second say { answer replace; long 2000 }
        as gus say x
        wait 1s
        see to:gus Failed `say x`: as t:g reworded it, the message is 2000 bytes
        ",
    );
}

/// GRD-3
#[test]
fn a_guarded_action_ends_on_the_same_tick_and_in_the_same_place_as_an_unguarded_one() {
    let outcome = |guard: &str| {
        let mut game = town().play(SCENE);
        game.play(&format!("g: {guard}\nh: {guard}\nforget"));
        for line in [
            "use 0 0.5 -2",
            "take apple",
            "say hi",
            "t:h/do now",
            "drop",
            "wait 3",
            "jump",
            "go 3 4",
        ] {
            game.send(roost_host::Input::Line { name: "ada".into(), text: line.into() });
        }
        game.play("join bob\nplace bob 9 0.9 9\nwait 4s");
        let lines = ["to:ada", "chat:0", "t:k interact", "t:h = ", "bob joined"]
            .map(|it| format!("{:?}", game.find(it)));
        (
            lines,
            game.session.position_of("ada"),
            game.session.position_of("bob"),
            game.find("is asked").len(),
        )
    };
    let (guarded, open) =
        (outcome("guard all use,take,say,drop,wait,jump,go,join,t:h/do {}"), outcome("now"));
    assert_eq!((&guarded.0, guarded.1, guarded.2), (&open.0, open.1, open.2));
    assert_eq!((guarded.3, open.3, open.0[0].matches("done").count()), (18, 0, 8));
}

/// GRD-3
#[test]
fn what_was_approved_is_all_that_is_done() {
    town().play(SCENE).play(
        "
        g: guard slow use,take { sleep 4 }
        h: guard plot take boxed { answer deny Mine. }; box plot 0.5 0.5 1
        as ada use 0 0.5 -2
        wait 2
        spawn t:k/archetype/button 0 0.5 -1 as nearer
        wait 1s
        see to:ada Failed `use 0 0.5 -2`: things changed before it could be done
        never t:k interact
        as ada take apple
        wait 2
        place apple 1 0.2 1
        wait 1s
        see to:ada Failed `take apple`: things changed
        h: unguard plot
        as ada take apple
        wait 2
        as ada stop
        wait 1s
        never done: take
        ",
    );
}

/// GRD-4
#[test]
fn every_way_to_speak_passes_the_same_guards_and_the_gamemodes_approval_is_one() {
    let referee = Mod::probe("ref").gamemode();
    with_powers(town().with(referee), "puppeteer", &["act-as-players"]).play(SCENE).play(
        "
        g: guard filter say 1 { answer replace [%] }
        ref: act approve say
        as ada say typed
        puppeteer: make-say ada { queued }; speak ada { spoken }
        wait 1s
        see chat:0 ada: [typed]
        see chat:0 ada: [queued]
        see chat:0 ada: [spoken]
        see filter is asked: say by ada+ 'spoken' for Mod(\"t:puppeteer\")
        count 3 t:ref approve * say
        forget
        g: guard filter say 1 { answer deny Hush. }
        puppeteer: make-say ada { queued }; speak ada { spoken }
        wait 1s
        see to:ada Refused `say`: Hush.
        never chat:0
        never t:ref approve
        ",
    );
}

/// GRD-5
#[test]
fn a_guard_that_traps_is_quarantined_or_is_silent_denies_until_it_is_disabled() {
    let stage =
        with_powers(Stage::of([]), "h", &["guard"]).config("[mods.'t:g']\npowers = ['guard']");
    let broken = Mod::agent("g", "wants = ['guard']")
        .on("start", "guard strict jump { panic }; guard kind face lenient { panic }");
    stage.with(broken).troubled().play(
        "
        join ada
        place ada 0 0.9 0
        wait 2
        as ada face 1 1
        as ada jump
        as ada jump
        as ada face 2 2
        wait 1s
        count 2 t:g failed in a guard
        see t:g: quarantined
        count 2 to:ada Failed `jump`: t:g must allow that, and does not answer
        count 2 to:ada done: face
        disable g
        as ada jump
        wait 2
        see to:ada done: jump
        wait 1s
        forget
        h: guard slow say { sleep 100 }
        as ada say hello
        wait 16
        never Failed
        wait 1
        see to:ada Failed `say hello`: t:h must allow that
        ",
    );
}

/// GRD-5, RLD-2
#[test]
fn a_reload_or_a_restart_leaves_no_gap_and_keeps_only_what_the_new_build_registers() {
    let stage = Stage::of([]).config("[mods.'t:g']\npowers = ['guard']");
    let slow_starter = Mod::agent("g", "wants = ['guard']")
        .on("start", "sleep 5; guard door jump { answer deny No. }");
    let mut game = stage
        .with(slow_starter)
        .troubled()
        .play("join ada\nplace ada 0 0.9 0\nwait 2\ng: guard extra face { answer deny No. }");
    for upset in ["reload g", "g& panic"] {
        game.play(&format!("forget\n{upset}\nwait 1\nas ada jump\nas ada face 1 1\nwait 1s"));
        game.play("see to:ada Failed `jump`: No.\nsee to:ada done: face");
    }
}

/// GRD-1, GRD-5
#[test]
fn a_guard_can_keep_out_anyone_but_an_operator_and_cannot_block_the_console() {
    let mut game = town().play(
        "
        g: guard door join,say,teleport,t:h/obey-h { answer deny Members only. }
        join ada
        join guest gus
        join operator olga
        see door is asked: join by ada+ for Player
        see host ada was turned away: Members only.
        see host gus was turned away: Members only.
        count 1 joined
        h: answer console => console
        chat olga 0 decree
        place olga 5 0.9 5
        as olga !where olga
        wait 2
        see chat:0 olga: decree
        see to:olga olga at 5
        forget
        g: guard door join { sleep 3 }
        join ada
        join Ada
        join bob
        join cy
        wait 1
        leave bob
        join operator cy
        see refused: someone called `Ada` is already joining
        ",
    );
    assert!(game.session.is_joining("ADA") && !game.session.is_joining("bob"));
    game.play(
        "wait 12\nsee ada joined\nsee bob was turned away\nnever bob joined\ncount 1 cy joined",
    );
}

/// GRD-1
#[test]
fn guards_and_boxes_have_quotas() {
    town().limits("guards_per_mod = 2; boxes_per_mod = 1").play(
        "
        g: guard one hit boxed {}; guard two hit {}; guard two hit {}; guard three hit {} => error * quota of 2 guards*
        g: box one 0 0 1; box one 1 1 1 => error * quota of 1 boxes*
        ",
    );
}

/// GRD-5, RLD-2
#[test]
fn a_start_that_fails_leaves_the_earlier_guards_in_force() {
    let stage = Stage::of([]).config("[mods.'t:g']\npowers = ['guard']");
    let fussy = Mod::agent("g", "wants = ['guard']")
        .on("start", "coins -1; guard door join { answer deny No. }");
    stage.with(fussy).troubled().play(
        "
        g: coins 1
        reload g
        wait 2
        reload g
        wait 2
        see it could not start, so its earlier guards hold
        join eve
        see eve was turned away: t:g must allow that, and does not answer
        g: coins 1
        reload g
        wait 2
        join eve
        see eve was turned away: No.
        ",
    );
}

/// GRD-1
#[test]
fn a_creature_that_is_removed_while_a_guard_decides_is_still_heard() {
    let farmer = agent("a").cuboid("pig", [1.0; 3], "kind = 'creature'");
    with_powers(Stage::of([farmer]), "g", &["guard"]).play(
        "
        join ada
        place ada 3 0.9 3
        g: guard filter say { answer replace %! }
        a: spawn one; speak-as one { oink }; despawn one
        wait 2
        see pig: oink!
        ",
    );
}
