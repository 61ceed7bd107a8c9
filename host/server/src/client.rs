//! Someone on a socket, as the game and the relay know them.

use std::net::IpAddr;

use roost_host::Identity;

use crate::outbox::Outbox;

/// A connection that has shown who is on it.
#[derive(Clone)]
pub struct Client {
    pub name: String,
    pub identity: Identity,
    pub address: IpAddr,
    /// It is sent no state.
    pub text_only: bool,
    pub outbox: Outbox,
}

impl Client {
    pub fn is_operator(&self) -> bool {
        matches!(self.identity, Identity::Operator(_))
    }
}
