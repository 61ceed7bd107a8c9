//! Numbered pings, whose answers show how far a client has read.
//!
//! The system's buffers hold megabytes, so a write that succeeds shows nothing.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::extract::ws::Message;

use crate::outbox::Outbox;

/// A ping follows this many bytes, so a client on a slow link keeps answering as it reads.
pub const BYTES_PER_PING: usize = 32 << 10;
/// With this many unanswered, text is held back.
const MOST_UNANSWERED: u64 = 8;
const PINGS_PER_TIMEOUT: u32 = 4;

pub struct Pings {
    sent: AtomicU64,
    answered: AtomicU64,
    is_due: AtomicBool,
    /// The writer waits on this alone.
    outbox: Outbox,
}

impl Pings {
    pub fn new(outbox: Outbox) -> Self {
        Self { sent: 0.into(), answered: 0.into(), is_due: false.into(), outbox }
    }

    /// Makes a ping due several times in each `timeout`, until it is dropped.
    pub async fn schedule(&self, timeout: Duration) -> Infallible {
        loop {
            tokio::time::sleep(timeout / PINGS_PER_TIMEOUT).await;
            self.is_due.store(true, Relaxed);
            self.outbox.wake();
        }
    }

    pub fn take_due(&self) -> bool {
        self.is_due.swap(false, Relaxed)
    }

    pub fn next(&self) -> Message {
        Message::Ping((self.sent.fetch_add(1, Relaxed) + 1).to_be_bytes().to_vec().into())
    }

    /// Whether this pong answers a ping. One that does not echo a number answers them all.
    pub fn take_pong(&self, payload: &[u8]) -> bool {
        let sent = self.sent.load(Relaxed);
        let number = payload.try_into().map_or(sent, u64::from_be_bytes).min(sent);
        let is_news = self.answered.fetch_max(number, Relaxed) < number;
        // Text may have been held back for it.
        self.outbox.wake();
        is_news
    }

    pub fn is_keeping_up(&self) -> bool {
        self.sent.load(Relaxed) - self.answered.load(Relaxed) < MOST_UNANSWERED
    }
}
