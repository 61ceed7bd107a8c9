//! A thread that does disk work for a session, and ends when it is hung up on.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::{Error, Level};

/// Items that may wait for a thread: at an item a tick, a quarter of an hour's.
const QUEUED_ITEMS: usize = 1 << 16;
const KEPT_NOTICES: usize = 16;

type Thread = JoinHandle<Result<(), Error>>;

pub(crate) struct Worker<T> {
    running: Option<(SyncSender<T>, Thread)>,
}

impl<T: Send + 'static> Worker<T> {
    pub(crate) fn spawn(
        work: impl FnOnce(Receiver<T>) -> Result<(), Error> + Send + 'static,
    ) -> Self {
        let (sender, receiver) = mpsc::sync_channel(QUEUED_ITEMS);
        Self { running: Some((sender, thread::spawn(move || work(receiver)))) }
    }
}

impl<T> Worker<T> {
    /// False if the queue is full and the caller cannot wait. Fails once if the thread has given up,
    /// with its reason.
    pub(crate) fn send(&mut self, item: T, may_wait: bool) -> Result<bool, Error> {
        let Some((sender, _)) = &self.running else { return Ok(true) };
        let sent = match sender.try_send(item) {
            Err(TrySendError::Full(item)) if may_wait => sender.send(item).is_ok(),
            Err(TrySendError::Full(_)) => return Ok(false),
            result => result.is_ok(),
        };
        if sent { Ok(true) } else { self.finish().map(|()| true) }
    }

    /// Hangs up, and waits for the thread to end its work.
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let Some((sender, thread)) = self.running.take() else { return Ok(()) };
        drop(sender);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            tracing::error!("{error}");
        }
    }
}

/// What a worker has to tell the operator of its disk.
#[derive(Default)]
pub(crate) struct Notices {
    failing: AtomicBool,
    unread: Mutex<VecDeque<(Level, String)>>,
}

impl Notices {
    pub(crate) fn add(&self, level: Level, text: String) {
        let mut unread = self.unread.lock();
        if unread.len() == KEPT_NOTICES {
            unread.pop_front();
        }
        unread.push_back((level, text));
    }

    /// Only the first of a run of failures is told.
    pub(crate) fn note_failure(&self, error: &Error) {
        if !self.failing.swap(true, Ordering::Relaxed) {
            self.add(Level::Error, error.to_string());
        }
    }

    /// `recovered` is told if this ends a run of failures.
    pub(crate) fn note_success(&self, recovered: &str) {
        if self.failing.swap(false, Ordering::Relaxed) {
            self.add(Level::Info, recovered.to_owned());
        }
    }

    pub(crate) fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed)
    }

    pub(crate) fn take(&self) -> VecDeque<(Level, String)> {
        std::mem::take(&mut self.unread.lock())
    }
}
