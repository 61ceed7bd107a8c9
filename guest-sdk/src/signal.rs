//! Announcements between mods, and from the server to players' client halves.
//!
//! A signal is a message of `protocol.proto`, whose option says who raises and who hears it. The
//! `protocol!` macro implements [`Signal`] for it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Context as _;

use crate::bindings::host::{resolve, signal, signal_to};
use crate::{Context, Refusal, Result, SessionId, SourceId, state};

/// A value that travels as the bytes of a signal, a request or an answer. Every message that
/// `protocol!` makes is one.
pub trait Payload: Sized {
    /// The bytes to send.
    fn to_bytes(&self) -> Vec<u8>;
    /// Reads bytes that another half sent.
    fn from_bytes(bytes: &[u8]) -> Result<Self>;
}

#[cfg(feature = "protocol")]
impl<M: prost::Message + Default> Payload for M {
    fn to_bytes(&self) -> Vec<u8> {
        self.encode_to_vec()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self::decode(bytes)?)
    }
}

/// A payload that is declared as a signal.
pub trait Signal: Payload {
    /// `author:mod/signal/name`, or the bare name of one of this mod's own.
    const NAME: &'static str;
}

type Subscriber = Rc<dyn Fn(&Context, SourceId, &[u8]) -> Result>;

thread_local! {
    static IDS: RefCell<BTreeMap<&'static str, u32>> = RefCell::default();
    static SUBSCRIBERS: RefCell<BTreeMap<u32, Subscriber>> = RefCell::default();
}

fn id_of(name: &'static str) -> Result<u32, Refusal> {
    if let Some(id) = IDS.with_borrow(|ids| ids.get(name).copied()) {
        return Ok(id);
    }
    let id = resolve::signal(name)?;
    IDS.with_borrow_mut(|ids| ids.insert(name, id));
    Ok(id)
}

/// Raises a signal. Its subscribers, this mod included, hear it in a later call.
pub fn raise<S: Signal>(message: &S) -> Result<(), Refusal> {
    Ok(signal::signal(id_of(S::NAME)?, &message.to_bytes())?)
}

/// Raises a `CLIENTS` signal for one player's client halves. For server halves.
pub fn raise_to<S: Signal>(player: SessionId, message: &S) -> Result<(), Refusal> {
    Ok(signal_to::signal_to(player.0, id_of(S::NAME)?, &message.to_bytes())?)
}

/// Calls `handler` for each later raise of the signal that it takes, in place of any earlier
/// handler for that signal.
pub fn subscribe<M: 'static, S: Signal>(
    handler: impl Fn(&mut M, &Context, SourceId, S) -> Result + 'static,
) -> Result<(), Refusal> {
    let id = id_of(S::NAME)?;
    signal::subscribe(id)?;
    let subscriber: Subscriber = Rc::new(move |context, source, bytes| {
        S::from_bytes(bytes)
            .and_then(|message| state::with(|state| handler(state, context, source, message)))
            .context(S::NAME)
    });
    SUBSCRIBERS.with_borrow_mut(|subscribers| subscribers.insert(id, subscriber));
    Ok(())
}

pub(crate) fn deliver(context: &Context, signal: u32, source: u32, bytes: &[u8]) -> Result {
    let subscriber = SUBSCRIBERS.with_borrow(|subscribers| subscribers.get(&signal).cloned());
    subscriber.map_or(Ok(()), |subscriber| subscriber(context, SourceId(source), bytes))
}
