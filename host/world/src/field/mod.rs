//! Field cards: spheres of energy that hold one creature, player or item and carry it about.
//!
//! Invariant: a load has one holder, and a card has one load.
//! Invariant: each move ends with exactly one event, unless the card's program stops first.

mod device;
mod values;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::device::FIELD_METHODS;
use self::values::Axes;
pub use self::values::{
    CardId, FieldAction, FieldError, FieldEvent, FieldState, FieldTarget, Load, Loss, Offset,
    Scanned,
};
use crate::entity::{Access, Class, Slot};
use crate::physics::{Queues, narrowed};
use crate::refusal::refusal;
use crate::values::vector;
use crate::{Caller, EntityId, Event, Lifecycle, Refusal, Who, World};

const RANGE: f32 = 16.0;
/// A load that is already held is kept a little beyond the range.
const HOLD_RANGE: f32 = 17.5;
const CAPTURE_RADIUS: f32 = 1.5;
const SPEED: f32 = 10.0;
/// Keeps rounding from deciding a distance differently at different yaws.
const SLACK: f32 = 1e-4;

#[derive(Debug)]
pub(crate) struct Card {
    owner: Who,
    computer: Slot,
    powered: bool,
    pub load: Option<Slot>,
    goal: Option<Vec3>,
    /// It is among the `moving`.
    queued: bool,
    events: VecDeque<FieldEvent>,
}

pub(crate) struct Cards {
    issued: u64,
    pub all: BTreeMap<CardId, Card>,
    counts: BTreeMap<Who, u32>,
    holding: BTreeSet<CardId>,
    moving: Queues<CardId>,
    by_computer: FxHashMap<Slot, CardId>,
    pub by_load: FxHashMap<Slot, CardId>,
    /// Computers that were holding something when they were saved.
    pub interrupted: FxHashSet<Slot>,
}

impl Cards {
    pub fn new(mods: usize) -> Self {
        let (all, counts, holding, by_computer, by_load, interrupted) = Default::default();
        let moving = Queues::new(mods);
        Self { issued: 0, all, counts, holding, moving, by_computer, by_load, interrupted }
    }

    fn head_for(&mut self, id: CardId, goal: Vec3) {
        let Some(card) = self.all.get_mut(&id) else { return };
        card.goal = Some(goal);
        if !std::mem::replace(&mut card.queued, true) {
            self.moving.push(card.owner.as_mod(), id);
        }
    }

    pub fn is_holding_from(&self, computer: Slot) -> bool {
        self.by_computer.get(&computer).is_some_and(|card| self.holding.contains(card))
    }
}

impl World {
    /// Puts a card on an entity that the caller may write and that has none.
    pub fn mount_card(&mut self, caller: Caller, computer: EntityId) -> Result<CardId, Refusal> {
        self.work.add(400);
        self.reach(caller, computer, Access::Write)?;
        if self.card_on(computer).is_some() {
            return Err(refusal!(Impossible, "that computer already has a card; drop it first"));
        }
        let (owner, limit) = (caller.who, self.limits.cards_per_mod);
        let count = self.cards.counts.entry(owner).or_default();
        if *count >= limit {
            return Err(Refusal::quota(self.name_of(owner), "cards", limit));
        }
        *count += 1;
        self.cards.issued += 1;
        let (id, computer) = (CardId(self.cards.issued), computer.slot);
        let card = Card {
            owner,
            computer,
            powered: true,
            load: None,
            goal: None,
            queued: false,
            events: VecDeque::new(),
        };
        self.cards.all.insert(id, card);
        self.cards.by_computer.insert(computer, id);
        if self.cards.interrupted.remove(&computer) {
            self.note_change(computer);
            self.post(id, FieldEvent::Lost(Loss::Interrupted));
        }
        Ok(id)
    }

    /// The card on a computer, and whose it is.
    pub fn card_on(&self, computer: EntityId) -> Option<(CardId, Who)> {
        let id = *self.cards.by_computer.get(&computer.slot)?;
        Some((id, self.cards.all[&id].owner))
    }

    /// Removes a card, which silently lets go.
    pub fn drop_card(&mut self, id: CardId) {
        self.let_go(id);
        if let Some(card) = self.cards.all.remove(&id) {
            self.cards.by_computer.remove(&card.computer);
            self.cards.counts.entry(card.owner).and_modify(|count| *count -= 1);
        }
    }

