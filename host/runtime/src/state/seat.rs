//! The host's side of one running half, and how a half takes and leaves its seat.

use std::sync::Arc;

use roost_world::{EntityId, ModId, SessionId};

use super::bus::Raises;
use super::log::Lines;
use super::mailbox::Mailbox;
use super::{Call, Game, Participant, Reply, Stamp};
use crate::Report;
use crate::sandbox::Side;
use crate::sandbox::bindings::wit::command::Point;

/// An index into [`Game::seats`]. It is used again once its half has gone.
pub(crate) type HalfId = usize;

pub(crate) struct Seat {
    pub(crate) module: ModId,
    /// Whom a client half serves.
    pub(crate) player: Option<Arc<Participant>>,
    pub(crate) mailbox: Mailbox,
    /// Goes ahead of the mailbox: `init`, or a step of a reload.
    pub(crate) first: Option<Call>,
    pub(crate) in_flight: Option<InFlight>,
    /// The tick on which the call in flight, or instantiation, began.
    pub(crate) busy_since: Option<u64>,
    /// Set during a reload, while events must wait for whichever build comes out of it.
    pub(crate) paused: bool,
    /// What the last step of a reload gave back.
    pub(crate) reload_reply: Option<Reply>,
    /// True until its `init` has returned.
    pub(crate) starting: bool,
    pub(crate) watches: Watches,
    /// What the previous build had subscribed to. It holds until `resume` returns, to leave no gap.
    pub(crate) inherited: (Watches, Vec<u32>),
    pub(crate) overlay: String,
    /// Requests that it has made and still waits on.
    pub(crate) answers_awaited: usize,
    pub(crate) handles: usize,
    pub(super) awake: bool,
    pub(super) signals: Vec<u32>,
    pub(super) raises: Raises,
    pub(super) lines: Lines,
}

/// The events of Roost's own interfaces that a half has asked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Watches {
    pub(crate) lifecycle: bool,
    pub(crate) holds: bool,
    pub(crate) selections: bool,
    pub(crate) completed: bool,
}

pub(crate) struct InFlight {
    pub(crate) handler: &'static str,
    /// `None` for a call that is not an event, such as `init`.
    pub(crate) stamp: Option<Stamp>,
    pub(crate) player: Option<Arc<Participant>>,
    /// The player whose body this call may reach, and the tick from which that ages.
    pub(crate) standing: Option<(SessionId, u64)>,
    pub(crate) target: Option<EntityId>,
    pub(crate) duty: Duty,
}

/// What the host has to do when a call ends.
pub(crate) enum Duty {
    None,
    Start,
    Resume,
    ReloadStep,
    PureVerb,
    /// A client half waits for the answer with this ticket.
    Answer(u64),
    MoveUnits(Point),
    /// An action queue waits for this call.
    FinishStep(u64),
    Approve(u64),
}

impl Seat {
    pub(crate) fn side(&self) -> Side {
        if self.player.is_some() { Side::Client } else { Side::Server }
    }

    pub(crate) fn has_work(&self) -> bool {
        self.busy_since.is_some()
            || self.first.is_some()
            || !(self.paused || self.mailbox.is_empty())
    }

    /// Why the call in flight may not change the world, if it may not.
    pub(crate) fn frozen(&self) -> Option<&'static str> {
        match self.in_flight.as_ref().map(|call| &call.duty) {
            Some(Duty::PureVerb) => {
                Some("a pure verb cannot change the world; register the verb as queued")
            }
            Some(Duty::ReloadStep) => {
                Some("the world cannot change during `hand-over` or `restore`; do this in `resume`")
            }
            None => {
                Some("the world cannot change while the mod is instantiated; do this in `init`")
            }
            Some(_) => None,
        }
    }

    pub(crate) fn watches(&self, topic: fn(&Watches) -> bool) -> bool {
        topic(&self.watches) || topic(&self.inherited.0)
    }
}

