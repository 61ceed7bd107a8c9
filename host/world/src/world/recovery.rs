//! Players who fall off the map or are stuck return to a spawn point. Other things that fall go.

use super::World;
use crate::guards::Pending;
use crate::model::Slot;
use crate::{
    Asker, Attempt, Guarded, Recovery, RecoveryCause, Refusal, SessionId, UnstuckError, values,
};

#[derive(Default)]
pub(super) struct Recoveries {
    /// Those of this tick that have not been taken.
    recent: Vec<Recovery>,
    /// The tick of the last warning about a thing that fell.
    warned: Option<u64>,
}

impl Recoveries {
    pub fn clear(&mut self) {
        self.recent.clear();
    }
}

impl World {
    /// Names the height below which things have fallen off the map. Without this it is 50 m under
    /// the map's lowest point, and spares whatever has something solid beneath it.
    pub fn set_floor(&mut self, height: f32) -> Result<(), Refusal> {
        self.physics.set_floor(values::finite("the map's floor", height)?);
        Ok(())
    }

    /// Returns a player to a spawn point because they asked, at most once in each cooldown. To
    /// guards it is a teleport.
    pub fn unstuck(&mut self, session: SessionId) -> Result<(), UnstuckError> {
        self.loose_body(session)?;
        self.players.pace_unstuck(&self.cx, session)?;
        let actor = self.involved_player(session).map_err(|_| UnstuckError::NoBody)?;
        let attempt = Attempt::new(Guarded::Teleport, actor, Asker::Player(session));
        match self.guards.consult(&mut self.cx, attempt, Pending::Unstuck) {
            Some(_) => Ok(()),
            None => self.free(session),
        }
    }

    fn loose_body(&self, session: SessionId) -> Result<Slot, UnstuckError> {
        let body = self.players.body(session).ok().flatten().ok_or(UnstuckError::NoBody)?;
        if self.entities[body].held { Err(UnstuckError::Held) } else { Ok(body) }
    }

    pub(super) fn free(&mut self, session: SessionId) -> Result<(), UnstuckError> {
        self.loose_body(session).map(|body| self.recover(body, RecoveryCause::Unstuck))
    }

    /// Who was returned and what was removed in this tick, oldest first. The next tick forgets them.
    pub fn take_recoveries(&mut self) -> Vec<Recovery> {
        std::mem::take(&mut self.recoveries.recent)
    }

    pub(super) fn recover(&mut self, slot: Slot, cause: RecoveryCause) {
        let entity = &self.entities[slot];
        let recovery = Recovery {
            cause,
            key: entity.key,
            archetype: entity.prototype.name.clone(),
            session: entity.player,
            position: entity.position(),
            owner: entity.owner,
            declarer: entity.prototype.declarer,
        };
        if recovery.session.is_some() {
            // Or the same walk would take them off the same edge.
            self.actions_mut().cancel_walk(slot);
            self.units.give_up_orders(&mut self.cx, slot);
            let to = self.players.random_spawn_point();
            self.physics_mut().put_at(slot, to.position, to.yaw);
        } else {
            self.warn_of_fall(&recovery);
            self.remove(slot, None);
        }
        self.recoveries.recent.push(recovery);
    }

    fn warn_of_fall(&mut self, Recovery { archetype, position, owner, .. }: &Recovery) {
        let quiet = self.cx.ticks_in(10_000);
        if self.recoveries.warned.is_none_or(|last| self.cx.tick >= last + quiet) {
            self.recoveries.warned = Some(self.cx.tick);
            let text = format!(
                "a `{archetype}` fell below the map's floor at x = {:.1}, z = {:.1}, and was removed",
                position.x, position.z
            );
            self.cx.log(*owner, text);
        }
    }
}
