//! `recovery`: the player's `unstuck`, and word of who was returned and what fell off the map.

use roost_world::{LineError, Recovery, RecoveryCause, SessionId, UnstuckError};

use super::call::{Batch, Batched, Delivery, Recipient};
use super::capability::{PlayerCommand, Shown};
use super::core::refusal;
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Guest};
use crate::bindings::wit::recovery;
use crate::bindings::wit::recovery_events::{self, Reason, Recovered};
use crate::kernel::{Topic, price};
use crate::messages::Message;

const RECOVERIES: Topic = Topic("recoveries", 0);

#[derive(Default)]
pub(crate) struct Recoveries;

impl Capability for Recoveries {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, recovery_events, "roost:ext/recovery-events@0.1.0");
    }

    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[("unstuck", "unstuck")]
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        // A game may have its own idea of where to put someone, or of who may leave.
        if word != "unstuck" || core.world.mod_verb(word).is_some() {
            return None;
        }
        if !rest.is_empty() {
            return Some(core.usage(word));
        }
        Some(match core.world.unstuck(by) {
            Ok(()) => Shown::new(),
            Err(UnstuckError::TooSoon { seconds }) => {
                vec![Message::new("unstuck-too-soon").with("seconds", seconds)]
            }
            Err(UnstuckError::Held) => refusal(word, &LineError::Held),
            Err(_) => refusal(word, &LineError::NoBody),
        })
    }

    fn step(&mut self, core: &mut Core) {
        core.world.take_recoveries().into_iter().for_each(|it| report(core, &it));
    }

    /// An `unstuck` that waited for a guard can come after the step.
    fn end_tick(&mut self, core: &mut Core) {
        self.step(core);
    }
}

fn report(core: &mut Core, recovery: &Recovery) {
    let (reason, message) = match recovery.cause {
        RecoveryCause::Unstuck => (Reason::Unstuck, "returned-unstuck"),
        RecoveryCause::Buried => (Reason::Buried, "returned-buried"),
        _ => (Reason::Fell, "returned-fell"),
    };
    if let Some(session) = recovery.session {
        core.tell(session, &[Message::new(message)]);
    }
    for half in core.kernel.subscribers(None, RECOVERIES) {
        let module = core.kernel.halves[half].module;
        if recovery.session.is_some() || [recovery.owner, recovery.declarer].contains(&Some(module))
        {
            let recovered = Recovered {
                key: recovery.key.into(),
                archetype: recovery.archetype.to_string(),
                session: recovery.session.map(|session| session.0),
                position: recovery.position.into(),
                reason,
            };
            core.notify(module, Batch::of(recovered));
        }
    }
}

impl Batched for Recovered {
    const HANDLER: &str = "on-recovered";

    fn price(&self) -> u64 {
        4 * price::ELEMENT
    }

    fn deliver(all: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        to.call(|api: &recovery_events::Guest, store, ctx| api.call_on_recovered(store, ctx, all))
    }
}

impl recovery::Host for Guest {
    fn watch(&mut self) {
        Guest::watch(self, RECOVERIES);
    }
}
