//! The Roost host as a library: it loads mods, runs them in a sandbox and drives the world.
//!
//! Everything that can change a [`Session`] is an [`Input`], and everything that it reports is a
//! [`Record`]. The caller decides when a tick happens, and needs no async runtime.
//!
//! ```no_run
//! use roost_host::content::{Content, Options};
//! use roost_host::{Host, HostOptions, Identity, Input, SessionOptions};
//!
//! let content = Content::load("example-mods", &Options::default())?;
//! let host = Host::new(HostOptions::default())?;
//! let mut session = host.start(content, SessionOptions::default().seed(7))?;
//! let mut inputs = vec![Input::Join { name: "ada".into(), identity: Identity::Guest }];
//! for _ in 0..64 {
//!     for record in session.tick(inputs.drain(..)) {
//!         println!("{record}");
//!     }
//! }
//! session.finish()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod cache;
pub mod content;
mod error;
mod host;
mod imports;
mod input;
mod messages;
mod record;
mod recording;
mod sandbox;
mod save;
pub mod scenario;
mod session;
mod state;
mod worker;

pub use error::Error;
pub use host::{Host, HostOptions};
pub use input::{Identity, Input, LeaveReason};
pub use record::{Level, Record, Report};
pub use recording::{Replay, ReplayedTick};
pub use roost_content::Limits;
/// The simulation, as [`Session::world`] shows it.
pub use roost_world as world;
pub use sandbox::Guest;
pub use session::{
    ModState, ModStatus, PreparedUpdate, Session, SessionOptions, Updater, check_player_name,
};
/// The version of wasmtime that [`HostOptions::imports`] links against.
pub use wasmtime;
