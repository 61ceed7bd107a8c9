//! One WebSocket from its hello to its goodbye.

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use roost_host::world::composed;
use roost_host::{Identity, Input, LeaveReason, check_player_name};
use roost_world::Action;
use tokio::sync::oneshot;
use tokio::time::{Instant, interval_at, timeout, timeout_at};

use super::FAREWELL;
use crate::game::{Arrival, Event, Visitor};
use crate::moderation::Sanction;
use crate::outbox::{self, Outbox, Outgoing, encode, too_slow};
use crate::protocol::{
    Bye, ByeCode, ClientMessage, MAX_MESSAGE_BYTES, MESSAGE_BURST, MESSAGES_PER_SECOND,
    ServerMessage, VERSION,
};
use crate::server::Shared;

const PINGS_PER_TIMEOUT: u32 = 4;

type Sink = SplitSink<WebSocket, Message>;

pub async fn serve(socket: WebSocket, shared: &Shared, address: IpAddr, may_be_guest: bool) {
    let _open = shared.open_sockets.subscribe();
    let (mut sink, stream) = socket.split();
    let (outbox, mut outgoing) = outbox::channel();
    let patience = shared.options.timeout;
    let mut reader =
        Reader { stream, patience, deadline: Instant::now() + patience, rested_at: Instant::now() };

    let entered = async {
        let visitor =
            identify(reader.next().await?, shared, address, may_be_guest, outbox.clone())?;
        Ok(Player { session: enter(&visitor, shared).await?, visitor, shared })
    };
    let bye = match entered.await {
        Ok(player) => {
            let bye = tokio::select! {
                biased;
                bye = outbox.closed() => bye,
                Err(bye) = write(&mut sink, &mut outgoing, patience) => bye,
                Err(bye) = player.listen(&mut reader) => bye,
            };
            player.leave(&bye).await;
            bye
        }
        Err(bye) => bye,
    };
    shared.metrics.count_disconnect(bye.code);
    if !matches!(bye.code, ByeCode::Quit | ByeCode::Shutdown) {
        tracing::info!(%address, "closed the connection from {address}: {}", bye.reason.escape_debug());
    }

    let farewell = async {
        let code =
            if bye.code == ByeCode::Shutdown { close_code::AWAY } else { close_code::NORMAL };
        for message in outgoing.rest().chain([encode(&ServerMessage::Bye(bye))]) {
            sink.feed(Message::Text(message)).await?;
        }
        sink.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await?;
        // Closing with input unread would reset the connection, and could take the reason with it.
        while let Some(Ok(_)) = reader.stream.next().await {}
        Ok::<(), axum::Error>(())
    };
    let _ = timeout(FAREWELL, farewell).await;
}

fn identify(
    hello: ClientMessage,
    shared: &Shared,
    address: IpAddr,
    may_be_guest: bool,
    outbox: Outbox,
) -> Result<Visitor, Bye> {
    let ClientMessage::Hello { version, token, name, text_only } = hello else {
        return Err(ByeCode::BadMessage.because("the first message must be `hello`"));
    };
    if version != VERSION {
        return Err(ByeCode::Version.because(format!(
            "this server speaks version {VERSION} of the protocol, not {version}"
        )));
    }
    let (name, identity) = match token.map(|token| shared.key.verify(&token)).transpose()? {
        Some(claims) if claims.operator => (claims.name, Identity::Operator(claims.account)),
        Some(claims) => (claims.name, Identity::Account(claims.account)),
        None if may_be_guest => (name.unwrap_or_default(), Identity::Guest),
        None => {
            return Err(ByeCode::TokenNeeded
                .because("this server takes no guests; ask its operator for a token"));
        }
    };
    check_player_name(&name).map_err(|why| ByeCode::BadName.because(why.to_string()))?;
    Ok(Visitor { name: composed(&name).into(), identity, address, text_only, outbox })
}

/// Waits for the game to let a visitor in, and answers with their session number.
async fn enter(visitor: &Visitor, shared: &Shared) -> Result<u64, Bye> {
    let (admitted, session) = oneshot::channel();
    let _ = shared.events.send(Event::Arrive(Arrival { visitor: visitor.clone(), admitted })).await;
    if let Ok(session) = session.await {
        return Ok(session);
    }
    // A refusal has given its own reason by now, which stands.
    visitor.outbox.close(Bye::shutdown());
    Err(visitor.outbox.closed().await)
}

