//! Starting and stopping halves, and what follows a failure: a restart, then a quarantine.
//!
//! Invariant: a failure changes nothing for other mods, and erases nothing that is saved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use roost_world::{ModId, SessionId};

use super::Session;
use super::scheduler::Runner;
use crate::sandbox::bindings::wit::Cause;
use crate::sandbox::{Build, Fault, Instance};
use crate::state::{Call, Event, HalfId, Participant};
use crate::{Level, Report};

/// A place for a half, which outlasts the instances that fill it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Role {
    /// Whom a client half serves.
    pub(super) player: Option<SessionId>,
    pub(super) module: ModId,
}

impl Role {
    pub(super) fn server(module: ModId) -> Self {
        Self { player: None, module }
    }
}

#[derive(Default)]
pub(super) struct Supervisor {
    health: BTreeMap<Role, Health>,
    /// When each quarantine ends.
    retries: BTreeSet<(u64, Role)>,
    /// Server halves whose `init` waits for their mod's many entities to be cleared or put back.
    waiting: BTreeMap<ModId, HalfId>,
}

#[derive(Default)]
struct Health {
    last_failure: u64,
    /// Failures that have not been forgiven.
    failures: u32,
    quarantines: u32,
    quarantined_until: Option<u64>,
}

impl Supervisor {
    pub(super) fn is_quarantined(&self, role: Role) -> bool {
        self.health.get(&role).is_some_and(|health| health.quarantined_until.is_some())
    }

    pub(super) fn is_waiting(&self, module: ModId) -> bool {
        self.waiting.contains_key(&module)
    }

    /// Wipes the record of each role that `matches`.
    pub(super) fn pardon(&mut self, matches: impl Fn(Role) -> bool) {
        self.health.retain(|&role, _| !matches(role));
        self.retries.retain(|&(_, role)| !matches(role));
    }
}

impl Session {
    /// An instance that runs nothing of its mod's until it is installed.
    pub(super) fn instantiate(
        &mut self,
        build: Arc<Build>,
        module: ModId,
        player: Option<Arc<Participant>>,
    ) -> HalfId {
        let half = self.game.lock().add_seat(module, player);
        let instance = Instance::new(build, self.game.clone(), half);
        self.runners.insert(half, Runner::new(instance, self.now));
        half
    }

    /// Starts a half from `init`, if its mod has one and is enabled.
    pub(super) fn start_half(&mut self, role: Role) {
        let slot = &self.slots[role.module.0 as usize];
        let build = if role.player.is_some() { &slot.builds.client } else { &slot.builds.server };
        let Some(build) = build.clone().filter(|_| !slot.disabled) else { return };
        let player = role.player.and_then(|session| self.game.lock().participant(session));
        let half = self.instantiate(build, role.module, player);
        self.run_from_init(half, role);
    }

    pub(super) fn run_from_init(&mut self, half: HalfId, role: Role) {
        let mut game = self.game.lock();
        if role.player.is_none() && !game.set_up(role.module) {
            self.supervisor.waiting.insert(role.module, half);
            return;
        }
        // What happened before the half was there is not for it.
        game.route_world_events();
        game.install(half, Call::Init);
        if role.player.is_some() {
            game.hold_signals(role.player);
            return;
        }
        if game.hears_arrivals(role.module) {
            for who in game.players.values().map(|player| player.who.clone()).collect::<Vec<_>>() {
                let stamp = game.stamp(Some(Cause::Player(who.session.0)));
                game.post(half, Event { stamp, player: Some(who), call: Call::Join });
            }
        }
        game.world.repeat_contacts(role.module);
        game.route_world_events();
    }

    /// Goes on with what was too much for one tick: one mod's teardown, and the starts that wait.
    pub(super) fn advance_restarts(&mut self) {
        let clearing = self.game.lock().clearings.keys().next().copied();
        for (module, half) in std::mem::take(&mut self.supervisor.waiting) {
            self.run_from_init(half, Role::server(module));
        }
        if let Some(module) = clearing.filter(|&module| self.game.lock().clear_some(module)) {
            self.note_absence(module);
        }
    }

    fn note_absence(&self, module: ModId) {
        if !self.supervisor.is_waiting(module) {
            self.game.lock().note_absence(module);
        }
    }

    /// Drops an instance, cancelling its call.
    pub(super) fn remove_half(&mut self, half: HalfId) {
        self.runners.remove(&half);
        self.game.lock().remove_seat(half);
    }

    /// Stops a mod's server half and takes what it made out of the world.
    pub(super) fn stop_server_half(&mut self, module: ModId) {
        let half = self.game.lock().module(module).server;
        if let Some(half) = half.or(self.supervisor.waiting.remove(&module)) {
            self.remove_half(half);
        }
        self.game.lock().tear_down(module);
    }

