//! Turning what mods and the host say into records, within the log's limits.

use roost_world::ModId;

use super::{Game, HalfId, Refused};
use crate::sandbox::price;
use crate::{Level, Record, Report};

/// Each has its own allowance, so that a flood in one cannot hide a panic message in another.
#[derive(Clone, Copy)]
enum Stream {
    Log,
    Stdout,
    Stderr,
    Refusals,
}

#[derive(Default)]
pub(super) struct Lines {
    this_call: [usize; 4],
    /// The unfinished line on standard output, and on standard error.
    partial: [Vec<u8>; 2],
}

impl Lines {
    pub(super) fn start_call(&mut self) {
        self.this_call = [0; 4];
    }
}

const PRINTED: [(Stream, Level); 2] =
    [(Stream::Stdout, Level::Info), (Stream::Stderr, Level::Error)];

impl Game {
    pub(crate) fn report(&mut self, report: Report) {
        self.charge(price::RECORD);
        self.records.push(Record { tick: self.now, report });
    }

    pub(crate) fn note(&mut self, level: Level, module: Option<ModId>, text: String) {
        let module = module.map(|module| self.mod_name(module).clone());
        self.report(Report::Host { level, module, text });
    }

    pub(crate) fn warn(&mut self, module: ModId, text: String) {
        self.note(Level::Warn, Some(module), text);
    }

    pub(crate) fn log(&mut self, half: HalfId, level: Level, text: &str) {
        self.write_line(half, Stream::Log, level, text);
    }

    /// A warning that a mod brought on itself, and so counts with its refusals.
    pub(crate) fn caution(&mut self, half: HalfId, text: String) {
        if self.admit(half, Stream::Refusals) {
            self.warn(self.seats[half].module, text);
        }
    }

    pub(crate) fn log_refusal(&mut self, half: HalfId, import: &str, refused: &Refused) {
        let module = self.seats[half].module;
        self.module(module).refusals += 1;
        self.charge(price::IMPORT);
        if self.admit(half, Stream::Refusals) {
            self.report(Report::Refused {
                module: self.mod_name(module).clone(),
                import: import.to_owned(),
                code: refused.code as u32,
                text: refused.message.clone(),
            });
        }
    }

    pub(crate) fn print(&mut self, half: HalfId, level: Level, bytes: &[u8]) {
        let index = usize::from(level == Level::Error);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let partial = &mut self.seats[half].lines.partial[index];
            partial.extend_from_slice(piece);
            if piece.ends_with(b"\n") || partial.len() > self.limits.log_line_bytes {
                self.flush_print(half, index);
            }
        }
    }

    pub(crate) fn flush_prints(&mut self, half: HalfId) {
        (0..PRINTED.len()).for_each(|index| self.flush_print(half, index));
    }

    fn flush_print(&mut self, half: HalfId, index: usize) {
        let partial = &mut self.seats[half].lines.partial[index];
        if partial.is_empty() {
            return;
        }
        let bytes = std::mem::take(partial);
        self.charge(price::ELEMENT);
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_end_matches(['\n', '\r']);
        // Rust's advice about RUST_BACKTRACE cannot be followed in a sandbox with no environment.
        if !line.is_empty() && !line.starts_with("note: run with `RUST_BACKTRACE") {
            let (stream, level) = PRINTED[index];
            self.write_line(half, stream, level, line);
        }
    }

    fn write_line(&mut self, half: HalfId, stream: Stream, level: Level, text: &str) {
        if !self.admit(half, stream) {
            return;
        }
        let cap = self.limits.log_line_bytes;
        let kept = &text[..text.floor_char_boundary(cap)];
        self.charge(price::each(kept.len(), 16));
        let seat = &self.seats[half];
        let (module, player) = (seat.module, seat.player.as_ref().map(|who| who.name.clone()));
        let name = self.mod_name(module).clone();
        self.report(Report::Log { level, module: name, player, text: kept.to_owned() });
        if text.len() > cap {
            let notice =
                format!("a log line of {} bytes was cut to {cap}; log less at a time", text.len());
            self.note(Level::Error, Some(module), notice);
        }
    }

    /// Whether one more line may pass in this call. The first that may not becomes a notice.
    fn admit(&mut self, half: HalfId, stream: Stream) -> bool {
        let cap = self.limits.log_lines_per_call;
        let seat = &mut self.seats[half];
        let count = &mut seat.lines.this_call[stream as usize];
        *count += 1;
        let (count, module) = (*count, seat.module);
        if count == cap {
            let what = if matches!(stream, Stream::Refusals) { "refusals" } else { "log lines" };
            let notice = format!("more than {} {what} in one call; the rest are dropped", cap - 1);
            self.warn(module, notice);
        }
        count < cap
    }
}
