//! Moving a player at a stroke.

use glam::Vec3;

use super::World;
use crate::guards::Pending;
use crate::model::Slot;
use crate::{Asker, Attempt, Guarded, ModId, Refusal, SessionId, Ticket, values};

impl World {
    /// Moves a player to a point, from which the next step takes them to the nearest free spot. With
    /// a ticket it waits for other mods' guards. It is for the world's owner to say whether the mod may.
    pub fn teleport(
        &mut self,
        by: ModId,
        player: SessionId,
        to: Vec3,
    ) -> Result<Option<Ticket>, Refusal> {
        self.cx.work.add(2000);
        let (body, to) = (self.body_of(player)?.slot, values::vector("a destination", to)?);
        let attempt =
            Attempt::new(Guarded::Teleport, self.involved_player(player)?, Asker::Mod(by));
        let attempt = Attempt { point: Some(to), ..attempt };
        let mut met = self.guards.registry.met(&attempt.what, attempt.places());
        // The mod waits for the answer, so it could give none.
        met.retain(|guard| guard.of != by);
        if met.is_empty() {
            self.jump_to(body, to);
            return Ok(None);
        }
        Ok(Some(self.guards.open(&mut self.cx, met, attempt, Pending::Teleport)))
    }

    /// How often a player has been teleported. A client that sees it change should not smooth the move.
    pub fn teleports_of(&self, player: SessionId) -> u32 {
        self.players.teleports(player)
    }

    pub(super) fn jump_to(&mut self, body: Slot, to: Vec3) {
        self.entities[body].player.into_iter().for_each(|it| self.players.count_teleport(it));
        self.cards_mut().take_away(body);
        self.actions_mut().cancel_walk(body);
        self.units.give_up_orders(&mut self.cx, body);
        let yaw = self.entities[body].yaw();
        self.physics_mut().set_forced(body, true);
        self.physics_mut().put_at(body, to, yaw);
    }
}
