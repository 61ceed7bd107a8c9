//! Each mod's state and cost, for the operator.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use roost_world::ModId;
use serde::Serialize;

use super::Session;
use super::supervisor::Role;
use crate::Report;

/// Whether a mod's server half is running, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ModState {
    /// It is running, or has no server half to run.
    Running,
    /// A new build is being swapped in.
    Reloading,
    /// It waits for its many entities to be cleared or put back.
    Restarting,
    /// It failed, and waits to be tried again.
    Quarantined,
    /// The operator stopped it.
    Disabled,
    /// Its server half could not be loaded.
    LeftOut,
}

impl fmt::Display for ModState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Running => "running",
            Self::Reloading => "reloading",
            Self::Restarting => "restarting",
            Self::Quarantined => "quarantined",
            Self::Disabled => "disabled",
            Self::LeftOut => "left out",
        })
    }
}

/// One mod's state and cost. The figures cover its server half and all its client halves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModStatus {
    /// `author:mod`.
    pub id: Arc<str>,
    /// The version in its manifest.
    pub version: String,
    /// Whether it is running.
    pub state: ModState,
    /// Fuel used on the last tick.
    pub fuel_last_tick: u64,
    /// The most fuel used on any one tick.
    pub fuel_peak: u64,
    /// Fuel used on all ticks. Startup is not counted.
    pub fuel_total: u64,
    /// Time spent on its turns in the last tick. Only [`Session::tick_within`] measures it.
    pub time_last_tick: Duration,
    /// Time spent on its turns in all ticks, likewise.
    pub time_total: Duration,
    /// Linear memory and tables.
    pub memory_bytes: u64,
    /// Handles held when its last call ended.
    pub handles: usize,
    /// Import calls that were refused.
    pub refusals: u64,
    /// Events that were dropped because it fell behind.
    pub dropped: u64,
    /// Times that a half was started again after a failure.
    pub restarts: u64,
    /// Its share of the storage quota that is in use.
    pub storage_bytes: u64,
}

#[derive(Default)]
pub(super) struct Costs {
    tick: u64,
    fuel: u64,
    time: Duration,
    peak: u64,
    total: u64,
    time_total: Duration,
    pub(super) restarts: u64,
}

impl Costs {
    pub(super) fn add(&mut self, now: u64, fuel: u64, time: Duration) {
        if self.tick != now {
            (self.tick, self.fuel, self.time) = (now, 0, Duration::ZERO);
        }
        self.fuel += fuel;
        self.time += time;
        self.total += fuel;
        self.time_total += time;
        self.peak = self.peak.max(self.fuel);
    }
}

impl Session {
    /// Every enabled mod, in load order.
    pub fn mods(&self) -> Vec<ModStatus> {
        let game = self.game.lock();
        let describe = |(index, state): (u32, &crate::state::ModState)| {
            let (module, slot) = (ModId(index), &self.slots[index as usize]);
            let ran = slot.costs.tick == self.now;
            ModStatus {
                id: state.content.id.clone(),
                version: state.content.version.to_string(),
                state: match () {
                    () if slot.disabled => ModState::Disabled,
                    () if self.reloads.contains_key(&module) => ModState::Reloading,
                    () if self.supervisor.is_waiting(module) => ModState::Restarting,
                    () if self.supervisor.is_quarantined(Role::server(module)) => {
                        ModState::Quarantined
                    }
                    () if state.server.is_none() && state.content.server.is_some() => {
                        ModState::LeftOut
                    }
                    () => ModState::Running,
                },
                fuel_last_tick: if ran { slot.costs.fuel } else { 0 },
                fuel_peak: slot.costs.peak,
                fuel_total: slot.costs.total,
                time_last_tick: if ran { slot.costs.time } else { Duration::ZERO },
                time_total: slot.costs.time_total,
                memory_bytes: 0,
                handles: 0,
                refusals: state.refusals,
                dropped: state.dropped,
                restarts: slot.costs.restarts,
                storage_bytes: state.storage.committed().bytes(),
            }
        };
        let mut mods: Vec<_> = (0..).zip(&game.mods).map(describe).collect();
        for (&half, runner) in &self.runners {
            let seat = &game.seats[half];
            let status = &mut mods[seat.module.0 as usize];
            status.memory_bytes += runner.instance.meter.memory_bytes();
            status.handles += seat.handles;
        }
        mods
    }

    /// The fuel spent so far under each call stack, if the session was started with
    /// [`profile`](crate::SessionOptions::profile). A stack is the mod, its handler and then its
    /// functions, joined by `;`, as flame graph tools take them.
    pub fn profile(&self) -> Vec<(String, u64)> {
        self.game.lock().profile.clone().into_iter().flatten().collect()
    }

    pub(super) fn report_mods(&self) {
        if self.slots.is_empty() {
            self.answer("no mods are enabled".to_owned());
        }
        for status in self.mods() {
            let ModStatus { id, version, state, fuel_peak, handles, refusals, restarts, .. } =
                status;
            let text = format!(
                "{id}@{version} {state}: fuel {} a tick (peak {fuel_peak}), memory {} KiB, {handles} \
                 handles, {refusals} refusals, {restarts} restarts",
                status.fuel_total / self.now.max(1),
                status.memory_bytes / 1024,
            );
            self.game.lock().report(Report::Status { text });
        }
    }
}
