//! A mod's messages in each language: its `locales/LANG.ftl` files, and the operator's overrides.

mod reading;
mod size;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

pub(crate) use self::reading::{Overrides, load};

/// A mod's messages, in each language that it has.
#[derive(Default)]
pub struct Locales(BTreeMap<String, Language>);

struct Language {
    bundle: FluentBundle<Arc<FluentResource>>,
    /// The messages that may be used, each with how many parts it has at most.
    sizes: BTreeMap<String, usize>,
}

/// What fills a gap in a message.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Text(String),
    Number(f64),
}

/// A language's tag in lower case and with `-`, such as `pt-br`, if `text` is one.
#[doc(hidden)]
pub fn language_tag(text: &str) -> Option<String> {
    let tag = text.to_lowercase().replace('_', "-");
    let is_word = |word: &str| {
        (2..=8).contains(&word.len()) && word.chars().all(|c| c.is_ascii_alphanumeric())
    };
    let base = base_of(&tag);
    let is_tag =
        tag.len() <= 32 && base.len() <= 3 && base.chars().all(|c| c.is_ascii_alphabetic());
    (is_tag && tag.split('-').all(is_word)).then_some(tag)
}

fn base_of(tag: &str) -> &str {
    tag.split('-').next().unwrap_or(tag)
}

impl Locales {
    /// The tags of its languages, in lower case.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether it has messages in a language or, for a regional one, in its base language.
    pub fn speaks(&self, tag: &str) -> bool {
        self.0.contains_key(tag) || self.0.contains_key(base_of(tag))
    }

    /// Each language that lacks messages which another has, with their names. A regional one may leave
    /// them to its base language.
    pub fn gaps(&self) -> Vec<(&str, Vec<&str>)> {
        let all: BTreeSet<&str> = self.names().collect();
        let lacking = |tag: &str| {
            let is_lacking = |name: &&str| self.find(&[tag, base_of(tag)], name).is_none();
            all.iter().copied().filter(is_lacking).collect::<Vec<_>>()
        };
        self.languages().map(|tag| (tag, lacking(tag))).filter(|(_, it)| !it.is_empty()).collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|language| language.sizes.keys()).map(String::as_str)
    }

    fn find(&self, tags: &[&str], name: &str) -> Option<&Language> {
        tags.iter().filter_map(|&tag| self.0.get(tag)).find(|it| it.sizes.contains_key(name))
    }

    /// How many parts [`render`](Self::render) would visit at most.
    #[doc(hidden)]
    pub fn parts(&self, tag: &str, name: &str) -> Option<usize> {
        self.find(&[tag, base_of(tag), "en"], name).map(|language| language.sizes[name])
    }

    /// A message in a language, or else in its base language, or else in English, cut to `most_bytes`.
    /// With it comes the number of its parts, which the work grows with.
    #[doc(hidden)]
    pub fn render(
        &self,
        tag: &str,
        name: &str,
        arguments: &[(String, Argument)],
        most_bytes: usize,
    ) -> Option<(String, usize)> {
        let language = self.find(&[tag, base_of(tag), "en"], name)?;
        let pattern = language.bundle.get_message(name)?.value()?;
        let arguments: FluentArgs<'_> =
            arguments.iter().map(|(name, value)| (&**name, value.to_fluent())).collect();
        let mut text = Cut(String::new(), most_bytes);
        // A gap that nothing fills shows its own name, which says more than an error would.
        _ = language.bundle.write_pattern(&mut text, pattern, Some(&arguments), &mut Vec::new());
        Some((text.0, language.sizes[name]))
    }
}

impl Argument {
    fn to_fluent(&self) -> FluentValue<'_> {
        match *self {
            Self::Text(ref text) => text.into(),
            // Fluent's plural rules panic on a number with more digits than a u64 holds.
            Self::Number(number) if number.abs() < 1e15 => {
                ((number * 1e3).round() / 1e3 + 0.0).into()
            }
            Self::Number(number) => number.to_string().into(),
        }
    }
}

/// Takes so many bytes, and then fails.
struct Cut(String, usize);

impl fmt::Write for Cut {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = &text[..text.floor_char_boundary(self.1 - self.0.len())];
        self.0.push_str(fitting);
        if fitting.len() == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

// A bundle caches plural rules behind a lock, which a panic leaves consistent.
impl std::panic::UnwindSafe for Locales {}
impl std::panic::RefUnwindSafe for Locales {}

impl fmt::Debug for Locales {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.languages()).finish()
    }
}
