//! `settings`: what the operator wrote for a mod.

use super::Guest;
use crate::bindings::wit::settings;
use crate::kernel::price;

impl settings::Host for Guest {
    fn get(&mut self) -> String {
        self.answer(|import| {
            let settings = import.game.core.kernel.content(import.module).settings.clone();
            import.charge(price::bytes(settings.len()));
            settings
        })
    }
}
