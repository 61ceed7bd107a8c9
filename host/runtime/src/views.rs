//! What mods put on a player's screen, as [reports](crate::Report) hold it: in that player's language,
//! and with no control characters.

#![allow(missing_docs, reason = "the fields are explained with their type")]

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// An element, and the part of the screen that it is in, such as `top-left`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    pub anchor: String,
    #[serde(flatten)]
    pub content: Content,
}

/// What an [`Element`] shows. It displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Content {
    Text {
        text: String,
    },
    /// `value` is from 0 to `max`.
    Bar {
        label: String,
        value: f64,
        max: f64,
    },
    List {
        title: String,
        items: Vec<String>,
    },
    /// The host removes it when its time is up.
    Notice {
        text: String,
    },
    /// A kind from a newer server.
    #[serde(other)]
    Other,
}

/// A menu of `choices`, which with `columns` are a grid's slots, or a form of `fields`. Answers name it by `id`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Menu {
    pub id: u64,
    /// The mod that opened it.
    #[serde(rename = "mod")]
    pub module: String,
    pub title: String,
    pub columns: Option<u8>,
    pub choices: Vec<Choice>,
    pub fields: Vec<Field>,
}

/// One choice or slot of a [`Menu`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    pub label: String,
    pub detail: String,
    pub enabled: bool,
}

/// One field of a form. `name` is what `fill` takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    pub name: String,
    pub label: String,
    #[serde(flatten)]
    pub input: Input,
}

/// What a [`Field`] takes, and the `value` that it holds. It displays as that value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Input {
    Text {
        value: String,
    },
    Number {
        value: f64,
        min: f64,
        max: f64,
        whole: bool,
    },
    Toggle {
        value: bool,
    },
    /// `value` counts the options from 0.
    Choice {
        value: usize,
        options: Vec<String>,
    },
}

impl Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { text } | Self::Notice { text } => f.write_str(text),
            Self::Bar { label, value, max } => write!(f, "{label} {value}/{max}"),
            Self::List { title, items } => write!(f, "{title}: {}", items.join("; ")),
            Self::Other => Ok(()),
        }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { value } => f.write_str(value),
            Self::Number { value, .. } => value.fmt(f),
            Self::Toggle { value } => f.write_str(if *value { "yes" } else { "no" }),
            Self::Choice { value, options } => f.write_str(options.get(*value).map_or("", |it| it)),
        }
    }
}
