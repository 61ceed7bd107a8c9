//! The calls that pass a mod's state from one build to the next. `session::reload` orders them.

use futures_channel::oneshot::Sender;

use super::call::{Call, Delivery, Recipient};
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Ending};
use crate::bindings::wit::reload;
use crate::kernel::{HalfId, price};

/// A build that exports this can hand over and take back its state.
pub(crate) const INTERFACE: &str = "roost:ext/reload@0.1.0";

const FROZEN: &str = "the world cannot change during `hand-over` or `restore`; do this in `resume`";

#[derive(Default)]
pub(crate) struct Reload;

impl Capability for Reload {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, reload, INTERFACE);
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, why: Ending) {
        if why == Ending::Replaced {
            core.world.begin_succession_but_for_guards(core.kernel.halves[half].module);
        }
    }
}

pub(crate) struct HandOver(pub(crate) Option<Sender<Option<Vec<u8>>>>);

impl Call for HandOver {
    fn handler(&self) -> &'static str {
        "hand-over"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let reply = self.0.take();
        to.ask(
            |api: &reload::Guest, store, _| api.call_hand_over(store),
            |game, _, state| {
                let state = state.flatten();
                game.core.kernel.charge(price::bytes(state.as_ref().map_or(0, Vec::len)));
                _ = reply.map(|reply| reply.send(state));
            },
        )
    }

    fn freezes_world(&self) -> Option<&'static str> {
        Some(FROZEN)
    }

    /// A reload that has been given up no longer wants it.
    fn begin(&mut self, _: &mut Core, _: HalfId) -> bool {
        self.0.as_ref().is_some_and(|reply| !reply.is_canceled())
    }
}

pub(crate) struct Restore {
    pub(crate) state: Vec<u8>,
    pub(crate) reply: Option<Sender<Result<(), String>>>,
}

impl Call for Restore {
    fn handler(&self) -> &'static str {
        "restore"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (state, reply) = (std::mem::take(&mut self.state), self.reply.take());
        to.ask(
            |api: &reload::Guest, store, _| api.call_restore(store, state),
            |_, _, verdict| _ = reply.map(|reply| reply.send(verdict.unwrap_or(Ok(())))),
        )
    }

    fn price(&self) -> u64 {
        price::bytes(self.state.len())
    }

    fn freezes_world(&self) -> Option<&'static str> {
        Some(FROZEN)
    }
}

pub(crate) struct Resume;

impl Call for Resume {
    fn handler(&self) -> &'static str {
        "resume"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        to.ask(
            |api: &reload::Guest, store, _| api.call_resume(store),
            |game, half, _| {
                game.half_started(half);
                game.core.world.forget_inherited_verbs(game.core.kernel.halves[half].module);
            },
        )
    }
}
