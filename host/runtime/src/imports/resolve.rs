//! `resolve`: names to numbers.

use super::Import;
use crate::sandbox::bindings::wit::{Error, resolve};
use crate::sandbox::{Guest, price};
use crate::state::Refused;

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
            import.game.resolve_signal(import.half, &name)
        })
    }

    fn request(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.request", &name, |Import { game, module, .. }| {
            game.names.requests.resolve(game.mod_name(*module), &name)
        })
    }

    fn sound(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.sound", &name, |Import { game, module, .. }| {
            game.names.sounds.resolve(game.mod_name(*module), &name)
        })
    }

    fn component(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.component", &name, |import| {
            Ok(import.world().resolve_component(&name)?)
        })
    }

    fn field(&mut self, component: u32, path: String) -> Result<u32, Error> {
        self.resolve("resolve.field", &path, |Import { game, module, .. }| {
            Ok(game.world.resolve_field(*module, component, &path)?)
        })
    }

    fn source(&mut self, name: String) -> Result<u32, Error> {
        self.resolve("resolve.source", &name, |import| import.game.names.resolve_source(&name))
    }
}
