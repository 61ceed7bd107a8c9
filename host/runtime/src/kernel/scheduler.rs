//! Sharing out a tick's fuel, so that no half can stall the tick or starve another.
//!
//! The halves with work get equal shares, and what one leaves is shared again. A call that outlasts
//! its share is suspended until the next tick. Fuel spent past a share is owed out of later ones.
//!
//! Invariant: with the same cuts, the same halves run the same slices in the same order.
//! Invariant: a half pays only for work that is done in its own turn.

use std::time::{Duration, Instant};

use roost_sandbox::Fault;
use roost_world::ModId;
use serde::{Deserialize, Serialize};

use super::backlog::{self, Arrivals};
use super::{Event, Half, HalfId, Instance, Kernel, Life, Progress, Side, Waiting};

/// A smaller share would go on resuming the half and get nothing done.
const LEAST_SHARE: u64 = 30_000;

/// What the scheduler needs of whoever owns the kernel.
pub(crate) trait Driver {
    type Call: Waiting;

    fn kernel(&mut self) -> &mut Kernel<Self::Call>;

    /// Runs a half's guest for one slice, with all that its imports need.
    fn run_slice(&mut self, half: HalfId, guest: &mut Instance, fuel: u64) -> Progress;

    /// Passes on what has happened, and answers with the host's work since it was last asked.
    fn settle(&mut self) -> u64;

    /// Tells whoever waits for these calls that their mailbox had no room for them.
    fn drop_requests(&mut self, half: HalfId, requests: Vec<Event<Self::Call>>);

    fn fail(&mut self, half: HalfId, fault: Fault);

    /// Stops all of a mod's client halves.
    fn fail_clients(&mut self, module: ModId, cause: String);
}

/// A turn that live play ended for time, with fuel to spare. A replay ends it at the same slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cut {
    half: u64,
    /// The slices that the half had run on this tick.
    slices: u32,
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

/// The scheduler's account of one half.
#[derive(Default)]
pub(super) struct Account {
    debt: u64,
    /// The tick that the next three fields are about.
    last_turn: u64,
    slices: u32,
    stop: Option<Stop>,
    /// It ran out of work at least once.
    drained: bool,
    pub(super) arrivals: Arrivals,
}

/// Why a half with work and fuel is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Waiting,
    Cut,
}

impl Account {
    pub(super) fn new(now: u64) -> Self {
        Self { last_turn: now, ..Self::default() }
    }

    /// Answers with what is left of a share once debt is paid. Ticks without a turn pay off debt as
    /// turns would have.
    fn begin_turn(&mut self, now: u64, share: u64) -> u64 {
        if self.last_turn != now {
            self.debt = self.debt.saturating_sub(share.saturating_mul(now - self.last_turn - 1));
            (self.last_turn, self.slices, self.stop, self.drained) = (now, 0, None, false);
        }
        let repaid = self.debt.min(share);
        self.debt -= repaid;
        share - repaid
    }

    pub(super) fn kept_up(&self, now: u64) -> bool {
        self.last_turn == now && self.drained
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.stop == Some(Stop::Waiting)
    }
}

impl<C: Waiting> Half<C> {
    fn can_run(&self, now: u64) -> bool {
        let woken = || self.instance.as_ref().is_some_and(|guest| guest.meter().woken());
        self.account.last_turn != now
            || self.account.stop.is_none_or(|stop| stop == Stop::Waiting && woken())
    }
}

impl<C: Waiting> Kernel<C> {
    /// The fuel that one side's halves share on each tick.
    pub(crate) fn pool(&self, side: Side) -> u64 {
        let per_second = match side {
            Side::Server => self.limits().fuel_per_second,
            Side::Client => self.limits().client_fuel_per_second,
        };
        (per_second / u64::from(self.config.tick_rate)).max(LEAST_SHARE)
    }

    /// Takes the halves that have gone or run out of work off the list of those awake.
    pub(super) fn rest_idle_halves(&mut self) {
        self.awake.retain(|&half| {
            self.halves.get_mut(half).is_some_and(|half| {
                half.awake = half.has_work();
                half.awake
            })
        });
    }

    /// Takes a guest out of its half to be run, with its clocks and memory limit up to date.
    fn take_guest(&mut self, half: HalfId) -> Option<Instance> {
        let guest = self.halves.get_mut(half)?.instance.take()?;
        guest.meter().set_clocks(self.nanoseconds(), self.wall_clock);
        guest.meter().set_memory_limit(self.memory_limit(half));
        Some(guest)
    }

    /// Answers with the guest's fault, if that is how its slice ended.
    fn return_guest(&mut self, half: HalfId, guest: Instance, progress: Progress) -> Option<Fault> {
        let (bytes, limit) = (guest.meter().memory_bytes(), guest.meter().memory_limit());
        self.note_memory(half, bytes);
        self.halves[half].instance = Some(guest);
        let Progress::Failed(mut fault) = progress else { return None };
        if fault.out_of_memory {
            fault.cause = format!("{}; {}", fault.cause, self.memory_advice(limit));
        }
        Some(fault)
    }
}

/// The turns of one tick.
pub(crate) struct Turns {
    pacing: Pacing,
    /// Those that have been cut for time.
    pub(crate) cuts: Vec<Cut>,
}

