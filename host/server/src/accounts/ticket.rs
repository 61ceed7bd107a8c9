//! Tickets, which let a player who has been sent to a zone into it, once.

use serde::{Deserialize, Serialize};

use super::token::{Claims, TokenKey, unix_seconds};
use crate::client::Client;
use crate::documents::Documents;
use crate::error::Error;

pub const PREFIX: &str = "ticket1.";
const LIFETIME_SECONDS: u64 = 120;
/// A used ticket is remembered for this long past its end, since zones' clocks may differ.
const MARGIN_SECONDS: u64 = 3600;

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub zone: String,
    pub name: String,
    /// `None` for a guest.
    pub claims: Option<Claims>,
    expires: u64,
    nonce: u64,
}

impl Ticket {
    pub fn issue(key: &TokenKey, client: &Client, zone: &str) -> String {
        let expires = unix_seconds() + LIFETIME_SECONDS;
        let claims = client.account().map(|account| Claims {
            name: client.name.clone(),
            account,
            operator: client.is_operator(),
            // A token that ran out during play must not strand its bearer between two zones.
            expires: client.token_expires.max(expires),
            generation: client.generation,
        });
        let nonce = getrandom::u64().unwrap_or(client.connection);
        key.seal(
            PREFIX,
            &Self { zone: zone.into(), name: client.name.clone(), claims, expires, nonce },
        )
    }

    /// False if it has been used, or is too old.
    pub fn use_up(&self, documents: &dyn Documents) -> Result<bool, Error> {
        let key = format!("ticket/{:020}/{}", self.expires, self.nonce);
        Ok(self.expires > unix_seconds() && documents.swap(vec![(key, None, String::new())])?)
    }

    pub fn forget_old(documents: &dyn Documents) -> Result<(), Error> {
        documents.remove("ticket/", &format!("ticket/{:020}", unix_seconds() - MARGIN_SECONDS))
    }
}
