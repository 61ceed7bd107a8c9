//! The harness of the conformance suite: real components, built from source, on the real host.
//!
//! A test lays out [`Mod`]s on a [`Stage`], starts a [`Game`] and plays a scenario on it. Most mods
//! are the *probe* (`tests/guests/probe`), which runs the commands that the scenario gives it.
//!
//! ```no_run
//! use roost_tests::{Mod, Stage};
//!
//! Stage::of([Mod::probe("a").hooks("on_join")]).play(
//!     "
//!     join ada
//!     see t:a join 1 fresh
//!     a: get-all 1 => [name=ada]
//!     a: body-of 2 => error 100 *
//!     ",
//! );
//! ```

pub mod assets;
mod game;
pub mod guests;
mod mods;
mod pattern;
#[path = "../../host/cli/src/commands/dev/postgres.rs"]
mod postgres;
pub mod programs;
pub mod proxy;
pub mod shopping;
mod stage;
#[path = "../../host/cli/src/wasm_target.rs"]
mod wasm_target;
pub mod wat;

pub use game::Game;
pub use mods::{Mod, read_tree};
pub use postgres::Postgres;
pub use stage::{Stage, host};
