//! Who a participant is.

use std::sync::Arc;

use uuid::Uuid;

use crate::SessionId;

/// A participant, as of the moment this was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    pub session: SessionId,
    pub name: Arc<str>,
    pub user: Option<Uuid>,
    /// The persona being worn.
    pub profile: Option<Uuid>,
    pub is_bot: bool,
}

/// Why a use press did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UseMiss {
    #[error("you have no body")]
    NoBody,
    #[error("a field holds you")]
    Held,
    #[error("too soon after the last use")]
    TooSoon,
    #[error("the aim does not start at your body")]
    BadAim,
    #[error("nothing to use within reach")]
    NothingInReach,
    /// Also why `take`, `give` or `hit` failed.
    #[error("something is in the way")]
    InTheWay,
}
