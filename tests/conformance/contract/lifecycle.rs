//! Loading, hooks and ticks.

use std::time::{Duration, SystemTime};

use roost_tests::{Mod, Stage, guests};

use crate::kit::{ADA, kit};

const BUILT: &str = "target/wasm32-wasip2/release";

/// LIF-1, DEP-3
#[test]
fn init_runs_in_load_order_with_the_world_ready_and_before_any_event() {
    let a = kit("a").manifest("[needs]\n't:b' = '1'").hooks("on_tick");
    let b = kit("b").on("init", "spawn t:a/archetype/pad 0 0 0; sleep 500");
    Stage::of([a.on("init", "raycast 0 5 0 0 -1 0 9; sleep 500; count contact; ticks"), b]).play(
        "
        see load order: t:b@1.0.0*t:a@1.0.0
        then 0 t:b init = ok; ok
        then 0 t:a init = none at 0 0 0 *; ok; 0; 0
        wait 2
        then t:a contact started
        ",
    );
}

/// LIF-1, LIF-10
#[test]
fn no_event_precedes_the_init_of_a_restarted_half() {
    Stage::of([kit("a").hooks("on_join on_tick").on("init", "sleep 200; count join; ticks")])
        .troubled()
        .play(
            "
        a& panic oops
        forget
        join ada
        wait 1s
        see t:a init = ok; 0; 0
        then t:a join 1
        count 1 t:a join 1
        ",
        );
}

/// LIF-2, OUR-9
#[test]
fn a_missing_half_is_logged_and_left_out() {
    let stage = Stage::of([Mod::new("a").hooks("on_join"), kit("b").hooks("on_join")]).troubled();
    let game = stage.play("see host error: *a_server.wasm\njoin ada\nsee t:b join 1");
    assert_eq!(game.session.left_out(), 1);
}

/// ID-4
#[test]
fn a_half_is_sought_beside_the_manifest_and_then_where_cargo_builds_it() {
    let probe = || guests::component("probe_server");
    let bare = |name: &str| Mod::new(name).hooks("").on("obey", &format!("obey-{name}"));
    let stage = Stage::of([
        bare("in-target").file(&format!("{BUILT}/in-target_server.wasm"), probe()),
        bare("under-score").file(&format!("{BUILT}/under_score_server.wasm"), probe()),
        Mod::probe("both").file(&format!("{BUILT}/both_server.wasm"), "not wasm"),
    ]);
    let newer = stage.path().join(format!("workshop/t/both/{BUILT}/both_server.wasm"));
    let newer = std::fs::File::options().append(true).open(newer).unwrap();
    newer.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    stage.play("see t:in-target init\nsee t:under-score init\nsee t:both init\nsee warn: *both_server.wasm*newer");
}

/// LIF-3
#[test]
fn a_half_gets_no_call_while_one_is_suspended() {
    // A second entry would also trip the probe's `RefCell`.
    Stage::of([kit("a").hooks("on_join on_tick").on("join", "sleep 100")]).play(
        "
        join ada
        join bob
        wait 1s
        see t:a join 1
        then t:a join = ok
        then t:a join 2
        then t:a join = ok
        ",
    );
}

/// LIF-4
#[test]
fn ticks_need_their_hook_and_either_arrival_hook_brings_both() {
    Stage::of([
        kit("none"),
        kit("join").hooks("on_join"),
        kit("leave").hooks("on_leave"),
        kit("tick").hooks("on_tick"),
    ])
    .play(
        "
            join ada
            wait 2
            leave ada
            count 2 t:* join 1 fresh
            count 2 t:* leave 1 quit
            never t:none join
            never t:tick join
            none: ticks => 0
            join: ticks => 0
            tick: ticks => 5
            ",
    );
}

/// LIF-5
#[test]
fn an_undeclared_half_loads_with_a_warning_and_only_a_client_half_ticks() {
    let a = Mod::probe("a").with_client("").file("mod.toml", "[mod]\nversion = '1.0.0'");
    let mut game = Stage::of([a]).play(
        "
        see warn: *declares.server
        see warn: *declares.client
        join ada
        wait 8
        a: ticks; count join => 0; 0
        ",
    );
    assert_ne!(game.call("a@1", "ticks"), "0");
}

/// LIF-6, LIF-7
#[test]
fn a_slow_mod_gets_only_the_newest_tick_and_dt_is_one_step() {
    for (config, step, sleep) in [("", "0.015625", 500), ("[session]\ntick_rate = 10", "0.1", 3200)]
    {
        Stage::of([kit("a").hooks("on_tick").on("tick", "raised-at; dt")]).config(config).play(
            &format!(
                "
            wait 2
            a& sleep {sleep}
            wait 33
            see 1 t:a tick = 1; {step}$
            see 35 t:a tick = 35; {step}$
            count 3 t:a tick
            "
            ),
        );
    }
}

/// LIF-9
#[test]
fn the_structural_exports_are_not_called() {
    Stage::of([kit("gm").gamemode()]).play(ADA).play(
        "
        gm: c = spawn character 0 1 0; put c 1 1 1; control 1 c; release c; despawn c
        leave ada
        gm: count structural => 0
        ",
    );
}

/// LIF-12
#[test]
fn a_session_without_a_data_folder_leaves_nothing_behind() {
    let stage = Stage::of([kit("a")]);
    for _ in 0..2 {
        let game = stage.play("a: things instances; storage get shared k => []; none\na: spawn crate 0 0 0; storage set shared k v");
        game.session.finish().unwrap();
    }
}
