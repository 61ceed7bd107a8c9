//! What is wrong with a file, where, and how to put it right.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

/// What a [`Problem`] costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Nothing is lost.
    Warning,
    /// The mod, or one half of it, does not run. The session does.
    LeftOut,
    /// What was asked for cannot go ahead.
    Error,
}

/// One fault in a manifest, schema, asset, configuration or script.
///
/// It displays as one line, with paths relative to the content folder. Its
/// [`report`](Self::report) also shows the line of the file.
#[derive(Clone, Debug)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    owner: Option<String>,
    file: Option<String>,
    excerpt: Option<(NamedSource<Arc<str>>, Range<usize>)>,
    cause: String,
    fix: String,
}

impl Problem {
    #[doc(hidden)]
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        let (cause, fix) = (cause.into(), fix.into());
        Self(Box::new(Details {
            severity: Severity::Error,
            owner: None,
            file: None,
            excerpt: None,
            cause,
            fix,
        }))
    }

    #[doc(hidden)]
    pub fn in_file(mut self, file: &str) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    pub(crate) fn introduced_by(mut self, words: &str) -> Self {
        self.0.cause = format!("{words}: {}", self.0.cause);
        self
    }

    pub(crate) fn warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    pub(crate) fn error(mut self) -> Self {
        self.0.severity = Severity::Error;
        self
    }

    pub(crate) fn left_out(mut self) -> Self {
        self.0.severity = Severity::LeftOut;
        self
    }

    pub(crate) fn of_mod(mut self, id: &str) -> Self {
        self.0.owner = Some(id.to_owned());
        self
    }

    /// What it costs.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The mod that it concerns, as `author:mod`.
    pub fn mod_id(&self) -> Option<&str> {
        self.0.owner.as_deref()
    }

    /// The file at fault, relative to the content folder.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line and column in [`file`](Self::file), each counted from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        let (source, span) = self.0.excerpt.as_ref()?;
        let before = &source.inner()[..span.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Some((before.matches('\n').count() + 1, before[line_start..].chars().count() + 1))
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.0.fix
    }

    /// A diagnostic for a terminal, which shows the line at fault and gives the fix as help.
    pub fn report(&self) -> miette::Report {
        miette::Report::new(Headline(self.clone()))
    }

    fn write_headline(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.mod_id(), self.severity()) {
            (Some(id), Severity::LeftOut) => write!(f, "{} is left out: ", OneLine(id))?,
            (Some(id), _) => write!(f, "{}: ", OneLine(id))?,
            (None, _) => {}
        }
        match (self.file(), self.position()) {
            (Some(file), Some((line, column))) => write!(f, "{}:{line}:{column}: ", OneLine(file))?,
            (Some(file), None) => write!(f, "{}: ", OneLine(file))?,
            (None, _) => {}
        }
        write!(f, "{}", OneLine(self.cause()))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_headline(f)?;
        write!(f, "; {}", OneLine(self.fix()))
    }
}

impl std::error::Error for Problem {}

/// A problem displayed without its fix.
#[derive(Debug)]
struct Headline(Problem);

impl fmt::Display for Headline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_headline(f)
    }
}

impl std::error::Error for Headline {}

impl Diagnostic for Headline {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.0.severity() {
            Severity::Warning => miette::Severity::Warning,
            Severity::LeftOut | Severity::Error => miette::Severity::Error,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(OneLine(self.0.fix())))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        let (source, _) = self.0.0.excerpt.as_ref()?;
        // A stranger's file could otherwise drive the terminal, or fill it with one line.
        let printable = |line: &str| {
            line.len() <= 1000 && !line.contains(|c: char| c.is_control() && c != '\t')
        };
        source.inner().lines().all(printable).then_some(source as &dyn SourceCode)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let (_, span) = self.0.0.excerpt.as_ref()?;
        Some(Box::new(std::iter::once(LabeledSpan::underline(span.clone()))))
    }
}

/// Text from a file, with its control characters escaped.
struct OneLine<'a>(&'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

/// Every reason why a session cannot start. It displays as one line for each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContentError {
    /// Never empty.
    pub problems: Vec<Problem>,
}

impl From<Problem> for ContentError {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem] }
    }
}

impl From<Vec<Problem>> for ContentError {
    fn from(problems: Vec<Problem>) -> Self {
        Self { problems }
    }
}

impl fmt::Display for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for ContentError {}

/// A text file that problems can point into.
#[derive(Clone, Debug)]
pub struct Document {
    /// What messages call it.
    pub path: String,
    /// All of it, decoded.
    pub text: Arc<str>,
}

impl Document {
    /// Reads UTF-8, or UTF-16 that has a byte-order mark.
    pub fn decode(path: &str, bytes: &[u8]) -> Result<Self, Problem> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let document = Self { path: path.to_owned(), text: text.into() };
        if malformed {
            let at = document.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(document.problem(
                at..at,
                "this is not UTF-8 text",
                "save the file as UTF-8",
            ));
        }
        Ok(document)
    }

    /// A problem with these bytes of the text.
    pub fn problem(
        &self,
        span: Range<usize>,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Problem {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.floor_char_boundary(span.end).max(start);
        let mut problem = Problem::new(cause, fix).in_file(&self.path);
        problem.0.excerpt = Some((NamedSource::new(&self.path, self.text.clone()), start..end));
        problem
    }
}
