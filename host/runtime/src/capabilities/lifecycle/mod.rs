//! What every half has: the contract's exports, its `init`, and its ticks.

mod event;

use std::collections::BTreeSet;

use super::call::{Call, Delivery, Recipient};
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Ending, Game};
use crate::bindings::wit::{Cause, client_api, server_api};
use crate::kernel::{HalfId, Lane, Side};

#[derive(Default)]
pub(crate) struct Lifecycle {
    /// The halves that asked for `on-tick`.
    tickers: BTreeSet<HalfId>,
}

impl Capability for Lifecycle {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        let side = finder.side;
        let name = format!("ironlark:host/{side}-api@0.1.0");
        let is_exported = match side {
            Side::Server => find_export!(finder, server_api, &name),
            Side::Client => find_export!(finder, client_api, &name),
        };
        if !is_exported {
            finder.refuse(format!(
                "does not export {name}, so it is not a {side} half; check the file's name and the \
                 macro that exports the mod"
            ));
        }
    }

    fn step(&mut self, core: &mut Core) {
        let stamp = core.stamp(Some(Cause::Engine));
        let dt = 1.0 / core.kernel.config.tick_rate as f32;
        self.tickers.iter().for_each(|&half| core.post(half, stamp, None, Tick { dt }));
    }

    fn half_starting(&mut self, core: &mut Core, id: HalfId, _: bool) {
        let half = &core.kernel.halves[id];
        let content = core.kernel.content(half.module);
        let declared = if half.side() == Side::Server { &content.server } else { &content.client };
        if declared.as_ref().is_some_and(|declared| declared.ticks()) {
            self.tickers.insert(id);
        }
    }

    fn half_ended(&mut self, _: &mut Core, half: HalfId, _: Ending) {
        self.tickers.remove(&half);
    }
}

pub(crate) struct Init;

impl Call for Init {
    fn handler(&self) -> &'static str {
        "init"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let started = |game: &mut Game, half, _| game.half_started(half);
        match to.is_client() {
            true => to.ask(|api: &client_api::Guest, store, _| api.call_init(store), started),
            false => to.ask(|api: &server_api::Guest, store, _| api.call_init(store), started),
        }
    }
}

struct Tick {
    dt: f32,
}

impl Call for Tick {
    fn handler(&self) -> &'static str {
        "on-tick"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let dt = self.dt;
        match to.is_client() {
            true => to.call(|api: &client_api::Guest, store, ctx| api.call_on_tick(store, ctx, dt)),
            false => {
                to.call(|api: &server_api::Guest, store, ctx| api.call_on_tick(store, ctx, dt))
            }
        }
    }

    fn lane(&self) -> Lane {
        Lane::Tick
    }
}
