//! Participants: who is here, and which body each one possesses.

mod input;
mod personas;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use self::input::UseMiss;
pub use self::personas::{Persona, Roster};
use crate::entity::{Class, Slot};
use crate::random::named_uuid;
use crate::refusal::refusal;
use crate::{
    Caller, EntityId, Map, Random, Refusal, RefusalKind, Settings, SpawnPoint, World, name_key,
};

/// One stay of one participant. They count from 1 and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Identity {
    Account(Uuid),
    /// A person with no account, whose personas last until they leave.
    Guest,
    Bot,
}

impl Identity {
    /// The account that a name always gets.
    pub fn account_named(name: &str) -> Self {
        Self::Account(named_uuid(&format!("account/{name}")))
    }
}

/// A participant, as of the moment this was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    pub session: SessionId,
    pub name: Arc<str>,
    pub user: Option<Uuid>,
    /// The persona being worn.
    pub profile: Option<Uuid>,
    pub is_bot: bool,
}

pub(crate) struct Participant {
    pub player: Player,
    pub body: Option<Slot>,
    /// A body that they were given only because the gamemode was down.
    stand_in: Option<Slot>,
    /// The personas of someone who has no account to keep them in.
    roster: Roster,
    last_use: Option<u64>,
}

pub(crate) struct Players {
    pub present: BTreeMap<SessionId, Participant>,
    /// What a possessed body is called.
    pub body_name: Arc<str>,
    /// In lower case, so that no one can pose as another by a capital. Its order is never used.
    by_name: HashMap<String, SessionId>,
    joined: u64,
    rosters: BTreeMap<Uuid, Roster>,
    spawn_points: Vec<SpawnPoint>,
    auto_spawn: bool,
    gamemode_down: bool,
    random: Random,
}

impl Players {
    pub fn new(map: Option<&Map>, settings: &Settings) -> Self {
        let above_origin = SpawnPoint { position: Vec3::new(0.0, 5.0, 0.0), yaw: 0.0 };
        let listed = map.map(|map| map.spawn_points.clone()).filter(|points| !points.is_empty());
        Self {
            present: BTreeMap::new(),
            body_name: "player".into(),
            by_name: HashMap::new(),
            joined: 0,
            rosters: BTreeMap::new(),
            spawn_points: listed.unwrap_or(vec![above_origin]),
            auto_spawn: true,
            gamemode_down: false,
            random: Random::new(settings, "players"),
        }
    }
}

fn absent(session: SessionId) -> Refusal {
    refusal!(Gone, "no participant has the session id {}; they may have left", session.0)
}

impl World {
    /// Admits a participant, whose name no one present may have, and, under auto spawn, gives them a body.
    pub fn join(&mut self, name: &str, identity: Identity) -> Player {
        self.players.joined += 1;
        let session = SessionId(self.players.joined);
        let user = match identity {
            Identity::Account(user) => Some(user),
            Identity::Guest | Identity::Bot => None,
        };
        let is_bot = identity == Identity::Bot;
        let player = Player { session, name: name.into(), user, profile: None, is_bot };
        let participant = Participant {
            player,
            body: None,
            stand_in: None,
            roster: Roster::default(),
            last_use: None,
        };
        self.players.present.insert(session, participant);
        self.players.by_name.insert(name_key(name), session);
        if !is_bot {
            self.wear_usual_persona(session);
        }
        if self.players.auto_spawn || self.players.gamemode_down {
            self.give_body(session);
        }
        self.players.present[&session].player.clone()
    }

    /// Removes a participant and their body, and returns who they last were.
    pub fn leave(&mut self, session: SessionId) -> Option<Player> {
        self.remember_place(session);
        self.verbs.forget_player(session);
        if let Some(body) = self.players.present.get(&session)?.body {
            self.remove(body, None);
        }
        self.remove_stand_in(session);
        let player = self.players.present.remove(&session)?.player;
        self.players.by_name.remove(&name_key(&player.name));
        Some(player)
    }

    fn give_body(&mut self, session: SessionId) {
        let players = &mut self.players;
        let drawn = players.random.next_u64() % players.spawn_points.len() as u64;
        let drawn = players.spawn_points[drawn as usize];
        let remembered = self.remembered_place(session).filter(|_| self.settings.has_save);
        let (at, key) = (remembered.unwrap_or(drawn), self.fresh_key());
        self.remove_stand_in(session);
        let body = self.insert(self.prototypes.character.clone(), None, key, at.into());
        self.bind(session, body);
        if !self.players.auto_spawn {
            self.players.present.entry(session).and_modify(|it| it.stand_in = Some(body));
        }
    }

