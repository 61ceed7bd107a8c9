//! Who is at the other end of a connection, and who is behind them if they are a proxy.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::http::HeaderMap;
use ipnet::IpNet;
use parking_lot::Mutex;

use super::connections::{Connections, Counted};

pub struct Peer {
    pub address: IpAddr,
    /// Whether the connection has this server's own TLS.
    pub has_tls: bool,
    trusted_proxies: Arc<[IpNet]>,
    connections: Arc<Connections>,
    _among_all: Counted,
    /// A trusted proxy has none until it says whom the connection is for.
    among_neighbours: Mutex<Option<Counted>>,
}

/// What all peers are held to.
pub struct Admission {
    pub most_connections: usize,
    pub trusted_proxies: Arc<[IpNet]>,
    pub connections: Arc<Connections>,
}

impl Admission {
    /// `None` if there are too many connections.
    pub fn admit(&self, address: IpAddr, has_tls: bool) -> Option<Peer> {
        let peer = Peer {
            address,
            has_tls,
            trusted_proxies: self.trusted_proxies.clone(),
            connections: self.connections.clone(),
            _among_all: self.connections.count(self.most_connections)?,
            among_neighbours: Mutex::new(None),
        };
        (peer.is_trusted_proxy() || peer.count_as(address)).then_some(peer)
    }
}

impl Peer {
    pub fn is_trusted_proxy(&self) -> bool {
        self.trusts(self.address)
    }

    fn trusts(&self, address: IpAddr) -> bool {
        self.trusted_proxies.iter().any(|proxies| proxies.contains(&address))
    }

    /// Whose request this is. Each proxy adds its own peer at the end of `X-Forwarded-For`, so it is
    /// read from there, and what a client wrote before that is never reached.
    pub fn visitor(&self, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter();
        let mut hops = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).rev();
        let mut visitor = self.address;
        while self.trusts(visitor)
            && let Some(hop) = hops.next().and_then(parse_hop)
        {
            visitor = hop;
        }
        visitor
    }

    /// Whether the visitor's own connection is encrypted.
    pub fn is_encrypted(&self, headers: &HeaderMap) -> bool {
        let said = headers.get_all("x-forwarded-proto").iter().next_back();
        let said = said.filter(|_| self.is_trusted_proxy());
        said.map_or(self.has_tls, |scheme| scheme == "https" || scheme == "wss")
    }

    /// Counts the connection against an address. False if that has too many.
    pub fn count_as(&self, address: IpAddr) -> bool {
        let mut counted = self.among_neighbours.lock();
        *counted = counted.take().or_else(|| self.connections.count_from(address));
        counted.is_some()
    }

    pub fn count_against_no_address(&self) {
        self.among_neighbours.lock().take();
    }
}

/// Some proxies add the port.
fn parse_hop(text: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(text).ok()?.trim();
    let address = text.parse().or_else(|_| text.parse().map(|it: SocketAddr| it.ip()));
    Some(address.ok()?.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// NET-6
    #[test]
    fn only_what_trusted_proxies_added_is_believed() {
        let admission = Admission {
            most_connections: 1,
            trusted_proxies: ["10.0.0.0/24".parse().unwrap()].into(),
            connections: Arc::default(),
        };
        for (peer, lines, expected) in [
            ("192.0.2.1", &["198.51.100.1"][..], "192.0.2.1"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["198.51.100.1"], "198.51.100.1"),
            ("10.0.0.1", &["127.0.0.1, 198.51.100.1,10.0.0.2"], "198.51.100.1"),
            ("10.0.0.1", &["rubbish, 198.51.100.1:4711"], "198.51.100.1"),
            ("10.0.0.1", &["10.0.0.9", "[2001:db8::1]:80"], "2001:db8::1"),
            ("10.0.0.1", &["198.51.100.1, unknown"], "10.0.0.1"),
        ] {
            let mut headers = HeaderMap::new();
            lines.iter().for_each(|it| _ = headers.append("x-forwarded-for", it.parse().unwrap()));
            let peer = admission.admit(peer.parse().unwrap(), false).unwrap();
            assert_eq!(peer.visitor(&headers).to_string(), expected, "{lines:?}");
        }
    }
}
