//! The verbs that mods add, and the reading of a player's line into a task.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::text::split_verb;
use crate::entity::Slot;
use crate::refusal::{excerpt, refusal};
use crate::{
    Action, ActionId, Asker, Event, Failure, ModId, Outcome, ParseError, Player, Refusal,
    SessionId, Task, Verb, World, name_key, values,
};

/// Words that the host answers to, besides the built-in actions.
const HOST_WORDS: [&str; 12] = [
    "stop", "language", "columns", "rows", "help", "queue", "who", "press", "release", "select",
    "more", "persona",
];
const LONGEST_NAME: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerbKind {
    /// Takes its turn in the player's queue, and gives standing over their body.
    Queued,
    /// Runs at once and must not change the world.
    Pure,
    /// Runs at once, for operators alone.
    Operator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModVerb {
    pub of: ModId,
    pub name: Arc<str>,
    pub help: String,
    pub kind: VerbKind,
    /// Only the mod's previous build registered it.
    inherited: bool,
}

#[derive(Default)]
pub(crate) struct ModVerbs {
    /// Of two with one name, the mod that loads first answers to the bare word.
    by_mod: BTreeMap<ModId, BTreeMap<Arc<str>, ModVerb>>,
    /// The ticks of each player's pure verbs in the last second.
    recent: BTreeMap<SessionId, VecDeque<u64>>,
}

impl ModVerbs {
    pub fn mark_inherited(&mut self, of: ModId) {
        let own = self.by_mod.get_mut(&of).into_iter().flat_map(BTreeMap::values_mut);
        own.for_each(|verb| verb.inherited = true);
    }

    pub fn forget_inherited(&mut self, of: ModId) {
        self.by_mod.entry(of).and_modify(|own| own.retain(|_, verb| !verb.inherited));
    }

    pub fn forget_player(&mut self, session: SessionId) {
        self.recent.remove(&session);
    }
}

/// What became of a player's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Submitted {
    Queued(ActionId),
    /// A pure or operator verb was raised as [`Event::Verb`].
    Raised,
    /// `stop` cancelled this many tasks.
    Stopped(usize),
}

/// Why a line or an action was not accepted. Displays in English.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LineError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("you have no body")]
    NoBody,
    #[error("a field holds this mobile, so it takes no new actions")]
    Held,
    #[error("the queue is full: it holds {0} actions")]
    QueueFull(u32),
    #[error("too fast: at most {0} a second")]
    TooFast(u32),
    #[error("that verb is for operators only")]
    OperatorsOnly,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

fn is_host_word(word: &str) -> bool {
    Verb::named(word).is_some() || HOST_WORDS.contains(&word)
}

impl World {
    /// Adds or replaces one of a mod's verbs. A clash is logged; `author:mod/name` always works.
    pub fn register_verb(
        &mut self,
        of: ModId,
        name: &str,
        help: &str,
        kind: VerbKind,
    ) -> Result<(), Refusal> {
        self.work.add(1000);
        let is_word = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        if name.is_empty() || name.len() > LONGEST_NAME || !is_word {
            let name = excerpt(name);
            return Err(refusal!(
                BadValue,
                "`{name}` is not a verb: use 1 to {LONGEST_NAME} letters, digits, `-` or `_`"
            ));
        }
        values::text("a verb's help", help, self.limits.text_bytes)?;
        let (name, limit): (Arc<str>, _) = (name_key(name).into(), self.limits.verbs_per_mod);
        let own = self.verbs.by_mod.entry(of).or_default();
        let is_new = own.get(&name).is_none_or(|verb| verb.inherited);
        if is_new && own.values().filter(|verb| !verb.inherited).count() >= limit as usize {
            return Err(Refusal::quota(&self.mods[of].info.name, "verbs", limit));
        }
        let verb = ModVerb { of, name: name.clone(), help: help.into(), kind, inherited: false };
        own.insert(name.clone(), verb);
        let rival =
            self.verbs.by_mod.iter().find(|&(&id, verbs)| id != of && verbs.contains_key(&name));
        let rival = rival.map(|(&id, _)| format!("`{}`", self.mods[id].info.name));
        if let Some(rival) =
            is_host_word(&name).then(|| "the host".into()).or(rival).filter(|_| is_new)
        {
            let me = &self.mods[of].info.name;
            self.log(
                Some(of),
                format!(
                    "the verb `{name}` clashes with that of {rival}; `{me}/{name}` always works"
                ),
            );
        }
        Ok(())
    }

    /// Every mod's verbs, in load order and then by name.
    pub fn verbs(&self) -> impl Iterator<Item = &ModVerb> {
        self.verbs.by_mod.values().flat_map(BTreeMap::values)
    }

