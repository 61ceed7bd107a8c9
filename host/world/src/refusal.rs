//! How the world says no. A refused verb changes nothing.

/// A verdict against one call. Its text names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    kind: RefusalKind,
    message: Box<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// The caller lacks a role.
    Refused,
    TooLarge,
    /// An unknown name or number.
    Unresolved,
    /// A queue is full.
    Overloaded,
    /// The caller may not do that to that entity.
    Reach,
    /// The entity or participant is no longer there.
    Gone,
    BadValue,
    Quota,
    /// The world is not in a state that allows it.
    Impossible,
}

impl Refusal {
    #[cold]
    pub fn new(kind: RefusalKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into().into() }
    }

    /// The one wording for anything over a cap in bytes.
    pub fn too_large(what: &str, size: usize, cap: usize) -> Self {
        refusal!(TooLarge, "{what} is {size} bytes, over the cap of {cap} bytes")
    }

    pub(crate) fn quota(owner: &str, what: &str, limit: u32) -> Self {
        refusal!(
            Quota,
            "`{owner}` has reached its quota of {limit} {what}; remove some first, \
             or ask the operator to raise `{what}_per_mod` under [limits]"
        )
    }

    pub fn kind(&self) -> RefusalKind {
        self.kind
    }

    /// The `code` of the contract's `error` record.
    pub fn code(&self) -> u32 {
        match self.kind {
            RefusalKind::Refused => 1,
            RefusalKind::TooLarge => 2,
            RefusalKind::Unresolved => 3,
            RefusalKind::Overloaded => 4,
            _ => 100,
        }
    }
}

macro_rules! refusal {
    ($kind:ident, $($message:tt)+) => {
        $crate::Refusal::new($crate::RefusalKind::$kind, format!($($message)+))
    };
}
pub(crate) use refusal;

/// The start of a caller's text, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(128)]
}
