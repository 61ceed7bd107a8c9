//! The server's log. A thread prints it, so that a stuck reader stalls nothing else.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::prelude::*;

use crate::prompt::Printer;

/// Past this many unprinted lines or bytes, the log loses lines instead of holding up the server.
const WAITING_LINES: usize = 16_384;
const WAITING_BYTES: usize = 8 << 20;
const FLUSH_TIME: Duration = Duration::from_secs(2);

/// Dropping it waits a moment for the last lines to be printed.
pub struct Log(Queue);

impl Log {
    /// Sends all of the process's tracing to `print`.
    pub fn start(print: Printer, level: LevelFilter, json: bool) -> Self {
        let queue = Queue::new(print);
        let writer = queue.clone();
        let layer =
            tracing_subscriber::fmt::layer().with_target(false).with_writer(move || writer.clone());
        // Each message says all that its fields do.
        let message_alone = debug_fn(|out, field, value| match field.name() {
            "message" => write!(out, "{value:?}"),
            _ => Ok(()),
        });
        let layer = match json {
            true => layer.json().flatten_event(true).boxed(),
            false => layer
                .with_ansi(io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none())
                .fmt_fields(message_alone.delimited(""))
                .boxed(),
        };
        let wanted =
            Targets::new().with_default(LevelFilter::WARN.min(level)).with_target("roost", level);
        tracing_subscriber::registry().with(layer).with(wanted).init();
        Self(queue)
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let (mark, passed) = mpsc::sync_channel(0);
        let _ = self.0.entries.try_send(Entry::Mark(mark));
        let _ = passed.recv_timeout(FLUSH_TIME);
    }
}

#[derive(Clone)]
struct Queue {
    entries: mpsc::SyncSender<Entry>,
    bytes: Arc<AtomicUsize>,
    lost: Arc<AtomicU64>,
}

enum Entry {
    Text(String),
    /// Dropped once all before it is printed.
    Mark(#[expect(dead_code, reason = "dropping it is the signal")] mpsc::SyncSender<()>),
}

impl Queue {
    fn new(mut print: Printer) -> Self {
        let (entries, waiting) = mpsc::sync_channel(WAITING_LINES);
        let queue = Self { entries, bytes: Arc::default(), lost: Arc::default() };
        let (bytes, lost) = (queue.bytes.clone(), queue.lost.clone());
        std::thread::spawn(move || {
            while let Ok(first) = waiting.recv() {
                for entry in std::iter::once(first).chain(waiting.try_iter()) {
                    if let Entry::Text(text) = entry {
                        bytes.fetch_sub(text.len(), Relaxed);
                        print(text);
                    }
                }
                if let count @ 1.. = lost.swap(0, Relaxed) {
                    tracing::warn!(
                        "{count} log lines were lost, because standard output could not keep up"
                    );
                }
            }
        });
        queue
    }
}

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line).into_owned();
        let size = text.len();
        if self.bytes.fetch_add(size, Relaxed) > WAITING_BYTES
            || self.entries.try_send(Entry::Text(text)).is_err()
        {
            self.bytes.fetch_sub(size, Relaxed);
            self.lost.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SRV-1
    #[test]
    fn long_lines_that_no_one_reads_take_bounded_memory() {
        let (printed, _unread) = mpsc::sync_channel(0);
        let mut queue = Queue::new(Box::new(move |text| _ = printed.send(text)));
        (0..5000).for_each(|_| queue.write_all(&[b'x'; 8192]).unwrap());
        let kept = 5000 - queue.lost.load(Relaxed) as usize;
        assert!((WAITING_BYTES..=WAITING_BYTES + 2 * 8192).contains(&(kept * 8192)), "{kept}");
    }
}
