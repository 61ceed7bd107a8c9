//! Signals: who may raise which, how often, and who hears them.
//!
//! The server halves share one bus and each player's client halves have their own. While a bus's
//! halves are starting, raises are held, so that no one misses what an earlier `init` announced.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use roost_world::{ModId, SessionId};

use super::names::Transit;
use super::{Call, Code, Event, Game, HalfId, Names, Refused, Stamp};
use crate::content::Audience;
use crate::sandbox::bindings::wit;
use crate::sandbox::{Side, price};

/// The player whose bus it is, or `None` for the server's.
type Realm = Option<SessionId>;

#[derive(Default)]
pub(super) struct Bus {
    subscribers: BTreeSet<(Realm, u32, HalfId)>,
    /// Has an entry for each realm whose halves are starting.
    held: BTreeMap<Realm, Vec<Raise>>,
}

#[derive(Clone)]
struct Raise {
    signal: u32,
    source: ModId,
    transit: Transit,
    stamp: Stamp,
    payload: Arc<[u8]>,
}

/// What one half has sent on one tick.
#[derive(Default)]
pub(super) struct Raises {
    tick: u64,
    own_bus: usize,
    to_everyone: usize,
    to_each: BTreeMap<SessionId, usize>,
    most_to_one: usize,
    told: BTreeMap<SessionId, usize>,
}

impl Raises {
    fn catch_up(&mut self, now: u64) {
        if self.tick != now {
            *self = Self { tick: now, ..Self::default() };
        }
    }

    /// Counts a raise if there is room. A player hears `cap` crossing raises a tick from one mod,
    /// however they are addressed.
    fn spend(&mut self, now: u64, cap: usize, crosses: bool, to: Option<SessionId>) -> bool {
        self.catch_up(now);
        let (others, count) = match (crosses, to) {
            (false, _) => (0, &mut self.own_bus),
            (true, None) => (self.most_to_one, &mut self.to_everyone),
            (true, Some(player)) => (self.to_everyone, self.to_each.entry(player).or_default()),
        };
        let has_room = others + *count < cap;
        *count += usize::from(has_room);
        if to.is_some() {
            self.most_to_one = self.most_to_one.max(*count);
        }
        has_room
    }
}

fn describe(audience: Audience) -> &'static str {
    match audience {
        Audience::ServerMods => "SERVER_MODS: server halves raise and hear it",
        Audience::ClientMods => "CLIENT_MODS: client halves raise and hear it",
        Audience::Clients => "CLIENTS: server halves raise it and client halves hear it",
    }
}

impl Game {
    pub(crate) fn resolve_signal(&self, half: HalfId, name: &str) -> Result<u32, Refused> {
        let seat = &self.seats[half];
        let signal = self.names.signals.resolve(self.mod_name(seat.module), name)?;
        let other_side = match seat.side() {
            Side::Server => Audience::ClientMods,
            Side::Client => Audience::ServerMods,
        };
        self.transit(signal, Code::Unresolved, |audience| audience != other_side).map(|_| signal)
    }

    fn transit(
        &self,
        signal: u32,
        code: Code,
        allowed: impl Fn(Audience) -> bool,
    ) -> Result<Transit, Refused> {
        let declared = self.names.signals.get(signal)?;
        let audience = declared.details.audience;
        match allowed(audience) {
            true => Ok(declared.details),
            false => {
                Err(code.because(format!("{} is declared {}", declared.name, describe(audience))))
            }
        }
    }

    fn realm(&self, half: HalfId) -> Realm {
        self.seats[half].player.as_ref().map(|who| who.session)
    }

    pub(crate) fn subscribe(&mut self, half: HalfId, signal: u32) -> Result<(), Refused> {
        let realm = self.realm(half);
        let heard_here = |audience| (audience == Audience::ServerMods) == realm.is_none();
        self.transit(signal, Code::Refused, heard_here)?;
        self.bus.subscribers.insert((realm, signal, half));
        let seat = &mut self.seats[half];
        if let Err(place) = seat.signals.binary_search(&signal) {
            seat.signals.insert(place, signal);
        }
        Ok(())
    }

    pub(super) fn unsubscribe_all(&mut self, half: HalfId) {
        let own = std::mem::take(&mut self.seats[half].signals);
        self.seats[half].inherited.1.extend(own);
        self.drop_inherited_subscriptions(half);
    }

    /// Lets a mod's new build hear what the old one did, until it has subscribed for itself.
    pub(crate) fn inherit_subscriptions(&mut self, old: HalfId, new: HalfId) {
        let signals = self.seats[old].signals.clone();
        self.bus.subscribers.extend(signals.iter().map(|&signal| (None, signal, new)));
        self.seats[new].inherited = (self.seats[old].watches, signals);
    }

    pub(super) fn drop_inherited_subscriptions(&mut self, half: HalfId) {
        let realm = self.realm(half);
        let seat = &mut self.seats[half];
        for signal in std::mem::take(&mut seat.inherited).1 {
            if seat.signals.binary_search(&signal).is_err() {
                self.bus.subscribers.remove(&(realm, signal, half));
            }
        }
    }

