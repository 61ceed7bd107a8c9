//! All that imports can reach: the world, and the host's side of each half.
//!
//! A call in flight owns its store, so this sits behind a lock. Only the thread that runs the tick
//! takes it, and never across a poll.
//!
//! Invariant: nothing here calls a guest. What a mod should hear waits in its mailbox.

mod audio;
mod bus;
mod calls;
mod event;
mod guests;
mod log;
mod mailbox;
mod names;
mod refused;
mod requests;
mod routing;
mod seat;
pub(crate) mod storage;
mod tenancy;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use roost_world::{Clearing, ModId, ModSnapshot, Random, SessionId, World};
use slab::Slab;

pub(crate) use self::event::{
    Answer, Call, CustomEvent, Dispatch, Event, Participant, Reply, Stamp, Touch,
};
pub(crate) use self::names::Names;
pub(crate) use self::refused::{Code, Refused, quoted};
pub(crate) use self::seat::{HalfId, InFlight, Seat};
use self::storage::Storage;
use crate::content::{Config, Control, Mod};
use crate::sandbox::bindings::wit;
use crate::sandbox::price;
use crate::sandbox::profile::Stacks;
use crate::{Limits, Record};

pub(crate) type SharedGame = Arc<Mutex<Game>>;

pub(crate) struct Game {
    pub(crate) world: World,
    pub(crate) config: Arc<Config>,
    pub(crate) limits: Limits,
    pub(crate) now: u64,
    pub(crate) names: Names,
    /// Indexed by [`ModId`].
    pub(crate) mods: Vec<ModState>,
    pub(crate) players: BTreeMap<SessionId, Player>,
    pub(crate) seats: Slab<Seat>,
    /// The halves that may have work. An idle half is in no list, and costs a tick nothing.
    pub(crate) awake: Vec<HalfId>,
    /// The halves that asked for `on-tick`.
    pub(crate) tickers: Vec<HalfId>,
    pub(crate) records: Vec<Record>,
    /// Seeds each new instance's WASI random bytes.
    pub(crate) entropy: Random,
    /// Some mod has committed a write since this was last cleared.
    pub(crate) storage_changed: bool,
    pub(crate) accounts_present: BTreeMap<uuid::Uuid, SessionId>,
    /// Accounts whose personas have changed since this was last emptied.
    pub(crate) accounts_changed: Vec<uuid::Uuid>,
    /// Stopped mods whose things are still on their way out of the world.
    pub(crate) clearings: BTreeMap<ModId, Clearing>,
    pub(crate) profile: Option<Stacks>,
    pub(crate) console: routing::Console,
    departed_guests: BTreeMap<SessionId, guests::DepartedGuest>,
    bus: bus::Bus,
    audio: audio::Audio,
    requests: requests::Requests,
    work: u64,
}

/// What a mod has that outlasts its halves' restarts.
pub(crate) struct ModState {
    pub(crate) content: Arc<Mod>,
    pub(crate) server: Option<HalfId>,
    pub(crate) storage: Storage,
    /// Its input actions by name.
    pub(crate) bindings: BTreeMap<String, Binding>,
    /// Saved entities that are not in the world: all of them while it is stopped, and those whose
    /// archetype is missing.
    pub(crate) kept_aside: ModSnapshot,
    /// How many of those are still to be put back, while that is going on.
    left_to_restore: Option<usize>,
    pub(crate) refusals: u64,
    pub(crate) dropped: u64,
}

#[derive(Default)]
pub(crate) struct Binding {
    pub(crate) controls: Vec<Control>,
    pub(crate) moves_units: bool,
}

/// Someone who is present.
pub(crate) struct Player {
    pub(crate) who: Arc<Participant>,
    pub(crate) is_bot: bool,
    pub(crate) is_operator: bool,
    pub(crate) clients: BTreeMap<ModId, HalfId>,
    pub(crate) screen: crate::messages::Screen,
    /// The ticks on which they lately changed persona.
    pub(crate) swaps: Vec<u64>,
}

impl Game {
    pub(crate) fn new(world: World, config: Arc<Config>, mods: &[Arc<Mod>]) -> Self {
        let state = |content: &Arc<Mod>| ModState {
            content: content.clone(),
            server: None,
            storage: Storage::default(),
            bindings: BTreeMap::new(),
            kept_aside: ModSnapshot::default(),
            left_to_restore: None,
            refusals: 0,
            dropped: 0,
        };
        Self {
            entropy: Random::new(world.settings(), "wasi"),
            world,
            limits: config.limits.clone(),
            config,
            now: 0,
            names: Names::new(mods),
            mods: mods.iter().map(state).collect(),
            players: BTreeMap::new(),
            seats: Slab::new(),
            awake: Vec::new(),
            tickers: Vec::new(),
            records: Vec::new(),
            storage_changed: false,
            accounts_present: BTreeMap::new(),
            accounts_changed: Vec::new(),
            clearings: BTreeMap::new(),
            profile: None,
            console: routing::Console::default(),
            departed_guests: BTreeMap::new(),
            bus: bus::Bus::default(),
            audio: audio::Audio::default(),
            requests: requests::Requests::default(),
            work: 0,
        }
    }

    pub(crate) fn module(&mut self, module: ModId) -> &mut ModState {
        &mut self.mods[module.0 as usize]
    }

    pub(crate) fn mod_name(&self, module: ModId) -> &Arc<str> {
        &self.mods[module.0 as usize].content.id
    }

    pub(crate) fn participant(&self, session: SessionId) -> Option<Arc<Participant>> {
        self.players.get(&session).map(|player| player.who.clone())
    }

    pub(crate) fn ticks_in(&self, seconds: u64) -> u64 {
        seconds.saturating_mul(self.config.tick_rate.into())
    }

    /// Adds to the bill of whichever half is running.
    pub(crate) fn charge(&mut self, fuel: u64) {
        self.work = self.work.saturating_add(fuel);
    }

    /// The host's work since this was last asked, the world's included.
    pub(crate) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work).saturating_add(self.world.take_work())
    }

    /// Marks a new event.
    pub(crate) fn stamp(&mut self, cause: Option<wit::Cause>) -> Stamp {
        Stamp { id: self.world.event_id(), raised_at: self.now, cause }
    }

    pub(crate) fn post(&mut self, half: HalfId, event: Event) {
        self.charge(price::DELIVERY);
        self.seats[half].mailbox.post(event);
        self.wake(half);
    }

    /// Posts a new event to a mod's server half. False if that is not running.
    pub(crate) fn tell_server(
        &mut self,
        module: ModId,
        player: Option<Arc<Participant>>,
        call: Call,
    ) -> bool {
        let Some(half) = self.module(module).server else { return false };
        let cause = match (&player, &call) {
            (Some(who), _) => wit::Cause::Player(who.session.0),
            (None, Call::Verb { .. }) => wit::Cause::Operator,
            (None, _) => wit::Cause::Engine,
        };
        let stamp = self.stamp(Some(cause));
        self.post(half, Event { stamp, player, call });
        true
    }

    /// Offers this tick to every half that wants it, in place of any that it has not got to.
    pub(crate) fn post_ticks(&mut self) {
        let stamp = self.stamp(Some(wit::Cause::Engine));
        for index in 0..self.tickers.len() {
            let half = self.tickers[index];
            self.seats[half].mailbox.post_tick(stamp);
            self.wake(half);
        }
    }

    pub(crate) fn wake(&mut self, half: HalfId) {
        if !std::mem::replace(&mut self.seats[half].awake, true) {
            self.awake.push(half);
        }
    }
}
