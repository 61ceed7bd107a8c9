//! The web page, `/about`, `/content` and `/sound`.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::get;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use tokio::sync::watch;

use crate::assets::Assets;

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

/// A reload replaces them.
type CurrentAssets = watch::Receiver<Arc<Assets>>;

pub fn routes(assets: CurrentAssets, takes_sign_ups: bool) -> Router {
    Router::new()
        .route("/about", get(axum::Json(serde_json::json!({ "sign_up": takes_sign_ups }))))
        .route("/content", get(content))
        .route("/sound", get(sound))
        .fallback(get(page))
        .with_state(assets)
}

async fn content(State(assets): State<CurrentAssets>) -> Result<impl IntoResponse, StatusCode> {
    let assets = assets.borrow().clone();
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
    State(assets): State<CurrentAssets>,
    Query(query): Query<SoundQuery>,
) -> Result<impl IntoResponse, StatusCode> {
    assets.borrow().sound(&query.name).ok_or(StatusCode::NOT_FOUND)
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
