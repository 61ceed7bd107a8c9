//! `log`: lines for the server's log.

use crate::Level;
use crate::bindings::wit::log;
use crate::capabilities::Guest;
use crate::kernel::price;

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
            import.game.core.kernel.log(import.half, level, &text);
        });
    }
}
