//! The HTTP routes.

use std::sync::Arc;

use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::header::{self, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router, middleware};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::{Peer, socket};
use crate::moderation::Sanction;
use crate::protocol::MAX_MESSAGE_BYTES;
use crate::server::Shared;

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

/// Trusted types make the browser refuse to turn any string into markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

type App = State<Arc<Shared>>;

pub fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/ws", get(upgrade))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .route("/content", get(content))
        .route("/sound", get(sound))
        .fallback(get(page))
        .layer(middleware::map_response(add_safety_headers))
        .with_state(shared)
}

async fn add_safety_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn upgrade(
    State(shared): App,
    Extension(peer): Extension<Arc<Peer>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !shared.policy.allows_origin(&headers) {
        let origin = &headers[header::ORIGIN];
        tracing::warn!(
            "refused a page from {origin:?}; if it is yours, add it to allowed_origins under [session]"
        );
        return (
            StatusCode::FORBIDDEN,
            "this page's origin is not in the server's allowed_origins\n",
        )
            .into_response();
    }
    let may_be_guest = shared.policy.allows_guest(peer.address, &headers);
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(2048);
    upgrade.on_upgrade(move |socket| async move {
        socket::serve(socket, &shared, peer.address, may_be_guest).await;
        drop(peer)
    })
}

async fn health(State(shared): App) -> impl IntoResponse {
    match shared.metrics.is_ticking() {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "the game is not ticking\n"),
    }
}

async fn metrics(
    State(shared): App,
    Extension(peer): Extension<Arc<Peer>>,
    headers: HeaderMap,
) -> Response {
    let token = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let claims = token.and_then(|token| shared.key.verify(token).ok());
    let is_operator = claims.is_some_and(|claims| {
        claims.operator && !shared.moderation.applies(Sanction::Ban, &claims.name)
    });
    if !is_operator && !shared.policy.is_local(peer.address, &headers) {
        let fix =
            "send a token from `roost token NAME --operator` as `Authorization: Bearer TOKEN`\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], fix)
            .into_response();
    }
    (
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        shared.metrics.render(),
    )
        .into_response()
}

async fn content(State(shared): App) -> Result<impl IntoResponse, StatusCode> {
    let assets = shared.assets.read().clone();
    let description = tokio::task::spawn_blocking(move || assets.description()).await;
    Ok((
        [(CONTENT_TYPE, "application/json")],
        description.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?,
    ))
}

#[derive(Deserialize)]
struct SoundQuery {
    name: String,
}

async fn sound(
    State(shared): App,
    Query(query): Query<SoundQuery>,
) -> Result<impl IntoResponse, StatusCode> {
    shared.assets.read().sound(&query.name).ok_or(StatusCode::NOT_FOUND)
}

async fn page(uri: Uri) -> Result<impl IntoResponse, StatusCode> {
    let path = Some(uri.path().trim_start_matches('/'))
        .filter(|path| !path.is_empty())
        .unwrap_or("index.html");
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return Err(StatusCode::NOT_FOUND),
    };
    Ok(([(CONTENT_TYPE, kind)], PAGE.get_file(path).ok_or(StatusCode::NOT_FOUND)?.contents()))
}
