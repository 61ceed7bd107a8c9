//! Sending mods the events of an embedder's own interfaces.

use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::Session;
use crate::capabilities::embedder::{self, Answers};

impl Session {
    /// Queues a call of `function` for every server half that exports `interface`, such as
    /// `my:game/weather-events@1.0.0`. It runs on the next tick, on that mod's fuel. `arguments` is
    /// a tuple, and the function returns nothing.
    pub fn send<Arguments>(
        &mut self,
        interface: &'static str,
        function: &'static str,
        arguments: Arguments,
    ) where
        Arguments: ComponentNamedList + Lower + Clone + 'static,
    {
        self.ask::<Arguments, ()>(interface, function, arguments);
    }

    /// As [`send`](Self::send), for a function whose results are the tuple `R`. A mod with fuel to
    /// spare answers within the next tick.
    pub fn ask<Arguments, R>(
        &mut self,
        interface: &'static str,
        function: &'static str,
        arguments: Arguments,
    ) -> Answers<R>
    where
        Arguments: ComponentNamedList + Lower + Clone + 'static,
        R: ComponentNamedList + Lift + 'static,
    {
        let mods = self.mod_ids().filter(|module| {
            let build = &self.builds[module.0 as usize].server;
            build.as_ref().is_some_and(|build| build.exports(interface))
        });
        embedder::ask(&mut self.game.core, mods, (interface, function), arguments)
    }
}
