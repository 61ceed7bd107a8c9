//! Telling Agones how the server fares, through the REST API of its sidecar.

use std::net::Ipv4Addr;
use std::time::Duration;

use hyper::header::{CONTENT_TYPE, HOST};
use hyper::{Method, Request};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::metrics::Metrics;

const BETWEEN_REPORTS: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(2);
const COUNTER: &str = "/v1beta1/counters/players";

pub struct Agones {
    port: u16,
    /// The paths whose last call failed, so that each failure is logged once.
    failing: Vec<&'static str>,
}

impl Agones {
    pub fn at(port: u16) -> Self {
        Self { port, failing: Vec::new() }
    }

    /// Runs until it is dropped. The sidecar may start after the server does, so all is tried again.
    pub async fn keep_informed(&mut self, metrics: &Metrics) {
        let (mut is_ready, mut counted) = (false, None);
        loop {
            if metrics.is_ticking() {
                self.call(Method::POST, "/health", json!({})).await;
                is_ready = is_ready || self.call(Method::POST, "/ready", json!({})).await;
                let players = metrics.players();
                // Protobuf's JSON has 64-bit numbers as text.
                let count = json!({ "count": players.to_string() });
                if counted != Some(players) && self.call(Method::PATCH, COUNTER, count).await {
                    counted = Some(players);
                }
            }
            tokio::time::sleep(BETWEEN_REPORTS).await;
        }
    }

    /// Agones then deletes the server, so this comes after the last write.
    pub async fn shut_down(&mut self) {
        self.call(Method::POST, "/shutdown", json!({})).await;
    }

    async fn call(&mut self, method: Method, path: &'static str, body: Value) -> bool {
        let send = async {
            let stream = TokioIo::new(TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).await?);
            let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
            tokio::spawn(connection);
            let request = Request::builder().method(method).uri(path).header(HOST, "localhost");
            let request =
                request.header(CONTENT_TYPE, "application/json").body(body.to_string())?;
            match sender.send_request(request).await?.status() {
                status if status.is_success() => Ok(()),
                status => {
                    Err::<_, Box<dyn std::error::Error + Send + Sync>>(status.to_string().into())
                }
            }
        };
        let outcome =
            tokio::time::timeout(PATIENCE, send).await.unwrap_or_else(|late| Err(late.into()));
        match &outcome {
            Ok(()) => self.failing.retain(|it| *it != path),
            Err(_) if self.failing.contains(&path) => {}
            Err(cause) => {
                tracing::warn!(
                    "Agones did not take {path}: {cause}; see the fleet in docs/zones.md"
                );
                self.failing.push(path);
            }
        }
        outcome.is_ok()
    }
}
