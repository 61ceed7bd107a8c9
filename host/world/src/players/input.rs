//! A player's direct controls: steering and the use key.

use glam::{Vec2, Vec3};

use crate::entity::Slot;
use crate::{EntityId, Event, Refusal, SessionId, World, values};

/// How far from the body's centre an aim ray may start.
const AIM_ORIGIN_SLACK: f32 = 2.0;

/// Why a use press did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UseMiss {
    #[error("you have no body")]
    NoBody,
    #[error("a field holds you")]
    Held,
    #[error("too soon after the last use")]
    TooSoon,
    #[error("the aim does not start at your body")]
    BadAim,
    #[error("nothing to use within reach")]
    NothingInReach,
}

impl World {
    /// Walks a player's body along `(x, z)` until told otherwise. A direction shorter than 1 is
    /// slower, a longer one is no faster, and zero stops. Steering overrides any other walking.
    pub fn steer(&mut self, session: SessionId, direction: Vec2) -> Result<(), Refusal> {
        let body = self.body_of(session)?.slot;
        let direction = values::ground_point("a direction", direction)?;
        self.entities[body].motion.steering = direction.clamp_length_max(1.0);
        if direction != Vec2::ZERO {
            self.cancel_walk(body);
        }
        self.wake(body);
        Ok(())
    }

    /// Presses the use key, aiming from the body's centre at a point.
    pub fn use_at(&mut self, session: SessionId, point: Vec3) -> Result<EntityId, UseMiss> {
        let body = self.body_of(session).map_err(|_| UseMiss::NoBody)?;
        let origin = self.entities[body.slot].position();
        self.use_ray(session, origin, point - origin)
    }

    /// Presses the use key along an aim ray. A hit raises [`Event::Interact`].
    pub fn use_ray(
        &mut self,
        session: SessionId,
        origin: Vec3,
        direction: Vec3,
    ) -> Result<EntityId, UseMiss> {
        let gap = self.ticks_in(self.limits.use_gap_ms);
        let participant = self.players.present.get_mut(&session).ok_or(UseMiss::NoBody)?;
        let body = participant.body.ok_or(UseMiss::NoBody)?;
        if self.entities[body].held {
            return Err(UseMiss::Held);
        }
        if participant.last_use.is_some_and(|last| self.tick < last + gap) {
            return Err(UseMiss::TooSoon);
        }
        participant.last_use = Some(self.tick);
        let player = participant.player.clone();
        let (target, point, distance) = self.aim(body, origin, direction)?;
        if let Some(to) = self.entities[target].prototype.declarer {
            let target = self.subject(target, to);
            self.events.push(Event::Interact { to, player, target, point, distance });
        }
        Ok(target.into())
    }

    /// The usable thing that a mobile's aim meets first, where, and how far from the mobile.
    fn aim(&self, user: Slot, origin: Vec3, direction: Vec3) -> Result<(Slot, Vec3, f32), UseMiss> {
        let (centre, reach) = (self.entities[user].position(), self.limits.use_reach);
        if !origin.is_finite() || origin.distance(centre) > AIM_ORIGIN_SLACK {
            return Err(UseMiss::BadAim);
        }
        let range = reach + AIM_ORIGIN_SLACK;
        let hit = self.cast(origin, direction, range, |slot, it| slot != user && it.stops_rays());
        hit.and_then(|hit| Some((hit.entity?.slot, hit.position, hit.position.distance(centre))))
            .filter(|&(target, _, distance)| {
                let target = &self.entities[target];
                target.prototype.interact && !target.held && distance <= reach + 1e-4
            })
            .ok_or(UseMiss::NothingInReach)
    }
}
