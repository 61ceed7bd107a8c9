//! The sending half of a socket.

use std::convert::Infallible;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use futures_util::SinkExt;
use futures_util::stream::SplitSink;

use super::pings::{BYTES_PER_PING, Pings};
use crate::outbox::{Outbox, encode, size};
use crate::protocol::{Bye, ByeCode, ServerMessage};

pub struct Writer<'a> {
    pub sink: SplitSink<WebSocket, Message>,
    pub outbox: &'a Outbox,
    pub pings: &'a Pings,
}

impl Writer<'_> {
    /// Sends until the connection breaks. It is the reader that notices a client that has stopped.
    pub async fn run(&mut self) -> Result<Infallible, axum::Error> {
        let mut unpinged_bytes = 0;
        loop {
            let batch = self.outbox.take(self.pings.is_keeping_up());
            if self.pings.take_due() {
                self.sink.feed(self.pings.next()).await?;
            } else if batch.is_empty() {
                self.outbox.arrived().await;
                continue;
            }
            for message in batch {
                unpinged_bytes += size(&message);
                self.sink.feed(message).await?;
                if unpinged_bytes >= BYTES_PER_PING {
                    unpinged_bytes = 0;
                    self.sink.feed(self.pings.next()).await?;
                }
            }
            self.sink.flush().await?;
        }
    }

    pub async fn say_goodbye(&mut self, bye: Bye) -> Result<(), axum::Error> {
        let code =
            if bye.code == ByeCode::Shutdown { close_code::AWAY } else { close_code::NORMAL };
        // What waits is kept for a client that returns.
        let last = if bye.is_accident() { Vec::new() } else { self.outbox.take(true) };
        for message in last.into_iter().chain([encode(&ServerMessage::Bye(bye))]) {
            self.sink.feed(message).await?;
        }
        self.sink.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await
    }
}
