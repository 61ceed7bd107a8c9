//! Reading and checking messages. A fault costs only its own message, and is a warning.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use fluent_bundle::FluentResource;
use fluent_bundle::concurrent::FluentBundle;
use fluent_syntax::ast::Entry;
use toml::Spanned;

use super::size::{self, Fault, Patterns};
use super::{Language, Locales, language_tag};
use crate::problem::{Document, Problem};
use crate::source::{Folder, MAX_TEXT_BYTES};
use crate::syntax::suggest;

const FOLDER: &str = "locales";
const MOST_FILES: usize = 128;
const MOST_WARNINGS: usize = 32;
const TAG_RULE: &str = "name it for its language, as en or pt-BR";

/// `[mods."author:mod".messages.LANG]`, by language and then by message.
pub(crate) type Overrides = BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, String>>;

/// Some messages, and where they were written.
struct Written {
    resource: Arc<FluentResource>,
    place: Place,
}

struct Place {
    file: Document,
    /// For an override, its key in the configuration.
    key: Option<Range<usize>>,
}

impl Place {
    fn blame(&self, offset: usize, (cause, fix): Fault) -> Problem {
        self.file.problem(self.key.clone().unwrap_or(offset..offset), cause, fix)
    }

    fn parse(self, source: String, problems: &mut Vec<Problem>) -> Option<Written> {
        if let Some((offset, fault)) = size::find_oversized(&source) {
            problems.push(self.blame(offset, fault));
            return None;
        }
        let resource = FluentResource::try_new(source).unwrap_or_else(|(rest, errors)| {
            for error in errors.into_iter().take(MOST_WARNINGS) {
                let fix =
                    "write `name = text`, indent further lines with spaces, and close each `{`";
                let cause = format!("this message is left out: {}", error.kind);
                problems.push(self.blame(error.pos.start, (cause, fix)));
            }
            rest
        });
        Some(Written { resource: Arc::new(resource), place: self })
    }
}

pub(crate) fn load(
    folder: Folder<'_>,
    overrides: &Overrides,
    config: &Document,
    warnings: &mut Vec<Problem>,
) -> Locales {
    let (mut written, mut problems) = (BTreeMap::<String, Vec<Written>>::new(), Vec::new());
    for (tag, file) in read_files(folder, &mut problems) {
        let source = file.text.to_string();
        written
            .entry(tag)
            .or_default()
            .extend(Place { file, key: None }.parse(source, &mut problems));
    }
    let entries = written.values().flatten().flat_map(|it| it.resource.entries());
    let known: Vec<String> = entries
        .filter_map(name_of)
        .map(|(is_term, name)| format!("{}{name}", if is_term { "-" } else { "" }))
        .collect();
    for (language, messages) in overrides {
        let Some(tag) = language_tag(language.get_ref()) else {
            problems.push(config.at(
                language,
                format!("`{language}` is not a language's tag"),
                TAG_RULE,
            ));
            continue;
        };
        for (name, text) in messages {
            if !known.contains(name.get_ref()) && !name.get_ref().starts_with("help-") {
                let known: Vec<_> = known.iter().map(String::as_str).collect();
                problems.push(config.at(
                    name,
                    format!("it has no message `{name}`"),
                    suggest(name.get_ref(), &known),
                ));
                continue;
            }
            let source = format!("{name} = {}", text.replace('\n', "\n    "));
            let place = Place { file: config.clone(), key: Some(name.span()) };
            written.entry(tag.clone()).or_default().extend(place.parse(source, &mut problems));
        }
    }
    let languages = written.into_iter().map(|(tag, all)| {
        let language = combine(&tag, &all, &mut problems);
        (tag, language)
    });
    let locales = Locales(languages.collect());
    warnings.extend(problems.into_iter().take(MOST_WARNINGS).map(Problem::warning));
    locales
}

