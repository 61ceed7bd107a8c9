//! Signals between halves.
//!
//! The server halves share one bus and each player's client halves have their own. While a bus's
//! halves are starting, raises are held, so that no one misses what an earlier `init` announced.

mod budget;
mod imports;

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{ModId, SessionId};

use self::budget::Raises;
use super::call::{Call, Delivery, Recipient};
use super::refused::{Code, Refused};
use super::resolve::{Names, Transit};
use super::{Capability, Core, Ending};
use crate::bindings::wit::{client_api, server_api};
use crate::content::Audience;
use crate::kernel::{HalfId, Lane, Life, Stamp, Topic, price};
use crate::store::Saved;

/// The player whose bus it is, or `None` for the server's.
type Bus = Option<SessionId>;

fn topic(signal: u32) -> Topic {
    Topic("signal", signal)
}

#[derive(Default)]
pub(crate) struct Signals {
    /// Has an entry for each bus whose halves are starting.
    held: BTreeMap<Bus, Vec<Raise>>,
    this_tick: BTreeMap<HalfId, Raises>,
}

#[derive(Clone)]
struct Raise {
    signal: u32,
    source: ModId,
    transit: Transit,
    stamp: Stamp,
    payload: Arc<[u8]>,
}

impl Capability for Signals {
    fn start(&mut self, _: &mut Core, _: &Saved) {
        self.held.insert(None, Vec::new());
    }

    fn started(&mut self, core: &mut Core) {
        self.release(core, None);
    }

    fn begin_tick(&mut self, _: &mut Core) {
        self.this_tick.clear();
    }

    fn half_starting(&mut self, core: &mut Core, half: HalfId, _: bool) {
        if let Some(player) = core.kernel.halves[half].session() {
            self.held.entry(Some(player)).or_default();
        }
    }

    /// Releases a player's bus once none of their halves is still starting.
    fn half_started(&mut self, core: &mut Core, half: HalfId) {
        let kernel = &core.kernel;
        let is_starting = |half| kernel.halves[half].life() == Life::Starting;
        if let Some(player) = kernel.halves[half].session()
            && !kernel.clients_of(player).any(is_starting)
        {
            self.release(core, Some(player));
        }
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, _: Ending) {
        self.half_started(core, half);
    }
}

impl Signals {
    fn check_budget(
        &mut self,
        core: &Core,
        half: HalfId,
        crosses: bool,
        to: Option<SessionId>,
    ) -> Result<(), Refused> {
        let (held_cap, cap) =
            (core.kernel.limits().held_raises, core.kernel.limits().raises_per_tick);
        let message = match self.held.get(&core.kernel.halves[half].session()) {
            Some(held) if held.len() < held_cap => return Ok(()),
            Some(_) => format!(
                "{held_cap} raises already wait for the mods to start; raise the rest later"
            ),
            None if self.this_tick.entry(half).or_default().spend(cap, crosses, to) => {
                return Ok(());
            }
            None => {
                format!("a mod may raise {cap} signals a tick on one bus; send fewer, larger ones")
            }
        };
        Err(Code::Overloaded.because(message))
    }

    fn offer(&mut self, core: &mut Core, bus: Bus, raise: &Raise) {
        core.kernel.charge(price::DELIVERY);
        match self.held.get_mut(&bus) {
            Some(held) if held.len() < core.kernel.limits().held_raises => held.push(raise.clone()),
            Some(_) => {
                let text = "dropped a signal for a player whose halves are still starting";
                core.kernel.note_dropped(raise.source, 1, text.to_owned());
            }
            None if bus.is_none() && raise.transit.audience == Audience::Clients => {
                for player in core.kernel.players_with_clients() {
                    self.offer(core, Some(player), raise);
                }
            }
            None => deliver(core, bus, raise),
        }
    }

    fn release(&mut self, core: &mut Core, bus: Bus) {
        for raise in self.held.remove(&bus).unwrap_or_default() {
            self.offer(core, bus, &raise);
        }
    }
}

fn deliver(core: &mut Core, bus: Bus, raise: &Raise) {
    let (signal, source) = (raise.signal, Names::source_of(raise.source));
    for half in core.kernel.subscribers(bus, topic(signal)) {
        if raise.transit.keep_newest {
            core.kernel.halves[half].mailbox.retain(Lane::Signals, |call| {
                call.downcast::<Signal>()
                    .is_none_or(|it| (it.signal, it.source) != (signal, source))
            });
        }
        core.post(
            half,
            raise.stamp,
            None,
            Signal { signal, source, payload: raise.payload.clone() },
        );
    }
}

struct Signal {
    signal: u32,
    source: u32,
    payload: Arc<[u8]>,
}

impl Call for Signal {
    fn handler(&self) -> &'static str {
        "on-signal"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (signal, source, payload) = (self.signal, self.source, self.payload.to_vec());
        match to.is_client() {
            true => to.call(|api: &client_api::Guest, store, ctx| {
                api.call_on_signal(store, ctx, signal, source, payload)
            }),
            false => to.call(|api: &server_api::Guest, store, ctx| {
                api.call_on_signal(store, ctx, signal, source, payload)
            }),
        }
    }

    fn lane(&self) -> Lane {
        Lane::Signals
    }

    fn price(&self) -> u64 {
        price::bytes(self.payload.len())
    }
}
