//! Names for things that a mod may keep. None of them grants anything.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Refusal;
use crate::bindings::host::{resolve, types};

macro_rules! uuid_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(from = "Uuid", into = "Uuid")]
        pub struct $name(u64, u64);

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                let (high, low) = id.as_u64_pair();
                Self(high, low)
            }
        }

        impl From<$name> for Uuid {
            fn from(id: $name) -> Self {
                Self::from_u64_pair(id.0, id.1)
            }
        }

        #[doc(hidden)]
        impl From<types::Uuid> for $name {
            fn from(id: types::Uuid) -> Self {
                Self(id.high, id.low)
            }
        }

        #[doc(hidden)]
        impl From<$name> for types::Uuid {
            fn from(id: $name) -> Self {
                Self { high: id.0, low: id.1 }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Uuid::from(*self).fmt(f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Uuid::parse_str(text).map(Self::from)
            }
        }
    };
}

uuid_id! {
    /// Names one entity for ever, across saves. [`Entity::by_key`](crate::Entity::by_key) finds it.
    Key
}
uuid_id! {
    /// An account. It is the same on every visit.
    UserId
}
uuid_id! {
    /// A persona. File a player's saved data under this.
    ProfileId
}
uuid_id! {
    /// An event. Every mod that hears the event sees the same id.
    EventId
}

/// One visit by one participant. Someone who rejoins gets a new one, so it must not key a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SessionId(pub u64);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The mod that raised a signal. The host stamps it, so it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub(crate) u32);

impl SourceId {
    /// The source of the running mod `author:mod`.
    pub fn of(mod_id: &str) -> Result<Self, Refusal> {
        Ok(Self(resolve::source(mod_id)?))
    }
}
