//! The settings of one session.

use serde::{Deserialize, Serialize};

/// What tells one session from another with the same content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    /// Counts the sessions of one save, so that keys never repeat under one seed.
    pub session_number: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    pub personas: bool,
    /// The session is saved, so an arrival returns to where their persona last stood.
    pub has_save: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, session_number: 0, tick_rate: 64, personas: true, has_save: false }
    }
}
