//! Serves a [`Session`](roost_host::Session) in real time: players over WebSocket, a web client, an
//! operator's console, `/healthz` and `/metrics`.
//!
//! ```text
//! sockets (tokio) ─┐                                       ┌─▶ each socket's outbox
//!                  ├─ events ─▶ game thread ─▶ relay thread ┤
//! console thread ──┘            ticks          encodes      └─▶ the log
//! ```
//!
//! Invariant: the game thread waits only for the clock. It never touches a socket, writes a file or
//! compiles a mod, and it takes a bounded number of events on each tick.
//!
//! Everything that the session reports is logged through [`tracing`].
//!
//! ```no_run
//! use roost_host::content::{Content, Options};
//! use roost_host::{Host, HostOptions, SessionOptions};
//! use roost_server::{Server, ServerOptions};
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let content = Content::load("example-mods", &Options::default())?;
//! let session = Host::new(HostOptions::default())?.start(content, SessionOptions::default())?;
//! let server = Server::bind("127.0.0.1:7878", ServerOptions::new("data"))?;
//! server.run(session, async { tokio::signal::ctrl_c().await.unwrap_or(()) }).await?;
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod assets;
mod console;
mod error;
mod files;
mod game;
mod metrics;
mod moderation;
mod net;
mod outbox;
pub mod protocol;
mod relay;
mod server;
mod token;

pub use console::Console;
pub use error::Error;
pub use server::{Server, ServerOptions};
pub use token::TokenKey;
