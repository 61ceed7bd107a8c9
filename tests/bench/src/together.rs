//! What it costs for mods to work together: a service's call, a guard's boxes and a range of keys.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use roost_host::{Input, Session, SessionOptions};

use crate::events::{NO_DELAYS, button_worker, press_all, stand_at_buttons};
use crate::measure::{in_turn, report};
use crate::stage::{Bench, ROOMY, Worker, tick};

const ROUNDS: usize = 30;
const CALLS: usize = 1000;
const PEER: &str = "guest/workshop/bench/peer";

/// A session of `workers`, and of the peer under each name with a job and a count. The one called `peer`
/// provides the service and declares the signal.
fn start(
    bench: &Bench,
    workers: &[Worker],
    peers: &[(&str, &str, usize)],
    limits: &str,
) -> Result<Session> {
    start_with(bench, workers, peers, limits, SessionOptions::default())
}

pub fn start_with(
    bench: &Bench,
    workers: &[Worker],
    peers: &[(&str, &str, usize)],
    limits: &str,
    options: SessionOptions,
) -> Result<Session> {
    bench.start_beside(workers, &format!("{ROOMY}{limits}"), options, |folder| {
        let mut config = String::new();
        for (name, job, count) in peers {
            let home = folder.join("workshop/bench").join(name);
            fs::create_dir_all(&home)?;
            fs::copy(bench.built.join("peer.wasm"), home.join(format!("{name}_server.wasm")))?;
            let service = "['bench:peer/scores@1.0.0']";
            let hooks = if matches!(*job, "keeper" | "guard") { "" } else { "'on_tick'" };
            let mut manifest = format!("mod.version = '1.0.0'\ndeclares.server.hooks = [{hooks}]\n[roost]\nwants = ['guard']\nuses = {service}\n");
            if *name == "peer" {
                manifest += &format!("provides = {service}");
                let schema = Path::new(env!("CARGO_MANIFEST_DIR")).join(PEER).join("protocol.proto");
                fs::copy(schema, home.join("protocol.proto"))?;
            }
            fs::write(home.join("mod.toml"), manifest)?;
            config += &format!("[mods.'bench:{name}']\npowers = ['guard']\nsettings = {{ job = '{job}', count = {count} }}\n");
        }
        Ok(config)
    })
}

/// Reports the ratio of two sessions' idle ticks.
fn compare(name: &str, ours: &mut Session, theirs: &mut Session) -> Result<()> {
    let [ours, theirs] =
        in_turn(ROUNDS, [&mut || tick(ours, Vec::new()), &mut || tick(theirs, Vec::new())])?;
    report(name, ours, theirs);
    Ok(())
}

pub fn service_call(bench: &Bench) -> Result<()> {
    let pair = |job| {
        start(
            bench,
            &[],
            &[("peer", "keeper", 0), ("user", job, CALLS)],
            &format!("raises_per_tick = {CALLS}"),
        )
    };
    let (mut calls, mut signals) = (pair("caller")?, pair("raiser")?);
    compare("service-call", &mut calls, &mut signals)?;
    for mut session in [calls, signals] {
        let done = session.now() as usize * CALLS;
        let noted = noted(&mut session, "keeper");
        ensure!(noted >= Some(done), "{noted:?} of {done} scores were stored");
    }
    Ok(())
}

/// How many writes the peer with this job has made.
pub fn noted(session: &mut Session, job: &str) -> Option<usize> {
    let records = session.tick([Input::Verb { text: format!("noted-{job}") }]);
    records.iter().find_map(|it| it.to_string().split("noted ").nth(1)?.parse().ok())
}

pub fn guarded(bench: &Bench) -> Result<()> {
    let town = |job| -> Result<Session> {
        let mut session =
            start(bench, &[button_worker("empty-event")], &[("peer", job, 10_000)], NO_DELAYS)?;
        stand_at_buttons(&mut session);
        Ok(session)
    };
    let (mut guarded, mut open) = (town("guard")?, town("keeper")?);
    let [ours, theirs] = in_turn(
        ROUNDS,
        [&mut || Ok(press_all(&mut guarded)?.0), &mut || Ok(press_all(&mut open)?.0)],
    )?;
    report("guarded", ours, theirs);
    Ok(())
}

pub fn top_ten(bench: &Bench) -> Result<()> {
    let scores = |count| start(bench, &[], &[("peer", "top-ten", count)], "");
    compare("top-ten", &mut scores(100_000)?, &mut scores(1000)?)
}
