//! Zones on a real PostgreSQL, over loopback, with its settings as `initdb` makes them.

use std::io::Write;
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use roost_host::zones::{Database, Zone};
use roost_host::{Identity, Input, Session, SessionOptions};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::measure::{percentile, report};
use crate::network::{after_line, cpu_time};
use crate::postgres::Postgres;
use crate::proxy::{Link, Proxy};
use crate::stage::{Bench, examples, player, tick};
use crate::together::{noted, start_with};
use crate::workloads::lattice;

const PERIOD: Duration = Duration::from_micros(15_625);
const CROSSINGS: usize = 200;
const PLAYERS: usize = 500;
const SECONDS: u32 = 20;

/// A zone of the example mods.
struct Served(Child, String);

impl Served {
    fn start(bench: &Bench, postgres: &Postgres, zone: &str, config: &str) -> Result<Self> {
        let mut command = Command::new(bench.built.join("roost"));
        command.args([
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--zone",
            zone,
            "--database",
            &postgres.url(),
        ]);
        command.arg("--config").arg(examples().join(config)).arg(examples());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let address =
            after_line(process.stdout.take().context("no pipe")?, "serving http://", drop)?;
        Ok(Self(process, address.replace('/', "")))
    }

    /// Returns at the first state.
    fn join(&self, token: &str) -> Result<WebSocket<TcpStream>> {
        let stream = TcpStream::connect(&self.1)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        let (mut socket, _) = tungstenite::client(format!("ws://{}/ws", self.1), stream)?;
        socket.send(Message::text(
            json!({ "type": "hello", "version": 2, "token": token }).to_string(),
        ))?;
        while !socket.read()?.is_binary() {}
        Ok(socket)
    }

    fn place_at(&self, x: f32) -> Result<()> {
        Ok(self
            .0
            .stdin
            .as_ref()
            .context("no pipe")?
            .write_all(format!("place ada {x} 0.9 4\n").as_bytes())?)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// From the console's line that puts a player in the portal, to their first state in the other zone.
pub fn transfer(bench: &Bench) -> Result<()> {
    let postgres = Postgres::start()?;
    let zones = [
        Served::start(bench, &postgres, "town", "config/server.toml")?,
        Served::start(bench, &postgres, "arena", "config/zones/arena.toml")?,
    ];
    let issue = ["token", "ada", "--database", &postgres.url()];
    let token =
        String::from_utf8(Command::new(bench.built.join("roost")).args(issue).output()?.stdout)?;
    let (mut socket, mut times) = (zones[0].join(token.trim())?, Vec::new());
    std::thread::sleep(Duration::from_secs(2));
    for crossing in 0..CROSSINGS {
        let (from, to) = (&zones[crossing % 2], &zones[1 - crossing % 2]);
        from.place_at(4.0)?;
        // The portal ignores newcomers. The odd part spreads crossings over the ticks and frames.
        std::thread::sleep(Duration::from_millis(300 + crossing as u64 * 7 % 63));
        let began = Instant::now();
        from.place_at(8.0)?;
        let ticket = loop {
            if let Ok(message) = serde_json::from_slice::<Value>(&socket.read()?.into_data())
                && let Some(ticket) = message["ticket"].as_str()
            {
                break ticket.to_owned();
            }
        };
        socket = to.join(&ticket)?;
        times.push(began.elapsed());
    }
    report("transfer", percentile(times.clone(), 99), PERIOD);
    report("transfer-median", percentile(times, 50), PERIOD);
    Ok(())
}

/// Walking players, each of whom has 100 bytes stored once a second.
fn writers(bench: &Bench, options: SessionOptions) -> Result<Session> {
    let mut session = start_with(bench, &[], &[("peer", "writer", PLAYERS)], "", options)?;
    let join = |name: String| Input::Join {
        identity: Identity::Account(Identity::account_for(&name)),
        name,
    };
    session.tick((0..PLAYERS).map(player).map(join));
    while (0..PLAYERS).any(|index| session.position_of(&player(index)).is_none()) {
        ensure!(session.now() < 2000, "they did not all get in");
        std::thread::sleep(PERIOD);
        session.tick([]);
    }
    session.tick((0..PLAYERS).flat_map(|index| {
        let (x, z) = lattice(index, PLAYERS, 4.0);
        [
            Input::Place { name: player(index), position: [x, 0.9, z] },
            Input::Steer { name: player(index), x: 0.5, z: 0.0 },
        ]
    }));
    Ok(session)
}

/// The mean tick of each session. They take turns, at the pace of live play.
fn play<const N: usize>(sessions: &mut [Session; N]) -> Result<[Duration; N]> {
    let (began, mut totals, ticks) = (Instant::now(), [Duration::ZERO; N], 64 * SECONDS);
    for number in 0..ticks {
        for (index, (session, total)) in (0..).zip(sessions.iter_mut().zip(&mut totals)) {
            std::thread::sleep(
                (PERIOD * number + PERIOD * index / N as u32).saturating_sub(began.elapsed()),
            );
            *total += tick(session, Vec::new())?;
        }
    }
    for session in sessions {
        ensure!(noted(session, "writer") >= Some(PLAYERS * SECONDS as usize), "writes are missing");
    }
    Ok(totals.map(|total| total / ticks))
}

fn sql(postgres: &Postgres, query: &str) -> Result<String> {
    let output = postgres.program("psql").args(["-XAtc", query, &postgres.url()]).output()?;
    Ok(String::from_utf8(output.stdout)?)
}

/// So far: the CPU seconds of the database's processes, the bytes of its log, and its transactions that wrote.
fn spent(postgres: &Postgres) -> Result<[f64; 3]> {
    let processes =
        sql(postgres, "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")?;
    let time: Duration = processes.lines().filter_map(|id| cpu_time(id).ok()).sum();
    let [log, transactions] = ["SELECT pg_current_wal_lsn() - '0/0'", "SELECT txid_current()"]
        .map(|query| anyhow::Ok(sql(postgres, query)?.trim().parse::<f64>()?));
    Ok([time.as_secs_f64(), log?, transactions?])
}

pub fn tick_and_cost(bench: &Bench) -> Result<()> {
    let postgres = Postgres::start()?;
    let (proxy, folder) = (Proxy::to(postgres.port), TempDir::new()?);
    let database = Database::new(&proxy.reroute(&postgres.url(), postgres.port))?;
    let zone = SessionOptions::default().zone(Zone::new(database, "town", "http://localhost/")?);
    let mut sessions =
        [writers(bench, zone)?, writers(bench, SessionOptions::default().data(folder.path()))?];

    let before = spent(&postgres)?;
    let [ours, theirs] = play(&mut sessions)?;
    let after = spent(&postgres)?;
    report("zone-tick", ours, theirs);
    let [cores, log, transactions] =
        [0, 1, 2].map(|it| (after[it] - before[it]) / f64::from(SECONDS));
    println!("database-cores {cores:.4}");
    println!("database-log-kb-per-second {:.0}", log / 1e3);
    println!("database-commits-per-second {transactions:.1}");

    proxy.set(Link::Open(Duration::from_millis(25)));
    let [ours, theirs] = play(&mut sessions)?;
    report("zone-tick-50ms", ours, theirs);
    Ok(())
}
