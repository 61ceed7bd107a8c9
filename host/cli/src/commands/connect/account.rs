//! Signing up, in and out, before playing.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};
use roost_server::protocol::AccountRequest;

use super::harmless;
use crate::remote::Remote;
use crate::terminal::note;

#[derive(clap::Args)]
#[command(next_help_heading = "Accounts")]
pub struct Args {
    /// Make an account called --name, and ask for its password
    #[arg(long, requires = "name", conflicts_with = "sign_in")]
    sign_up: bool,
    /// Join with the account called --name, and ask for its password
    #[arg(long, requires = "name")]
    sign_in: bool,
    /// Set or change your account's password
    #[arg(long, conflicts_with = "sign_up")]
    set_password: bool,
    /// Revoke every token of your account, and do not join
    #[arg(long, conflicts_with_all = ["sign_up", "set_password"])]
    pub sign_out: bool,
}

impl Args {
    /// Answers with the token to join with, or with why the server refused.
    pub async fn obey(
        &self,
        server: &Remote,
        name: Option<String>,
        mut token: Option<String>,
    ) -> Result<Result<Option<String>, String>> {
        let (given, mut current) = (token.clone(), None);
        if let Some(name) = name.filter(|_| self.sign_up || self.sign_in) {
            let request = match self.sign_up {
                true => AccountRequest::SignUp { name, password: new_password()? },
                false => {
                    let password = current.insert(password("Password: ")?).clone();
                    AccountRequest::SignIn { name, password }
                }
            };
            token = match server.ask(&request).await? {
                Ok(token) => token,
                refusal => return Ok(refusal),
            };
        }
        if self.set_password || self.sign_out {
            let held = token.context("a guest has no account; give --token, or add --sign-in")?;
            let request = match self.sign_out {
                true => AccountRequest::SignOut { token: held },
                false => AccountRequest::SetPassword {
                    token: held,
                    current: Some(
                        current.map_or_else(|| password("Current password, if any: "), Ok)?,
                    ),
                    password: new_password()?,
                },
            };
            token = match server.ask(&request).await? {
                Ok(token) => token,
                refusal => return Ok(refusal),
            };
        }
        if let Some(fresh) = token.as_ref().filter(|_| token != given) {
            note(format_args!("Your token, for --token or ROOST_TOKEN: {}", harmless(fresh)));
        }
        Ok(Ok(token))
    }
}

/// From the terminal, unseen, or else the next line of standard input.
fn password(prompt: &str) -> Result<String> {
    match io::stdin().is_terminal() {
        true => Ok(rpassword::prompt_password(prompt)?),
        false => Ok(io::stdin().lines().next().context("standard input has no password")??),
    }
}

fn new_password() -> Result<String> {
    let chosen = password("New password: ")?;
    let is_confirmed = !io::stdin().is_terminal() || password("Once more: ")? == chosen;
    ensure!(is_confirmed, "the two passwords differ");
    Ok(chosen)
}
