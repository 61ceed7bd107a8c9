//! A whole scenario, parsed before any of it runs.

use std::ops::Range;
use std::path::{Path, PathBuf};

use roost_content::{Document, Problem, read_file};

use super::grammar::{Step, parse_step};

/// A scenario in which every line makes sense. The default has no lines.
#[derive(Clone, Debug)]
pub struct Script {
    pub(super) file: Document,
    /// Each step, with its line's place in the file.
    pub(super) steps: Vec<(Step, Range<usize>)>,
    /// Where `expect-transcript` looks.
    pub(super) stored: Option<PathBuf>,
}

impl Script {
    /// The most that a script may hold.
    pub const MAX_BYTES: u64 = 64 << 20;

    /// Reads a scenario file. Its stored transcript is the file beside it that ends in `.transcript`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let (path, name) = (path.as_ref(), path.as_ref().to_string_lossy());
        let bytes = read_file(path, None, Self::MAX_BYTES).map_err(|error| {
            let fix = format!("name a scenario file of at most {} bytes", Self::MAX_BYTES);
            Problem::new(format!("cannot read it: {error}"), fix).in_file(&name)
        })?;
        Ok(Self { stored: Some(path.with_extension("transcript")), ..Self::parse(&name, bytes)? })
    }

    /// Parses a scenario. Messages call it `name`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Self, Problem> {
        if text.as_ref().len() as u64 > Self::MAX_BYTES {
            return Err(Problem::new(
                format!("it is over {} bytes long", Self::MAX_BYTES),
                "split it",
            )
            .in_file(name));
        }
        let file = Document::decode(name, text.as_ref())?;
        let (mut steps, mut start) = (Vec::new(), 0);
        for line in file.text.split_inclusive(['\n', '\r']) {
            let step = parse_step(line).map_err(|mistake| {
                file.problem(
                    start + mistake.span.start..start + mistake.span.end,
                    mistake.cause,
                    mistake.fix,
                )
            })?;
            let span = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
            steps.extend(step.map(|step| (step, span)));
            start += line.len();
        }
        Ok(Self { file, steps, stored: None })
    }
}

impl Default for Script {
    fn default() -> Self {
        Self {
            file: Document { path: String::new(), text: "".into() },
            steps: Vec::new(),
            stored: None,
        }
    }
}
