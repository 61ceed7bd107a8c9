//! What counts as one address, for limits and bans.

use std::net::IpAddr;

use ipnet::IpNet;

/// An IPv6 subscriber has a whole /64 to choose addresses from.
pub fn network_of(address: IpAddr) -> IpNet {
    match address.to_canonical() {
        v6 @ IpAddr::V6(_) => IpNet::new_assert(v6, 64).trunc(),
        v4 => v4.into(),
    }
}
