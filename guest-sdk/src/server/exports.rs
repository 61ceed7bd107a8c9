//! Turns each export call into calls of the mod's handlers.

use std::marker::PhantomData;

use super::dispatch::{answer, handle, serve};
use crate::bindings::ext::command::Point as WitPoint;
use crate::bindings::ext::guards;
use crate::bindings::host::player::Player as WitPlayer;
use crate::bindings::host::types::{self, Context as WitContext};
use crate::bindings::server::exports::ironlark::host::server_api::{self as api, Verdict};
use crate::bindings::server::exports::roost::ext::{
    action_events, chat_events, command_events, field_events, recovery_events, reload,
    thing_events, timer_events,
};
use crate::command::{Press, Selection};
use crate::spatial::Object;
use crate::things::{Instance, Lifecycle};
use crate::{
    Cause, Contact, Context, Edge, Hit, LeaveReason, Player, Point, Result, ServerMod, Target,
    actions, chat, command, field, logging, recovery, request, signal, state, things, time, verbs,
};

#[doc(hidden)]
pub struct Exports<M>(PhantomData<M>);

impl<M: ServerMod> Exports<M> {
    fn start() {
        handle("start", || state::with(M::start).inspect_err(|_| guards::keep_earlier()));
    }

    fn hook(name: &str, context: WitContext, hook: impl FnOnce(&mut M, &Context) -> Result) {
        serve(|| handle(name, || state::with(|half| hook(half, &Context::new(context)))));
    }
}

fn serve_each<E>(context: WitContext, events: Vec<E>, deliver: impl Fn(&Context, E)) {
    let context = Context::new(context);
    serve(|| events.into_iter().for_each(|event| deliver(&context, event)));
}

/// The contract reserves these exports, and no host calls them.
macro_rules! allow {
    ($($export:ident)+) => {
        $(fn $export(_: WitContext) -> Verdict {
            Verdict::Allow
        })+
    };
}

impl<M: ServerMod> api::Guest for Exports<M> {
    fn init() {
        logging::install();
        state::install(M::default());
        serve(|| {
            handle("init", || state::with(M::init));
            Self::start();
        });
    }

    fn on_join(context: WitContext, player: &WitPlayer, arrival: api::Arrival) {
        if let api::Arrival::Migrated(bytes) = arrival {
            crate::zones::deliver_arrival(&Context::new(context), &Player(player), &bytes);
        }
        Self::hook("on_join", context, |half, context| half.on_join(context, &Player(player)));
    }

    fn on_leave(context: WitContext, player: &WitPlayer, reason: api::LeaveReason) {
        let reason = match reason {
            api::LeaveReason::Quit => LeaveReason::Quit,
            api::LeaveReason::Kicked => LeaveReason::Kicked,
            api::LeaveReason::Timeout => LeaveReason::Timeout,
        };
        Self::hook("on_leave", context, |half, context| {
            half.on_leave(context, &Player(player), reason)
        });
    }

    fn on_tick(context: WitContext, dt: f32) {
        Self::hook("on_tick", context, |half, context| half.on_tick(context, dt));
    }

    fn on_interact(
        context: WitContext,
        player: &WitPlayer,
        target: api::TargetRef<'_>,
        point: types::Vec3,
        distance: f32,
    ) {
        let target = Target { handle: target.entity, id: &target.id };
        Self::hook("on_interact", context, |half, context| {
            half.on_interact(
                context,
                &Player(player),
                target,
                Hit { point: point.into(), distance },
            )
        });
    }

    fn on_contact(
        context: WitContext,
        target: api::TargetRef<'_>,
        other: types::PhysicsObject,
        point: types::Vec3,
        edge: api::ContactEdge,
    ) {
        let target = Target { handle: target.entity, id: &target.id };
        let edge = match edge {
            api::ContactEdge::Started => Edge::Started,
            api::ContactEdge::Ended => Edge::Ended,
        };
        let contact = Contact { other: Object::new(other), point: point.into(), edge };
        Self::hook("on_contact", context, |half, context| {
            half.on_contact(context, target, &contact)
        });
    }

    fn on_request(
        context: WitContext,
        player: &WitPlayer,
        id: u32,
        payload: Vec<u8>,
    ) -> Result<Vec<u8>, types::Error> {
        let deliver = || request::deliver(&Context::new(context), &Player(player), id, &payload);
        serve(|| answer(&"a request's handler", deliver)).map_err(|message| types::Error {
            code: 1,
            message,
            data: Vec::new(),
        })
    }

    fn on_signal(context: WitContext, id: u32, source: u32, payload: Vec<u8>) {
        let deliver = || signal::deliver(&Context::new(context), id, source, &payload);
        serve(|| handle("a signal's handler", deliver));
    }

