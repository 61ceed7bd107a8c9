//! Speech.

use std::sync::Arc;

use glam::Vec3;
use uuid::Uuid;

use crate::{Key, SessionId};

/// Where `say` goes, and what players hear.
pub const PUBLIC_CHANNEL: i32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loudness {
    Whisper,
    Say,
    Shout,
}

impl Loudness {
    /// How many metres it carries.
    pub fn range(self) -> f32 {
        match self {
            Self::Whisper => 10.0,
            Self::Say => 20.0,
            Self::Shout => 100.0,
        }
    }
}

/// Words, and who spoke them as the host knows it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    pub channel: i32,
    pub loudness: Loudness,
    pub text: String,
    /// Acted out rather than spoken. Only players notice it.
    pub is_emote: bool,
    pub key: Key,
    pub name: Arc<str>,
    pub position: Vec3,
    pub session: Option<SessionId>,
    pub profile: Option<Uuid>,
}
