//! Numbered pings, whose answers show how far a client has read.
//!
//! The system's buffers hold megabytes, so a write that succeeds shows nothing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use axum::extract::ws::Message;
use tokio::sync::Notify;

/// A ping follows this many bytes, so a client on a slow link keeps answering as it reads.
pub const BYTES_PER_PING: usize = 32 << 10;
/// With this many unanswered, text is held back.
const MOST_UNANSWERED: u64 = 8;

#[derive(Default)]
pub struct Pings {
    sent: AtomicU64,
    answered: AtomicU64,
    answer: Notify,
}

impl Pings {
    pub fn next(&self) -> Message {
        Message::Ping((self.sent.fetch_add(1, Relaxed) + 1).to_be_bytes().to_vec().into())
    }

    /// Whether this pong answers a ping. One that does not echo a number answers them all.
    pub fn take_pong(&self, payload: &[u8]) -> bool {
        let sent = self.sent.load(Relaxed);
        let number = payload.try_into().map_or(sent, u64::from_be_bytes).min(sent);
        self.answer.notify_one();
        self.answered.fetch_max(number, Relaxed) < number
    }

    pub fn is_keeping_up(&self) -> bool {
        self.sent.load(Relaxed) - self.answered.load(Relaxed) < MOST_UNANSWERED
    }

    /// Waits for a pong.
    pub async fn answered(&self) {
        self.answer.notified().await;
    }
}
