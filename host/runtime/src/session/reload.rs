//! Replacing a mod's build while the session runs.
//!
//! The new build is compiled off the tick. Then the old one is paused and hands over its state, the
//! new one restores it, and only then do they change places.
//!
//! Invariant: until the swap, neither build can change the world, so a reload that fails leaves the
//! old build as it was, with every event still waiting for it.

use std::sync::Arc;

use roost_world::ModId;

use super::Session;
use super::supervisor::Role;
use crate::content::{Bundle, Content, ContentError, Mod, Update};
use crate::host::Builds;
use crate::sandbox::Side;
use crate::state::storage::Shelf;
use crate::state::{Call, HalfId, Reply, quoted};
use crate::{Host, Level};

/// Reads and compiles new builds of a session's mods, on any thread.
#[derive(Clone)]
pub struct Updater {
    host: Host,
    content: Content,
}

/// A mod as it now is on disk, compiled, or the reasons why it cannot be used.
/// [`Session::update`] takes either.
pub struct PreparedUpdate {
    /// The mod, as it was asked for.
    pub(crate) module: String,
    pub(crate) files: Bundle,
    /// The build against which the changes were judged.
    judged_against: Option<Arc<Mod>>,
    outcome: Result<(Update, Builds), String>,
}

impl Updater {
    /// Takes as long as compiling does. `module` is a mod's id, or the part after its colon.
    pub fn prepare(&self, module: &str) -> PreparedUpdate {
        self.prepare_with(module, |id| {
            let rescan = self.content.rescan_mod(id);
            (rescan.files, rescan.update)
        })
    }

    /// Repeats [`prepare`](Self::prepare) from the files that it read.
    pub(crate) fn prepare_from(&self, module: &str, files: Bundle) -> PreparedUpdate {
        self.prepare_with(module, |id| {
            let update = self.content.rescan_bundle(id, &files);
            (files, update)
        })
    }

    fn prepare_with(
        &self,
        module: &str,
        read: impl FnOnce(&str) -> (Bundle, Result<Update, ContentError>),
    ) -> PreparedUpdate {
        let module = module.to_owned();
        let running = match find_mod(&self.content, &module) {
            Ok(index) => self.content.mods[index.0 as usize].clone(),
            Err(unknown) => {
                return PreparedUpdate {
                    module,
                    files: Bundle::default(),
                    judged_against: None,
                    outcome: Err(unknown),
                };
            }
        };
        let (files, update) = read(&running.id);
        let outcome = update
            .map_err(|error| error.problems.iter().map(ToString::to_string).collect())
            .and_then(|update| match self.host.compile(&update.module) {
                (builds, problems) if problems.is_empty() => Ok((update, builds)),
                (_, problems) => Err(problems),
            })
            .map_err(|problems| not_reloaded(&running.id, &problems.join(" | ")));
        PreparedUpdate { module, files, judged_against: Some(running), outcome }
    }
}

fn not_reloaded(id: &str, why: &str) -> String {
    format!("{id} was not reloaded, and the old build carries on: {why}")
}

/// Finds a mod by its id, or by the part after the colon where only one has it.
pub(super) fn find_mod(content: &Content, name: &str) -> Result<ModId, String> {
    let ids = || content.mods.iter().map(|module| &*module.id);
    let short = |id: &&str| id.split_once(':').is_some_and(|(_, short)| short == name);
    let matches: Vec<_> = ids().filter(|id| *id == name || short(id)).collect();
    match matches[..] {
        [id] => Ok(content.find(id).expect("it is in the list")),
        [] => Err(format!("no mod is called {}; `mods` lists them", quoted(name))),
        _ => Err(format!("{} could be {}; give the whole id", quoted(name), matches.join(" or "))),
    }
}

/// What `rollback` returns to.
pub(super) struct Version {
    content: Arc<Mod>,
    builds: Builds,
    storage: Shelf,
}

pub(super) struct Reload {
    update: Update,
    builds: Builds,
    /// The running half, while it may still hand something over.
    old: Option<HalfId>,
    new: HalfId,
    restoring: bool,
    /// The tick on which the present step runs out of time.
    deadline: u64,
}

enum Next {
    Wait,
    Restore(Vec<u8>),
    Swap,
    Restart(&'static str),
    Abandon(String),
}

impl Session {
    /// Something that prepares updates for this session without holding up its ticks.
    pub fn updater(&self) -> Updater {
        Updater { host: self.host.clone(), content: self.content.clone() }
    }

