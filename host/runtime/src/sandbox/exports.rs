//! Calls into a guest: one export for each kind of event.

use wasmtime::Store;
use wasmtime::component::{Accessor, Instance, InstancePre, Resource};

use super::bindings::wit::{
    self, action_events, chat_events, client_api, command_events, field_events, reload, server_api,
    thing_events, timer_events,
};
use super::{Guest, Side};
use crate::state::{Call, Dispatch, Reply};

/// Declares every export interface as optional. A mod that lacks one of Roost's own misses its
/// events and nothing else, so that adding an interface breaks no compiled mod.
macro_rules! interfaces {
    ($($module:ident = $name:literal,)*) => {
        pub(super) struct ExportIndices {
            $($module: Option<$module::GuestIndices>,)*
        }

        pub(super) struct Exports {
            instance: Instance,
            $($module: Option<$module::Guest>,)*
        }

        impl ExportIndices {
            fn find(pre: &InstancePre<Guest>) -> Result<Self, String> {
                Ok(Self {$(
                    $module: pre.component().get_export_index(None, $name)
                        .map(|_| $module::GuestIndices::new(pre))
                        .transpose()
                        .map_err(|error| format!(
                            "exports only part of {} ({error:#}); rebuild it against the whole interface",
                            $name
                        ))?,
                )*})
            }
        }

        impl Exports {
            pub(super) fn load(
                store: &mut Store<Guest>,
                instance: Instance,
                indices: &ExportIndices,
            ) -> wasmtime::Result<Self> {
                Ok(Self {
                    instance,
                    $($module: indices.$module.as_ref()
                        .map(|indices| indices.load(&mut *store, &instance))
                        .transpose()?,)*
                })
            }
        }
    };
}

interfaces! {
    server_api = "ironlark:host/server-api@0.1.0",
    client_api = "ironlark:host/client-api@0.1.0",
    thing_events = "roost:ext/thing-events@0.1.0",
    timer_events = "roost:ext/timer-events@0.1.0",
    field_events = "roost:ext/field-events@0.1.0",
    command_events = "roost:ext/command-events@0.1.0",
    action_events = "roost:ext/action-events@0.1.0",
    chat_events = "roost:ext/chat-events@0.1.0",
    reload = "roost:ext/reload@0.1.0",
}

impl ExportIndices {
    pub(super) fn new(pre: &InstancePre<Guest>, side: Side) -> Result<Self, String> {
        let mut indices = Self::find(pre)?;
        let present = match side {
            Side::Server => {
                indices.client_api = None;
                indices.server_api.is_some()
            }
            Side::Client => {
                indices.server_api = None;
                indices.client_api.is_some()
            }
        };
        match present {
            true => Ok(indices),
            false => Err(format!(
                "does not export ironlark:host/{side}-api@0.1.0, so it is not a {side} half; check \
                 the file's name and the macro that exports the mod"
            )),
        }
    }

    pub(super) fn reloads(&self) -> bool {
        self.reload.is_some()
    }
}

/// A half has one call in flight, so the lent player is always that call's. The handle carries no
/// number that a guest could turn into someone else.
fn lent_player() -> Resource<wit::player::Player> {
    Resource::new_borrow(0)
}

