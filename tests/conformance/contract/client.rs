//! Client halves: one instance for each player, with input and an overlay line.

use roost_tests::{Mod, Stage, wat};

/// CLI-1, OUR-8
#[test]
fn each_player_but_no_bot_has_an_instance_from_join_to_leave() {
    Stage::of([Mod::probe("a").with_client("wave=key:f")]).play(
        "
        join ada
        join guest gil
        join bot rex
        wait 4
        count 2 t:a@* init
        as ada press key:f
        wait 1
        a@1: count input; participants; get-all 2 => 1; [1, 2, 3]; [name=gil]
        a@2: count input => 0
        leave ada
        join ada
        a@4: count input => 0
        ",
    );
}

/// CLI-1, PLR-6
#[test]
fn a_client_half_that_imports_the_servers_interfaces_is_refused_by_name() {
    let wit = wat::altered_contract("import ui;", "import ui; import player;");
    let import =
        r#"(import "host/player" "[method]player.session" (func (param i32) (result i64)))"#;
    let a =
        Mod::probe("a").half("client", wat::component(&wit, "client-mod", import)).client_hooks("");
    Stage::of([a])
        .troubled()
        .play("see host error: t:a: *a_client.wasm*ironlark:host/player@0.1.0");
}

/// CLI-2
#[test]
fn a_client_half_serves_signals_then_input_then_the_servers_tick() {
    let a = Mod::probe("a").signal("News", "CLIENTS").with_client("on_tick wave=key:f");
    Stage::of([a.on("client-init", "subscribe news")]).play(
        "
        wait 100
        join ada
        wait 4
        a@1: on tick raised-at; dt
        wait 2
        see 107 t:a@ada tick = 107; 0.015625
        a@1& sleep 200
        wait 2
        forget
        as ada press key:f
        wait 1
        a: raise news x
        wait 16
        see @ada signal news
        then @ada input 0 pressed
        ",
    );
}

/// CLI-3, MAN-15, CFG-8
#[test]
fn a_control_fires_both_edges_of_each_hook_bound_to_it_by_position() {
    let a = Mod::probe("a").with_client("wave=key:f on_tick nod=key:g duck=key:c,key:f,pad:south");
    let b = Mod::probe("b").with_client("jump=key:f");
    Stage::of([a, b]).config("[mods.'t:a']\ndisabled-hooks = ['nod', 'typo']").play(
        "
        see warn: *typo
        join ada
        wait 4
        as ada press key:f
        see t:a@ada input 0 pressed
        see t:a@ada input 2 pressed
        see t:b@ada input 0 pressed
        as ada release key:f
        count 3 input * released
        forget
        as ada press key:g
        as ada press key:z
        as ada press pad:south
        count 1 @ada input
        see t:a@ada input 2 pressed
        ",
    );
}

/// LIM-10, LIM-26
#[test]
fn a_busy_client_half_keeps_its_eight_oldest_input_edges() {
    let mut game = Stage::of([Mod::probe("a").with_client("wave=key:f nod=key:g")]).start();
    game.play("join ada\nwait 4\na@1& sleep 500\nwait 2");
    game.play(&"as ada press key:f\nas ada release key:f\n".repeat(4));
    game.play("as ada press key:g\nwait 1s\ncount 8 @ada input 0\nnever input 1\nsee host warn: t:a*dropped");
}

/// CLI-4, LIM-18, OUR-8
#[test]
fn each_half_has_one_overlay_line() {
    let mut game = Stage::of([Mod::probe("a").with_client(""), Mod::probe("b").with_client("")])
        .play(
            "
        join ada
        join bob
        a@1: overlay one; overlay two
        b@1: overlay é^200
        see t:a@ada overlay: two$
        never @bob overlay
        a@1: overlay \"\"
        see t:a@ada overlay cleared
        never t:b@ada overlay cleared
        never warn
        disable b
        see t:b@ada overlay cleared
        ",
        );
    game.play(&format!("see t:b@ada overlay: {}$", "é".repeat(128)));
}

/// OUR-8, LIF-11
#[test]
fn a_client_half_that_spins_or_fails_costs_no_server_half_and_no_other_player() {
    let a = Mod::probe("a").hooks("on_tick").with_client("on_tick");
    let mut game =
        Stage::of([a]).limits("call_ticks = 20").troubled().play("join ada\njoin bob\nwait 4");
    let before = [game.call("a@2", "ticks"), game.call("a", "ticks")];
    game.play("a@1& spin\nwait 30\na@1& panic oops\nwait 8\nsee t:a@ada failed in *signal\nsee ada's client half is quarantined");
    let after = [game.call("a@2", "ticks"), game.call("a", "ticks")];
    for (before, after) in before.iter().zip(after) {
        assert_eq!(after.parse::<u64>().unwrap() - before.parse::<u64>().unwrap(), 40);
    }
}
