//! Who runs when fuel is short, and who is served first.

use super::*;

/// A tick's fuel under [`SHORT`].
const POOL: u64 = 2_000_000;
const SHORT: &str = "fuel_per_second = 128_000_000";

/// OUR-1
#[test]
fn when_a_tick_has_too_little_for_all_those_that_have_waited_longest_go_first() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let spinner = |name| Mod::probe(name).hooks("on_tick").on("tick", "spin");
    let game = Stage::of(names.map(spinner)).limits("fuel_per_second = 3_840_000").play("wait 300");
    let spent = names.map(|name| game.status(&format!("t:{name}")).fuel_total);
    let (least, most) = (spent.iter().min().unwrap(), spent.iter().max().unwrap());
    assert!(most - least < most / 10, "{spent:?}");
}

/// OUR-1
#[test]
fn what_one_large_import_takes_past_a_share_is_owed_out_of_later_ticks() {
    let reader = Mod::probe("a").on("init", "storage set shared k x^1000000");
    let stage = Stage::of([reader]).limits("fuel_per_second = 6_400_000");
    let mut game = stage.play("a& storage get shared k");
    while game.status("t:a").fuel_peak < 1_000_000 && game.session.now() < 64 {
        game.wait(1);
    }
    let spent = game.status("t:a").fuel_total;
    assert!(spent > 3_000_000, "a megabyte cost only {spent}");
    assert_eq!(game.wait(20).status("t:a").fuel_total, spent);
    assert!(game.wait(20).status("t:a").fuel_total > spent, "the debt is never paid off");
}

/// OUR-1
#[test]
fn a_turn_ends_where_its_share_does_and_not_a_slice_later() {
    let mut game = Stage::of([Mod::probe("a")]).limits("fuel_per_second = 9_600_000").start();
    let peak = game.play("a& spin\nwait 16").status("t:a").fuel_peak;
    assert!((140_000..160_000).contains(&peak), "{peak}");
}

/// SVC-6
#[test]
fn a_turn_runs_a_little_past_its_share_only_within_a_transaction_that_spans_mods() {
    let overrun = |program: &str| {
        let game = agents().limits(SHORT).play(&format!("a& {program}\nwait 4"));
        game.status("t:a").fuel_peak.saturating_sub(POOL)
    };
    assert!(overrun("set k 1; spin 100000000") < 20_000);
    for program in ["call 0 { set k 1 }; spin 100000000", "call 0 { spin 100000000 }"] {
        let overrun = overrun(program);
        assert!((480_000..520_000).contains(&overrun), "{program}: {overrun}");
    }
}

/// SVC-7
#[test]
fn callers_are_served_in_the_order_that_they_asked_though_an_earlier_one_gives_up() {
    agents().play(
        "
        p& sleep 20
        a& try 0 { log for a }
        wait 8
        c& call 0 { log for c }
        wait 1
        b& call 0 { log for b }
        wait 16
        see t:a = <t:p did not answer
        then t:p for c
        then t:p for b
        ",
    );
}

/// SVC-7
#[test]
fn a_provider_takes_turns_between_its_own_events_and_its_callers() {
    Stage::of([provider("p", 0), Mod::agent("a", "")]).play(
        "
        p& sleep 2; log first
        p& sleep 2; log second
        a& call 0 { log called }
        wait 8
        see t:p first
        then t:p called
        then t:p second
        ",
    );
}

/// SVC-7
#[test]
fn a_caller_that_is_in_debt_holds_up_no_caller_behind_it() {
    let mut game = agents().limits("fuel_per_second = 64_000_000").start();
    // Passing so many values puts `a` several ticks in debt while it waits.
    game.play("p& sleep 4\na& echo 20000\nwait 3\nb: call 0 { answer served } => served");
    assert_eq!(game.find("t:b = ")[0].0, game.find("t:p = ")[0].0);
}

fn with_a_guard(program: &str, other: Mod) -> Stage {
    let guard =
        Mod::agent("g", "wants = ['guard']").on("start", &format!("guard it say {{ {program} }}"));
    Stage::of([other, guard]).config("[mods.'t:g']\npowers = ['guard']")
}

/// GRD-3, OUR-1
#[test]
fn a_slow_guard_gets_a_quarter_of_the_tick_early_and_adds_nothing_to_its_fuel() {
    let spinner = Mod::probe("a").hooks("on_tick").on("tick", "spin");
    let stage = with_a_guard("spin 100000000", spinner).limits(SHORT);
    let mut game = stage.play("join ada\nwait 2\nas ada say hello");
    let [other, guard] = ["t:a", "t:g"].map(|id| game.status(id).fuel_last_tick);
    assert!(other.abs_diff(POOL * 3 / 8) < POOL / 20, "{other}");
    assert!(guard.abs_diff(POOL * 5 / 8) < POOL / 20, "{guard}");
    game.play("see t:g it is asked");
}

/// GRD-3
#[test]
fn a_guard_that_is_asked_early_serves_nothing_else_ahead_of_other_mods() {
    with_a_guard("", Mod::agent("a", "")).play(
        "
        join ada
        wait 2
        g& log later
        a& log sooner
        as ada say hello
        see t:g it is asked
        then t:a sooner
        then t:g later
        ",
    );
}
