//! Who gets in, and which socket speaks for which player.
//!
//! Invariant: joins come first among a tick's inputs, and only for names that were free when it
//! began. So the tick's first `Joined` record for a name is the socket's, whatever the console does.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;

use roost_host::world::name_key;
use roost_host::{Identity, Input, LeaveReason, Record, Report};
use tokio::sync::oneshot;

use crate::moderation::Sanction;
use crate::outbox::Outbox;
use crate::protocol::{Bye, ByeCode};
use crate::server::Shared;

/// Each join starts client halves, so a crowd comes in over several ticks.
const JOINS_PER_TICK: usize = 2;

/// Someone on a socket, who has shown who they are.
#[derive(Clone)]
pub struct Visitor {
    pub name: String,
    pub identity: Identity,
    pub address: IpAddr,
    pub text_only: bool,
    pub outbox: Outbox,
}

impl Visitor {
    pub fn is_operator(&self) -> bool {
        matches!(self.identity, Identity::Operator(_))
    }
}

pub struct Arrival {
    pub visitor: Visitor,
    /// Gets the session number. A refusal closes the outbox instead.
    pub admitted: oneshot::Sender<u64>,
}

struct Participant {
    name: Arc<str>,
    /// `None` for one whom the console brought in.
    visitor: Option<Visitor>,
}

pub struct Door {
    shared: Arc<Shared>,
    waiting: VecDeque<Arrival>,
    joining: Vec<Arrival>,
    present: BTreeMap<u64, Participant>,
    /// By [`name_key`], so that no one passes for another by a capital letter.
    sessions: HashMap<String, u64>,
    connected: usize,
}

fn banned() -> Bye {
    ByeCode::Banned.because("you are banned from this server")
}

impl Door {
    pub fn new(shared: Arc<Shared>) -> Self {
        let (present, sessions) = Default::default();
        Self {
            shared,
            waiting: VecDeque::new(),
            joining: Vec::new(),
            present,
            sessions,
            connected: 0,
        }
    }

    pub fn present(&self) -> usize {
        self.present.len()
    }

    pub fn connected(&self) -> usize {
        self.connected
    }

    pub fn is_seated(&self, session: u64) -> bool {
        self.present.contains_key(&session)
    }

    pub fn queue(&mut self, arrival: Arrival) {
        self.waiting.push_back(arrival);
    }

    /// Adds this tick's joins to its inputs, which must be empty so far.
    pub fn admit(&mut self, inputs: &mut Vec<Input>) {
        for _ in 0..self.waiting.len().min(JOINS_PER_TICK) {
            let Some(arrival) = self.waiting.pop_front() else { break };
            let Visitor { name, identity, outbox, .. } = &arrival.visitor;
            let full = self.connected + self.joining.len() >= self.shared.options.max_players;
            if self.shared.moderation.applies(Sanction::Ban, name) {
                outbox.close(banned());
            } else if self
                .joining
                .iter()
                .any(|other| name_key(&other.visitor.name) == name_key(name))
            {
                self.waiting.push_back(arrival);
            } else if let Some(holder) = self.named(name) {
                // A token beats a guest who took its name, and its own bearer's stale connection.
                let yields = |held: &&Visitor| {
                    *identity != Identity::Guest
                        && (held.identity == Identity::Guest
                            || name_key(&held.name) == name_key(name))
                };
                let Some(held) = holder.visitor.as_ref().filter(yields) else {
                    outbox
                        .close(ByeCode::NameTaken.because(format!(
                            "someone here is called {name}; choose another name"
                        )));
                    continue;
                };
                held.outbox
                    .close(ByeCode::Replaced.because("someone joined with a token for this name"));
                self.waiting.push_back(arrival);
            } else if full && !arrival.visitor.is_operator() {
                outbox.close(ByeCode::Full.because("the server is full; try again later"));
            } else {
                inputs.push(Input::Join { name: name.clone(), identity: *identity });
                self.joining.push(arrival);
            }
        }
    }

    /// Takes note of who came and went on a tick, and answers with the sockets that got in.
    pub fn settle(&mut self, records: &[Record]) -> Vec<(u64, Visitor)> {
        let mut seated = Vec::new();
        for record in records {
            match &record.report {
                Report::Joined { player, session } => {
                    let index =
                        self.joining.iter().position(|arrival| arrival.visitor.name == **player);
                    let visitor = index.map(|index| self.joining.remove(index)).map(|arrival| {
                        // A socket waits for this answer whatever happens, so that it can report its leaving.
                        let _ = arrival.admitted.send(*session);
                        arrival.visitor
                    });
                    self.connected += usize::from(visitor.is_some());
                    seated.extend(visitor.clone().map(|visitor| (*session, visitor)));
                    self.sessions.insert(name_key(player), *session);
                    self.present.insert(*session, Participant { name: player.clone(), visitor });
                }
                Report::Left { player, session, .. } => {
                    self.sessions.remove(&name_key(player));
                    self.connected -= usize::from(
                        self.present.remove(session).is_some_and(|left| left.visitor.is_some()),
                    );
                }
                _ => {}
            }
        }
        for Arrival { visitor, .. } in self.joining.drain(..) {
            let reason = format!(
                "the game cannot take a player called {} now; choose another name",
                visitor.name
            );
            visitor.outbox.close(ByeCode::NameTaken.because(reason));
        }
        seated
    }

    /// The exact name of the participant whom a new ban removes, if they are here.
    pub fn evict_banned(&self, name: &str) -> Option<String> {
        let joining = self.joining.iter().map(|arrival| &arrival.visitor);
        let seated = self.named(name).and_then(|participant| participant.visitor.as_ref());
        let visitor =
            joining.chain(seated).find(|visitor| name_key(&visitor.name) == name_key(name));
        visitor.inspect(|visitor| visitor.outbox.close(banned()));
        visitor
            .map(|visitor| visitor.name.clone())
            .or_else(|| Some(self.named(name)?.name.to_string()))
    }

    /// Says goodbye to every socket, and answers with everyone's departure.
    pub fn close(&mut self) -> Vec<Input> {
        self.waiting.clear();
        let depart = |participant: &Participant| {
            participant.visitor.iter().for_each(|visitor| visitor.outbox.close(Bye::shutdown()));
            Input::Leave { name: participant.name.to_string(), reason: LeaveReason::Quit }
        };
        self.present.values().map(depart).collect()
    }

    /// The answer to `who`.
    pub fn describe(&self) -> Vec<String> {
        let describe = |(session, Participant { name, visitor }): (&u64, &Participant)| {
            let how = visitor.as_ref().map_or("no connection".to_owned(), |visitor| match visitor
                .identity
            {
                Identity::Operator(_) => format!("operator, from {}", visitor.address),
                Identity::Guest => format!("guest, from {}", visitor.address),
                _ => format!("account, from {}", visitor.address),
            });
            format!("  {name} (session {session}): {how}")
        };
        std::iter::once(format!("{} present", self.present.len()))
            .chain(self.present.iter().map(describe))
            .collect()
    }

    fn named(&self, name: &str) -> Option<&Participant> {
        self.present.get(self.sessions.get(&name_key(name))?)
    }
}
