//! A player's `choose`, `fill`, `submit` and `close`.
//!
//! A client that draws menus puts `#ID` after the word, so that a late answer reaches no other menu.

use roost_world::{SessionId, name_key};

use super::{Menus, Open, lines};
use crate::bindings::wit::menu_events::{Answer, Dismissal, Entry};
use crate::capabilities::capability::Shown;
use crate::capabilities::parameters::Range;
use crate::capabilities::texts::{LABEL_CHARS, label};
use crate::capabilities::{Core, quoted};
use crate::messages::Message;
use crate::views::Input;

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl Menus {
    /// `None` leaves the line to a mod that has a verb of that name.
    pub(super) fn obey(
        &mut self,
        core: &mut Core,
        by: SessionId,
        word: &str,
        rest: &str,
    ) -> Option<Shown> {
        let (first, others) = first_word(rest);
        let id = first.strip_prefix('#').and_then(|id| id.parse::<u64>().ok());
        let rest = if id.is_some() { others } else { rest };
        self.dismiss(core, by, Dismissal::WalkedAway, |core, open| open.is_out_of_reach(core, by));
        let meant = self.players.get_mut(&by).and_then(|desk| {
            let shown = desk.shown.filter(|&shown| id.is_none_or(|id| id == shown))?;
            let place = desk.open.iter().position(|open| open.view.id == shown)?;
            Some((desk, place))
        });
        let Some((desk, place)) = meant else {
            return match id {
                Some(_) => Some(Vec::new()),
                None => {
                    core.world.mod_verb(word).is_none().then(|| vec![Message::new("menu-none")])
                }
            };
        };
        let open = &mut desk.open[place];
        let answer = match (word, open.view.fields.is_empty()) {
            ("close", _) => {
                desk.closed_at.insert(open.by, core.kernel.now);
                Ok(Answer::Dismissed(Dismissal::Closed))
            }
            ("choose", true) => open.choose(rest),
            ("submit", false) => open.submit(),
            ("fill", false) => {
                let filled = open.fill(rest).map(|line| lines::tell(core, by, &[line]));
                return Some(filled.err().unwrap_or_default());
            }
            (_, is_menu) => {
                Err(vec![Message::new(if is_menu { "menu-choose" } else { "menu-fill" })])
            }
        };
        Some(answer.map(|answer| self.finish(core, by, place, answer)).err().unwrap_or_default())
    }
}

/// The place of what a player means by a number from 1, or else by a label in any letter case.
fn pick<'a>(
    typed: &str,
    labels: impl ExactSizeIterator<Item = &'a String>,
) -> Result<usize, Shown> {
    if let Some(number) = typed.parse::<usize>().ok().filter(|it| (1..=labels.len()).contains(it)) {
        return Ok(number - 1);
    }
    let key = name_key(typed);
    let mut places =
        labels.enumerate().filter(|(_, label)| !key.is_empty() && name_key(label.trim()) == key);
    match (places.next(), places.next()) {
        (Some((place, _)), None) => Ok(place),
        (None, _) => Err(not_offered(typed)),
        _ => Err(vec![Message::new("menu-ambiguous").with("typed", quoted(typed))]),
    }
}

fn not_offered(typed: &str) -> Shown {
    vec![Message::new("menu-not-offered").with("typed", quoted(typed))]
}

impl Open {
    fn choose(&self, typed: &str) -> Result<Answer, Shown> {
        let place = pick(typed, self.view.choices.iter().map(|choice| &choice.label))?;
        self.view.choices[place]
            .enabled
            .then_some(Answer::Chosen(place as u32))
            .ok_or_else(|| not_offered(typed))
    }

    /// Answers with the field's new line.
    fn fill(&mut self, line: &str) -> Result<Message, Shown> {
        let (name, typed) = first_word(line);
        let place = pick(name, self.view.fields.iter().map(|field| &field.name))?;
        let field = &mut self.view.fields[place];
        // A form must not be submitted with an earlier value than the one that the player last gave.
        self.unfilled.insert(place);
        let wrong = |hint| {
            vec![
                Message::new("value-wrong").with("typed", quoted(typed)).with("name", &field.name),
                hint,
            ]
        };
        match &mut field.input {
            Input::Text { .. } if typed.chars().count() > LABEL_CHARS => {
                return Err(wrong(Message::new("value-text").with("cap", LABEL_CHARS)));
            }
            Input::Text { value } => *value = label(typed),
            Input::Number { value, min, max, whole } => {
                *value =
                    Range { min: *min, max: *max, whole: *whole }.parse(typed).map_err(wrong)?
            }
            Input::Toggle { value } => {
                *value = match &*name_key(typed) {
                    "yes" | "y" | "on" | "true" | "sí" | "si" => true,
                    "no" | "n" | "off" | "false" => false,
                    _ => return Err(wrong(Message::new("value-word").with("words", "yes, no"))),
                }
            }
            // Options may themselves be numbers, and are not shown numbered, so a place is written `#2`.
            Input::Choice { value, options } => {
                let by_place =
                    typed.strip_prefix('#').and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
                let by_label = || options.iter().position(|it| name_key(it) == name_key(typed));
                let found = by_place.filter(|&place| place < options.len()).or_else(by_label);
                *value = found.ok_or_else(|| {
                    wrong(Message::new("value-word").with("words", options.join(", ")))
                })?;
            }
        }
        self.unfilled.remove(&place);
        Ok(lines::field((place + 1, field)))
    }

    fn submit(&self) -> Result<Answer, Shown> {
        if let Some(&place) = self.unfilled.first() {
            return Err(vec![
                Message::new("menu-unfilled").with("field", &self.view.fields[place].name),
            ]);
        }
        let entries = self.view.fields.iter().map(|field| match field.input {
            Input::Text { ref value } => Entry::Text(value.clone()),
            Input::Number { value, .. } => Entry::Number(value),
            Input::Toggle { value } => Entry::Toggle(value),
            Input::Choice { value, .. } => Entry::Choice(value as u32),
        });
        Ok(Answer::Submitted(entries.collect()))
    }
}
