//! `/ws`: each WebSocket from its hello to its goodbye.

mod hello;
mod pings;
mod player;
mod reader;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::WebSocket;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{mpsc, watch};

use self::hello::Visitor;
use self::pings::Pings;
use self::player::Player;
use self::reader::Reader;
use self::writer::Writer;
use super::origins::OriginPolicy;
use super::peer::Peer;
use crate::accounts::Accounts;
use crate::console::Console;
use crate::game::{Queue, Request};
use crate::metrics::Metrics;
use crate::moderation::Moderation;
use crate::outbox::{Outbox, encode};
use crate::protocol::{Bye, ByeCode, MAX_MESSAGE_BYTES, Opening, SWARM_HEADER};

/// How long a closing socket is given to take its last messages.
pub const GOODBYE_TIME: Duration = Duration::from_secs(2);

pub struct Sockets {
    pub origins: OriginPolicy,
    pub accounts: Arc<Accounts>,
    pub zone: Option<String>,
    pub queue: Arc<Queue>,
    pub moderation: Arc<Moderation>,
    pub metrics: Arc<Metrics>,
    pub game: mpsc::Sender<Request>,
    pub console: Console,
    pub timeout: Duration,
    /// Each socket holds a receiver, so that shutdown can wait for the last goodbye.
    pub open: watch::Sender<()>,
}

impl Sockets {
    pub fn routes(self) -> Router {
        Router::new().route("/ws", get(upgrade)).with_state(Arc::new(self))
    }

    async fn serve(&self, socket: WebSocket, visitor @ Visitor { address, .. }: Visitor) {
        let _open = self.open.subscribe();
        let ((sink, stream), outbox) = (socket.split(), Outbox::default());
        let pings = Pings::new(outbox.clone());
        let mut reader = Reader::new(stream, &pings, self.timeout);
        let mut writer = Writer { sink, outbox: &outbox, pings: &pings };

        let bye = match self.open(&mut reader, visitor, &outbox).await {
            Ok(player) => {
                reader.restart_timeout();
                // Unlike `select!`, this polls only what was woken, which is mostly the writer.
                let endings = FuturesUnordered::from_iter([
                    outbox.closed().boxed(),
                    player.play(&mut reader).map(|Err(bye)| bye).boxed(),
                    pings.schedule(self.timeout).map(|never| match never {}).boxed(),
                    writer.run().map(|Err(_)| Bye::lost()).boxed(),
                ]);
                let bye = endings.into_future().await.0.expect("there are four");
                player.end(bye).await
            }
            Err(bye) => bye,
        };
        self.metrics.count_disconnect(bye.code);
        if !matches!(bye.code, ByeCode::Quit | ByeCode::Shutdown) {
            tracing::info!(%address, "closed the connection from {address}: {}", bye.reason.escape_debug());
        }

        let goodbye = async {
            // Nothing more can be sent to a client that closed first.
            let _ = writer.say_goodbye(bye).await;
            reader.finish().await;
        };
        let _ = tokio::time::timeout(GOODBYE_TIME, goodbye).await;
    }

    /// Reads the first message. A socket that is not for playing ends with it.
    async fn open(
        &self,
        reader: &mut Reader<'_>,
        visitor: Visitor,
        outbox: &Outbox,
    ) -> Result<Player<'_>, Bye> {
        match Opening::parse(&reader.next().await?)? {
            Opening::Play(message) => {
                let (client, token) = hello::check(
                    message,
                    visitor,
                    &self.accounts,
                    self.zone.as_deref(),
                    outbox.clone(),
                )
                .await?;
                Ok(Player { client, token, sockets: self })
            }
            Opening::Account(request) => {
                let answer = self.accounts.answer(request, visitor.address, visitor.is_private);
                outbox.send(encode(&answer.await));
                Err(ByeCode::Quit.because("the request has been answered"))
            }
        }
    }
}

async fn upgrade(
    State(sockets): State<Arc<Sockets>>,
    Extension(peer): Extension<Arc<Peer>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !sockets.origins.allows_origin(&headers, peer.has_tls) {
        let origin = &headers[header::ORIGIN];
        tracing::warn!(
            "refused a page from {origin:?}; if it is yours, add it to allowed_origins under [session]"
        );
        let reason = "this page's origin is not in the server's allowed_origins\n";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    let (address, is_swarm) = (peer.visitor(&headers), headers.contains_key(SWARM_HEADER));
    if is_swarm {
        if !sockets.accounts.is_operators(headers[SWARM_HEADER].to_str().unwrap_or_default()).await
        {
            let reason = "a swarm needs a token from `roost token NAME --operator`\n";
            return (StatusCode::UNAUTHORIZED, reason).into_response();
        }
        peer.count_against_no_address();
    } else if !peer.count_as(address) {
        return (StatusCode::SERVICE_UNAVAILABLE, "too many connections\n").into_response();
    }
    let visitor = Visitor {
        address,
        may_be_guest: is_swarm || sockets.origins.allows_guest(&peer, &headers),
        is_private: peer.is_encrypted(&headers) || sockets.origins.is_local(&peer, &headers),
    };
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(2048);
    let response = upgrade.on_upgrade(move |socket| async move {
        sockets.serve(socket, visitor).await;
        drop(peer)
    });
    (is_swarm.then_some([(SWARM_HEADER, "allowed")]), response).into_response()
}