    /// Starts to swap in a new build on the next tick, whose records say how that went.
    pub fn update(&mut self, update: PreparedUpdate) {
        self.updates.push(update);
    }

    pub(super) fn begin_update(&mut self, prepared: PreparedUpdate) -> Result<(), String> {
        let (mut update, builds) = prepared.outcome?;
        let (module, id) = (update.index, update.module.id.clone());
        let running = &self.content.mods[module.0 as usize];
        if prepared.judged_against.is_none_or(|judged| !Arc::ptr_eq(&judged, running)) {
            let again = self.content.rescan_bundle(&id, &prepared.files);
            update = again.map_err(|error| not_reloaded(&id, &error.to_string()))?;
        }
        self.abandon_reload(module, "a newer build arrived");
        for warning in &update.warnings {
            self.game.lock().note(Level::Warn, None, warning.to_string());
        }
        let Some(build) = builds.server.clone().filter(|_| !self.slot(module).disabled) else {
            self.adopt(&update, builds);
            self.restart_mod(module);
            self.answer(format!("{id} reloaded"));
            return Ok(());
        };

        let hands_over = build.reloads()
            && self.slot(module).builds.server.as_ref().is_some_and(|old| old.reloads());
        let new = self.instantiate(build, module, None);
        let mut game = self.game.lock();
        let running = game.module(module).server;
        // A half that is still starting, or resuming, has no state worth keeping apart from that.
        let old = running.filter(|&half| hands_over && game.seats[half].first.is_none());
        if let Some(half) = old {
            let seat = &mut game.seats[half];
            (seat.paused, seat.first, seat.reload_reply) = (true, Some(Call::HandOver), None);
            game.wake(half);
        }
        let deadline = self.now + game.limits.reload_ticks;
        self.reloads
            .insert(module, Reload { update, builds, old, new, restoring: false, deadline });
        Ok(())
    }

    /// Takes each reload as far as one tick's fuel allows. Most start and end within this call.
    pub(super) fn advance_reloads(&mut self) {
        const STEPS: usize = 4;
        let share = self.pool(Side::Server) / (STEPS * self.reloads.len().max(1)) as u64;
        for module in self.reloads.keys().copied().collect::<Vec<_>>() {
            let reload = &self.reloads[&module];
            let (old, new) = (reload.old, reload.new);
            for half in [Some(new), old, Some(new)].into_iter().flatten() {
                if self.reloads.contains_key(&module) {
                    self.turn(half, share, self.time_for_turn(STEPS, false));
                    self.advance(module);
                }
            }
        }
    }

    fn advance(&mut self, module: ModId) {
        let Some(reload) = self.reloads.get_mut(&module) else { return };
        let mut game = self.game.lock();
        let late = self.now >= reload.deadline;
        let next = if reload.restoring {
            match game.seats[reload.new].reload_reply.take() {
                Some(Reply::Verdict(Err(why))) => {
                    Next::Abandon(format!("the new build refused its state: {}", quoted(&why)))
                }
                Some(_) => Next::Swap,
                None if late => {
                    Next::Abandon("the new build took too long in `restore`".to_owned())
                }
                None => Next::Wait,
            }
        } else if game.seats[reload.new].busy_since.is_some() {
            if late {
                Next::Abandon("the new build took too long to instantiate".to_owned())
            } else {
                Next::Wait
            }
        } else {
            match reload.old.map(|old| game.seats[old].reload_reply.take()) {
                Some(Some(Reply::State(Some(state)))) => Next::Restore(state),
                Some(None) if late => Next::Restart("the old build was stuck in a call"),
                Some(None) => Next::Wait,
                _ => Next::Restart("no state was handed over"),
            }
        };
        match next {
            Next::Wait => {}
            Next::Restore(state) => {
                (reload.restoring, reload.deadline) = (true, self.now + game.limits.reload_ticks);
                game.seats[reload.new].first = Some(Call::Restore(state));
                game.wake(reload.new);
            }
            Next::Abandon(why) => {
                drop(game);
                self.abandon_reload(module, &why);
            }
            Next::Swap => {
                drop(game);
                self.complete_reload(module, None);
            }
            Next::Restart(why) => {
                drop(game);
                self.complete_reload(module, Some(why));
            }
        }
    }

