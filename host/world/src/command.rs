//! Click-to-move orders. Each mod has its own units and settings; the host moves them each tick.
//!
//! Invariant: a unit never passes its target, and ends exactly on it.

use std::collections::BTreeSet;

use glam::Vec2;
use rustc_hash::FxHashMap;
use slotmap::{Key as _, KeyData, SlotMap};
use smallvec::SmallVec;

use crate::entity::{Access, Class, Slot};
use crate::physics::{Journey, Progress, step_toward};
use crate::refusal::refusal;
use crate::values::{self, flat, on_level};
use crate::{Caller, EntityId, Event, ModId, Refusal, World};

/// Opaque, and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(pub u64);

slotmap::new_key_type! { pub(crate) struct UnitKey; }

impl From<UnitKey> for UnitId {
    fn from(key: UnitKey) -> Self {
        Self(key.data().as_ffi())
    }
}

pub(crate) struct Unit {
    owner: ModId,
    pub entity: Slot,
    pub speed: f32,
    /// Where its order is in its squad's list.
    order: Option<usize>,
}

pub(crate) struct Order {
    unit: UnitKey,
    pub journey: Journey,
    /// Whether the unit tried to move in this tick.
    stepped: bool,
}

/// One mod's share of the system.
pub(crate) struct Squad {
    pub orders: Vec<Order>,
    units: u32,
    threshold: f32,
    enabled: bool,
    /// The order that goes first, so that a squad over its share of the step takes turns.
    first: usize,
}

