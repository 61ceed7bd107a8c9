//! The engine's settings, and compiling a component for it.

use std::num::NonZeroUsize;

use wasmparser::Parser;
use wasmtime::component::Component;
use wasmtime::{Config, Engine};

use crate::chunking;

/// Frames that wasmtime records at a trap. A runaway recursion has tens of thousands.
const BACKTRACE_FRAMES: usize = 64;

/// Settings for an engine whose guests are metered and deterministic.
///
/// Garbage-collected types are off, because a collection can be neither metered nor interrupted.
/// So are threads and 64-bit memories.
pub fn config() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .wasm_component_model_async(true)
        .wasm_exceptions(true)
        .wasm_gc(false)
        .wasm_memory64(false)
        .relaxed_simd_deterministic(true)
        // Backtraces and profiles need only the component's own names for its functions, so these
        // would be memory spent on nothing. Windows insists on unwind tables.
        .generate_address_map(false)
        .debug_symbols(false)
        .native_unwind_info(cfg!(windows))
        .wasm_backtrace_max_frames(NonZeroUsize::new(BACKTRACE_FRAMES));
    config
}

/// Why a file cannot be run. It displays as a sentence that follows the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// It is WebAssembly, but not a component.
    #[error("is a core WebAssembly module, not a component; build it for the wasm32-wasip2 target")]
    CoreModule,
    /// It is not WebAssembly at all.
    #[error("is not a WebAssembly component; build it for the wasm32-wasip2 target")]
    NotWebAssembly,
    /// It ends too soon.
    #[error("is truncated: it ends before its last section does; build or copy it again")]
    Truncated,
    /// It needs a part of WebAssembly that cannot be metered.
    #[error("uses {0}, which cannot be metered; build it without them")]
    Unmetered(&'static str),
    /// The compiler refused it, for this reason.
    #[error("is not a valid component ({0}); build it again")]
    Invalid(String),
}

/// Compiles a component so that none of its instructions can take long. `engine` has [`config`]'s
/// settings.
pub fn compile(engine: &Engine, wasm: &[u8]) -> Result<Component, CompileError> {
    check_header(wasm)?;
    chunking::rewrite(wasm)
        .and_then(|rewritten| Component::from_binary(engine, &rewritten))
        .map_err(|error| error.downcast().unwrap_or_else(|error| explain(wasm, &error)))
}

fn check_header(wasm: &[u8]) -> Result<(), CompileError> {
    if Parser::is_component(wasm) {
        Ok(())
    } else if Parser::is_core_wasm(wasm) {
        Err(CompileError::CoreModule)
    } else if wasm.len() < 8 && b"\0asm".starts_with(&wasm[..wasm.len().min(4)]) {
        Err(CompileError::Truncated)
    } else {
        Err(CompileError::NotWebAssembly)
    }
}

fn explain(wasm: &[u8], error: &wasmtime::Error) -> CompileError {
    let unreadable = Parser::new(0).parse_all(wasm).find_map(Result::err);
    match unreadable {
        Some(cut) if cut.message().contains("unexpected end") => CompileError::Truncated,
        _ => CompileError::Invalid(error.root_cause().to_string()),
    }
}
