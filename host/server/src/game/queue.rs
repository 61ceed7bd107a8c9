//! The line of those who wait to be let in.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::sync::oneshot;

use crate::client::Client;

/// Each socket works out its own place from these, so that telling a long line costs no tick.
#[derive(Default)]
pub struct Queue {
    entered: AtomicU64,
    left: AtomicU64,
}

/// It is in the line until it is dropped.
pub struct JoinRequest {
    pub client: Client,
    /// A refusal closes the outbox instead.
    admitted: Option<oneshot::Sender<()>>,
    queue: Arc<Queue>,
}

/// A socket's side of a [`JoinRequest`].
pub struct Ticket {
    pub admitted: oneshot::Receiver<()>,
    number: u64,
    queue: Arc<Queue>,
}

impl Queue {
    pub fn enter(self: &Arc<Self>, client: Client) -> (JoinRequest, Ticket) {
        let (number, (sender, admitted)) = (self.entered.fetch_add(1, Relaxed), oneshot::channel());
        let request = JoinRequest { client, admitted: Some(sender), queue: self.clone() };
        (request, Ticket { admitted, number, queue: self.clone() })
    }
}

impl JoinRequest {
    pub fn grant(mut self) -> Client {
        // A socket that has gone says so with a request of its own.
        let _ = self.admitted.take().map(|admitted| admitted.send(()));
        self.client.clone()
    }
}

impl Drop for JoinRequest {
    fn drop(&mut self) {
        self.queue.left.fetch_add(1, Relaxed);
    }
}

impl Ticket {
    /// The first in line has place 1.
    pub fn place(&self) -> u64 {
        self.number.saturating_sub(self.queue.left.load(Relaxed)) + 1
    }
}
