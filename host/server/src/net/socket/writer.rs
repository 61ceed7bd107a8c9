//! The sending half of a socket.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use futures_util::SinkExt;
use futures_util::stream::SplitSink;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::pings::{BYTES_PER_PING, Pings};
use crate::outbox::{Outbox, encode};
use crate::protocol::{Bye, ByeCode, ServerMessage};

const PINGS_PER_TIMEOUT: u32 = 4;

pub struct Writer<'a> {
    pub sink: SplitSink<WebSocket, Message>,
    pub outbox: &'a Outbox,
    pub pings: &'a Pings,
}

impl Writer<'_> {
    /// Sends until the connection breaks. It is the reader that notices a client that has stopped.
    pub async fn run(&mut self, timeout: Duration) -> Result<(), axum::Error> {
        let gap = timeout / PINGS_PER_TIMEOUT;
        let (mut ping_due, mut unpinged_bytes) = (interval_at(Instant::now() + gap, gap), 0);
        ping_due.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let batch = self.outbox.take(self.pings.is_keeping_up());
            if batch.is_empty() {
                tokio::select! {
                    biased;
                    _ = ping_due.tick() => self.sink.send(self.pings.next()).await?,
                    () = self.outbox.arrived() => {}
                    () = self.pings.answered() => {}
                }
                continue;
            }
            for message in batch {
                unpinged_bytes += message.len();
                self.sink.feed(Message::Text(message)).await?;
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
        for message in self.outbox.take(true).into_iter().chain([encode(&ServerMessage::Bye(bye))])
        {
            self.sink.feed(Message::Text(message)).await?;
        }
        self.sink.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await
    }
}
