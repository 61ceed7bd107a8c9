//! `/ws`: each WebSocket from its hello to its goodbye.

mod hello;
mod pings;
mod player;
mod reader;
mod writer;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::WebSocket;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use futures_util::StreamExt;
use tokio::sync::{mpsc, watch};

use self::hello::Hello;
use self::pings::Pings;
use self::player::Player;
use self::reader::Reader;
use self::writer::Writer;
use super::connections::Peer;
use super::origins::OriginPolicy;
use crate::client::Client;
use crate::console::Console;
use crate::game::Request;
use crate::metrics::Metrics;
use crate::moderation::Moderation;
use crate::outbox::Outbox;
use crate::protocol::{Bye, ByeCode, MAX_MESSAGE_BYTES};
use crate::token::TokenKey;

/// How long a closing socket is given to take its last messages.
pub const GOODBYE_TIME: Duration = Duration::from_secs(2);

pub struct Sockets {
    pub origins: OriginPolicy,
    pub key: TokenKey,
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

    async fn serve(&self, socket: WebSocket, address: IpAddr, may_be_guest: bool) {
        let _open = self.open.subscribe();
        let ((sink, stream), outbox, pings) = (socket.split(), Outbox::default(), Pings::default());
        let mut reader = Reader::new(stream, &pings, self.timeout);
        let mut writer = Writer { sink, outbox: &outbox, pings: &pings };

        let joined = async {
            let Hello { name, identity, text_only } =
                Hello::check(reader.next().await?, &self.key, may_be_guest)?;
            let client = Client { name, identity, address, text_only, outbox: outbox.clone() };
            Player::join(client, &self.game).await
        };
        let bye = match joined.await {
            Ok(player) => {
                reader.restart_timeout();
                let bye = tokio::select! {
                    biased;
                    bye = outbox.closed() => bye,
                    Err(bye) = player.listen(&mut reader, &self.moderation, &self.console) => bye,
                    Err(_) = writer.run(self.timeout) => Bye::hung_up(),
                };
                player.leave(&bye).await;
                bye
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
}

async fn upgrade(
    State(sockets): State<Arc<Sockets>>,
    Extension(peer): Extension<Arc<Peer>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !sockets.origins.allows_origin(&headers) {
        let origin = &headers[header::ORIGIN];
        tracing::warn!(
            "refused a page from {origin:?}; if it is yours, add it to allowed_origins under [session]"
        );
        let reason = "this page's origin is not in the server's allowed_origins\n";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    let may_be_guest = sockets.origins.allows_guest(peer.address, &headers);
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(2048);
    upgrade.on_upgrade(move |socket| async move {
        sockets.serve(socket, peer.address, may_be_guest).await;
        drop(peer)
    })
}
