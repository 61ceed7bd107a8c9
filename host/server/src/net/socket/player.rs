//! A client in the game, and what its messages ask for.

use roost_host::{Input, LeaveReason};
use roost_world::Action;
use tokio::sync::{mpsc, oneshot};

use super::reader::Reader;
use crate::client::Client;
use crate::console::{Console, Source};
use crate::game::{JoinRequest, Request};
use crate::moderation::{Moderation, Sanction};
use crate::outbox::{TextKind, encode};
use crate::protocol::{Bye, ByeCode, ClientMessage, ServerMessage};

pub struct Player<'a> {
    client: Client,
    session: u64,
    game: &'a mpsc::Sender<Request>,
}

impl<'a> Player<'a> {
    /// Waits for the game to let a client in.
    pub async fn join(client: Client, game: &'a mpsc::Sender<Request>) -> Result<Self, Bye> {
        let (admitted, session) = oneshot::channel();
        let _ = game.send(Request::Join(JoinRequest { client: client.clone(), admitted })).await;
        if let Ok(session) = session.await {
            return Ok(Self { client, session, game });
        }
        // A refusal has given its own reason by now, which stands.
        client.outbox.close(Bye::shutdown());
        Err(client.outbox.closed().await)
    }

    pub async fn listen(
        &self,
        reader: &mut Reader<'_>,
        moderation: &Moderation,
        console: &Console,
    ) -> Result<(), Bye> {
        loop {
            let name = self.client.name.clone();
            match reader.next().await? {
                ClientMessage::Line { text }
                    if moderation.applies(Sanction::Mute, &name) && is_speech(&text) =>
                {
                    self.tell("You are muted on this server.")
                }
                ClientMessage::Line { text } => self.ask(Input::Line { name, text }).await,
                ClientMessage::Steer { x, z } if x.is_finite() && z.is_finite() => {
                    self.ask(Input::Steer { name, x, z }).await
                }
                ClientMessage::Steer { .. } => {
                    return Err(ByeCode::BadMessage.because("a direction must be finite"));
                }
                ClientMessage::Console { text } if self.client.is_operator() => {
                    self.command(console, text)
                }
                // The session knows which lines their roles allow.
                ClientMessage::Console { text } => {
                    self.ask(Input::Line { name, text: format!("!{text}") }).await
                }
                ClientMessage::Hello { .. } => {
                    return Err(ByeCode::BadMessage.because("`hello` is sent only once"));
                }
            }
        }
    }

    fn command(&self, console: &Console, line: String) {
        tracing::info!("operator {}: {}", self.client.name, line.escape_debug());
        if !console.offer(Source::Operator(self.client.name.clone()), line) {
            self.tell("The console is busy; try again in a moment.");
        }
    }

    pub async fn leave(self, bye: &Bye) {
        let reason = match bye.code {
            ByeCode::Quit | ByeCode::Replaced => LeaveReason::Quit,
            ByeCode::Timeout => LeaveReason::Timeout,
            _ => LeaveReason::Kicked,
        };
        self.ask(Input::Leave { name: self.client.name.clone(), reason }).await;
    }

    async fn ask(&self, input: Input) {
        if self.game.send(Request::Player { session: self.session, input }).await.is_err() {
            self.client.outbox.close(Bye::shutdown());
        }
    }

    fn tell(&self, text: &str) {
        let message = encode(&ServerMessage::Told { text: text.into() });
        self.client.outbox.send_text(TextKind::Personal, message);
    }
}

fn is_speech(line: &str) -> bool {
    // The tick rate matters only to `wait`.
    matches!(Action::parse(line, 1), Ok(Action::Say(_) | Action::Emote(_)))
}
