//! One guest of a swarm.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use hyper::HeaderMap;
use roost_server::protocol::{BINARY_VERSION, ClientMessage, ServerMessage, StateDecoder};
use serde_json::json;
use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::tungstenite::Message;

use crate::remote::{Remote, Socket};

const BETWEEN_STEERS: Duration = Duration::from_secs(1);
const CLOSING_TIME: Duration = Duration::from_secs(5);
/// Directions this many radians apart never repeat, and fill a disc evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// Only so many decode their states, since all of them would cost more than the server does.
const DECODERS: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Opening,
    Joining,
    Measuring,
    Measured,
    Leaving,
}

pub struct Swarm {
    pub server: Remote,
    pub headers: HeaderMap,
    pub is_crowd: bool,
    /// The start of each guest's name.
    pub name: String,
    pub opening: Semaphore,
    /// Gains a permit as each opens its socket, or fails to.
    pub opened: Semaphore,
    /// Gains a permit as each gets in, or fails to.
    pub settled: Semaphore,
    pub joined: AtomicU32,
    pub phase: watch::Receiver<Phase>,
}

/// What one guest got while the swarm was measured.
#[derive(Default)]
pub struct Tally {
    pub has_joined: bool,
    pub states: u64,
    /// With WebSocket's own headers.
    pub bytes: u64,
    pub decoded: Option<Decoded>,
    /// Why it did not stay to the end.
    pub failure: Option<String>,
}

#[derive(Default)]
pub struct Decoded {
    decoder: StateDecoder,
    /// How often an entity was seen to move.
    pub moves: u64,
}

impl Decoded {
    pub fn in_sight(&self) -> usize {
        self.decoder.entities().count()
    }
}

pub async fn run(swarm: Arc<Swarm>, number: u32) -> Tally {
    let mut tally =
        Tally { decoded: (number < DECODERS).then(Decoded::default), ..Tally::default() };
    let (mut phase, mut socket) = (swarm.phase.clone(), None);
    let outcome = tokio::select! {
        outcome = async { walk(&swarm, number, socket.insert(join(&swarm, number).await?), &mut tally).await } => outcome,
        _ = phase.wait_for(|phase| *phase == Phase::Leaving) => Ok(()),
    };
    tally.failure = outcome.err().map(|error| format!("{error:#}"));
    if !tally.has_joined {
        tally.failure.get_or_insert_with(|| "it was still waiting to join".into());
        swarm.settled.add_permits(1);
    }
    if let Some(mut socket) = socket {
        let close = async {
            let _ = socket.close(None).await;
            while let Some(Ok(_)) = socket.next().await {}
        };
        let _ = timeout(CLOSING_TIME, close).await;
    }
    tally
}

async fn join(swarm: &Swarm, number: u32) -> Result<Socket> {
    let turn = swarm.opening.acquire().await?;
    let opened = swarm.server.socket(swarm.headers.clone()).await;
    drop(turn);
    swarm.opened.add_permits(1);
    let (mut socket, _) = opened?;
    swarm.phase.clone().wait_for(|phase| *phase != Phase::Opening).await?;
    let name = Some(format!("{}-{number}", swarm.name));
    let hello =
        ClientMessage::Hello { version: BINARY_VERSION, token: None, name, text_only: false };
    socket.send(Message::text(serde_json::to_string(&hello)?)).await?;
    Ok(socket)
}

/// It ends only by failing.
async fn walk(swarm: &Swarm, number: u32, socket: &mut Socket, tally: &mut Tally) -> Result<()> {
    // Guests steer at different moments, as people would.
    let delay = BETWEEN_STEERS.mul_f32((number as f32 * GOLDEN_ANGLE).fract());
    let mut steers = interval_at(Instant::now() + delay, BETWEEN_STEERS);
    steers.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut course = course(number, swarm.is_crowd).zip(1..);
    loop {
        tokio::select! {
            biased;
            message = socket.next() => {
                tally.count(message.context("the connection was lost")??, swarm)?;
            }
            _ = steers.tick(), if tally.has_joined => {
                let (heading, sequence): (f32, u32) = course.next().context("it is endless")?;
                let (z, x) = heading.sin_cos();
                let steer = json!({ "type": "steer", "x": x, "z": z, "sequence": sequence });
                socket.send(Message::text(steer.to_string())).await?;
            }
        }
    }
}

/// A heading for each second: straight out until each has about 100 m² to itself, and then round and round.
fn course(number: u32, is_crowd: bool) -> impl Iterator<Item = f32> {
    let outward = if is_crowd { 0 } else { (1.4 * (number as f32).sqrt()) as u32 };
    let turn = 0.3 + (number % 7) as f32 / 10.0;
    (0_u32..).map(move |second| {
        number as f32 * GOLDEN_ANGLE + second.saturating_sub(outward) as f32 * turn
    })
}

impl Tally {
    fn count(&mut self, message: Message, swarm: &Swarm) -> Result<()> {
        let counts = u64::from(*swarm.phase.borrow() == Phase::Measuring);
        let header = match message.len() {
            ..126 => 2,
            126..65_536 => 4,
            _ => 10,
        };
        self.bytes += counts * (header + message.len()) as u64;
        match message {
            Message::Binary(state) => {
                self.states += counts;
                if let Some(Decoded { decoder, moves }) = &mut self.decoded {
                    *moves += counts * decoder.apply(&state)?.moved.len() as u64;
                }
            }
            Message::Text(text) => match serde_json::from_str(&text)? {
                ServerMessage::Bye(bye) => bail!("{}", bye.reason.escape_debug()),
                ServerMessage::Welcome { .. } if !self.has_joined => {
                    self.has_joined = true;
                    swarm.joined.fetch_add(1, Relaxed);
                    swarm.settled.add_permits(1);
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }
}
