//! Keeping one client's states within its bytes a second.
//!
//! Movement is held to most of the budget by sending squares less often, far ones first. Descriptions
//! get the rest, and wait for it.

/// The part of the budget that movement may take.
const MOVEMENT_SHARE: f32 = 0.75;
/// An unspent budget is saved for this long, and a client starts with that much.
const SECONDS_SAVED: f32 = 4.0;
/// A square is sent at least once in this many frames, even if that breaks the budget.
const LONGEST_PERIOD: u64 = 32;
/// By [`Nearness`]: how many times all that is farther is slowed before it is.
const HEAD_STARTS: [u32; 3] = [4, 2, 0];

#[derive(Clone, Copy, PartialEq)]
pub enum Nearness {
    Near,
    Middle,
    Far,
}

impl Nearness {
    pub fn at(metres: f32) -> Self {
        match metres {
            ..8.0 => Self::Near,
            ..40.0 => Self::Middle,
            _ => Self::Far,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Allowance {
    pub bytes_per_second: f32,
    pub frames_per_second: f32,
}

pub struct Budget {
    allowance: Allowance,
    /// Negative after an overdraft.
    unspent: f32,
    /// How many times the farthest squares' rate has been halved.
    slowdown: u32,
}

impl Budget {
    pub fn new(allowance: Allowance) -> Self {
        Self { allowance, unspent: allowance.bytes_per_second * SECONDS_SAVED, slowdown: 0 }
    }

    /// Call it on each frame. `costs` is the usual size of one update of all the squares of each
    /// [`Nearness`], and `fixed` of what is sent on every frame.
    pub fn plan(&mut self, frame: u64, costs: [f32; 3], fixed: f32) {
        let Allowance { bytes_per_second, frames_per_second } = self.allowance;
        let per_frame = bytes_per_second / frames_per_second;
        let saved = bytes_per_second * SECONDS_SAVED;
        self.unspent = (self.unspent + per_frame).clamp(-saved, saved);

        let slowest = HEAD_STARTS[0] + LONGEST_PERIOD.ilog2();
        let fits = |&slowdown: &u32| {
            let each = costs.iter().zip(HEAD_STARTS);
            let movement: f32 =
                each.map(|(cost, start)| cost / period(slowdown, start) as f32).sum();
            movement + fixed <= per_frame * MOVEMENT_SHARE
        };
        let needed = (0..slowest).find(fits).unwrap_or(slowest);
        // Each change of rate costs bytes, so speeding up waits.
        if needed > self.slowdown || frame.is_multiple_of(LONGEST_PERIOD) {
            self.slowdown = needed;
        }
    }

    /// The frames from one update of such a square to the next: a power of two.
    pub fn period(&self, nearness: Nearness) -> u64 {
        period(self.slowdown, HEAD_STARTS[nearness as usize])
    }

    pub fn unspent(&self) -> usize {
        self.unspent as usize
    }

    pub fn spend(&mut self, bytes: usize) {
        self.unspent -= bytes as f32;
    }
}

fn period(slowdown: u32, head_start: u32) -> u64 {
    (1 << slowdown.saturating_sub(head_start)).min(LONGEST_PERIOD)
}
