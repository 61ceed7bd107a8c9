//! The host's messages to players, in each player's language and fitted to their screen.

mod reasons;
mod screen;

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

pub(crate) use self::reasons::{failed, refused};
pub(crate) use self::screen::Screen;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    English,
    Spanish,
}

/// Each language's tag, the other names that select it, and its messages.
const LANGUAGES: [(Language, &str, &[&str], &str); 2] = [
    (
        Language::English,
        "en",
        &["english", "inglés", "ingles"],
        include_str!("../../locales/en.ftl"),
    ),
    (
        Language::Spanish,
        "es",
        &["spanish", "español", "espanol"],
        include_str!("../../locales/es.ftl"),
    ),
];

static BUNDLES: LazyLock<[FluentBundle<FluentResource>; 2]> = LazyLock::new(|| {
    LANGUAGES.map(|(_, tag, _, source)| {
        let mut bundle = FluentBundle::new_concurrent(vec![tag.parse().expect("a language tag")]);
        // The marks that isolate right-to-left text would show up in terminals and transcripts.
        bundle.set_use_isolating(false);
        let messages = FluentResource::try_new(source.to_owned()).expect("our messages parse");
        bundle.add_resource(messages).expect("each message is defined once");
        bundle
    })
});

impl Language {
    /// Takes a tag, with or without a region, or a name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let name = name.split(['-', '_']).next()?;
        let found =
            LANGUAGES.iter().find(|(_, tag, names, _)| *tag == name || names.contains(&name));
        found.map(|&(language, ..)| language)
    }

    pub(crate) fn tag(self) -> &'static str {
        LANGUAGES[self as usize].1
    }
}

/// A message's id in the Fluent files, and what fills its gaps.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    id: String,
    arguments: Vec<(&'static str, String)>,
}

impl Message {
    pub(crate) fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), arguments: Vec::new() }
    }

    /// Text that is not the host's, and so is the same in every language.
    pub(crate) fn verbatim(text: impl ToString) -> Self {
        Self::new("verbatim").with("text", text)
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.arguments.push((name, value.to_string()));
        self
    }

    pub(crate) fn render(&self, language: Language) -> String {
        let bundle = &BUNDLES[language as usize];
        let arguments: FluentArgs<'_> =
            self.arguments.iter().map(|(name, value)| (*name, &**value)).collect();
        let pattern = bundle.get_message(&self.id).and_then(|message| message.value());
        debug_assert!(pattern.is_some(), "no message {} in {language:?}", self.id);
        let mut errors = Vec::new();
        let text =
            pattern.map(|pattern| bundle.format_pattern(pattern, Some(&arguments), &mut errors));
        debug_assert!(errors.is_empty(), "{}: {errors:?}", self.id);
        text.map_or_else(|| self.id.clone(), Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::LANGUAGES;

    /// ACT-6
    #[test]
    fn every_language_has_the_same_messages_with_the_same_gaps() {
        let outlines = LANGUAGES.map(|(.., source)| {
            let outline = |(id, text): (&'static str, &'static str)| {
                let mut gaps: Vec<_> =
                    text.split('$').skip(1).filter_map(|gap| gap.split(' ').next()).collect();
                gaps.sort_unstable();
                (id, gaps)
            };
            source
                .lines()
                .filter_map(|line| line.split_once(" = "))
                .map(outline)
                .collect::<Vec<_>>()
        });
        assert!(outlines[0].len() > 40);
        assert_eq!(outlines[0], outlines[1]);
    }
}
