//! What mods and players cost before they do anything: memory, and time to load.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use roost_host::content::{Content, Options};
use roost_host::{Host, HostOptions, Identity, Input, SessionOptions};
use tempfile::TempDir;

use crate::measure::{percentile, report, timed};
use crate::stage::{Bench, Worker, examples, player};

pub fn resident_kib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}

pub fn memory(bench: &Bench) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let worker = Worker { job: "idle", ..Worker::default() };
    let _first = bench.start(std::slice::from_ref(&worker), "")?;
    let before = resident_kib()?;
    let _mods = bench.start(&vec![worker; 100], "")?;
    println!("memory-per-mod-kib {:.0}", (resident_kib()? - before) / 100.0);

    let mut session = bench
        .host
        .start(Content::load(examples(), &Options::default())?, SessionOptions::default())?;
    let before = resident_kib()?;
    for index in 0..1000 {
        session.tick([Input::Join { name: player(index), identity: Identity::Guest }]);
    }
    println!("memory-per-player-kib {:.0}", (resident_kib()? - before) / 1000.0);
    Ok(())
}

pub fn warm_start(_: &Bench) -> Result<()> {
    let load = |cache: &TempDir| -> Result<Duration> {
        let (time, session) = timed(|| -> Result<_> {
            let host = Host::new(HostOptions::default().cache(Some(cache.path().into())))?;
            Ok(host.start(
                Content::load(examples(), &Options::default())?,
                SessionOptions::default(),
            )?)
        });
        ensure!(session?.left_out() == 0, "an example mod did not load");
        Ok(time)
    };
    let (mut cold, mut warm) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let cache = TempDir::new()?;
        cold.push(load(&cache)?);
        warm.push(load(&cache)?);
    }
    report("warm-start", percentile(warm, 50), percentile(cold, 50));
    Ok(())
}
