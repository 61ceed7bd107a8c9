//! Sends `log` records, panics and handlers' errors to the host's log.

use std::fmt::Display;

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::Declined;
use crate::bindings::host::log as host;

struct HostLog;

impl Log for HostLog {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        let level = match record.level() {
            Level::Trace => host::Level::Trace,
            Level::Debug => host::Level::Debug,
            Level::Info => host::Level::Info,
            Level::Warn => host::Level::Warn,
            Level::Error => host::Level::Error,
        };
        // Info lines are the mod's own voice, which scenarios quote; the others are for debugging.
        let line = match record.file().zip(record.line()) {
            Some((file, line)) if record.level() != Level::Info => {
                format!("{} ({file}:{line})", record.args())
            }
            _ => record.args().to_string(),
        };
        host::log(level, &line);
    }

    fn flush(&self) {}
}

pub(crate) fn install() {
    if log::set_logger(&HostLog).is_ok() {
        log::set_max_level(LevelFilter::Trace);
    }
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("no message");
        let line = match panic.location() {
            Some(at) => format!("panicked at {}:{}: {cause}", at.file(), at.line()),
            None => format!("panicked: {cause}"),
        };
        host::log(host::Level::Error, &line);
    }));
}

/// Logs the error that `handler` returned.
#[cold]
pub(crate) fn report(handler: &dyn Display, error: &anyhow::Error) {
    host::log(host::Level::Error, &format!("{handler} failed: {error:#}"));
}

/// As [`report`], for a handler whose asker is given the error's text.
pub(crate) fn report_unless_declined(handler: &dyn Display, error: &anyhow::Error) {
    if !error.is::<Declined>() {
        report(handler, error);
    }
}
