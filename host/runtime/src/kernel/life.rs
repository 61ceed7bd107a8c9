//! A half's life, and the one function that changes it.
//!
//! Invariant: a half that has stopped holds no instance, transaction, call or subscription.

use super::{Event, HalfId, Kernel, Place, Waiting};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Life {
    /// It holds no place yet. The new build of a reload stays one until it has restored its state.
    #[default]
    Candidate,
    /// It waits for the mod's entities to be cleared from the world, and the saved ones put back.
    Clearing,
    /// Its `init` or `resume` has yet to return.
    Starting,
    Running,
    /// Its events wait for whichever build comes out of a reload.
    BeingReplaced,
    /// Nothing is planned for its place, so far.
    Stopped,
    /// Another half takes its place at this tick.
    Quarantined {
        until: u64,
    },
    /// The operator stopped its mod.
    Disabled,
}

impl Life {
    /// Whether it has an instance.
    pub(crate) fn is_alive(self) -> bool {
        !matches!(self, Self::Stopped | Self::Quarantined { .. } | Self::Disabled)
    }

    /// Whether events are posted to it.
    pub(crate) fn takes_events(self) -> bool {
        matches!(self, Self::Starting | Self::Running | Self::BeingReplaced)
    }

    pub(super) fn serves_events(self) -> bool {
        matches!(self, Self::Starting | Self::Running)
    }

    fn may_become(self, next: Self) -> bool {
        use Life::{BeingReplaced, Candidate, Clearing, Running, Starting};
        matches!(
            (self, next),
            (Candidate, Clearing | Starting)
                | (Clearing, Starting)
                | (Starting | BeingReplaced, Running)
                | (Starting | Running, BeingReplaced)
        ) || !next.is_alive()
    }

    /// The tick from which the session must look at it again.
    fn due_at(self) -> Option<u64> {
        match self {
            Self::Clearing => Some(0),
            Self::Quarantined { until } => Some(until),
            _ => None,
        }
    }
}

/// A life that only this file can change.
#[derive(Default)]
pub(super) struct LifeCell(Life);

impl LifeCell {
    pub(super) fn get(&self) -> Life {
        self.0
    }
}

/// The calls that a half will now never serve.
pub(crate) struct Leftovers<C> {
    pub(crate) in_flight: Option<Event<C>>,
    pub(crate) waiting: Vec<Event<C>>,
}

impl<C: Waiting> Kernel<C> {
    /// A candidate takes its place as it leaves that state, unless it only stops. A half that stops
    /// has its transaction discarded and its call cancelled.
    pub(crate) fn change_life(&mut self, id: HalfId, next: Life) -> Leftovers<C> {
        let before = std::mem::replace(&mut self.halves[id].life.0, next);
        assert!(before.may_become(next), "a half cannot go from {before:?} to {next:?}");
        if let Some(tick) = before.due_at() {
            self.due.remove(&(tick, id));
        }
        self.due.extend(next.due_at().map(|tick| (tick, id)));
        if before == Life::Candidate && next != Life::Stopped {
            self.take_place(id);
        }
        if next.is_alive() {
            self.wake(id);
            return Leftovers { in_flight: None, waiting: Vec::new() };
        }
        self.flush_prints(id);
        self.unsubscribe_all(id);
        self.give_up_room(id);
        self.leave_chain(id);
        let half = &mut self.halves[id];
        (half.busy_since, half.handles) = (None, 0);
        half.ahead.clear();
        let waiting = std::mem::take(&mut half.mailbox).into_events().collect();
        Leftovers { in_flight: half.in_flight.take(), waiting }
    }

    /// The half that held the place goes, and leaves its record of failures.
    fn take_place(&mut self, id: HalfId) {
        let place = self.halves[id].place();
        if let Some(earlier) = self.occupant(place) {
            self.halves[id].health = self.halves[earlier].health;
            self.remove_half(earlier);
        }
        self.set_occupant(place, Some(id));
    }

    fn set_occupant(&mut self, place: Place, half: Option<HalfId>) {
        match (place.player, half) {
            (None, _) => self.module(place.module).server = half,
            (Some(player), Some(half)) => _ = self.clients.insert((player, place.module), half),
            (Some(player), None) => _ = self.clients.remove(&(player, place.module)),
        }
    }

    /// Forgets a half that has stopped.
    pub(crate) fn remove_half(&mut self, id: HalfId) {
        let half = self.halves.remove(id);
        assert!(!half.life().is_alive(), "a half stops before it goes");
        if let Some(tick) = half.life().due_at() {
            self.due.remove(&(tick, id));
        }
        if self.occupant(half.place()) == Some(id) {
            self.set_occupant(half.place(), None);
        }
    }

    /// The halves that are clearing, then those whose quarantine is over.
    pub(crate) fn due_halves(&self) -> Vec<HalfId> {
        self.due.iter().take_while(|(tick, _)| *tick <= self.now).map(|&(_, id)| id).collect()
    }

    /// Gives a mod's new build the old one's waiting events and, for now, its subscriptions.
    pub(crate) fn pass_on(&mut self, old: HalfId, new: HalfId) {
        self.inherit_subscriptions(old, new);
        self.halves[new].mailbox = std::mem::take(&mut self.halves[old].mailbox);
    }
}
