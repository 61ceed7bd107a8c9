//! The first argument of every handler.

use crate::bindings::host::{event, types};
use crate::{EventId, Refusal, SessionId, SourceId};

/// The event being handled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context {
    /// The same for every mod that hears the event.
    pub id: EventId,
    /// The tick on which the event happened.
    pub raised_at: u64,
    /// The tick on which the handler started.
    pub now: u64,
}

/// Who set an event off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The simulation.
    Engine,
    /// This participant.
    Player(SessionId),
    /// This mod.
    Mod(SourceId),
    /// The server's operator.
    Operator,
    /// The service that hosts the server.
    Platform,
}

impl Context {
    /// Who set the event off. A client half's input has no cause.
    pub fn cause(&self) -> Result<Option<Cause>, Refusal> {
        Ok(event::cause_of(self.id.into())?.map(|cause| match cause {
            types::Cause::Engine => Cause::Engine,
            types::Cause::Player(session) => Cause::Player(SessionId(session)),
            types::Cause::Mod(source) => Cause::Mod(SourceId(source)),
            types::Cause::Operator => Cause::Operator,
            types::Cause::Platform => Cause::Platform,
        }))
    }

    /// A number for the target of an interact or contact event, which no other entity ever gets.
    pub fn instance(&self) -> Result<u64, Refusal> {
        Ok(event::instance_of(self.id.into())?)
    }

    pub(crate) fn new(context: types::Context) -> Self {
        Self { id: context.id.into(), raised_at: context.raised_at, now: context.now }
    }
}
