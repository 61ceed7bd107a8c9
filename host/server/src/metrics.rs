//! The figures at `/metrics`, and the pulse behind `/healthz`.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use roost_host::{ModState, ModStatus};

use crate::game::Stats;
use crate::protocol::ByeCode;

/// The game counts as stalled when it has reported nothing for this long.
const STALLED_AFTER: Duration = Duration::from_secs(5);

/// The game thread touches only the atomic counter, so a scrape cannot hold it up.
pub struct Metrics {
    registry: Registry,
    late_ticks: Counter,
    tick_seconds: Histogram,
    disconnects: Family<[(&'static str, String); 1], Counter>,
    latest: Latest,
}

#[derive(Clone, Default)]
struct Latest(Arc<Mutex<Option<(Instant, Stats)>>>);

impl Metrics {
    pub fn new() -> Self {
        let (late_ticks, disconnects, latest): (Counter, Family<_, _>, Latest) = Default::default();
        let tick_seconds = Histogram::new(exponential_buckets(1.0 / 8192.0, 2.0, 12));
        let mut registry = Registry::with_prefix("roost");
        registry.register("tick_seconds", "How long ticks take", tick_seconds.clone());
        registry.register(
            "late_ticks",
            "Ticks that ended after the next was due",
            late_ticks.clone(),
        );
        registry.register("disconnects", "WebSockets that ended, by reason", disconnects.clone());
        registry.register_collector(Box::new(latest.clone()));
        Self { registry, late_ticks, tick_seconds, disconnects, latest }
    }

    pub fn count_late_tick(&self) {
        self.late_ticks.inc();
    }

    pub fn count_disconnect(&self, code: ByeCode) {
        let reason = serde_json::json!(code).as_str().unwrap_or_default().to_owned();
        self.disconnects.get_or_create(&[("reason", reason)]).inc();
    }

    pub fn publish(&self, stats: Stats) {
        stats.tick_times.iter().for_each(|time| self.tick_seconds.observe(time.as_secs_f64()));
        *self.latest.0.lock() = Some((Instant::now(), stats));
    }

    pub fn is_ticking(&self) -> bool {
        self.latest.0.lock().as_ref().is_some_and(|(when, _)| when.elapsed() < STALLED_AFTER)
    }

    pub fn render(&self) -> String {
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("writing to a string cannot fail");
        page
    }
}

type ModFigure = (&'static str, &'static str, MetricType, fn(&ModStatus) -> f64);

const MOD_FIGURES: [ModFigure; 8] = [
    ("mod_running", "1 if the mod is running", MetricType::Gauge, |it| {
        u8::from(it.state == ModState::Running).into()
    }),
    ("mod_fuel", "Fuel that the mod has used", MetricType::Counter, |it| it.fuel_total as f64),
    ("mod_seconds", "Time spent on the mod's turns", MetricType::Counter, |it| {
        it.time_total.as_secs_f64()
    }),
    ("mod_memory_bytes", "Memory of all the mod's halves", MetricType::Gauge, |it| {
        it.memory_bytes as f64
    }),
    ("mod_storage_bytes", "What the mod keeps in storage", MetricType::Gauge, |it| {
        it.storage_bytes as f64
    }),
    ("mod_refusals", "Calls of the mod's that the host refused", MetricType::Counter, |it| {
        it.refusals as f64
    }),
    (
        "mod_dropped_events",
        "Events dropped because the mod fell behind",
        MetricType::Counter,
        |it| it.dropped as f64,
    ),
    ("mod_restarts", "Restarts after a failure", MetricType::Counter, |it| it.restarts as f64),
];

impl Collector for Latest {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let Some((_, stats)) = &*self.0.lock() else { return Ok(()) };
        for (name, help, count) in [
            ("players", "Participants, bots too", stats.players),
            ("entities", "Entities in the world", stats.entities),
        ] {
            encoder
                .encode_descriptor(name, help, None, MetricType::Gauge)?
                .encode_gauge(&(count as i64))?;
        }
        for (name, help, kind, read) in MOD_FIGURES {
            let mut family = encoder.encode_descriptor(name, help, None, kind)?;
            for status in &stats.mods {
                let labels = [("mod", &*status.id)];
                let mut series = family.encode_family(&labels)?;
                match kind {
                    MetricType::Counter => {
                        series.encode_counter::<[(&str, &str); 0], _, f64>(&read(status), None)?
                    }
                    _ => series.encode_gauge(&read(status))?,
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Latest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Latest").finish_non_exhaustive()
    }
}