impl Exports {
    pub(super) async fn deliver(
        &self,
        store: &Accessor<Guest>,
        dispatch: Dispatch,
        target: Option<&Resource<wit::entity::Handle>>,
    ) -> wasmtime::Result<Reply> {
        let Dispatch { context: ctx, call, dt, target_id, .. } = dispatch;
        if let Some(api) = &self.client_api {
            deliver_to_client(api, store, ctx, call, dt).await?;
            return Ok(Reply::Nothing);
        }
        let target = || server_api::TargetRef {
            entity: target.map(|handle| Resource::new_borrow(handle.rep())),
            id: target_id,
        };
        /// Calls an export if the mod has its interface.
        macro_rules! export {
            ($interface:ident . $function:ident ($($argument:expr),*)) => {
                match &self.$interface {
                    Some(api) => api.$function(store, $($argument),*).await?,
                    None => return Ok(Reply::Nothing),
                }
            };
        }
        match call {
            Call::Init => export!(server_api.call_init()),
            Call::Tick => export!(server_api.call_on_tick(ctx, dt)),
            Call::Join => {
                export!(server_api.call_on_join(ctx, lent_player(), server_api::Arrival::Fresh));
            }
            Call::Leave { reason, .. } => {
                export!(server_api.call_on_leave(ctx, lent_player(), reason));
            }
            Call::ProfileSwapped => drop(export!(server_api.call_on_profile_swapped(ctx))),
            Call::Interact { point, distance, .. } => {
                export!(server_api.call_on_interact(ctx, lent_player(), target(), point, distance));
            }
            Call::Contact { other, point, edge, .. } => {
                export!(server_api.call_on_contact(ctx, target(), other, point, edge));
            }
            Call::Request { request, payload, .. } => {
                let answer =
                    export!(server_api.call_on_request(ctx, lent_player(), request, payload));
                return Ok(Reply::Answer(answer));
            }
            Call::Signal { signal, source, payload } => {
                export!(server_api.call_on_signal(ctx, signal, source, payload.to_vec()));
            }
            Call::Lifecycle(changes) => export!(thing_events.call_on_lifecycle(ctx, changes)),
            Call::Timers(fired) => export!(timer_events.call_on_timers(ctx, fired)),
            Call::CardsReady(cards) => export!(field_events.call_on_cards_ready(ctx, cards)),
            Call::Held { thing, held } => export!(field_events.call_on_held(ctx, thing, held)),
            Call::ProvideTargets { .. } => {
                let units = export!(command_events.call_provide_targets(ctx, lent_player()));
                return Ok(Reply::Units(units));
            }
            Call::Select { start, end } => {
                export!(command_events.call_on_select(ctx, lent_player(), start, end));
            }
            Call::Press { action, cursor } => {
                export!(command_events.call_on_press(ctx, lent_player(), action, cursor));
            }
            Call::OrdersEnded { arrived, stuck } => {
                export!(command_events.call_on_orders_ended(ctx, arrived, stuck));
            }
            Call::ActionsEnded(ended) => export!(action_events.call_on_actions_ended(ctx, ended)),
            Call::Step { action, actor } => export!(action_events.call_on_step(ctx, action, actor)),
            Call::Verb { verb, arguments, by_player, .. } => {
                let player = by_player.then(lent_player);
                export!(action_events.call_on_verb(ctx, player, verb, arguments));
            }
            Call::Completed(deeds) => export!(action_events.call_on_completed(ctx, deeds)),
            Call::Approve { deed, .. } => {
                return Ok(Reply::Verdict(export!(action_events.call_approve(ctx, *deed))));
            }
            Call::Heard(messages) => export!(chat_events.call_on_heard(ctx, messages)),
            Call::HandOver => return Ok(Reply::State(export!(reload.call_hand_over()))),
            Call::Restore(state) => return Ok(Reply::Verdict(export!(reload.call_restore(state)))),
            Call::Resume => export!(reload.call_resume()),
            Call::Custom(event) => event.deliver(store, self.instance).await?,
            Call::Input { .. } => unreachable!("input hooks belong to client halves"),
        }
        Ok(Reply::Nothing)
    }
}

async fn deliver_to_client(
    api: &client_api::Guest,
    store: &Accessor<Guest>,
    ctx: wit::Context,
    call: Call,
    dt: f32,
) -> wasmtime::Result<()> {
    match call {
        Call::Init => api.call_init(store).await,
        Call::Tick => api.call_on_tick(store, ctx, dt).await,
        Call::Signal { signal, source, payload } => {
            api.call_on_signal(store, ctx, signal, source, payload.to_vec()).await
        }
        Call::Input { hook, edge } => api.call_on_input(store, ctx, hook, edge).await,
        _ => unreachable!("a client half is posted only what it can hear"),
    }
}
