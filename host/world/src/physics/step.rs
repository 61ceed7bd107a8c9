//! The physics' two phases of a step: movers walk and fall, and then what moved is looked at again.

use glam::{Quat, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

use super::grid::{self, SEARCH_CAP};
use super::walk::Stride;
use super::{PhysicsMut, Stance};
use crate::WORLD_EXTENT;
use crate::model::Slot;
use crate::values::{flat, yaw_toward};

/// The most that a mobile walks in one tick, which bounds the area that it searches.
const LONGEST_STRIDE: f32 = 16.0;

impl PhysicsMut<'_> {
    pub fn step_motion(&mut self) {
        self.physics.pile_costs.reset();
        let mut round = self.physics.awake.begin_round(self.cx);
        while let Some(slot) = self.physics.awake.next(&mut round, self.cx) {
            self.step_mover(slot);
        }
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

    fn step_mover(&mut self, slot: Slot) {
        let dt = self.cx.dt();
        let Some(entity) = self.entities.get(slot) else { return };
        let (from, motion) = (entity.position(), &mut self.physics.motions[slot]);
        motion.awake = false;
        let steered = motion.steering != Vec2::ZERO;
        let planned = motion.next.take().unwrap_or(flat(from));
        if entity.held || entity.carried_by.is_some() {
            return;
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
        let known = motion.clearance;
        // Turning only for a real change spares the trigonometry on a straight walk.
        let facing = flat(rotation * Vec3::NEG_Z);
        let turns = heading.length_squared() > 1e-8 && facing.dot(heading.normalize()) < 0.999_999;
        if turns {
            self.entities.set_rotation(slot, Quat::from_rotation_y(yaw_toward(heading)));
        }
        let Some(placed) = self.entities[slot].placed() else { return };
        self.cx.work.add(80);
        let surroundings = self.physics.surroundings_beyond(
            self.cx,
            self.entities,
            known,
            placed,
            stride.travel(),
        );
        let (at, mut stance) = surroundings.walk(stride);
        let clearance = match surroundings.searched_in_vain {
            Some(area) => self.physics.clearance_around(&area, &self.cx.work),
            None => known,
        };
        drop(surroundings);
        let at = if at.is_finite() { at } else { from };
        let at = at.clamp(Vec3::splat(-WORLD_EXTENT), Vec3::splat(WORLD_EXTENT));
        if at.y == -WORLD_EXTENT {
            stance = Stance { floor: Some(at.y), rise: 0.0 };
        }
        self.entities.set_position(slot, at);
        let motion = &mut self.physics.motions[slot];
        (motion.stance, motion.clearance) = (stance, clearance);
        if at != from || turns {
            self.moved(slot);
        }
        if steered || stance.floor.is_none() {
            self.wake(slot);
        } else {
            self.physics.motions[slot].is_forced = false;
        }
    }
}