    /// Stops a mod's client halves, and starts them again if it has a build and is enabled.
    pub(super) fn restart_client_halves(&mut self, module: ModId) {
        self.supervisor.pardon(|role| role.module == module && role.player.is_some());
        let game = self.game.lock();
        let people = game.players.iter().filter(|(_, player)| !player.is_bot);
        let halves: Vec<_> =
            people.map(|(&session, it)| (session, it.clients.get(&module).copied())).collect();
        drop(game);
        for (session, half) in halves {
            if let Some(half) = half {
                self.remove_half(half);
            }
            self.start_half(Role { player: Some(session), module });
        }
    }

    pub(super) fn fail(&mut self, half: HalfId, fault: Fault) {
        let mut game = self.game.lock();
        game.flush_prints(half);
        let seat = &game.seats[half];
        let role =
            Role { module: seat.module, player: seat.player.as_ref().map(|who| who.session) };
        let never_ran = seat.in_flight.is_none() && seat.busy_since.is_some();
        let between_calls = if never_ran { "instantiation" } else { "its queue" };
        let report = Report::Failed {
            module: game.mod_name(role.module).clone(),
            player: seat.player.as_ref().map(|who| who.name.clone()),
            handler: seat.in_flight.as_ref().map_or(between_calls, |call| call.handler).to_owned(),
            cause: fault.cause,
        };
        game.report(report);
        for frame in fault.backtrace {
            game.note(Level::Error, Some(role.module), format!("  at {frame}"));
        }
        drop(game);

        if role.player.is_none() && self.fail_during_reload(role.module, half) {
            return;
        }
        match role.player {
            None => self.stop_server_half(role.module),
            Some(_) => self.remove_half(half),
        }
        let outcome = if never_ran && self.now == 0 {
            self.left_out += 1;
            self.slot(role.module).builds.server = None;
            "left out, because its server half cannot be instantiated".to_owned()
        } else {
            self.restart_or_quarantine(role, fault.out_of_memory)
        };
        self.note_absence(role.module);
        let whose = self.game.lock().participant_name(role.player);
        let text =
            whose.map_or(outcome.clone(), |name| format!("{name}'s client half is {outcome}"));
        self.game.lock().warn(role.module, text);
    }

    fn restart_or_quarantine(&mut self, role: Role, out_of_memory: bool) -> String {
        let (limits, rate) = (&self.content.config.limits, u64::from(self.tick_rate()));
        let health = self.supervisor.health.entry(role).or_default();
        if self.now - health.last_failure >= limits.forgive_seconds.saturating_mul(rate) {
            *health = Health::default();
        }
        health.last_failure = self.now;
        health.failures += 1;
        // At startup no time passes between tries, so forgiveness must not allow a third.
        let had_its_restart =
            self.now == 0 && self.slots[role.module.0 as usize].costs.restarts > 0;
        if health.failures == 1 && !out_of_memory && !had_its_restart {
            self.slot(role.module).costs.restarts += 1;
            self.start_half(role);
            return "restarted; a second failure will quarantine it".to_owned();
        }
        let seconds = limits.quarantine_seconds.saturating_mul(1 << health.quarantines.min(20));
        let until = self.now.saturating_add(seconds.saturating_mul(rate).max(1));
        health.quarantines += 1;
        health.quarantined_until = Some(until);
        self.supervisor.retries.insert((until, role));
        format!("quarantined for {seconds} s, or until it is reloaded")
    }

    pub(super) fn retry_quarantined(&mut self) {
        while let Some(&(until, role)) = self.supervisor.retries.first()
            && until <= self.now
        {
            self.supervisor.retries.pop_first();
            let health = self.supervisor.health.entry(role).or_default();
            // Time in quarantine earns no forgiveness.
            (health.quarantined_until, health.last_failure) = (None, self.now);
            self.slot(role.module).costs.restarts += 1;
            self.game.lock().note(
                Level::Info,
                Some(role.module),
                "trying again after its quarantine".into(),
            );
            self.start_half(role);
        }
    }

    pub(super) fn set_enabled(&mut self, module: ModId, enabled: bool) -> Result<(), String> {
        let name = self.content.mods[module.0 as usize].id.clone();
        let state = if enabled { "enabled" } else { "disabled" };
        let quarantined = self.supervisor.is_quarantined(Role::server(module));
        if self.slot(module).disabled != enabled && !(enabled && quarantined) {
            return Err(format!("{name} is already {state}"));
        }
        self.abandon_reload(module, "it was disabled");
        self.slot(module).disabled = !enabled;
        self.restart_mod(module);
        self.answer(format!("{name} is {state}"));
        Ok(())
    }

    /// Starts a mod afresh with a clean record, or leaves it stopped if it is disabled.
    pub(super) fn restart_mod(&mut self, module: ModId) {
        self.supervisor.pardon(|role| role.module == module);
        self.stop_server_half(module);
        self.start_half(Role::server(module));
        self.note_absence(module);
        self.restart_client_halves(module);
    }
}
