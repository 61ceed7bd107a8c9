//! The thread that turns each tick's news into messages, and puts them in the right outboxes.

mod log;
mod scene;
mod stats;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use roost_host::{LeaveReason, ModStatus, Record, Report};

use self::log::Log;
use self::scene::{Place, Scene};
use crate::assets::Assets;
use crate::game::{Frame, News, Stats, Visitor};
use crate::moderation::Sanction;
use crate::outbox::{Encoded, Outbox, encode};
use crate::protocol::{ByeCode, ServerMessage, VERSION};
use crate::server::Shared;

pub struct Relay {
    shared: Arc<Shared>,
    tick_rate: u32,
    /// By session number.
    clients: BTreeMap<u64, Client>,
    sessions: HashMap<Arc<str>, u64>,
    operators: BTreeMap<u64, Outbox>,
    scene: Scene,
    log: Log,
    players: usize,
    /// The tick and the figures of the last `stats`.
    last_stats: (u64, Vec<ModStatus>),
}

struct Client {
    visitor: Visitor,
    /// Where its body is, or last was.
    place: Place,
    /// Whether it has been sent every frame up to the last.
    in_step: bool,
}

impl Relay {
    pub fn new(shared: Arc<Shared>, tick_rate: u32) -> Self {
        let (clients, sessions, operators, scene, log, players, last_stats) = Default::default();
        Self { shared, tick_rate, clients, sessions, operators, scene, log, players, last_stats }
    }

    pub fn run(mut self, wire: Receiver<News>) {
        for News { records, mut arrivals, frame, stats, content } in wire {
            for record in records {
                if let Report::Joined { player, session } = &record.report
                    && let Some(index) = arrivals.iter().position(|(arrived, _)| arrived == session)
                {
                    self.welcome(player, *session, arrivals.swap_remove(index).1);
                }
                self.deliver(record);
            }
            if let Some(content) = content {
                *self.shared.assets.write() = Arc::new(Assets::new(content));
                self.broadcast(&encode(&ServerMessage::Content));
            }
            frame.into_iter().for_each(|frame| self.show(frame));
            stats.into_iter().for_each(|stats| self.publish(stats));
        }
    }

    fn welcome(&mut self, name: &Arc<str>, session: u64, visitor: Visitor) {
        let (outbox, operator) = (&visitor.outbox, visitor.is_operator());
        let tick_rate = self.tick_rate;
        outbox.send(encode(&ServerMessage::Welcome {
            version: VERSION,
            name: name.clone(),
            session,
            tick_rate,
            operator,
        }));
        outbox.send(encode(&ServerMessage::Players { count: self.players }));
        if operator {
            self.log.recent().filter(|_| !visitor.text_only).for_each(|line| outbox.send(line));
            self.operators.insert(session, outbox.clone());
        }
        self.sessions.insert(name.clone(), session);
        self.clients.insert(session, Client { visitor, place: Place::ZERO, in_step: false });
    }

    pub fn deliver(&mut self, mut record: Record) {
        // Sockets refuse a muted player's speech. This stops what was queued before the mute, and
        // what a mod says through their body.
        if let Report::Said { speaker, hearers, .. } = &mut record.report
            && self.shared.moderation.applies(Sanction::Mute, speaker)
        {
            hearers.clear();
        }
        let on_a_socket =
            log::addressee(&record.report).is_some_and(|player| self.sessions.contains_key(player));
        if let Some(line) = self.log.write(&record, on_a_socket) {
            self.operators
                .values()
                .filter(|outbox| !outbox.is_behind())
                .for_each(|outbox| outbox.send(line.clone()));
        }
        match record.report {
            Report::Told { player, text } => self.tell(&player, ServerMessage::Told { text }),
            Report::Done { player, verb } => self.tell(&player, ServerMessage::Done { verb }),
            Report::Overlay { module, player, text } => {
                self.tell(&player, ServerMessage::Overlay { module, text })
            }
            Report::Sound { player, sound, bus, volume, .. } => {
                let message = ServerMessage::Sound { name: sound, bus, volume };
                match player {
                    Some(player) => self.tell(&player, message),
                    None => self.broadcast(&encode(&message)),
                }
            }
            Report::Said { speaker, emote, text, hearers, .. } => {
                let message = encode(&ServerMessage::Said { speaker, text, emote });
                let hearers = hearers.iter().filter_map(|session| self.clients.get(session));
                hearers.for_each(|client| client.visitor.outbox.send(message.clone()));
            }
            Report::Left { player, session, reason } => self.see_off(&player, session, reason),
            _ => {}
        }
    }

    fn see_off(&mut self, name: &str, session: u64, reason: LeaveReason) {
        self.scene.forget_player(session);
        self.operators.remove(&session);
        if let Some(client) = self.clients.remove(&session) {
            self.sessions.remove(name);
            client.visitor.outbox.close(match reason {
                LeaveReason::Kicked => ByeCode::Kicked.because("the operator removed you"),
                _ => ByeCode::Quit.because("you have left the game"),
            });
        }
    }

    fn tell(&self, player: &str, message: ServerMessage) {
        if let Some(client) =
            self.sessions.get(player).and_then(|session| self.clients.get(session))
        {
            client.visitor.outbox.send(encode(&message));
        }
    }

    fn broadcast(&self, message: &Encoded) {
        self.clients.values().for_each(|client| client.visitor.outbox.send(message.clone()));
    }

    fn show(&mut self, frame: Frame) {
        self.scene.apply(frame);
        let mut messages = HashMap::new();
        for (&session, client) in
            self.clients.iter_mut().filter(|(_, client)| !client.visitor.text_only)
        {
            let before = client.in_step.then_some(client.place);
            let now = self.scene.place_of(session).unwrap_or(client.place);
            (client.place, client.in_step) = (now, !client.visitor.outbox.is_behind());
            if client.in_step
                && let Some(message) =
                    messages.entry((before, now)).or_insert_with(|| self.scene.message(before, now))
            {
                client.visitor.outbox.send(message.clone());
            }
        }
    }

    fn publish(&mut self, stats: Stats) {
        if std::mem::replace(&mut self.players, stats.players) != stats.players {
            self.broadcast(&encode(&ServerMessage::Players { count: stats.players }));
        }
        let mut watchers = self
            .operators
            .keys()
            .map(|session| &self.clients[session].visitor)
            .filter(|it| !it.text_only)
            .peekable();
        if watchers.peek().is_some() {
            let message = stats::message(&stats, self.last_stats.0, &self.last_stats.1);
            watchers.for_each(|visitor| visitor.outbox.send(message.clone()));
        }
        self.last_stats = (stats.tick, stats.mods.clone());
        self.shared.metrics.publish(stats);
    }
}
