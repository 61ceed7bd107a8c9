//! Routes: walked by mobiles and units, or only asked for.

use super::World;
use crate::{
    ActionId, Caller, Destination, EntityId, LineError, ModId, Refusal, RouteRequest, RoutedAction,
    SessionId, Task, UnitId, Vec3, WalkerSize, values,
};

impl World {
    /// As [`World::enqueue`].
    pub fn enqueue_routed(
        &mut self,
        caller: Caller,
        mobile: EntityId,
        action: RoutedAction,
    ) -> Result<ActionId, Refusal> {
        self.enqueue_task(caller, mobile, (Task::Action(action.straight()), Some(action)))
    }

    /// As [`World::submit_action`].
    pub fn submit_routed(
        &mut self,
        session: SessionId,
        action: RoutedAction,
    ) -> Result<ActionId, LineError> {
        self.submit_task(session, (Task::Action(action.straight()), Some(action)))
    }

    /// As [`World::queue`], as the lines that would ask for them.
    pub fn queue_lines(&self, mobile: EntityId) -> impl Iterator<Item = String> {
        let tasks = self.actions.tasks(mobile.slot);
        tasks.map(|(task, routed)| routed.map_or_else(|| task.to_string(), RoutedAction::to_string))
    }

    /// As [`World::move_units`], round obstacles and each to a spot of its own near the destination. One
    /// that has no way there is reported as stuck.
    pub fn route_units(
        &mut self,
        of: ModId,
        units: impl IntoIterator<Item = UnitId>,
        to: Destination,
    ) -> Result<Vec<UnitId>, Refusal> {
        self.units.route_to(&self.cx, &self.entities, &mut self.routes, of, units, to)
    }

    /// Starts a search on a mod's share of later steps. `from` is on the floor, or above it.
    pub fn find_route(
        &mut self,
        of: ModId,
        from: Vec3,
        to: Destination,
        size: WalkerSize,
    ) -> Result<RouteRequest, Refusal> {
        self.cx.work.add(300);
        values::vector("a start", from)?;
        values::destination(to)?;
        values::magnitude("a radius", size.radius)?;
        values::magnitude("a height", size.height)?;
        Ok(self.routes.find(Some(of), from, to, size))
    }

    /// How many tiles of ground have been surveyed for routes, counting each time.
    pub fn tiles_surveyed(&self) -> u64 {
        self.routes.tiles_surveyed()
    }
}
