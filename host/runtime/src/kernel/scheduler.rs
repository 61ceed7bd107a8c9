//! Sharing out a tick's fuel, so that no half can stall the tick or starve another.
//!
//! The halves with work get equal shares, and what one leaves is shared again. A call that outlasts
//! its share is suspended until the next tick. Fuel spent past a share is owed out of later ones.
//!
//! Invariant: with the same cuts, the same halves run the same slices in the same order.
//! Invariant: a half pays for all that is done in its own turn, and for nothing else.

use std::time::{Duration, Instant};

use roost_sandbox::Fault;
use roost_world::ModId;
use serde::{Deserialize, Serialize};

use super::backlog::{self, Arrivals};
use super::chain::Next;
use super::{Event, HalfId, Instance, Intake, Kernel, Progress, Side, Waiting};

/// A smaller share would go on resuming the half and get nothing done.
const LEAST_SHARE: u64 = 30_000;
/// A turn runs this far past its end to finish a transaction that spans mods. Only one that is
/// suspended can conflict, so this spares all small ones. It is owed like any other overrun.
const GRACE: u64 = 500_000;
/// Questions may take one part in so many of a tick's fuel before the turns proper.
const EARLY_PARTS: u64 = 4;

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

    /// Ends a half's wait for a service, with an error.
    fn time_out(&mut self, caller: HalfId);

    /// At startup, waits for an answer from outside that a guest needs. False if none is to come.
    fn await_answers(&mut self) -> bool;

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
    is_cut: bool,
    /// It ran out of work at least once.
    drained: bool,
    pub(super) arrivals: Arrivals,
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
            (self.last_turn, self.slices, self.is_cut, self.drained) = (now, 0, false, false);
        }
        let repaid = self.debt.min(share);
        self.debt -= repaid;
        share - repaid
    }

    pub(super) fn kept_up(&self, now: u64) -> bool {
        self.last_turn == now && self.drained
    }

    fn was_cut(&self, now: u64) -> bool {
        self.last_turn == now && self.is_cut
    }

    pub(super) fn can_pay(&self, now: u64) -> bool {
        self.debt == 0 && !self.was_cut(now)
    }
}

impl<C: Waiting> Kernel<C> {
    fn can_run(&self, id: HalfId) -> bool {
        let half = &self.halves[id];
        !half.account.was_cut(self.now)
            && !half.works_only_for_a_caller()
            && self.next_for(id).is_some()
    }

    /// A provider takes turns between its own events and the callers that wait.
    fn intake_for(&self, half: HalfId, wanted: Intake) -> Intake {
        let half = &self.halves[half];
        let gives_way = wanted == Intake::All
            && half.served_itself_last
            && half.side() == Side::Server
            && self.has_ready_caller(half.module, None);
        if gives_way { Intake::Nothing } else { wanted }
    }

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

/// How one slice went.
pub(super) struct Slice {
    pub(super) fuel: u64,
    /// The half whose turn it is has no more to do.
    pub(super) ends_turn: bool,
    /// The half that ran, if it failed.
    pub(super) failure: Option<(HalfId, Fault)>,
}

/// Runs one slice of `owner`, or of the half that it waits for. `None` if neither can run.
pub(super) fn run_next_slice(
    driver: &mut impl Driver,
    owner: HalfId,
    fuel: u64,
    intake: Intake,
) -> Option<Slice> {
    let kernel = driver.kernel();
    let id = match kernel.next_for(owner)? {
        Next::Run(half) => half,
        Next::Begin { caller, provider } => {
            kernel.begin_serving(caller, provider);
            provider
        }
    };
    kernel.intake = if id == owner { kernel.intake_for(id, intake) } else { Intake::Nothing };
    let mut guest = kernel.take_guest(id)?;
    let before = guest.meter().spent();
    let progress = driver.run_slice(id, &mut guest, fuel);
    let (kernel, fuel) = (driver.kernel(), guest.meter().spent() - before);
    let half = &mut kernel.halves[id];
    let stopped = !matches!(progress, Progress::Yielded) && half.awaits.is_none();
    half.fell_asleep = (stopped && half.busy_since.is_some()).then_some(kernel.now);
    let failure = kernel.return_guest(id, guest, progress).map(|fault| (id, fault));
    Some(Slice { fuel, ends_turn: id == owner && stopped, failure })
}

/// The turns of one tick.
pub(crate) struct Turns {
    pacing: Pacing,
    /// Those that have been cut for time.
    pub(crate) cuts: Vec<Cut>,
    /// What answering questions has taken of the server halves' fuel.
    spent_early: u64,
}

impl Turns {
    pub(crate) fn new(pacing: Pacing) -> Self {
        Self { pacing, cuts: Vec::new(), spent_early: 0 }
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.pacing, Pacing::Live { .. })
    }

