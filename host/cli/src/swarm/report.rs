//! What a swarm got.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::walker::Tally;
use crate::remote::Remote;

/// The server's own counts, since it started.
#[derive(Clone, Copy)]
pub struct Ticks {
    all: f64,
    late: f64,
    seconds: f64,
}

impl Ticks {
    /// `None` if the server does not show its metrics.
    pub async fn read(server: &Remote, token: Option<&str>) -> Option<Self> {
        let page = server.get("metrics", token).await.ok()?;
        let figure = |name| page.lines().find_map(|line| line.strip_prefix(name)?.parse().ok());
        Some(Self {
            all: figure("roost_tick_seconds_count ")?,
            late: figure("roost_late_ticks_total ")?,
            seconds: figure("roost_tick_seconds_sum ")?,
        })
    }
}

#[derive(Serialize)]
pub struct Report {
    players: usize,
    joined: usize,
    seconds_to_join: f64,
    pub stayed: u32,
    /// For each who stayed, as is the next.
    states_per_second: Option<Spread>,
    bytes_per_second: Option<Spread>,
    /// For each of the few who decode their states, as is the next.
    in_sight: Option<Spread>,
    bytes_per_move: Option<Spread>,
    /// From 0 to 1.
    ticks_on_time: Option<f64>,
    mean_tick_seconds: Option<f64>,
    /// How many did not stay, by reason.
    failures: BTreeMap<String, u32>,
}

#[derive(Serialize)]
struct Spread {
    least: f64,
    median: f64,
    most: f64,
}

impl Spread {
    fn of(figures: impl Iterator<Item = f64>) -> Option<Self> {
        let mut all: Vec<_> = figures.filter(|figure| figure.is_finite()).collect();
        all.sort_by(f64::total_cmp);
        Some(Self { least: *all.first()?, median: all[all.len() / 2], most: *all.last()? })
    }
}

impl Report {
    pub fn new(
        tallies: Vec<Tally>,
        joining: Duration,
        measured: Duration,
        ticks: Option<(Ticks, Ticks)>,
    ) -> Self {
        let stayed = || tallies.iter().filter(|tally| tally.failure.is_none());
        let decoded = || stayed().filter_map(|tally| Some((tally.bytes, tally.decoded.as_ref()?)));
        let rate = |count: u64| count as f64 / measured.as_secs_f64();
        let per_tick = |figure: fn(Ticks) -> f64| {
            let (before, after) = ticks.filter(|(before, after)| after.all > before.all)?;
            Some((figure(after) - figure(before)) / (after.all - before.all))
        };
        let mut failures = BTreeMap::new();
        for reason in tallies.iter().filter_map(|tally| tally.failure.clone()) {
            *failures.entry(reason).or_default() += 1;
        }
        Self {
            players: tallies.len(),
            joined: tallies.iter().filter(|tally| tally.has_joined).count(),
            seconds_to_join: joining.as_secs_f64(),
            stayed: stayed().count() as u32,
            states_per_second: Spread::of(stayed().map(|tally| rate(tally.states))),
            bytes_per_second: Spread::of(stayed().map(|tally| rate(tally.bytes))),
            in_sight: Spread::of(decoded().map(|(_, it)| it.in_sight() as f64)),
            bytes_per_move: Spread::of(decoded().map(|(bytes, it)| bytes as f64 / it.moves as f64)),
            ticks_on_time: per_tick(|it| it.late).map(|late| 1.0 - late),
            mean_tick_seconds: per_tick(|it| it.seconds),
            failures,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { players, joined, seconds_to_join, stayed, .. } = self;
        writeln!(f, "{joined} of {players} joined in {seconds_to_join:.1} s, and {stayed} stayed")?;
        for (what, spread, unit, digits) in [
            ("states a second", &self.states_per_second, 1.0, 1),
            ("kB a second", &self.bytes_per_second, 1e3, 1),
            ("entities in sight", &self.in_sight, 1.0, 0),
            ("bytes for each move seen", &self.bytes_per_move, 1.0, 1),
        ] {
            let Some(Spread { least, median, most }) = spread else { continue };
            let [least, median, most] = [least, median, most].map(|figure| figure / unit);
            writeln!(f, "{what}: {median:.digits$} (from {least:.digits$} to {most:.digits$})")?;
        }
        match self.ticks_on_time.zip(self.mean_tick_seconds) {
            Some((share, mean)) => {
                writeln!(f, "ticks on time: {:.2}%, at {:.2} ms each", 1e2 * share, 1e3 * mean)?;
            }
            None if *joined > 0 => writeln!(f, "ticks on time: unknown; /metrics gave no figures")?,
            None => {}
        }
        self.failures.iter().try_for_each(|(reason, count)| writeln!(f, "{count} failed: {reason}"))
    }
}
