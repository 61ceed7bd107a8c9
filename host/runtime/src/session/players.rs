//! Arrivals and departures.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use roost_world::{ModId, SessionId, composed};
use unicode_normalization::char::canonical_combining_class;

use super::Session;
use super::supervisor::Role;
use crate::sandbox::bindings::wit::{Cause, server_api};
use crate::state::{Call, Event, Game, Participant, Player, quoted};
use crate::{Identity, LeaveReason, Report};

const NAME_CHARS: usize = 32;

/// Whether a participant or a thing may have this name. Names appear in commands and transcripts,
/// so they are one word.
pub fn check_player_name(name: &str) -> Result<(), String> {
    let name = &*composed(name);
    // Some accents, and the signs of scripts such as Thai, are only ever marks after a letter.
    let is_accent = |c| canonical_combining_class(c) != 0;
    let allowed = |c: char| c.is_alphanumeric() || "-_.'".contains(c) || is_accent(c);
    match name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= NAME_CHARS
        && name.chars().all(allowed)
    {
        true => Ok(()),
        false => Err(format!(
            "{} cannot be a name; use up to {NAME_CHARS} letters, digits and - _ . ' and start with a \
             letter or digit",
            quoted(name)
        )),
    }
}

impl Game {
    pub(crate) fn session_named(&self, name: &str) -> Result<SessionId, String> {
        self.world.session_named(name).ok_or_else(|| {
            format!("no one called {} is present; they must join first", quoted(name))
        })
    }

    pub(crate) fn participant_name(&self, session: Option<SessionId>) -> Option<Arc<str>> {
        Some(self.players.get(&session?)?.who.name.clone())
    }

    pub(crate) fn hears_arrivals(&self, module: ModId) -> bool {
        self.mods[module.0 as usize]
            .content
            .server
            .as_ref()
            .is_some_and(|half| half.hears_arrivals())
    }

    /// Posts one event about a player to every running server half that `wants` it.
    pub(super) fn announce(
        &mut self,
        who: &Arc<Participant>,
        cause: Cause,
        wants: fn(&Self, ModId) -> bool,
        call: impl Fn() -> Call,
    ) {
        let stamp = self.stamp(Some(cause));
        for module in (0..self.mods.len() as u32).map(ModId) {
            if let Some(half) = self.module(module).server.filter(|_| wants(self, module)) {
                self.post(half, Event { stamp, player: Some(who.clone()), call: call() });
            }
        }
    }
}

impl Session {
    pub(super) fn join(&mut self, name: &str, identity: Identity) -> Result<(), String> {
        let mut game = self.game.lock();
        game.check_unused(name)?;
        let admitted_as = match identity {
            Identity::Account(account) | Identity::Operator(account) => {
                roost_world::Identity::Account(account)
            }
            Identity::Guest => roost_world::Identity::Guest,
            Identity::Bot => roost_world::Identity::Bot,
        };
        if let roost_world::Identity::Account(account) = admitted_as
            && let Some(twin) = game.accounts_present.get(&account)
        {
            return Err(format!(
                "that account is already present as {}; leave there first",
                game.players[twin].who.name
            ));
        }
        let roost_world::Player { session, name, user, .. } = game.world.join(name, admitted_as);
        let who = Arc::new(Participant {
            name: name.clone(),
            session,
            account: user,
            last_profile: OnceLock::new(),
        });
        let player = Player {
            who: who.clone(),
            is_bot: identity == Identity::Bot,
            is_operator: matches!(identity, Identity::Operator(_)),
            clients: BTreeMap::new(),
            screen: Default::default(),
            swaps: Vec::new(),
        };
        game.players.insert(session, player);
        game.accounts_present.extend(user.map(|account| (account, session)));
        game.accounts_changed.extend(user);
        game.report(Report::Joined { player: name, session: session.0 });
        game.announce(&who, Cause::Player(session.0), Game::hears_arrivals, || Call::Join);
        drop(game);

        if identity != Identity::Bot {
            for module in (0..self.slots.len() as u32).map(ModId) {
                self.start_half(Role { player: Some(session), module });
            }
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, name: &str, reason: LeaveReason) -> Result<(), String> {
        let mut game = self.game.lock();
        let session = game.session_named(name)?;
        game.note_if_guest_leaves(session);
        let last = game.world.leave(session).and_then(|player| player.profile);
        // Their touches end before they are heard to leave.
        game.route_world_events();
        let player = game.players.remove(&session).expect("they were just found");
        let who = player.who;
        who.last_profile.get_or_init(|| last);
        if let Some(account) = who.account {
            game.accounts_present.remove(&account);
            game.accounts_changed.push(account);
        }
        game.forget_listener(session);
        game.report(Report::Left { player: who.name.clone(), session: session.0, reason });
        let (cause, reason) = match reason {
            LeaveReason::Quit => (Cause::Player(session.0), server_api::LeaveReason::Quit),
            LeaveReason::Timeout => (Cause::Player(session.0), server_api::LeaveReason::Timeout),
            LeaveReason::Kicked => (Cause::Operator, server_api::LeaveReason::Kicked),
        };
        game.announce(&who, cause, Game::hears_arrivals, || Call::Leave { reason, after: None });
        for &half in player.clients.values() {
            // No one is left to see the line go.
            game.seats[half].overlay.clear();
        }
        drop(game);

        player.clients.into_values().for_each(|half| self.remove_half(half));
        self.supervisor.pardon(|role| role.player == Some(session));
        Ok(())
    }
}
