//! A zone's store: PostgreSQL, shared with the other zones.
//!
//! A zone has a lease, with an *epoch* that rises each time it changes hands. It holds a player for as
//! long as their row in `holdings` has its present epoch. Every write first renews the lease, in the same
//! transaction, and fails if the epoch has risen.
//!
//! Invariant: a zone's writes are one line of batches, each a cut of all its data. A batch is sent again,
//! unchanged, until it is known to have been committed once.
//! Invariant: an account is fetched only after every batch of its last holder's that will ever commit.

mod batch;
mod connection;
mod documents;
mod feed;
mod holdings;
mod link;
mod moving;
mod questions;
mod rows;
mod schema;
mod start;
mod worker;

use std::time::Duration;

pub use self::connection::Database;
pub use self::documents::{Change, Documents};
pub use self::moving::{export, import};
pub(crate) use self::start::open;
use crate::Error;

/// Which zone of which network a session is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Zone {
    /// The network's database.
    pub database: Database,
    /// How long the zone keeps its players while it cannot reach the database, and so how long they
    /// are kept from other zones after it has crashed. It is 15 seconds at first.
    pub lease: Duration,
    name: String,
    url: String,
}

impl Zone {
    /// `url` is the address of its web page, to which other zones send players.
    pub fn new(database: Database, name: &str, url: &str) -> Result<Self, Error> {
        check_name(name).map_err(|problem| database.error(problem))?;
        Ok(Self { database, lease: Duration::from_secs(15), name: name.into(), url: url.into() })
    }

    /// As it was given.
    pub fn name(&self) -> &str {
        &self.name
    }
}

fn check_name(name: &str) -> Result<(), String> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    match (1..=32).contains(&name.len()) && name.chars().all(is_allowed) {
        true => Ok(()),
        false => Err(format!(
            "{name:?} cannot be a zone's name; use up to 32 small letters, digits and -"
        )),
    }
}
