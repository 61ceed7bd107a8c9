//! A client's `hello`, which says who it is.

use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use roost_host::world::composed;
use roost_host::{Identity, check_player_name};
use sha2::{Digest, Sha256};

use crate::accounts::Accounts;
use crate::client::{Client, StateFormat};
use crate::outbox::{Outbox, encode};
use crate::protocol::{BINARY_VERSION, Bye, ByeCode, ClientMessage, Received, Redeemed, VERSION};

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

/// Answers with the client, and with its token if it has one. `zone` is this server's name, if it is one.
pub async fn check(
    Received { message, resume, .. }: Received,
    mut visitor: Visitor,
    accounts: &Accounts,
    zone: Option<&str>,
    outbox: Outbox,
) -> Result<(Client, Option<String>), Bye> {
    static CONNECTIONS: AtomicU64 = AtomicU64::new(0);

    let ClientMessage::Hello { version, mut token, mut name, text_only } = message else {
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
    if let Some((bearer, given)) =
        accounts.redeem(token.as_deref().unwrap_or_default(), zone).await?
    {
        // At once, so that one who is then turned away can try again.
        outbox.send(encode(&Redeemed { name: &bearer, token: given.as_deref() }));
        (name, token, visitor.may_be_guest) = (Some(bearer), given, true);
    }
    let (mut generation, mut token_expires) = (0, 0);
    let (name, identity) = match &token {
        Some(token) => {
            let claims = accounts.verify(token).await?;
            (generation, token_expires) = (claims.generation, claims.expires);
            let identity = if claims.operator { Identity::Operator } else { Identity::Account };
            (claims.name, identity(claims.account))
        }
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
        generation,
        token_expires,
        address: visitor.address,
        version,
        states,
        resume: resume.map(|secret| Sha256::digest(secret).into()),
        outbox,
    };
    Ok((client, token))
}
