//! The bookkeeping on either side of an export call.

use roost_world::{ActionId, Caller, ModId, SessionId, UnitId, VerbKind};

use super::seat::{Duty, InFlight};
use super::{Call, Dispatch, Event, Game, HalfId, Reply, Stamp};
use crate::sandbox::bindings::wit;
use crate::sandbox::price;

fn duty_after(call: &Call) -> Duty {
    match call {
        Call::Init => Duty::Start,
        Call::Resume => Duty::Resume,
        Call::HandOver | Call::Restore(_) => Duty::ReloadStep,
        Call::Request { ticket, .. } => Duty::Answer(*ticket),
        Call::ProvideTargets { destination } => Duty::MoveUnits(*destination),
        Call::Step { action, .. } => Duty::FinishStep(*action),
        Call::Verb { kind: VerbKind::Pure, .. } => Duty::PureVerb,
        Call::Approve { action, .. } => Duty::Approve(*action),
        _ => Duty::None,
    }
}

fn price_of_arguments(call: &Call) -> u64 {
    match call {
        Call::Signal { payload, .. } => price::bytes(payload.len()),
        Call::Request { payload, .. } | Call::Restore(payload) => price::bytes(payload.len()),
        Call::Heard(messages) => {
            price::each(messages.len(), 10 * price::ELEMENT)
                + price::each(call.items(), price::ELEMENT)
        }
        Call::Lifecycle(_) | Call::ActionsEnded(_) | Call::Completed(_) => {
            price::each(call.items(), 4 * price::ELEMENT)
        }
        _ => price::each(call.items(), 8),
    }
}

impl Game {
    /// The half's next call, if it has one.
    pub(crate) fn begin_call(&mut self, half: HalfId) -> Option<Dispatch> {
        let seat = &mut self.seats[half];
        seat.busy_since = None;
        let (stamp, player, call) = match seat.first.take() {
            Some(call) => (None, None, call),
            None if seat.paused => return None,
            None => {
                let Event { stamp, player, call } =
                    seat.mailbox.next(self.limits.events_before_tick)?;
                (Some(stamp), player, call)
            }
        };
        let Stamp { id, raised_at, .. } = stamp.unwrap_or_default();
        let (target, gives_standing) = match call {
            Call::Interact { target, .. } | Call::Contact { target, .. } => (Some(target), true),
            Call::Verb { kind: VerbKind::Queued, .. } => (None, true),
            _ => (None, false),
        };
        let subject: Option<SessionId> = player.as_ref().map(|who| who.session);
        seat.busy_since = Some(self.now);
        seat.lines.start_call();
        seat.in_flight = Some(InFlight {
            handler: call.handler(),
            stamp,
            player,
            standing: subject.filter(|_| gives_standing).map(|session| (session, raised_at)),
            target,
            duty: duty_after(&call),
        });
        let module = seat.module;
        self.charge(price_of_arguments(&call));
        let target_id = target.and_then(|target| self.world.id_of(Caller::of(module), target));
        Some(Dispatch {
            context: wit::Context { id: id.into(), raised_at, now: self.now },
            dt: 1.0 / self.config.tick_rate as f32,
            target,
            target_id: target_id.map(|id| id.to_string()).unwrap_or_default(),
            call,
        })
    }

    pub(crate) fn end_call(&mut self, half: HalfId, reply: Reply, handles: usize) {
        self.flush_prints(half);
        let seat = &mut self.seats[half];
        seat.busy_since = None;
        seat.handles = handles;
        let (module, client_of) = (seat.module, seat.player.as_ref().map(|who| who.session));
        let call = seat.in_flight.take().expect("a call ends once");
        if client_of.is_none() {
            self.commit_storage(module);
        }
        match (call.duty, reply) {
            (Duty::Start, _) => {
                self.seats[half].starting = false;
                if let Some(session) = client_of {
                    self.release_signals_if_up(session);
                }
            }
            (Duty::Resume, _) => {
                self.drop_inherited_subscriptions(half);
                self.world.end_succession(module);
            }
            (Duty::ReloadStep, reply) => {
                if let Reply::State(Some(state)) = &reply {
                    self.charge(price::bytes(state.len()));
                }
                self.seats[half].reload_reply = Some(reply);
            }
            (Duty::Answer(ticket), Reply::Answer(answer)) => self.answer_request(ticket, answer),
            (Duty::MoveUnits(destination), Reply::Units(mut units))
                if self.world.command_enabled(module) =>
            {
                self.charge(price::bytes(size_of_val(&units[..])));
                units.truncate(self.world.limits().units_per_mod as usize);
                // The point was checked when it was clicked, and unknown units are skipped.
                let _ = self.world.move_units(
                    module,
                    units.into_iter().map(UnitId),
                    destination.into(),
                );
            }
            (Duty::FinishStep(step), _) => self.world.finish_step(ActionId(step)),
            (Duty::Approve(action), Reply::Verdict(verdict)) => {
                self.charge(price::bytes(verdict.as_ref().err().map_or(0, String::len)));
                self.world.answer_approval(ActionId(action), verdict);
            }
            _ => {}
        }
    }

    pub(crate) fn commit_storage(&mut self, module: ModId) {
        self.storage_changed |= self.module(module).storage.commit();
    }
}