impl Game {
    /// A seat that gets no events until it is [installed](Self::install).
    pub(crate) fn add_seat(&mut self, module: ModId, player: Option<Arc<Participant>>) -> HalfId {
        let half = self.seats.insert(Seat {
            module,
            player,
            mailbox: Mailbox::default(),
            first: None,
            in_flight: None,
            busy_since: Some(self.now),
            paused: true,
            reload_reply: None,
            starting: false,
            watches: Watches::default(),
            inherited: Default::default(),
            overlay: String::new(),
            answers_awaited: 0,
            handles: 0,
            awake: false,
            signals: Vec::new(),
            raises: Raises::default(),
            lines: Lines::default(),
        });
        self.wake(half);
        half
    }

    /// Makes `half` the one that gets its mod's events, starting with `first`.
    pub(crate) fn install(&mut self, half: HalfId, first: Call) {
        let seat = &mut self.seats[half];
        seat.starting = matches!(first, Call::Init);
        seat.first = Some(first);
        seat.paused = false;
        let state = &mut self.mods[seat.module.0 as usize];
        let declared = match &seat.player {
            None => {
                state.server = Some(half);
                &state.content.server
            }
            Some(who) => {
                let player =
                    self.players.get_mut(&who.session).expect("halves go with their player");
                player.clients.insert(seat.module, half);
                &state.content.client
            }
        };
        if declared.as_ref().is_some_and(|declared| declared.ticks()) {
            self.tickers.push(half);
        }
        self.wake(half);
    }

    /// Takes a half out of every list, and settles what others were waiting on it for.
    pub(crate) fn remove_seat(&mut self, half: HalfId) {
        self.flush_prints(half);
        self.set_overlay(half, "");
        self.unsubscribe_all(half);
        self.forget_requests_of(half);
        self.awake.retain(|&other| other != half);
        self.tickers.retain(|&other| other != half);
        let mut seat = self.seats.remove(half);
        match &seat.player {
            Some(who) => {
                if let Some(player) = self.players.get_mut(&who.session) {
                    player.clients.remove(&seat.module);
                }
                self.release_signals_if_up(who.session);
            }
            None => {
                let state = self.module(seat.module);
                state.storage.discard();
                state.server.take_if(|&mut server| server == half);
            }
        }
        if let Some(InFlight { duty: Duty::Answer(ticket), .. }) = seat.in_flight.take() {
            self.fail_request(ticket, "its handler failed");
        }
        for event in seat.mailbox.into_events() {
            self.fail_queued_request(event, "its server half stopped");
        }
    }

    pub(crate) fn set_overlay(&mut self, half: HalfId, text: &str) {
        let text: String = text.chars().take(self.limits.overlay_chars).collect();
        let seat = &mut self.seats[half];
        if let Some(who) = seat.player.as_ref().filter(|_| seat.overlay != text) {
            let (player, module) = (who.name.clone(), seat.module);
            seat.overlay.clone_from(&text);
            self.report(Report::Overlay { module: self.mod_name(module).clone(), player, text });
        }
    }

    /// Takes the halves that have run out of work off the list of those awake.
    pub(crate) fn rest_idle_halves(&mut self) {
        self.awake.retain(|&half| {
            let seat = &mut self.seats[half];
            seat.awake = seat.has_work();
            seat.awake
        });
    }

    /// Applies the queue caps to a half that ended its turn with work left.
    pub(crate) fn shed_backlog(&mut self, half: HalfId) {
        let seat = &mut self.seats[half];
        let module = seat.module;
        let dropped = seat.mailbox.trim(&self.limits, seat.player.is_some());
        for (count, what) in dropped.counts {
            self.module(module).dropped += count as u64;
            self.warn(
                module,
                format!("dropped {count} queued {what}, because it is not keeping up"),
            );
        }
        for event in dropped.requests {
            self.fail_queued_request(event, "its queue of requests is full");
        }
    }
}
