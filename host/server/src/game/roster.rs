//! Who gets in, and which socket speaks for which player.
//!
//! Invariant: joins come first among a tick's inputs, and only for names that were free when it
//! began. So the next `Joined` or `TurnedAway` record for a name is the socket's, whatever the console
//! does.
//! Invariant: nothing is asked on a player's behalf after the input that removes them.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use roost_host::world::name_key;
use roost_host::{Identity, Input, LeaveReason, Record, Report};
use tokio::sync::oneshot;

use crate::client::Client;
use crate::moderation::{Moderation, Sanction};
use crate::protocol::{Bye, ByeCode};
use roost_host::CaselessName;

/// Each join starts client halves, so a crowd comes in over several ticks.
const JOINS_PER_TICK: usize = 2;

pub struct JoinRequest {
    pub client: Client,
    /// Gets the session number. A refusal closes the outbox instead.
    pub admitted: oneshot::Sender<u64>,
}

struct Participant {
    name: Arc<str>,
    caseless: CaselessName,
    /// `None` for one whom the console brought in.
    client: Option<Client>,
}

enum Admission {
    Granted,
    /// The name is about to be free, or about to be taken.
    Later,
    Refused(Bye),
}

pub struct Roster {
    moderation: Arc<Moderation>,
    max_players: usize,
    /// No longer than the limit on connections.
    waiting: VecDeque<JoinRequest>,
    /// Those who join on this tick, after those who still wait for guards.
    joining: Vec<JoinRequest>,
    /// The [`name_key`] of each who leaves on this tick.
    leaving: HashSet<String>,
    present: BTreeMap<u64, Participant>,
    /// By [`name_key`], as the world has them.
    sessions: HashMap<String, u64>,
    connected: usize,
}

fn banned() -> Bye {
    ByeCode::Banned.because("you are banned from this server")
}

impl Roster {
    pub fn new(moderation: Arc<Moderation>, max_players: usize) -> Self {
        let (waiting, joining, leaving, present, sessions, connected) = Default::default();
        Self { moderation, max_players, waiting, joining, leaving, present, sessions, connected }
    }

    pub fn present(&self) -> usize {
        self.present.len()
    }

    pub fn connected(&self) -> usize {
        self.connected
    }

    /// Whether this session is present, and none of this tick's inputs so far ends it.
    pub fn is_staying(&self, session: u64) -> bool {
        self.present.get(&session).is_some_and(|participant| {
            self.leaving.is_empty() || !self.leaving.contains(&name_key(&participant.name))
        })
    }

    /// Whether it is news that this name leaves on this tick.
    pub fn note_leaving(&mut self, name: &str) -> bool {
        self.leaving.insert(name_key(name))
    }

    pub fn queue(&mut self, request: JoinRequest) {
        self.waiting.push_back(request);
    }

    /// This tick's joins.
    pub fn admit(&mut self) -> Vec<Input> {
        let asked_before = self.joining.len();
        for _ in 0..self.waiting.len().min(JOINS_PER_TICK) {
            let Some(request) = self.waiting.pop_front() else { break };
            match self.judge(&request.client) {
                Admission::Granted => self.joining.push(request),
                Admission::Later => self.waiting.push_back(request),
                Admission::Refused(bye) => request.client.outbox.close(bye),
            }
        }
        let join = |JoinRequest { client, .. }: &JoinRequest| Input::Join {
            name: client.name.clone(),
            identity: client.identity,
        };
        self.joining[asked_before..].iter().map(join).collect()
    }

    fn judge(&self, client: &Client) -> Admission {
        let (name, key) = (&client.name, name_key(&client.name));
        if self.moderation.applies(Sanction::Ban, name) {
            return Admission::Refused(banned());
        }
        if self.joining.iter().any(|other| name_key(&other.client.name) == key) {
            return Admission::Later;
        }
        if let Some(holder) = self.sessions.get(&key).map(|session| &self.present[session]) {
            // A token beats a guest who took its name, and its own bearer's stale connection.
            let Some(holder) =
                holder.client.as_ref().filter(|_| client.identity != Identity::Guest)
            else {
                let reason = format!("someone here is called {name}; choose another name");
                return Admission::Refused(ByeCode::NameTaken.because(reason));
            };
            holder
                .outbox
                .close(ByeCode::Replaced.because("someone joined with a token for this name"));
            return Admission::Later;
        }
        if self.connected + self.joining.len() >= self.max_players && !client.is_operator() {
            return Admission::Refused(
                ByeCode::Full.because("the server is full; try again later"),
            );
        }
        Admission::Granted
    }