    /// Puts the new build in the old one's place, from `init` if there is a reason to restart.
    fn complete_reload(&mut self, module: ModId, restart: Option<&str>) {
        let Reload { update, builds, old, new, .. } =
            self.reloads.remove(&module).expect("in progress");
        let id = &update.module.id;
        let new_clients = self.content.mods[module.0 as usize].client != update.module.client;
        self.adopt(&update, builds);
        self.supervisor.pardon(|role| role == Role::server(module));
        match (restart, old) {
            (None, Some(old)) => {
                self.game.lock().pass_on(old, new);
                self.remove_half(old);
                self.game.lock().install(new, Call::Resume);
                self.answer(format!("{id} reloaded, with its state"));
            }
            _ => {
                self.stop_server_half(module);
                self.run_from_init(new, Role::server(module));
                self.answer(format!(
                    "{id} reloaded and restarted: {}",
                    restart.unwrap_or_default()
                ));
            }
        }
        if new_clients {
            self.restart_client_halves(module);
        }
    }

    /// Makes an update the mod's build, and remembers what it replaces.
    fn adopt(&mut self, update: &Update, builds: Builds) {
        let module = update.index;
        let mut game = self.game.lock();
        for archetype in &update.archetypes {
            game.world.add_archetype(archetype.clone());
        }
        game.names.declare(module, &update.module);
        let state = game.module(module);
        let slot = &mut self.slots[module.0 as usize];
        let replaced = Version {
            content: std::mem::replace(&mut state.content, update.module.clone()),
            builds: std::mem::replace(&mut slot.builds, builds),
            storage: state.storage.committed().clone(),
        };
        // Giving a stopped build another try must not cost the way back to the good one.
        let is_retry = state.server.is_none()
            && (&replaced.content.server, &replaced.content.client)
                == (&update.module.server, &update.module.client);
        slot.before_update = slot.before_update.take().filter(|_| is_retry).or(Some(replaced));
        self.content.apply(update);
    }

    /// Gives up a mod's reload, if it has one, and lets the old build go on.
    pub(super) fn abandon_reload(&mut self, module: ModId, why: &str) {
        let Some(reload) = self.reloads.remove(&module) else { return };
        self.remove_half(reload.new);
        let mut game = self.game.lock();
        if let Some(old) = reload.old {
            let seat = &mut game.seats[old];
            seat.paused = false;
            seat.first = None;
            game.wake(old);
        }
        let text = not_reloaded(&reload.update.module.id, why);
        game.report(crate::Report::Rejected { text });
    }

    /// Deals with a server half's failure if its mod is being reloaded. Neither build is blamed.
    pub(super) fn fail_during_reload(&mut self, module: ModId, half: HalfId) -> bool {
        let Some(reload) = self.reloads.get_mut(&module) else { return false };
        if half == reload.new {
            self.abandon_reload(module, "the new build failed");
            return true;
        }
        reload.old = None;
        let (new, restoring) = (reload.new, reload.restoring);
        self.stop_server_half(module);
        if restoring || self.game.lock().seats[new].busy_since.is_some() {
            // The new build may yet fail, and must have something to fall back on.
            self.abandon_reload(module, "the old build failed while it was being replaced");
            self.start_half(Role::server(module));
        } else {
            self.complete_reload(module, Some("the old build failed"));
        }
        true
    }

    pub(super) fn roll_back(&mut self, module: ModId) -> Result<(), String> {
        let current = self.content.mods[module.0 as usize].clone();
        // That is the last update, and going further back would discard storage that nobody meant to.
        if self.reloads.contains_key(&module) {
            self.abandon_reload(module, "it was rolled back");
            return Ok(());
        }
        let Some(Version { content, builds, storage }) = self.slot(module).before_update.take()
        else {
            return Err(format!("{} has no update to roll back in this session", current.id));
        };
        let earlier = Arc::new(current.rolled_back_to(&content));
        Arc::make_mut(&mut self.content.mods)[module.0 as usize] = earlier.clone();
        self.slot(module).builds = builds;
        let mut game = self.game.lock();
        let state = game.module(module);
        state.content = earlier;
        state.storage.replace(storage);
        game.storage_changed = true;
        drop(game);
        self.restart_mod(module);
        self.answer(format!(
            "{} rolled back to the build and storage that it had before its last update",
            current.id
        ));
        Ok(())
    }
}
