//! What one mod, or one player, can make the host write.

use roost_host::{Report, scenario};
use roost_tests::{Game, Mod, Stage};

use crate::kit::{ADA, kit};

const KIB: usize = 1024;

/// The bytes of text that `pick` finds in the next two seconds' records.
fn bytes_in_two_seconds(game: &mut Game, pick: impl Fn(&Report) -> Option<&String>) -> usize {
    let records = (0..128).flat_map(|_| game.session.tick([]));
    records.filter_map(|record| pick(&record.report).map(String::len)).sum()
}

/// A mod that runs `program` on every tick, and has spent its bursts.
fn flood(program: &str) -> Game {
    let flooder = kit("a").hooks("on_tick").on("init", "quiet; pig = spawn pig 1 0.5 0");
    let stage = Stage::of([flooder.on("tick", program), kit("b")]).troubled();
    stage.play(&format!("{ADA}\njoin bob\nwait 2s\nforget"))
}

#[track_caller]
fn assert_at_the_budget(bytes: usize) {
    assert!((400 * KIB..=512 * KIB).contains(&bytes), "{bytes} bytes in two seconds");
}

/// SBX-3
#[test]
fn a_mod_that_floods_one_player_is_refused_and_others_still_reach_them() {
    let mut game = flood(&format!("repeat 10 act tell 1 {}", "x".repeat(2000)));
    assert_at_the_budget(bytes_in_two_seconds(&mut game, |report| match report {
        Report::Told { text, .. } => Some(text),
        _ => None,
    }));
    game.play(
        "
        wait 1
        see t:a: actions.tell refused (code 4): a mod may send one player 262144 bytes a second
        a& act tell 2 hello
        b: act tell 1 hello
        see to:ada hello
        see to:bob hello
        ",
    );
}

/// SBX-3
#[test]
fn speech_and_lines_for_a_player_share_one_budget() {
    let text = "x".repeat(1000);
    let mut game = flood(&format!("repeat 2 chat pig shout 0 {text}; repeat 10 act tell 1 {text}"));
    assert_at_the_budget(bytes_in_two_seconds(&mut game, |report| match report {
        Report::Told { text, .. } | Report::Said { text, .. } => Some(text),
        _ => None,
    }));
}

/// SBX-3
#[test]
fn the_log_takes_a_mods_share_and_still_shows_its_panic_and_other_mods() {
    let mut game = flood(&format!("repeat 40 print {}", "x".repeat(2000)));
    assert_at_the_budget(bytes_in_two_seconds(&mut game, |report| match report {
        Report::Log { text, .. } => Some(text),
        _ => None,
    }));
    game.play(
        "
        wait 2s
        see t:a: it writes more than 262144 bytes a second to the log, so lines are dropped
        b: ticks
        a& panic last-words
        wait 2
        see t:a error: last-words
        ",
    );
}

/// SBX-3
#[test]
fn control_characters_count_as_the_escapes_that_they_are_written_as() {
    let mut game = flood(&format!("repeat 20 print {}", "%01".repeat(1000)));
    let records = (0..128).flat_map(|_| game.session.tick([]));
    let written: usize = records.map(|record| record.to_string().len()).sum();
    assert_at_the_budget(written);
}

/// SBX-3
#[test]
fn an_overlay_past_the_budget_waits_and_ends_on_its_newest_text() {
    let stage = Stage::of([Mod::probe("a").with_client("")])
        .limits("player_burst_bytes = 1000; player_bytes_per_second = 1000");
    let game = stage.play("join ada\na@1: repeat 500 overlay line-{i}\nwait 1s");
    let shown = game.find("t:a@ada overlay: ");
    assert!(shown.len() < 20, "{shown:?}");
    assert!(shown.last().unwrap().1.ends_with("line-499"), "{shown:?}");
}

/// SBX-6
#[test]
fn help_and_who_are_metered_for_each_player_and_for_all() {
    let mut game = Stage::of([]).play("join ada\njoin bob");
    game.play(&format!("{}as bob who", "as ada who\nas ada help go\n".repeat(20)));
    game.play("count 30 to:ada Refused*too fast, at most 10 a second\nnever to:bob Refused");

    let crowd = || (0..600).map(|index| format!("p{index}"));
    for line in crowd().map(|name| format!("join {name}")) {
        game.send(scenario::parse_input(&line).unwrap().unwrap());
    }
    game.play("wait 1s\nforget")
        .play(&crowd().map(|name| format!("as {name} who\n")).collect::<String>());
    assert_eq!(game.find("many players are asking at once").len(), 599);
    game.play("wait 1s\nforget\nas p7 who\nsee to:p7 *p599\nwait 1s");

    for _ in 0..128 {
        game.play("as p1 who");
    }
    game.play("count 3 to:p1 *p599\nas p2 help\nnever many players");
}
