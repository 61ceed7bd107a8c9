//! From what the world reports to whoever should hear it: a mod's mailbox, a player or the operator.

use std::collections::{BTreeMap, BTreeSet};

use roost_world::{
    ActionId, Asker, CardId, ContactEdge, Deed, Event, Lifecycle, Message, ModId, Outcome,
    PUBLIC_CHANNEL, Party, PhysicsObject, SessionId, Subject, Task, Who,
};

use super::seat::Watches;
use super::{Call, Game, Touch};
use crate::messages;
use crate::sandbox::bindings::wit::{action_events, chat_events, server_api, thing_events, things};
use crate::sandbox::price;
use crate::{Level, Report};

/// What the operator has asked to be told about.
#[derive(Default)]
pub(crate) struct Console {
    /// The operator's own cards, with the names of their computers.
    pub(crate) cards: BTreeMap<CardId, String>,
    pub(crate) channels: BTreeSet<i32>,
}

impl Game {
    pub(crate) fn route_world_events(&mut self) {
        while self.world.has_events() {
            for event in self.world.drain_events().collect::<Vec<_>>() {
                self.charge(price::DELIVERY);
                self.route(event);
            }
        }
    }

    fn route(&mut self, event: Event) {
        match event {
            Event::Interact { to, player, target, point, distance } => {
                let call = Call::Interact { target: target.entity, point: point.into(), distance };
                self.tell_server(to, self.participant(player.session), call);
            }
            Event::Contact { to, target, other, other_entity, point, edge } => {
                let player = if let PhysicsObject::Player(session) = other {
                    self.participant(session)
                } else {
                    None
                };
                let call = Call::Contact {
                    touch: Touch {
                        target: target.entity.token(),
                        other: other_entity.map(|other| other.token()),
                    },
                    target: target.entity,
                    other: other.into(),
                    point: point.into(),
                    edge: match edge {
                        ContactEdge::Started => server_api::ContactEdge::Started,
                        ContactEdge::Ended => server_api::ContactEdge::Ended,
                    },
                };
                self.tell_server(to, player, call);
            }
            Event::Lifecycle { to, subject, change, by } => {
                if let Some(half) = self.module(to).server.filter(|_| by != Some(Who::Mod(to))) {
                    self.charge(price::toll(self.seats[half].mailbox.overdue_items(self.now)));
                }
                self.route_lifecycle(to, &subject, change)
            }
            Event::Timer { to, timer } => self.notify(to, Call::Timers(vec![timer.0])),
            Event::CardReady { to: Who::Mod(to), card } => {
                self.notify(to, Call::CardsReady(vec![card.0]))
            }
            Event::CardReady { to: Who::Operator, card } => {
                while let Some(event) = self.world.field_pull(card) {
                    let computer = self.console.cards.get(&card).map_or("", String::as_str);
                    self.report(Report::Answer { text: format!("field {computer}: {event}") });
                }
            }
            Event::OrdersEnded { to, arrived, stuck } => {
                let [arrived, stuck] =
                    [arrived, stuck].map(|units| units.into_iter().map(|unit| unit.0).collect());
                self.notify(to, Call::OrdersEnded { arrived, stuck });
            }
            Event::ActionEnded { to, id, actor, task, outcome } => {
                self.route_ending(to, id, &actor, &task, outcome)
            }
            Event::Completed { to, deed } => {
                if self.is_watching(to, |watches| watches.completed) {
                    self.notify(to, Call::Completed(vec![deed.into()]));
                }
            }
            Event::ApprovalNeeded { to, action, deed } => {
                self.notify(to, Call::Approve { action: action.0, deed: Box::new(deed.into()) });
            }
            Event::ScriptStep { to, step, actor } => {
                if !self.tell_server(to, None, Call::Step { action: step.0, actor: actor.into() }) {
                    self.world.finish_step(step);
                }
            }
            Event::Verb { to, player, verb, kind, arguments } => {
                let player = player.and_then(|player| self.participant(player.session));
                let call = Call::Verb {
                    verb: verb.to_string(),
                    arguments,
                    by_player: player.is_some(),
                    kind,
                };
                self.tell_server(to, player, call);
            }
            Event::Said { message, players } => self.route_speech(&message, &players),
            Event::Heard { to, message, listeners } => {
                let listener = |(key, distance): (uuid::Uuid, f32)| chat_events::Listener {
                    key: key.into(),
                    distance,
                };
                let heard = chat_events::Message {
                    channel: message.channel,
                    text: message.text.clone(),
                    speaker: chat_events::Speaker {
                        key: message.key.into(),
                        name: message.name.to_string(),
                        position: message.position.into(),
                        session: message.session.map(|session| session.0),
                        profile: message.profile.map(Into::into),
                    },
                    listeners: listeners.into_iter().map(listener).collect(),
                };
                self.notify(to, Call::Heard(vec![heard]));
            }
            Event::Log { about, text } => self.note(Level::Warn, about, text),
        }
    }

