//! The text that pets exchange: a kind, then ` + key|value` pairs.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use glam::Vec3;

use crate::actions::Place;

/// What a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Says what the speaker is and does.
    Introduction,
    /// Tells pets what to do.
    Command,
    /// Asks pets something.
    Question,
    /// Replies to a question, or says why a command failed.
    Answer,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Introduction, Self::Command, Self::Question, Self::Answer];

    /// The kind that `text` starts with, whether or not the rest is sound.
    pub fn of(text: &str) -> Option<Self> {
        let word = unbracketed(text).split('+').next()?.trim();
        Self::ALL.into_iter().find(|kind| kind.word().eq_ignore_ascii_case(word))
    }

    fn word(self) -> &'static str {
        match self {
            Self::Introduction => "introduction",
            Self::Command => "command",
            Self::Question => "question",
            Self::Answer => "answer",
        }
    }
}

/// Why a text is not a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MessageError {
    /// It does not start with a kind.
    #[error("a message starts with introduction, command, question or answer")]
    UnknownKind,
    /// A part of it is not `key|value`.
    #[error("`{0}` needs a key, a bar and a value")]
    NotAPair(String),
    /// A key has a value that it cannot take.
    #[error("{key} must be {expected}, not `{value}`")]
    BadValue {
        /// The key.
        key: String,
        /// What was written.
        value: String,
        /// What the key takes.
        expected: &'static str,
    },
}

/// One message of the pet protocol. It parses from, and displays as, its text.
///
/// ```
/// use roost_sdk::pets::{Kind, Message};
///
/// let message: Message = "command + Action|follow + offsetR| <-5,0,0>".parse()?;
/// assert_eq!(message.get("action"), Some("follow"));
///
/// let question = Message::new(Kind::Question).with("knowncommands", 1);
/// assert_eq!(question.to_string(), "[ question + knowncommands|1 ]");
/// # Ok::<(), roost_sdk::pets::MessageError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    kind: Kind,
    pairs: Vec<(Cow<'static, str>, String)>,
}

impl Message {
    /// A message with no pairs.
    pub fn new(kind: Kind) -> Self {
        Self { kind, pairs: Vec::with_capacity(8) }
    }

    /// Adds a pair. The protocol has no escapes, so a `|` becomes `/`, as does a `+` in the key.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        self.push(&key.replace(['+', '|'], "/"), &value.to_string().replace('|', "/"));
        self
    }

    /// Adds `offsetR` or `offsetA`, in the protocol's axes.
    #[must_use]
    pub fn with_place(self, place: Place) -> Self {
        let (key, vector) = place_pair(place);
        self.with(key, vector)
    }

    /// What it is for.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Every pair in order, known or not.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(key, value)| (key.as_ref(), value.as_str()))
    }

    /// The first value of `key`, which may be empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        let key = canonical(key);
        self.pairs().find(|(found, _)| *found == key).map(|(_, value)| value)
    }

    /// The value of `key`, unless it is absent or empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key).filter(|value| !value.is_empty())
    }

    /// The value of `key` as a finite number.
    pub fn number(&self, key: &str) -> Result<Option<f32>, MessageError> {
        self.read(key, "a number", finite)
    }

    /// The value of `key` as `<x, y, z>`, in the protocol's axes.
    pub fn vector(&self, key: &str) -> Result<Option<Vec3>, MessageError> {
        self.read(key, "a vector such as <-5,0,0>", |value| {
            let numbers = value.strip_prefix('<')?.strip_suffix('>')?.split(',').map(finite);
            Some(Vec3::from_array(numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?))
        })
    }

    /// The `group` channel.
    pub fn group(&self) -> Result<Option<i32>, MessageError> {
        self.read("group", "a channel number", |value| value.parse().ok())
    }

    /// `offsetR`, or else `offsetA`, in the world's axes.
    pub fn place(&self) -> Result<Option<Place>, MessageError> {
        let relative = self.vector("offsetR")?.map(|it| Vec3::new(-it.y, it.z, -it.x));
        let absolute = self.vector("offsetA")?.map(|it| Vec3::new(it.x, it.z, -it.y));
        Ok(relative.map(Place::Relative).or(absolute.map(Place::Absolute)))
    }

    fn read<T>(
        &self,
        key: &str,
        expected: &'static str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, MessageError> {
        let Some(value) = self.text(key) else { return Ok(None) };
        let bad = || MessageError::BadValue { key: key.into(), value: value.into(), expected };
        parse(value).map(Some).ok_or_else(bad)
    }

    fn push(&mut self, key: &str, value: &str) {
        let value = Some(value.trim()).filter(|value| *value != EMPTY).unwrap_or_default();
        self.pairs.push((canonical(key), value.to_owned()));
    }
}

const EMPTY: &str = "\"\"";

pub(super) fn place_pair(place: Place) -> (&'static str, String) {
    let (key, vector) = match place {
        Place::Relative(at) => ("offsetR", Vec3::new(-at.z, -at.x, at.y)),
        Place::Absolute(at) => ("offsetA", Vec3::new(at.x, -at.z, at.y)),
    };
    // Adding zero turns -0 into 0.
    let Vec3 { x, y, z } = vector + 0.0;
    (key, format!("<{x},{y},{z}>"))
}

fn finite(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

/// Pets read thousands of messages a second, so the usual keys are matched without allocating.
fn canonical(key: &str) -> Cow<'static, str> {
    usual_key(key.trim_ascii()).map(Cow::Borrowed).unwrap_or_else(|| {
        let key = key.trim().to_lowercase();
        usual_key(&key).map_or(key.into(), Cow::Borrowed)
    })
}

fn usual_key(key: &str) -> Option<&'static str> {
    Some(match key {
        "type" => "type",
        "subtype" => "subtype",
        "fight" => "fight",
        "flee" => "flee",
        "action" => "action",
        "target" => "target",
        "group" => "group",
        "tagged" => "tagged",
        "offsetR" | "offsetr" => "offsetR",
        "offsetA" | "offseta" => "offsetA",
        "knowncommands" | "knowcommands" => "knowncommands",
        _ => return None,
    })
}

fn unbracketed(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text)
}

impl FromStr for Message {
    type Err = MessageError;

    fn from_str(text: &str) -> Result<Self, MessageError> {
        let mut message = Self::new(Kind::of(text).ok_or(MessageError::UnknownKind)?);
        let mut pairs: Vec<(&str, Cow<'_, str>)> = Vec::with_capacity(8);
        for part in unbracketed(text).split('+').skip(1) {
            match (part.split_once('|'), pairs.last_mut()) {
                (Some((key, value)), _) => pairs.push((key, value.into())),
                // This plus belongs to the value, as in `<+5,0,0>`.
                (None, Some((_, value))) => value.to_mut().extend(["+", part]),
                (None, None) => return Err(MessageError::NotAPair(part.trim().to_owned())),
            }
        }
        pairs.iter().for_each(|(key, value)| message.push(key, value));
        message.number("fight")?;
        message.number("flee")?;
        message.group()?;
        message.place()?;
        Ok(message)
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = match self.kind {
            Kind::Question | Kind::Answer => ("[ ", " ]"),
            Kind::Introduction | Kind::Command => ("", ""),
        };
        write!(f, "{open}{}", self.kind.word())?;
        for (key, value) in self.pairs() {
            write!(f, " + {key}|{}", if value.is_empty() { EMPTY } else { value })?;
        }
        f.write_str(close)
    }
}

#[cfg(test)]
mod tests;
