//! What can go wrong.

use crate::bindings::host::types;

/// What handlers and scripts return. `?` takes any error.
///
/// An `Err` is logged and undoes the storage writes of that handler. Changes to the world and to
/// the mod's own state stay.
pub type Result<T = (), E = anyhow::Error> = std::result::Result<T, E>;

/// The host said no, and changed nothing. The text gives the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    code: u32,
    message: String,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// This half may not make the call, or a request failed.
    Refused,
    /// A payload is over its limit.
    TooLarge,
    /// No running mod declares the name.
    Unresolved,
    /// A budget for this tick is spent.
    Overloaded,
    /// The world's verdict, such as no reach, a bad value or an entity that is gone.
    World,
}

impl Refusal {
    /// What kind of refusal this is.
    pub fn kind(&self) -> RefusalKind {
        match self.code {
            1 => RefusalKind::Refused,
            2 => RefusalKind::TooLarge,
            3 => RefusalKind::Unresolved,
            4 => RefusalKind::Overloaded,
            _ => RefusalKind::World,
        }
    }

    /// The contract's number for the kind.
    pub fn code(&self) -> u32 {
        self.code
    }

    pub(crate) fn world(message: impl Into<String>) -> Self {
        Self { code: 100, message: message.into() }
    }
}

#[doc(hidden)]
impl From<types::Error> for Refusal {
    fn from(error: types::Error) -> Self {
        Self { code: error.code, message: error.message }
    }
}

/// An error that is the asker's doing and no fault of the mod. [`decline!`](crate::decline) makes one.
///
/// It undoes storage writes as any error does, but stays out of the log. The player who typed the
/// verb is told the text, and a request or an action awaiting approval fails with it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Declined(pub String);

/// Returns early with a [`Declined`] error, formatted as by `format!`.
#[macro_export]
macro_rules! decline {
    ($($format:tt)+) => {
        return ::core::result::Result::Err($crate::Declined(::std::format!($($format)+)).into())
    };
}
