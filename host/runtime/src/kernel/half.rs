//! One half: its instance, mailbox, open transaction and life, as one value.

use std::collections::VecDeque;
use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use roost_world::{ModId, SessionId};
use slab::Slab;

use super::chain::{Awaited, Serving};
use super::health::Health;
use super::life::LifeCell;
use super::log::Lines;
use super::mailbox::Mailbox;
use super::room::Footprint;
use super::scheduler::Account;
use super::topics::Topics;
use super::{Address, Event, Instance, Kernel, Life, Participant, Waiting};

/// Names one half. No later half of the session has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HalfId {
    /// Counts the session's halves from 0. Recordings hold it.
    pub(super) serial: u64,
    slot: usize,
}

impl HalfId {
    pub(super) const LEAST: Self = Self { serial: 0, slot: 0 };
    pub(super) const GREATEST: Self = Self { serial: u64::MAX, slot: usize::MAX };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Server,
    Client,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Server => "server",
            Self::Client => "client",
        })
    }
}

/// A job that one half after another does: a mod's server half, or its client half for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) player: Option<SessionId>,
    pub(crate) module: ModId,
}

impl Place {
    pub(crate) fn server(module: ModId) -> Self {
        Self { player: None, module }
    }
}

pub(crate) struct Half<C> {
    id: HalfId,
    pub(crate) module: ModId,
    /// Whom a client half serves.
    pub(crate) player: Option<Arc<Participant>>,
    pub(super) life: LifeCell,
    /// `None` once it has stopped, and while the scheduler runs it.
    pub(super) instance: Option<Instance>,
    pub(crate) mailbox: Mailbox<C>,
    /// Goes ahead of the mailbox: `init`, and the steps of a reload.
    pub(crate) ahead: VecDeque<C>,
    pub(super) in_flight: Option<Event<C>>,
    /// Its place among the kernel's open transactions, while this half has it.
    pub(super) transaction: Option<usize>,
    /// The entry of the host's that its call takes. The call commits nothing while that is there.
    pub(super) takes: Option<Address>,
    pub(super) awaits: Option<Awaited<C>>,
    pub(super) serves: Option<Serving>,
    /// Its last call was for no other mod.
    pub(super) served_itself_last: bool,
    /// The tick on which its last slice ended in a wait for the clock or for an answer, if it did.
    pub(super) fell_asleep: Option<u64>,
    /// The tick on which the call in flight, or instantiation, began.
    pub(super) busy_since: Option<u64>,
    /// Answers that it waits for from other halves, which have deadlines of their own.
    pub(crate) answers_awaited: usize,
    pub(super) handles: usize,
    pub(super) awake: bool,
    pub(super) account: Account,
    pub(super) footprint: Footprint,
    pub(super) health: Health,
    pub(super) topics: Topics,
    pub(super) lines: Lines,
}

impl<C: Waiting> Half<C> {
    pub(crate) fn life(&self) -> Life {
        self.life.get()
    }

    pub(crate) fn session(&self) -> Option<SessionId> {
        self.player.as_ref().map(|who| who.session)
    }

    pub(crate) fn place(&self) -> Place {
        Place { player: self.session(), module: self.module }
    }

    pub(crate) fn side(&self) -> Side {
        if self.player.is_some() { Side::Client } else { Side::Server }
    }

    pub(crate) fn in_flight(&self) -> Option<&Event<C>> {
        self.in_flight.as_ref()
    }

    pub(crate) fn is_instantiating(&self) -> bool {
        self.busy_since.is_some() && self.in_flight.is_none()
    }

    /// What it is doing, for a report of its failure.
    pub(crate) fn activity(&self) -> &'static str {
        let between_calls = if self.is_instantiating() { "instantiation" } else { "its queue" };
        self.in_flight().map_or(between_calls, |event| event.call.handler())
    }

    pub(super) fn is_busy(&self) -> bool {
        self.busy_since.is_some() || !self.ahead.is_empty()
    }

    pub(super) fn has_work(&self) -> bool {
        self.is_busy() || self.has_events()
    }

    fn has_events(&self) -> bool {
        self.life().serves_events() && !self.mailbox.is_empty()
    }

    /// Whether all that it has to do is a call whose caller waits, and so pays.
    pub(super) fn works_only_for_a_caller(&self) -> bool {
        self.serves.is_some_and(|it| it.caller.is_some())
            && !self.has_events()
            && self.life() == Life::Running
    }

    pub(super) fn is_asleep(&self, now: u64) -> bool {
        self.fell_asleep == Some(now)
            && !self.instance.as_ref().is_some_and(|it| it.meter().woken())
    }
}

