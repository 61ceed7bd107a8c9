//! Mods written with the `ironlark` crate, which know nothing of Roost, run unchanged.

use roost_tests::assets::{Node, wav};
use roost_tests::{Mod, Stage};

use crate::kit::ADA;

fn vault() -> Stage {
    let gate =
        Node::empty("frame", [0.0; 3]).child(Node::cuboid("bars", [0.0, 1.0, 0.0], [1.0; 3]));
    Stage::of([Mod::guest("stranger:vault").scene("gate", [gate]).file("clang.wav", wav(0.2))])
}

/// ID-6, RES-3, RES-6, ERR-1, ERR-2, ERR-3, ERR-5, LIF-1
#[test]
fn the_crates_world_verbs_and_error_kinds_work() {
    vault().play(
        r#"
        wait 4
        see a step is 0.015625
        then found 2, label [Text("Pull me"), Number(2.0)]
        then ray: 2.8 m, known true
        then near: Some("stranger:vault/entity/vault/lever")
        then refusals: Some(Refused) Some(TooLarge) Some(UnresolvedName) Some(Other)
        never unexpected
        "#,
    );
}

/// SES-2, SIG-9, INT-2, OWN-3, PLR-1, LIF-3
#[test]
fn the_crates_hooks_get_their_players_and_targets() {
    vault().play(ADA).play(
        r#"
        see ada came: account true, own cause true, 1 present
        see stranger:vault@ada overlay: welcome, ada
        see stranger:vault@ada first tick with 1 present
        join bot rex
        place rex 30 0.9 0
        see rex came: account false
        then a kept player gives Some(StaleId)
        as ada use 2 1 0
        wait 1s
        see pulled Some("vault/lever") from 1.8, token true
        then the bars are at 4
        then stranger:vault plays stranger:vault/sound/clang on effects at 0.50
        then stranger:vault@ada takings 7
        as ada go 0 -4
        wait 0.8s
        as ada stop
        see Some("vault/plate") Started
        then Some("vault/plate") Ended
        kick ada
        see left: Kicked after 1 pulls, embodied false
        never unexpected
        "#,
    );
}

/// MAN-15, REQ-1, REQ-3, SIG-2, SIG-3, CLI-3, CLI-4, AUD-2
#[test]
fn a_key_press_becomes_a_request_a_signal_an_overlay_and_a_sound() {
    vault().play(ADA).play(
        "
        join bob
        as ada press key:1
        wait 4
        see stranger:vault@ada warn: Refused: *try-code*code
        as ada press pad:south
        wait 4
        see stranger:vault@ada overlay: 7 coins
        see stranger:vault@ada guessed 42
        see stranger:vault@ada plays stranger:vault/sound/clang on interface
        see stranger:vault@bob takings 7
        never @bob guessed
        as ada release pad:south
        see stranger:vault@ada overlay cleared
        never unexpected
        ",
    );
}

/// RES-1, SIG-1, SIG-5, GM-3, ENT-7, ENT-8, MAP-3
#[test]
fn the_crates_gamemode_gives_out_bodies_and_hears_an_imported_signal() {
    let game = &mut vault().with(Mod::guest("stranger:warden")).play("join ada\nwait 2");
    game.play(
        "
        see auto spawn off: Ok(())
        see embodied: Ok(())
        at ada 0 ~5 0
        as ada press key:2
        wait 4
        see arrest: genuine true, Ok(())
        ",
    );
    assert_eq!(game.session.position_of("ada"), None);
}
