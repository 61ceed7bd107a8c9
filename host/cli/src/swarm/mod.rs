//! A load test: many guests who join, walk, and count what they are sent.

mod report;
mod walker;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hyper::HeaderMap;
use roost_server::protocol::SWARM_HEADER;
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use self::report::{Report, Ticks};
use self::walker::{Phase, Swarm};
use crate::remote::Remote;
use crate::terminal::note;

/// Those who are not in by then are given up on.
const JOINING_TIME: Duration = Duration::from_secs(120);
/// All say `hello` once every socket is open, which is the server's hardest case, or else after this long.
const OPENING_TIME: Duration = Duration::from_secs(5);
/// Connections being opened at once. The server allows one address 64 until it has seen their token.
const OPENING: usize = 32;

pub struct Plan {
    pub players: u32,
    pub time: Duration,
    pub is_crowd: bool,
    pub token: Option<String>,
}

pub async fn run(server: Remote, plan: Plan) -> Result<Report> {
    let headers = permission(&server, plan.token.as_deref()).await?;
    let phase = watch::Sender::new(Phase::Opening);
    let swarm = Arc::new(Swarm {
        server,
        headers,
        is_crowd: plan.is_crowd,
        // So that two swarms can share a server.
        name: format!("swarm{:04x}", getrandom::u32().unwrap_or_default() >> 16),
        opening: Semaphore::new(OPENING),
        opened: Semaphore::new(0),
        settled: Semaphore::new(0),
        phase: phase.subscribe(),
        joined: 0.into(),
    });
    note(format_args!("Joining {} players", plan.players));
    let began = Instant::now();
    let walkers: JoinSet<_> = (0..plan.players).map(|it| walker::run(swarm.clone(), it)).collect();
    let _ = timeout(OPENING_TIME, swarm.opened.acquire_many(plan.players)).await;
    phase.send_replace(Phase::Joining);
    let _ = timeout(JOINING_TIME, swarm.settled.acquire_many(plan.players)).await;
    let (joining, joined) = (began.elapsed(), swarm.joined.load(Relaxed));

    let ticks = async || Ticks::read(&swarm.server, plan.token.as_deref()).await;
    let (before, mut after, mut measured) = (ticks().await, None, Duration::ZERO);
    if joined > 0 {
        note(format_args!("{joined} are in; walking for {} s", plan.time.as_secs()));
        phase.send_replace(Phase::Measuring);
        let began = Instant::now();
        sleep(plan.time).await;
        phase.send_replace(Phase::Measured);
        measured = began.elapsed();
        after = ticks().await;
    }
    phase.send_replace(Phase::Leaving);
    Ok(Report::new(walkers.join_all().await, joining, measured, before.zip(after)))
}

/// The headers to connect with, once the server has shown that the token is its operator's.
async fn permission(server: &Remote, token: Option<&str>) -> Result<HeaderMap> {
    const FIX: &str = "give --token a token from that server's `roost token NAME --operator`";
    let mut headers = HeaderMap::new();
    match token {
        None => ensure!(server.is_loopback(), "only its operator may swarm a server; {FIX}"),
        Some(token) => _ = headers.insert(SWARM_HEADER, token.trim().parse().context(FIX)?),
    }
    let opened = server.socket(headers.clone()).await;
    let is_refused = |error: &anyhow::Error| {
        use tokio_tungstenite::tungstenite::Error::Http;
        matches!(error.downcast_ref(), Some(Http(response)) if response.status() == 401)
    };
    let is_allowed = match opened {
        Err(error) if is_refused(&error) => false,
        Err(error) => return Err(error),
        Ok((mut socket, answer)) => {
            let _ = socket.close(None).await;
            token.is_none() || answer.contains_key(SWARM_HEADER)
        }
    };
    ensure!(is_allowed, "the server did not accept the token; {FIX}");
    Ok(headers)
}
