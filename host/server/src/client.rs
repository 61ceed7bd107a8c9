//! Someone on a socket, as the game and the relay know them.

use std::net::IpAddr;

use roost_host::Identity;
use uuid::Uuid;

use crate::outbox::Outbox;

/// A connection that has shown who is on it.
#[derive(Clone)]
pub struct Client {
    /// No other socket has had this number.
    pub connection: u64,
    pub name: String,
    pub identity: Identity,
    /// Of its token, if it has one. So is the time, in seconds since 1970.
    pub generation: u32,
    pub token_expires: u64,
    pub address: IpAddr,
    /// Of the protocol.
    pub version: u32,
    pub states: StateFormat,
    /// A hash of the secret with which it can return, if it asked to be waited for.
    pub resume: Option<[u8; 32]>,
    pub outbox: Outbox,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StateFormat {
    /// It takes only text.
    None,
    Json,
    Binary,
}

impl Client {
    pub fn account(&self) -> Option<Uuid> {
        match self.identity {
            Identity::Account(account) | Identity::Operator(account) => Some(account),
            _ => None,
        }
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.identity, Identity::Operator(_))
    }
}
