//! What a session leaves on disk as it goes: its save and its recording.
//!
//! Invariant: how the disk fares changes no state and no hash, so a replay needs neither.

use std::fmt::Write;

use roost_world::World;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Pacing, Session, Step};
use crate::recording::{Entry, RecordedStep, Recorder};
use crate::save::{Saved, Writer};
use crate::{Error, Level, Record};

/// Everything besides content that a session starts from.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(super) seed: u64,
    pub(super) session_number: u64,
    /// `None` for a session that keeps nothing.
    pub(super) saved: Option<Saved>,
}

#[derive(Default)]
pub(super) struct Keeping {
    /// True in the replay of a session that had a save, too, so that it answers as that one did.
    pub(super) has_save: bool,
    pub(super) writer: Option<Writer>,
    pub(super) recorder: Option<Recorder>,
    pub(super) save_asked: bool,
}

impl Session {
    /// A hash of the world and of every mod's storage. It costs a walk over all entities.
    pub fn state_hash(&self) -> u64 {
        self.hash_with_storage(World::state_hash)
    }

    fn hash_with_storage(&self, hash_world: fn(&World) -> u64) -> u64 {
        let game = self.game.lock();
        let mut hasher = Xxh3::with_seed(hash_world(&game.world));
        for state in &game.mods {
            hasher.update(&state.storage.committed().digest().to_le_bytes());
        }
        hasher.digest()
    }

    /// What a recording holds for each tick.
    pub(crate) fn tick_hash(&self, records: &[Record]) -> u64 {
        let mut transcript = String::new();
        for record in records {
            writeln!(transcript, "{record}").expect("a string takes any text");
        }
        let state = self.hash_with_storage(World::rolling_hash);
        xxhash_rust::xxh3::xxh3_64_with_seed(transcript.as_bytes(), state)
    }

    pub(super) fn ask_to_save(&mut self) -> Result<(), String> {
        if !self.keeping.has_save {
            return Err("there is nowhere to save; start the session with `--data DIR`".to_owned());
        }
        self.keeping.save_asked = true;
        self.answer(format!("saving the world as of tick {}", self.now));
        Ok(())
    }

    pub(super) fn steps_to_record(&self, steps: &[Step]) -> Vec<RecordedStep> {
        let record = |step: &Step| match step {
            Step::Input(input) => RecordedStep::Input(input.clone()),
            Step::Update(update) => {
                RecordedStep::Update { module: update.module.clone(), files: update.files.clone() }
            }
        };
        steps.iter().filter(|_| self.keeping.recorder.is_some()).map(record).collect()
    }

    /// The last part of a tick. It hashes the records before adding any about the disk.
    pub(super) fn keep(&mut self, steps: Vec<RecordedStep>) {
        let mut news = Vec::new();
        if self.keeping.recorder.is_some() {
            let records = self.take_records();
            let entry =
                Entry::Tick { steps, cuts: self.cuts.clone(), hash: self.tick_hash(&records) };
            self.game.lock().records = records;
            if let Some(Err(error)) =
                self.keeping.recorder.as_mut().map(|recorder| recorder.record(entry))
            {
                news.push((Level::Error, error.to_string()));
                self.keeping.recorder = None;
            }
        }
        let period =
            u64::from(self.content.config.save_every_seconds) * u64::from(self.tick_rate());
        let asked = std::mem::take(&mut self.keeping.save_asked);
        self.submit(asked || self.now.is_multiple_of(period));
        // In virtual time, the tick on which the disk answers would differ from run to run.
        if let (Some(writer), Pacing::Live { .. }, true) =
            (&self.keeping.writer, &self.pacing, asked)
        {
            writer.confirm(format!("saved the world as of tick {}", self.now));
        }
        news.extend(self.keeping.writer.iter().flat_map(Writer::news));
        for (level, text) in news {
            self.game.lock().note(level, None, text);
        }
    }

    fn submit(&self, whole_world: bool) {
        let mut game = self.game.lock();
        let accounts = std::mem::take(&mut game.accounts_changed);
        let storage_changed = std::mem::take(&mut game.storage_changed);
        let Some(writer) = &self.keeping.writer else { return };
        // A replay has no writer, so from here on the game is only read.
        let game = &*game;
        let mut changes = Saved::default();
        if storage_changed {
            let shelf = |state: &crate::state::ModState| {
                (state.content.id.to_string(), state.storage.committed().clone())
            };
            changes.storage = game.mods.iter().map(shelf).collect();
        }
        // Storage is keyed by persona, so a new persona must reach the disk no later than its data.
        if whole_world || !accounts.is_empty() {
            let present = game
                .players
                .values()
                .filter_map(|player| player.who.account)
                .filter(|_| whole_world);
            changes.rosters = game.world.rosters(present.chain(accounts));
        }
        if whole_world {
            changes.entities = game.saved_entities();
        }
        if !changes.is_empty() {
            writer.submit(changes);
        }
    }

    /// Saves, closes the recording, waits for the disk, and answers with the last records. Dropping
    /// a session instead keeps its storage and personas, but not what moved since the last save.
    pub fn finish(mut self) -> Result<Vec<Record>, Error> {
        self.submit(true);
        let saved = self.keeping.writer.as_mut().map_or(Ok(()), Writer::finish);
        let recorded = self.keeping.recorder.as_mut().map_or(Ok(()), Recorder::finish);
        saved.and(recorded).map(|()| self.take_records())
    }
}