async fn write(sink: &mut Sink, outgoing: &mut Outgoing, patience: Duration) -> Result<(), Bye> {
    let gap = patience / PINGS_PER_TIMEOUT;
    let (mut pings, mut batch) = (interval_at(Instant::now() + gap, gap), Vec::new());
    loop {
        let ping = tokio::select! {
            _ = pings.tick() => Some(Message::Ping(Default::default())),
            () = outgoing.take(&mut batch) => None,
        };
        let mut messages = futures_util::stream::iter(
            ping.into_iter().chain(batch.drain(..).map(Message::Text)).map(Ok),
        );
        timeout(patience, sink.send_all(&mut messages))
            .await
            .map_err(|_| too_slow())?
            .map_err(|_| hung_up())?;
    }
}

fn is_speech(line: &str) -> bool {
    // The tick rate matters only to `wait`.
    matches!(Action::parse(line, 1), Ok(Action::Say(_) | Action::Emote(_)))
}

fn hung_up() -> Bye {
    ByeCode::Quit.because("the connection closed")
}

/// Reads a client's messages, and holds it to the limits of size, rate and silence.
struct Reader {
    stream: SplitStream<WebSocket>,
    patience: Duration,
    /// When the next pong is due. Only a client that reads what it is sent answers pings.
    deadline: Instant,
    /// When the client will have its whole burst again.
    rested_at: Instant,
}

impl Reader {
    async fn next(&mut self) -> Result<ClientMessage, Bye> {
        loop {
            let frame = timeout_at(self.deadline, self.stream.next()).await;
            let frame =
                frame.map_err(|_| ByeCode::Timeout.because("your connection stopped answering"))?;
            let frame = frame.ok_or_else(hung_up)?.map_err(unreadable)?;
            self.count_frame()?;
            match frame {
                Message::Text(text) => {
                    return serde_json::from_str(&text).map_err(|error| {
                        ByeCode::BadMessage.because(format!("that is not a message: {error}"))
                    });
                }
                Message::Binary(_) => {
                    return Err(ByeCode::BadMessage.because("messages are JSON in text frames"));
                }
                Message::Close(_) => return Err(hung_up()),
                Message::Pong(_) => self.deadline = Instant::now() + self.patience,
                Message::Ping(_) => {}
            }
        }
    }

    fn count_frame(&mut self) -> Result<(), Bye> {
        let (now, cost) = (Instant::now(), Duration::from_secs(1) / MESSAGES_PER_SECOND);
        self.rested_at = self.rested_at.max(now) + cost;
        match self.rested_at - now > cost * MESSAGE_BURST {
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
        Some(Error::Protocol(ResetWithoutClosingHandshake)) => hung_up(),
        Some(error @ (Error::Protocol(_) | Error::Utf8(_))) => {
            ByeCode::BadMessage.because(error.to_string())
        }
        _ => hung_up(),
    }
}

struct Player<'a> {
    visitor: Visitor,
    session: u64,
    shared: &'a Shared,
}

impl Player<'_> {
    async fn listen(&self, reader: &mut Reader) -> Result<(), Bye> {
        loop {
            let name = self.visitor.name.clone();
            match reader.next().await? {
                ClientMessage::Line { text } if self.is_muted() && is_speech(&text) => {
                    self.tell("You are muted on this server.")
                }
                ClientMessage::Line { text } => self.ask(Input::Line { name, text }).await,
                ClientMessage::Steer { x, z } if x.is_finite() && z.is_finite() => {
                    self.ask(Input::Steer { name, x, z }).await
                }
                ClientMessage::Steer { .. } => {
                    return Err(ByeCode::BadMessage.because("a direction must be finite"));
                }
                ClientMessage::Console { text } => self.command(text),
                ClientMessage::Hello { .. } => {
                    return Err(ByeCode::BadMessage.because("`hello` is sent only once"));
                }
            }
        }
    }

    fn is_muted(&self) -> bool {
        self.shared.moderation.applies(Sanction::Mute, &self.visitor.name)
    }

    fn command(&self, line: String) {
        if !self.visitor.is_operator() {
            return self.tell("The console needs an operator's token.");
        }
        tracing::info!("operator {}: {}", self.visitor.name, line.escape_debug());
        if !self.shared.console.offer(line) {
            self.tell("The console is busy; try again in a moment.");
        }
    }

    async fn leave(&self, bye: &Bye) {
        let reason = match bye.code {
            ByeCode::Quit | ByeCode::Replaced => LeaveReason::Quit,
            ByeCode::Timeout => LeaveReason::Timeout,
            _ => LeaveReason::Kicked,
        };
        self.ask(Input::Leave { name: self.visitor.name.clone(), reason }).await;
    }

    async fn ask(&self, input: Input) {
        if self.shared.events.send(Event::Player { session: self.session, input }).await.is_err() {
            self.visitor.outbox.close(Bye::shutdown());
        }
    }

    fn tell(&self, text: &str) {
        self.visitor.outbox.send(encode(&ServerMessage::Told { text: text.into() }));
    }
}