pub(crate) struct Halves<C> {
    slots: Slab<Half<C>>,
    made: u64,
}

impl<C> Default for Halves<C> {
    fn default() -> Self {
        Self { slots: Slab::new(), made: 0 }
    }
}

impl<C> Halves<C> {
    /// `None` if that half has gone.
    pub(crate) fn get(&self, id: HalfId) -> Option<&Half<C>> {
        self.slots.get(id.slot).filter(|half| half.id == id)
    }

    pub(super) fn get_mut(&mut self, id: HalfId) -> Option<&mut Half<C>> {
        self.slots.get_mut(id.slot).filter(|half| half.id == id)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Half<C>> {
        self.slots.iter().map(|(_, half)| half)
    }

    pub(super) fn remove(&mut self, id: HalfId) -> Half<C> {
        assert!(self.get(id).is_some(), "a half is removed once");
        self.slots.remove(id.slot)
    }
}

impl<C> Index<HalfId> for Halves<C> {
    type Output = Half<C>;

    fn index(&self, id: HalfId) -> &Half<C> {
        self.get(id).expect("no list keeps a half that has gone")
    }
}

impl<C> IndexMut<HalfId> for Halves<C> {
    fn index_mut(&mut self, id: HalfId) -> &mut Half<C> {
        self.get_mut(id).expect("no list keeps a half that has gone")
    }
}

impl<C: Waiting> Kernel<C> {
    /// A [candidate](Life::Candidate) with no instance yet.
    pub(crate) fn add_half(&mut self, module: ModId, player: Option<Arc<Participant>>) -> HalfId {
        let vacant = self.halves.slots.vacant_entry();
        let id = HalfId { serial: self.halves.made, slot: vacant.key() };
        self.halves.made += 1;
        vacant.insert(Half {
            id,
            module,
            player,
            life: LifeCell::default(),
            instance: None,
            mailbox: Mailbox::default(),
            ahead: VecDeque::new(),
            in_flight: None,
            transaction: None,
            takes: None,
            awaits: None,
            serves: None,
            served_itself_last: false,
            fell_asleep: None,
            busy_since: None,
            answers_awaited: 0,
            handles: 0,
            awake: false,
            account: Account::new(self.now),
            footprint: Footprint::default(),
            health: Health::default(),
            topics: Topics::default(),
            lines: Lines::default(),
        });
        id
    }

    /// Gives a candidate its guest, which has so many linear memories.
    pub(crate) fn attach(&mut self, half: HalfId, instance: Instance, memories: u64) {
        self.take_room(half, memories);
        (self.halves[half].instance, self.halves[half].busy_since) =
            (Some(instance), Some(self.now));
        self.wake(half);
    }

    /// The half that holds a place, in whatever part of its life.
    pub(crate) fn occupant(&self, place: Place) -> Option<HalfId> {
        match place.player {
            None => self.mods[place.module.0 as usize].server,
            Some(player) => self.clients.get(&(player, place.module)).copied(),
        }
    }

    /// A mod's server half, if it takes events.
    pub(crate) fn server(&self, module: ModId) -> Option<HalfId> {
        let half = self.occupant(Place::server(module));
        half.filter(|&half| self.halves[half].life().takes_events())
    }

    /// The mod whose server half this is, unless it is only a candidate for that.
    pub(crate) fn served_mod(&self, half: HalfId) -> Option<ModId> {
        Some(self.halves[half].module).filter(|&it| self.occupant(Place::server(it)) == Some(half))
    }

    pub(crate) fn server_life(&self, module: ModId) -> Option<Life> {
        self.occupant(Place::server(module)).map(|half| self.halves[half].life())
    }

    pub(crate) fn players_with_clients(&self) -> Vec<SessionId> {
        let mut players: Vec<_> = self.clients.keys().map(|&(player, _)| player).collect();
        players.dedup();
        players
    }

    /// A player's client halves, in load order and in whatever part of their lives.
    pub(crate) fn clients_of(&self, player: SessionId) -> impl Iterator<Item = HalfId> {
        self.clients.range((player, ModId(0))..=(player, ModId(u32::MAX))).map(|(_, &half)| half)
    }
}
