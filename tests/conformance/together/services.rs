//! Calls between mods: who runs, who pays, and what each side's trouble means for the other.

use super::*;

/// SVC-1, SVC-3, SVC-9
#[test]
fn a_call_passes_every_kind_of_value_at_once_and_names_its_caller() {
    let mut game = callers_and_providers().play(
        "
        a: echo 0 => same
        a: caller; call 0 { caller; call 1 { caller } } => nobody t:a t:p
        b: call 1 { caller } => t:b
        ",
    );
    let ticks = game.call("a", "now; call 0 { now; call 1 { now } }; now");
    let ticks: Vec<_> = ticks.split(' ').collect();
    assert_eq!(ticks, [ticks[0]; 4]);
}

/// SVC-3
#[test]
fn a_long_call_runs_on_the_callers_fuel() {
    let mut game = callers_and_providers().play("wait 2");
    let (before, start) = (game.status("t:p").fuel_total, game.session.now());
    game.play("a: call 0 { spin 15000000; answer done } => done");
    assert!(game.session.now() > start + 2, "it was never suspended");
    assert!(game.status("t:a").fuel_total > 60_000_000);
    assert_eq!(game.status("t:p").fuel_total, before);
}

/// SVC-3
#[test]
fn a_provider_gets_none_of_its_callers_standing_or_powers_and_shares_its_freeze() {
    with_powers(Stage::of([provider("p", 0)]), "a", &["teleport"]).play(
        "
        join ada
        as ada t:a/do move ada 3 1 3; try 0 { move ada 9 1 9 }; try 0 { teleport ada 9 1 9 }
        wait 2
        see t:a = <`t:p` may not write*> <that needs the power `teleport`*>
        at ada 3 * 3
        as ada t:a/peek try 0 { get k }; try 0 { set k v }
        see t:a = none <a pure verb cannot change the world*>
        ",
    );
}

/// SVC-3
#[test]
fn a_service_can_use_the_whole_contract_and_start_scripts_outside_the_transaction() {
    Stage::of([agent("a"), provider("p", 0).cuboid("pig", [1.0; 3], "")]).play(
        "
        a: call 0 { spawn one; script { set later yes; caller } }; fail => error no
        wait 3
        see t:p = nobody
        p: get later => yes
        ",
    );
}

/// SVC-4
#[test]
fn an_absent_disabled_or_failed_provider_is_an_error_that_can_be_asked_about() {
    callers_and_providers().troubled().play(
        "
        a: provider t:relay/n0; provider t:relay/n0@1.0.0; provider t:relay/n5 => t:p t:p nobody
        a: try 5 { answer x } => <no mod provides t:relay/n5@1.0.0; install*>
        disable p
        a: provider t:relay/n0; try 0 { answer x } => nobody <t:p is disabled; `enable t:p` starts it>
        enable p
        a: call 0 { answer back } => back
        a: try 0 { panic }; try 0 { panic }; try 0 { answer x } => <t:p failed*> <t:p failed*> <t:p is quarantined*>
        never t:a failed
        ",
    );
}

/// SVC-4
#[test]
fn a_call_back_is_an_error_and_so_are_two_chains_that_would_wait_for_each_other() {
    callers_and_providers().play(
        "
        a: call 0 { call 1 { try 0 { answer x } } } => <these mods would wait for each other: t:p -> t:q -> t:p; *>
        p: try 0 { answer x } => <these mods would wait for each other: t:p -> t:p; *>
        forget
        p& sleep 2; try 1 { answer served }
        q& sleep 2; try 0 { answer served }
        wait 6
        count 1 = served
        count 1 = <these mods would wait for each other
        ",
    );
}

/// SVC-4
#[test]
fn a_chain_goes_eight_deep_and_no_further() {
    let providers = (0..9).map(|number| provider(&format!("p{number}"), number));
    let chain = |depth| {
        (0..depth)
            .rev()
            .fold("answer deep".to_owned(), |inner, it| format!("call {it} {{ {inner} }}"))
    };
    let mut game = Stage::of(providers.chain([agent("a")])).start();
    assert_eq!(game.call("a", &chain(8)), "deep");
    assert!(game.call("a", &chain(9)).starts_with("error calls of services may go 8 deep"));
}

/// SVC-4, SVC-7
#[test]
fn a_wait_ends_after_sixteen_ticks_and_the_late_call_changes_nothing() {
    let mut game =
        callers_and_providers().play("a: call 0 { sleep 14; answer just in time } => just in time");
    let answer = game.call("a", "now; set mine 1; try 0 { set k 1; call 1 { set k 1; sleep 30; set late 1; log finished } }; now");
    let words: Vec<_> = answer.split(' ').collect();
    assert!(answer.contains("<t:p did not answer in 16 ticks>"), "{answer}");
    assert_eq!(
        words[0].parse::<u64>().unwrap() + 17,
        words.last().unwrap().parse::<u64>().unwrap()
    );
    game.play("wait 20\nsee t:q finished\na: get mine => 1\np: get k => none\nq: get k; get late => none none");
}

