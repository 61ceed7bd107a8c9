//! A mod's server half.

mod dispatch;
mod exports;

use glam::Vec3;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::dispatch::{Listeners, answer, handle, serve};
pub use self::exports::Exports;
use crate::spatial::Object;
use crate::{Context, Player, Result, SessionId, Target, state};

/// A mod's server half. Export it with [`server_mod!`](crate::server_mod).
///
/// The struct starts as its default value. On a hot reload the old build serializes it and the new
/// one reads it back by field name, so mark a field that you add `#[serde(default)]`, and one that
/// cannot be serialized, such as a card, `#[serde(skip)]`. If it does not fit, the old build
/// carries on.
///
/// A handler's `Err` is logged and undoes its storage writes. A panic restarts the mod.
#[allow(unused_variables)]
pub trait ServerMod: Default + Serialize + DeserializeOwned + 'static {
    /// With `false`, a hot reload removes the mod's entities and starts afresh from `init`.
    const KEEP_STATE: bool = true;

    /// Builds the mod's part of the world. It does not run after a hot reload, which keeps that.
    fn init(&mut self) -> Result {
        Ok(())
    }

    /// Runs after `init`, and again in the new build after each hot reload. Everything that a
    /// reload ends goes here: subscriptions, verbs, timers, bindings, listens, cards and scripts.
    fn start(&mut self) -> Result {
        Ok(())
    }

    /// A participant arrived. It needs `on_join` among the hooks in `mod.toml`.
    fn on_join(&mut self, context: &Context, player: &Player) -> Result {
        Ok(())
    }

    /// A participant departed, and their body is gone. It needs `on_leave` among the hooks.
    fn on_leave(&mut self, context: &Context, player: &Player, reason: LeaveReason) -> Result {
        Ok(())
    }

    /// Runs each tick, and needs `on_tick` among the hooks. `dt` is always one tick in seconds; a
    /// mod that falls behind skips ticks.
    fn on_tick(&mut self, context: &Context, dt: f32) -> Result {
        Ok(())
    }

    /// A player used an instance of an archetype with `interact = true`. The handler may read and
    /// write their body.
    fn on_interact(
        &mut self,
        context: &Context,
        player: &Player,
        target: Target,
        hit: Hit,
    ) -> Result {
        Ok(())
    }

    /// Something began or ceased to touch an instance of an archetype with `contact = true`. If it
    /// is a player, the handler may read and write their body.
    fn on_contact(&mut self, context: &Context, target: Target, contact: &Contact) -> Result {
        Ok(())
    }

    /// A player put on another persona.
    fn on_profile_swapped(&mut self, context: &Context, player: SessionId) -> Result {
        Ok(())
    }

    /// Lends the mod's struct to a script.
    ///
    /// # Panics
    ///
    /// In a handler or inside another `with`, where the struct is already lent.
    fn with<T>(visit: impl FnOnce(&mut Self) -> T) -> T {
        state::with(visit)
    }
}

/// Why a participant left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeaveReason {
    /// They chose to.
    Quit,
    /// The operator removed them.
    Kicked,
    /// Their connection stopped answering.
    Timeout,
}

/// Where a player's use landed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point on the target.
    pub point: Vec3,
    /// Metres from their body to that point, 3 at most.
    pub distance: f32,
}

/// The start or the end of a touch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// What touches the target.
    pub other: Object,
    /// Where.
    pub point: Vec3,
    /// Whether the touch starts or ends.
    pub edge: Edge,
}

impl Contact {
    /// The player who has just begun to touch the target, if that is what happened.
    pub fn entering_player(&self) -> Option<SessionId> {
        match (self.edge, &self.other) {
            (Edge::Started, Object::Player(player)) => Some(*player),
            _ => None,
        }
    }
}

/// Either end of a touch. Each start is followed by one end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// They began to overlap.
    Started,
    /// They parted, or one of them went.
    Ended,
}

/// Exports a [`ServerMod`](crate::ServerMod) as this crate's component.
#[macro_export]
macro_rules! server_mod {
    ($half:ty) => {
        $crate::__export!(server, export_server, $crate::__private::ServerExports<$half>);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($world:ident, $export:ident, $exports:ty) => {
        const _: () = {
            type __Exports = $exports;
            // Native linkers refuse the exports' names, and a mod's unit tests run natively.
            #[cfg(target_arch = "wasm32")]
    $crate::bindings::$world::$export!(__Exports with_types_in $crate::bindings::$world);
            let _: ::core::option::Option<__Exports> = ::core::option::Option::None;
        };
    };
}
