//! Accepting connections, and bounding how many there are and how long each may dawdle.

mod policy;
mod routes;
mod socket;

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

pub use self::policy::Policy;
use crate::server::Shared;

/// How long a closing socket is given to take its last messages.
pub const FAREWELL: Duration = Duration::from_secs(2);
/// Connections allowed beyond the players', for pages, scrapes and operators.
const SPARE_CONNECTIONS: usize = 256;
/// Loopback is exempt, since a reverse proxy brings everyone from there.
const CONNECTIONS_PER_ADDRESS: usize = 64;
/// The whole life of a connection that does not become a WebSocket.
const HTTP_LIFETIME: Duration = Duration::from_secs(300);
const MAX_REQUEST_HEAD_BYTES: usize = 32 * 1024;
const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-length: 21\r\n\r\ntoo many connections\n";

#[derive(Default)]
struct Census {
    total: usize,
    by_network: HashMap<IpAddr, usize>,
}

/// One connection's place in the census, which it gives up when dropped.
struct Peer {
    address: IpAddr,
    census: Arc<Mutex<Census>>,
}

impl Peer {
    fn admit(census: &Arc<Mutex<Census>>, address: IpAddr, most: usize) -> Option<Self> {
        let mut counts = census.lock();
        let neighbours = counts.by_network.get(&network(address)).copied().unwrap_or(0);
        if counts.total >= most || (neighbours >= CONNECTIONS_PER_ADDRESS && !address.is_loopback())
        {
            return None;
        }
        counts.total += 1;
        counts.by_network.insert(network(address), neighbours + 1);
        Some(Self { address, census: census.clone() })
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let (mut counts, network) = (self.census.lock(), network(self.address));
        counts.total -= 1;
        if let Some(others @ 1..) = counts.by_network.remove(&network).map(|count| count - 1) {
            counts.by_network.insert(network, others);
        }
    }
}

/// An IPv6 subscriber has a whole /64 to choose addresses from.
fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

/// Serves connections until it is dropped.
pub async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let (router, census) = (routes::router(shared.clone()), Arc::default());
    let most = shared.options.max_players.saturating_add(SPARE_CONNECTIONS);
    loop {
        match listener.accept().await {
            Ok((mut stream, from)) => match Peer::admit(&census, from.ip().to_canonical(), most) {
                Some(peer) => {
                    _ = tokio::spawn(serve(stream, peer, router.clone(), shared.options.timeout))
                }
                None => _ = tokio::spawn(async move { stream.write_all(BUSY).await }),
            },
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn serve(stream: TcpStream, peer: Peer, router: Router, timeout: Duration) {
    let _ = stream.set_nodelay(true);
    let (peer, router) = (Arc::new(peer), TowerToHyperService::new(router));
    let service = service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer.clone());
        router.call(request)
    });
    let connection = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(timeout)
        .max_buf_size(MAX_REQUEST_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    if let Ok(Err(error)) = tokio::time::timeout(HTTP_LIFETIME, connection).await {
        tracing::debug!("an HTTP connection failed: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_network_cannot_take_every_connection() {
        let census = Arc::default();
        let admit = |address: &str| Peer::admit(&census, address.parse().unwrap(), 100);
        let crowd: Vec<_> =
            (0..100).filter_map(|host| admit(&format!("2001:db8::{host}"))).collect();
        assert_eq!(crowd.len(), CONNECTIONS_PER_ADDRESS);
        let local: Vec<_> = (0..100).filter_map(|_| admit("127.0.0.1")).collect();
        assert_eq!(crowd.len() + local.len(), 100);
        drop((crowd, local));
        assert!(census.lock().by_network.is_empty());
        assert!(admit("2001:db8::1").is_some());
    }
}