    fn on_profile_swapped(context: WitContext) -> Verdict {
        Self::hook("on_profile_swapped", context, |half, context| match context.cause()? {
            Some(Cause::Player(player)) => half.on_profile_swapped(context, player),
            _ => Ok(()),
        });
        Verdict::Allow
    }

    allow! {
        on_body_created on_body_destroyed on_entity_spawned on_entity_despawned
        on_component_changed on_map_loaded on_map_unloaded on_session_started on_session_ended
        on_possession_changed body_spawn_requested
    }
}

impl<M: ServerMod> reload::Guest for Exports<M> {
    fn hand_over() -> Option<Vec<u8>> {
        if !M::KEEP_STATE {
            return None;
        }
        state::with(|half: &mut M| rmp_serde::to_vec_named(half))
            .map_err(|error| logging::report(&"handing the state over", &error.into()))
            .ok()
    }

    fn restore(bytes: Vec<u8>) -> Result<(), String> {
        logging::install();
        rmp_serde::from_slice::<M>(&bytes).map(state::install).map_err(|error| {
            format!(
                "the old build's state does not fit the new struct: {error}; \
                 mark new fields `#[serde(default)]`, or disable and enable the mod to start afresh"
            )
        })
    }

    fn resume() {
        serve(Self::start);
    }
}

impl<M> thing_events::Guest for Exports<M> {
    fn on_lifecycle(context: WitContext, changes: Vec<thing_events::Lifecycle>) {
        serve_each(context, changes, |context, change| {
            let change = match change {
                thing_events::Lifecycle::Appeared(it) => Lifecycle::Appeared(Instance::new(it)),
                thing_events::Lifecycle::Gone(it) => Lifecycle::Gone(Instance::new(it)),
            };
            things::LIFECYCLE.with(|listeners| listeners.notify(context, &change));
        });
    }
}

impl<M> recovery_events::Guest for Exports<M> {
    fn on_recovered(context: WitContext, recovered: Vec<recovery_events::Recovered>) {
        serve_each(context, recovered, recovery::deliver);
    }
}

impl<M> timer_events::Guest for Exports<M> {
    fn on_timers(context: WitContext, fired: Vec<u64>) {
        serve_each(context, fired, time::deliver);
    }
}

impl<M> field_events::Guest for Exports<M> {
    fn on_cards_ready(context: WitContext, cards: Vec<u64>) {
        serve_each(context, cards, field::deliver);
    }

    fn on_held(context: WitContext, thing: types::Uuid, held: bool) {
        let hold = field::Hold { thing: thing.into(), held };
        serve(|| field::HOLDS.with(|listeners| listeners.notify(&Context::new(context), &hold)));
    }
}

impl<M> command_events::Guest for Exports<M> {
    fn provide_targets(context: WitContext, player: &WitPlayer) -> Vec<u64> {
        serve(|| command::provide_targets(&Context::new(context), &Player(player)))
    }

    fn on_select(context: WitContext, player: &WitPlayer, start: WitPoint, end: WitPoint) {
        let selection = Selection { start: Point::from_wit(start), end: Point::from_wit(end) };
        serve(|| command::deliver_selection(&Context::new(context), &Player(player), selection));
    }

    fn on_press(context: WitContext, player: &WitPlayer, action: String, cursor: Option<WitPoint>) {
        let press = Press { action, cursor: cursor.map(Point::from_wit) };
        serve(|| command::deliver_press(&Context::new(context), &Player(player), press));
    }

    fn on_orders_ended(context: WitContext, arrived: Vec<u64>, stuck: Vec<u64>) {
        serve(|| command::deliver_ended(&Context::new(context), arrived, stuck));
    }
}

impl<M> action_events::Guest for Exports<M> {
    fn on_actions_ended(context: WitContext, ended: Vec<action_events::Ended>) {
        serve_each(context, ended, actions::deliver_ended);
    }

    fn on_step(context: WitContext, step: u64, _actor: types::Uuid) {
        serve(|| actions::deliver_step(&Context::new(context), step));
    }

    fn on_verb(context: WitContext, player: Option<&WitPlayer>, verb: String, arguments: String) {
        let player = player.map(Player);
        serve(|| verbs::deliver(&Context::new(context), player.as_ref(), &verb, &arguments));
    }

    fn on_completed(context: WitContext, deeds: Vec<action_events::Deed>) {
        serve_each(context, deeds, actions::deliver_completed);
    }

    fn approve(context: WitContext, deed: action_events::Deed) -> Result<(), String> {
        serve(|| actions::approve(&Context::new(context), deed))
    }
}

impl<M> chat_events::Guest for Exports<M> {
    fn on_heard(context: WitContext, messages: Vec<chat_events::Message>) {
        serve_each(context, messages, chat::deliver);
    }
}
