//! Signing up, in and out. A socket sends one request in place of `hello`, gets one answer, and is closed.

use serde::{Deserialize, Serialize};

/// It has no `Debug`, so that no password can be logged by mistake.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AccountRequest {
    /// Makes an account.
    SignUp { name: String, password: String },
    /// Gets a token.
    SignIn { name: String, password: String },
    /// Gives a token's account a password. One that it has already must be given as `current`, and
    /// all of its tokens are then revoked.
    SetPassword { token: String, password: String, current: Option<String> },
    /// Revokes every token of this token's account.
    SignOut { token: String },
}

impl AccountRequest {
    /// Whether it must not travel in the clear.
    pub fn has_password(&self) -> bool {
        !matches!(self, Self::SignOut { .. })
    }

    pub(super) fn fields_of(kind: &str) -> Option<&'static str> {
        match kind {
            "sign-up" | "sign-in" => Some("`name` and `password`"),
            "set-password" => Some("`token` and `password`"),
            "sign-out" => Some("`token`"),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AccountAnswer {
    /// What to say `hello` with from now on.
    Token {
        token: String,
    },
    SignedOut,
    /// `code` is for programs, and `reason` for people.
    Refused {
        code: RefusalCode,
        reason: String,
    },
}

/// Why an [`AccountRequest`] changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RefusalCode {
    /// The server takes no sign-ups.
    Closed,
    /// The connection is not encrypted.
    Insecure,
    BadName,
    NameTaken,
    /// The new password is too short or too long.
    BadPassword,
    WrongPassword,
    BadToken,
    Banned,
    TooMany,
    /// The server cannot answer now.
    Unavailable,
}