    /// The mod's verb that a bare word or a full name means.
    pub fn mod_verb(&self, word: &str) -> Option<&ModVerb> {
        let word = name_key(word);
        match word.split_once('/') {
            Some((owner, name)) => self.verbs.by_mod.get(&self.mods.named(owner)?)?.get(name),
            None if is_host_word(&word) => None,
            None => self.verbs.by_mod.values().find_map(|verbs| verbs.get(word.as_str())),
        }
    }

    fn unknown_verb(&self, word: &str, is_operator: bool) -> LineError {
        let offered = self.verbs().filter(|verb| is_operator || verb.kind != VerbKind::Operator);
        let known = offered
            .map(|verb| &*verb.name)
            .chain(Verb::all().map(|verb| verb.name()))
            .chain(HOST_WORDS);
        ParseError::unknown(word, known).into()
    }

    /// Acts on a line that a player typed: an action, `stop`, or a mod's verb.
    pub fn submit_line(
        &mut self,
        session: SessionId,
        line: &str,
        is_operator: bool,
    ) -> Result<Submitted, LineError> {
        let (word, arguments) = split_verb(line)?;
        self.check_speech(arguments)?;
        if word.eq_ignore_ascii_case("stop") {
            let body = self.participant(session)?.body;
            return Ok(Submitted::Stopped(
                body.map_or(0, |body| self.cancel_tasks(body, |_| true)),
            ));
        }
        if Verb::named(word).is_some() {
            let action = Action::parse(line, self.settings.tick_rate)?;
            return self.submit_action(session, action).map(Submitted::Queued);
        }
        let verb = self.mod_verb(word).ok_or_else(|| self.unknown_verb(word, is_operator))?.clone();
        match verb.kind {
            VerbKind::Queued => {
                let task = Task::Verb { of: verb.of, name: verb.name, arguments: arguments.into() };
                return self.submit_task(session, task).map(Submitted::Queued);
            }
            VerbKind::Operator if !is_operator => return Err(LineError::OperatorsOnly),
            VerbKind::Operator => {}
            VerbKind::Pure => self.pace_pure_verb(session)?,
        }
        let player = self.participant(session)?.player.clone();
        self.raise_verb(verb, Some(player), arguments.into());
        Ok(Submitted::Raised)
    }

    /// Queues an action that a player asked for without text.
    pub fn submit_action(
        &mut self,
        session: SessionId,
        action: Action,
    ) -> Result<ActionId, LineError> {
        self.submit_task(session, Task::Action(action))
    }

    fn submit_task(&mut self, session: SessionId, task: Task) -> Result<ActionId, LineError> {
        let body = self.participant(session)?.body.ok_or(LineError::NoBody)?;
        self.admit(body, Asker::Player(session), task)
    }

    /// Runs a mod's verb of any kind at once, for the operator's console.
    pub fn submit_console_verb(&mut self, line: &str) -> Result<(), LineError> {
        let (word, arguments) = split_verb(line)?;
        self.check_speech(arguments)?;
        let unknown = || ParseError::unknown(word, self.verbs().map(|verb| &*verb.name));
        let verb = self.mod_verb(word).ok_or_else(unknown)?.clone();
        self.raise_verb(verb, None, arguments.into());
        Ok(())
    }

    fn pace_pure_verb(&mut self, session: SessionId) -> Result<(), LineError> {
        self.participant(session)?;
        let (recent, limit) =
            (self.verbs.recent.entry(session).or_default(), self.limits.pure_verbs_per_second);
        recent.retain(|&then| self.tick < then + u64::from(self.settings.tick_rate));
        if recent.len() >= limit as usize {
            return Err(LineError::TooFast(limit));
        }
        recent.push_back(self.tick);
        Ok(())
    }

    fn raise_verb(&mut self, verb: ModVerb, player: Option<Player>, arguments: String) {
        self.events.push(Event::Verb {
            to: verb.of,
            player,
            verb: verb.name,
            kind: verb.kind,
            arguments,
        });
    }

    pub(super) fn run_queued_verb(
        &mut self,
        actor: Slot,
        of: ModId,
        name: &str,
        arguments: String,
    ) {
        let verb = self.verbs.by_mod.get(&of).and_then(|verbs| verbs.get(name));
        let outcome = match verb.filter(|verb| verb.kind == VerbKind::Queued).cloned() {
            Some(verb) => {
                let player = self.entities[actor].player.and_then(|session| self.player(session));
                self.raise_verb(verb, player.cloned(), arguments);
                Outcome::Done
            }
            None => Outcome::Failed(Failure::VerbGone),
        };
        self.end_task(actor, outcome, self.ticks_in(self.limits.verb_delay_ms));
    }
}