    /// Raises a signal for its whole audience, or for the player `to` alone.
    pub(crate) fn raise(
        &mut self,
        half: HalfId,
        signal: u32,
        payload: Vec<u8>,
        to: Option<SessionId>,
    ) -> Result<(), Refused> {
        self.charge(price::bytes(payload.len()));
        let realm = self.realm(half);
        let transit = self.transit(signal, Code::Refused, |audience| match (realm, to) {
            (Some(_), _) => audience == Audience::ClientMods,
            (None, Some(_)) => audience == Audience::Clients,
            (None, None) => audience != Audience::ClientMods,
        })?;
        let crosses = transit.audience == Audience::Clients;
        // Telling clients only changes what players see, which even a pure verb may do.
        if let Some(why) = self.seats[half].frozen().filter(|_| !crosses) {
            return Err(Code::Refused.because(why));
        }
        let limits = &self.limits;
        let cap =
            if transit.keep_newest { limits.newest_payload_bytes } else { limits.payload_bytes };
        Refused::check_size(payload.len(), cap)?;
        if let Some(absent) = to.filter(|session| !self.players.contains_key(session)) {
            self.caution(
                half,
                format!("signal-to: no player has session {}, so no one hears it", absent.0),
            );
            return Ok(());
        }
        self.check_budget(half, realm, crosses, to)?;

        let source = self.seats[half].module;
        let stamp = self.stamp(Some(wit::Cause::Mod(Names::source_of(source))));
        let raise = Raise { signal, source, transit, stamp, payload: payload.into() };
        match to {
            Some(player) => self.offer(Some(player), &raise),
            None => self.offer(realm, &raise),
        }
        Ok(())
    }

    fn check_budget(
        &mut self,
        half: HalfId,
        realm: Realm,
        crosses: bool,
        to: Option<SessionId>,
    ) -> Result<(), Refused> {
        let (held_cap, cap) = (self.limits.held_raises, self.limits.raises_per_tick);
        let message = match self.bus.held.get(&realm) {
            Some(held) if held.len() < held_cap => return Ok(()),
            Some(_) => format!(
                "{held_cap} raises already wait for the mods to start; raise the rest later"
            ),
            None if self.seats[half].raises.spend(self.now, cap, crosses, to) => return Ok(()),
            None => {
                format!("a mod may raise {cap} signals a tick on one bus; send fewer, larger ones")
            }
        };
        Err(Code::Overloaded.because(message))
    }

    /// Counts a line of text for one player, so that no mod can flood a connection into a timeout.
    pub(crate) fn check_tell_budget(&mut self, half: HalfId, to: SessionId) -> Result<(), Refused> {
        let (raises, cap) = (&mut self.seats[half].raises, self.limits.lines_told_per_tick);
        raises.catch_up(self.now);
        let told = raises.told.entry(to).or_default();
        *told += 1;
        match *told > cap {
            true => Err(Code::Overloaded.because(format!(
                "a mod may tell one player {cap} lines a tick; send the rest later"
            ))),
            false => Ok(()),
        }
    }

    fn offer(&mut self, realm: Realm, raise: &Raise) {
        self.charge(price::DELIVERY);
        match self.bus.held.get_mut(&realm) {
            Some(held) if held.len() < self.limits.held_raises => held.push(raise.clone()),
            Some(_) => {
                self.module(raise.source).dropped += 1;
                self.warn(
                    raise.source,
                    "dropped a signal for a player whose halves are still starting".into(),
                );
            }
            None if realm.is_none() && raise.transit.audience == Audience::Clients => {
                let players = self.players.iter().filter(|(_, player)| !player.clients.is_empty());
                for session in players.map(|(&session, _)| session).collect::<Vec<_>>() {
                    self.offer(Some(session), raise);
                }
            }
            None => self.deliver(realm, raise),
        }
    }

    fn deliver(&mut self, realm: Realm, raise: &Raise) {
        let (signal, source) = (raise.signal, Names::source_of(raise.source));
        let subscribers =
            self.bus.subscribers.range((realm, signal, 0)..=(realm, signal, HalfId::MAX));
        for half in subscribers.map(|&(.., half)| half).collect::<Vec<_>>() {
            if raise.transit.keep_newest {
                self.seats[half].mailbox.forget_signal(signal, source);
            }
            let call = Call::Signal { signal, source, payload: raise.payload.clone() };
            self.post(half, Event { stamp: raise.stamp, player: None, call });
        }
    }

    pub(crate) fn hold_signals(&mut self, realm: Realm) {
        self.bus.held.entry(realm).or_default();
    }

    pub(crate) fn release_signals(&mut self, realm: Realm) {
        for raise in self.bus.held.remove(&realm).unwrap_or_default() {
            self.offer(realm, &raise);
        }
    }

    /// Releases a player's bus once none of their halves is still starting.
    pub(crate) fn release_signals_if_up(&mut self, session: SessionId) {
        let mut halves =
            self.players.get(&session).into_iter().flat_map(|player| player.clients.values());
        if !halves.any(|&half| self.seats[half].starting) {
            self.release_signals(Some(session));
        }
    }
}
