//! A guest that forges, keeps or does not return a lent handle.

use roost_tests::{Game, Mod, Stage, wat};

const IMPORTS: &str = r#"
    (import "host/player" "[method]player.session" (func $session (param i32) (result i64)))
    (import "host/player" "[resource-drop]player" (func $drop (param i32)))
    (import "host/entity" "despawn" (func $despawn (param i32 i32)))
    (import "host/log" "log" (func $log (param i32 i32 i32)))
    (global $kept (mut i32) (i32.const 0))
    (data (i32.const 64) "got through")
    (func $boast (call $log (i32.const 2) (i32.const 64) (i32.const 11)))
"#;

fn cheat(on_join: &str, on_tick: &str) -> Game {
    let half = wat::server(&format!(
        r#"{IMPORTS}
        (func (export "API#on-join") (param i64 i64 i64 i64) (param $player i32) (param i32 i32 i32) {on_join})
        (func (export "API#on-tick") (param i64 i64 i64 i64 f32) {on_tick})"#
    ));
    let witness = Mod::probe("witness").hooks("on_join");
    let mut game = Stage::of([Mod::new("cheat").server(half).hooks("on_join on_tick"), witness])
        .troubled()
        .start();
    game.play("join ada\nwait 2\njoin bob\nwait 2\nwitness: count join; x = body-of 1; x = body-of 2 => 2; ok; ok");
    game
}

/// PLR-1
#[test]
fn a_handle_that_is_used_and_returned_in_its_event_works() {
    cheat(
        "(drop (call $session (local.get $player))) (call $drop (local.get $player)) (call $boast)",
        "",
    )
    .play("count 2 t:cheat got through\nnever failed");
}

/// PLR-1
#[test]
fn a_forged_handle_stops_only_the_forger() {
    for forgery in [
        "(drop (call $session (i32.add (local.get $player) (i32.const 1))))",
        "(drop (call $session (i32.const 0)))",
        "(drop (call $session (i32.const -1)))",
        // A player is not an entity.
        "(call $despawn (local.get $player) (i32.const 128))",
    ] {
        cheat(&format!("{forgery} (call $boast)"), "")
            .play("see t:cheat failed in on-join: *keep the session number\nnever got through");
    }
}

/// PLR-1
#[test]
fn a_handle_kept_past_its_event_is_dead() {
    let keep = "(global.set $kept (local.get $player)) (call $drop (local.get $player))";
    cheat(keep, "(drop (call $session (global.get $kept))) (call $boast)")
        .play("see t:cheat failed in on-tick: *only during its event\nnever got through");
}

/// PLR-1
#[test]
fn a_handle_that_is_not_returned_fails_its_handler() {
    cheat("", "")
        .play("see t:cheat failed in on-join: *must be dropped before the handler returns");
}
