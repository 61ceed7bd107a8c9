//! One transaction across mods.

use roost_host::world::ModId;

use super::*;
use crate::persistence::saving;

/// SVC-5
#[test]
fn a_handlers_error_or_trap_undoes_the_writes_of_every_service_that_it_called() {
    let writes = "set k 1; call 0 { set k 1; alarm wake; call 1 { set k 1 } }";
    let mut game = callers_and_providers().troubled().start();
    let empty = game.status("t:p").storage_bytes;
    game.play(&format!(
        "a: {writes}; fail => error no\na& {writes}; panic\nwait 2\nsee t:a failed"
    ));
    game.play("a: get k; call 0 { get k }; call 1 { get k } => none none none");
    assert_eq!(game.status("t:p").storage_bytes, empty);
    game.play(&format!("a: {writes}\nb: call 0 {{ get k }}; call 1 {{ get k }} => 1 1"));
}

/// SVC-5
#[test]
fn a_call_that_fails_undoes_its_own_writes_and_those_below_it_alone() {
    callers_and_providers().play(
        "
        a: set k 1; call 0 { set k 1; call 1 { set k 1 } }; try 0 { set k 2; call 1 { set k 2 }; fail }; call 0 { try 1 { set k 3; fail }; set j 1 } => <no> <no>
        a: get k; call 0 { get k; get j }; call 1 { get k } => 1 1 1 1
        a: call 0 { set k 5; commit }; fail => error no
        see t:p: stores.commit refused * committed with its caller's
        p: get k => 1
        ",
    );
}

/// SVC-5, SVC-6
#[test]
fn no_one_sees_an_open_transaction_and_no_one_waits_for_it() {
    callers_and_providers().play(
        "
        a& call 0 { set k 1 }; sleep 8; call 0 { get k; get j }
        wait 1
        b: call 0 { get k; set j 2 } => none
        p: get k; set own 3 => none
        never t:a =
        wait 8
        see t:a = 1 2
        p: get k; get j; get own => 1 2 3
        never discarded
        ",
    );
}

/// SVC-6
#[test]
fn a_suspended_transaction_that_conflicts_is_discarded_whole_and_logged() {
    let cases = [
        ("get k", "set k 2"),
        ("set k 1", "set k 2"),
        ("range k up 5", "set k9 2"),
        ("owners", "set k 2"),
        ("alarm one", "alarm other"),
        ("fill many 1100", "set k 2"),
        ("get k", "fill many 1100"),
    ];
    for (first, meanwhile) in cases {
        callers_and_providers().play(&format!(
            "
            a& set mine 1; call 1 {{ set too 1 }}; try 0 {{ {first} }}; sleep 12
            wait 4
            b: call 0 {{ {meanwhile} }}
            wait 12
            count 1 warn: t:a: a transaction was discarded, * the same data of t:p
            a: get mine; call 1 {{ get too }} => none none
            "
        ));
    }
}

/// SVC-6
#[test]
fn what_a_failed_call_read_still_counts_and_a_doomed_transaction_sees_no_mixture() {
    callers_and_providers().play(
        "
        p: set x 1; set y 1
        a& set mine 1; try 0 { get x; fail }; sleep 4; call 0 { get x; get y }; commit; set after 1
        wait 1
        p: set x 2; set y 2
        wait 5
        see t:a = <no> 1 1 <Something else changed at the same moment*>
        a: get mine; get after => none 1
        ",
    );
}

/// SVC-6
#[test]
fn an_early_commit_holds_whatever_follows() {
    callers_and_providers()
        .play("a: call 0 { set k 1 }; commit; call 0 { set k 2 }; fail => error no\np: get k => 1");
}

/// SVC-6
#[test]
fn a_transaction_within_one_mod_wins_every_conflict() {
    callers_and_providers().play(
        "
        a& call 0 { set k theirs }; sleep 3; commit
        b& call 0 { set j theirs }; sleep 3; commit
        wait 1
        p& get k; sleep 8; set k own; get j; commit
        wait 10
        see t:a = <Something else changed
        see t:b = committed
        see t:p = none theirs committed
        p: get k; get j => own theirs
        ",
    );
}

