//! `texts`: a mod's words, in each player's language.

use roost_content::Argument;
use roost_world::{ModId, SessionId};

use super::import::Import;
use super::refused::{Code, Refused};
use super::{Core, Guest};
use crate::bindings::wit::{Error, texts};
use crate::kernel::price;

const ARGUMENTS: usize = 16;
/// In a label on a screen. The rest is cut.
pub(super) const LABEL_CHARS: usize = 256;
const PRICE_OF_A_PART: u64 = 250;
const UNPAID_PARTS: usize = 16;

/// Words that a mod has given, checked, and not yet in any language.
#[derive(PartialEq)]
pub(super) enum Text {
    Plain(String),
    Message { of: ModId, name: String, arguments: Vec<(String, Argument)> },
}

/// As much of a text as a screen shows, and on one line, so that it can pass for no other.
pub(super) fn label(text: &str) -> String {
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    text.chars().take(LABEL_CHARS).map(|c| if breaks(c) { ' ' } else { c }).collect()
}

/// Whether a text can be typed as one word, and named in a line.
pub(super) fn check_word(what: &str, word: &str) -> Result<(), Refused> {
    let is_word = word.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c));
    match is_word && (1..=64).contains(&word.len()) {
        true => Ok(()),
        false => Err(Code::Host.because(format!(
            "{} cannot be {what}; use 1 to 64 letters, digits, `-` or `_`",
            super::quoted(word)
        ))),
    }
}

pub(super) fn check_count(what: &str, count: usize, most: usize) -> Result<(), Refused> {
    match count > most {
        true => Err(Code::TooLarge
            .because(format!("{count} {what} are over the limit of {most}; give fewer"))),
        false => Ok(()),
    }
}

impl Import<'_> {
    pub(super) fn text(&mut self, text: texts::Text) -> Result<Text, Refused> {
        let cap = self.limits().line_bytes;
        let texts::Message { name, arguments } = match text {
            texts::Text::Plain(text) => {
                self.charge(price::TEXT + price::bytes(text.len()));
                return Refused::check_size(text.len(), cap).map(|()| Text::Plain(text));
            }
            texts::Text::Message(message) => message,
        };
        let size = |(name, value): &(String, texts::Value)| {
            name.len() + if let texts::Value::Text(text) = value { text.len() } else { 8 }
        };
        let bytes = name.len() + arguments.iter().map(size).sum::<usize>();
        self.charge(price::each(1 + arguments.len(), 2 * price::TEXT) + price::bytes(bytes));
        check_count("arguments", arguments.len(), ARGUMENTS)?;
        Refused::check_size(bytes, cap)?;
        let kernel = &self.game.core.kernel;
        let foreign = name
            .split_once('/')
            .and_then(|(owner, name)| Some((kernel.mod_with_id(owner)?, name.to_owned())));
        let (of, name) = foreign.unwrap_or((self.module, name));
        let argument = |(name, value)| match value {
            texts::Value::Text(text) => (name, Argument::Text(text)),
            texts::Value::Number(number) => (name, Argument::Number(number)),
        };
        Ok(Text::Message { of, name, arguments: arguments.into_iter().map(argument).collect() })
    }

    /// A reload's new build may yet be thrown away, so it must show nothing.
    pub(super) fn check_in_charge(&self) -> Result<(), Refused> {
        match self.game.core.kernel.server(self.module) == Some(self.half)
            && self.in_flight().is_some()
        {
            true => Ok(()),
            false => Err(Code::Refused.because("the mod has not started yet; do this in `init`")),
        }
    }
}

impl Core {
    fn language_of(&self, player: SessionId) -> &str {
        self.players.get(&player).map_or("en", |player| player.screen.tag())
    }

    /// The work is added to the kernel's bill.
    pub(super) fn render(&mut self, text: &Text, player: SessionId) -> String {
        let (rendered, parts) = match text {
            Text::Plain(text) => (text.clone(), 1),
            Text::Message { of, name, arguments } => {
                let (locales, cap) =
                    (&self.kernel.content(*of).locales, self.kernel.limits().line_bytes);
                let found = locales.render(self.language_of(player), name, arguments, cap);
                found.map_or_else(
                    || (name.clone(), 2),
                    |(text, parts)| (text, 4 + parts + arguments.len()),
                )
            }
        };
        self.kernel.charge(price::each(parts, PRICE_OF_A_PART) + price::each(rendered.len(), 4));
        rendered
    }

    /// One of a mod's messages that has no gaps, if the mod has it. No mod pays for this, so it must be short.
    pub(super) fn translate(&self, of: ModId, player: SessionId, name: &str) -> Option<String> {
        let (locales, cap) = (&self.kernel.content(of).locales, self.kernel.limits().line_bytes);
        locales.parts(self.language_of(player), name).filter(|&parts| parts <= UNPAID_PARTS)?;
        locales.render(self.language_of(player), name, &[], cap).map(|(text, _)| text)
    }
}

impl texts::Host for Guest {
    fn render(&mut self, player: u64, text: texts::Text) -> Result<String, Error> {
        self.judge("texts.render", |import| {
            let text = import.text(text)?;
            Ok(import.core().render(&text, SessionId(player)))
        })
    }

    fn language_of(&mut self, player: u64) -> String {
        self.answer(|import| {
            import.charge(price::TEXT);
            import.core().language_of(SessionId(player)).to_owned()
        })
    }
}
