//! Fields and messages that [`ClientMessage`] and [`ServerMessage`] cannot gain, since programs
//! build and match their variants.

use serde::{Deserialize, Serialize};

use super::{AccountRequest, Bye, ByeCode, ClientMessage, ServerMessage};

#[derive(Deserialize)]
pub struct Received {
    #[serde(flatten)]
    pub message: ClientMessage,
    /// With `steer`: a number that states repeat once it has been applied.
    pub sequence: Option<u32>,
    /// With `hello`: a secret with which the player can return after a lost connection.
    pub resume: Option<String>,
}

impl Received {
    pub fn parse(text: &str) -> Result<Self, Bye> {
        serde_json::from_str(text)
            .map_err(|error| ByeCode::BadMessage.because(format!("that is not a message: {error}")))
    }
}

/// A socket's first message.
pub enum Opening {
    Play(Received),
    Account(AccountRequest),
}

impl Opening {
    pub fn parse(text: &str) -> Result<Self, Bye> {
        #[derive(Deserialize)]
        struct Tagged {
            r#type: String,
        }
        // The parser's own message could quote a password, and reasons are logged.
        let Ok(Tagged { r#type: kind }) = serde_json::from_str(text) else {
            let reason = "that is not a message: send a JSON object that has a `type`";
            return Err(ByeCode::BadMessage.because(reason));
        };
        let Some(fields) = AccountRequest::fields_of(&kind) else {
            return Received::parse(text).map(Self::Play);
        };

        serde_json::from_str(text)
            .map(Self::Account)
            .map_err(|_| ByeCode::BadMessage.because(format!("`{kind}` needs {fields}, as text")))
    }
}

#[derive(Serialize)]
pub struct Welcome {
    #[serde(flatten)]
    pub message: ServerMessage,
    /// The player never left the game.
    pub resumed: bool,
}

/// For a client that is not in yet. The first in line has place 1.
#[derive(Serialize)]
#[serde(tag = "type", rename = "waiting")]
pub struct Waiting {
    pub place: u64,
}

/// Tells a player to connect to another zone, with `ticket` as the `token` of their `hello`.
/// To [`ServerMessage`] it is `Other`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename = "transfer")]
#[non_exhaustive]
pub struct Transfer {
    pub zone: String,
    /// The address of its web page.
    pub url: String,
    pub ticket: String,
}

/// What a client that came with a ticket is to join with from now on.
#[derive(Serialize)]
#[serde(tag = "type", rename = "redeemed")]
pub struct Redeemed<'a> {
    pub name: &'a str,
    /// `None` for a guest.
    pub token: Option<&'a str>,
}
