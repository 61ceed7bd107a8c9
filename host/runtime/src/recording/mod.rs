//! Recording a session to one file, and playing it again. docs/replay.md describes the format.
//!
//! A recording holds what a session started from and what came in on each tick, not what happened.
//! A replay works that out again, and checks it against a hash.

mod reader;
mod replay;
mod writer;

use serde::{Deserialize, Serialize};

pub use self::replay::{Replay, ReplayedTick};
pub(crate) use self::writer::Recorder;
use crate::Input;
use crate::content::Bundle;
use crate::session::{Cut, Origin};

/// The file's first line is this, the format's version, and a line feed.
const SIGNATURE: &str = "roost recording ";
const VERSION: u32 = 1;

/// Each is stored as CBOR under its serde names, so those never change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Entry {
    Start(Box<Start>),
    Tick {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        steps: Vec<RecordedStep>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        cuts: Vec<Cut>,
        hash: u64,
    },
    /// The session ended in good order.
    End,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    roost: String,
    architecture: String,
    content: Bundle,
    origin: Origin,
    hash: u64,
}

impl Start {
    pub(crate) fn new(content: Bundle, origin: Origin, hash: u64) -> Self {
        let (roost, architecture) = this_build();
        Self {
            roost: roost.to_owned(),
            architecture: architecture.to_owned(),
            content,
            origin,
            hash,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RecordedStep {
    Input(Input),
    /// A reload, with the mod's files as they were read for it.
    Update {
        module: String,
        files: Bundle,
    },
}

/// What a hash is promised for. Fuel prices and rules differ between versions, and the bits of a
/// NaN between processors.
fn this_build() -> (&'static str, &'static str) {
    (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH)
}