    pub(crate) fn drop_cards_of(&mut self, owner: Who) {
        let owned = self.cards.all.iter().filter(|(_, card)| card.owner == owner);
        for id in owned.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.drop_card(id);
        }
    }

    /// A card whose computer still exists, and that computer's axes.
    fn card(&self, id: CardId) -> Result<(&Card, Axes), FieldError> {
        self.work.add(120);
        let card = self.cards.all.get(&id);
        let found = card.and_then(|card| Some((card, Axes::of(self.entities.get(card.computer)?))));
        found.ok_or_else(|| refusal!(Gone, "the card's computer is gone; mount a new card").into())
    }

    /// Creatures, players and items in range, but not its own robot: nearest first, ties by age.
    pub fn field_scan(&self, id: CardId, range: Option<f32>) -> Result<Vec<Scanned>, FieldError> {
        let (card, axes) = self.card(id)?;
        let near = self.beings_near(axes.origin, narrowed(range, RANGE)?, Some(card.computer));
        self.work.add(100 * near.len());
        let scanned = |(distance, slot)| {
            let Load { name, at } = self.as_load(slot, &axes);
            Scanned { id: self.entities[slot].key, name, at, distance }
        };
        Ok(near.into_iter().map(scanned).collect())
    }

    fn as_load(&self, slot: Slot, axes: &Axes) -> Load {
        let entity = &self.entities[slot];
        Load { name: self.public_name(entity).clone(), at: axes.locate(entity.position()) }
    }

    /// Takes hold of something, and answers its name.
    pub fn field_capture(
        &mut self,
        id: CardId,
        target: FieldTarget,
    ) -> Result<Arc<str>, FieldError> {
        let (card, axes) = self.card(id)?;
        if card.load.is_some() {
            return Err(FieldError::AlreadyHolding);
        }
        if !card.powered {
            return Err(refusal!(Impossible, "no power; switch the card on first").into());
        }
        let (slot, owner) = (self.find_load(card, &axes, target)?, card.owner);
        if beyond(RANGE, &axes, self.entities[slot].position()) {
            return Err(FieldError::TooFar);
        }
        if self.entities[slot].held {
            return Err(FieldError::HeldElsewhere);
        }
        self.reach(Caller { who: owner, standing: None }, slot.into(), Access::Hold)?;
        self.cards.all.entry(id).and_modify(|card| card.load = Some(slot));
        self.cards.holding.insert(id);
        self.note_change(self.cards.all[&id].computer);
        self.cards.by_load.insert(slot, id);
        self.entities[slot].held = true;
        self.mark_changed(slot);
        self.announce(slot, Lifecycle::Held, Some(owner));
        Ok(self.public_name(&self.entities[slot]).clone())
    }

    fn find_load(&self, card: &Card, axes: &Axes, target: FieldTarget) -> Result<Slot, FieldError> {
        match target {
            FieldTarget::Robot if self.entities[card.computer].class().is_mobile() => {
                Ok(card.computer)
            }
            FieldTarget::Robot => Err(FieldError::NoRobot),
            FieldTarget::Id(key) if key == self.entities[card.computer].key => {
                self.find_load(card, axes, FieldTarget::Robot)
            }
            FieldTarget::Id(key) => {
                let loose = |&slot: &Slot| {
                    self.entities[slot].class() != Class::Prop
                        && self.entities[slot].carried_by.is_none()
                };
                self.by_key.get(&key).copied().filter(loose).ok_or(FieldError::UnknownId)
            }
            FieldTarget::Point(offset) => {
                let point = axes.origin + axes.to_world(offset)?;
                if beyond(RANGE + CAPTURE_RADIUS, axes, point) {
                    return Err(FieldError::TooFar);
                }
                match self.beings_near(point, CAPTURE_RADIUS, Some(card.computer)).first() {
                    Some(&(_, nearest)) => Ok(nearest),
                    None if beyond(RANGE, axes, point) => Err(FieldError::TooFar),
                    None => Err(FieldError::NothingThere),
                }
            }
        }
    }

    /// Starts to carry the load by an offset, stopping any move under way.
    pub fn field_move(&mut self, id: CardId, by: Offset) -> Result<(), FieldError> {
        let (card, axes) = self.card(id)?;
        let load = card.load.ok_or(FieldError::HoldingNothing)?;
        let goal = self.entities[load].position() + axes.to_world(by)?;
        if load != card.computer && beyond(RANGE, &axes, goal) {
            return Err(FieldError::TooFar);
        }
        vector("the end of a move", goal)?;
        let cap = self.limits.field_events;
        if card.events.len() + usize::from(card.goal.is_some()) >= cap as usize {
            return Err(refusal!(
                Overloaded,
                "the card's queue of {cap} events is full; pull some first"
            )
            .into());
        }
        self.end_move(id, FieldEvent::Stopped);
        self.cards.head_for(id, goal);
        Ok(())
    }

    /// The load falls from rest.
    pub fn field_release(&mut self, id: CardId) {
        self.end_move(id, FieldEvent::Stopped);
        self.let_go(id);
    }

    pub fn field_get(&self, id: CardId) -> FieldState {
        match self.card(id) {
            Ok((&Card { load: Some(load), goal, .. }, axes)) => {
                let state = if goal.is_some() { FieldState::Moving } else { FieldState::Holding };
                state(self.as_load(load, &axes))
            }
            _ => FieldState::Idle,
        }
    }

    /// Answers with the name after a capture.
    pub fn field_set(
        &mut self,
        id: CardId,
        action: FieldAction,
    ) -> Result<Option<Arc<str>>, FieldError> {
        match action {
            FieldAction::Capture(target) => return self.field_capture(id, target).map(Some),
            FieldAction::Move(by) => self.field_move(id, by)?,
            FieldAction::Release => self.field_release(id),
        }
        Ok(None)
    }

    /// The oldest event not yet pulled.
    pub fn field_pull(&mut self, id: CardId) -> Option<FieldEvent> {
        self.cards.all.get_mut(&id)?.events.pop_front()
    }

    pub fn field_set_power(&mut self, id: CardId, on: bool) {
        self.cards.all.entry(id).and_modify(|card| card.powered = on);
        if !on {
            self.lose(id, Loss::NoPower);
        }
    }

    /// A move is let in only while there is room for its end, so only other events can be dropped.
    fn post(&mut self, id: CardId, event: FieldEvent) {
        let card = self.cards.all.get_mut(&id);
        if let Some(card) =
            card.filter(|card| card.events.len() < self.limits.field_events as usize)
        {
            card.events.push_back(event);
            self.events.push(Event::CardReady { to: card.owner, card: id });
        }
    }

    fn end_move(&mut self, id: CardId, end: FieldEvent) {
        if self.cards.all.get_mut(&id).and_then(|card| card.goal.take()).is_some() {
            self.post(id, end);
        }
    }

    fn let_go(&mut self, id: CardId) -> bool {
        let Some(card) = self.cards.all.get_mut(&id) else { return false };
        let Some(load) = card.load.take() else { return false };
        let (owner, computer) = (card.owner, card.computer);
        card.goal = None;
        self.note_change(computer);
        self.work.add(300);
        self.cards.holding.remove(&id);
        self.cards.by_load.remove(&load);
        self.entities[load].held = false;
        self.teleported(load);
        self.announce(load, Lifecycle::LetGo, Some(owner));
        true
    }

    fn lose(&mut self, id: CardId, why: Loss) {
        if self.let_go(id) {
            self.post(id, FieldEvent::Lost(why));
        }
    }

    /// An entity is about to go. The card on it stays its mod's to drop, but does nothing more.
    pub(crate) fn leave_fields(&mut self, slot: Slot) {
        self.cards.interrupted.remove(&slot);
        if let Some(card) = self.cards.by_computer.remove(&slot) {
            self.let_go(card);
            if self.cards.all[&card].owner == Who::Operator {
                self.drop_card(card);
            }
        }
        if let Some(&card) = self.cards.by_load.get(&slot) {
            self.lose(card, Loss::Gone);
        }
    }

    pub(crate) fn step_fields(&mut self) {
        for id in self.cards.holding.iter().copied().collect::<Vec<_>>() {
            let Card { computer, load: Some(load), .. } = self.cards.all[&id] else {
                continue;
            };
            let apart = self.entities[load].position().distance(self.entities[computer].position());
            if apart > HOLD_RANGE {
                self.lose(id, Loss::OutOfRange);
            }
        }
        self.serve(|world| &mut world.cards.moving, Self::step_move);
    }

    fn step_move(&mut self, id: CardId) {
        let Some(card) = self.cards.all.get_mut(&id) else { return };
        card.queued = false;
        let Some((load, goal)) = card.load.zip(card.goal) else { return };
        self.work.add(150);
        match self.carry(load, goal) {
            Some(end) => self.end_move(id, end),
            None => self.cards.head_for(id, goal),
        }
    }

    /// One tick of a move, and its end if this is it.
    fn carry(&mut self, load: Slot, goal: Vec3) -> Option<FieldEvent> {
        let (from, step) = (self.entities[load].position(), SPEED * self.dt());
        let arrives = from.distance(goal) <= step * 1.01;
        let delta = if arrives { goal - from } else { (goal - from).normalize() * step };
        let travel = Aabb::new(delta.min(Vec3::ZERO), delta.max(Vec3::ZERO));
        let placed = self.entities[load].placed();
        let hit = placed.and_then(|placed| self.surroundings(placed, travel).sweep(from, delta));
        // Being set down exactly on a surface is an arrival.
        let hit = hit.map(|hit| (from + delta * hit.fraction, hit.entity));
        let (to, end) = match hit {
            Some((stop, _)) if stop.distance(goal) < 0.005 => (stop, Some(FieldEvent::Arrived)),
            Some((stop, solid)) => {
                let name = solid.map_or("the map", |solid| &self.entities[solid].prototype.name);
                (stop, Some(FieldEvent::Blocked(format!("{name} is in the way"))))
            }
            None if arrives => (goal, Some(FieldEvent::Arrived)),
            None => (from + delta, None),
        };
        self.entities[load].node.transform.translation = to;
        self.moved(load);
        end
    }
}

fn beyond(range: f32, axes: &Axes, point: Vec3) -> bool {
    point.distance(axes.origin) > range + SLACK
}
