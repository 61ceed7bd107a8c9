//! The latest events, which other mods read to hear what has happened.

use roost_sdk::prelude::*;

use crate::health;
use crate::wounds::Who;

const KEPT: u64 = 1024;
const PAGE: usize = 256;

/// These three are the service's types, as they are stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Harm {
    pub points: u32,
    pub kind: String,
    pub source: Option<Who>,
}

#[derive(Serialize, Deserialize)]
pub enum Change {
    Damaged(Harm),
    Healed(u32),
    Died(Harm),
    Respawned,
}

#[derive(Serialize, Deserialize)]
pub struct Event {
    pub number: u64,
    pub who: Who,
    pub change: Change,
}

pub fn latest() -> Result<u64> {
    Ok(storage::shared().get("latest")?.unwrap_or(0))
}

fn key(number: u64) -> String {
    format!("event/{}", number % KEPT)
}

pub fn note(who: Who, change: Change) -> Result {
    let number = latest()? + 1;
    storage::shared().set(&key(number), &Event { number, who, change })?;
    storage::shared().set("latest", &number)
}

pub fn since(after: u64) -> Result<Vec<Event>> {
    let latest = latest()?;
    let read =
        |before: u64| storage::shared().get(&key(before + 1))?.context("the journal has a gap");
    (after.max(latest.saturating_sub(KEPT))..latest).take(PAGE).map(read).collect()
}

impl From<Event> for health::Event {
    fn from(Event { number, who, change }: Event) -> Self {
        let harm = |Harm { points, kind, source }| health::Harm {
            points,
            kind,
            source: source.map(Into::into),
        };
        let change = match change {
            Change::Damaged(it) => health::Change::Damaged(harm(it)),
            Change::Healed(points) => health::Change::Healed(points),
            Change::Died(it) => health::Change::Died(harm(it)),
            Change::Respawned => health::Change::Respawned,
        };
        Self { number, subject: who.into(), change }
    }
}
