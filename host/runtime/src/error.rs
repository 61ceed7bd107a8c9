//! What can stop a session from starting or ending. What goes wrong within one is a record.

use std::path::PathBuf;

/// A failure of the host itself.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Wasmtime could not be set up, or an embedder's imports could not be linked.
    #[error("the WebAssembly engine could not start: {0}")]
    Engine(String),
    /// The save could not be opened or written. It is left as it was.
    #[error("the save {} cannot be used: {problem}", path.display())]
    #[non_exhaustive]
    Save {
        /// The save file.
        path: PathBuf,
        /// The cause and the fix.
        problem: String,
    },
    /// A recording could not be written or read.
    #[error("the recording {} cannot be used: {problem}", path.display())]
    #[non_exhaustive]
    Recording {
        /// The recording's file.
        path: PathBuf,
        /// The cause and the fix.
        problem: String,
    },
    /// The zones' database could not be used.
    #[error("the database {place} cannot be used: {problem}")]
    #[non_exhaustive]
    Database {
        /// Its host, port and name.
        place: String,
        /// The cause and the fix.
        problem: String,
    },
}
