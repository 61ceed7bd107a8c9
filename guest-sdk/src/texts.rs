//! Words in each player's own language, from the mod's `locales/LANG.ftl`.
//!
//! ```no_run
//! # use roost_sdk::prelude::*;
//! # fn greet(player: &Player, visits: u32) -> Result {
//! player.message(text!("welcome", name = player.name(), visits = visits))?;
//! # Ok(()) }
//! ```

use crate::bindings::ext::texts as wit;
use crate::{Player, Refusal, SessionId};

/// Plain text, or a message that [`text!`](crate::text) names.
#[derive(Clone, Debug)]
pub struct Text(pub(crate) wit::Text);

/// What fills a gap in a message: text, which stays as it is, or a number, which can choose a plural.
#[derive(Clone, Debug)]
pub struct Value(wit::Value);

/// A message by its name, and what fills its gaps. Another mod's is `author:mod/name`.
#[macro_export]
macro_rules! text {
    ($name:expr $(, $gap:ident = $value:expr)* $(,)?) => {
        $crate::texts::Text::message($name, [$((::core::stringify!($gap), $crate::texts::Value::from($value))),*])
    };
}

impl Text {
    /// What [`text!`](crate::text) calls.
    pub fn message<'a>(
        name: impl Into<String>,
        arguments: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        let arguments =
            arguments.into_iter().map(|(gap, value)| (gap.to_owned(), value.0)).collect();
        Self(wit::Text::Message(wit::Message { name: name.into(), arguments }))
    }
}

macro_rules! from_text {
    ($($kind:ty)*) => {$(
        impl From<$kind> for Text {
            fn from(text: $kind) -> Self { Self(wit::Text::Plain(text.into())) }
        }

        impl From<$kind> for Value {
            fn from(text: $kind) -> Self { Self(wit::Value::Text(text.into())) }
        }
    )*};
}

from_text!(&str String &String);

macro_rules! from_number {
    ($($kind:ty)*) => {$(
        impl From<$kind> for Value {
            fn from(number: $kind) -> Self { Self(wit::Value::Number(number as f64)) }
        }
    )*};
}

from_number!(u8 u16 u32 u64 usize i8 i16 i32 i64 f32 f64);

impl SessionId {
    /// A text in their language, for wherever a string is needed. For server halves.
    pub fn render(self, text: impl Into<Text>) -> Result<String, Refusal> {
        Ok(wit::render(self.0, &text.into().0)?)
    }

    /// Tells them a text in their language. For server halves.
    pub fn message(self, text: impl Into<Text>) -> Result<(), Refusal> {
        self.tell(&self.render(text)?)
    }

    /// Their language's tag, such as `en` or `pt-br`. For server halves.
    pub fn language(self) -> String {
        wit::language_of(self.0)
    }
}

impl Player<'_> {
    /// A text in their language, for wherever a string is needed.
    pub fn render(&self, text: impl Into<Text>) -> Result<String, Refusal> {
        self.session().render(text)
    }

    /// Tells them a text in their language.
    pub fn message(&self, text: impl Into<Text>) -> Result<(), Refusal> {
        self.session().message(text)
    }

    /// Says no in their language: `return player.decline(text!("too-poor"))` is as [`decline!`](crate::decline).
    pub fn decline<T>(&self, text: impl Into<Text>) -> crate::Result<T> {
        Err(crate::Declined(self.render(text)?).into())
    }
}