    /// Takes note of who came and went on a tick, and answers with the clients that got in.
    pub fn update(
        &mut self,
        records: &[Record],
        waits_for_guards: impl Fn(&str) -> bool,
    ) -> HashMap<u64, Client> {
        let mut joined = HashMap::new();
        for record in records {
            match &record.report {
                Report::Joined { player, session } => {
                    joined.extend(self.add(player, *session).map(|client| (*session, client)));
                }
                Report::TurnedAway { player, reason } => {
                    for request in self.joining.extract_if(.., |it| it.client.name == **player) {
                        request.client.outbox.close(ByeCode::Kicked.because(reason));
                    }
                }
                Report::Left { player, session, .. } => {
                    self.sessions.remove(&name_key(player));
                    let client = self.present.remove(session).and_then(|left| left.client);
                    self.connected -= usize::from(client.is_some());
                }
                _ => {}
            }
        }
        for JoinRequest { client, .. } in
            self.joining.extract_if(.., |it| !waits_for_guards(&it.client.name))
        {
            let reason = format!(
                "the game cannot take a player called {} now; choose another name",
                client.name
            );
            client.outbox.close(ByeCode::NameTaken.because(reason));
        }
        self.leaving.clear();
        joined
    }

    fn add(&mut self, name: &Arc<str>, session: u64) -> Option<Client> {
        let index = self.joining.iter().position(|request| request.client.name == **name);
        let client = index.map(|index| self.joining.remove(index)).map(|request| {
            // A socket waits for this answer whatever happens, so that it can report its leaving.
            let _ = request.admitted.send(session);
            request.client
        });
        self.connected += usize::from(client.is_some());
        self.sessions.insert(name_key(name), session);
        let (name, caseless) = (name.clone(), CaselessName::new(name));
        self.present.insert(session, Participant { name, caseless, client: client.clone() });
        client
    }

    /// Says goodbye to all whom a new ban matches, and answers with their departures.
    pub fn remove_banned(&mut self, ban: &CaselessName) -> Vec<Input> {
        let joining = self.joining.iter().map(|request| &request.client);
        let joining = joining.filter(|client| CaselessName::new(&client.name) == *ban);
        let present = self.present.values().filter(|participant| participant.caseless == *ban);
        let matched: Vec<_> = joining
            .map(|client| (&*client.name, Some(client)))
            .chain(present.map(|participant| (&*participant.name, participant.client.as_ref())))
            .map(|(name, client)| {
                client.inspect(|client| client.outbox.close(banned()));
                name.to_owned()
            })
            .collect();
        let staying = matched.into_iter().filter(|name| self.note_leaving(name));
        staying.map(|name| Input::Leave { name, reason: LeaveReason::Kicked }).collect()
    }

    /// Says goodbye to every socket, and answers with everyone's departure.
    pub fn close(&mut self) -> Vec<Input> {
        self.waiting.clear();
        let depart = |participant: &Participant| {
            participant.client.iter().for_each(|client| client.outbox.close(Bye::shutdown()));
            Input::Leave { name: participant.name.to_string(), reason: LeaveReason::Quit }
        };
        let turn_away = |JoinRequest { client, .. }| Input::Leave {
            name: client.name,
            reason: LeaveReason::Quit,
        };
        self.present.values().map(depart).chain(self.joining.drain(..).map(turn_away)).collect()
    }

    /// The answer to `who`.
    pub fn describe(&self) -> Vec<String> {
        let describe = |(session, Participant { name, client, .. }): (&u64, &Participant)| {
            let how = client.as_ref().map_or("no connection".to_owned(), |client| {
                let role = match client.identity {
                    Identity::Operator(_) => "operator",
                    Identity::Guest => "guest",
                    _ => "account",
                };
                format!("{role}, from {}", client.address)
            });
            format!("  {name} (session {session}): {how}")
        };
        std::iter::once(format!("{} present", self.present.len()))
            .chain(self.present.iter().map(describe))
            .collect()
    }
}
