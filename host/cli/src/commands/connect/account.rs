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
    /// Answers with the token to join with, or with why the server refused. `given` gets each password.
    pub async fn obey(
        &self,
        server: &Remote,
        name: Option<String>,
        mut token: Option<String>,
        given: &mut Passwords,
    ) -> Result<Result<Option<String>, String>> {
        let (before, mut current) = (token.clone(), None);
        if let Some(name) = name.filter(|_| self.sign_up || self.sign_in) {
            let request = match self.sign_up {
                true => AccountRequest::SignUp { name, password: given.ask_new()? },
                false => {
                    let password = current.insert(given.ask("Password: ")?).clone();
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
                        current.map_or_else(|| given.ask("Current password, if any: "), Ok)?,
                    ),
                    password: given.ask_new()?,
                },
            };
            token = match server.ask(&request).await? {
                Ok(token) => token,
                refusal => return Ok(refusal),
            };
        }
        if let Some(fresh) = token.as_ref().filter(|_| token != before) {
            note(format_args!("Your token, for --token or ROOST_TOKEN: {}", harmless(fresh)));
        }
        Ok(Ok(token))
    }
}

/// Those that have been read, so that a second copy of one is not sent to the game as a line.
#[derive(Default)]
pub struct Passwords(Vec<String>);

impl Passwords {
    pub fn has(&self, line: &str) -> bool {
        !line.is_empty() && self.0.iter().any(|it| it == line)
    }

    /// From the terminal, unseen, or else the next line of standard input.
    fn ask(&mut self, prompt: &str) -> Result<String> {
        let password = match io::stdin().is_terminal() {
            true => rpassword::prompt_password(prompt)?,
            false => io::stdin().lines().next().with_context(|| {
                format!("standard input has no line for `{}`", prompt.trim_end_matches(": "))
            })??,
        };
        Ok(self.0.push_mut(password).clone())
    }

    fn ask_new(&mut self) -> Result<String> {
        let chosen = self.ask("New password: ")?;
        let is_confirmed = !io::stdin().is_terminal() || self.ask("Once more: ")? == chosen;
        ensure!(is_confirmed, "the two passwords differ");
        Ok(chosen)
    }
}
