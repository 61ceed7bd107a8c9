//! What waits in a mailbox.

use std::sync::{Arc, OnceLock};

use roost_world::SessionId;
use uuid::Uuid;

use crate::bindings::wit::Cause;

/// What a lent player answers with, even after they have left.
#[derive(Debug)]
pub(crate) struct Participant {
    pub(crate) name: Arc<str>,
    pub(crate) session: SessionId,
    pub(crate) account: Option<Uuid>,
    /// Set on departure, to the persona that they last wore.
    pub(crate) last_profile: OnceLock<Option<Uuid>>,
}

/// What all mods that hear one event are told alike.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp {
    pub(crate) id: Uuid,
    pub(crate) raised_at: u64,
    pub(crate) cause: Option<Cause>,
}

pub(crate) struct Event<C> {
    /// `None` for a call that is no event, such as `init`.
    pub(crate) stamp: Option<Stamp>,
    /// The player whom it is about.
    pub(crate) player: Option<Arc<Participant>>,
    pub(crate) call: C,
}

impl<C> Event<C> {
    pub(crate) fn raised_at(&self) -> u64 {
        self.stamp.map_or(0, |stamp| stamp.raised_at)
    }

    pub(crate) fn session(&self) -> Option<SessionId> {
        self.player.as_ref().map(|who| who.session)
    }
}

/// A mailbox's queues, in the order served. Each has its own rule for a half that falls behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    /// None is dropped. A half that stops serving them fails.
    Arrivals,
    /// The world waits for the answers, so they are served early in a tick too. None is dropped.
    Questions,
    /// The newest are dropped, and their askers told.
    Requests,
    /// The stalest are dropped: those that stand alone first, then [pairs](Tie::Opens).
    Interactions,
    /// The newest are dropped.
    Signals,
    /// Players set their rate. The newest are dropped.
    Input,
    /// None is dropped. A half that leaves too many fails.
    Systems,
    /// The newest are dropped.
    Speech,
    /// Only the newest waits, and only a few other events pass it.
    Tick,
}

/// Names the two things that a pair of events is about.
pub(crate) type Pair = (u64, Option<u64>);

/// How a call depends on others in its mailbox.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tie {
    None,
    /// Of this and the call that closes it, both arrive or neither does.
    Opens(Pair),
    Closes(Pair),
    /// It comes after every event about its player that is already waiting.
    LastAboutPlayer,
}

/// What the kernel asks of a call.
pub(crate) trait Waiting {
    /// The export's name, as a mod's author knows it.
    fn handler(&self) -> &'static str;

    fn lane(&self) -> Lane;

    fn tie(&self) -> Tie;

    /// How many things it reports.
    fn items(&self) -> usize;

    /// Takes `next`'s items into this call, if the two can be served as one.
    fn absorb(&mut self, next: &mut Self) -> bool;
}