    fn notify(&mut self, module: ModId, call: Call) {
        self.tell_server(module, None, call);
    }

    pub(crate) fn is_watching(&self, module: ModId, topic: fn(&Watches) -> bool) -> bool {
        self.mods[module.0 as usize].server.is_some_and(|half| self.seats[half].watches(topic))
    }

    fn route_lifecycle(&mut self, to: ModId, subject: &Subject, change: Lifecycle) {
        let instance = || things::Instance {
            key: subject.key.into(),
            archetype: subject.bare_archetype.to_string(),
        };
        let call = match change {
            Lifecycle::Held | Lifecycle::LetGo if self.is_watching(to, |watches| watches.holds) => {
                Call::Held { thing: subject.key.into(), held: change == Lifecycle::Held }
            }
            Lifecycle::Appeared if self.is_watching(to, |watches| watches.lifecycle) => {
                Call::Lifecycle(vec![thing_events::Lifecycle::Appeared(instance())])
            }
            Lifecycle::Gone if self.is_watching(to, |watches| watches.lifecycle) => {
                Call::Lifecycle(vec![thing_events::Lifecycle::Gone(instance())])
            }
            _ => return,
        };
        self.notify(to, call);
    }

    fn route_ending(
        &mut self,
        to: Asker,
        id: ActionId,
        actor: &Party,
        task: &Task,
        outcome: Outcome,
    ) {
        match (to, outcome) {
            (Asker::Mod(to), outcome) => {
                let outcome = match outcome {
                    Outcome::Done => action_events::Outcome::Done,
                    Outcome::Failed(why) => action_events::Outcome::Failed(why.to_string()),
                    Outcome::Cancelled => action_events::Outcome::Cancelled,
                };
                let ended = action_events::Ended { action: id.0, actor: actor.key.into(), outcome };
                self.notify(to, Call::ActionsEnded(vec![ended]));
            }
            (Asker::Player(session), Outcome::Done) => {
                if let Some(player) = self.participant_name(Some(session)) {
                    let verb = match task {
                        Task::Action(action) => action.verb().name().to_owned(),
                        Task::Verb { name, .. } => name.to_string(),
                        Task::Step(_) => return,
                    };
                    self.report(Report::Done { player, verb });
                }
            }
            (Asker::Player(session), Outcome::Failed(why)) => {
                self.tell(session, &[messages::failed(task, &why)])
            }
            (Asker::Player(session), Outcome::Cancelled) => {
                self.tell(session, &[messages::Message::new("cancelled").with("action", task)]);
            }
            (Asker::Operator, _) => {}
        }
    }

    fn route_speech(&mut self, message: &Message, players: &[SessionId]) {
        let public = message.channel == PUBLIC_CHANNEL;
        if public || self.console.channels.contains(&message.channel) {
            // A player sees their own line, though no listener hears itself.
            let hearers = players.iter().chain(&message.session).filter(|_| public);
            self.report(Report::Said {
                speaker: message.name.to_string(),
                channel: message.channel,
                emote: message.is_emote,
                text: message.text.clone(),
                hearers: hearers.map(|session| session.0).collect(),
            });
        }
    }

    /// Shows a player some paragraphs, in their language and fitted to their screen.
    pub(crate) fn tell(&mut self, session: SessionId, paragraphs: &[messages::Message]) {
        if paragraphs.is_empty() {
            return;
        }
        let lines = self.players.get_mut(&session).map(|player| player.screen.show(paragraphs));
        self.show_lines(session, lines.unwrap_or_default());
    }

    pub(crate) fn show_lines(&mut self, session: SessionId, lines: Vec<String>) {
        let Some(player) = self.participant_name(Some(session)) else { return };
        for text in lines {
            self.report(Report::Told { player: player.clone(), text });
        }
    }
}

impl From<Deed> for action_events::Deed {
    fn from(deed: Deed) -> Self {
        let party = |party: Party| action_events::Party {
            key: party.key.into(),
            session: party.session.map(|session| session.0),
        };
        Self {
            verb: deed.verb.name().to_owned(),
            actor: party(deed.actor),
            target: deed.target.map(party),
            item: deed.item.map(Into::into),
        }
    }
}
