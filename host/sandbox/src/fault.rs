//! Why a guest stopped, in words for its author.

use wasmtime::{FrameInfo, Trap, WasmBacktrace};

use crate::memory::OutOfMemory;

const FRAMES: usize = 12;
/// A guest chooses its own function names, and some error texts quote it.
const TEXT_CHARS: usize = 400;

/// Frames of Rust's own panic machinery and of generated bindings, which say nothing of the guest.
const NOISE: &[&str] = &[
    "abort",
    "__rust",
    "std::panicking::",
    "std::process::abort",
    "std::rt::",
    "std::sys::",
    "core::panicking::",
    "rust_panic",
    "wit_bindgen::",
];

/// Why a guest stopped.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fault {
    /// What happened, and where it is known, the fix.
    pub cause: String,
    /// The guest's functions, innermost first.
    pub backtrace: Vec<String>,
    /// It asked for more memory than it may have, so a restart would only do so again.
    pub out_of_memory: bool,
}

impl Fault {
    /// A fault that the host finds, such as a call that takes too many turns.
    pub fn new(cause: String) -> Self {
        Self { cause, backtrace: Vec::new(), out_of_memory: false }
    }

    pub(crate) fn of(error: &wasmtime::Error) -> Self {
        let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
        Self {
            cause: cause(error),
            backtrace: backtrace(frames),
            out_of_memory: error.is::<OutOfMemory>(),
        }
    }
}

fn cause(error: &wasmtime::Error) -> String {
    match error.downcast_ref::<Trap>() {
        Some(Trap::UnreachableCodeReached) => {
            return "it panicked or reached `unreachable`".to_owned();
        }
        Some(Trap::StackOverflow) => {
            return "its call stack overflowed; look for recursion that never ends".to_owned();
        }
        _ => {}
    }
    let is_backtrace = |text: &String| text.starts_with("error while executing");
    let steps: Vec<_> = error.chain().map(|e| e.to_string()).filter(|e| !is_backtrace(e)).collect();
    let text = shorten(&steps.join(": "));
    let remedy = if text.contains("borrow handles still remain") {
        "a lent player or target must be dropped before the handler returns; keep the session \
         number or the key"
    } else if text.contains("handle index") {
        "a handle works only if the host gave it, and a lent one only during its event; keep the \
         session number or the key"
    } else if text.contains("hostcall") {
        "one call may pass 16 MiB to the host at most; send less at a time"
    } else {
        return text;
    };
    format!("{text}; {remedy}")
}

fn backtrace(frames: &[FrameInfo]) -> Vec<String> {
    let mut names: Vec<String> = frames.iter().map(function_name).collect();
    names.retain(|name| !NOISE.iter().any(|noise| name.starts_with(noise)));
    names.dedup();
    names.truncate(FRAMES);
    names
}

pub(crate) fn function_name(frame: &FrameInfo) -> String {
    match frame.func_name() {
        Some(name) => shorten(&format!("{:#}", rustc_demangle::demangle(&shorten(name)))),
        None => format!("function {}", frame.func_index()),
    }
}

fn shorten(text: &str) -> String {
    text.chars().take(TEXT_CHARS).collect()
}
