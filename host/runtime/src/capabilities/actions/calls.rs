//! `action-events`: what a mod hears of actions and verbs.

use std::mem::take;

use roost_world::{ActionId, Deed, Key, Party, VerbKind};

use crate::bindings::wit::Cause;
use crate::bindings::wit::action_events::{self, Guest as Api};
use crate::capabilities::call::{Batched, Call, Delivery, Recipient, lent_player};
use crate::kernel::{Lane, price};

impl Batched for action_events::Ended {
    const HANDLER: &str = "on-actions-ended";

    fn price(&self) -> u64 {
        4 * price::ELEMENT
    }

    fn deliver(ended: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        to.call(|api: &Api, store, ctx| api.call_on_actions_ended(store, ctx, ended))
    }
}

impl Batched for action_events::Deed {
    const HANDLER: &str = "on-completed";

    fn price(&self) -> u64 {
        4 * price::ELEMENT
    }

    fn deliver(deeds: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        to.call(|api: &Api, store, ctx| api.call_on_completed(store, ctx, deeds))
    }
}

/// An action queue waits for this call.
pub(super) struct Step {
    pub(super) step: ActionId,
    pub(super) actor: Key,
}

impl Call for Step {
    fn handler(&self) -> &'static str {
        "on-step"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let Self { step, actor } = *self;
        to.ask(
            |api: &Api, store, ctx| api.call_on_step(store, ctx, step.0, actor.into()),
            move |game, _, _| game.core.world.finish_step(step),
        )
    }

    fn outlasts_its_build(&self) -> bool {
        false
    }
}

pub(super) struct Verb {
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) by_player: bool,
    pub(super) kind: VerbKind,
}

impl Call for Verb {
    fn handler(&self) -> &'static str {
        "on-verb"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (name, arguments) = (take(&mut self.name), take(&mut self.arguments));
        let player = self.by_player.then(lent_player);
        to.call(|api: &Api, store, ctx| api.call_on_verb(store, ctx, player, name, arguments))
    }

    fn lane(&self) -> Lane {
        if self.kind == VerbKind::Queued { Lane::Systems } else { Lane::Input }
    }

    fn cause(&self) -> Cause {
        Cause::Operator
    }

    fn gives_standing(&self) -> bool {
        self.kind == VerbKind::Queued
    }

    fn freezes_world(&self) -> Option<&'static str> {
        (self.kind == VerbKind::Pure)
            .then_some("a pure verb cannot change the world; register the verb as queued")
    }
}

impl From<&Deed> for action_events::Deed {
    fn from(deed: &Deed) -> Self {
        let party = |party: &Party| action_events::Party {
            key: party.key.into(),
            session: party.session.map(|session| session.0),
        };
        Self {
            verb: deed.verb.name().to_owned(),
            actor: party(&deed.actor),
            target: deed.target.as_ref().map(party),
            item: deed.item.map(Into::into),
        }
    }
}
