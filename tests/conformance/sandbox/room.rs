//! How many client halves there may be, and how much memory they may have together.

use std::process::Command;

use roost_host::ModState;
use roost_tests::{Game, Mod, Stage};

use crate::kit::is_long_run;

fn two_mods(limits: &str) -> Stage {
    Stage::of(["a", "b"].map(|name| Mod::probe(name).with_client(""))).limits(limits).troubled()
}

fn join(game: &mut Game, players: std::ops::Range<usize>) {
    game.play(&players.map(|index| format!("join p{index}\n")).collect::<String>());
}

fn megabytes(game: &Game, id: &str) -> u64 {
    game.status(id).memory_bytes >> 20
}

/// SBX-4
#[test]
fn past_its_total_a_mods_client_halves_stop_and_nothing_else_does() {
    let mut game = two_mods("client_memory_per_mod_mb = 25").start();
    join(&mut game, 1..4);
    game.play(
        "
        a@1: hoard 10
        a@2: hoard 10
        never quarantined
        a@3& hoard 10
        wait 16
        see t:a: its client halves hold * MiB, and one mod's may hold 25 MiB in all*`client_memory_per_mod_mb`*All 3 of them are quarantined
        b@3: hoard 10
        a: ticks
        never left
        ",
    );
    assert!(megabytes(&game, "t:a") < 3);
    assert_eq!(game.status("t:a").state, ModState::Running);
    game.play("wait 60s\na@3: hoard 10");
}

/// SBX-4
#[test]
fn a_mods_client_halves_have_a_total_though_the_operator_sets_none() {
    let mut game = two_mods("").start();
    join(&mut game, 1..7);
    for player in 1..7 {
        game.play(&format!("a@{player}& hoard 100\nwait 1s"));
        let held = megabytes(&game, "t:a");
        assert!(held <= 512 + 2 * 7, "{player} players' halves hold {held} MiB");
    }
    game.play("count 5 t:a@* = ok\nb@6: ticks");
}

/// SBX-4
#[test]
fn past_the_total_for_all_the_mod_that_holds_most_stops_whichever_asked() {
    let mut game = two_mods("client_memory_mb = 25").start();
    join(&mut game, 1..3);
    game.play(
        "
        a@1: hoard 10
        a@2: hoard 10
        b@1: hoard 10
        see t:a: its client halves hold *all mods' may hold 25 MiB
        never t:b: its client halves
        ",
    );
    assert!(megabytes(&game, "t:b") > 10);
}

/// SBX-5
#[test]
fn past_the_limit_a_player_plays_without_client_halves_until_there_is_room() {
    let mut game = two_mods("client_halves = 4; quarantine_seconds = 1").start();
    join(&mut game, 1..4);
    game.play(
        "
        count 2 there is no room for p3's client half: the server runs its limit of 4; raise `client_halves`
        as p3 who
        see to:p3 *p1, p2, p3
        leave p1
        wait 2s
        a@3: ticks
        b@3: ticks
        ",
    );
}

const PLAYERS: &str = "ROOST_CROWD_PLAYERS";

#[test]
#[ignore = "the other tests here run it in a process of its own"]
fn crowd() {
    let Ok(players) = std::env::var(PLAYERS) else { return };
    let mut game = two_mods("").start();
    for first in (0..players.parse().unwrap()).step_by(50) {
        join(&mut game, first..first + 50);
        game.wait(2);
    }
    game.play("a@1& hoard 100\nwait 1s\na: ticks\nnever instantiation");
    let refusals = game.find("there is no room for");
    println!("{}", refusals.first().map_or("", |refusal| refusal.1));
}

/// For a process that may have 900 MiB of data.
#[test]
#[ignore = "the other tests here run it in a process of its own"]
fn comings_and_goings() {
    let Ok(players) = std::env::var(PLAYERS) else { return };
    let players = players.parse().unwrap();
    let _ballast = std::hint::black_box(Vec::<u8>::with_capacity(300 << 20));
    let mut game = two_mods("").start();
    join(&mut game, 0..players);
    // Three quarters of half of what the ballast leaves, at 5 MiB each.
    let admitted = 2 * players - game.find("there is no room for").len();
    assert!((20..=45).contains(&admitted), "{admitted}");
    for _ in 0..300 {
        game.play("forget\nleave p0\njoin p0\nnever failed\nnever no room");
    }
    game.play("a: hoard 20\na& hoard 80\nwait 1s\nsee t:a failed *raise `ulimit -d`");
    println!("all came and went");
}

/// Runs one of the ignored tests in a shell that first runs `prelude`, and answers with its output.
fn run_under(prelude: &str, test: &str, players: usize) -> String {
    // Built and compiled out here, where there is no limit.
    drop(two_mods("").start());
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{prelude} exec \"$0\" \"$@\"")])
        .arg(std::env::current_exe().unwrap());
    command.args([&format!("sandbox::room::{test}"), "--exact", "--ignored", "--nocapture"]);
    let output = command.env(PLAYERS, players.to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// SBX-5
#[cfg(target_os = "linux")]
#[test]
fn under_a_limit_on_the_processs_memory_halves_are_refused_and_the_host_runs_on() {
    let printed = run_under("ulimit -d 900000;", "crowd", 300);
    assert!(printed.contains("raise `ulimit -d`"), "{printed}");
}

/// SBX-5
#[cfg(target_os = "linux")]
#[test]
fn under_that_limit_server_halves_keep_a_quarter_and_halves_that_stop_give_their_memory_back() {
    let printed = run_under("ulimit -d 921600;", "comings_and_goings", 40);
    assert!(printed.contains("all came and went"), "{printed}");
}

/// SBX-5
#[test]
fn the_default_limit_is_met_before_the_machine_runs_out_of_mappings() {
    if is_long_run() {
        let printed = run_under("", "crowd", 5000);
        assert!(printed.contains("the server runs its limit of 8192"), "{printed}");
    }
}