impl Default for Squad {
    fn default() -> Self {
        Self { orders: Vec::new(), units: 0, threshold: 0.05, enabled: true, first: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Units {
    pub all: SlotMap<UnitKey, Unit>,
    by_entity: FxHashMap<Slot, SmallVec<[UnitKey; 1]>>,
    /// The mods that have orders, and some whose last order has just ended.
    commanders: BTreeSet<ModId>,
}

impl World {
    fn unit_key(&self, of: ModId, unit: UnitId) -> Option<UnitKey> {
        self.work.add(25);
        let key = UnitKey::from(KeyData::from_ffi(unit.0));
        (self.units.all.get(key)?.owner == of && UnitId::from(key) == unit).then_some(key)
    }

    fn known_unit(&self, of: ModId, unit: UnitId) -> Result<UnitKey, Refusal> {
        let unknown =
            || refusal!(Gone, "unknown unit {}: it was unregistered or despawned", unit.0);
        self.unit_key(of, unit).ok_or_else(unknown)
    }

    /// Makes a unit of an entity that the mod may write at any time. Registering it again changes
    /// its speed and gives the same unit.
    pub fn register_unit(
        &mut self,
        of: ModId,
        entity: EntityId,
        speed: f32,
    ) -> Result<UnitId, Refusal> {
        self.work.add(150);
        self.reach(Caller::of(of), entity, Access::Write)?;
        values::magnitude("a speed", speed)?;
        if entity.part.is_some() {
            return Err(refusal!(Impossible, "a part cannot be a unit; register the whole entity"));
        }
        let mut known = self.units.by_entity.get(&entity.slot).into_iter().flatten().copied();
        if let Some(key) = known.find(|&key| self.units.all[key].owner == of) {
            self.units.all[key].speed = speed;
            return Ok(key.into());
        }
        let (state, limit) = (&mut self.mods[of], self.limits.units_per_mod);
        if state.squad.units >= limit {
            return Err(Refusal::quota(&state.info.name, "units", limit));
        }
        state.squad.units += 1;
        let key =
            self.units.all.insert(Unit { owner: of, entity: entity.slot, speed, order: None });
        self.units.by_entity.entry(entity.slot).or_default().push(key);
        Ok(key.into())
    }

    /// Cancels its order. An unknown unit is ignored.
    pub fn unregister_unit(&mut self, of: ModId, unit: UnitId) {
        if let Some(key) = self.unit_key(of, unit) {
            self.remove_unit(key);
        }
    }

    fn remove_unit(&mut self, key: UnitKey) {
        self.end_order(key);
        let Some(unit) = self.units.all.remove(key) else { return };
        self.mods[unit.owner].squad.units -= 1;
        let siblings = self.units.by_entity.entry(unit.entity).or_default();
        siblings.retain(|sibling| *sibling != key);
        if siblings.is_empty() {
            self.units.by_entity.remove(&unit.entity);
        }
    }

    pub(crate) fn unregister_entity(&mut self, slot: Slot) {
        for key in self.units.by_entity.remove(&slot).unwrap_or_default() {
            self.remove_unit(key);
        }
    }

    pub(crate) fn disband(&mut self, of: ModId) {
        let owned = self.units.all.iter().filter(|(_, unit)| unit.owner == of);
        for key in owned.map(|(key, _)| key).collect::<Vec<_>>() {
            self.remove_unit(key);
        }
        self.mods[of].squad = Squad::default();
    }

    pub fn unit_count(&self, of: ModId) -> u32 {
        self.mods[of].squad.units
    }

    pub fn unit_speed(&self, of: ModId, unit: UnitId) -> Result<f32, Refusal> {
        Ok(self.units.all[self.known_unit(of, unit)?].speed)
    }

    pub fn set_unit_speed(&mut self, of: ModId, unit: UnitId, speed: f32) -> Result<(), Refusal> {
        let key = self.known_unit(of, unit)?;
        self.units.all[key].speed = values::magnitude("a speed", speed)?;
        Ok(())
    }

    /// Replaces each unit's order with a move to `(x, z)`, and returns the units it does not know.
    pub fn move_units(
        &mut self,
        of: ModId,
        units: impl IntoIterator<Item = UnitId>,
        target: Vec2,
    ) -> Result<Vec<UnitId>, Refusal> {
        values::ground_point("a target", target)?;
        self.units.commanders.insert(of);
        let mut unknown = Vec::new();
        for unit in units {
            let Some(key) = self.unit_key(of, unit) else {
                unknown.push(unit);
                continue;
            };
            let order = Order { unit: key, journey: Journey::to(target), stepped: false };
            let orders = &mut self.mods[of].squad.orders;
            match self.units.all[key].order {
                Some(index) => orders[index] = order,
                None => {
                    self.units.all[key].order = Some(orders.len());
                    orders.push(order);
                }
            }
        }
        Ok(unknown)
    }

    /// The target of a unit's order, if it has one.
    pub fn unit_order(&self, of: ModId, unit: UnitId) -> Option<Vec2> {
        let index = self.units.all[self.unit_key(of, unit)?].order?;
        Some(self.mods[of].squad.orders[index].journey.target)
    }

    pub fn cancel_order(&mut self, of: ModId, unit: UnitId) {
        if let Some(key) = self.unit_key(of, unit) {
            self.end_order(key);
        }
    }

    pub fn cancel_all_orders(&mut self, of: ModId) {
        for order in self.mods[of].squad.orders.drain(..) {
            self.work.add(10);
            self.units.all[order.unit].order = None;
        }
    }

    fn end_order(&mut self, key: UnitKey) {
        let unit = &mut self.units.all[key];
        let Some(index) = unit.order.take() else { return };
        let orders = &mut self.mods[unit.owner].squad.orders;
        orders.swap_remove(index);
        if let Some(shifted) = orders.get(index) {
            self.units.all[shifted.unit].order = Some(index);
        }
    }

    pub fn arrive_threshold(&self, of: ModId) -> f32 {
        self.mods[of].squad.threshold
    }

    pub fn set_arrive_threshold(&mut self, of: ModId, metres: f32) -> Result<(), Refusal> {
        self.mods[of].squad.threshold = values::magnitude("the arrive threshold", metres)?;
        Ok(())
    }

    pub fn command_enabled(&self, of: ModId) -> bool {
        self.mods[of].squad.enabled
    }

    /// While disabled, a mod's units keep their orders but stand still.
    pub fn set_command_enabled(&mut self, of: ModId, enabled: bool) {
        self.mods[of].squad.enabled = enabled;
    }

    /// Moves each ordered unit that goes straight, and points each mobile one on its way.
    pub(crate) fn step_orders(&mut self) {
        let dt = self.dt();
        self.units.commanders.retain(|&of| !self.mods[of].squad.orders.is_empty());
        let share = self.work_share(self.units.commanders.len());
        for of in self.units.commanders.clone() {
            let Squad { threshold, enabled, first, ref orders, .. } = self.mods[of].squad;
            let (first, spent_at) = (first.min(orders.len()), self.work.total() + share);
            for index in (first..orders.len()).chain(0..first) {
                if self.work.total() >= spent_at {
                    self.mods[of].squad.first = index;
                    break;
                }
                self.work.add(20);
                let order = &self.mods[of].squad.orders[index];
                let Unit { entity: slot, speed, .. } = self.units.all[order.unit];
                let entity = &self.entities[slot];
                let free = !entity.held && entity.carried_by.is_none();
                let stepped = enabled
                    && speed > 0.0
                    && free
                    && self.may(Caller::of(of), entity, Access::Write);
                let (from, class) = (entity.position(), entity.class());
                let to = step_toward(flat(from), order.journey.target, speed * dt, threshold);
                self.mods[of].squad.orders[index].stepped = stepped;
                if stepped && class.is_mobile() {
                    self.walk_to(slot, to);
                } else if stepped {
                    self.entities[slot].node.transform.translation = on_level(to, from.y);
                    self.moved(slot);
                    if class == Class::Item {
                        self.wake(slot);
                    }
                }
            }
        }
    }

    /// Ends the orders of those that have arrived or are stuck.
    pub(crate) fn review_orders(&mut self) {
        let rate = self.settings.tick_rate;
        for to in self.units.commanders.clone() {
            let (mut arrived, mut stuck) = (Vec::new(), Vec::new());
            for order in self.mods[to].squad.orders.iter_mut().filter(|order| order.stepped) {
                order.stepped = false;
                let unit = &self.units.all[order.unit];
                let entity = &self.entities[unit.entity];
                match order.journey.review(flat(entity.position()), unit.speed, rate) {
                    Progress::Arrived => arrived.push(order.unit),
                    Progress::Stuck if entity.class().is_mobile() => stuck.push(order.unit),
                    Progress::Stuck | Progress::UnderWay => {}
                }
            }
            if !(arrived.is_empty() && stuck.is_empty()) {
                arrived.iter().chain(&stuck).for_each(|&key| self.end_order(key));
                let [arrived, stuck] =
                    [arrived, stuck].map(|keys| keys.into_iter().map(UnitId::from).collect());
                self.events.push(Event::OrdersEnded { to, arrived, stuck });
            }
        }
    }
}
