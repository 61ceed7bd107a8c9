//! Sharing out a tick's fuel, so that no half can stall the tick or starve another.
//!
//! The halves with work get equal shares, and what one leaves is shared again. A call that outlasts
//! its share is suspended until the next tick. Fuel spent past a share is owed out of later ones.
//!
//! Invariant: with the same cuts, the same halves run the same slices in the same order.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Session;
use crate::sandbox::{Fault, Instance, Progress, SLICE, Side};
use crate::state::HalfId;

/// A smaller share would go on resuming the half and get nothing done.
const LEAST_SHARE: u64 = 30_000;
/// Ticks for which a half with too many joins and leaves waiting may serve none. A healthy one can
/// be that long in one handler when a crowd arrives and every mod wants fuel.
const ARRIVALS_PATIENCE: u64 = 4;

/// A turn that live play ended for time, with fuel to spare. A replay ends it at the same slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub(crate) half: u32,
    /// The slices that the half had run on this tick.
    pub(crate) slices: u32,
}

pub(crate) enum Pacing {
    /// Fuel alone ends a turn.
    Fuel,
    /// The clock does too, because some instructions take far longer than their fuel says.
    Live {
        deadline: Instant,
    },
    Replay(Vec<Cut>),
}

/// An instance, and the scheduler's account of it.
pub(super) struct Runner {
    pub(super) instance: Instance,
    debt: u64,
    /// The tick that the next three fields are about.
    last_turn: u64,
    slices: u32,
    stop: Option<Stop>,
    /// It ran out of work at least once.
    drained: bool,
    arrivals_served: u64,
    /// Ticks in a row on which too many joins and leaves waited, and it served none.
    arrivals_stalled: u64,
}

/// Why a half with work and fuel is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Waiting,
    Cut,
}

impl Runner {
    pub(super) fn new(instance: Instance, now: u64) -> Self {
        Self {
            instance,
            debt: 0,
            last_turn: now,
            slices: 0,
            stop: None,
            drained: false,
            arrivals_served: 0,
            arrivals_stalled: 0,
        }
    }

    /// Starts a new tick's account. Ticks without a turn pay off debt as turns would have.
    fn catch_up(&mut self, now: u64, share: u64) {
        if self.last_turn != now {
            self.debt = self.debt.saturating_sub(share.saturating_mul(now - self.last_turn - 1));
            (self.last_turn, self.slices, self.stop, self.drained) = (now, 0, None, false);
        }
    }

    fn can_run(&self, now: u64) -> bool {
        self.last_turn != now
            || self.stop.is_none_or(|stop| stop == Stop::Waiting && self.instance.meter.woken())
    }
}

impl Session {
    pub(super) fn pool(&self, side: Side) -> u64 {
        let config = &self.content.config;
        let per_second = match side {
            Side::Server => config.limits.fuel_per_second,
            Side::Client => config.limits.client_fuel_per_second,
        };
        (per_second / u64::from(config.tick_rate)).max(LEAST_SHARE)
    }

    /// Gives every half with work its turn. A client's request and the server's answer, or a
    /// server's signal and the client's overlay, happen within one tick while there is fuel.
    pub(super) fn run_turns(&mut self) {
        let mut left = [Side::Server, Side::Client].map(|side| (side, self.pool(side)));
        loop {
            let mut ran = false;
            for (side, fuel) in &mut left {
                ran |= self.run_round(*side, fuel);
            }
            if !ran {
                break;
            }
        }
        self.judge_backlogs();
    }

    fn run_round(&mut self, side: Side, left: &mut u64) -> bool {
        if *left < LEAST_SHARE {
            return false;
        }
        let now = self.now;
        let mut round = Vec::new();
        let mut others_wait = false;
        let mut game = self.game.lock();
        game.rest_idle_halves();
        for &half in &game.awake {
            let (seat, runner) = (&game.seats[half], &self.runners[&half]);
            if seat.side() != side {
                others_wait = true;
            } else if runner.can_run(now) {
                round.push((runner.last_turn, seat.module, half));
            }
        }
        drop(game);
        let Some(share) = left.checked_div(round.len() as u64) else { return false };
        match share < LEAST_SHARE {
            // There is not enough for all, so those that have waited longest go first.
            true => round.sort_unstable(),
            false => round.sort_unstable_by_key(|&(_, module, half)| (module, half)),
        }
        let share = share.max(LEAST_SHARE);
        for (done, &(.., half)) in round.iter().enumerate() {
            if *left == 0 {
                break;
            }
            let time = self.time_for_turn(round.len() - done, others_wait && side == Side::Server);
            *left = left.saturating_sub(self.turn(half, share, time));
        }
        true
    }

    /// An equal part of the time that is left, less a third for client halves if they have work.
    pub(super) fn time_for_turn(&self, turns_left: usize, clients_wait: bool) -> Option<Duration> {
        let Pacing::Live { deadline } = self.pacing else { return None };
        let time = deadline.saturating_duration_since(Instant::now());
        Some(if clients_wait { time * 2 / 3 } else { time } / turns_left as u32)
    }

