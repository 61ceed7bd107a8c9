//! Zones: sessions that share their players through one PostgreSQL database. `docs/zones.md` explains them.
//!
//! ```no_run
//! use roost_host::SessionOptions;
//! use roost_host::zones::{Database, Zone};
//!
//! let database = Database::new("postgres://roost@localhost/roost")?;
//! let town = Zone::new(database, "town", "https://town.example.com/")?;
//! let options = SessionOptions::default().zone(town).live(true);
//! # Ok::<(), roost_host::Error>(())
//! ```

pub use crate::store::postgres::{Change, Database, Documents, Zone, export, import};