    /// No mod could remove it, since it has no owner.
    fn remove_stand_in(&mut self, session: SessionId) {
        let stand_in = self.players.present.get_mut(&session).and_then(|it| it.stand_in.take());
        let is_vacant = |&it: &Slot| self.entities.get(it).is_some_and(|it| it.player.is_none());
        if let Some(body) = stand_in.filter(is_vacant) {
            self.remove(body, None);
        }
    }

    /// The participant who has this name, in any letter case.
    pub fn session_named(&self, name: &str) -> Option<SessionId> {
        self.players.by_name.get(&name_key(name)).copied()
    }

    /// Whether this session began and has ended.
    pub fn has_left(&self, session: SessionId) -> bool {
        (1..=self.players.joined).contains(&session.0) && self.player(session).is_none()
    }

    pub fn player(&self, session: SessionId) -> Option<&Player> {
        self.players.present.get(&session).map(|participant| &participant.player)
    }

    /// Everyone present, bots too, in order of arrival.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.work.add(5 * self.players.present.len());
        self.players.present.values().map(|participant| &participant.player)
    }

    pub(crate) fn participant(&self, session: SessionId) -> Result<&Participant, Refusal> {
        self.players.present.get(&session).ok_or_else(|| absent(session))
    }

    #[inline]
    pub fn body_of(&self, session: SessionId) -> Result<EntityId, Refusal> {
        self.work.add(30);
        self.participant(session)?.body.map(EntityId::from).ok_or_else(|| {
            refusal!(
                Impossible,
                "participant {} has no body; the gamemode gives one with `control`",
                session.0
            )
        })
    }

    /// Who possesses an entity.
    pub fn possessor(&self, entity: EntityId) -> Option<SessionId> {
        self.entities.get(entity.slot)?.player
    }

    /// Gives a `character` to a player. Whoever had it loses it, and their former body is released.
    pub fn control(
        &mut self,
        caller: Caller,
        session: SessionId,
        body: EntityId,
    ) -> Result<(), Refusal> {
        self.work.add(200);
        self.require_role(caller.who, "give control of a body")
            .map_err(|why| Refusal::new(RefusalKind::Reach, why))?;
        let entity = self.live(body)?;
        if entity.class() != Class::Body {
            let name = &entity.prototype.name;
            return Err(refusal!(
                Impossible,
                "a player can control only a `character`, not `{name}`"
            ));
        }
        let former = self.participant(session)?.body;
        if former != Some(body.slot) {
            for slot in former.into_iter().chain([body.slot]) {
                self.unbind(slot);
                self.renew_contacts(slot);
            }
            self.bind(session, body.slot);
            self.remove_stand_in(session);
        }
        Ok(())
    }

    /// Takes a body from its player. The entity stays, with its label reset.
    pub fn release(&mut self, caller: Caller, body: EntityId) -> Result<(), Refusal> {
        self.work.add(100);
        self.require_role(caller.who, "release a body")
            .map_err(|why| Refusal::new(RefusalKind::Reach, why))?;
        if self.live(body)?.player.is_some() {
            self.unbind(body.slot);
            self.renew_contacts(body.slot);
        }
        Ok(())
    }

    fn bind(&mut self, session: SessionId, body: Slot) {
        self.players.present.entry(session).and_modify(|participant| participant.body = Some(body));
        self.note_change(body);
        self.entities[body].player = Some(session);
        self.watch_moves(body);
        self.mark_changed(body);
    }

    pub(crate) fn unbind(&mut self, body: Slot) {
        self.cancel_player_tasks(body);
        let entity = &mut self.entities[body];
        let Some(session) = entity.player.take() else { return };
        entity.motion.steering = Vec2::ZERO;
        self.players.present.entry(session).and_modify(|participant| participant.body = None);
        self.reset_label(body);
        self.note_change(body);
        self.watch_moves(body);
        self.mark_changed(body);
    }

    /// Whether later arrivals are given a body. Only the gamemode decides.
    pub fn set_auto_spawn(&mut self, caller: Caller, on: bool) -> Result<(), Refusal> {
        self.require_role(caller.who, "switch auto spawn")
            .map_err(|why| Refusal::new(RefusalKind::Refused, why))?;
        self.players.auto_spawn = on;
        Ok(())
    }

    /// While the gamemode is down auto spawn takes over, beginning with those who are bodiless.
    pub fn set_gamemode_down(&mut self, down: bool) {
        self.players.gamemode_down = down;
        let bodiless = self.players.present.iter().filter(|(_, it)| down && it.body.is_none());
        for session in bodiless.map(|(&session, _)| session).collect::<Vec<_>>() {
            self.give_body(session);
        }
    }

    /// The map's spawn points, or one above the origin if it has none.
    pub fn spawn_points(&self) -> &[SpawnPoint] {
        self.work.add(5 * self.players.spawn_points.len());
        &self.players.spawn_points
    }
}
