//! One tick of walking and falling: slide along walls, step up and down, land.

use glam::{Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

use super::surroundings::{Hit, SKIN, Surroundings, WALKABLE};
use crate::model::Slot;
use crate::values::{flat, on_level};

const GRAVITY: f32 = 9.81;
const TERMINAL_SPEED: f32 = 55.0;
const MAX_SLIDES: usize = 3;
/// The shortest and longest pace. A stride is taken in paces, so that it follows the ground.
const PACE: (f32, f32) = (0.05, 0.25);
/// How far past the edge of a step is far enough to stand on it.
const TOEHOLD: f32 = 0.02;

/// What a thing's legs remember between ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stance {
    /// The height of what it stands on; `None` in the air.
    pub floor: Option<f32>,
    /// Metres a second, upward.
    pub rise: f32,
    /// The solid thing that it stands on or has jumped from.
    pub on: Option<Slot>,
}

impl Stance {
    pub(super) fn standing(floor: f32, on: Option<Slot>) -> Self {
        Self { floor: Some(floor), rise: 0.0, on }
    }
}

/// How a stride came out.
pub(super) enum Walked {
    To(Vec3, Stance),
    /// It began inside something, and a few pushes took it here, if anywhere.
    Inside(Option<Vec3>),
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
        self.step_up.max(1.25 * PACE.0) + 4.0 * SKIN
    }

    /// Enough that the steepest slope rises by less than a step in each.
    fn paces(&self) -> u32 {
        let pace = (0.8 * self.step_up).clamp(PACE.0, PACE.1);
        (self.to.distance(flat(self.from)) / pace) as u32 + 1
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

/// Where a slide was first stopped from going straight on, and by what.
#[derive(Clone, Copy)]
struct Stop {
    at: Vec3,
    hit: Hit,
}

impl Surroundings<'_> {
    pub(super) fn walk(&self, stride: Stride) -> Walked {
        let level = on_level(stride.to, stride.from.y);
        let above_ground = !self.flat_ground || level.y + self.extent.mins.y >= 0.0;
        if stride.stance.rise == 0.0
            && above_ground
            && self.is_open(level)
            && let Some(stance) = self.stance_at(level)
        {
            return Walked::To(level, stance);
        }
        let start = match self.freed(stride.from) {
            Some(start) if start.distance_squared(stride.from) <= 4.0 * SKIN * SKIN => start,
            pushed => return Walked::Inside(pushed.map(|at| self.above_ground(at))),
        };
        let (mut at, mut stance) = (start, stride.stance);
        let (paces, origin, mut planned) = (stride.paces(), flat(stride.from), flat(start));
        for pace in 1..=paces {
            let share = pace as f32 / paces as f32;
            let next =
                if pace == paces { stride.to } else { origin + (stride.to - origin) * share };
            // Once a wall has turned it aside, it goes on from there.
            let (before, to) = (flat(at), next + (flat(at) - planned));
            (at, stance) = self.pace(at, to, stance, &stride);
            planned = next;
            if flat(at) == before && before != to {
                break;
            }
        }
        if stride.stance.floor.is_none() {
            (at, stance) = self.fall(at, &stride);
        }
        Walked::To(self.above_ground(at), stance)
    }

    /// How it stands where it was pushed to. A lift that rises into it must gain it as a rider.
    pub(super) fn stance_after_push(&self, at: Vec3, stride: &Stride) -> Stance {
        let settled = self.settle(at, 2.0 * SKIN, f32::MIN, stride);
        settled.map(|(_, stance)| stance).filter(|it| it.on.is_some()).unwrap_or_default()
    }

    fn above_ground(&self, at: Vec3) -> Vec3 {
        let resting = -self.extent.mins.y;
        if self.flat_ground && at.y < resting + SKIN / 4.0 { at.with_y(resting) } else { at }
    }

    /// Goes toward `to`, over a step if that gets farther, and keeps to the ground if it is walking.
    fn pace(&self, from: Vec3, to: Vec2, stance: Stance, stride: &Stride) -> (Vec3, Stance) {
        let (low, stop) = self.slide(from, to);
        if stride.stance.floor.is_none() {
            return (low, stance);
        }
        let step = |(floor, stop)| self.step(from, to, floor, (low, stop), stride);
        let held_edge = stance.floor.map_or(f32::MIN, |floor| floor + TOEHOLD);
        (stance.floor.zip(stop).and_then(step))
            .or_else(|| self.settle(low, stride.step_down(), held_edge, stride))
            .unwrap_or((low, Stance::default()))
    }

    /// Steps from `floor` over what stopped a slide, if that gets nearer to `to` than `low` is.
    fn step(
        &self,
        from: Vec3,
        to: Vec2,
        floor: f32,
        (low, stop): (Vec3, Stop),
        stride: &Stride,
    ) -> Option<(Vec3, Stance)> {
        let feet = from.y + self.extent.mins.y;
        let (mut floor, mut lift) = (floor.max(feet), stride.step_up + 2.0 * SKIN);
        // A round foot meets a step at the top of a ramp while it is still well down the ramp.
        if floor > feet + 2.0 * SKIN
            && let Some(foot) = self.foot_of(&stop.hit, feet)
        {
            (floor, lift) = (floor.max(foot), lift + (foot - feet).max(0.0));
        }
        let raised = self.raised(&stop, lift);
        let left = |at: Vec3| flat(at).distance(to);
        // The ground may rise beyond the step, so that only the nearest of it is low enough.
        let just_past = flat(stop.at) + (to - flat(stop.at)).clamp_length_max(TOEHOLD);
        for goal in [to, just_past] {
            let (high, _) = self.slide(raised, goal);
            if left(high) >= left(low) - 1e-4 && (flat(high) != to || flat(low) == to) {
                break;
            }
            let highest = floor + stride.step_up + SKIN;
            let depth = raised.y - stop.at.y + stride.step_down();
            let landed = self.settle(high, depth, highest, stride);
            if landed.is_some_and(|(_, stance)| stance.floor <= Some(highest)) {
                return landed;
            }
        }
        None
    }

    /// As near to `lift` above where it stopped as it can get.
    fn raised(&self, stop: &Stop, lift: f32) -> Vec3 {
        let toward = |from: Vec3, delta: Vec3| {
            self.sweep(from, delta).map(|hit| from + delta * hit.fraction)
        };
        let up = Vec3::Y * lift;
        if self.sweep(stop.at, up).is_none() {
            return stop.at + up;
        }
        // A shape that is widest at its foot grazes the edge of the step, unless it backs off.
        let Hit { normal, point, .. } = stop.hit;
        let edge = point.y - stop.at.y - self.extent.mins.y;
        let undercut = if normal.y < -0.05 && edge < lift { edge } else { 0.0 };
        let back = normal.with_y(0.0).normalize_or_zero() * (3.0 * SKIN + undercut);
        let from = toward(stop.at, back).unwrap_or(stop.at + back);
        toward(from, up).unwrap_or(from + up)
    }

    /// The height at which ground that can be walked on runs into the wall that was hit.
    fn foot_of(&self, wall: &Hit, feet: f32) -> Option<f32> {
        let away = wall.normal.with_y(0.0).try_normalize()?;
        let depth = wall.point.y - feet;
        let [near, far] = [0.01, 0.1].map(|back| self.floor_below(wall.point + away * back, depth));
        let ((near, _), (far, _)) = (near?, far?);
        (near - far <= 0.1).then_some(near)
    }

    /// Goes toward `to`, up slopes and along walls.
    fn slide(&self, from: Vec3, to: Vec2) -> (Vec3, Option<Stop>) {
        let wanted = to - flat(from);
        let (mut at, mut goal, mut stop) = (from, on_level(to, from.y), None);
        for slide in 1..=MAX_SLIDES {
            let delta = goal - at;
            let Some(hit) = self.sweep(at, delta) else { return (goal, stop) };
            at += delta * hit.fraction;
            let rest = goal - at;
            let climbs = hit.normal.y >= WALKABLE;
            // Ground that bends more often than it can slide is stepped over.
            if !climbs || slide == MAX_SLIDES {
                stop = stop.or(Some(Stop { at, hit }));
            }
            if climbs {
                // A little over the slope, or rounding would have it meet the same one again.
                goal.y += (SKIN / 2.0 - rest.dot(hit.normal)) / hit.normal.y;
                continue;
            }
            let wall = hit.normal.with_y(0.0).normalize_or_zero();
            let along = rest.with_y(0.0) - wall * rest.dot(wall);
            // In a corner, sliding on would lead back the way it came.
            if flat(along).dot(wanted) <= 1e-9 {
                break;
            }
            goal = at + along;
        }
        (at, stop)
    }

    /// Lowers it onto a floor at most `depth` below.
    fn settle(&self, from: Vec3, depth: f32, edge: f32, stride: &Stride) -> Option<(Vec3, Stance)> {
        let hit = self.sweep(from, Vec3::NEG_Y * depth)?;
        let at = from - Vec3::Y * depth * hit.fraction;
        Some((at, self.footing(at, &hit, edge, stride)?))
    }

    /// How it stands, if it can, having come down to `at` and met `hit`. An edge holds it
    /// up to a step above its feet, or up to the height `edge`.
    fn footing(&self, at: Vec3, hit: &Hit, edge: f32, stride: &Stride) -> Option<Stance> {
        let feet = at.y + self.extent.mins.y;
        // A round foot meets the edge of a step at a steep angle, so look at what lies just past it.
        let past_edge = hit.point - hit.normal.with_y(0.0).normalize_or_zero() * 0.01;
        let is_step = || {
            hit.normal.y > 0.05
                && hit.point.y <= edge.max(feet + stride.step_up + SKIN)
                && (hit.is_floor || self.floor_below(past_edge + Vec3::Y * 0.03, 0.06).is_some())
        };
        if hit.normal.y >= WALKABLE || is_step() {
            return Some(Stance::standing(hit.point.y, hit.entity));
        }
        self.stance_at(at)
    }

    fn fall(&self, from: Vec3, stride: &Stride) -> (Vec3, Stance) {
        let mut rise = stride.next_rise();
        let (mut at, mut delta) = (from, Vec3::Y * rise * stride.dt);
        for _ in 0..MAX_SLIDES {
            let Some(hit) = self.sweep(at, delta) else {
                return (at + delta, Stance { rise, ..stride.stance });
            };
            at += delta * hit.fraction;
            if rise <= 0.0
                && let Some(stance) = self.footing(at, &hit, f32::MIN, stride)
            {
                return (at, stance);
            }
            if hit.normal.y < -WALKABLE {
                rise = rise.min(0.0);
            }
            delta = (delta * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
        }
        // Wedged between steep faces, it can rest and jump as if on a floor.
        if rise < 0.0 && from.y - at.y < 1e-5 {
            return (at, Stance::standing(at.y + self.extent.mins.y, None));
        }
        (at, Stance { rise, ..stride.stance })
    }
}
