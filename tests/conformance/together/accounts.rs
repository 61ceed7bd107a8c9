//! Finding players who are away, and the data that is kept about them.

use super::*;
use crate::persistence::{assert_replays, sample, saving, visit};

/// DIR-1
#[test]
fn an_account_is_found_by_any_spelling_of_its_name_whether_here_or_not() {
    let stage = Stage::of([agent("a")]);
    visit(
        &stage,
        "
        clock +1h
        join Zoë
        join guest gus
        as Zoë persona new Rook
        clock +2h
        a: find ZOE\u{308} => Zoë Zoë,Rook 1h 3h here
        a: find gus => error Nobody called gus has an account here.
        leave Zoë
        clock +2h
        join bob
        clock +1h
        ",
    );
    visit(
        &stage,
        "clock +4h\na: find zoë; find bob => Zoë Zoë,Rook 1h 3h away bob bob 5h 6h away\njoin zoë\na: find Zoë => zoë * 1h 10h here",
    );
}

/// DIR-1
#[test]
fn the_players_of_a_format_1_save_are_found_too() {
    let stage = Stage::of([agent("finder")]);
    stage.write("data/roost.db", std::fs::read(sample("save-1.db")).unwrap());
    for _ in 0..2 {
        visit(&stage, "finder: find ADA => ada ada* 0h 0h away");
    }
}

/// DIR-2, REC-2
#[test]
fn an_accounts_data_is_the_same_under_every_persona_and_is_saved_and_recorded() {
    let stage = Stage::of([agent("a")]).config("[roles.vip]");
    visit(
        &stage,
        "join ada\nrole ada add vip\na: in account ada; set k whole; in persona ada; set k first",
    );
    let file = stage.path().join("session.roost");
    let mut game = stage.start_with(saving(&stage).record(&file));
    game.play(
        "
        join ada
        a: in persona ada; get k; roles ada => first [\"vip\"]
        as ada persona new other
        as ada persona switch other
        a: get k; in persona ada; get k; in account ada; get k => none none whole
        ",
    );
    let transcript = game.transcript();
    game.session.finish().unwrap();
    assert_replays(&file, &transcript);
}

/// DIR-3
#[test]
fn ranges_go_both_ways_in_pages_and_stay_within_their_prefix_and_scope() {
    let mut game = Stage::of([agent("a")]).play(
        "
        join ada
        join bob
        join cy
        a: set j 0; set k 1; set k/a 2; set k/é 3; set k/\u{10ffff} 4; set k0 5
        a: in account ada; set k/b 6; in account cy; set x 7; in persona bob; set k/c 8
        a: range k/ up 9 => [k/a=2 k/é=3 k/\u{10ffff}=4]
        a: range k/ down 9 => [k/\u{10ffff}=4 k/é=3 k/a=2]
        a: range k/\u{10ffff} down 9 => [k/\u{10ffff}=4]
        a: range k/ up 1 k/a; range k/ down 9 k/é; range k/ down 9 a; range k/ up 9 z => [k/é=3] [k/a=2] [] []
        a: range \"\" down 2; in account ada; range \"\" down 9; in persona bob; range \"\" down 9 => [k0=5 k/\u{10ffff}=4] [k/b=6] [k/c=8]
        a: delete k/a; set k/z 9; range k/ up 2; fail => error no
        a: owners => ada,cy/bob
        a: fill n 2500
        ",
    );
    let keys = |answer: String| {
        Vec::from_iter(answer.trim_matches(['[', ']']).split(' ').map(str::to_owned))
    };
    let mut down = keys(game.call("a", "range n down 1000"));
    down.reverse();
    assert_eq!((down.len(), &down), (1000, &keys(game.call("a", "range n up 3000 n1499"))));
}

/// DIR-3
#[test]
fn the_top_ten_of_many_take_the_fuel_of_the_top_ten_of_few() {
    let fuel = |count: u32| {
        let mut game = Stage::of([agent("a").on("start", &format!("fill s {count}"))])
            .play("a: range s down 10");
        let before = game.status("t:a").fuel_total;
        game.call("a", "range s down 10");
        game.status("t:a").fuel_total - before
    };
    assert!(fuel(10_000) <= fuel(20) * 11 / 10);
}

const SAMPLE: &str = "save-2-accounts.db";

fn sample_stage() -> Stage {
    Stage::of([agent("a")]).config("[roles.vip]")
}

/// STO-7, DIR-2, DIR-4, PRM-3
#[test]
fn a_sample_with_accounts_roles_and_mail_opens_whole() {
    let stage = sample_stage();
    stage.write("data/roost.db", std::fs::read(sample(SAMPLE)).unwrap());
    visit(
        &stage,
        "
        a: find ada; roles ada; in account ada; get k => ada ada 1h 1h away [\"vip\"] kept
        join ada
        mail
        see t:a mail for ada: answer waiting
        see t:a has mail set aside for ada: *fail
        ",
    );
}

#[test]
#[ignore = "it writes into the repository"]
fn write_missing_sample() {
    let stage = sample_stage();
    let lines =
        "clock +1h\njoin ada\na: mail ada { fail }\nwait 4s\nleave ada\nrole ada add vip for 7d";
    visit(
        &stage,
        &format!("{lines}\na: mail ada {{ answer waiting }}; in account ada; set k kept"),
    );
    if !sample(SAMPLE).exists() {
        std::fs::copy(stage.path().join("data/roost.db"), sample(SAMPLE)).unwrap();
    }
}
