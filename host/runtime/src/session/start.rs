//! Startup: compile every half, build the world, and run each `init` in load order.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use roost_world::{ModId, World};

use super::keeping::{Keeping, Origin};
use super::supervisor::Role;
use super::{Pacing, Session, Slot};
use crate::content::{Content, Severity};
use crate::recording::{Entry, Recorder, Start};
use crate::save::{Database, Writer};
use crate::state::Game;
use crate::{Error, Host, Level, Report};

/// How to start a [`Session`].
#[derive(Clone, Debug, Default)]
pub struct SessionOptions {
    seed: u64,
    data: Option<PathBuf>,
    record: Option<PathBuf>,
    keep_earlier_recording: bool,
    profile: bool,
}

impl SessionOptions {
    /// Every id, key and random number in the session follows from this. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Keeps storage, personas and saved entities in this folder, and starts from what is there.
    #[must_use]
    pub fn data(mut self, folder: impl Into<PathBuf>) -> Self {
        self.data = Some(folder.into());
        self
    }

    /// Notes where each mod's fuel goes, for [`Session::profile`]. Imports become many times slower,
    /// though no dearer in fuel.
    #[must_use]
    pub fn profile(mut self, on: bool) -> Self {
        self.profile = on;
        self
    }

    /// Records the session to this file, for [`Replay`](crate::Replay). It replaces an earlier
    /// recording, but no other kind of file.
    #[must_use]
    pub fn record(mut self, file: impl Into<PathBuf>) -> Self {
        self.record = Some(file.into());
        self
    }

    /// Moves an earlier recording to the first free `FILE.1`, `FILE.2` and so on, so that a server
    /// that is restarted after a crash keeps the recording of that crash.
    #[must_use]
    pub fn keep_earlier_recording(mut self, on: bool) -> Self {
        self.keep_earlier_recording = on;
        self
    }
}

impl Session {
    pub(crate) fn start(
        host: Host,
        content: Content,
        options: SessionOptions,
    ) -> Result<Self, Error> {
        let mods: Vec<_> = content.mods.iter().map(|module| &*module.id).collect();
        let (database, saved) =
            options.data.map(|folder| Database::open(&folder, &mods)).transpose()?.unzip();
        let session_number = database.as_ref().map_or(1, |database| database.session_number);
        let origin = Origin { seed: options.seed, session_number, saved };
        let record = |file| Recorder::create(file, options.keep_earlier_recording);
        let mut recorder = options.record.map(record).transpose()?;

        let mut session = Self::from_origin(host, content, origin.clone(), options.profile);
        if let Some(recorder) = &mut recorder {
            let records = session.take_records();
            let start =
                Start::new(session.content.bundle().clone(), origin, session.tick_hash(&records));
            recorder.record(Entry::Start(Box::new(start)))?;
            session.game.lock().records = records;
        }
        session.keeping.writer = database.map(Writer::start);
        session.keeping.recorder = recorder;
        Ok(session)
    }

    pub(crate) fn from_origin(host: Host, content: Content, origin: Origin, profile: bool) -> Self {
        let Origin { seed, session_number, saved } = origin;
        let config = &content.config;
        let settings = roost_world::Settings {
            seed,
            session_number,
            tick_rate: config.tick_rate,
            personas: config.personas,
            has_save: saved.is_some(),
        };
        let world = World::new(content.catalog(), config.world_limits.clone(), settings);
        let mut game = Game::new(world, config.clone(), &content.mods);
        game.profile = profile.then(BTreeMap::new);
        let mut session = Self {
            host,
            content,
            game: Arc::new(Mutex::new(game)),
            now: 0,
            startup_nanoseconds: 0,
            runners: BTreeMap::new(),
            slots: Vec::new(),
            supervisor: Default::default(),
            reloads: BTreeMap::new(),
            updates: Vec::new(),
            pacing: Pacing::Fuel,
            cuts: Vec::new(),
            keeping: Keeping { has_save: saved.is_some(), ..Keeping::default() },
            left_out: 0,
        };
        session.load();
        session.game.lock().restore(saved.unwrap_or_default());
        session.init_server_halves();
        session
    }

    fn load(&mut self) {
        let mut game = self.game.lock();
        for problem in self.content.problems.iter() {
            let left_out = problem.severity() != Severity::Warning;
            self.left_out += usize::from(left_out);
            game.note(if left_out { Level::Error } else { Level::Warn }, None, problem.to_string());
        }
        game.report(Report::Loaded { order: self.content.load_order() });
        for (index, module) in (0..).zip(self.content.mods.iter()) {
            let (builds, problems) = self.host.compile(module);
            self.left_out += problems.len();
            for problem in problems {
                game.note(Level::Error, Some(ModId(index)), format!("left out: {problem}"));
            }
            self.slots.push(Slot { builds, ..Slot::default() });
        }
    }

    fn init_server_halves(&mut self) {
        self.game.lock().hold_signals(None);
        for module in (0..self.slots.len() as u32).map(ModId) {
            self.start_half(Role::server(module));
            // A half that fails is started again at once, until it is quarantined.
            while let Some(half) = self.starting_server_half(module) {
                self.run_init(half);
                self.game.lock().route_world_events();
            }
        }
        self.game.lock().release_signals(None);
    }

    fn starting_server_half(&self, module: ModId) -> Option<usize> {
        let mut game = self.game.lock();
        game.module(module).server.filter(|&half| game.seats[half].starting)
    }
}