/// SVC-6
#[test]
fn small_transactions_never_conflict_however_the_fuel_runs_out() {
    let busy = |name| {
        agent(name)
            .hooks("on_tick")
            .on("tick", &"call 0 { coins 1 }; call 0 { coins -1 }; commit;".repeat(40))
    };
    let stage =
        Stage::of([busy("a"), busy("b"), provider("p", 0)]).limits("fuel_per_second = 128_000_000");
    let mut game = stage.play("wait 200\nnever discarded");
    assert!(game.status("t:a").fuel_total > 150_000_000, "fuel was not short");
    assert_eq!(game.call("p", "get purse"), "");
}

/// SVC-5, STO-4
#[test]
fn what_a_service_spawns_is_saved_with_its_callers_transaction() {
    let keeper = Mod::agent("p", "save-entities = true\nprovides = ['t:relay/n0@1.1.0']")
        .cuboid("pig", [1.0; 3], "");
    let stage = Stage::of([agent("a"), keeper]);
    let after_a_crash = |ticks: u32| {
        stage
            .start_with(saving(&stage))
            .play(&format!("a& call 0 {{ set out yes; spawn one }}; sleep 6\nwait {ticks}"));
        let mut game = stage.start_with(saving(&stage));
        let pigs = game.session.world(|world| world.instances(ModId(0)).len());
        (pigs, game.call("p", "get out"))
    };
    assert_eq!(after_a_crash(3), (0, "none".to_owned()));
    assert_eq!(after_a_crash(9), (1, "yes".to_owned()));
}

fn keeper(name: &str, provides: &str) -> Mod {
    Mod::agent(name, &format!("save-entities = true\nprovides = [{provides}]"))
        .cuboid("pig", [1.0; 3], "")
}

/// SVC-5, SVC-7, SVC-8, STO-4
#[test]
fn a_providers_things_and_storage_agree_whenever_it_stops() {
    let cases = [
        ("a: try 0 { set out yes; spawn one; panic } => *failed*", 0),
        (
            "a: call 0 { set out yes; spawn one }; try 0 { delete out; despawn one; panic } => *failed*",
            1,
        ),
        ("p: set out yes; spawn one\na: try 0 { delete out; despawn one; panic } => *failed*", 1),
        ("a& call 0 { set out yes; spawn one }; sleep 8\nwait 2\np& panic", 1),
        ("reload p\nwait 4\na& call 0 { set out yes; spawn one }; sleep 8\nwait 2\nrollback p", 0),
    ];
    for (lines, pigs) in cases {
        let stage = Stage::of([agent("a"), keeper("p", "'t:relay/n0@1.1.0'")]).troubled();
        for lines in [lines, ""] {
            let mut game = stage.start_with(saving(&stage));
            game.play(lines).play("wait 1s");
            let found = game.session.world(|world| world.instances(ModId(0)).len());
            assert_eq!((found, game.call("p", "get out") == "yes"), (pigs, pigs == 1), "{lines}");
        }
    }
}

/// SVC-8
#[test]
fn saved_things_count_as_a_side_of_a_shared_transaction() {
    for program in ["call 0 { set paid 1 }; spawn one", "set paid 1; call 0 { spawn one }"] {
        Stage::of([keeper("a", ""), keeper("p", "'t:relay/n0@1.1.0'")])
            .play(&format!("reload a\nwait 4\na: {program}\nrollback a\nsee rollback t:a anyway"));
    }
}

/// SVC-4
#[test]
fn a_call_at_startup_has_as_many_ticks_as_any() {
    let early = agent("a").on("start", "try 0 { sleep 14; answer ok }; try 0 { sleep 20 }");
    Stage::of([early, provider("p", 0)]).play("see t:a = ok <t:p did not answer in 16 ticks>");
}
