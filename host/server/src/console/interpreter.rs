//! The thread that carries out the console's lines.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use roost_host::{CaselessName, Identity, Input, Report, check_player_name};
use tokio::sync::{mpsc, oneshot};

use super::lines::{self, Command};
use super::{ConsoleInput, Source};
use crate::accounts::Register;
use crate::error::Error;
use crate::game::{Request, Whom};
use crate::moderation::{Moderation, Sanction};
use crate::protocol::Bye;

pub struct Interpreter {
    pub game: mpsc::Sender<Request>,
    pub moderation: Arc<Moderation>,
    pub register: Arc<Register>,
}

/// The carrying out of one line.
struct Run<'a> {
    game: &'a mpsc::Sender<Request>,
    moderation: &'a Moderation,
    register: &'a Register,
    /// Who is told the answers, besides the log.
    player: Option<&'a str>,
}

impl Interpreter {
    pub fn run(self, inputs: Receiver<ConsoleInput>) {
        while let Ok(ConsoleInput::Line { text, from }) = inputs.recv()
            && !self.game.is_closed()
        {
            let (by, player) = match &from {
                Source::Server => (None, None),
                Source::Operator(name) => (Some(&**name), None),
                Source::Player(name) => (Some(&**name), Some(&**name)),
            };
            let Self { game, moderation, register } = &self;
            let run = Run { game, moderation, register, player };
            if let Err(text) = run.obey(text.trim_start_matches('\u{feff}'), by) {
                run.tell(&text);
                run.send(Request::Report(Report::Rejected { text }));
            }
        }
    }
}

impl Run<'_> {
    fn obey(&self, line: &str, operator: Option<&str>) -> Result<(), String> {
        // Otherwise two operators could ban each other at the same moment, and leave no one.
        if let Some(name) = operator.filter(|name| self.moderation.applies(Sanction::Ban, name)) {
            return Err(format!("{name} is banned, so their line is ignored"));
        }
        let Some(command) = lines::parse(line)? else { return Ok(()) };
        match command {
            Command::Game(Input::Reload { module }) => self.reload(&module),
            Command::Game(input) => self.send(Request::Operator(input)),
            Command::Who => self.send(Request::Who { for_player: self.player.map(Into::into) }),
            Command::Stop => self.send(Request::Stop),
            Command::Help(None) => lines::forms().for_each(|form| self.answer(format!("  {form}"))),
            Command::Help(Some(word)) => self.answer(format!("  {}", lines::form_of(word)?)),
            Command::List(sanction) => self.list(sanction),
            Command::Impose(sanction, name) => self.impose(sanction, name, operator)?,
            Command::Lift(sanction, name) => self.lift(sanction, name)?,
            Command::ListAddresses => self.list_addresses(),
            Command::BanAddress(text) => self.set_address(text, true)?,
            Command::UnbanAddress(text) => self.set_address(text, false)?,
            Command::Revoke(name) => self.revoke(name, false)?,
            Command::ResetPassword(name) => self.revoke(name, true)?,
        }
        Ok(())
    }

    fn reload(&self, module: &str) {
        let (reply, updater) = oneshot::channel();
        self.send(Request::Updater(reply));
        if let Ok(updater) = updater.blocking_recv() {
            self.send(Request::Update(Box::new(updater.prepare(module))));
        }
    }

    fn list(&self, sanction: Sanction) {
        self.answer(match &self.moderation.names(sanction)[..] {
            [] => format!("no one is {sanction}"),
            names => format!("{sanction}: {}", names.join(", ")),
        });
    }

    fn impose(&self, sanction: Sanction, name: &str, operator: Option<&str>) -> Result<(), String> {
        check_player_name(name)?;
        let banned = (sanction == Sanction::Ban).then(|| CaselessName::new(name));
        if banned.is_some() && banned == operator.map(CaselessName::new) {
            return Err(format!(
                "banning {name} would lock you out; another operator or the server's own console can do it"
            ));
        }
        self.set(sanction, name, true);
        if let Some(name) = banned {
            self.send(Request::Remove(Whom::Named(name), Bye::banned()));
        }
        Ok(())
    }

    fn lift(&self, sanction: Sanction, name: &str) -> Result<(), String> {
        if !self.moderation.applies(sanction, name) {
            return Err(format!("{name} is not {sanction}"));
        }
        self.set(sanction, name, false);
        Ok(())
    }

    fn set(&self, sanction: Sanction, name: &str, applies: bool) {
        let written = self.moderation.set(sanction, name, applies);
        self.answer(format!("{name} is {}{sanction}", if applies { "" } else { "no longer " }));
        self.report(written);
    }

    fn list_addresses(&self) {
        let banned =
            Vec::from_iter(self.moderation.banned_addresses().iter().map(ToString::to_string));
        self.answer(match &banned[..] {
            [] => "no address is banned".to_owned(),
            all => format!("banned: {}", all.join(", ")),
        });
    }

    fn set_address(&self, text: &str, is_banned: bool) -> Result<(), String> {
        let network = lines::parse_network(text)?;
        if !is_banned && !self.moderation.banned_addresses().contains(&network) {
            return Err(format!("{network} is not in the list, which `ban-address` shows"));
        }
        let written = self.moderation.set_address(network, is_banned);
        self.answer(format!("{network} is {}banned", if is_banned { "" } else { "no longer " }));
        self.report(written);
        if is_banned {
            self.send(Request::Remove(Whom::From(network), Bye::banned()));
        }
        Ok(())
    }

    fn revoke(&self, name: &str, with_password: bool) -> Result<(), String> {
        check_player_name(name)?;
        let account = Identity::account_for(name);
        let generation = self
            .register
            .revoke(account, name, with_password)
            .map_err(|error| error.to_string())?;
        self.send(Request::Remove(Whom::Revoked { account, generation }, Bye::revoked()));
        self.answer(match with_password {
            true => format!(
                "{name} has no password or token now; give them a token from `roost token {name}`, \
                 with which they can set a password"
            ),
            false => format!("every token of {name} is revoked; a password of theirs still works"),
        });
        Ok(())
    }

    fn report(&self, written: Result<(), Error>) {
        if let Err(error) = written {
            let (level, text) = (roost_host::Level::Error, error.to_string());
            self.send(Request::Report(Report::Host { level, module: None, text }));
        }
    }

    fn tell(&self, text: &str) {
        if let Some(player) = self.player {
            self.send(Request::Report(Report::Told {
                player: player.into(),
                text: text.to_owned(),
            }));
        }
    }

    fn answer(&self, text: String) {
        self.tell(&text);
        self.send(Request::Report(Report::Answer { text }));
    }

    fn send(&self, request: Request) {
        // It fails only once the game has ended, which ends this thread too.
        let _ = self.game.blocking_send(request);
    }
}
