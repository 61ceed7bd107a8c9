//! `?TYPED`: the ways in which the last word of a line could go on. A line is trimmed, so a last
//! word of `?` stands for one that has not been begun.

use std::collections::BTreeSet;

use roost_world::{SessionId, Verb, name_key};

use super::Parameters;
use crate::Report;
use crate::bindings::wit::parameters::Kind;
use crate::capabilities::Core;
use crate::kernel::Rate;

const MOST_OPTIONS: usize = 20;
/// Past either rate, a request is ignored.
const FOR_ONE: Rate = Rate { per_second: 10, burst: 10 };
/// Names and verbs that are looked at, for all players. Each takes up to a microsecond.
const FOR_ALL: Rate = Rate { per_second: 65_536, burst: 2048 };

impl Parameters {
    pub(super) fn complete(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) {
        let now = core.kernel.moment();
        if self.completions_for.entry(by).or_default().take(now, FOR_ONE, 1).is_err()
            || self.completions.take(now, FOR_ALL, 1).is_err()
        {
            return;
        }
        self.completions.overdraw(
            now,
            FOR_ALL,
            (64 + core.players.len() + core.world.verbs().count()) as u64,
        );
        let mut words: Vec<&str> = [word].into_iter().chain(rest.split_whitespace()).collect();
        let typed = words.join(" ");
        let begun = name_key(words.pop().unwrap_or_default().trim_end_matches('?'));
        let may_use = core.verb_filter(by);
        let signature = core
            .world
            .mod_verb(word)
            .filter(|verb| may_use(core, verb))
            .and_then(|verb| self.of(verb));
        let candidates: Vec<&str> = match words.len().checked_sub(1) {
            None => {
                let of_mods = core
                    .world
                    .verbs()
                    .filter(|verb| verb.name.starts_with(&begun) && may_use(core, verb));
                let own = Verb::all()
                    .map(Verb::name)
                    .chain(core.player_commands.iter().map(|(word, _)| *word));
                let own: Vec<&str> = own.collect();
                of_mods.map(|verb| &*verb.name).chain(own).collect()
            }
            Some(place) => match signature.and_then(|it| it.0.get(place)).map(|it| &it.kind) {
                Some(Kind::Player | Kind::Account) => {
                    core.players.values().map(|it| &*it.who.name).collect()
                }
                Some(Kind::Word(words)) => words.iter().map(String::as_str).collect(),
                _ => Vec::new(),
            },
        };
        let fitting: BTreeSet<_> =
            candidates.into_iter().filter(|it| name_key(it).starts_with(&begun)).collect();
        let options = fitting
            .into_iter()
            .take(MOST_OPTIONS)
            .map(|last| [&words[..], &[last]].concat().join(" "))
            .collect();
        let (player, usage) =
            (core.players[&by].who.name.clone(), signature.map(|it| it.usage(word)));
        core.kernel.report(Report::Completions { player, typed, options, usage });
    }
}
