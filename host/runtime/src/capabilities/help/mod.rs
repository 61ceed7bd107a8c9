//! `help` and `who`. Their answers grow with the server, so they are metered twice: for each player,
//! and for all together.

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{LineError, SessionId, Verb};

use super::capability::{PlayerCommand, Shown};
use super::core::{excerpt, refusal};
use super::{Capability, Core};
use crate::kernel::{Limiter, Participant, Rate};
use crate::messages::Message;

/// Lines of help and names, for all players. Each takes up to 5 µs to translate and wrap, so the
/// burst is worth about 2 ms, and the rate a tenth of that on each tick.
const ENTRIES: Rate = Rate { per_second: 4096, burst: 512 };
/// A longer answer counts as several, so that no one player can use up what all share.
const ENTRIES_PER_ASK: u64 = 50;

#[derive(Default)]
pub(crate) struct Help {
    asked: BTreeMap<SessionId, Limiter>,
    entries: Limiter,
}

impl Capability for Help {
    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[("who", "who"), ("help", "help [WORD]")]
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        if !matches!(word, "who" | "help") {
            return None;
        }
        let (now, cap) = (core.kernel.moment(), core.world.limits().pure_verbs_per_second);
        let rate = Rate { per_second: cap.into(), burst: cap.into() };
        if self.asked.entry(by).or_default().take(now, rate, 1).is_err() {
            return Some(refusal(word, &LineError::TooFast(cap)));
        }
        if self.entries.take(now, ENTRIES, 1).is_err() {
            return Some(vec![Message::new("server-busy").with("action", word)]);
        }
        let (answer, entries) = match word {
            "who" => (who(core), core.players.len()),
            _ => {
                let lines = help(core, by, &rest.to_lowercase());
                // Looking for one topic passes over every verb, at a tenth of the cost.
                let entries = lines.len() + core.world.verbs().count() / 10;
                (lines, entries)
            }
        };
        self.entries.overdraw(now, ENTRIES, entries as u64);
        self.asked.entry(by).or_default().overdraw(now, rate, entries as u64 / ENTRIES_PER_ASK);
        Some(answer)
    }

    fn player_leaving(&mut self, _: &mut Core, who: &Arc<Participant>) {
        self.asked.remove(&who.session);
    }
}

fn who(core: &Core) -> Shown {
    let names: Vec<_> = core.players.values().map(|player| &*player.who.name).collect();
    vec![Message::new("who").with("count", names.len()).with("names", names.join(", "))]
}

fn help(core: &Core, asker: SessionId, topic: &str) -> Shown {
    let wanted = |word: &str| topic.is_empty() || word == topic;
    let actions = Verb::all().map(|verb| (verb.name(), verb.usage()));
    let built_in = actions.chain(core.player_commands.iter().copied());
    let mut lines: Shown = built_in
        .filter(|(word, _)| wanted(word) && core.world.mod_verb(word).is_none())
        .map(|(word, usage)| Message::new(format!("help-{word}")).with("usage", usage))
        .collect();
    let may_use = core.verb_filter(asker);
    for verb in core.world.verbs() {
        let full_name = format!("{}/{}", core.kernel.mod_name(verb.of), verb.name);
        if (wanted(&verb.name) || wanted(&full_name)) && may_use(core, verb) {
            let has_the_word =
                core.world.mod_verb(&verb.name).is_some_and(|first| first.of == verb.of);
            let name = if has_the_word { &*verb.name } else { &full_name };
            let translated = core.translate(verb.of, asker, &format!("help-{}", verb.name));
            let help = translated.as_ref().unwrap_or(&verb.help);
            // Many begin with how to type the verb, as `pay NAME COINS: hand coins to someone` does.
            let own_usage = help
                .split_once(": ")
                .and_then(|(usage, what)| Some((usage.strip_prefix(&*verb.name)?, what)));
            let (arguments, what) = own_usage
                .filter(|(rest, _)| rest.is_empty() || rest.starts_with(' '))
                .unwrap_or(("", help));
            lines.push(Message::verbatim(format!("{name}{arguments} - {what}")));
        }
    }
    if topic.is_empty() {
        if !core.kernel.config.roles.is_empty() {
            let forms =
                core.console_forms_for(asker).into_iter().filter(|form| !form.starts_with("help"));
            lines.extend(forms.map(|form| Message::verbatim(format!("!{form}"))));
        }
        lines.insert(0, Message::new("help-heading"));
    } else if lines.is_empty() {
        lines.push(Message::new("unknown-verb").with("word", excerpt(topic)));
    }
    lines
}
