//! The queue of messages for one socket. Putting one in never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::extract::ws::Utf8Bytes;
use serde::Serialize;
use tokio::sync::{mpsc, watch};

use crate::protocol::{Bye, ByeCode};

/// With this much waiting, a client is sent no more state until it has caught up.
const BEHIND_BYTES: usize = 256 << 10;
/// With this much waiting, it is dropped. Most messages are shared between clients.
const MAX_BYTES: usize = 16 << 20;

/// An encoded message. Clones share its bytes.
pub type Encoded = Utf8Bytes;

pub fn encode(message: &impl Serialize) -> Encoded {
    serde_json::to_string(message).expect("messages are plain data").into()
}

#[derive(Clone)]
pub struct Outbox {
    messages: mpsc::UnboundedSender<Encoded>,
    waiting_bytes: Arc<AtomicUsize>,
    bye: watch::Sender<Option<Bye>>,
}

/// The socket's end of an [`Outbox`].
pub struct Outgoing {
    messages: mpsc::UnboundedReceiver<Encoded>,
    waiting_bytes: Arc<AtomicUsize>,
}

pub fn channel() -> (Outbox, Outgoing) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let outgoing = Outgoing { messages: receiver, waiting_bytes: Arc::default() };
    let waiting_bytes = outgoing.waiting_bytes.clone();
    (Outbox { messages: sender, waiting_bytes, bye: watch::Sender::new(None) }, outgoing)
}

impl Outbox {
    pub fn send(&self, message: Encoded) {
        if self.waiting_bytes.fetch_add(message.len(), Relaxed) > MAX_BYTES {
            return self.close(too_slow());
        }
        // If the socket has gone, the game is about to hear of it.
        let _ = self.messages.send(message);
    }

    pub fn is_behind(&self) -> bool {
        self.waiting_bytes.load(Relaxed) > BEHIND_BYTES
    }

    /// Ends the connection. The first reason given is the one that the client gets.
    pub fn close(&self, bye: Bye) {
        self.bye.send_modify(|first| _ = first.get_or_insert(bye));
    }

    pub async fn closed(&self) -> Bye {
        let mut watcher = self.bye.subscribe();
        let bye = watcher.wait_for(Option::is_some).await.ok().and_then(|bye| bye.clone());
        bye.expect("this holds a sender, and waited for a reason")
    }
}

pub fn too_slow() -> Bye {
    ByeCode::Timeout.because("your connection stopped taking what the server sends")
}

impl Outgoing {
    /// Waits for a message, and takes any others that are ready.
    pub async fn take(&mut self, batch: &mut Vec<Encoded>) {
        self.messages.recv_many(batch, 256).await;
        self.waiting_bytes.fetch_sub(batch.iter().map(|message| message.len()).sum(), Relaxed);
    }

    pub fn rest(&mut self) -> impl Iterator<Item = Encoded> {
        std::iter::from_fn(|| self.messages.try_recv().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_outbox_that_no_one_empties_stops_growing_and_closes() {
        let (outbox, mut outgoing) = channel();
        let megabyte = Encoded::from("x".repeat(1 << 20));
        (0..100).for_each(|_| outbox.send(megabyte.clone()));
        assert!(outbox.is_behind());
        assert_eq!(outbox.closed().await.code, ByeCode::Timeout);
        assert_eq!(outgoing.rest().count(), 17);
    }
}
