//! Who asks the world for something.

use crate::{ModId, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Who {
    Mod(ModId),
    /// May do anything.
    Operator,
}

impl Who {
    pub fn as_mod(self) -> Option<ModId> {
        match self {
            Self::Mod(id) => Some(id),
            Self::Operator => None,
        }
    }
}

/// Who calls a verb, and on whose behalf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub who: Who,
    /// The player named by the press, touch or queued verb being handled, and its tick.
    pub standing: Option<(SessionId, u64)>,
}

impl Caller {
    pub const OPERATOR: Self = Self { who: Who::Operator, standing: None };

    /// A mod with no standing.
    pub const fn of(id: ModId) -> Self {
        Self { who: Who::Mod(id), standing: None }
    }
}
