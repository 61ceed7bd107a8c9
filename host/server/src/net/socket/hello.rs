//! A client's `hello`, which says who it is.

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use roost_host::world::composed;
use roost_host::{Identity, check_player_name};
use sha2::{Digest, Sha256};

use crate::accounts::Accounts;
use crate::client::{Client, StateFormat};
use crate::outbox::Outbox;
use crate::protocol::{BINARY_VERSION, Bye, ByeCode, ClientMessage, Received, VERSION};

/// A shorter secret could be guessed.
const SHORTEST_RESUME: usize = 16;

/// What the request for a socket says of its sender.
#[derive(Clone, Copy)]
pub struct Visitor {
    pub address: IpAddr,
    pub may_be_guest: bool,
    /// No one else can read the connection.
    pub is_private: bool,
}

/// Answers with the client, and with its token if it has one.
pub async fn check(
    Received { message, resume, .. }: Received,
    visitor: Visitor,
    accounts: &Accounts,
    outbox: Outbox,
) -> Result<(Client, Option<String>), Bye> {
    static CONNECTIONS: AtomicU64 = AtomicU64::new(0);

    let ClientMessage::Hello { version, token, name, text_only } = message else {
        return Err(ByeCode::BadMessage.because("the first message must be `hello`"));
    };
    let states = match version {
        VERSION | BINARY_VERSION if text_only => StateFormat::None,
        VERSION => StateFormat::Json,
        BINARY_VERSION => StateFormat::Binary,
        _ => {
            return Err(ByeCode::Version.because(format!(
                "this server speaks versions {VERSION} and {BINARY_VERSION} of the protocol, not {version}"
            )));
        }
    };
    if resume.as_ref().is_some_and(|secret| secret.len() < SHORTEST_RESUME) {
        let reason = format!("`resume` needs {SHORTEST_RESUME} random characters or more");
        return Err(ByeCode::BadMessage.because(reason));
    }
    let (name, identity) = match &token {
        Some(token) => match accounts.verify(token).await? {
            claims if claims.operator => (claims.name, Identity::Operator(claims.account)),
            claims => (claims.name, Identity::Account(claims.account)),
        },
        None if visitor.may_be_guest => (name.unwrap_or_default(), Identity::Guest),
        None => {
            let reason = "this server takes no guests; sign in, or ask its operator for a token";
            return Err(ByeCode::TokenNeeded.because(reason));
        }
    };
    check_player_name(&name).map_err(|why| ByeCode::BadName.because(why))?;
    let client = Client {
        connection: CONNECTIONS.fetch_add(1, Relaxed),
        name: composed(&name).into(),
        identity,
        address: visitor.address,
        version,
        states,
        resume: resume.map(|secret| Sha256::digest(secret).into()),
        outbox,
    };
    Ok((client, token))
}
