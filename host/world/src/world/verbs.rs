//! Mods' verbs, and the reading of a player's line into a task.

use super::World;
use crate::guards::Pending;
use crate::model::split_verb;
use crate::{
    Action, ActionId, Asker, Attempt, Guarded, LineError, ModId, ModVerb, ParseError, Refusal,
    SessionId, Submitted, Task, Verb, VerbKind, values,
};

impl World {
    /// Adds or replaces one of a mod's verbs. A clash is logged; `author:mod/name` always works.
    pub fn register_verb(
        &mut self,
        of: ModId,
        name: &str,
        help: &str,
        kind: VerbKind,
    ) -> Result<(), Refusal> {
        self.verbs.register(&mut self.cx, of, name, help, kind)
    }

    /// Every mod's verbs, in load order and then by name.
    pub fn verbs(&self) -> impl Iterator<Item = &ModVerb> {
        self.verbs.iter()
    }

    /// The mod's verb that a bare word or a full name means.
    pub fn mod_verb(&self, word: &str) -> Option<&ModVerb> {
        self.verbs.find(&self.cx, word)
    }

    /// Acts on a line that a player typed: an action, `stop`, or a mod's verb.
    pub fn submit_line(
        &mut self,
        session: SessionId,
        line: &str,
        is_operator: bool,
    ) -> Result<Submitted, LineError> {
        let (word, arguments) = split_verb(line)?;
        values::speech(arguments, self.cx.limits.chat_bytes)?;
        if word.eq_ignore_ascii_case("stop") {
            let body = self.players.body(session)?;
            let stop = |body| match arguments.eq_ignore_ascii_case("walking") {
                true => self.actions_mut().stop_walking(body),
                false => self.actions_mut().stop(body),
            };
            return Ok(Submitted::Stopped(body.map_or(0, stop)));
        }
        if Verb::named(word).is_some() {
            let action = Action::parse(line, self.cx.settings.tick_rate)?;
            return self.submit_action(session, action).map(Submitted::Queued);
        }
        let verb =
            self.mod_verb(word).ok_or_else(|| self.verbs.unknown(word, is_operator))?.clone();
        match verb.kind {
            VerbKind::Queued => {
                let task = Task::Verb { of: verb.of, name: verb.name, arguments: arguments.into() };
                return self.submit_task(session, (task, None)).map(Submitted::Queued);
            }
            VerbKind::Operator if !is_operator => return Err(LineError::OperatorsOnly),
            VerbKind::Operator => {}
            VerbKind::Pure => {
                self.players.require(session)?;
                self.verbs.pace_pure_verb(&self.cx, session)?;
            }
        }
        let what = Guarded::Verb(verb.of, verb.name.clone());
        let attempt = Attempt::new(what, self.involved_player(session)?, Asker::Player(session));
        let attempt = Attempt { text: Some(arguments.into()), ..attempt };
        if self.guards.consult(&mut self.cx, attempt, Pending::Verb).is_none() {
            let player = self.players.require(session)?.clone();
            verb.raise(&mut self.cx, Some(player), arguments.into());
        }
        Ok(Submitted::Raised)
    }

    /// Cancels a player's uses of mods' verbs that wait in a queue or for guards, where `cancels` is true.
    pub fn cancel_verbs(&mut self, session: SessionId, cancels: impl Fn(ModId, &str) -> bool) {
        let waiting = self.guards.open_questions(|hearing| {
            let attempt = &hearing.attempt;
            matches!(hearing.pending, Pending::Verb)
                && attempt.actor.session == Some(session)
                && matches!(&attempt.what, Guarded::Verb(of, name) if cancels(*of, name))
        });
        for question in waiting {
            self.answer_guard(
                question,
                crate::GuardAnswer::Deny("you no longer have the permission".to_owned()),
            );
        }
        if let Ok(Some(body)) = self.players.body(session) {
            self.actions_mut().cancel_verbs(body, cancels);
        }
    }

    /// Queues an action that a player asked for without text.
    pub fn submit_action(
        &mut self,
        session: SessionId,
        action: Action,
    ) -> Result<ActionId, LineError> {
        self.submit_task(session, (Task::Action(action), None))
    }

    pub(super) fn submit_task(
        &mut self,
        session: SessionId,
        task: (Task, Option<crate::RoutedAction>),
    ) -> Result<ActionId, LineError> {
        let body = self.players.body(session)?.ok_or(LineError::NoBody)?;
        self.actions_mut().admit(body, Asker::Player(session), None, task)
    }

    /// Runs a mod's verb of any kind at once, for the operator's console.
    pub fn submit_console_verb(&mut self, line: &str) -> Result<(), LineError> {
        let (word, arguments) = split_verb(line)?;
        values::speech(arguments, self.cx.limits.chat_bytes)?;
        let unknown = || ParseError::unknown(word, self.verbs().map(|verb| &*verb.name));
        let verb = self.mod_verb(word).ok_or_else(unknown)?.clone();
        verb.raise(&mut self.cx, None, arguments.into());
        Ok(())
    }
}
