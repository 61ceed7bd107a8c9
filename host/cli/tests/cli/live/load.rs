//! A measurement, not a test of correctness. It needs an optimised build and a quiet machine:
//!
//! ```sh
//! cargo test --release -p roost-cli --test cli -- --ignored --nocapture five_hundred
//! ```

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::{SinkExt, StreamExt};

use super::operating::serve_examples;
use super::*;

const PLAYERS: u32 = 500;
const SETTLING: Duration = Duration::from_secs(5);
const MEASURED: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Received {
    states: AtomicU64,
    bytes: AtomicU64,
}

#[test]
#[ignore = "a measurement that takes a minute, and means something only with --release"]
fn five_hundred_walking_players() {
    let (folder, examples) = (Folder::empty(), roost_tests::Stage::examples());
    let server = serve_examples(&folder, &examples, "--seed 1");
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let received = Arc::new(Received::default());
    for number in 0..PLAYERS {
        runtime.spawn(walk(server.address.clone(), number, received.clone()));
        std::thread::sleep(Duration::from_millis(10));
    }
    server.logs(&format!("(session {PLAYERS})"));
    std::thread::sleep(SETTLING);

    let read = || {
        let [ticks, late, seconds] = ["tick_seconds_count", "late_ticks_total", "tick_seconds_sum"]
            .map(|name| server.metric(&format!("roost_{name}")));
        [
            ticks,
            late,
            seconds,
            received.states.load(Relaxed) as f64,
            received.bytes.load(Relaxed) as f64,
        ]
    };
    let before = read();
    std::thread::sleep(MEASURED);
    let after = read();
    let [ticks, late, busy, states, bytes] =
        std::array::from_fn(|index| after[index] - before[index]);
    let (seconds, players) = (MEASURED.as_secs_f64(), f64::from(PLAYERS));
    println!(
        "{PLAYERS} players for {seconds} s: {:.1} ticks a second, {:.2}% on time",
        ticks / seconds,
        100.0 * (1.0 - late / ticks)
    );
    println!("a tick took {:.2} ms on average", 1e3 * busy / ticks);
    println!(
        "each player got {:.1} states and {:.0} kB a second",
        states / players / seconds,
        bytes / players / seconds / 1e3
    );
    assert_eq!(server.metric("roost_players"), players, "players were dropped");
}

/// Walks in a polygon of its own, turning once a second.
async fn walk(address: String, number: u32, received: Arc<Received>) {
    let config = tungstenite::protocol::WebSocketConfig::default().read_buffer_size(16 << 10);
    let (mut socket, _) = tokio_tungstenite::connect_async_with_config(
        format!("ws://{address}/ws"),
        Some(config),
        true,
    )
    .await
    .unwrap();
    let mut message =
        Some(json!({ "type": "hello", "version": 1, "name": format!("walker{number}") }));
    let (mut heading, mut turns) = (number as f32, tokio::time::interval(Duration::from_secs(1)));
    loop {
        if let Some(message) = message.take() {
            socket.send(Message::text(message.to_string())).await.unwrap();
        }
        tokio::select! {
            _ = turns.tick() => {
                heading += 0.3 + (number % 7) as f32 / 10.0;
                message = Some(json!({ "type": "steer", "x": heading.cos(), "z": heading.sin() }));
            }
            frame = socket.next() => {
                let data = frame.unwrap().unwrap().into_data();
                received.states.fetch_add(data.starts_with(br#"{"type":"state""#).into(), Relaxed);
                received.bytes.fetch_add(data.len() as u64, Relaxed);
            }
        }
    }
}
