//! Units and their orders.

use super::World;
use crate::{EntityId, ModId, Refusal, UnitId, Vec2};

impl World {
    /// Makes a unit of an entity that the mod may write at any time. Registering it again changes
    /// its speed and gives the same unit.
    pub fn register_unit(
        &mut self,
        of: ModId,
        entity: EntityId,
        speed: f32,
    ) -> Result<UnitId, Refusal> {
        self.units.register(&self.cx, &self.entities, of, entity, speed)
    }

    /// Cancels its order. An unknown unit is ignored.
    pub fn unregister_unit(&mut self, of: ModId, unit: UnitId) {
        self.units.unregister(&self.cx, of, unit);
    }

    pub fn unit_count(&self, of: ModId) -> u32 {
        self.units.count(of)
    }

    pub fn unit_speed(&self, of: ModId, unit: UnitId) -> Result<f32, Refusal> {
        self.units.speed(&self.cx, of, unit)
    }

    pub fn set_unit_speed(&mut self, of: ModId, unit: UnitId, speed: f32) -> Result<(), Refusal> {
        self.units.set_speed(&self.cx, of, unit, speed)
    }

    /// Replaces each unit's order with a move to `(x, z)`, and returns the units it does not know.
    pub fn move_units(
        &mut self,
        of: ModId,
        units: impl IntoIterator<Item = UnitId>,
        target: Vec2,
    ) -> Result<Vec<UnitId>, Refusal> {
        self.units.move_to(&self.cx, of, units, target)
    }

    /// The target of a unit's order, if it has one.
    pub fn unit_order(&self, of: ModId, unit: UnitId) -> Option<Vec2> {
        self.units.order(&self.cx, of, unit)
    }

    pub fn cancel_order(&mut self, of: ModId, unit: UnitId) {
        self.units.cancel_order(&self.cx, of, unit);
    }

    pub fn cancel_all_orders(&mut self, of: ModId) {
        self.units.cancel_all_orders(&self.cx, of);
    }

    pub fn arrive_threshold(&self, of: ModId) -> f32 {
        self.units.arrive_threshold(of)
    }

    pub fn set_arrive_threshold(&mut self, of: ModId, metres: f32) -> Result<(), Refusal> {
        self.units.set_arrive_threshold(of, metres)
    }

    pub fn command_enabled(&self, of: ModId) -> bool {
        self.units.is_enabled(of)
    }

    /// While disabled, a mod's units keep their orders but stand still.
    pub fn set_command_enabled(&mut self, of: ModId, enabled: bool) {
        self.units.set_enabled(of, enabled);
    }
}
