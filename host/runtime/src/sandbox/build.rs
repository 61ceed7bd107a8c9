//! A component that has been compiled and linked, and what to say of one that cannot be.

use std::fmt;

use wasmparser::Parser;
use wasmtime::component::{Component, InstancePre, Linker};

use super::exports::ExportIndices;
use super::{Guest, chunking};

const CONTRACT: &str = "ironlark:host/";
const EXTENSIONS: &str = "roost:ext/";
const CLIENT_ONLY: [&str; 2] = ["ui", "request"];
const SERVER_ONLY: [&str; 6] = ["player", "entity", "spawn", "map-api", "signal-to", "spatial"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Server,
    Client,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Server => "server",
            Self::Client => "client",
        })
    }
}

pub(crate) struct Build {
    pub(super) pre: InstancePre<Guest>,
    pub(super) exports: ExportIndices,
}

impl Build {
    /// The error is a sentence that follows the file's name.
    pub(crate) fn compile(linker: &Linker<Guest>, side: Side, wasm: &[u8]) -> Result<Self, String> {
        check_header(wasm)?;
        let engine = linker.engine();
        let component = chunking::rewrite(wasm)
            .and_then(|rewritten| Component::from_binary(engine, &rewritten))
            .map_err(|error| explain(wasm, &error))?;
        let signature = component.component_type();
        let imports = || signature.imports(engine).map(|(name, _)| name);
        imports()
            .chain(signature.exports(engine).map(|(name, _)| name))
            .try_for_each(check_version)?;
        check_side(imports(), side)?;
        let pre = linker.instantiate_pre(&component).map_err(|error| {
            format!(
                "imports something that this host does not offer ({error:#}); build it against \
                 ironlark:host@0.1.0 and roost:ext@0.1.0"
            )
        })?;
        let exports = ExportIndices::new(&pre, side)?;
        Ok(Self { pre, exports })
    }

    /// Whether it can hand over and take back its state.
    pub(crate) fn reloads(&self) -> bool {
        self.exports.reloads()
    }

    pub(crate) fn component(&self) -> &Component {
        self.pre.component()
    }
}

fn check_header(wasm: &[u8]) -> Result<(), String> {
    let problem = if Parser::is_component(wasm) {
        return Ok(());
    } else if Parser::is_core_wasm(wasm) {
        "is a core WebAssembly module, not a component; build it for the wasm32-wasip2 target"
    } else if wasm.len() < 8 && b"\0asm".starts_with(&wasm[..wasm.len().min(4)]) {
        TRUNCATED
    } else {
        "is not a WebAssembly component; build the mod with `roost build`"
    };
    Err(problem.to_owned())
}

const TRUNCATED: &str =
    "is truncated: it ends before its last section does; build or copy it again";

fn explain(wasm: &[u8], error: &wasmtime::Error) -> String {
    let unreadable = Parser::new(0).parse_all(wasm).find_map(Result::err);
    match unreadable {
        Some(cut) if cut.message().contains("unexpected end") => TRUNCATED.to_owned(),
        _ => format!("is not a valid component ({}); build it again", error.root_cause()),
    }
}

fn check_version(interface: &str) -> Result<(), String> {
    let Some(package) = [CONTRACT, EXTENSIONS].into_iter().find(|p| interface.starts_with(p))
    else {
        return Ok(());
    };
    let package = package.trim_end_matches('/');
    let built_for = match interface.split_once('@') {
        Some((_, version)) if version.starts_with("0.1.") => return Ok(()),
        Some((_, version)) => format!("{package}@{version}"),
        None => format!("an unversioned {package}"),
    };
    Err(format!(
        "was built for another contract version, {built_for}, and this host implements \
         {package}@0.1.0; rebuild it against that"
    ))
}

fn check_side<'a>(imports: impl Iterator<Item = &'a str>, side: Side) -> Result<(), String> {
    let is_among = |import: &str, names: &[&str]| {
        let name = import.strip_prefix(CONTRACT).and_then(|rest| rest.split('@').next());
        name.is_some_and(|name| names.contains(&name))
    };
    let misplaced: Vec<_> = imports
        .filter(|import| match side {
            Side::Server => is_among(import, &CLIENT_ONLY),
            Side::Client => is_among(import, &SERVER_ONLY) || import.starts_with(EXTENSIONS),
        })
        .collect();
    match misplaced.is_empty() {
        true => Ok(()),
        false => Err(format!(
            "is a {side} half but imports {}, which a {side} half does not get; move that code to \
             the other half",
            misplaced.join(", ")
        )),
    }
}