    /// Runs a half until it has used `share` or can do no more. Answers with the part that it used.
    pub(super) fn turn(&mut self, half: HalfId, share: u64, time: Option<Duration>) -> u64 {
        let nanoseconds = self.nanoseconds();
        // An earlier turn of this round can have ended the half.
        let Some(runner) = self.runners.get_mut(&half) else { return 0 };
        runner.catch_up(self.now, share);
        let repaid = runner.debt.min(share);
        runner.debt -= repaid;
        let allowance = share - repaid;
        let meter = runner.instance.meter.clone();
        meter.set_nanoseconds(nanoseconds);
        let before = meter.spent();
        let started = time.map(|time| (Instant::now(), time));

        // Every turn gets one slice, so that a busy machine alone starves no one.
        let mut outcome = Progress::Yielded;
        let mut cut = false;
        while matches!(outcome, Progress::Yielded) && meter.spent() - before < allowance && !cut {
            outcome = runner.instance.poll((allowance - (meter.spent() - before)).min(SLICE));
            runner.slices += 1;
            let here = Cut { half: half as u32, slices: runner.slices };
            cut = matches!(outcome, Progress::Yielded)
                && match (&self.pacing, started) {
                    (Pacing::Replay(cuts), _) => cuts.contains(&here),
                    (_, Some((at, time))) => at.elapsed() > time,
                    _ => false,
                };
            if cut {
                self.cuts.push(here);
            }
        }

        let mut game = self.game.lock();
        game.route_world_events();
        meter.charge(game.take_work());
        let seat = &game.seats[half];
        runner.drained |= !seat.has_work();
        let waits = matches!(outcome, Progress::Waiting) && seat.busy_since.is_some();
        runner.stop = if cut { Some(Stop::Cut) } else { waits.then_some(Stop::Waiting) };
        let used = meter.spent() - before;
        runner.debt += used.saturating_sub(allowance);
        let module = seat.module;
        drop(game);

        let spent_time = started.map_or(Duration::ZERO, |(at, _)| at.elapsed());
        self.slots[module.0 as usize].costs.add(self.now, used, spent_time);
        if let Progress::Failed(fault) = outcome {
            self.fail(half, fault);
        }
        (repaid + used).min(share)
    }

    /// Applies the caps and deadlines to the halves that still have work when the fuel is gone.
    fn judge_backlogs(&mut self) {
        let now = self.now;
        let mut faults = Vec::new();
        let mut game = self.game.lock();
        game.rest_idle_halves();
        for half in game.awake.clone() {
            let runner = self.runners.get_mut(&half).expect("every seat has a runner");
            let (seat, limits) = (&mut game.seats[half], &self.content.config.limits);
            let kept_up = runner.last_turn == now && runner.drained;
            let (waiting, served) = (seat.mailbox.arrivals(), seat.mailbox.arrivals_served);
            let progressed = served != std::mem::replace(&mut runner.arrivals_served, served);
            let stalled = waiting > limits.queued_arrivals && !progressed && !seat.paused;
            runner.arrivals_stalled = if stalled { runner.arrivals_stalled + 1 } else { 0 };
            if seat.answers_awaited > 0 && runner.stop == Some(Stop::Waiting) {
                // Waiting for a server half is not this half's fault, and has its own deadline.
                seat.busy_since = Some(now);
            }
            let busy_for = seat.busy_since.map_or(0, |since| now - since + 1);
            let cause = if busy_for > limits.call_ticks {
                format!(
                    "one call was still running after {} ticks; look for a loop or a sleep that does \
                     not end, or spread the work over several calls",
                    limits.call_ticks
                )
            } else if runner.arrivals_stalled >= ARRIVALS_PATIENCE {
                format!(
                    "it left {waiting} joins and leaves unserved, over the limit of {}; its handlers \
                     must return sooner",
                    limits.queued_arrivals
                )
            } else if seat.mailbox.system_items() + waiting > limits.queued_events && !kept_up {
                format!(
                    "it left more than {} events unserved; its handlers must return sooner",
                    limits.queued_events
                )
            } else {
                if !kept_up && !seat.paused {
                    game.shed_backlog(half);
                }
                continue;
            };
            faults.push((half, Fault::new(cause)));
        }
        drop(game);
        for (half, fault) in faults {
            self.fail(half, fault);
        }
    }

    /// Runs a half's `init` to its end at startup, when there is no tick to protect. Time passes
    /// for a half that sleeps, at the price of the fuel that those ticks would have given it.
    pub(super) fn run_init(&mut self, half: HalfId) {
        let (pool, allowance) = (self.pool(Side::Server), self.content.config.limits.init_fuel);
        let tick = 1_000_000_000 / u64::from(self.content.config.tick_rate);
        let instance = &mut self.runners.get_mut(&half).expect("just started").instance;
        let mut slept = 0;
        let fault = loop {
            instance.meter.set_nanoseconds(self.startup_nanoseconds);
            match instance.poll(SLICE) {
                Progress::Failed(fault) => break fault,
                _ if !self.game.lock().seats[half].starting => return,
                Progress::Yielded => {}
                Progress::Waiting => {
                    slept += 2 * pool;
                    self.startup_nanoseconds += tick;
                }
            }
            if instance.meter.spent() + slept > allowance {
                break Fault::new(
                    "it used up the fuel for starting; look for a loop or a sleep that does not \
                     end, or raise `init_fuel` under [limits]"
                        .to_owned(),
                );
            }
        };
        self.fail(half, fault);
    }
}
