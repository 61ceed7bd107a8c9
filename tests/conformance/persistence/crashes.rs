//! A process that is killed, or runs out of disk. The victim is this test binary, run again.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use roost_host::content::{Content, Options};
use roost_host::{SessionOptions, scenario};
use roost_tests::{Mod, Stage};

use super::{is_long_run, saving};

const FOLDER: &str = "ROOST_VICTIM_FOLDER";
const ROUNDS: &str = "ROOST_VICTIM_ROUNDS";

fn bank() -> Stage {
    let stage = Stage::of(crate::kit::bank())
        .with(Mod::probe("a"))
        .with(Mod::guest("t:treasurer"))
        .limits("verb_delay_ms = 0");
    super::visit(&stage, "join ada\njoin bob\njoin cy\na: storage set shared round 0");
    stage
}

/// Moves coins about for ever, and prints the number of each round once it has committed.
#[test]
#[ignore = "the other tests here run it as their victim"]
fn victim() {
    let (Some(folder), Ok(rounds)) = (std::env::var_os(FOLDER), std::env::var(ROUNDS)) else {
        return;
    };
    let (first, last) = rounds.split_once(' ').unwrap();
    let content = Content::load(&folder, &Options::default()).unwrap();
    let options = SessionOptions::default().data(Path::new(&folder).join("data"));
    let mut session = roost_tests::host().start(content, options).unwrap();
    let mut tick = |lines: String| {
        for record in
            session.tick(lines.lines().filter_map(|line| scenario::parse_input(line).unwrap()))
        {
            assert!(!record.to_string().contains("refused"), "{record}");
            if record.to_string().contains("host error") {
                println!("\n{record}");
            }
        }
    };
    tick("join ada\njoin bob\njoin cy".to_owned());
    let padding = "x".repeat(500);
    for round in first.parse::<u64>().unwrap()..last.parse().unwrap() {
        let payments = [("ada", "bob"), ("bob", "cy"), ("cy", "ada")];
        let (from, to) = payments[round as usize % 3];
        let route = ["ground a", "a b", "b ground"][round as usize % 3];
        tick(format!(
            "verb move {route} 0\nas {from} pay {to} {}\nverb t:a/obey-a storage set shared round {round}; storage set shared {round} {padding}",
            1 + round % 7
        ));
        println!("\ncommitted {round}");
        thread::sleep(Duration::from_millis(4));
    }
    if let Err(error) = session.finish() {
        println!("\nat the end: {error}");
    }
}

/// `prelude` is shell code that runs first in the victim's process.
fn victim_command(stage: &Stage, prelude: &str, first: u64, last: u64) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{prelude} exec \"$0\" \"$@\"")])
        .arg(std::env::current_exe().unwrap());
    command.args(["persistence::crashes::victim", "--exact", "--ignored", "--nocapture"]);
    command.env(FOLDER, stage.path()).env(ROUNDS, format!("{first} {last}")).stdout(Stdio::piped());
    command
}

/// Checks the books, and answers with the last round that the save has.
fn audit(stage: &Stage) -> u64 {
    let mut game = stage.start_with(saving(stage));
    game.play("verb audit\nsee 3 accounts hold 300 of 300 coins");
    game.play("verb books\nsee , in all 100$");
    game.call("a", "storage get shared round").parse().unwrap()
}

/// Kills a victim, and answers with the age of the oldest commit that the save lacks.
fn kill_once(stage: &Stage, round: &mut u64, after: Duration) -> Duration {
    let mut victim = victim_command(stage, "", *round + 1, *round + 5000).spawn().unwrap();
    let lines = BufReader::new(victim.stdout.take().unwrap()).lines().map_while(Result::ok);
    let mut rounds = lines.filter_map(|line| line.strip_prefix("committed ")?.parse::<u64>().ok());
    let mut commits = vec![(rounds.next().expect("the victim starts"), Instant::now())];
    while commits[0].1.elapsed() < after {
        commits.push((rounds.next().expect("the victim runs on"), Instant::now()));
    }
    victim.kill().unwrap();
    let killed = Instant::now();
    victim.wait().unwrap();

    let saved = audit(stage);
    assert!(saved >= *round, "round {round} was in the save, and now it ends at {saved}");
    *round = saved;
    let oldest_lost = commits.iter().find(|&&(round, _)| round > saved);
    oldest_lost.map_or(Duration::ZERO, |&(_, committed)| killed - committed)
}

/// STO-3
#[cfg(unix)]
#[test]
fn killing_the_process_during_transfers_leaves_a_save_whose_coins_add_up() {
    const LANES: u64 = 8;
    // A victim that lives longer than the promise allows is the only kind that could break it.
    let (kills, lifetime_ms) = if is_long_run() { (200, 2000) } else { (48, 700) };
    let lane = |seed| {
        let (stage, mut random, mut round) = (bank(), StdRng::seed_from_u64(seed), 0);
        let mut kill = || {
            kill_once(
                &stage,
                &mut round,
                Duration::from_millis(random.random_range(0..lifetime_ms)),
            )
        };
        let worst = (0..kills / LANES).map(|_| kill()).max().unwrap();
        (worst, round)
    };
    let lanes = thread::scope(|scope| {
        let lanes: Vec<_> = (0..LANES).map(|seed| scope.spawn(move || lane(seed))).collect();
        lanes.into_iter().map(|lane| lane.join().unwrap()).collect::<Vec<_>>()
    });
    assert!(lanes.iter().any(|&(_, round)| round > 0), "nothing was saved before any kill");
    let worst = lanes.iter().map(|&(lost, _)| lost).max().unwrap();
    println!("over {kills} kills, the oldest commit that was lost was {worst:?} old");
    // That depends on the disk, so a run that shares its machine only reports it.
    assert!(!is_long_run() || worst < Duration::from_secs(1));
}

/// STO-8
#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_destroys_nothing() {
    let stage = bank();
    let output = victim_command(&stage, "", 1, 20).output().unwrap();
    assert!(output.status.success());
    assert_eq!(audit(&stage), 19);

    // No file may grow past 256 blocks, and a write that tries gets an error instead of a signal.
    let output = victim_command(&stage, "trap '' XFSZ; ulimit -f 256;", 20, 700).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains("committed 699"), "the session carries on:\n{printed}");
    assert!(
        printed.contains("host error: the save") && printed.contains("free some space"),
        "{printed}"
    );
    assert!(
        printed.contains("at the end: the save") && printed.contains("latest changes are lost")
    );
    assert!((19..699).contains(&audit(&stage)));
}