    /// Runs the halves that have questions waiting, until they have answered or a part of the tick's
    /// fuel is spent. The rest are answered in the turns proper.
    pub(crate) fn run_questioned(&mut self, driver: &mut impl Driver) {
        loop {
            let kernel = driver.kernel();
            let halves = &kernel.halves;
            kernel
                .questioned
                .retain(|&id| halves.get(id).is_some_and(|it| it.mailbox.has_questions()));
            let is_ready = |&id: &HalfId| halves[id].life().serves_events() && kernel.can_run(id);
            let round: Vec<_> = kernel.questioned.iter().copied().filter(is_ready).collect();
            let left = (kernel.pool(Side::Server) / EARLY_PARTS).saturating_sub(self.spent_early);
            let share = left.checked_div(round.len() as u64).filter(|&it| it >= LEAST_SHARE);
            let Some(share) = share else { return };
            for &half in &round {
                let time = self.time_for_turn(round.len() * EARLY_PARTS as usize, false);
                self.spent_early += self.run_turn(driver, half, share, time, Intake::Questions);
            }
        }
    }

    /// Gives every half with work its turn. A client's request and the server's answer, or a
    /// server's signal and the client's overlay, happen within one tick while there is fuel.
    pub(crate) fn run_all(&mut self, driver: &mut impl Driver) {
        let mut left = [Side::Server, Side::Client].map(|side| (side, driver.kernel().pool(side)));
        left[0].1 -= self.spent_early;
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
            } else if kernel.can_run(id) {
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
        self.run_turn(driver, id, share, time, Intake::All)
    }

    fn run_turn(
        &mut self,
        driver: &mut impl Driver,
        id: HalfId,
        share: u64,
        time: Option<Duration>,
        intake: Intake,
    ) -> u64 {
        driver.settle();
        let kernel = driver.kernel();
        // An earlier turn of this round can have ended the half.
        let Some(half) = kernel.halves.get_mut(id).filter(|half| half.instance.is_some()) else {
            return 0;
        };
        let (now, module, side) = (kernel.now, half.module, half.side());
        let allowance = half.account.begin_turn(now, share);
        let mut here = Cut { half: id.serial, slices: half.account.slices };
        let started = time.map(|time| (Instant::now(), time));

        // Every turn gets one slice, so that a busy machine alone starves no one.
        let (mut used, mut end, mut is_cut, mut failure) = (0, allowance, false, None);
        while failure.is_none() {
            let (fuel, intake) = match used < end {
                true => (end - used, intake),
                false
                    if allowance > 0
                        && used < end + GRACE
                        && driver.kernel().is_mid_exchange(id) =>
                {
                    (end + GRACE - used, Intake::Nothing)
                }
                false => break,
            };
            let Some(slice) = run_next_slice(driver, id, fuel, intake) else { break };
            (used, failure) = (used + slice.fuel, slice.failure);
            here.slices += 1;
            if slice.ends_turn {
                break;
            }
            if !is_cut && self.is_out_of_time(here, started) {
                (is_cut, end) = (true, end.min(used));
                self.cuts.push(here);
            }
        }
        used += roost_sandbox::price::in_fuel(driver.settle());

        let kernel = driver.kernel();
        let half = &mut kernel.halves[id];
        half.account.drained |= !half.has_work();
        (half.account.slices, half.account.is_cut) = (here.slices, is_cut);
        half.account.debt += used.saturating_sub(allowance);
        let spent_time = started.map_or(Duration::ZERO, |(at, _)| at.elapsed());
        kernel.module(module).costs.add(now, used, spent_time);
        if let Some((failed, fault)) = failure {
            driver.fail(failed, fault);
        }
        while side == Side::Client
            && let Some((module, cause)) = driver.kernel().over_client_memory(module)
        {
            driver.fail_clients(module, cause);
        }
        (share - allowance + used).min(share)
    }

    fn is_out_of_time(&self, here: Cut, started: Option<(Instant, Duration)>) -> bool {
        match (&self.pacing, started) {
            (Pacing::Replay(cuts), _) => cuts.contains(&here),
            (_, Some((at, time))) => at.elapsed() > time,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// OUR-1
    #[test]
    fn each_tick_pays_off_one_share_of_debt_with_or_without_a_turn() {
        let mut account = Account { debt: 450, ..Account::new(10) };
        assert_eq!((account.begin_turn(11, 100), account.debt), (0, 350));
        assert_eq!((account.begin_turn(14, 100), account.debt), (0, 50));
        assert!(!account.can_pay(14));
        assert_eq!((account.begin_turn(15, 100), account.debt), (50, 0));
        assert!(account.can_pay(15));
    }

    #[test]
    fn a_cut_and_having_kept_up_hold_for_their_own_tick_alone() {
        let account = Account { is_cut: true, drained: true, ..Account::new(10) };
        assert_eq!([10, 11].map(|now| account.can_pay(now)), [false, true]);
        assert_eq!([10, 11].map(|now| account.kept_up(now)), [true, false]);
    }

    #[test]
    fn live_turns_share_the_time_equally_and_leave_a_third_to_clients_that_wait() {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        let turns = Turns::new(Pacing::Live { deadline: Instant::now() + 12 * DAY });
        let days =
            |clients_wait| turns.time_for_turn(4, clients_wait).unwrap().div_duration_f32(DAY);
        assert_eq!([false, true].map(|clients_wait| days(clients_wait).round()), [3.0, 2.0]);
    }
}
