//! Mail, which takes effect exactly once.

use super::*;
use crate::persistence::{saving, visit};

/// DIR-4
#[test]
fn mail_is_part_of_its_senders_transaction_and_comes_once_in_order_to_the_same_mod() {
    let stage = callers_and_providers();
    visit(
        &stage,
        "
        join ada
        a: mail ada { answer now }
        wait 1
        count 1 t:a mail for ada: answer now
        leave ada
        a: mail ada { answer undone }; call 0 { mail ada { answer undone } }; fail => error no
        a: mail ada { coins 1 }; mail ada { coins 2 }; call 0 { mail ada { coins 4 } }
        wait 4
        count 1 mail for
        ",
    );
    visit(
        &stage,
        "join bob\nwait 2\njoin ada\nsee t:a mail for ada: coins 1\nthen t:a mail for ada: coins 2\nsee t:p mail for ada\ncount 3 mail for",
    );
    visit(
        &stage,
        "join ada\nwait 4\nnever mail for\na: get purse; call 0 { get purse } => ooo oooo",
    );
}

/// DIR-4
#[test]
fn mail_whose_call_is_broken_off_comes_again_and_counts_once() {
    let stage = callers_and_providers().limits("reload_ticks = 1");
    let mut game = stage.start_with(saving(&stage));
    game.play("join ada\na: mail ada { coins 1; call 0 { coins 1 }; sleep 8 }\nwait 3\nreload a\nwait 5\ncount 2 mail for");
    drop(game);
    let mut game = stage.start_with(saving(&stage));
    game.play("join ada\nwait 3\np: coins 10\nwait 2s\nsee discarded\ncount 2 mail for");
    game.play("a: get purse; call 0 { get purse } => o ooooooooooo");
}

/// DIR-4
#[test]
fn mail_that_keeps_failing_is_set_aside_where_the_operator_can_see_it() {
    Stage::of([agent("a"), agent("b")]).troubled().play(
        "
        join ada
        mail
        see no mail is set aside
        a: mail ada { coins -1; log paid }; mail ada { coins 1 }
        b: mail ada { panic }
        wait 4s
        count 3 t:a mail for ada: coins -1
        count 2 t:b failed in on-mail
        count 2 mail for ada keeps failing, so it is set aside
        mail
        see host t:a has mail set aside for ada: *coins -1
        see host t:b has mail set aside for ada: *panic
        mail retry a
        mail drop b
        enable b
        wait 2s
        count 1 t:a paid
        count 2 t:b failed
        forget
        mail
        see no mail is set aside
        ",
    );
}

/// DIR-4
#[test]
fn mail_has_a_size_and_a_build_that_takes_none_does_not_lose_it() {
    let stage = Stage::of([agent("a")]).limits("mail_bytes = 16");
    visit(
        &stage,
        "join ada\nleave ada\na: mail ada { answer far too long } => error payload of * exceeds the 16-byte cap\na: mail ada { now }",
    );
    stage.install(Mod::new("a").server(roost_tests::guests::component("probe_server")));
    visit(&stage, "join ada\nwait 4s\nmail\nsee t:a has mail set aside for ada");
}

/// DIR-4
#[test]
fn mail_counts_once_whatever_its_handler_goes_on_to_do() {
    for rest in ["script { coins 1 }", "script { sleep 1; coins 1 }", "commit; coins 1"] {
        callers_and_providers().play(&format!(
            "join ada\na: mail ada {{ call 0 {{ get k }}; sleep 4; {rest} }}\nwait 2\np: set k 1\nwait 2s\ncount 2 mail for\na: get purse => o"
        ));
    }
    callers_and_providers().play(
        "
        join ada
        a: mail ada { script { fail } }
        b: mail ada { script { coins 1 }; fail }
        wait 4s
        count 1 t:a mail for
        b: get purse => none
        ",
    );
}
