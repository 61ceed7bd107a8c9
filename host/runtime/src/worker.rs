//! A thread that does disk work for a session, and ends when it is hung up on.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use crate::Error;

type Thread = JoinHandle<Result<(), Error>>;

pub(crate) struct Worker<T> {
    running: Option<(Sender<T>, Thread)>,
}

impl<T: Send + 'static> Worker<T> {
    pub(crate) fn spawn(
        work: impl FnOnce(Receiver<T>) -> Result<(), Error> + Send + 'static,
    ) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { running: Some((sender, thread::spawn(move || work(receiver)))) }
    }
}

impl<T> Worker<T> {
    /// Fails once if the thread has given up, with its reason.
    pub(crate) fn send(&mut self, item: T) -> Result<(), Error> {
        match &self.running {
            Some((sender, _)) if sender.send(item).is_err() => self.finish(),
            _ => Ok(()),
        }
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
