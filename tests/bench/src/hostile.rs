//! What mods that mean harm can do to a tick.

use std::time::Duration;

use anyhow::{Result, ensure};
use roost_host::{Input, ModState, Report, Session, SessionOptions};

use crate::crowd::{Crowd, Plan};
use crate::measure::{percentile, report, timed};
use crate::stage::{Bench, Worker, check_health};
use crate::workloads::PLAYERS;

pub const PERIOD: Duration = Duration::from_micros(15_625);
/// When `roost serve` cuts the mods' turns short.
const MODS_SHARE: Duration = Duration::from_micros(9375);

/// Every loop of imports that the guest knows.
const FLOODS: [&str; 30] = [
    "now",
    "log",
    "log-huge",
    "print",
    "clock",
    "resolve",
    "participants",
    "spawn",
    "position",
    "set-position",
    "set-label",
    "refused",
    "set-id",
    "find",
    "raycast",
    "intersections",
    "sense",
    "cast",
    "instances",
    "poses",
    "timers",
    "scan",
    "mount",
    "move-to",
    "enqueue",
    "verb",
    "speak",
    "store",
    "keys",
    "pile",
];

/// With every limit at its default.
pub fn beside_a_crowd(bench: &Bench) -> Result<()> {
    let jobs = ["spin", "divide", "intersections", "log", "thrash", "fill", "pile", "pile"];
    let villains = jobs.map(|job| Worker {
        job,
        ticks: true,
        thing: "contact = true",
        lattice: (1, 1.0, 0.5),
        ..Worker::default()
    });
    let mut crowd = Crowd::start(bench, Plan::level(PLAYERS), &villains, "")?;
    let (mut times, lost_at_first) = (Vec::new(), crowd.session.mods()[0].dropped);
    for _ in 0..2000 {
        let inputs = crowd.inputs();
        let (time, records) = timed(|| crowd.session.tick_within(inputs, MODS_SHARE));
        ensure!(
            !records.iter().any(|record| matches!(record.report, Report::Failed { .. })),
            "a mod stopped: {records:?}"
        );
        times.push(time);
    }
    let mods = crowd.session.mods();
    ensure!(mods.iter().all(|status| status.state == ModState::Running), "a mod is not running");
    let lost = mods[0].dropped - lost_at_first;
    ensure!(lost == 0, "the crowd's mod lost {lost} events");
    report("hostile", percentile(times.clone(), 99), PERIOD);
    let worst = times.iter().max().copied().unwrap_or_default();
    eprintln!("    median {:.2?}, worst {worst:.2?}", percentile(times, 50));
    Ok(())
}

/// Runs live ticks from `input` until a record has `text`, while the save's thread does its work.
fn worst_tick_until(session: &mut Session, input: Input, text: &str) -> Result<Duration> {
    let (mut inputs, mut worst) = (vec![input], Duration::ZERO);
    loop {
        let (time, records) = timed(|| session.tick_within(inputs.drain(..), MODS_SHARE));
        check_health(&records)?;
        worst = worst.max(time);
        if records.iter().any(|record| record.to_string().contains(text)) {
            return Ok(worst);
        }
        std::thread::sleep(PERIOD.saturating_sub(time));
    }
}

/// The worst ticks around a mod that has all the entities it may, moves them all, and saves them.
pub fn collapse(bench: &Bench) -> Result<()> {
    const QUOTA: usize = 131_072;
    let thing = "[roost]\nsave-entities = true";
    let worker = Worker { job: "shifting", thing, lattice: (QUOTA, 1.0, 0.5), ..Worker::default() };
    let data = tempfile::TempDir::new()?;
    let mut session =
        bench.start_with(&[worker], "", SessionOptions::default().data(data.path()))?;
    let saves = (0..5).map(|_| {
        worst_tick_until(&mut session, Input::Verb { text: "shift".into() }, "shifted")?;
        worst_tick_until(&mut session, Input::Save, "saved the world")
    });
    report("save-tick", percentile(saves.collect::<Result<_>>()?, 50), PERIOD);

    let mut inputs = vec![Input::Disable { module: "w000".into() }];
    let mut worst = Duration::ZERO;
    while session.world(|world| world.entity_count()) > 0 {
        worst = worst.max(timed(|| session.tick(inputs.drain(..))).0);
    }
    report("teardown-tick", worst, PERIOD);
    Ok(())
}

/// The host's time for each unit of fuel, in a loop of each import and in a loop of nothing.
pub fn prices(bench: &Bench) -> Result<()> {
    let start = |job| {
        let worker = Worker {
            job,
            ticks: true,
            thing: "kind = 'creature'\ncontact = true",
            lattice: (1000, 1.1, 0.5),
            ..Worker::default()
        };
        bench.start(&[worker], "")
    };
    let over_spinning = |job| -> Result<f64> {
        let (mut sessions, mut rounds) = ([start(job)?, start("forever")?], Vec::new());
        for _ in 0..6 {
            // They take turns, because an empty loop's speed on a shared core can halve at any time.
            let mut spent = [(Duration::ZERO, 0); 2];
            for _ in 0..16 {
                for (session, (time, fuel)) in sessions.iter_mut().zip(&mut spent) {
                    session.tick_within([], Duration::from_secs(60));
                    let status = &session.mods()[0];
                    *time += status.time_last_tick;
                    *fuel += status.fuel_last_tick;
                }
            }
            // A loop that is paying off debt has no turn.
            if spent[0].1 > 0 {
                rounds.push(spent.map(|(time, fuel)| time.as_nanos() as f64 / fuel as f64));
            }
        }
        ensure!(sessions[0].mods()[0].fuel_total > 100_000_000, "the loop of {job} did not run");
        rounds.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let [rate, spin] = rounds[rounds.len() / 2];
        eprintln!("    {job} takes {rate:.2} ns for each unit of fuel, and spinning {spin:.2}");
        Ok(rate / spin)
    };
    let floods = FLOODS.into_iter().map(over_spinning).collect::<Result<Vec<_>>>()?;
    println!("import-loop-spin {:.3}", floods.into_iter().fold(0.0, f64::max));
    for job in ["divide", "thrash", "fill"] {
        println!("{job}-spin {:.3}", over_spinning(job)?);
    }
    Ok(())
}
