//! Going to a point on the ground, for orders and actions alike.

use glam::Vec2;

/// One tick's straight step toward a target. It lands exactly on a target that it would reach,
/// or that is within `snap`.
#[inline]
pub(crate) fn step_toward(from: Vec2, target: Vec2, step: f32, snap: f32) -> Vec2 {
    let (offset, distance) = (target - from, target.distance(from));
    // The slack keeps rounding from adding a tick to a journey of a whole number of steps.
    if distance <= (step * 1.001).max(snap) { target } else { from + offset * (step / distance) }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Journey {
    pub target: Vec2,
    /// How far it had to go when it last made progress.
    left: f32,
    fruitless_ticks: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Progress {
    UnderWay,
    Arrived,
    /// It has come no nearer for a second.
    Stuck,
}

impl Journey {
    pub fn to(target: Vec2) -> Self {
        Self { target, left: f32::INFINITY, fruitless_ticks: 0 }
    }

    /// Judges a tick in which it tried to move and ended up `at`.
    #[inline]
    pub fn review(&mut self, at: Vec2, speed: f32, tick_rate: u32) -> Progress {
        if at == self.target {
            return Progress::Arrived;
        }
        // Being thrown back starts the reckoning afresh; creeping along a wall does not.
        let left = at.distance(self.target);
        if self.left - left >= (speed / 4.0).min(0.01) || left - self.left > 0.5 {
            (self.left, self.fruitless_ticks) = (left, 0);
            return Progress::UnderWay;
        }
        self.fruitless_ticks += 1;
        if self.fruitless_ticks >= tick_rate { Progress::Stuck } else { Progress::UnderWay }
    }
}
