//! Players who were returned to a spawn point, and things that fell off the map.

use glam::Vec3;

use crate::bindings::ext::recovery;
use crate::bindings::server::exports::roost::ext::recovery_events as events;
use crate::server::Listeners;
use crate::{Context, Key, Result, ServerMod, SessionId};

/// A player was returned to a spawn point, or another thing was removed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recovered {
    /// The key of the body or the thing.
    pub key: Key,
    /// The archetype's full name, or `character`.
    pub archetype: String,
    /// The player who was returned. With none, the thing was removed.
    pub session: Option<SessionId>,
    /// Where it was taken from.
    pub position: Vec3,
    /// Why.
    pub reason: Reason,
}

/// Why the host stepped in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It went below the map's floor.
    Fell,
    /// A player's body was inside something solid, and no free spot was found.
    Buried,
    /// The player typed `unstuck`.
    Unstuck,
}

thread_local! {
    static LISTENERS: Listeners<Recovered> = Listeners::new("the recovery handler");
}

/// Calls `handler` from now on for every player who is returned, and for each thing that falls off
/// the map if this mod spawned or declares it.
pub fn on_recovered<M: ServerMod>(
    handler: impl Fn(&mut M, &Context, &Recovered) -> Result + 'static,
) {
    recovery::watch();
    LISTENERS.with(|listeners| listeners.add(handler));
}

pub(crate) fn deliver(context: &Context, event: events::Recovered) {
    let recovered = Recovered {
        key: event.key.into(),
        archetype: event.archetype,
        session: event.session.map(SessionId),
        position: event.position.into(),
        reason: match event.reason {
            events::Reason::Fell => Reason::Fell,
            events::Reason::Buried => Reason::Buried,
            events::Reason::Unstuck => Reason::Unstuck,
        },
    };
    LISTENERS.with(|listeners| listeners.notify(context, &recovered));
}
