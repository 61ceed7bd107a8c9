//! The parameters that mods declare for their verbs: checking a line against them, and completing one.

mod completion;
mod signature;

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{ModId, ModVerb, SessionId, name_key};

pub(super) use self::signature::Range;
use self::signature::Signature;
use super::capability::Shown;
use super::core::split;
use super::refused::Code;
use super::{Capability, Core, Guest, actions, quoted};
use crate::Input;
use crate::bindings::wit::{Error, parameters};
use crate::kernel::{HalfId, Limiter, Participant, price};
use crate::messages::Language;

#[derive(Default)]
pub(crate) struct Parameters {
    /// By mod and verb, each with the half that declared it.
    declared: BTreeMap<(ModId, Arc<str>), (HalfId, Signature)>,
    completions_for: BTreeMap<SessionId, Limiter>,
    completions: Limiter,
}

impl Parameters {
    fn of(&self, verb: &ModVerb) -> Option<&Signature> {
        self.declared.get(&(verb.of, verb.name.clone())).map(|(_, signature)| signature)
    }

    /// The line as the mod is to get it. `None` for a verb that declares nothing.
    fn parse(&self, core: &Core, word: &str, rest: &str) -> Option<Result<String, Shown>> {
        let signature = self.of(core.world.mod_verb(word)?)?;
        Some(signature.parse(core, word, rest).map(|arguments| format!("{word} {arguments}")))
    }
}

impl Capability for Parameters {
    fn apply(&mut self, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
        let Input::Verb { text } = input else { return None };
        let (word, rest) = split(text);
        Some(match self.parse(core, &word, rest)? {
            Ok(line) => core.world.submit_console_verb(&line).map_err(|why| why.to_string()),
            Err(why) => {
                Err(Vec::from_iter(why.iter().map(|it| it.render(Language::English))).join(" "))
            }
        })
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        if let Some(word) = word.strip_prefix('?') {
            self.complete(core, by, word, rest);
            return Some(Vec::new());
        } else if self.declared.is_empty() {
            return None;
        }
        let parsed = self.parse(core, word, rest)?;
        // Someone who may not use a verb is told that, and nothing of what it takes.
        core.check_typed_verb(by, word).ok().filter(|&may| may)?;
        Some(parsed.map_or_else(|why| why, |line| actions::submit_line(core, by, &line)))
    }

    fn half_started(&mut self, core: &mut Core, half: HalfId) {
        let module = core.kernel.halves[half].module;
        if core.kernel.server(module) == Some(half) {
            self.declared.retain(|(of, _), (by, _)| *of != module || *by == half);
        }
    }

    fn player_leaving(&mut self, _: &mut Core, who: &Arc<Participant>) {
        self.completions_for.remove(&who.session);
    }
}

impl parameters::Host for Guest {
    fn declare(&mut self, verb: String, written: Vec<parameters::Parameter>) -> Result<(), Error> {
        let words = |it: &parameters::Parameter| {
            if let parameters::Kind::Word(words) = &it.kind { 1 + words.len() } else { 1 }
        };
        self.change("parameters.declare", verb.len(), |import| {
            import.charge(price::each(written.iter().map(words).sum(), 2 * price::TEXT));
            let (core, module) = (&import.game.core, import.module);
            let full_name = format!(
                "{}/{}",
                core.kernel.mod_name(module),
                name_key(&super::core::excerpt(&verb))
            );
            let Some(verb) = core.world.mod_verb(&full_name) else {
                return Err(Code::Unresolved.because(format!(
                    "this mod has no verb {}; register it first",
                    quoted(&verb)
                )));
            };
            let declared = &mut import.game.capabilities.parameters.declared;
            declared.insert((module, verb.name.clone()), (import.half, Signature::new(written)?));
            Ok(())
        })
    }
}