impl Turns {
    pub(crate) fn new(pacing: Pacing) -> Self {
        Self { pacing, cuts: Vec::new() }
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.pacing, Pacing::Live { .. })
    }

    /// Gives every half with work its turn. A client's request and the server's answer, or a
    /// server's signal and the client's overlay, happen within one tick while there is fuel.
    pub(crate) fn run_all(&mut self, driver: &mut impl Driver) {
        let mut left = [Side::Server, Side::Client].map(|side| (side, driver.kernel().pool(side)));
        loop {
            let mut ran = false;
            for (side, fuel) in &mut left {
                ran |= self.run_round(driver, *side, fuel);
            }
            if !ran {
                break;
            }
        }
        backlog::judge(driver);
    }

    fn run_round(&mut self, driver: &mut impl Driver, side: Side, left: &mut u64) -> bool {
        if *left < LEAST_SHARE {
            return false;
        }
        let (kernel, mut round, mut others_wait) = (driver.kernel(), Vec::new(), false);
        kernel.rest_idle_halves();
        for &id in &kernel.awake {
            let half = &kernel.halves[id];
            if half.side() != side {
                others_wait = true;
            } else if half.can_run(kernel.now) {
                round.push((half.account.last_turn, half.module, id));
            }
        }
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
            *left = left.saturating_sub(self.run_one(driver, half, share, time));
        }
        true
    }

    /// An equal part of the time that is left, less a third for client halves if they have work.
    pub(crate) fn time_for_turn(&self, turns_left: usize, clients_wait: bool) -> Option<Duration> {
        let Pacing::Live { deadline } = self.pacing else { return None };
        let time = deadline.saturating_duration_since(Instant::now());
        Some(if clients_wait { time * 2 / 3 } else { time } / turns_left as u32)
    }

    /// Runs a half until it has used `share` or can do no more. Answers with the part that it used.
    pub(crate) fn run_one(
        &mut self,
        driver: &mut impl Driver,
        id: HalfId,
        share: u64,
        time: Option<Duration>,
    ) -> u64 {
        driver.settle();
        let kernel = driver.kernel();
        // An earlier turn of this round can have ended the half.
        let Some(mut guest) = kernel.take_guest(id) else { return 0 };
        let now = kernel.now;
        let allowance = kernel.halves[id].account.begin_turn(now, share);
        let mut here = Cut { half: id.serial, slices: kernel.halves[id].account.slices };
        let before = guest.meter().spent();
        let used = |guest: &Instance| guest.meter().spent() - before;
        let started = time.map(|time| (Instant::now(), time));

        // Every turn gets one slice, so that a busy machine alone starves no one.
        let (mut progress, mut cut) = (Progress::Yielded, false);
        while matches!(progress, Progress::Yielded) && used(&guest) < allowance && !cut {
            let fuel = allowance - used(&guest);
            progress = driver.run_slice(id, &mut guest, fuel);
            here.slices += 1;
            cut = matches!(progress, Progress::Yielded)
                && match (&self.pacing, started) {
                    (Pacing::Replay(cuts), _) => cuts.contains(&here),
                    (_, Some((at, time))) => at.elapsed() > time,
                    _ => false,
                };
        }
        self.cuts.extend(cut.then_some(here));
        guest.meter().charge(driver.settle());

        let (kernel, used) = (driver.kernel(), used(&guest));
        let half = &mut kernel.halves[id];
        let waits = matches!(progress, Progress::Waiting) && half.busy_since.is_some();
        half.account.drained |= !half.has_work();
        half.account.slices = here.slices;
        half.account.stop = if cut { Some(Stop::Cut) } else { waits.then_some(Stop::Waiting) };
        half.account.debt += used.saturating_sub(allowance);
        let (module, side) = (half.module, half.side());
        let spent_time = started.map_or(Duration::ZERO, |(at, _)| at.elapsed());
        kernel.module(module).costs.add(now, used, spent_time);
        if let Some(fault) = kernel.return_guest(id, guest, progress) {
            driver.fail(id, fault);
        }
        while side == Side::Client
            && let Some((module, cause)) = driver.kernel().over_client_memory(module)
        {
            driver.fail_clients(module, cause);
        }
        (share - allowance + used).min(share)
    }
}

/// Runs a half's `init` to its end at startup, when there is no tick to protect. Time passes for a
/// half that sleeps, at the price of the fuel that those ticks would have given it.
pub(crate) fn run_init(driver: &mut impl Driver, half: HalfId) {
    let kernel = driver.kernel();
    let (pool, allowance) = (kernel.pool(Side::Server), kernel.limits().init_fuel);
    let tick = 1_000_000_000 / u64::from(kernel.config.tick_rate);
    let mut slept = 0;
    driver.settle();
    while driver.kernel().halves[half].life() == Life::Starting {
        let mut guest = driver.kernel().take_guest(half).expect("a starting half has a guest");
        let progress = driver.run_slice(half, &mut guest, u64::MAX);
        let (kernel, spent) = (driver.kernel(), guest.meter().spent());
        let is_starting = kernel.halves[half].life() == Life::Starting;
        if is_starting && matches!(progress, Progress::Waiting) {
            slept += 2 * pool;
            kernel.startup_nanoseconds += tick;
            kernel.wall_clock = kernel.wall_clock.saturating_add(tick);
        }
        let out_of_fuel = (is_starting && spent + slept > allowance).then(|| {
            let cause = "it used up the fuel for starting; look for a loop or a sleep that does not \
                         end, or raise `init_fuel` under [limits]";
            Fault::new(cause.to_owned())
        });
        if let Some(fault) = kernel.return_guest(half, guest, progress).or(out_of_fuel) {
            return driver.fail(half, fault);
        }
    }
}
