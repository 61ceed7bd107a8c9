//! What a mod hears of players' input and of its units.

use std::mem::take;

use roost_world::{UnitId, Vec2};

use crate::bindings::wit::client_api::{self, InputEdge};
use crate::bindings::wit::command::Point;
use crate::bindings::wit::command_events::Guest as Api;
use crate::capabilities::Game;
use crate::capabilities::call::{Call, Delivery, Recipient, lent_player};
use crate::kernel::{HalfId, Lane, price};

/// An edge of a control that a client half's manifest binds.
pub(super) struct InputHook {
    pub(super) hook: u32,
    pub(super) edge: InputEdge,
}

impl Call for InputHook {
    fn handler(&self) -> &'static str {
        "on-input"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let Self { hook, edge } = *self;
        to.call(|api: &client_api::Guest, store, ctx| api.call_on_input(store, ctx, hook, edge))
    }

    fn lane(&self) -> Lane {
        Lane::Input
    }
}

pub(super) struct Press {
    pub(super) action: String,
    pub(super) cursor: Option<Point>,
}

impl Call for Press {
    fn handler(&self) -> &'static str {
        "on-press"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (action, cursor) = (take(&mut self.action), self.cursor);
        to.call(|api: &Api, store, ctx| {
            api.call_on_press(store, ctx, lent_player(), action, cursor)
        })
    }

    fn lane(&self) -> Lane {
        Lane::Input
    }
}

pub(super) struct Select {
    pub(super) start: Point,
    pub(super) end: Point,
}

impl Call for Select {
    fn handler(&self) -> &'static str {
        "on-select"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let Self { start, end } = *self;
        to.call(|api: &Api, store, ctx| api.call_on_select(store, ctx, lent_player(), start, end))
    }

    fn lane(&self) -> Lane {
        Lane::Input
    }
}

/// Asks which units a click sends to `destination`.
pub(super) struct ProvideTargets {
    pub(super) destination: Point,
}

impl Call for ProvideTargets {
    fn handler(&self) -> &'static str {
        "provide-targets"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let destination = self.destination;
        to.ask(
            |api: &Api, store, ctx| api.call_provide_targets(store, ctx, lent_player()),
            move |game, half, units| {
                units.into_iter().for_each(|units| send(game, half, units, destination));
            },
        )
    }

    fn lane(&self) -> Lane {
        Lane::Input
    }
}

fn send(game: &mut Game, half: HalfId, mut units: Vec<u64>, destination: Point) {
    let core = &mut game.core;
    let module = core.kernel.halves[half].module;
    if core.world.command_enabled(module) {
        core.kernel.charge(price::bytes(size_of_val(&units[..])));
        units.truncate(core.world.limits().units_per_mod as usize);
        // The point was checked when it was clicked, and unknown units are skipped.
        let (units, to) = (units.into_iter().map(UnitId), Vec2::from(destination));
        let _ = match game.capabilities.routes.has_routed_clicks(module) {
            true => core.world.route_units(module, units, to.into()),
            false => core.world.move_units(module, units, to),
        };
    }
}

pub(super) struct OrdersEnded {
    pub(super) arrived: Vec<u64>,
    pub(super) stuck: Vec<u64>,
}

impl Call for OrdersEnded {
    fn handler(&self) -> &'static str {
        "on-orders-ended"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (arrived, stuck) = (take(&mut self.arrived), take(&mut self.stuck));
        to.call(|api: &Api, store, ctx| api.call_on_orders_ended(store, ctx, arrived, stuck))
    }

    fn price(&self) -> u64 {
        price::each(self.items(), 8)
    }

    fn items(&self) -> usize {
        self.arrived.len() + self.stuck.len()
    }
}
