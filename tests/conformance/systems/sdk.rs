//! A mod written with roost-sdk, on the real host.

use roost_tests::{Mod, Stage};

fn crane(setting: &str) -> Stage {
    Stage::of([Mod::guest("t:crane").setting(setting)])
}

/// THG-5, THG-7, FLD-4, FLD-7, FLD-9, CMD-9, CMD-10, ACT-9
#[test]
fn a_script_reads_top_to_bottom_across_ticks() {
    crane("height = 3.0").play(
        "
        wait 4s
        see missed: no robot to hold
        then missed: nothing there
        then missed: too far
        then raised to 3.5
        then lowering ended blocked
        then chat:0 pig: arrived
        never error
        ",
    );
}

/// CMD-8, CMD-9
#[test]
fn the_target_provider_supplies_the_units_for_a_click() {
    let game =
        crane("height = 1.0").play("wait 3s\njoin ada\nas ada press mouse:right at 9 9\nwait 3s");
    let pig = game.session.world(|world| world.entities_near([9.0, 0.5, 9.0].into(), 0.1).len());
    assert_eq!(pig, 1);
}

/// THG-7
#[test]
fn a_setting_of_the_wrong_type_is_named_in_the_log() {
    crane("height = 'tall'").troubled().play("see t:crane error: *settings*tall");
}

/// ID-6, LIF-10
#[test]
fn an_error_is_logged_and_a_panic_gives_its_file_and_line() {
    crane("height = 1.0").troubled().play(
        "
        join ada
        see t:crane error: *on_join
        never moved them
        never t:crane failed
        join mallory
        see t:crane error: *src/lib.rs:
        see not mallory
        see t:crane failed in on-join
        ",
    );
}
