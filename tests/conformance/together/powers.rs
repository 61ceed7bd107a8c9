//! What a mod may do only if it asks and the operator agrees.

use super::*;

/// PWR-1, PWR-2
#[test]
fn a_mod_has_what_it_wants_and_is_given_and_each_refusal_shows_the_line_to_add() {
    let stage = Stage::of([]).config("[mods.'t:a']\npowers = ['guard', 'roles']");
    stage.with(Mod::agent("a", "wants = ['guard', 'teleport', 'moderate']")).play(
        "
        count 1 t:a: it runs without a power
        see warn: t:a: it runs without a power that it wants: `teleport`, to move any player*`moderate`, to kick
        join ada
        a: guard g hit {}
        a: teleport ada 1 1 1 => error that needs the power `teleport`; the operator can write `powers = [\"guard\", \"teleport\", \"roles\"]` under [mods.\"t:a\"] in server.toml
        a: kick ada => error that needs the power `moderate`*
        a: give-role ada vip => error that needs the power `roles`; its author must write `wants = [\"guard\", \"teleport\", \"moderate\", \"roles\"]` under [roost] in mod.toml
        a: make-say ada { hi } => error * the power `act-as-players`; its author must write *, and the operator can write *
        ",
    );
}

/// PWR-1
#[test]
fn the_gamemode_has_three_powers_without_asking() {
    Stage::of([agent("a").gamemode()]).play(
        "
        join ada
        a: guard g hit {}; teleport ada 5 1 5; make-say ada { hi }
        wait 3
        see chat:0 ada: hi
        at ada 5 * 5
        a: kick ada => error that needs the power `moderate`*
        ",
    );
}

/// PWR-1
#[test]
fn acting_as_players_is_no_way_to_move_them_and_ends_with_the_power() {
    let stage = with_powers(Stage::of([]), "a", &["act-as-players"]);
    let mut game = stage.play(
        "
        join ada
        a: make-say ada { queued }; speak ada { spoken }
        wait 3
        count 2 chat:0 ada:
        a: move ada 5 1 5 => error `t:a` may not write*
        as ada wait 20
        a: make-say ada { too late }
        ",
    );
    stage.install(agent("a"));
    game.play(
        "reload a\nwait 60\nnever ada: too late\na: speak ada { x } => error *`act-as-players`*",
    );
}

/// PWR-1
#[test]
fn a_mod_can_moderate_anyone_but_an_operator() {
    with_powers(Stage::of([]), "a", &["moderate"]).play(
        "
        join ada
        join bob
        join operator Straße
        a: kick ada; ban bob; mute cy
        wait 1
        see host t:a: runs: kick ada
        see ada left (kicked)
        see for the live server: ban bob
        see bob left (kicked)
        see for the live server: mute cy
        leave Straße
        a: ban STRASSE => error STRASSE is an operator, whom no mod can ban
        a: kick no/name => error `no/name` cannot be a name*
        ",
    );
}

/// PWR-1, PRM-5
#[test]
fn a_mod_can_give_and_take_roles_and_each_change_is_logged() {
    with_powers(Stage::of([]), "a", &["roles"])
        .config("[roles.vip]\nallow = ['console.where']")
        .play(
            "
        join ada
        a: give-role ada vip; may ada console.where; roles ada => true [\"vip\"]
        see host t:a: gives ada the role vip
        a: give-role ada vop => error `vop` is not a role; did you mean `vip`?
        a: take-role ada vip; may ada console.where => false
        see host t:a: takes the role vip from ada
        ",
        );
}
