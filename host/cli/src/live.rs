//! What `serve` and `dev` have in common: their flags, the log, the console and the signals.

use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow};
use roost_host::content::Content;
use roost_host::{Host, HostOptions, SessionOptions};
use roost_server::{Server, ServerOptions};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::project::Project;
use crate::prompt::{Printer, Prompt, Typed};
use crate::terminal::{Status, with_spinner};

/// Past this many unprinted lines, the log loses lines instead of holding up the server.
const WAITING_LOG_LINES: usize = 16_384;
const LOG_FLUSH_TIME: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Live {
    #[command(flatten)]
    pub project: Project,
    /// The address and port to listen on. 0.0.0.0:7878 lets other machines connect
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    listen: String,
    /// Where the save, the token key, bans and mutes are kept [default: DIR/data]
    #[arg(long, value_name = "FOLDER")]
    pub data: Option<PathBuf>,
    /// Record the session in this file, for `roost replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The seed of every id and random number [default: drawn at random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Turn players away beyond this many. Operators can always join [default: 512]
    #[arg(long, value_name = "N")]
    max_players: Option<usize>,
    /// Drop a connection that has not answered for this long [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: Option<u64>,
    /// The least that is logged: error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    /// Log one JSON object to a line
    #[arg(long)]
    log_json: bool,
}

pub fn data_folder(dir: &Path, chosen: Option<&Path>) -> PathBuf {
    chosen.map_or_else(|| dir.join("data"), Path::to_owned)
}

/// The address of the web page, as seen from this machine.
pub fn page_url(address: SocketAddr) -> String {
    match address.ip().is_unspecified() {
        true => format!("http://localhost:{}/", address.port()),
        false => format!("http://{address}/"),
    }
}

impl Live {
    pub fn data_folder(&self) -> PathBuf {
        data_folder(&self.project.dir, self.data.as_deref())
    }

    pub fn bind(&self) -> Result<Server> {
        let mut options = ServerOptions::new(self.data_folder());
        options.max_players = self.max_players.unwrap_or(options.max_players);
        options.timeout = self.timeout.map_or(options.timeout, Duration::from_secs);
        Ok(Server::bind(&self.listen, options)?)
    }

    /// Serves until stopped. `link` is what the operator is told to open.
    pub fn serve(
        &self,
        server: Server,
        content: Content,
        mut session: SessionOptions,
        link: &str,
    ) -> Result<Status> {
        let seed = self
            .seed
            .map_or_else(getrandom::u64, Ok)
            .map_err(|error| anyhow!("cannot draw a seed: {error}"))?;
        if let Some(file) = &self.record {
            session = session.record(file).keep_earlier_recording(true);
        }
        let host = Host::new(HostOptions::default())?;
        let session =
            with_spinner("Starting the mods", || host.start(content, session.seed(seed)))?;

        let runtime = tokio::runtime::Runtime::new()?;
        let stop = runtime.block_on(async { stop_signal() })?;
        let mut prompt = Prompt::new()?;
        let log = self.start_log(prompt.printer());
        let console = server.console();
        let _reading = prompt.read(
            Some(self.data_folder().join("console-history")),
            move |typed| match typed {
                Typed::Line(line) => console.submit(line),
                Typed::Quit => console.submit("stop"),
                Typed::End => {}
            },
        );

        let outcome = runtime.block_on(server.run(session, async {
            // This runs once the server is up, so the link comes after the mods' first lines.
            tracing::info!("serving {link}");
            stop.await;
        }));
        if outcome.is_ok() {
            tracing::info!("stopped");
        }
        runtime.shutdown_background();
        log.finish();
        Ok(outcome.map(|()| Status::Fine)?)
    }

    fn start_log(&self, print: Printer) -> Log {
        let log = Log::new(print);
        let writer = log.clone();
        let layer =
            tracing_subscriber::fmt::layer().with_target(false).with_writer(move || writer.clone());
        let layer = match self.log_json {
            true => layer.json().flatten_event(true).boxed(),
            // Each message says all that its fields do.
            false => layer
                .with_ansi(io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none())
                .fmt_fields(
                    tracing_subscriber::fmt::format::debug_fn(|out, field, value| {
                        match field.name() {
                            "message" => write!(out, "{value:?}"),
                            _ => Ok(()),
                        }
                    })
                    .delimited(""),
                )
                .boxed(),
        };
        let wanted = Targets::new()
            .with_default(LevelFilter::WARN.min(self.log_level))
            .with_target("roost", self.log_level);
        tracing_subscriber::registry().with(layer).with(wanted).init();
        log
    }
}

/// Listens from this call on, so that a signal is not missed while the server starts.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // With no terminal to lose, as under `nohup`, a hang-up means nothing.
    let (mut hangup, has_terminal) = (signal(SignalKind::hangup())?, io::stdin().is_terminal());
    Ok(async move {
        tokio::select! {
            _ = hangup.recv(), if has_terminal => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()> + use<>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// Hands log lines to a thread that prints them, so that a stuck reader stalls nothing else.
#[derive(Clone)]
struct Log {
    entries: mpsc::SyncSender<Entry>,
    lost: Arc<AtomicU64>,
}

enum Entry {
    Text(String),
    /// Dropped once all before it is printed.
    Mark(#[expect(dead_code, reason = "dropping it is the signal")] mpsc::Sender<()>),
}

impl Log {
    fn new(mut print: Printer) -> Self {
        let (entries, waiting) = mpsc::sync_channel(WAITING_LOG_LINES);
        let log = Self { entries, lost: Arc::default() };
        let lost = log.lost.clone();
        std::thread::spawn(move || {
            while let Ok(first) = waiting.recv() {
                for entry in std::iter::once(first).chain(waiting.try_iter()) {
                    if let Entry::Text(text) = entry {
                        print(text);
                    }
                }
                if let count @ 1.. = lost.swap(0, Relaxed) {
                    tracing::warn!(
                        "{count} log lines were lost, because standard output could not keep up"
                    );
                }
            }
        });
        log
    }

    fn finish(self) {
        let (mark, passed) = mpsc::channel();
        let _ = self.entries.try_send(Entry::Mark(mark));
        let _ = passed.recv_timeout(LOG_FLUSH_TIME);
    }
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.entries.try_send(Entry::Text(String::from_utf8_lossy(line).into())).is_err() {
            self.lost.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
