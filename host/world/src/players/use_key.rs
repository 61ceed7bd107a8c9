//! A player's use key.

use glam::Vec3;

use super::Players;
use crate::context::Context;
use crate::entities::Entities;
use crate::model::Slot;
use crate::physics::{Physics, Space};
use crate::{Event, Player, SessionId, UseMiss};

/// How far from the body's centre an aim ray may start.
const AIM_ORIGIN_SLACK: f32 = 2.0;

/// The usable thing that a mobile's aim meets first, where, and how far from the mobile.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub target: Slot,
    pub point: Vec3,
    distance: f32,
}

impl Players {
    /// Counts a press of the key, if the player may press it now.
    pub fn pace_use(
        &mut self,
        cx: &Context,
        entities: &Entities,
        session: SessionId,
    ) -> Result<Player, UseMiss> {
        let gap = cx.ticks_in(cx.limits.use_gap_ms);
        let participant = self.present.get_mut(&session).ok_or(UseMiss::NoBody)?;
        if entities[participant.body.ok_or(UseMiss::NoBody)?].held {
            return Err(UseMiss::Held);
        }
        if participant.last_use.is_some_and(|last| cx.tick < last + gap) {
            return Err(UseMiss::TooSoon);
        }
        participant.last_use = Some(cx.tick);
        Ok(participant.player.clone())
    }
}

impl Aim {
    /// Raises [`Event::Interact`]. `is_forced` says that a mod made the player press.
    pub fn press(self, cx: &mut Context, entities: &Entities, player: Player, is_forced: bool) {
        let Self { target, point, distance } = self;
        if let Some(to) = entities[target].prototype.declarer {
            let target = entities[target].subject(target, to);
            cx.raise_interaction(
                Event::Interact { to, player, target, point, distance },
                is_forced,
            );
        }
    }

    pub fn take(
        cx: &Context,
        entities: &Entities,
        physics: &Physics,
        user: Slot,
        origin: Vec3,
        direction: Vec3,
    ) -> Result<Self, UseMiss> {
        let (centre, reach) = (entities[user].position(), cx.limits.use_reach);
        if !origin.is_finite() || origin.distance(centre) > AIM_ORIGIN_SLACK {
            return Err(UseMiss::BadAim);
        }
        if origin != centre
            && !(Space { physics, cx, entities }).is_clear_between(centre, origin, user)
        {
            return Err(UseMiss::InTheWay);
        }
        let range = reach + AIM_ORIGIN_SLACK;
        let hit = physics.cast(cx, entities, origin, direction, range, |slot, it| {
            slot != user && it.stops_rays()
        });
        hit.and_then(|hit| Some((hit.entity?.slot, hit.position, hit.position.distance(centre))))
            .filter(|&(target, _, distance)| {
                let target = &entities[target];
                target.prototype.interact && !target.held && distance <= reach + 1e-4
            })
            .map(|(target, point, distance)| Self { target, point, distance })
            .ok_or(UseMiss::NothingInReach)
    }
}
