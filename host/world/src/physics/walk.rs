//! One tick of walking and falling: slide along walls, step up and down, land.

use glam::{Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

use super::surroundings::{Hit, SKIN, Surroundings, WALKABLE};
use crate::values::{flat, on_level};

const GRAVITY: f32 = 9.81;
const TERMINAL_SPEED: f32 = 55.0;
const MAX_SLIDES: usize = 3;

/// What a thing's legs remember between ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stance {
    /// The height of what it stands on; `None` in the air.
    pub floor: Option<f32>,
    /// Metres a second, upward.
    pub rise: f32,
}

/// What one thing tries to do in one tick.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub from: Vec3,
    pub to: Vec2,
    pub stance: Stance,
    pub step_up: f32,
    pub dt: f32,
}

impl Stride {
    fn next_rise(&self) -> f32 {
        (self.stance.rise - GRAVITY * self.dt).max(-TERMINAL_SPEED)
    }

    /// How far a walker follows the floor down before it counts as falling.
    fn step_down(&self) -> f32 {
        self.step_up + 4.0 * SKIN
    }

    /// Everywhere it could get to, relative to where it starts.
    pub fn travel(&self) -> Aabb {
        let length = (self.to - flat(self.from)).length();
        let drop =
            if self.stance.floor.is_some() { 0.0 } else { (self.next_rise() * self.dt).abs() };
        let across = length + drop;
        let half = Vec3::new(across, across + self.step_down(), across);
        Aabb::new(-half, half)
    }
}

impl Surroundings<'_> {
    /// Where the stride ends, and how the thing then stands.
    pub(super) fn walk(&self, stride: Stride) -> (Vec3, Stance) {
        let level = on_level(stride.to, stride.from.y);
        let feet = |at: Vec3| at.y + self.extent.mins.y;
        let above_ground = !self.flat_ground || feet(level) >= 0.0;
        if stride.stance.rise == 0.0 && above_ground && self.is_open_floor(level) {
            return (level, Stance { floor: Some(feet(level)), rise: 0.0 });
        }
        let start = self.freed(stride.from);
        if start.distance_squared(stride.from) > 4.0 * SKIN * SKIN {
            // It was inside something. What lies around its new place is not known until next tick.
            return (self.above_ground(start), Stance::default());
        }
        let at = self.cross(start, &stride);
        let (at, stance) = match stride.stance.floor {
            Some(_) => {
                self.settle(at, stride.step_down(), &stride).unwrap_or((at, Stance::default()))
            }
            None => self.fall(at, &stride),
        };
        (self.above_ground(at), stance)
    }

    fn above_ground(&self, at: Vec3) -> Vec3 {
        let resting = -self.extent.mins.y;
        if self.flat_ground && at.y < resting + SKIN / 4.0 { at.with_y(resting) } else { at }
    }

    /// The level part of a stride, over a step if that gets farther.
    fn cross(&self, from: Vec3, stride: &Stride) -> Vec3 {
        let (low, blocked) = self.slide(from, stride.to);
        let Some(floor) = stride.stance.floor.filter(|_| blocked) else { return low };
        let lift = stride.step_up + 2.0 * SKIN;
        let lift = lift * self.sweep(from, Vec3::Y * lift).map_or(1.0, |hit| hit.fraction);
        let (high, _) = self.slide(from + Vec3::Y * lift, stride.to);
        let left = |at: Vec3| flat(at).distance(stride.to);
        if left(high) >= left(low) - 1e-4 {
            return low;
        }
        let highest = floor.max(from.y + self.extent.mins.y) + stride.step_up + SKIN;
        match self.settle(high, lift + 2.0 * SKIN, stride) {
            Some((landed, Stance { floor: Some(floor), .. })) if floor <= highest => landed,
            _ => low,
        }
    }

    /// Goes toward `to`, up slopes and along walls. Also says whether it met a wall.
    fn slide(&self, from: Vec3, to: Vec2) -> (Vec3, bool) {
        let wanted = to - flat(from);
        let (mut at, mut goal, mut blocked) = (from, on_level(to, from.y), false);
        for _ in 0..MAX_SLIDES {
            let delta = goal - at;
            let Some(hit) = self.sweep(at, delta) else { return (goal, blocked) };
            at += delta * hit.fraction;
            let rest = goal - at;
            if hit.normal.y >= WALKABLE {
                goal.y -= rest.dot(hit.normal) / hit.normal.y;
                continue;
            }
            blocked = true;
            let wall = hit.normal.with_y(0.0).normalize_or_zero();
            let along = rest.with_y(0.0) - wall * rest.dot(wall);
            // In a corner, sliding on would lead back the way it came.
            if flat(along).dot(wanted) <= 1e-9 {
                break;
            }
            goal = at + along;
        }
        (at, blocked)
    }

    /// Lowers it onto a floor at most `depth` below.
    fn settle(&self, from: Vec3, depth: f32, stride: &Stride) -> Option<(Vec3, Stance)> {
        let hit = self.sweep(from, Vec3::NEG_Y * depth)?;
        let at = from - Vec3::Y * depth * hit.fraction;
        Some((at, Stance { floor: Some(self.footing(at, &hit, stride)?), rise: 0.0 }))
    }

    /// The height of what it can stand on, having come down to `at` and met `hit`.
    fn footing(&self, at: Vec3, hit: &Hit, stride: &Stride) -> Option<f32> {
        let feet = at.y + self.extent.mins.y;
        // A round foot meets the edge of a step at a steep angle, so look at what lies just past it.
        let past_edge = hit.point - hit.normal.with_y(0.0).normalize_or_zero() * 0.01;
        let is_step = || {
            hit.normal.y > 0.05
                && hit.point.y <= feet + stride.step_up + SKIN
                && self.floor_below(past_edge + Vec3::Y * 0.03, 0.06)
        };
        if hit.normal.y >= WALKABLE || is_step() {
            return Some(hit.point.y);
        }
        self.is_on_floor(at).then_some(feet)
    }

    fn fall(&self, from: Vec3, stride: &Stride) -> (Vec3, Stance) {
        let mut rise = stride.next_rise();
        let (mut at, mut delta) = (from, Vec3::Y * rise * stride.dt);
        for _ in 0..MAX_SLIDES {
            let Some(hit) = self.sweep(at, delta) else {
                return (at + delta, Stance { floor: None, rise });
            };
            at += delta * hit.fraction;
            if rise <= 0.0
                && let Some(floor) = self.footing(at, &hit, stride)
            {
                return (at, Stance { floor: Some(floor), rise: 0.0 });
            }
            if hit.normal.y < -WALKABLE {
                rise = rise.min(0.0);
            }
            delta = (delta * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
        }
        // Wedged between steep faces, it can rest and jump as if on a floor.
        let wedged = rise < 0.0 && from.y - at.y < 1e-5;
        let floor = wedged.then_some(at.y + self.extent.mins.y);
        (at, Stance { floor, rise: if wedged { 0.0 } else { rise } })
    }
}
