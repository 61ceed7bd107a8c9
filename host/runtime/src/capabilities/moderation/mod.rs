//! Kicks, bans and mutes that a mod asks for, and the console lines that only a live server has.
//!
//! A session keeps no bans and cannot stop itself, so it asks whoever runs it, with a record.

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{ModId, composed};

use super::refused::Code;
use super::{Capability, Core, Guest};
use crate::bindings::wit::Error;
use crate::bindings::wit::moderation::{self, Measure};
use crate::content::Power;
use crate::kernel::{Limiter, Rate};
use crate::{Input, LeaveReason, Level, Report, check_player_name};

/// How the live server's own lines are written.
pub(crate) const SERVER_FORMS: [&str; 11] = [
    "who",
    "ban [NAME]",
    "unban NAME",
    "ban-address [ADDRESS]",
    "unban-address ADDRESS",
    "mute [NAME]",
    "unmute NAME",
    "revoke NAME",
    "reset-password NAME",
    "stop",
    "help [COMMAND]",
];

/// For each mod. A ban or a mute has the server write a file.
const MEASURES: Rate = Rate { per_second: 8, burst: 64 };

#[derive(Default)]
pub(crate) struct Moderation {
    /// Names that leave on the next tick.
    kicks: Vec<String>,
    /// What this tick has asked of the server.
    asked: Vec<String>,
    taken: BTreeMap<ModId, Limiter>,
}

impl Capability for Moderation {
    fn begin_tick(&mut self, _: &mut Core) {
        self.asked.clear();
    }
}

/// Whether a name or a key is that of an operator who is here. A guest may have an absent one's name.
pub(super) fn is_present_operator(core: &Core, name: &str) -> bool {
    let possessor = core.thing_named(name).ok().and_then(|thing| core.world.possessor(thing));
    possessor
        .or(core.world.session_named(name))
        .is_some_and(|player| core.players[&player].is_operator)
}

pub(super) fn is_operator(core: &Core, name: &str) -> bool {
    is_present_operator(core, name) || core.accounts.is_operators_name(name)
}

fn kick(core: &Core, name: &str) -> Option<Input> {
    core.world
        .session_named(name)
        .map(|_| Input::Leave { name: name.to_owned(), reason: LeaveReason::Kicked })
}

impl Moderation {
    pub(super) fn ask_server(&mut self, core: &mut Core, player: Option<Arc<str>>, line: &str) {
        self.asked.push(line.to_owned());
        core.kernel.report(Report::ServerLine { player, line: line.to_owned() });
    }

    pub(crate) fn take_kicks(&mut self, core: &Core) -> Vec<Input> {
        self.kicks.drain(..).filter_map(|name| kick(core, &name)).collect()
    }

    /// What a session with no server can do of the last tick's requests.
    pub(crate) fn stand_in_for_server(&self, core: &Core) -> Vec<Input> {
        let inputs = self.asked.iter().filter_map(|line| match line.split_once(' ')? {
            ("reload", module) => Some(Input::Reload { module: module.to_owned() }),
            ("ban", name) => kick(core, name),
            _ => None,
        });
        inputs.collect()
    }
}

impl moderation::Host for Guest {
    fn moderate(&mut self, measure: Measure, name: String) -> Result<(), Error> {
        self.change("moderation.moderate", 30 * name.len(), |import| {
            import.check_power(Power::Moderate)?;
            import.check_key(&name)?;
            check_player_name(&name).map_err(|why| Code::Host.because(why))?;
            let (core, state) = (&mut import.game.core, &mut import.game.capabilities.moderation);
            let (name, (word, is_against)) = (
                composed(&name),
                match measure {
                    Measure::Kick => ("kick", true),
                    Measure::Ban => ("ban", true),
                    Measure::Mute => ("mute", true),
                    Measure::Unban => ("unban", false),
                    Measure::Unmute => ("unmute", false),
                },
            );
            let is_protected =
                if measure == Measure::Kick { is_present_operator } else { is_operator };
            if is_against && is_protected(core, &name) {
                return Err(
                    Code::Refused.because(format!("{name} is an operator, whom no mod can {word}"))
                );
            }
            if state
                .taken
                .entry(import.module)
                .or_default()
                .take(core.kernel.moment(), MEASURES, 1)
                .is_err()
            {
                return Err(Code::Overloaded.because(format!(
                    "a mod may take {} such measures a second",
                    MEASURES.per_second
                )));
            }
            let line = format!("{word} {name}");
            core.kernel.note(Level::Info, Some(import.module), format!("runs: {line}"));
            match measure {
                Measure::Kick => state.kicks.push(name.into()),
                _ => state.ask_server(core, None, &line),
            }
            Ok(())
        })
    }
}
