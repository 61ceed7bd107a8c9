//! Reaching the database, and running statements that cannot wait for ever.

use std::collections::HashMap;
use std::fmt;
use std::future::poll_fn;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::types::ToSql;
use tokio_postgres::{AsyncMessage, Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Error;

/// For connecting, and for each statement. A link that drops everything gives no other sign.
const PATIENCE: Duration = Duration::from_secs(5);
/// A frozen zone must not keep its locks, and no zone may wait long for another's.
const TIMEOUTS: &str = "SET idle_in_transaction_session_timeout = '2s'; SET lock_timeout = '3s'";
const WAITING_NOTIFICATIONS: usize = 8192;

/// Where a network's database is, and how to sign in to it. Its `Debug` leaves the password out.
#[derive(Clone)]
pub struct Database(Box<Config>);

impl Database {
    /// `url` is like `postgres://USER:PASSWORD@HOST:PORT/NAME`. With `?sslmode=require` or `verify-full`
    /// the connection has TLS, and the server's certificate is checked. Otherwise it has none.
    pub fn new(url: &str) -> Result<Self, Error> {
        // The parser's own message could quote the password.
        let config = url.trim().replace("sslmode=verify-full", "sslmode=require").parse::<Config>();
        let mut config = config.ok().filter(|it| !it.get_hosts().is_empty()).ok_or_else(|| {
            let problem = "write it as postgres://USER:PASSWORD@HOST:PORT/NAME, with any @, / or : in \
                           the password percent-encoded, and for TLS add ?sslmode=require";
            Error::Database { place: "URL".into(), problem: problem.into() }
        })?;
        if config.get_ssl_mode() != SslMode::Require {
            config.ssl_mode(SslMode::Disable);
        }
        config.application_name("roost");
        Ok(Self(Box::new(config)))
    }

    pub(super) fn error(&self, problem: impl fmt::Display) -> Error {
        Error::Database { place: format!("{self:?}"), problem: problem.to_string() }
    }

    /// Runs `work` on a connection of its own. It may be called from within an async runtime.
    pub(super) fn once<T: Send>(
        &self,
        work: impl AsyncFnOnce(&mut Connection) -> Result<T, Failure> + Send,
    ) -> Result<T, Error> {
        let run = || runtime().block_on(async { work(&mut Connection::open(self).await?).await });
        let outcome = std::thread::scope(|scope| scope.spawn(run).join());
        outcome
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            .map_err(|it| self.error(it))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A password with an unencoded @ or / runs on into what is taken for the host or the name.
        let tidy = |text: &str| text.rsplit('@').next().unwrap_or_default().to_owned();
        let name = self.0.get_dbname().unwrap_or_default();
        match self.0.get_hosts().first() {
            Some(Host::Tcp(host)) if !name.contains('@') => {
                write!(f, "{}:{}/{name}", tidy(host), self.0.get_ports().first().unwrap_or(&5432))
            }
            _ => f.write_str(&tidy(name)),
        }
    }
}

pub(super) fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().expect("the system has room")
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The connection is of no more use, but another may be.
    #[error("{0}")]
    Passing(String),
    #[error("{0}")]
    Lasting(String),
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        // Bad data, or a limit of the database's. Sending the same again cannot help.
        let is_lasting =
            error.code().is_some_and(|it| matches!(it.code().get(..2), Some("22" | "54")));
        let kind = if is_lasting { Self::Lasting } else { Self::Passing };
        kind(match (error.as_db_error(), std::error::Error::source(&error)) {
            (Some(said), _) => said.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Lasting(format!("a row is damaged ({error}); restore the database from a backup"))
    }
}

async fn in_time<T>(
    work: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T, Failure> {
    let late = |_| Failure::Passing(format!("it did not answer in {} s", PATIENCE.as_secs()));
    Ok(tokio::time::timeout(PATIENCE, work).await.map_err(late)??)
}

/// Dropping it closes it, which undoes an open transaction.
pub(super) struct Connection {
    client: Client,
    statements: HashMap<&'static str, Statement>,
    /// The payloads of what it listens to. Those that find it full are lost.
    pub(super) notifications: mpsc::Receiver<String>,
    task: JoinHandle<()>,
}

impl Connection {
    pub(super) async fn open(Database(config): &Database) -> Result<Self, Failure> {
        let (client, mut socket) = in_time(config.connect(tls(config.get_ssl_mode()))).await?;
        let (heard, notifications) = mpsc::channel(WAITING_NOTIFICATIONS);
        let task = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|cx| socket.poll_message(cx)).await {
                if let AsyncMessage::Notification(it) = message {
                    let _ = heard.try_send(it.payload().to_owned());
                }
            }
        });
        let connection = Self { client, statements: HashMap::new(), notifications, task };
        connection.script(TIMEOUTS).await?;
        Ok(connection)
    }

    pub(super) async fn script(&self, statements: &str) -> Result<(), Failure> {
        in_time(self.client.batch_execute(statements)).await
    }

    pub(super) async fn query(
        &mut self,
        sql: &'static str,
        parameters: &[&(dyn ToSql + Sync)],
    ) -> Result<Vec<Row>, Failure> {
        if !self.statements.contains_key(sql) {
            self.statements.insert(sql, in_time(self.client.prepare(sql)).await?);
        }
        in_time(self.client.query(&self.statements[sql], parameters)).await
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// It trusts what the system does, or the certificates in `SSL_CERT_FILE`.
#[expect(deprecated, reason = "the provider with post-quantum key exchange is far slower to build")]
fn tls(mode: SslMode) -> MakeRustlsConnect {
    let mut roots = rustls::RootCertStore::empty();
    if mode == SslMode::Require {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .expect("the provider supports them");
    MakeRustlsConnect::new(config.with_root_certificates(roots).with_no_client_auth())
}
