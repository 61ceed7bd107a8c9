//! What the host's own systems cost, and how that grows.

use std::time::Duration;

use anyhow::{Result, ensure};
use roost_host::content::{Content, Options};
use roost_host::{Input, Session, SessionOptions};

use crate::measure::{in_turn, report, timed};
use crate::stage::{Bench, ROOMY, Worker, check_health, examples, tick};
use crate::workloads::lattice;

/// The mean over `ticks`, for ticks too short or too uneven to time one by one.
fn mean_tick(session: &mut Session, ticks: u32) -> Result<Duration> {
    let (time, records) = timed(|| (0..ticks).flat_map(|_| session.tick([])).collect::<Vec<_>>());
    check_health(&records).map(|()| time / ticks)
}

pub fn idle(bench: &Bench) -> Result<()> {
    let start = |mods| {
        let kinds = ["kind = 'creature'", "kind = 'item'", "contact = true", ""];
        let worker = |index: usize| Worker {
            job: "idle",

            thing: kinds[index % 4],
            lattice: (100, 3.0, 0.5),
            shift: 30.0 * index as f32,
            ..Worker::default()
        };
        let mut session = bench.start(&(0..mods).map(worker).collect::<Vec<_>>(), ROOMY)?;
        mean_tick(&mut session, 256).map(|_| session)
    };
    let (mut large, mut small) = (start(100)?, start(10)?);
    let [large, small] =
        in_turn(10, [&mut || mean_tick(&mut large, 1000), &mut || mean_tick(&mut small, 1000)])?;
    report("idle", large, small);
    Ok(())
}

pub fn units(bench: &Bench) -> Result<()> {
    let mut session = bench
        .start(&[Worker { job: "units", lattice: (10_000, 1.0, 0.5), ..Worker::default() }], "")?;
    let places = |session: &Session| -> Vec<_> {
        session.world(|world| {
            world.entities().filter_map(|id| Some(world.view(id)?.transform.translation)).collect()
        })
    };
    let before = places(&session);
    let [time] = in_turn(40, [&mut || tick(&mut session, Vec::new())])?;
    let expected = session.now() as f32 * 4.0 / 64.0;
    ensure!(
        before
            .iter()
            .zip(places(&session))
            .all(|(from, to)| (from.distance(to) - expected).abs() < 0.01),
        "a unit lagged"
    );
    report("units-tick", time, Duration::from_secs(1) / 64);
    Ok(())
}

pub fn bulk(bench: &Bench) -> Result<()> {
    let start = |job| {
        bench.start(
            &[Worker { job, ticks: true, lattice: (10_000, 1.0, 0.5), ..Worker::default() }],
            ROOMY,
        )
    };
    let (mut bulk, mut single) = (start("bulk-write")?, start("single-writes")?);
    let [bulk, single] =
        in_turn(10, [&mut || tick(&mut bulk, Vec::new()), &mut || tick(&mut single, Vec::new())])?;
    report("bulk-single", bulk, single);
    Ok(())
}

/// Dogs, cats, sheep and mice of the two example mods, one to a hundred square metres.
pub fn pets(bench: &Bench) -> Result<()> {
    const SPECIES: [&str; 4] = ["dog", "cat", "sheep", "mouse"];
    let folder = tempfile::TempDir::new()?;
    let mut options = Options::default();
    let config = options.config.insert(folder.path().join("server.toml"));
    std::fs::write(
        config,
        format!("session.mods = ['roost:kennel', 'roost:wildlife']\n[limits]\n{ROOMY}"),
    )?;
    let start = |count| -> Result<Session> {
        let mut session =
            bench.host.start(Content::load(examples(), &options)?, SessionOptions::default())?;
        let spawn = |index| {
            let (x, z) = lattice(index, count, 10.0);
            Input::Spawn {
                archetype: SPECIES[index % 4].into(),
                position: [x + 500.0, 0.5, z],
                yaw: 0.0,
                name: format!("pet{index}"),
            }
        };
        session.take_records();
        session.tick((0..count).map(spawn));
        // By then every pet has introduced itself.
        (0..64 * 12).for_each(|_| drop(session.tick([])));
        Ok(session)
    };
    let (mut large, mut small) = (start(1000)?, start(100)?);
    let step =
        |session: &mut Session| Ok(timed(|| (0..32).for_each(|_| drop(session.tick([])))).0 / 32);
    let [many, few] = in_turn(5, [&mut || step(&mut large), &mut || step(&mut small)])?;
    ensure!(
        large.mods().iter().all(|status| status.restarts + status.dropped == 0),
        "a pet mod fell behind"
    );
    report("pets", many / 10, few);
    Ok(())
}
