//! The receiving half of a socket, which holds a client to the limits of size, rate and silence.

use std::time::Duration;

use axum::extract::ws::{Message, Utf8Bytes, WebSocket, close_code};
use futures_util::StreamExt;
use futures_util::stream::SplitStream;
use tokio::time::{Instant, timeout_at};

use super::pings::Pings;
use crate::protocol::{Bye, ByeCode, MAX_MESSAGE_BYTES, MESSAGE_BURST, MESSAGES_PER_SECOND};
use crate::rate::{Limiter, Rate};

pub struct Reader<'a> {
    stream: SplitStream<WebSocket>,
    pings: &'a Pings,
    timeout: Duration,
    /// Only a client that reads what it is sent answers pings.
    pong_due: Instant,
    frames: Limiter,
}

impl<'a> Reader<'a> {
    pub fn new(stream: SplitStream<WebSocket>, pings: &'a Pings, timeout: Duration) -> Self {
        Self { stream, pings, timeout, pong_due: Instant::now() + timeout, frames: Limiter::new() }
    }

    pub fn restart_timeout(&mut self) {
        self.pong_due = Instant::now() + self.timeout;
    }

    pub async fn next(&mut self) -> Result<Utf8Bytes, Bye> {
        loop {
            let frame = timeout_at(self.pong_due, self.stream.next()).await;
            let frame =
                frame.map_err(|_| ByeCode::Timeout.because("your connection stopped answering"))?;
            match frame.ok_or_else(Bye::lost)?.map_err(unreadable)? {
                Message::Text(text) => return self.count_frame().map(|()| text),
                Message::Binary(_) => {
                    return Err(ByeCode::BadMessage.because("messages are JSON in text frames"));
                }
                // As a browser says when its page is reloaded.
                Message::Close(Some(it)) if it.code == close_code::AWAY => return Err(Bye::lost()),
                Message::Close(_) => return Err(Bye::hung_up()),
                Message::Pong(payload) if self.pings.take_pong(&payload) => self.restart_timeout(),
                Message::Pong(_) | Message::Ping(_) => self.count_frame()?,
            }
        }
    }

    /// Reads to the end. That sends the answer to a client's close frame, which tungstenite only
    /// queues. And to close with input unread would reset the connection, and could lose the goodbye.
    pub async fn finish(&mut self) {
        while let Some(Ok(_)) = self.stream.next().await {}
    }

    fn count_frame(&mut self) -> Result<(), Bye> {
        let rate =
            Rate { every: Duration::from_secs(1) / MESSAGES_PER_SECOND, burst: MESSAGE_BURST };
        self.frames.take(rate).map_err(|_| {
            ByeCode::TooFast
                .because(format!("a client may send {MESSAGES_PER_SECOND} messages a second"))
        })
    }
}

fn unreadable(error: axum::Error) -> Bye {
    use tungstenite::Error;
    use tungstenite::error::ProtocolError::ResetWithoutClosingHandshake;
    match error.into_inner().downcast_ref() {
        Some(Error::Capacity(_)) => {
            ByeCode::TooBig.because(format!("a message may be {MAX_MESSAGE_BYTES} bytes long"))
        }
        Some(Error::Protocol(ResetWithoutClosingHandshake)) => Bye::lost(),
        Some(error @ (Error::Protocol(_) | Error::Utf8(_))) => {
            ByeCode::BadMessage.because(error.to_string())
        }
        _ => Bye::lost(),
    }
}
