//! Compiles `protocol.proto` to the descriptor set that a mod could have shipped as `protocol.pb`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use miette::Diagnostic;
use prost_reflect::DescriptorPool;
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver};
use protox::{Compiler, Error};

use crate::problem::{Document, Problem};
use crate::selection::is_stock;
use crate::source::{Folder, MAX_TEXT_BYTES, Source, confine};
use crate::syntax::is_mod_id;

const OPTIONS_FILE: &str = "ironlark/options.proto";
/// The compiler recurses once for each import, bracket and step of a dotted option.
const MAX_FILES: usize = 128;
const MAX_NESTING: usize = 32;

/// `descriptor.proto` and the contract's options: enough to read any descriptor set.
pub(crate) static BUILT_IN: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut compiler = Compiler::with_file_resolver(built_in_files());
    compiler.open_file(OPTIONS_FILE).expect("the built-in options compile").descriptor_pool()
});

fn built_in_files() -> ChainFileResolver {
    struct Options;
    impl FileResolver for Options {
        fn open_file(&self, name: &str) -> Result<File, Error> {
            match name {
                OPTIONS_FILE => File::from_source(name, roost_wit::OPTIONS_PROTO),
                _ => Err(Error::file_not_found(name)),
            }
        }
    }
    let mut chain = ChainFileResolver::new();
    chain.add(Options);
    chain.add(GoogleFileResolver::new());
    chain
}

/// Finds imports in the workshop, then in the mod's own folder.
struct Imports {
    source: Source,
    folders: [String; 2],
    progress: Rc<RefCell<Progress>>,
}

#[derive(Default)]
struct Progress {
    opened: BTreeMap<String, Document>,
    /// Why the resolver gave up, which the compiler's error type cannot carry.
    refusal: Option<Problem>,
    /// The import that is nowhere.
    missing: Option<String>,
}

impl Imports {
    fn find(&self, name: &str) -> Result<Option<Document>, Problem> {
        let Some(inside) = confine(name).filter(|inside| inside.ends_with(".proto")) else {
            return Ok(None);
        };
        for folder in &self.folders {
            let path = format!("{folder}/{inside}");
            let Some(bytes) = self.source.read(&path, MAX_TEXT_BYTES)? else { continue };
            let file = Document::decode(&path, &bytes)?;
            check_line_ends(&file)?;
            check_nesting(&file)?;
            if self.progress.borrow().opened.len() >= MAX_FILES {
                let cause = format!("the schema spans more than {MAX_FILES} files");
                return Err(Problem::new(cause, "merge some of them").in_file(&path));
            }
            return Ok(Some(file));
        }
        Ok(None)
    }
}

impl FileResolver for Imports {
    fn open_file(&self, name: &str) -> Result<File, Error> {
        match self.find(name) {
            Ok(Some(file)) => {
                self.progress.borrow_mut().opened.insert(name.to_owned(), file.clone());
                File::from_source(name, &file.text)
            }
            Ok(None) => {
                self.progress.borrow_mut().missing = Some(name.to_owned());
                Err(Error::file_not_found(name))
            }
            Err(problem) => {
                Err(Error::new(self.progress.borrow_mut().refusal.insert(problem).clone()))
            }
        }
    }
}

/// The encoded descriptor set of `name`, a path within the workshop, with its source positions.
pub(crate) fn compile(
    source: &Source,
    workshop: &str,
    folder: &str,
    name: &str,
) -> Result<Vec<u8>, Problem> {
    let progress = Rc::<RefCell<Progress>>::default();
    let mut resolver = built_in_files();
    resolver.add(Imports {
        source: source.clone(),
        folders: [workshop.to_owned(), folder.to_owned()],
        progress: progress.clone(),
    });
    let mut compiler = Compiler::with_file_resolver(resolver);
    let error = match compiler.include_source_info(true).open_file(name) {
        Ok(compiler) => return Ok(compiler.encode_file_descriptor_set()),
        Err(error) => error,
    };

    let Progress { opened, refusal, missing } = progress.take();
    let (cause, fix) = match missing {
        Some(import) => explain_absent_mod(source, workshop, &import).unwrap_or_else(|| {
            (error.to_string(), format!("put it in {folder}/ or {workshop}/, or correct the path"))
        }),
        None => {
            let help = error.help().map(|help| help.to_string());
            (error.to_string(), help.unwrap_or_else(|| "correct the schema here".to_owned()))
        }
    };
    let label = error.labels().and_then(Iterator::last);
    Err(refusal.unwrap_or_else(|| match (error.file().and_then(|file| opened.get(file)), label) {
        (Some(file), Some(at)) => {
            file.syntax_error(at.offset()..at.offset() + at.len(), cause, &fix)
        }
        _ => Problem::new(cause, fix).in_file(&format!("{workshop}/{name}")),
    }))
}

/// The cause and the fix, if the import that is missing is another mod's schema.
fn explain_absent_mod(source: &Source, workshop: &str, import: &str) -> Option<(String, String)> {
    let place = import.strip_suffix("/protocol.proto")?;
    let id = Some(place.replace('/', ":")).filter(|id| is_mod_id(id))?;
    let path = format!("{workshop}/{place}");
    let (state, fix) = if (Folder { source, path: &path }).has("mod.toml") {
        ("has no protocol.proto", format!("get that file from its author, and put it in {path}"))
    } else if is_stock(&id) {
        (
            "is not installed",
            format!("install it in {path}, since the host's stand-in has no schema"),
        )
    } else {
        ("is not installed", format!("install it in {path}"))
    };
    Some((format!("it imports {import}, and the mod {id} {state}"), fix))
}

/// Only a line feed ends a comment, so without one the first comment would hide all that follows.
fn check_line_ends(file: &Document) -> Result<(), Problem> {
    match file.text.find("//").filter(|_| file.text.contains('\r') && !file.text.contains('\n')) {
        Some(at) => Err(file.problem(
            at..at + 2,
            "this comment never ends, because lines end in a carriage return alone",
            "save the file with LF or CRLF line endings",
        )),
        None => Ok(()),
    }
}

/// Refuses brackets or dotted names deep enough to overflow the compiler's stack.
fn check_nesting(file: &Document) -> Result<(), Problem> {
    let text = file.text.as_bytes();
    let skip_past = |from: usize, end: &str| {
        file.text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    let (mut at, mut depth, mut dots) = (0, 0_usize, 0);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match (byte, text.get(at)) {
            (b'/', Some(b'/')) | (b'#', _) => at = skip_past(at, "\n"),
            (b'/', Some(b'*')) => at = skip_past(at + 1, "*/"),
            (b'"' | b'\'', _) => {
                while let Some(&inner) =
                    text.get(at).filter(|inner| **inner != byte && **inner != b'\n')
                {
                    at += if inner == b'\\' { 2 } else { 1 };
                }
                at += 1;
            }
            (b'{' | b'[' | b'<', _) => (depth, dots) = (depth + 1, 0),
            (b'}' | b']' | b'>', _) => (depth, dots) = (depth.saturating_sub(1), 0),
            (b'.', _) => dots += 1,
            (b';' | b',' | b'=' | b':', _) => dots = 0,
            _ => {}
        }
        if depth.max(dots) > MAX_NESTING {
            return Err(file.problem(
                at - 1..at,
                format!("this nests more than {MAX_NESTING} deep"),
                "flatten it",
            ));
        }
    }
    Ok(())
}
