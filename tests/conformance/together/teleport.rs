//! Moving a player at a stroke.

use roost_host::world::SessionId;

use super::*;
use crate::kit::kit;

fn stage() -> Stage {
    with_powers(
        with_powers(Stage::of([kit("k"), provider("p", 0)]), "a", &["teleport", "guard"]),
        "g",
        &["guard"],
    )
}

/// HUD-5
#[test]
fn a_teleport_ends_a_walk_and_a_hold_and_finds_a_free_spot() {
    let mut game = stage().play(
        "
        join ada
        place ada 0 0.9 0
        as ada go 50 0
        wait 8
        a: teleport ada -20 0.9 5
        wait 1s
        see to:ada Cancelled `go 50 0`
        at ada -20 0.9 5
        spawn t:k/archetype/crate -20 0.5 7 as lift
        
        ",
    );
    let key =
        game.session.world(|world| world.key_of(world.body_of(SessionId(1)).unwrap()).unwrap());
    game.play(&format!("field lift capture {key}\nas ada jump\nsee you are held by a field"));
    game.play("spawn t:k/archetype/block 30 0.5 30 as rock\na: teleport ada 30 0.5 30\nwait 1s\nas ada jump\nwait 2s\nsee to:ada done: jump");
    let [x, y, z] = game.session.position_of("ada").unwrap();
    let apart = (x - 30.0).abs().max((z - 30.0).abs());
    assert!(apart < 2.0 && (apart > 0.7 || y > 1.8), "{x} {y} {z}");
    assert_eq!(game.session.world(|world| world.teleports_of(SessionId(1))), 2);
    game.play("a: teleport ada 0 nan 0 => error a destination must be finite*");
}

/// HUD-5, GRD-1, SVC-5
#[test]
fn a_denied_teleport_is_an_error_that_undoes_its_fee() {
    stage().play(
        "
        join ada
        place ada 0 0.9 0
        a: guard own teleport { answer deny Never. }
        g: guard jail teleport boxed { answer deny Stay. }; box jail 10 10 5
        a: call 0 { coins 5 }; teleport ada 12 1 12 => error Stay.
        see jail is asked: teleport by ada+ at 12.0 12.0 for Mod(\"t:a\")
        p: get purse => none
        at ada 0 * 0
        g: guard jail teleport {}
        a: call 0 { coins 2 }; teleport ada 12 1 12; commit => committed
        at ada 12 * 12
        as ada unstuck
        wait 2
        see to:ada Refused `unstuck`: Never.
        at ada 12 * 12
        g: guard jail teleport { sleep 4 }
        a& teleport ada -9 1 -9
        wait 1
        disable a
        wait 8
        at ada 12 * 12
        ",
    );
}

/// HUD-5, GRD-5, SVC-7
#[test]
fn a_guard_that_waits_for_the_teleporting_mod_holds_no_one_up() {
    let mover = Mod::agent("p", "wants = ['teleport', 'guard']\nprovides = ['t:relay/n0@1.1.0']");
    let stage = Stage::of([mover]).config("[mods.'t:p']\npowers = ['teleport', 'guard']");
    with_powers(stage, "g", &["guard", "teleport"]).play(
        "
        join ada
        g: guard ask teleport { call 0 {} }
        g& call 0 { teleport ada 3 1 3 }
        wait 2
        see t:g = error t:g must allow that, and does not answer
        p& teleport ada 3 1 3
        wait 2
        see t:p = error t:g must allow that, and does not answer
        g: guard ask teleport {}
        p: guard ask teleport {}
        forget
        p& sleep 1; teleport ada 3 1 3
        g& sleep 1; teleport ada 3 1 3
        wait 4
        count 1 must allow that
        at ada 3 * 3
        ",
    );
}
