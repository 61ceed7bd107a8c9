//! Starting the server's threads and tasks, and ending them in order.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, mpsc as blocking};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::RwLock;
use roost_host::Session;
use tokio::sync::{mpsc, watch};

use crate::assets::Assets;
use crate::console::{Console, Interpreter, Order};
use crate::game::{Event, Game};
use crate::metrics::Metrics;
use crate::moderation::Moderation;
use crate::net::{self, Policy};
use crate::relay::Relay;
use crate::{Error, TokenKey};

/// Past this many events, sockets wait for the game to take some.
const WAITING_EVENTS: usize = 4096;

/// How to run a [`Server`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The folder that holds the token key, the bans and the mutes.
    pub data: PathBuf,
    /// How many may be connected as players at once. Operators can always join.
    pub max_players: usize,
    /// How long a connection may stay silent, or leave what it is sent unread.
    pub timeout: Duration,
}

impl ServerOptions {
    /// 512 players, and a timeout of 20 seconds.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), max_players: 512, timeout: Duration::from_secs(20) }
    }
}

/// A server that has its address and its files, and waits for a session to serve.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    options: ServerOptions,
    key: TokenKey,
    moderation: Moderation,
    console: Console,
    orders: blocking::Receiver<Order>,
}

/// What the threads and tasks of a running server have in common.
pub(crate) struct Shared {
    pub options: ServerOptions,
    pub policy: Policy,
    pub key: TokenKey,
    pub moderation: Moderation,
    pub metrics: Metrics,
    pub assets: RwLock<Arc<Assets>>,
    pub console: Console,
    pub events: mpsc::Sender<Event>,
    /// Each WebSocket holds a receiver, so that shutdown can wait for the last goodbye.
    pub open_sockets: watch::Sender<()>,
}

impl Server {
    /// Takes an address such as `127.0.0.1:7878`, and reads the data folder. Doing so before the
    /// session starts means that a busy port leaves saves and recordings untouched.
    pub fn bind(address: &str, options: ServerOptions) -> Result<Self, Error> {
        let listener = TcpListener::bind(address)
            .map_err(|cause| Error::Listen { address: address.into(), cause })?;
        listener.set_nonblocking(true)?;
        let (key, moderation) = (TokenKey::open(&options.data)?, Moderation::open(&options.data)?);
        let (console, orders) = Console::channel();
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            options,
            key,
            moderation,
            console,
            orders,
        })
    }

    /// Where it listens, with the port that the system chose if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The key that this server checks tokens against.
    pub fn key(&self) -> &TokenKey {
        &self.key
    }

    /// The operator's console. Lines wait until the server runs.
    pub fn console(&self) -> Console {
        self.console.clone()
    }

    /// Serves until `stop` is ready or the console says `stop`. Then it says goodbye to the players,
    /// lets the mods hear them leave, and finishes the session, which saves it. `stop` is first
    /// polled when startup has been logged.
    pub async fn run(
        self,
        mut session: Session,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let listener = tokio::net::TcpListener::from_std(self.listener)?;
        let (events, inbox) = mpsc::channel(WAITING_EVENTS);
        let shared = Arc::new(Shared {
            options: self.options,
            policy: Policy::new(&session.content().config),
            key: self.key,
            moderation: self.moderation,
            metrics: Metrics::new(),
            assets: RwLock::new(Arc::new(Assets::new(session.content().clone()))),
            console: self.console,
            events,
            open_sockets: watch::Sender::new(()),
        });

        let (news, wire) = blocking::channel();
        let mut relay = Relay::new(shared.clone(), session.tick_rate());
        session.take_records().into_iter().for_each(|record| relay.deliver(record));
        let relay = spawn("relay", move || relay.run(wire))?;
        let interpreter = Interpreter::new(shared.clone());
        spawn("console", move || interpreter.run(self.orders))?;
        let game = Game::new(session, shared.clone(), inbox, news);
        let game = spawn("game", move || game.run())?;

        let ended = tokio::task::spawn_blocking(move || (game.join(), relay.join()));
        tokio::select! {
            () = net::accept(listener, shared.clone()) => {}
            () = shared.events.closed() => {}
            () = stop => drop(shared.events.send(Event::Stop).await),
        }
        let ended = ended.await;
        shared.console.close();
        let _ = tokio::time::timeout(net::FAREWELL, shared.open_sockets.closed()).await;
        match ended {
            Ok((Ok(finished), Ok(()))) => Ok(finished?),
            _ => Err(Error::Panicked),
        }
    }
}

fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    thread::Builder::new().name(name.into()).spawn(work)
}
