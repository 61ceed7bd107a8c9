//! The physics' two phases of a step: movers walk and fall, and then what moved is looked at again.

use glam::{Quat, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

use super::grid::{self, SEARCH_CAP};
use super::walk::{Stride, Walked};
use super::{PhysicsMut, Space};
use crate::model::Slot;
use crate::values::{flat, yaw_toward};
use crate::{RecoveryCause, WORLD_EXTENT};

/// The most that a mobile walks in one tick, which bounds the area that it searches.
const LONGEST_STRIDE: f32 = 16.0;
/// Estimated nanoseconds a tick for finding buried players a free spot. The rest of them wait.
const ESCAPE_ALLOWANCE: u64 = 2_000_000;

impl PhysicsMut<'_> {
    /// Returns those that have nowhere to be.
    pub fn step_motion(&mut self) -> Vec<(Slot, RecoveryCause)> {
        self.physics.pile_costs.reset();
        self.physics.spent_on_escapes = 0;
        let (mut round, mut lost) = (self.physics.awake.begin_round(self.cx), Vec::new());
        while let Some(slot) = self.physics.awake.next(&mut round, self.cx) {
            if let Some(cause) = self.step_mover(slot) {
                lost.push((slot, cause));
            }
        }
        lost
    }

    pub fn step_contacts(&mut self) {
        let mut round = self.physics.disturbed.begin_round(self.cx);
        while let Some((slot, before)) = self.physics.disturbed.next(&mut round, self.cx) {
            self.step_disturbed(slot, before);
        }
    }

    fn step_disturbed(&mut self, slot: Slot, before: Aabb) {
        let Some(entity) = self.entities.get(slot) else { return self.wake_around(&before) };
        let motion = &mut self.physics.motions[slot];
        motion.disturbed = false;
        let is_forced = std::mem::take(&mut motion.was_forced) && entity.player.is_some();
        let obstructs = entity.prototype.obstructs();
        let now = entity.placed().map(|placed| placed.bounds());
        if obstructs {
            self.wake_around(&before);
            now.iter().filter(|&now| *now != before).for_each(|now| self.wake_around(now));
        }
        if let Some(now) = now {
            self.update_contacts(slot, &now, is_forced);
        }
    }

    fn wake_around(&mut self, solid: &Aabb) {
        let (area, mut near) = (grid::widened(solid, 0.05), Vec::new());
        self.physics
            .movers
            .overlapping(&area, SEARCH_CAP, &self.cx.work, |entry| near.push(entry.slot));
        self.cx.work.add(20 * near.len());
        near.into_iter().for_each(|slot| self.wake(slot));
    }

    fn step_mover(&mut self, slot: Slot) -> Option<RecoveryCause> {
        let dt = self.cx.dt();
        let entity = self.entities.get(slot)?;
        let (from, motion) = (entity.position(), &mut self.physics.motions[slot]);
        motion.awake = false;
        let steered = motion.steering != Vec2::ZERO;
        let planned = motion.next.take().unwrap_or(flat(from));
        if entity.held || entity.carried_by.is_some() {
            return None;
        }
        motion.is_forced &= !steered;
        let mut to =
            if steered { flat(from) + motion.steering * entity.speed * dt } else { planned };
        let heading = to - flat(from);
        if heading.length_squared() > LONGEST_STRIDE * LONGEST_STRIDE {
            to = flat(from) + heading.clamp_length_max(LONGEST_STRIDE);
        }
        let stride =
            Stride { from, to, stance: motion.stance, step_up: self.cx.limits.step_up, dt };
        let rotation = entity.transform(None).rotation;
        // Turning only for a real change spares the trigonometry on a straight walk.
        let facing = flat(rotation * Vec3::NEG_Z);
        let turns = heading.length_squared() > 1e-8 && facing.dot(heading.normalize()) < 0.999_999;
        if turns {
            self.entities.set_rotation(slot, Quat::from_rotation_y(yaw_toward(heading)));
        }
        let mut walked = self.try_stride(slot, stride)?;
        if turns && matches!(walked, Walked::Inside(_)) {
            // There is no room to turn, so it goes as it faces.
            self.entities.set_rotation(slot, rotation);
            walked = self.try_stride(slot, stride)?;
        }
        let Walked::To(at, stance) = walked else { return self.escape(slot) };
        let at = if at.is_finite() { at } else { from };
        let at = at.clamp(Vec3::splat(-WORLD_EXTENT), Vec3::splat(WORLD_EXTENT));
        self.entities.set_position(slot, at);
        let motion = &mut self.physics.motions[slot];
        (motion.stance, motion.is_newly_placed) = (stance, false);
        if at != from || turns {
            self.moved(slot);
        }
        if let Some(solid) = stance.on {
            self.follow_platform(solid);
        }
        if steered || stance.floor.is_none() {
            self.wake(slot);
        } else {
            self.physics.motions[slot].is_forced = false;
        }
        let is_lost = self.physics.has_fallen_off(at, stance.floor.is_none(), &self.cx.work);
        is_lost.then_some(RecoveryCause::Fell)
    }

    /// `None` if it has no collider.
    #[inline(always)]
    fn try_stride(&mut self, slot: Slot, stride: Stride) -> Option<Walked> {
        let (placed, motion) = (self.entities[slot].placed()?, &self.physics.motions[slot]);
        let space = Space { physics: self.physics, cx: self.cx, entities: self.entities };
        self.cx.work.add(80);
        if motion.is_newly_placed && space.is_in_rock(placed) {
            return Some(Walked::Inside(None));
        }
        let (known, travel) = (motion.clearance, stride.travel());
        let surroundings =
            self.physics.surroundings_beyond(self.cx, self.entities, known, placed, travel);
        let walked = match surroundings.walk(stride) {
            Walked::Inside(Some(out)) if space.is_plain_way_out(placed, out) => {
                Walked::To(out, surroundings.stance_after_push(out, &stride))
            }
            walked => walked,
        };
        let searched = surroundings.searched_in_vain;
        drop(surroundings);
        if let Some(area) = searched {
            self.physics.motions[slot].clearance =
                self.physics.clearance_around(&area, &self.cx.work);
        }
        Some(walked)
    }

    /// Takes what is inside something solid to the nearest free spot. With none, a player is lost
    /// and anything else stays.
    #[cold]
    fn escape(&mut self, slot: Slot) -> Option<RecoveryCause> {
        let (entity, before) = (&self.entities[slot], self.cx.work.total());
        let is_player = entity.player.is_some();
        if is_player && self.physics.spent_on_escapes >= ESCAPE_ALLOWANCE {
            self.wake(slot);
            return None;
        }
        let space = Space { physics: self.physics, cx: self.cx, entities: self.entities };
        let spot = space.nearest_free_spot(entity.placed()?);
        self.physics.spent_on_escapes += u64::from(is_player) * (self.cx.work.total() - before);
        let Some(spot) = spot else { return is_player.then_some(RecoveryCause::Buried) };
        self.entities.set_position(slot, spot);
        self.teleported(slot);
        None
    }
}
