//! A client's first message, which says who it is.

use roost_host::world::composed;
use roost_host::{Identity, check_player_name};

use crate::protocol::{Bye, ByeCode, ClientMessage, VERSION};
use crate::token::TokenKey;

pub struct Hello {
    pub name: String,
    pub identity: Identity,
    pub text_only: bool,
}

impl Hello {
    pub fn check(message: ClientMessage, key: &TokenKey, may_be_guest: bool) -> Result<Self, Bye> {
        let ClientMessage::Hello { version, token, name, text_only } = message else {
            return Err(ByeCode::BadMessage.because("the first message must be `hello`"));
        };
        if version != VERSION {
            return Err(ByeCode::Version.because(format!(
                "this server speaks version {VERSION} of the protocol, not {version}"
            )));
        }
        let (name, identity) = match token.map(|token| key.verify(&token)).transpose()? {
            Some(claims) if claims.operator => (claims.name, Identity::Operator(claims.account)),
            Some(claims) => (claims.name, Identity::Account(claims.account)),
            None if may_be_guest => (name.unwrap_or_default(), Identity::Guest),
            None => {
                return Err(ByeCode::TokenNeeded
                    .because("this server takes no guests; ask its operator for a token"));
            }
        };
        check_player_name(&name).map_err(|why| ByeCode::BadName.because(why))?;
        Ok(Self { name: composed(&name).into(), identity, text_only })
    }
}
