//! Join tokens: `roost1.CLAIMS.SIGNATURE`, signed with HMAC-SHA-256 under a key in the data folder.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use roost_host::{Identity, check_player_name};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use uuid::Uuid;

use super::register::Register;
use crate::documents::Home;
use crate::error::Error;
use crate::files;
use crate::protocol::{Bye, ByeCode};

pub const FILE: &str = "token-key.json";
#[cfg(feature = "postgres")]
pub const DOCUMENT: &str = "token-key";
const PREFIX: &str = "roost1.";

/// The secret that signs a server's join tokens.
#[derive(Clone)]
pub struct TokenKey {
    secret: [u8; 32],
    home: Home,
}

#[derive(Default, Serialize, Deserialize)]
pub struct KeyFile {
    pub key: String,
}

impl KeyFile {
    fn random() -> io::Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { key: BASE64.encode(key) })
    }
}

/// What a token says of its bearer.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Claims {
    pub name: String,
    pub account: Uuid,
    pub operator: bool,
    /// Seconds since 1970.
    pub expires: u64,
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
            files::create(&path, &KeyFile::random()?)?;
        }
        Self::decode(files::read(&path)?.unwrap_or_default(), Home::Folder(data.into()), &path)
    }

    /// Reads the key that a network's zones share, making it if need be.
    #[cfg(feature = "postgres")]
    pub fn of_network(database: &roost_host::zones::Database) -> Result<Self, Error> {
        let (home, fresh) = (Home::Network(database.clone()), KeyFile::random()?);
        let kept = home.open()?.update(DOCUMENT, |it: &mut KeyFile| {
            if it.key.is_empty() {
                it.key.clone_from(&fresh.key);
            }
        })?;
        Self::decode(kept, home, Path::new(DOCUMENT))
    }

    fn decode(KeyFile { key }: KeyFile, home: Home, path: &Path) -> Result<Self, Error> {
        let secret = BASE64.decode(key).ok().and_then(|bytes| bytes.try_into().ok());
        secret.map(|secret| Self { secret, home }).ok_or_else(|| Error::Damaged {
            path: path.into(),
            cause: "`key` is not 32 bytes of base64url".into(),
        })
    }

    pub(crate) fn home(&self) -> &Home {
        &self.home
    }

    /// A token that lets its bearer join as `name`, with that name's account. The name is noted
    /// beside the key, so that no stranger can sign up for it.
    pub fn player_token(&self, name: &str, lifetime: Duration) -> Result<String, Error> {
        self.issue(name, false, lifetime)
    }

    /// As [`player_token`](Self::player_token), and its bearer may also use the console.
    pub fn operator_token(&self, name: &str, lifetime: Duration) -> Result<String, Error> {
        self.issue(name, true, lifetime)
    }

    fn issue(&self, name: &str, operator: bool, lifetime: Duration) -> Result<String, Error> {
        check_player_name(name).map_err(|why| Error::Name(why.to_string()))?;
        let generation = Register(self.home.open()?).reserve(Identity::account_for(name), name)?;
        let mut claims = Claims::new(name, generation, lifetime);
        claims.operator = operator;
        Ok(self.sign(&claims))
    }

    pub(crate) fn sign(&self, claims: &Claims) -> String {
        self.seal(PREFIX, claims)
    }

    /// The prefix is signed too, so one kind of text cannot pass for another.
    pub(super) fn seal(&self, prefix: &str, content: &impl Serialize) -> String {
        let signed =
            format!("{prefix}{}", BASE64.encode(serde_json::to_vec(content).expect("plain data")));
        format!("{signed}.{}", BASE64.encode(self.mac(&signed).finalize().into_bytes()))
    }

    pub(super) fn unseal<T: DeserializeOwned>(&self, prefix: &str, text: &str) -> Option<T> {
        let (signed, signature) = text.trim().rsplit_once('.')?;
        self.mac(signed).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
        serde_json::from_slice(&BASE64.decode(signed.strip_prefix(prefix)?).ok()?).ok()
    }

    /// It may have been revoked all the same.
    pub(crate) fn verify(&self, token: &str) -> Result<Claims, Bye> {
        match self.unseal::<Claims>(PREFIX, token) {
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

pub(super) fn unix_seconds() -> u64 {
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
