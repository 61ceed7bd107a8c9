//! The receiving half of a socket, which holds a client to the limits of size, rate and silence.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::StreamExt;
use futures_util::stream::SplitStream;
use tokio::time::{Instant, timeout_at};

use super::pings::Pings;
use crate::protocol::{
    Bye, ByeCode, ClientMessage, MAX_MESSAGE_BYTES, MESSAGE_BURST, MESSAGES_PER_SECOND,
};

pub struct Reader<'a> {
    stream: SplitStream<WebSocket>,
    pings: &'a Pings,
    timeout: Duration,
    /// Only a client that reads what it is sent answers pings.
    pong_due: Instant,
    /// When the client will have its whole burst again.
    burst_restored: Instant,
}

impl<'a> Reader<'a> {
    pub fn new(stream: SplitStream<WebSocket>, pings: &'a Pings, timeout: Duration) -> Self {
        let now = Instant::now();
        Self { stream, pings, timeout, pong_due: now + timeout, burst_restored: now }
    }

    pub fn restart_timeout(&mut self) {
        self.pong_due = Instant::now() + self.timeout;
    }

    pub async fn next(&mut self) -> Result<ClientMessage, Bye> {
        loop {
            let frame = timeout_at(self.pong_due, self.stream.next()).await;
            let frame =
                frame.map_err(|_| ByeCode::Timeout.because("your connection stopped answering"))?;
            match frame.ok_or_else(Bye::hung_up)?.map_err(unreadable)? {
                Message::Text(text) => {
                    self.count_frame()?;
                    return serde_json::from_str(&text).map_err(|error| {
                        ByeCode::BadMessage.because(format!("that is not a message: {error}"))
                    });
                }
                Message::Binary(_) => {
                    return Err(ByeCode::BadMessage.because("messages are JSON in text frames"));
                }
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
        let (now, cost) = (Instant::now(), Duration::from_secs(1) / MESSAGES_PER_SECOND);
        self.burst_restored = self.burst_restored.max(now) + cost;
        match self.burst_restored - now > cost * MESSAGE_BURST {
            true => Err(ByeCode::TooFast
                .because(format!("a client may send {MESSAGES_PER_SECOND} messages a second"))),
            false => Ok(()),
        }
    }
}

fn unreadable(error: axum::Error) -> Bye {
    use tungstenite::Error;
    use tungstenite::error::ProtocolError::ResetWithoutClosingHandshake;
    match error.into_inner().downcast_ref() {
        Some(Error::Capacity(_)) => {
            ByeCode::TooBig.because(format!("a message may be {MAX_MESSAGE_BYTES} bytes long"))
        }
        Some(Error::Protocol(ResetWithoutClosingHandshake)) => Bye::hung_up(),
        Some(error @ (Error::Protocol(_) | Error::Utf8(_))) => {
            ByeCode::BadMessage.because(error.to_string())
        }
        _ => Bye::hung_up(),
    }
}
