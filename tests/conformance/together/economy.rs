//! The standard economy, and the example mods that rely on it.

use super::*;
use crate::kit::bank;
use crate::persistence::visit;

fn with_customers(trusted: &str) -> Stage {
    let customer = |name| {
        let module = Mod::new(name).server(roost_tests::guests::component("customer_server"));
        module.manifest(super::standard::USES)
    };
    let economy = Mod::example("std:economy").setting(&format!("trusted = [{trusted}]"));
    Stage::of([economy, customer("mint"), customer("shop")])
}

/// Each line is a mod, its call, and the answer.
fn check(game: &mut roost_tests::Game, lines: &str) {
    for (call, answer) in lines.lines().filter_map(|line| line.trim().split_once(" => ")) {
        let (module, call) = call.split_once(' ').unwrap();
        game.play(&format!("forget\nverb t:{module}/ask {call}\nsee t:{module} = {answer}"));
    }
}

/// STD-1
#[test]
fn only_trusted_mods_make_money_or_take_it_and_nothing_overflows_or_goes_negative() {
    check(
        &mut with_customers("'t:mint'").play("join ada\njoin bob"),
        "
        mint mint ada 50 coins => ok
        mint mint t:shop 7 gems => ok
        mint transfer ada t:shop 20 coins => ok
        shop mint t:shop 1 coins => t:shop may spend only its own money. The operator can add it to `trusted`
        shop transfer ada t:shop 1 coins => t:shop may spend only
        shop burn ada 1 coins => t:shop may spend only
        shop transfer t:mint bob 1 coins => t:shop may spend only
        shop transfer t:shop bob 21 coins => t:shop has only 20 coins.
        shop transfer t:shop bob 15 coins => ok
        shop transfer t:shop t:shop 5 coins => ok
        shop burn t:shop 2 gems => ok
        mint burn ada 31 coins => You have only 30 coins.
        mint mint bob 18446744073709551566 coins => There cannot be that many coins.
        mint mint bob 1 Co/ins => That is no currency
        mint mint nobody 1 coins => There is no such account.
        shop balance t:shop coins => 5$
        shop balance t:shop gems => 5$
        shop balance bob gems => 0$
        shop supply coins => 50$
        shop supply gems => 5$
        mint mint bob 18446744073709551565 coins => ok
        mint transfer ada bob 30 coins => ok
        shop balance bob coins => 18446744073709551610$
        ",
    );
}

/// STD-1
#[test]
fn it_keeps_a_history_and_ranks_the_richest_and_an_undone_payment_leaves_no_trace() {
    let mut game = with_customers("'t:mint'").play("join ada\njoin bob");
    (1..=25).for_each(|amount| check(&mut game, &format!("mint mint ada {amount} coins => ok")));
    check(
        &mut game,
        "mint transfer ada bob 200 coins => ok\nmint transfer ada t:shop 9 coins => ok",
    );
    let before = game.wait(64).session.state_hash();
    game.play("verb t:mint/ask transfer bob ada 1 coins undo\nsee t:mint = ok");
    assert_eq!(game.session.state_hash(), before);
    check(
        &mut game,
        "
        shop history ada 3 => -9 t:shop by t:mint, -200 bob by t:mint, +25 by t:mint$
        shop history ada 99 => -9 *, +9 by t:mint, +8 by t:mint$
        shop richest coins 2 => bob 200, ada 116 | t:shop 9$
        ",
    );
    game.play("verb money BOB take 50\nsee std:economy bob has 150 coins.\nthen -50 coins through std:economy: the console");
}

/// STD-1, DIR-2
#[test]
fn the_bank_moves_each_personas_old_balance_to_the_economy_once() {
    // One byte below 128 is that number in MessagePack: `d` is 100 and `2` is 50.
    let old = Stage::of([Mod::probe("roost:bank")]);
    visit(
        &old,
        "
        join ada
        join bob
        bank: profile-of 1 => $first
        bank: profile-of 2 => $bob
        as ada persona new second
        as ada persona switch second
        bank: profile-of 1 => $second
        bank: storage set $first coins d; storage set $second coins 2; storage set $bob coins 0
        ",
    );
    let new = Stage::of(bank());
    new.write("data/roost.db", std::fs::read(old.path().join("data/roost.db")).unwrap());
    visit(&new, "verb audit\nsee 2 accounts hold 198 of 198 coins");
    visit(
        &new,
        "join ada\njoin cy\nas ada balance\nsee You have 150 coins.\nverb audit\nsee 3 accounts hold 298 of 298 coins",
    );
}

/// STD-1, DIR-2, GRD-1, CLK-3
#[test]
fn the_towns_rewards_claims_homes_and_mutes_outlast_a_restart() {
    let stage = Stage::examples();
    let arrive = "join ada\njoin bob\nplace ada 7 0.9 -11\nplace bob 5 0.9 -9";
    visit(
        &stage,
        &format!(
            "{arrive}\nas ada daily\nas ada claim\nas ada sethome\nverb silence bob 60\nwait 1s"
        ),
    );
    visit(
        &stage,
        &format!(
            "
            {arrive}
            as ada persona new other
            as ada persona switch other
            as ada daily
            as bob hit ada
            as bob say hi
            wait 1s
            see to:ada You have had today's coins.
            see to:bob Failed `hit ada`: This plot is ada's.
            see to:bob Failed `say hi`: You are silenced
            clock +1d
            role ada add regular
            as ada sethome second
            as ada daily
            as ada home
            as ada unclaim
            wait 1s
            as bob hit ada
            wait 1
            see to:ada Your home `second` is here.
            see to:ada Here are 10 coins, for day 2.
            see to:ada You are home. That was 5 coins.
            see to:bob done: hit
            disable economy
            as ada home
            as ada balance
            wait 1s
            see to:ada You are home.$
            see to:ada std:economy is disabled
            "
        ),
    );
}
