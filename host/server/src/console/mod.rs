//! The operator's console: the scenario language, and the few lines that only a live server has.
//!
//! Lines run in order on a thread of their own, since some write files or compile mods.

mod interpreter;
mod lines;

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

pub(crate) use self::interpreter::Interpreter;

const WAITING_LINES: usize = 1024;

/// Gives the operator's lines to a server. Their answers go to its log.
#[derive(Clone)]
pub struct Console(SyncSender<ConsoleInput>);

/// Who gave a line.
pub(crate) enum Source {
    /// The server's own console, or a mod.
    Server,
    /// An operator's panel, which shows the log.
    Operator(String),
    /// A player who has its permission, and is told the answer.
    Player(String),
}

pub(crate) enum ConsoleInput {
    Line { text: String, from: Source },
    Close,
}

impl Console {
    pub(crate) fn channel() -> (Self, Receiver<ConsoleInput>) {
        let (sender, receiver) = sync_channel(WAITING_LINES);
        (Self(sender), receiver)
    }

    /// Queues a line, and blocks if very many are waiting. Once the server has stopped, it does nothing.
    pub fn submit(&self, line: impl Into<String>) {
        let _ = self.0.send(ConsoleInput::Line { text: line.into(), from: Source::Server });
    }

    /// Whether there was room for the line.
    pub(crate) fn offer(&self, from: Source, text: String) -> bool {
        self.0.try_send(ConsoleInput::Line { text, from }).is_ok()
    }

    pub(crate) fn close(&self) {
        // If the queue is full, the interpreter stops at its next line instead.
        let _ = self.0.try_send(ConsoleInput::Close);
    }
}
