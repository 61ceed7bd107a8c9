//! Client halves. Each player has an instance of their own, which sees their input and draws their
//! overlay, and cannot touch the world.
//!
//! ```no_run
//! use roost_sdk::prelude::*;
//!
//! #[derive(Default)]
//! struct Counter(u32);
//!
//! impl ClientMod for Counter {
//!     fn on_input(&mut self, _: &Context, _hook: u32, edge: InputEdge) -> Result {
//!         if edge == InputEdge::Pressed {
//!             self.0 += 1;
//!             client::set_overlay(&format!("{} presses", self.0));
//!         }
//!         Ok(())
//!     }
//! }
//!
//! client_mod!(Counter);
//! ```

use std::marker::PhantomData;

use crate::bindings::client::exports::ironlark::host::client_api;
use crate::bindings::client::ironlark::host::ui;
use crate::bindings::host::types;
use crate::{Context, Result, logging, signal, state};

/// A mod's client half. Export it with [`client_mod!`](crate::client_mod). An `Err` is logged.
#[allow(unused_variables)]
pub trait ClientMod: Default + 'static {
    /// Runs when the player joins, before any event. Subscribe to signals here.
    fn init(&mut self) -> Result {
        Ok(())
    }

    /// Runs each tick, if `mod.toml` lists `on_tick`. `dt` is one tick in seconds.
    fn on_tick(&mut self, context: &Context, dt: f32) -> Result {
        Ok(())
    }

    /// The player worked a control. `hook` is its position among the input hooks of `mod.toml`, from 0.
    fn on_input(&mut self, context: &Context, hook: u32, edge: InputEdge) -> Result {
        Ok(())
    }
}

/// Which way a control went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputEdge {
    /// Down.
    Pressed,
    /// Up.
    Released,
}

/// Replaces this half's line on the player's screen, cut to 128 characters. Empty text removes it.
pub fn set_overlay(text: &str) {
    ui::set_overlay_text(text);
}

/// Exports a [`ClientMod`](crate::client::ClientMod) as this crate's component.
#[macro_export]
macro_rules! client_mod {
    ($half:ty) => {
        $crate::__export!(client, export_client, $crate::__private::ClientExports<$half>);
    };
}

#[doc(hidden)]
pub struct Exports<M>(PhantomData<M>);

fn log_failure(handler: &str, result: Result) {
    if let Err(error) = result {
        logging::report(&handler, &error);
    }
}

impl<M: ClientMod> client_api::Guest for Exports<M> {
    fn init() {
        logging::install();
        state::install(M::default());
        log_failure("init", state::with(M::init));
    }

    fn on_tick(context: types::Context, dt: f32) {
        log_failure(
            "on_tick",
            state::with(|half: &mut M| half.on_tick(&Context::new(context), dt)),
        );
    }

    fn on_signal(context: types::Context, id: u32, source: u32, payload: Vec<u8>) {
        let result = signal::deliver(&Context::new(context), id, source, &payload);
        log_failure("a signal's handler", result);
    }

    fn on_input(context: types::Context, hook: u32, edge: client_api::InputEdge) {
        let edge = match edge {
            client_api::InputEdge::Pressed => InputEdge::Pressed,
            client_api::InputEdge::Released => InputEdge::Released,
        };
        let result = state::with(|half: &mut M| half.on_input(&Context::new(context), hook, edge));
        log_failure("on_input", result);
    }
}
