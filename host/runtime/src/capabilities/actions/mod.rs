//! Action queues and mods' verbs: what players and mobiles do, and who hears how it ended.

mod calls;
mod imports;

use std::collections::BTreeMap;
use std::fmt::Display;

use roost_world::{ActionId, Asker, Event, ModId, Outcome, Party, SessionId, Submitted, Task};

use self::calls::{Step, Verb};
use super::call::Batch;
use super::capability::{PlayerCommand, Shown};
use super::core::{refusal, split};
use super::exports::{ExportFinder, find_export};
use super::refused::{Code, Refused};
use super::{Capability, Core};
use crate::bindings::wit::action_events;
use crate::input::ConsoleLine;
use crate::kernel::Topic;
use crate::messages::{self, Message};
use crate::{Input, Report};

const COMPLETED: Topic = Topic("completed", 0);

#[derive(Default)]
pub(crate) struct Actions {
    /// The lines that each mod has told each player on this tick.
    told: BTreeMap<(ModId, SessionId), usize>,
}

impl Actions {
    fn count_line(&mut self, core: &Core, from: ModId, to: SessionId) -> Result<(), Refused> {
        let (told, cap) =
            (self.told.entry((from, to)).or_default(), core.kernel.limits().lines_told_per_tick);
        *told += 1;
        match *told > cap {
            true => Err(Code::Overloaded.because(format!(
                "a mod may tell one player {cap} lines a tick; send the rest later"
            ))),
            false => Ok(()),
        }
    }
}

impl Capability for Actions {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, action_events, "roost:ext/action-events@0.1.0");
    }

    fn console_lines(&self) -> &'static [ConsoleLine] {
        &[
            ConsoleLine {
                form: "as NAME LINE",
                parse: |words| {
                    Ok(Input::Line { name: words.word("NAME")?, text: words.text("LINE")? })
                },
            },
            ConsoleLine {
                form: "verb TEXT",
                parse: |words| Ok(Input::Verb { text: words.text("TEXT")? }),
            },
        ]
    }

    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[("stop", "stop [walking]"), ("queue", "queue")]
    }

    fn apply(&mut self, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
        let Input::Verb { text } = input else { return None };
        Some(core.world.submit_console_verb(text).map_err(|why| why.to_string()))
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, _: &str) -> Option<Shown> {
        (word == "queue").then(|| list_queue(core, by))
    }

    fn begin_tick(&mut self, _: &mut Core) {
        self.told.clear();
    }

    fn route(&mut self, core: &mut Core, event: &Event) -> bool {
        match event {
            Event::ActionEnded { to: Asker::Mod(to), id, actor, outcome, .. } => {
                core.notify(*to, Batch::of(ended(*id, actor, outcome)));
            }
            Event::ActionEnded { to: Asker::Player(player), task, outcome, .. } => {
                let verb = match task {
                    Task::Action(action) => action.verb().name(),
                    Task::Verb { name, .. } => name,
                    Task::Step(_) => return true,
                };
                tell_ending(core, *player, verb, task, outcome);
            }
            Event::Completed { to, deed } if core.server_hears(*to, COMPLETED) => {
                core.notify(*to, Batch::of(action_events::Deed::from(deed)));
            }

            Event::ScriptStep { to, step, actor } => {
                if !core.tell_server(*to, None, Step { step: *step, actor: *actor }) {
                    core.world.finish_step(*step);
                }
            }
            Event::Verb { to, player, verb, kind, arguments } => {
                let player = player.as_ref().and_then(|player| core.participant(player.session));
                let (name, arguments) = (verb.to_string(), arguments.clone());
                let verb = Verb { name, arguments, by_player: player.is_some(), kind: *kind };
                core.tell_server(*to, player, verb);
            }
            _ => return false,
        }
        true
    }
}

/// Queues a player's line as an action or a mod's verb, or says why it cannot be.
pub(super) fn submit_line(core: &mut Core, by: SessionId, line: &str) -> Shown {
    match core.check_typed_verb(by, line) {
        Ok(as_operator) => submit_permitted(core, by, line, as_operator),
        Err(refusal) => refusal,
    }
}

pub(super) fn submit_permitted(
    core: &mut Core,
    by: SessionId,
    line: &str,
    as_operator: bool,
) -> Shown {
    match core.world.submit_line(by, line, as_operator) {
        Ok(Submitted::Stopped(0)) if !split(line).1.eq_ignore_ascii_case("walking") => {
            vec![Message::new("nothing-to-stop")]
        }
        Ok(_) => Vec::new(),
        Err(why) => refusal(line, &why),
    }
}

fn list_queue(core: &Core, of: SessionId) -> Shown {
    let tasks = core.world.body_of(of).into_iter().flat_map(|body| core.world.queue_lines(body));
    let mut lines: Shown = (1..)
        .zip(tasks)
        .map(|(place, task)| Message::verbatim(format!("{place}. {task}")))
        .collect();
    lines.insert(0, Message::new(if lines.is_empty() { "queue-empty" } else { "queue-heading" }));
    lines
}

fn ended(action: ActionId, actor: &Party, outcome: &Outcome) -> action_events::Ended {
    let outcome = match outcome {
        Outcome::Done => action_events::Outcome::Done,
        Outcome::Failed(why) => action_events::Outcome::Failed(why.to_string()),
        Outcome::Cancelled => action_events::Outcome::Cancelled,
    };
    action_events::Ended { action: action.0, actor: actor.key.into(), outcome }
}

pub(super) fn tell_ending(
    core: &mut Core,
    player: SessionId,
    verb: &str,
    task: &dyn Display,
    outcome: &Outcome,
) {
    match outcome {
        Outcome::Done => {
            if let Some(who) = core.participant(player) {
                core.kernel
                    .report(Report::Done { player: who.name.clone(), verb: verb.to_owned() });
            }
        }
        Outcome::Failed(why) => core.tell(player, &[messages::failed(task, why)]),
        Outcome::Cancelled => core.tell(player, &[Message::new("cancelled").with("action", task)]),
    }
}
