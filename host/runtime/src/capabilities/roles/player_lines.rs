//! Whether a player may run a line of the console, which they type as `!LINE`.
//!
//! Invariant: no such line lets anyone do what they have no permission for, or act on an operator.

use roost_world::{LineError, SessionId};

use super::console::RoleLine;
use super::not_permitted;
use super::policy::{Holder, keyword};
use crate::capabilities::core::{excerpt, refusal, split};
use crate::capabilities::moderation::{self, SERVER_FORMS};
use crate::capabilities::{Core, Game};
use crate::input::Mistake;
use crate::kernel::Rate;
use crate::messages::Message;
use crate::{Identity, Input, Level};

impl Game {
    /// Tells the player why if they may not run `line`, and logs it if they may. Answers with the input
    /// that the session is to apply, if there is one. `parse` reads a line of the session's console.
    pub(crate) fn authorize(
        &mut self,
        by: SessionId,
        line: &str,
        parse: fn(&str) -> Result<Input, Mistake>,
    ) -> Option<Input> {
        let core = &mut self.core;
        let (cap, now) = (core.world.limits().pure_verbs_per_second, core.kernel.moment());
        let rate = Rate { per_second: cap.into(), burst: cap.into() };
        let (word, rest) = split(line);
        let (typed, line) = (format!("!{line}"), format!("{word} {rest}"));
        let verdict =
            match self.capabilities.roles.lines_run.entry(by).or_default().take(now, rate, 1) {
                Ok(()) => judge(core, by, line.trim_end(), &typed, parse),
                Err(_) => Err(refusal(&typed, &LineError::TooFast(cap)).remove(0)),
            };
        let input = verdict.map_err(|why| core.tell(by, &[why])).ok()?;
        if word == "help" {
            let forms = core
                .console_forms_for(by)
                .into_iter()
                .filter(|form| rest.is_empty() || keyword(form) == rest);
            let lines: Vec<_> = forms.map(|form| Message::verbatim(format!("!{form}"))).collect();
            core.tell(by, &lines);
            return None;
        }
        let name = core.players[&by].who.name.clone();
        core.kernel.note(Level::Info, None, format!("{name} runs: {}", line.trim_end()));
        match input {
            // A server compiles off the tick.
            None | Some(Input::Reload { .. }) => {
                self.capabilities.moderation.ask_server(core, Some(name), line.trim_end());
                None
            }
            input => input,
        }
    }

    /// Shows a player what the console answered.
    pub(crate) fn show_answers(&mut self, to: SessionId, answers: Vec<String>) {
        self.core.tell(to, &answers.into_iter().map(Message::verbatim).collect::<Vec<_>>());
    }
}

/// `None` is a line that only a live server has.
fn judge(
    core: &Core,
    by: SessionId,
    line: &str,
    typed: &str,
    parse: fn(&str) -> Result<Input, Mistake>,
) -> Result<Option<Input>, Message> {
    let refused = |reason: String| {
        Message::new("refused-other").with("action", excerpt(typed)).with("reason", reason)
    };
    let (holder, (word, rest)) = (core.holder(by), split(line));
    let permission = format!("console.{word}");
    if !core.all_console_forms().any(|form| keyword(form) == word) {
        return Err(Message::new("unknown-console-line").with("word", excerpt(&word)));
    } else if !core.has(&holder, &permission) {
        return Err(match core.kernel.config.roles.is_empty() {
            true => Message::new("refused-no-roles")
                .with("action", excerpt(typed))
                .with("permission", permission),
            false => not_permitted(typed, &permission),
        });
    }
    let input = match SERVER_FORMS.iter().any(|form| keyword(form) == word) {
        true => None,
        false => Some(
            parse(line)
                .map_err(|mistake| refused(format!("{}; {}", mistake.cause, mistake.fix)))?,
        ),
    };
    if matches!(&input, Some(Input::Line { text, .. }) if text.trim_start().starts_with('!')) {
        return Err(refused("one console line cannot run another".to_owned()));
    } else if holder.is_operator {
        return Ok(input);
    }
    let target = match &input {
        Some(input) => target_of(input),
        None => Some(rest.to_owned()).filter(|_| matches!(&*word, "ban" | "mute")),
    };
    if target.is_some_and(|name| moderation::is_operator(core, &name))
        || matches!(input, Some(Input::Join { identity: Identity::Operator(_), .. }))
    {
        return Err(Message::new("refused-against-operator").with("action", excerpt(typed)));
    }
    match input.as_ref().and_then(|input| reaches_beyond(core, &holder, input)) {
        Some(permission) => Err(not_permitted(typed, &permission)),
        None => Ok(input),
    }
}

/// Whom a line acts on. Looking is no act.
fn target_of(input: &Input) -> Option<String> {
    match input {
        Input::Join { name, .. }
        | Input::Leave { name, .. }
        | Input::Line { name, .. }
        | Input::Steer { name, .. }
        | Input::Despawn { name }
        | Input::Place { name, .. }
        | Input::Field { name, .. }
        | Input::Chat { name, .. } => Some(name.clone()),
        input => {
            RoleLine::of(input)?.ok().filter(|line| line.change.is_some()).map(|line| line.name)
        }
    }
}

/// A permission that a line would use or hand out, and that whoever runs it lacks.
fn reaches_beyond(core: &Core, holder: &Holder, input: &Input) -> Option<String> {
    let lacking_verb = |text: &str| {
        let permission = core.permission_for(core.world.mod_verb(&split(text).0)?);
        Some(permission).filter(|permission| !core.has(holder, permission))
    };
    match input {
        Input::Verb { text } => lacking_verb(text),
        Input::Line { name, text } => {
            let roles = core.holder(core.world.session_named(name)?).roles;
            lacking_verb(text).or_else(|| core.beyond(holder, &roles, false))
        }
        // To take away a role that denies is to give what it denied.
        input => RoleLine::of(input)?
            .ok()?
            .change
            .and_then(|(role, adds)| core.beyond(holder, &[role], !adds)),
    }
}
