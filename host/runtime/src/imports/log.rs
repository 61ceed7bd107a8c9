//! `log`, `ui` and `settings`: text between a mod and the people who run or play it.

use crate::Level;
use crate::sandbox::bindings::wit::{log, settings, ui};
use crate::sandbox::{Guest, price};

impl log::Host for Guest {
    fn log(&mut self, level: log::Level, text: String) {
        let level = match level {
            log::Level::Trace => Level::Trace,
            log::Level::Debug => Level::Debug,
            log::Level::Info => Level::Info,
            log::Level::Warn => Level::Warn,
            log::Level::Error => Level::Error,
        };
        self.answer(|import| {
            import.charge(price::bytes(text.len()));
            import.game.log(import.half, level, &text);
        });
    }
}

impl ui::Host for Guest {
    fn set_overlay_text(&mut self, text: String) {
        self.answer(|import| {
            import.charge(price::bytes(text.len()));
            import.game.set_overlay(import.half, &text);
        });
    }
}

impl settings::Host for Guest {
    fn get(&mut self) -> String {
        self.answer(|import| {
            let settings = import.game.module(import.module).content.settings.clone();
            import.charge(price::bytes(settings.len()));
            settings
        })
    }
}
