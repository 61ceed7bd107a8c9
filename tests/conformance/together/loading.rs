//! Which mod provides a service, and what is said when none fits.

use roost_host::content::{Content, Options};
use roost_tests::guests::component;

use super::*;

/// The agent, as if its WIT had another name for one field.
fn with_other_types(module: Mod) -> Mod {
    let mut wasm = component("agent_server");
    while let Some(at) = wasm.windows(7).position(|bytes| bytes == b"\x06weight") {
        wasm[at + 1] = b'h';
    }
    module.half("server", wasm)
}

/// SVC-2
#[test]
fn providers_start_before_their_users() {
    Stage::of([agent("a").on("start", "call 0 { answer up }"), provider("z", 0)])
        .play("see load order: t:z@1.0.0, t:a@1.0.0\nsee 0 t:a = up");
}

/// SVC-2
#[test]
fn mods_that_use_each_other_both_run_and_the_first_is_warned() {
    Stage::of([provider("p", 0), provider("q", 1).on("start", "try 0 { answer up }")]).play(
        "
        see warn: t:q: it starts before t:p, which provides t:relay/n0@1.0.0, because they depend on each other
        see 0 t:q = <t:p is not running>
        q: call 0 { answer up } => up
        ",
    );
}

/// SVC-2
#[test]
fn a_mismatch_leaves_out_the_user_and_names_the_function_and_both_types() {
    Stage::of([with_other_types(agent("a")), agent("b"), provider("p", 0)]).troubled().play(
        "
        see error: t:a: left out: * calls `echo` of t:relay/n0@1.0.0 as `func(record { height: u64, *`, and t:p has it as `func(record { weight: u64, *`; build both
        b: echo 0 => same
        ",
    );
}

/// SVC-2, SVC-8
#[test]
fn no_reload_or_rollback_can_pass_a_value_of_the_wrong_type() {
    let stage = Stage::of([agent("a"), provider("p", 0)]);
    let mut game = stage.start();
    stage.install(with_other_types(provider("p", 0)));
    stage.install(with_other_types(agent("a")));
    game.play("reload p\nsee t:p was not reloaded, * t:a calls `echo`\nreload a\nsee t:a was not reloaded, * t:a calls `echo`\na: echo 0 => same");

    // With no provider in between, the two can come to differ.
    stage.install(agent("p"));
    game.play("reload p\nwait 2\nreload a\nwait 2\nrollback p\nwait 2");
    game.play("a: echo 0 => error its provider's build has no such function, or has it with other types\na: call 0 { answer fine } => fine");
}

/// SVC-2
#[test]
fn of_two_providers_the_operator_chooses() {
    let stage = || Stage::of([agent("a"), provider("p", 0), provider("q", 0)]);
    stage().play(
        "
        see warn: t:a: its calls will fail: * provide t:relay/n0@1.0.0, so none is in use; choose one with `\"t:relay/n0\" = \"t:*\"` under [services]
        a: try 0 { answer x } => <* so none is in use*>
        ",
    );
    for key in ["t:relay/n0", "t:relay/n0@1.0.0"] {
        stage()
            .config(&format!("[services]\n'{key}' = 't:q'"))
            .play("a: provider t:relay/n0 => t:q\nnever so none is in use");
    }
    stage().config("[services]\n't:relay/n0' = 't:a'\n't:rely/n1' = 't:q'").play(
        "
        see t:a is chosen for t:relay/n0@1.0.0, but is not running or does not provide it
        see no enabled mod provides or uses t:rely/n1; did you mean `t:relay/n1`?
        ",
    );
}

/// SVC-1
#[test]
fn versions_match_by_semver() {
    use roost_host::content::Service;
    let fits = |offered, wanted| {
        let [offered, wanted] =
            [offered, wanted].map(|it| Service::parse(&format!("a:b/c@{it}")).unwrap());
        offered.satisfies(&wanted)
    };
    assert!(fits("1.2.0", "1.0.3") && fits("0.1.4", "0.1.0") && fits("1.0.0", "1.0.0"));
    assert!(!fits("1.0.0", "1.2.0") && !fits("2.0.0", "1.0.0") && !fits("0.2.0", "0.1.0"));

    let later = Mod::probe("a").manifest("[roost]\nuses = ['t:relay/n0@1.2.0']");
    Stage::of([later, provider("p", 0)]).play("see t:a: its calls will fail: t:p provides t:relay/n0@1.1.0, which cannot stand in for 1.2.0");
}

/// SVC-1
#[test]
fn a_manifest_that_does_not_match_its_component_says_what_to_write() {
    let unlisted = Mod::new("a").server(component("agent_server"));
    let unexported = Mod::probe("b").manifest("[roost]\nprovides = ['t:relay/n0@1.1.0']");
    let listing = |name, list| Mod::probe(name).manifest(&format!("[roost]\nuses = {list}"));
    let mods = [
        unlisted,
        unexported,
        listing("c", "['economy']"),
        listing("d", "['roost:ext/chat@0.1.0']"),
        Mod::probe("e"),
    ];
    Stage::of(mods).troubled().play(
        "
        see t:a: left out: * `uses = [\"…\"]` under [roost]
        see t:b: left out: * does not export t:relay/n0@1.1.0, which its manifest lists under `provides`
        see t:c is left out: * `economy` is not a service; * as in `kit:shop/orders@1.0.0`
        see t:d is left out: * is the host's
        e: answer state
        ",
    );
}

/// PRM-2, PWR-1
#[test]
fn a_mistake_in_the_operators_roles_or_powers_stops_startup_with_the_fix() {
    for (table, complaint) in [
        ("[roles.a]\ninherits = ['b']\n[roles.b]\ninherits = ['a']", "comes to inherit itself"),
        (
            "[roles.helper]\n[roles.b]\ninherits = ['helpr']",
            "`helpr` is not a role; did you mean `helper`?",
        ),
        ("[roles.a]\nallow = ['*.kick']", "has a `*` that is not its last character"),
        ("[roles.a]\nalow = []", "did you mean `allow`?"),
        ("[roles.Admin]", "`Admin` cannot name a role"),
        ("[mods.'t:a']\npowers = ['gaurd']", "did you mean `guard`?"),
    ] {
        let stage = Stage::of([]).config(table);
        let error = Content::load(stage.path(), &Options::default()).unwrap_err().to_string();
        assert!(error.contains(complaint) && error.contains("server.toml:"), "{error}");
    }
}