/// SVC-7
#[test]
fn whoever_waits_finishes_the_call_of_a_caller_that_cannot_pay() {
    // `b` is deep in debt while its call is in flight, and `p` has no turn of its own.
    let mut game = callers_and_providers().limits("fuel_per_second = 64_000_000").play(
        "
        b& call 0 { spin 300000; set theirs 1 }; spin 100000000
        wait 1
        a: call 0 { set mine 1; answer served } => served
        ",
    );
    for _ in 0..20 {
        let ticks = game.call("a", "now; call 0 { now }");
        assert_eq!(ticks.split_once(' ').map(|(asked, served)| asked == served), Some(true));
    }
    game.play("never t:b = \np: get mine; get theirs => 1 none");
}

/// SVC-7
#[test]
fn callers_that_never_pause_keep_out_neither_another_caller_nor_the_providers_own_events() {
    let greedy =
        |name| agent(name).hooks("on_tick").on("tick", &"try 0 { spin 2000000 };".repeat(20));
    let mut game =
        Stage::of([greedy("a"), greedy("b"), agent("c"), provider("p", 0)]).play("wait 8");
    for _ in 0..10 {
        let start = game.session.now();
        game.play("c: call 0 { answer served } => served\np: answer own => own");
        assert!(game.session.now() - start <= 10);
    }
    assert_eq!(game.status("t:p").restarts, 0);
}

/// SVC-7
#[test]
fn a_caller_that_goes_in_mid_call_leaves_its_provider_running_and_unchanged() {
    for ending in ["disable a", "reload a", "reload a\nwait 2\nrollback a"] {
        let mut game = callers_and_providers().limits("reload_ticks = 1").start();
        game.play("a& set k 1; call 0 { set k 1; sleep 8; set k 2; log finished }\nwait 2")
            .play(ending);
        game.play("wait 12\nsee t:p finished\nnever t:a = \nb: call 0 { get k } => none");
        assert_eq!(game.status("t:p").restarts, 0, "{ending}");
    }
}

/// SVC-7
#[test]
fn a_providers_trap_is_its_own_failure_and_undoes_only_that_call() {
    let game = callers_and_providers().troubled().play(
        "
        a: call 0 { set kept 1 }; try 0 { set lost 1; call 1 { set lost 1 }; panic }; call 0 { get kept } => <t:p failed before it answered> 1
        see host error: t:p failed in a service's function
        p: get kept; get lost => 1 none
        q: get lost => none
        ",
    );
    assert_eq!((game.status("t:a").restarts, game.status("t:p").restarts), (0, 1));
}

/// SVC-7
#[test]
fn a_provider_that_never_returns_costs_its_callers_only_errors_even_at_startup() {
    let user = agent("a").on("start", "try 0 { spin 100000000000 }");
    Stage::of([user, provider("p", 0)])
        .troubled()
        .limits("call_ticks = 30; fuel_per_second = 64_000_000")
        .play(
            "
        see 0 t:a = <t:p did not answer in 16 ticks>
        wait 32
        see t:p failed in a service's function: one call was still running
        a: call 0 { answer back } => back
        never t:a failed
        ",
        );
}

/// SVC-7
#[test]
fn too_much_in_either_direction_is_an_error() {
    callers_and_providers().play(
        "
        a: echo 10000 => same
        a: echo 100000 => error its arguments came to * bytes, over the cap of 262144*
        a: try 0 { set k 1; long 300000 }; call 0 { get k } => <its answer came to *> none
        ",
    );
}

/// SVC-8
#[test]
fn calls_wait_while_either_side_reloads() {
    callers_and_providers().play(
        "
        p& sleep 6
        wait 1
        reload p
        a: call 0 { set k 1; answer served } => served
        see t:p reloaded, with its state
        then t:a = served
        forget
        a& call 0 { sleep 4; set k 2 }; answer finished
        wait 1
        reload a
        reload p
        wait 10
        see t:a = finished
        count 2 reloaded, with its state
        b: call 0 { get k } => 2
        ",
    );
}

/// SVC-8
#[test]
fn a_rollback_that_would_undo_one_side_needs_anyway() {
    callers_and_providers().play(
        "
        a: set k 1; call 0 { set k 1 }
        reload a
        reload p
        wait 2
        a: set k 2; call 0 { get k }
        b: call 0 { set k 2 }
        rollback a
        see t:a rolled back
        b: set k 3; call 0 { set k 3 }
        rollback p
        see refused: that would undo t:p's side of transactions that it shared with t:b, * `rollback t:p anyway`
        p: get k => 3
        a& call 0 { set other 1 }; sleep 4; commit
        wait 1
        rollback p anyway
        wait 6
        see t:a = <Something else changed
        p: get k; get other => 1 none
        ",
    );
}
