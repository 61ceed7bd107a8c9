//! Reaching a server, with TLS or without.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Limited};
use hyper::header::{AUTHORIZATION, HOST};
use hyper::{HeaderMap, Request, Uri};
use hyper_util::rt::TokioIo;
use roost_server::protocol::{AccountAnswer, AccountRequest};
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

const CONNECT_TIME: Duration = Duration::from_secs(10);
const ANSWER_TIME: Duration = Duration::from_secs(30);
const LONGEST_PAGE: usize = 16 << 20;
/// The library clears its whole buffer for each read, which a swarm does very often.
const READ_BUFFER_BYTES: usize = 4096;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub type Socket = WebSocketStream<Box<dyn Stream>>;

pub struct Remote {
    /// Of its socket.
    url: Uri,
    /// Looked up once, so that what was checked is what is connected to.
    addresses: Vec<SocketAddr>,
    tls: Option<(TlsConnector, ServerName<'static>)>,
}

/// Parts an address from the token in its link, if it is one.
pub fn split_link(link: &str) -> (&str, Option<&str>) {
    link.split_once("#token=").map_or((link, None), |(url, token)| (url, Some(token)))
}

impl Remote {
    /// `address` is HOST:PORT, or the address of the server's web page.
    pub async fn find(address: &str) -> Result<Self> {
        let (scheme, rest) = address.split_once("://").unwrap_or(("ws", address));
        let (scheme, usual_port) = match &*scheme.to_ascii_lowercase() {
            "ws" | "http" => ("ws", 80),
            "wss" | "https" => ("wss", 443),
            _ => bail!("`{address}` is not a server's address; start it with http:// or https://"),
        };
        let url = format!("{scheme}://{}/ws", rest.trim_end_matches('/').trim_end_matches("/ws"));
        let url: Uri = url.parse().with_context(|| format!("`{address}` is not HOST:PORT"))?;
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let found = tokio::net::lookup_host((host, url.port_u16().unwrap_or(usual_port))).await;
        let addresses = found.with_context(|| format!("cannot connect to {url}"))?.collect();
        let name = || anyhow::Ok((connector()?, ServerName::try_from(host.to_owned())?));
        Ok(Self { tls: (scheme == "wss").then(name).transpose()?, addresses, url })
    }

    pub fn is_loopback(&self) -> bool {
        self.addresses.iter().all(|address| address.ip().is_loopback())
    }

    /// With the headers of the server's response.
    pub async fn socket(&self, headers: HeaderMap) -> Result<(Socket, HeaderMap)> {
        let mut request = (&self.url).into_client_request()?;
        request.headers_mut().extend(headers);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let open = async {
            let stream = self.stream().await?;
            let opened = tokio_tungstenite::client_async_with_config(request, stream, Some(config));
            anyhow::Ok(opened.await?)
        };
        let opened = timeout(CONNECT_TIME, open).await.unwrap_or_else(|late| Err(late.into()));
        let (socket, response) =
            opened.with_context(|| format!("cannot connect to {}", self.url))?;
        Ok((socket, response.into_parts().0.headers))
    }

    /// The token that the server answers with, if it answers with one. A refusal is an error.
    pub async fn ask(&self, request: &AccountRequest) -> Result<Result<Option<String>, String>> {
        if request.has_password() && self.tls.is_none() && !self.is_loopback() {
            bail!("others could read a password sent to {}; use its https:// address", self.url);
        }
        let (mut socket, _) = self.socket(HeaderMap::new()).await?;
        socket.send(Message::text(serde_json::to_string(request)?)).await?;
        let answer = timeout(ANSWER_TIME, socket.next()).await.ok().flatten();
        let answer = answer.context("the server did not answer")??.into_data();
        let _ = socket.close(None).await;
        Ok(match serde_json::from_slice(&answer).context("that server has no passwords")? {
            AccountAnswer::Token { token } => Ok(Some(token)),
            AccountAnswer::Refused { reason, .. } => Err(reason),
            _ => Ok(None),
        })
    }

    /// The text of a page beside the socket, such as `metrics`.
    pub async fn get(&self, page: &str, token: Option<&str>) -> Result<String> {
        let mut request = Request::get(format!("{}{page}", self.url.path().trim_end_matches("ws")))
            .header(HOST, self.url.authority().context("no host")?.as_str());
        if let Some(token) = token {
            request = request.header(AUTHORIZATION, format!("Bearer {token}"));
        }
        let fetch = async {
            let stream = TokioIo::new(self.stream().await?);
            let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
            tokio::spawn(connection);
            let response = sender.send_request(request.body(String::new())?).await?;
            anyhow::ensure!(response.status().is_success(), "/{page} is {}", response.status());
            let body = Limited::new(response.into_body(), LONGEST_PAGE).collect().await;
            Ok(String::from_utf8(body.map_err(anyhow::Error::from_boxed)?.to_bytes().into())?)
        };
        timeout(ANSWER_TIME, fetch).await?
    }

    async fn stream(&self) -> Result<Box<dyn Stream>> {
        let stream = TcpStream::connect(&self.addresses[..]).await?;
        stream.set_nodelay(true)?;
        Ok(match &self.tls {
            None => Box::new(stream),
            Some((connector, name)) => Box::new(connector.connect(name.clone(), stream).await?),
        })
    }
}

/// It trusts what the system does, or the certificates in `SSL_CERT_FILE`.
#[expect(deprecated, reason = "the provider with post-quantum key exchange is far slower to build")]
fn connector() -> Result<TlsConnector> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config =
        ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
    Ok(Arc::new(config).into())
}
