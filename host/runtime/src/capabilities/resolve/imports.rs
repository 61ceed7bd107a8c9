//! `resolve`: names to numbers.

use crate::bindings::wit::{Error, resolve};
use crate::capabilities::Guest;
use crate::capabilities::import::Import;
use crate::capabilities::refused::Refused;
use crate::kernel::price;

impl Guest {
    fn resolve(
        &mut self,
        function: &'static str,
        name: &str,
        look_up: impl FnOnce(&mut Import<'_>) -> Result<u32, Refused>,
    ) -> Result<u32, Error> {
        self.judge(function, |import| {
            import.charge(price::each(name.len(), 2));
            look_up(import)
        })
    }
}

impl resolve::Host for Guest {
    fn signal(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.signal", &name, |import| {
            let half = &import.game.core.kernel.halves[import.half];
            let caller = import.game.core.kernel.mod_name(half.module);
            import.game.capabilities.resolve.resolve_signal(caller, half.side(), &name)
        })
    }

    fn request(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.request", &name, |Import { game, module, .. }| {
            game.capabilities.resolve.requests.resolve(game.core.kernel.mod_name(*module), &name)
        })
    }

    fn sound(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.sound", &name, |Import { game, module, .. }| {
            game.capabilities.resolve.sounds.resolve(game.core.kernel.mod_name(*module), &name)
        })
    }

    fn component(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.component", &name, |import| {
            Ok(import.world().resolve_component(&name)?)
        })
    }

    fn field(&mut self, component: u32, path: String) -> Result<u32, Error> {
        self.resolve("resolve.field", &path, |Import { game, module, .. }| {
            Ok(game.core.world.resolve_field(*module, component, &path)?)
        })
    }

    fn source(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.source", &name, |import| {
            import.game.capabilities.resolve.resolve_source(&name)
        })
    }
}
