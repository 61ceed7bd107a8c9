//! A player's use key.

use glam::Vec3;

use super::Players;
use crate::context::Context;
use crate::entities::Entities;
use crate::model::Slot;
use crate::physics::{Physics, Space};
use crate::{Event, SessionId, UseMiss};

/// How far from the body's centre an aim ray may start.
const AIM_ORIGIN_SLACK: f32 = 2.0;

/// One press of the key, and where it is aimed.
pub(crate) struct Press {
    pub session: SessionId,
    pub origin: Vec3,
    pub direction: Vec3,
    /// A mod made the player press it.
    pub is_forced: bool,
}

impl Players {
    /// A player's own press, aimed from their body's centre at a point.
    pub fn press_toward(
        &self,
        cx: &Context,
        entities: &Entities,
        session: SessionId,
        point: Vec3,
    ) -> Result<Press, UseMiss> {
        let body = self.require_body(cx, session).map_err(|_| UseMiss::NoBody)?;
        let origin = entities[body].position();
        Ok(Press { session, origin, direction: point - origin, is_forced: false })
    }

    /// A hit raises [`Event::Interact`].
    pub fn press_use(
        &mut self,
        cx: &mut Context,
        entities: &Entities,
        physics: &Physics,
        Press { session, origin, direction, is_forced }: Press,
    ) -> Result<Slot, UseMiss> {
        let gap = cx.ticks_in(cx.limits.use_gap_ms);
        let participant = self.present.get_mut(&session).ok_or(UseMiss::NoBody)?;
        let body = participant.body.ok_or(UseMiss::NoBody)?;
        if entities[body].held {
            return Err(UseMiss::Held);
        }
        if participant.last_use.is_some_and(|last| cx.tick < last + gap) {
            return Err(UseMiss::TooSoon);
        }
        participant.last_use = Some(cx.tick);
        let player = participant.player.clone();
        let (target, point, distance) = aim(cx, entities, physics, body, origin, direction)?;
        if let Some(to) = entities[target].prototype.declarer {
            let target = entities[target].subject(target, to);
            cx.raise_interaction(
                Event::Interact { to, player, target, point, distance },
                is_forced,
            );
        }
        Ok(target)
    }
}

/// The usable thing that a mobile's aim meets first, where, and how far from the mobile.
fn aim(
    cx: &Context,
    entities: &Entities,
    physics: &Physics,
    user: Slot,
    origin: Vec3,
    direction: Vec3,
) -> Result<(Slot, Vec3, f32), UseMiss> {
    let (centre, reach) = (entities[user].position(), cx.limits.use_reach);
    if !origin.is_finite() || origin.distance(centre) > AIM_ORIGIN_SLACK {
        return Err(UseMiss::BadAim);
    }
    if origin != centre && !(Space { physics, cx, entities }).is_clear_between(centre, origin, user)
    {
        return Err(UseMiss::InTheWay);
    }
    let range = reach + AIM_ORIGIN_SLACK;
    let hit = physics
        .cast(cx, entities, origin, direction, range, |slot, it| slot != user && it.stops_rays());
    hit.and_then(|hit| Some((hit.entity?.slot, hit.position, hit.position.distance(centre))))
        .filter(|&(target, _, distance)| {
            let target = &entities[target];
            target.prototype.interact && !target.held && distance <= reach + 1e-4
        })
        .ok_or(UseMiss::NothingInReach)
}
