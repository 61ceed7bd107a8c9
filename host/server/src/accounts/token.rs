//! Join tokens: `roost1.CLAIMS.SIGNATURE`, signed with HMAC-SHA-256 under a key in the data folder.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use roost_host::{Identity, check_player_name};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use uuid::Uuid;

use super::register::Register;
use crate::error::Error;
use crate::files;
use crate::protocol::{Bye, ByeCode};

const FILE: &str = "token-key.json";
const PREFIX: &str = "roost1.";

/// The secret that signs a server's join tokens.
#[derive(Clone)]
pub struct TokenKey {
    secret: [u8; 32],
    data: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct KeyFile {
    key: String,
}

/// What a token says of its bearer.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Claims {
    pub name: String,
    pub account: Uuid,
    pub operator: bool,
    /// Seconds since 1970.
    expires: u64,
    /// How often the account's tokens had been revoked when this was issued.
    #[serde(default)]
    pub generation: u32,
}

impl Claims {
    /// For a player's token.
    pub fn new(name: &str, generation: u32, lifetime: Duration) -> Self {
        let (account, expires) =
            (Identity::account_for(name), unix_seconds().saturating_add(lifetime.as_secs()));
        Self { name: name.into(), account, operator: false, expires, generation }
    }
}

impl TokenKey {
    /// Reads the key in a data folder, making both if need be.
    pub fn open(data: &Path) -> Result<Self, Error> {
        let path = data.join(FILE);
        if !path.exists() {
            let mut key = [0; 32];
            getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
            files::create(&path, &KeyFile { key: BASE64.encode(key) })?;
        }
        let key = files::read(&path)?
            .and_then(|KeyFile { key }| BASE64.decode(key).ok()?.try_into().ok());
        key.map(|secret| Self { secret, data: data.into() }).ok_or_else(|| Error::Damaged {
            path,
            cause: "`key` is not 32 bytes of base64url".into(),
        })
    }

    /// A token that lets its bearer join as `name`, with that name's account. The data folder notes
    /// the name, so that no stranger can sign up for it.
    pub fn player_token(&self, name: &str, lifetime: Duration) -> Result<String, Error> {
        self.issue(name, false, lifetime)
    }

    /// As [`player_token`](Self::player_token), and its bearer may also use the console.
    pub fn operator_token(&self, name: &str, lifetime: Duration) -> Result<String, Error> {
        self.issue(name, true, lifetime)
    }

    fn issue(&self, name: &str, operator: bool, lifetime: Duration) -> Result<String, Error> {
        check_player_name(name).map_err(|why| Error::Name(why.to_string()))?;
        let generation = Register::open(&self.data)?.reserve(Identity::account_for(name), name)?;
        let mut claims = Claims::new(name, generation, lifetime);
        claims.operator = operator;
        Ok(self.sign(&claims))
    }

    pub(crate) fn sign(&self, claims: &Claims) -> String {
        let signed =
            format!("{PREFIX}{}", BASE64.encode(serde_json::to_vec(claims).expect("plain data")));
        format!("{signed}.{}", BASE64.encode(self.mac(&signed).finalize().into_bytes()))
    }

    /// It may have been revoked all the same.

    pub(crate) fn verify(&self, token: &str) -> Result<Claims, Bye> {
        let authentic = || -> Option<Claims> {
            let (signed, signature) = token.trim().rsplit_once('.')?;
            self.mac(signed).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
            serde_json::from_slice(&BASE64.decode(signed.strip_prefix(PREFIX)?).ok()?).ok()
        };
        match authentic() {
            None => Err(ByeCode::BadToken
                .because("this server did not issue that token; ask its operator for one")),
            Some(claims) if claims.expires <= unix_seconds() => Err(ByeCode::ExpiredToken
                .because("that token has expired; ask the operator for a new one")),
            Some(claims) => Ok(claims),
        }
    }

    fn mac(&self, text: &str) -> Hmac<Sha256> {
        Hmac::new_from_slice(&self.secret)
            .expect("HMAC takes a key of any length")
            .chain_update(text)
    }
}

fn unix_seconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn no_character_of_a_token_can_be_changed() {
        let data = tempfile::tempdir().unwrap();
        let key = TokenKey::open(data.path()).unwrap();
        let token = key.player_token("ada", Duration::from_secs(600)).unwrap();
        let claims = key.verify(&token).unwrap();
        assert_eq!((claims.account, claims.operator), (Identity::account_for("ada"), false));
        for index in 0..token.len() {
            let mut forged = token.clone();
            forged
                .replace_range(index..=index, if &token[index..=index] == "A" { "B" } else { "A" });
            assert_eq!(key.verify(&forged).unwrap_err().code, ByeCode::BadToken, "{forged}");
        }
    }

    #[test]
    fn a_key_file_and_a_token_of_version_1_still_work() {
        let data = tempfile::tempdir().unwrap();
        let file = format!(r#"{{"version":1,"key":"{}"}}"#, "A".repeat(43));
        std::fs::write(data.path().join(FILE), file).unwrap();
        let token = "roost1.eyJuYW1lIjoiYWRhIiwiYWNjb3VudCI6IjAwMDAwMDAwLTAwMDAtMDAwMC0wMDAwLTAw\
            MDAwMDAwMDAwMCIsIm9wZXJhdG9yIjp0cnVlLCJleHBpcmVzIjo5OTk5OTk5OTk5OX0.jYursQk\
            MnLA_BifDMxKFEe2VI0ApmDbBYZYBUBvspxA";
        let claims = TokenKey::open(data.path()).unwrap().verify(token).unwrap();
        assert_eq!((&*claims.name, claims.account, claims.operator), ("ada", Uuid::nil(), true));
    }

    /// SRV-5
    #[test]
    fn a_name_has_the_account_that_its_token_of_version_1_has() {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/samples/server-1");
        let tokens = std::fs::read(sample.join("tokens.json")).unwrap();
        let tokens: HashMap<String, String> = serde_json::from_slice(&tokens).unwrap();
        let key = TokenKey::open(&sample).unwrap();
        let account = |token: &str| key.verify(token).unwrap().account;
        for (name, old) in &tokens {
            assert_eq!(account(old), Claims::new(name, 0, Duration::MAX).account);
        }
        assert_ne!(account(&tokens["Weiß"]), Identity::account_for("WEISS"));
    }

    #[test]
    fn a_key_file_that_cannot_be_read_is_refused_and_left_as_it_is() {
        let data = tempfile::tempdir().unwrap();
        for (text, cause) in [
            (r#"{"version":2}"#, "newer Roost"),
            (r#"{"version":1,"key":"AA"}"#, "32 bytes"),
            ("{", "damaged"),
        ] {
            std::fs::write(data.path().join(FILE), text).unwrap();
            assert!(TokenKey::open(data.path()).err().unwrap().to_string().contains(cause));
            assert_eq!(std::fs::read_to_string(data.path().join(FILE)).unwrap(), text);
        }
    }
}