fn read_files(folder: Folder<'_>, problems: &mut Vec<Problem>) -> Vec<(String, Document)> {
    let (path, mut files) = (folder.join(FOLDER), Vec::new());
    let unread = |name: &str, cause: &str| {
        Problem::new(
            format!("this is not read: {cause}"),
            "keep one file for each language, as locales/en.ftl or locales/pt-BR.ftl",
        )
        .in_file(&format!("{path}/{name}"))
    };
    for name in folder
        .source
        .folders(&path)
        .unwrap_or_default()
        .iter()
        .filter(|it| language_tag(it).is_some())
    {
        problems.push(unread(name, "it is a folder"));
    }
    let names = folder.source.files(&path).unwrap_or_default();
    for name in names.iter().filter(|it| {
        it.to_lowercase().contains(".ftl") && !it.starts_with('.') && !it.ends_with('~')
    }) {
        let Some(tag) = name.to_lowercase().strip_suffix(".ftl").and_then(language_tag) else {
            problems.push(unread(name, "its name is not a language's tag and then `.ftl`"));
            continue;
        };
        if files.len() == MOST_FILES {
            problems.push(unread(name, &format!("a mod may have {MOST_FILES} languages")));
            break;
        }
        let read = folder
            .asset(&format!("{FOLDER}/{name}"), MAX_TEXT_BYTES, |cause, _| unread(name, &cause));
        match read.and_then(|(path, bytes)| Document::decode(&path, &bytes)) {
            Ok(file) => files.push((tag, file)),
            Err(problem) => problems.push(problem),
        }
    }
    files
}

/// With whether it is a term.
fn name_of<'a>(entry: &Entry<&'a str>) -> Option<(bool, &'a str)> {
    match entry {
        Entry::Message(message) => Some((false, message.id.name)),
        Entry::Term(term) => Some((true, term.id.name)),
        _ => None,
    }
}

/// Of two messages with one name, the later counts.
fn combine(tag: &str, all: &[Written], problems: &mut Vec<Problem>) -> Language {
    let mut bundle = FluentBundle::new_concurrent(vec![tag.parse().unwrap_or_default()]);
    // The marks that isolate right-to-left text would show up in terminals and transcripts.
    bundle.set_use_isolating(false);
    bundle.add_builtins().expect("the bundle is empty");
    let mut latest = BTreeMap::new();
    for written in all {
        bundle.add_resource_overriding(written.resource.clone());
        for entry in written.resource.entries() {
            let Some(id @ (_, name)) = name_of(entry) else { continue };
            let offset = name.as_ptr().addr() - written.resource.source().as_ptr().addr();
            if latest.insert(id, (entry, &written.place, offset)).is_some()
                && written.place.key.is_none()
            {
                problems.push(
                    written
                        .place
                        .blame(offset, (format!("`{name}` is written twice"), "remove one")),
                );
            }
        }
    }
    let mut patterns = Patterns::new();
    for (&(is_term, name), (entry, ..)) in &latest {
        let (value, attributes) = match entry {
            Entry::Message(message) => (message.value.as_ref(), &message.attributes),
            Entry::Term(term) => (Some(&term.value), &term.attributes),
            _ => continue,
        };
        patterns.extend(value.map(|value| ((is_term, name, None), value)));
        patterns.extend(attributes.iter().map(|it| ((is_term, name, Some(it.id.name)), &it.value)));
    }
    let mut sizes = BTreeMap::new();
    for (&(is_term, name), &(_, place, offset)) in &latest {
        let Some(pattern) = patterns.get(&(false, name, None)).filter(|_| !is_term) else {
            continue;
        };
        match size::count_parts(pattern, &patterns) {
            Ok(parts) => _ = sizes.insert(name.to_owned(), parts),
            Err((cause, fix)) => {
                problems.push(place.blame(offset, (format!("`{name}` is left out: {cause}"), fix)))
            }
        }
    }
    Language { bundle, sizes }
}
