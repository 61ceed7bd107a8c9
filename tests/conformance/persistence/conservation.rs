//! Coins under random reloads, rollbacks, failures and crashes, at any slice of any call.
//!
//! A tick with no time to spare runs one slice of each half, so with live pacing an input or the
//! session's end can fall between any two.

use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use roost_host::{Record, Session, scenario};
use roost_tests::{Mod, Stage, host};

use super::replay::assert_replays;
use super::saving;
use crate::kit::{for_each_seed, is_long_run};

fn random_lines(random: &mut StdRng) -> String {
    let [from, to] = [(); 2].map(|()| *["a", "b", "ground"].choose(random).unwrap());
    let steps = *[0, 10_000, 40_000, 200_000].choose(random).unwrap();
    let lines = [
        (24, format!("verb move {from} {to} {steps}")),
        (1, format!("verb move {from} {to} {steps} panic")),
        (12, "verb books".to_owned()),
        (6, "reload treasurer".to_owned()),
        (3, "rollback treasurer".to_owned()),
        (1, "disable treasurer".to_owned()),
        (6, "enable treasurer".to_owned()),
        (1, "save".to_owned()),
    ];
    lines.choose_weighted(random, |line| line.0).unwrap().1.clone()
}

/// Plays one session, and answers with its transcript and how often its books were checked.
fn play(session: &mut Session, random: &mut StdRng) -> (String, usize) {
    let mut records: Vec<Record> = session.take_records();
    let books = || scenario::parse_input("verb books").unwrap();
    records.extend(session.tick(books()));
    for _ in 0..random.random_range(1..150) {
        let line = random.random_bool(0.3).then(|| random_lines(random));
        let input = line.and_then(|line| scenario::parse_input(&line).unwrap());
        records.extend(match random.random_range(0..4) {
            0 => session.tick(input),
            1 => session.tick_within(input, Duration::from_micros(300)),
            _ => session.tick_within(input, Duration::ZERO),
        });
        assert_eq!(session.world(|world| world.check_invariants()), Ok(()));
    }
    let transcript: String = records.iter().map(|record| format!("{record}\n")).collect();
    let books: Vec<_> = transcript.lines().filter(|line| line.contains(", in all ")).collect();
    assert!(books.iter().all(|line| line.ends_with(" in all 100")), "{transcript}");
    let checks = books.len();
    (transcript, checks)
}

fn simulate(seed: u64, sessions: usize) {
    let stage = Stage::of([Mod::guest("t:treasurer")]).limits("reload_ticks = 12");
    let (file, mut random) = (stage.path().join("session.roost"), StdRng::seed_from_u64(seed));
    let mut moved = 0;
    for _ in 0..sessions {
        let options = saving(&stage).seed(seed).record(&file);
        let mut session = host().start(stage.content(), options).unwrap();
        let (transcript, checks) = play(&mut session, &mut random);
        assert!(checks > 0, "the books were not opened:\n{transcript}");
        moved += transcript.matches("t:treasurer moved").count();
        // Dropping a session leaves what a crash would, had the disk just caught up.
        if random.random_bool(0.3) {
            session.finish().unwrap();
            // Only live play hears from the disk.
            let lines = transcript.lines().filter(|line| !line.contains("host saved the world"));
            assert_replays(&file, &lines.flat_map(|line| [line, "\n"]).collect::<String>());
        }
    }
    assert!(moved > 0);
}

/// STO-2, STO-3, STO-4, RLD-2, RLD-5, REC-2
#[test]
fn coins_are_neither_made_nor_lost_and_each_session_replays() {
    let (runs, sessions) = if is_long_run() { (20, 100) } else { (2, 12) };
    for_each_seed(runs, |seed| simulate(seed, sessions));
}
