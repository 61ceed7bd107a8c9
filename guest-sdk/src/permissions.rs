//! What the operator's roles let each player do.
//!
//! The host checks a verb's own permission. A mod declares others under `[roost.permissions]`, and asks
//! for them by their bare names, with [`SessionId::may`] or [`UserId::may`].

use std::time::SystemTime;

use crate::bindings::ext::permissions::{self, Subject};
use crate::bindings::host::player::Player as WitPlayer;
use crate::bindings::host::types::Context as WitContext;
use crate::bindings::server::exports::roost::ext::permission_events;
use crate::server::{Exports, Listeners, serve};
use crate::{Context, Player, Refusal, Result, ServerMod, SessionId, UserId, clock};

thread_local!(static CHANGES: Listeners<SessionId> = Listeners::new("the handler of a change of roles"));

impl SessionId {
    /// Whether they have a permission. It is refused if there is none of that name.
    pub fn may(self, permission: &str) -> Result<bool, Refusal> {
        Ok(permissions::has(Subject::Session(self.0), permission)?)
    }
}

impl UserId {
    /// As [`SessionId::may`], whether or not they are here.
    pub fn may(self, permission: &str) -> Result<bool, Refusal> {
        Ok(permissions::has(Subject::Account(self.into()), permission)?)
    }
}

impl Player<'_> {
    /// As [`SessionId::may`].
    pub fn may(&self, permission: &str) -> Result<bool, Refusal> {
        self.session().may(permission)
    }
}

/// The roles that an account was given, without those that these inherit.
pub fn roles(account: UserId) -> Vec<String> {
    permissions::roles(Subject::Account(account.into()))
}

/// Gives a role, for good or until a time. It needs the power `roles`, and an `Err` does not undo it.
pub fn give_role(account: UserId, role: &str, until: Option<SystemTime>) -> Result<(), Refusal> {
    Ok(permissions::give_role(account.into(), role, until.map(clock::milliseconds))?)
}

/// Takes a role away, likewise.
pub fn take_role(account: UserId, role: &str) -> Result<(), Refusal> {
    Ok(permissions::take_role(account.into(), role)?)
}

/// Calls `handler` when someone who is here gains or loses a role. Call this in `start`.
pub fn on_roles_changed<M: ServerMod>(
    handler: impl Fn(&mut M, &Context, SessionId) -> Result + 'static,
) {
    permissions::watch();
    CHANGES.with(|listeners| {
        listeners.add(move |state, context, player| handler(state, context, *player))
    });
}

impl<M> permission_events::Guest for Exports<M> {
    fn on_roles_changed(context: WitContext, player: &WitPlayer) {
        let player = Player(player).session();
        serve(|| CHANGES.with(|listeners| listeners.notify(&Context::new(context), &player)));
    }
}
