//! A running session: inputs go in, one tick passes, records come out.
//!
//! Invariant: the same content, seed, inputs and cuts give the same records. Nothing in a tick reads
//! the operating system's randomness or a hash map's order, and only live pacing reads the clock.

mod custom;
mod keeping;
mod operator;
mod personas;
mod players;
mod raw_input;
mod reload;
mod scheduler;
mod start;
mod status;
mod supervisor;
mod typed;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use roost_world::{ModId, World};

pub(crate) use self::keeping::Origin;
pub use self::players::check_player_name;
pub use self::reload::{PreparedUpdate, Updater};
use self::scheduler::Runner;
pub(crate) use self::scheduler::{Cut, Pacing};
pub use self::start::SessionOptions;
pub use self::status::{ModState, ModStatus};
use crate::content::Content;
use crate::host::Builds;
use crate::state::{HalfId, SharedGame};
use crate::{Host, Input, Record, Report};

/// One world with its mods and players. [`Host::start`] makes one.
pub struct Session {
    host: Host,
    content: Content,
    game: SharedGame,
    now: u64,
    /// How far the guests' clocks ran while they slept in `init`.
    startup_nanoseconds: u64,
    runners: BTreeMap<HalfId, Runner>,
    /// Indexed by [`ModId`].
    slots: Vec<Slot>,
    supervisor: supervisor::Supervisor,
    reloads: BTreeMap<ModId, reload::Reload>,
    /// Builds that wait for the next tick.
    updates: Vec<PreparedUpdate>,
    pacing: Pacing,
    /// The turns that this tick has cut for time.
    cuts: Vec<Cut>,
    keeping: keeping::Keeping,
    left_out: usize,
}

/// What a session keeps for each mod, whether or not it is running.
#[derive(Default)]
struct Slot {
    builds: Builds,
    disabled: bool,
    before_update: Option<reload::Version>,
    costs: status::Costs,
}

/// An input once everything that it needs from the disk has been read.
pub(crate) enum Step {
    Input(Input),
    Update(Box<PreparedUpdate>),
}

impl Session {
    /// Applies `inputs`, steps the world, gives each mod its turn, and reports what happened.
    /// Only fuel limits the mods, so the result does not depend on the machine's speed.
    pub fn tick(&mut self, inputs: impl IntoIterator<Item = Input>) -> Vec<Record> {
        let steps = self.steps(inputs);
        self.run_tick(steps, Pacing::Fuel)
    }

    /// As [`tick`](Self::tick), for live play: a mod's turn also ends when its part of `budget` has
    /// passed on the clock. A recording notes where that happened, so it still replays exactly.
    pub fn tick_within(
        &mut self,
        inputs: impl IntoIterator<Item = Input>,
        budget: Duration,
    ) -> Vec<Record> {
        let deadline = Instant::now() + budget;
        let steps = self.steps(inputs);
        self.run_tick(steps, Pacing::Live { deadline })
    }

    fn steps(&mut self, inputs: impl IntoIterator<Item = Input>) -> Vec<Step> {
        let mut steps: Vec<_> = self.updates.drain(..).map(Box::new).map(Step::Update).collect();
        steps.extend(inputs.into_iter().map(|input| match input {
            Input::Reload { module } => Step::Update(Box::new(self.updater().prepare(&module))),
            input => Step::Input(input),
        }));
        steps
    }

    pub(crate) fn run_tick(&mut self, steps: Vec<Step>, pacing: Pacing) -> Vec<Record> {
        self.now += 1;
        self.pacing = pacing;
        self.cuts.clear();
        let recorded = self.steps_to_record(&steps);
        let mut game = self.game.lock();
        game.now = self.now;
        game.world.begin_tick();
        game.time_out_requests();
        drop(game);

        self.advance_restarts();
        self.retry_quarantined();
        for step in steps {
            let outcome = match step {
                Step::Input(input) => self.apply(input),
                Step::Update(update) => self.begin_update(*update),
            };
            let mut game = self.game.lock();
            if let Err(text) = outcome {
                game.report(Report::Rejected { text });
            }
            game.route_world_events();
        }
        self.advance_reloads();

        let mut game = self.game.lock();
        game.world.step();
        game.route_world_events();
        game.post_ticks();
        // No mod is billed for what the players and the world did.
        game.take_work();
        drop(game);

        self.run_turns();
        self.game.lock().forget_departed_guests();
        self.keep(recorded);
        self.take_records()
    }

    /// The records that no tick has returned yet. After [`Host::start`], those of startup.
    pub fn take_records(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.game.lock().records)
    }

    /// The number of the last tick that ran. It is 0 at startup.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.content.config.tick_rate
    }

    /// The content as it now stands, with the updates that have been applied.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// How many mods and halves could not be loaded at startup.
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// Looks at the world between ticks.
    pub fn world<R>(&self, look: impl FnOnce(&World) -> R) -> R {
        look(&self.game.lock().world)
    }

    /// The entities that changed or went since the last call, for a server that sends only changes.
    /// The first call lists them all.
    pub fn take_changes(&mut self) -> roost_world::Changes {
        self.game.lock().world.take_changes()
    }

    fn nanoseconds(&self) -> u64 {
        let played = u128::from(self.now) * 1_000_000_000 / u128::from(self.tick_rate());
        self.startup_nanoseconds + played as u64
    }

    fn slot(&mut self, module: ModId) -> &mut Slot {
        &mut self.slots[module.0 as usize]
    }

    fn answer(&self, text: String) {
        self.game.lock().report(Report::Answer { text });
    }
}
