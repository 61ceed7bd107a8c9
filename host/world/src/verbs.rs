//! The verbs that mods add.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::context::Context;
use crate::refusal::{excerpt, refusal};
use crate::{
    Event, LineError, ModId, ParseError, Player, Refusal, SessionId, Verb, VerbKind, name_key,
    values,
};

/// Words that the host answers to, besides the built-in actions.
const HOST_WORDS: [&str; 12] = [
    "stop", "language", "columns", "rows", "help", "queue", "who", "press", "release", "select",
    "more", "persona",
];
const LONGEST_NAME: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModVerb {
    pub of: ModId,
    /// In lower case.
    pub name: Arc<str>,
    /// As the mod spelt it, which is how the mod is told of it.
    as_registered: Arc<str>,
    pub help: String,
    pub kind: VerbKind,
    /// Only the mod's previous build registered it.
    inherited: bool,
}

impl ModVerb {
    /// Has its mod run it. There is no player if the console asked.
    pub(crate) fn raise(&self, cx: &mut Context, player: Option<Player>, arguments: String) {
        let (to, verb, kind) = (self.of, self.as_registered.clone(), self.kind);
        cx.raise(Event::Verb { to, player, verb, kind, arguments });
    }
}

#[derive(Default)]
pub(crate) struct ModVerbs {
    /// Of two with one name, the mod that loads first answers to the bare word.
    by_mod: BTreeMap<ModId, BTreeMap<Arc<str>, ModVerb>>,
    /// The ticks of each player's pure verbs in the last second.
    recent: BTreeMap<SessionId, VecDeque<u64>>,
}

fn is_host_word(word: &str) -> bool {
    Verb::named(word).is_some() || HOST_WORDS.contains(&word)
}

impl ModVerbs {
    pub fn register(
        &mut self,
        cx: &mut Context,
        of: ModId,
        name: &str,
        help: &str,
        kind: VerbKind,
    ) -> Result<(), Refusal> {
        cx.work.add(1000);
        let is_word = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        if name.is_empty() || name.len() > LONGEST_NAME || !is_word {
            let name = excerpt(name);
            return Err(refusal!(
                BadValue,
                "`{name}` is not a verb: use 1 to {LONGEST_NAME} letters, digits, `-` or `_`"
            ));
        }
        values::text("a verb's help", help, cx.limits.text_bytes)?;
        let as_registered = name.into();
        let (name, limit): (Arc<str>, _) = (name_key(name).into(), cx.limits.verbs_per_mod);
        let own = self.by_mod.entry(of).or_default();
        let is_new = own.get(&name).is_none_or(|verb| verb.inherited);
        if is_new && own.values().filter(|verb| !verb.inherited).count() >= limit as usize {
            return Err(Refusal::quota(&cx.mods[of].name, "verbs", limit));
        }
        let verb = ModVerb {
            of,
            name: name.clone(),
            as_registered,
            help: help.into(),
            kind,
            inherited: false,
        };
        own.insert(name.clone(), verb);
        let rival = self.by_mod.iter().find(|&(&id, verbs)| id != of && verbs.contains_key(&name));
        let rival = rival.map(|(&id, _)| format!("`{}`", cx.mods[id].name));
        if let Some(rival) =
            is_host_word(&name).then(|| "the host".into()).or(rival).filter(|_| is_new)
        {
            let me = &cx.mods[of].name;
            cx.log(
                Some(of),
                format!(
                    "the verb `{name}` clashes with that of {rival}; `{me}/{name}` always works"
                ),
            );
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &ModVerb> {
        self.by_mod.values().flat_map(BTreeMap::values)
    }

    pub fn get(&self, of: ModId, name: &str) -> Option<&ModVerb> {
        self.by_mod.get(&of)?.get(name)
    }

    /// The mod's verb that a bare word or a full name means.
    pub fn find(&self, cx: &Context, word: &str) -> Option<&ModVerb> {
        let word = name_key(word);
        match word.split_once('/') {
            Some((owner, name)) => self.by_mod.get(&cx.mods.named(owner)?)?.get(name),
            None if is_host_word(&word) => None,
            None => self.by_mod.values().find_map(|verbs| verbs.get(word.as_str())),
        }
    }

    /// The error for a word that is no verb, with the nearest that this player could use.
    pub fn unknown(&self, word: &str, is_operator: bool) -> LineError {
        let offered = self.iter().filter(|verb| is_operator || verb.kind != VerbKind::Operator);
        let known = offered
            .map(|verb| &*verb.name)
            .chain(Verb::all().map(|verb| verb.name()))
            .chain(HOST_WORDS);
        ParseError::unknown(word, known).into()
    }

    pub fn pace_pure_verb(&mut self, cx: &Context, session: SessionId) -> Result<(), LineError> {
        let (recent, limit) =
            (self.recent.entry(session).or_default(), cx.limits.pure_verbs_per_second);
        recent.retain(|&then| cx.tick < then + u64::from(cx.settings.tick_rate));
        if recent.len() >= limit as usize {
            return Err(LineError::TooFast(limit));
        }
        recent.push_back(cx.tick);
        Ok(())
    }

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
