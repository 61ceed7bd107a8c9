//! Routes: the players' `goto` and `chase`, and the answers that mods wait for.

mod imports;

use std::collections::{BTreeMap, BTreeSet};

use roost_world::{
    Asker, Event, ModId, NoRoute, Outcome, RouteRequest, RoutedAction, RoutedEnding, SessionId,
};

use super::call::{Batch, Batched, Delivery, Recipient};
use super::capability::{PlayerCommand, Shown};
use super::core::refusal;
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Ending, actions};
use crate::bindings::wit::route_events::{self, Found};
use crate::kernel::{HalfId, price};
use crate::messages::Message;

#[derive(Default)]
pub(crate) struct Routes {
    issued: u64,
    awaited: BTreeMap<HalfId, Vec<(u64, RouteRequest)>>,
    routed_clicks: BTreeSet<ModId>,
}

impl Routes {
    pub(super) fn has_routed_clicks(&self, module: ModId) -> bool {
        self.routed_clicks.contains(&module)
    }
}

impl Capability for Routes {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, route_events, "roost:ext/route-events@0.1.0");
    }

    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[("goto", "goto X [Y] Z, goto NAME"), ("chase", "chase NAME [X Y Z [world]]")]
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        // Mods had these words before the host did, so the host's own need a prefix to be sure of.
        let bare = word.strip_prefix("host/").unwrap_or(word);
        if !matches!(bare, "goto" | "chase") || core.world.mod_verb(word).is_some() {
            return None;
        }
        let word = bare;
        let Some(action) = RoutedAction::parse(word, rest) else { return Some(core.usage(word)) };
        let submitted = core.world.submit_routed(by, action);
        Some(
            submitted.map_or_else(|why| refusal(&format!("{word} {rest}"), &why), |_| Shown::new()),
        )
    }

    fn step(&mut self, core: &mut Core) {
        self.awaited.retain(|&half, requests| {
            requests.retain(|(id, request)| {
                let Some(answer) = request.answer() else { return true };
                let route = answer.map(|it| it.iter().map(|&point| point.into()).collect());
                let found = Found { request: *id, route: route.map_err(Into::into) };
                core.notify(core.kernel.halves[half].module, Batch::of(found));
                false
            });
            !requests.is_empty()
        });
    }

    fn half_ended(&mut self, core: &mut Core, id: HalfId, _: Ending) {
        self.awaited.remove(&id);
        // The new build of a reload that fails never had a say.
        if let Some(module) = core.kernel.served_mod(id) {
            self.routed_clicks.remove(&module);
        }
    }
}

/// Tells a player how their routed action ended. False for anyone else's, which ends as any other does.
pub(super) fn tell_ending(core: &mut Core, event: &Event, ending: &RoutedEnding) -> bool {
    let Event::ActionEnded { to: Asker::Player(player), outcome, .. } = event else { return false };
    let id = match (outcome, ending.no_route) {
        (Outcome::Failed(_), Some(NoRoute::TooFar)) => "failed-route-too-far",
        (Outcome::Failed(_), Some(_)) => "failed-no-way",
        _ => {
            actions::tell_ending(core, *player, ending.action.name(), &ending.action, outcome);
            return true;
        }
    };
    core.tell(*player, &[Message::new(id).with("action", &ending.action)]);
    true
}

impl From<NoRoute> for route_events::NoRoute {
    fn from(why: NoRoute) -> Self {
        match why {
            NoRoute::TooFar => Self::TooFar,
            NoRoute::TooWide => Self::TooWide,
            _ => Self::NoWay,
        }
    }
}

impl Batched for Found {
    const HANDLER: &str = "on-found";
    const OUTLASTS_ITS_BUILD: bool = false;

    fn price(&self) -> u64 {
        price::ELEMENT + price::each(self.route.as_ref().map_or(0, Vec::len), 8)
    }

    fn deliver(all: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        to.call(|api: &route_events::Guest, store, ctx| api.call_on_found(store, ctx, all))
    }
}
