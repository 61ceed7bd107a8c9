//! The operator's console: the scenario language, and the few lines that only a live server has.
//!
//! Lines run in order on a thread of their own, since some write files or compile mods.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use roost_host::scenario::{CONSOLE_FORMS, parse_input};
use roost_host::{Input, Report, check_player_name};
use tokio::sync::oneshot;

use crate::game::Event;
use crate::moderation::Sanction;
use crate::server::Shared;

const WAITING_LINES: usize = 1024;
const LIVE_FORMS: &[&str] =
    &["who", "ban [NAME]", "unban NAME", "mute [NAME]", "unmute NAME", "stop", "help"];

/// Gives the operator's lines to a server. Their answers go to its log.
#[derive(Clone)]
pub struct Console(SyncSender<Order>);

pub(crate) enum Order {
    Line(String),
    Close,
}

impl Console {
    pub(crate) fn channel() -> (Self, Receiver<Order>) {
        let (sender, receiver) = sync_channel(WAITING_LINES);
        (Self(sender), receiver)
    }

    /// Queues a line, and blocks if very many are waiting. Once the server has stopped, it does nothing.
    pub fn submit(&self, line: impl Into<String>) {
        let _ = self.0.send(Order::Line(line.into()));
    }

    /// Whether there was room for the line.
    pub(crate) fn offer(&self, line: String) -> bool {
        self.0.try_send(Order::Line(line)).is_ok()
    }

    pub(crate) fn close(&self) {
        // If the queue is full, the interpreter stops at its next line instead.
        let _ = self.0.try_send(Order::Close);
    }
}

pub(crate) struct Interpreter(Arc<Shared>);

impl Interpreter {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self(shared)
    }

    pub fn run(self, orders: Receiver<Order>) {
        while let Ok(Order::Line(line)) = orders.recv()
            && !self.0.events.is_closed()
        {
            if let Err(text) = self.obey(line.trim_start_matches('\u{feff}')) {
                self.send(Event::Report(Report::Rejected { text }));
            }
        }
    }

    fn obey(&self, line: &str) -> Result<(), String> {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["help"] => CONSOLE_FORMS
                .iter()
                .chain(LIVE_FORMS)
                .for_each(|form| self.answer(format!("  {form}"))),
            ["who"] => self.send(Event::Who),
            ["stop"] => self.send(Event::Stop),
            ["ban"] => self.list(Sanction::Ban),
            ["mute"] => self.list(Sanction::Mute),
            ["ban", name] => self.sanction(Sanction::Ban, name, true)?,
            ["unban", name] => self.sanction(Sanction::Ban, name, false)?,
            ["mute", name] => self.sanction(Sanction::Mute, name, true)?,
            ["unmute", name] => self.sanction(Sanction::Mute, name, false)?,
            [first, ..]
                if let Some(form) =
                    LIVE_FORMS.iter().find(|form| form.split(' ').next() == Some(first)) =>
            {
                return Err(format!("write `{form}`"));
            }
            _ => match parse_input(line)
                .map_err(|problem| format!("{problem} (`help` lists the commands)"))?
            {
                Some(Input::Reload { module }) => self.reload(&module),
                Some(input) => self.send(Event::Operator(input)),
                None => {}
            },
        }
        Ok(())
    }

    fn reload(&self, module: &str) {
        let (reply, updater) = oneshot::channel();
        self.send(Event::WantUpdater(reply));
        if let Ok(updater) = updater.blocking_recv() {
            self.send(Event::Update(Box::new(updater.prepare(module))));
        }
    }

    fn list(&self, sanction: Sanction) {
        let (names, state) = (self.0.moderation.names(sanction), state_under(sanction));
        self.answer(if names.is_empty() {
            format!("no one is {state}")
        } else {
            format!("{state}: {}", names.join(", "))
        });
    }

    fn sanction(&self, sanction: Sanction, name: &str, applies: bool) -> Result<(), String> {
        check_player_name(name).map_err(|why| why.to_string())?;
        let state = state_under(sanction);
        if !applies && !self.0.moderation.applies(sanction, name) {
            return Err(format!("{name} is not {state}"));
        }
        let written = self.0.moderation.set(sanction, name, applies);
        if applies && sanction == Sanction::Ban {
            self.send(Event::Banned(name.into()));
        }
        let outcome = format!("{name} is {}{state}", if applies { "" } else { "no longer " });
        written.map_err(|error| format!("{outcome}, but only until the server stops: {error}"))?;
        self.answer(outcome);
        Ok(())
    }

    fn answer(&self, text: String) {
        self.send(Event::Report(Report::Answer { text }));
    }

    fn send(&self, event: Event) {
        // It fails only once the game has ended, which ends this thread too.
        let _ = self.0.events.blocking_send(event);
    }
}

fn state_under(sanction: Sanction) -> &'static str {
    match sanction {
        Sanction::Ban => "banned",
        Sanction::Mute => "muted",
    }
}
