//! Bounding how many connections there are, in all and from one network.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

use parking_lot::Mutex;

/// Loopback is exempt, since a reverse proxy brings everyone from there.
const CONNECTIONS_PER_ADDRESS: usize = 64;

#[derive(Default)]
pub struct ConnectionCounts {
    total: usize,
    by_network: HashMap<IpAddr, usize>,
}

/// One connection's place in the counts, which it gives up when dropped.
pub struct Peer {
    pub address: IpAddr,
    connections: Arc<Mutex<ConnectionCounts>>,
}

impl Peer {
    pub fn admit(
        connections: &Arc<Mutex<ConnectionCounts>>,
        address: IpAddr,
        most: usize,
    ) -> Option<Self> {
        let mut counts = connections.lock();
        let neighbours = counts.by_network.get(&network(address)).copied().unwrap_or(0);
        if counts.total >= most || (neighbours >= CONNECTIONS_PER_ADDRESS && !address.is_loopback())
        {
            return None;
        }
        counts.total += 1;
        counts.by_network.insert(network(address), neighbours + 1);
        Some(Self { address, connections: connections.clone() })
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let (mut counts, network) = (self.connections.lock(), network(self.address));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_network_cannot_take_every_connection() {
        let connections = Arc::default();
        let admit = |address: &str| Peer::admit(&connections, address.parse().unwrap(), 100);
        let crowd: Vec<_> =
            (0..100).filter_map(|host| admit(&format!("2001:db8::{host}"))).collect();
        assert_eq!(crowd.len(), CONNECTIONS_PER_ADDRESS);
        let local: Vec<_> = (0..100).filter_map(|_| admit("127.0.0.1")).collect();
        assert_eq!(crowd.len() + local.len(), 100);
        drop((crowd, local));
        assert!(connections.lock().by_network.is_empty());
        assert!(admit("2001:db8::1").is_some());
    }
}
