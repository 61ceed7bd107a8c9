//! Participants: who is here, and which body each one possesses.

mod personas;
mod use_key;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use self::personas::{Persona, Roster};
pub(crate) use self::use_key::Aim;
use crate::catalog::ABOVE_ORIGIN;
use crate::context::Context;
use crate::entities::{Entities, Entity};
use crate::model::Slot;
use crate::random::named_uuid;
use crate::refusal::refusal;
use crate::values::promise;
use crate::{Map, Party, Player, Random, Refusal, SessionId, SpawnPoint, UnstuckError, name_key};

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

struct Participant {
    player: Player,
    body: Option<Slot>,
    /// A body that they were given only because the gamemode was down.
    stand_in: Option<Slot>,
    /// The personas of someone who has no account to keep them in.
    roster: Roster,
    last_use: Option<u64>,
    /// The first tick on which they may use `unstuck`.
    next_unstuck: u64,
    teleports: u32,
}

pub(crate) struct Players {
    present: BTreeMap<SessionId, Participant>,
    /// What a possessed body is called.
    body_name: Arc<str>,
    /// In lower case, so that no one can pose as another by a capital. Its order is never used.
    by_name: HashMap<String, SessionId>,
    joined: u64,
    rosters: BTreeMap<Uuid, Roster>,
    spawn_points: Vec<SpawnPoint>,
    auto_spawn: bool,
    gamemode_down: bool,
    random: Random,
}

fn absent(session: SessionId) -> Refusal {
    refusal!(Gone, "no participant has the session id {}; they may have left", session.0)
}

impl Players {
    pub fn new(cx: &Context, map: Option<&Map>) -> Self {
        Self {
            present: BTreeMap::new(),
            body_name: "player".into(),
            by_name: HashMap::new(),
            joined: 0,
            rosters: BTreeMap::new(),
            spawn_points: map.map_or(ABOVE_ORIGIN, Map::arrival_points).to_vec(),
            auto_spawn: true,
            gamemode_down: false,
            random: Random::new(&cx.settings, "players"),
        }
    }

    /// Admits a participant, as yet without a body.
    pub fn admit(&mut self, cx: &Context, name: &str, identity: Identity) -> SessionId {
        self.joined += 1;
        let session = SessionId(self.joined);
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
            next_unstuck: 0,
            teleports: 0,
        };
        self.present.insert(session, participant);
        self.by_name.insert(name_key(name), session);
        if !is_bot {
            self.wear_usual_persona(cx, session);
        }
        session
    }

    /// Removes a participant who has no body, and returns who they last were.
    pub fn remove(&mut self, session: SessionId) -> Option<Player> {
        let player = self.present.remove(&session)?.player;
        self.by_name.remove(&name_key(&player.name));
        Some(player)
    }

    fn participant(&self, session: SessionId) -> Result<&Participant, Refusal> {
        self.present.get(&session).ok_or_else(|| absent(session))
    }

    pub fn get(&self, session: SessionId) -> Option<&Player> {
        self.present.get(&session).map(|participant| &participant.player)
    }

    /// Refuses someone who is not present.
    pub fn require(&self, session: SessionId) -> Result<&Player, Refusal> {
        Ok(&self.participant(session)?.player)
    }

    /// In order of arrival.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.present.values().map(|participant| &participant.player)
    }

    pub fn named(&self, name: &str) -> Option<SessionId> {
        self.by_name.get(&name_key(name)).copied()
    }

    pub fn has_left(&self, session: SessionId) -> bool {
        (1..=self.joined).contains(&session.0) && self.get(session).is_none()
    }

    /// Their body, if they have one. Refuses someone who is not present.
    pub fn body(&self, session: SessionId) -> Result<Option<Slot>, Refusal> {
        Ok(self.participant(session)?.body)
    }

    /// As [`Self::body`], but refuses someone who has none.
    #[inline]
    pub fn require_body(&self, cx: &Context, session: SessionId) -> Result<Slot, Refusal> {
        cx.work.add(30);
        self.body(session)?.ok_or_else(|| {
            refusal!(
                Impossible,
                "participant {} has no body; the gamemode gives one with `control`",
                session.0
            )
        })
    }

    /// Gives a body that no one has to a participant who has none.
    pub fn bind(&mut self, entities: &mut Entities, session: SessionId, body: Slot) {
        self.present.entry(session).and_modify(|participant| participant.body = Some(body));
        entities.set_player(body, Some(session));
    }

    pub fn unbind(&mut self, entities: &mut Entities, body: Slot) {
        if let Some(session) = entities[body].player {
            self.present.entry(session).and_modify(|participant| participant.body = None);
            entities.set_player(body, None);
        }
    }

    /// As [`Self::bind`], for a body that the host made for them.
    pub fn bind_spawned(&mut self, entities: &mut Entities, session: SessionId, body: Slot) {
        self.bind(entities, session, body);
        if !self.auto_spawn {
            self.present.entry(session).and_modify(|it| it.stand_in = Some(body));
        }
    }

    /// The body that they were given only because the gamemode was down. It is given once.
    pub fn take_stand_in(&mut self, session: SessionId) -> Option<Slot> {
        self.present.get_mut(&session)?.stand_in.take()
    }

    pub fn bodiless(&self) -> Vec<SessionId> {
        self.present
            .iter()
            .filter(|(_, it)| it.body.is_none())
            .map(|(&session, _)| session)
            .collect()
    }

    /// Whether the host gives arrivals a body.
    pub fn spawns_bodies(&self) -> bool {
        self.auto_spawn || self.gamemode_down
    }

    pub fn set_auto_spawn(&mut self, on: bool) {
        self.auto_spawn = on;
    }

    pub fn set_gamemode_down(&mut self, down: bool) {
        self.gamemode_down = down;
    }

    pub fn spawn_points(&self) -> &[SpawnPoint] {
        &self.spawn_points
    }

    pub fn random_spawn_point(&mut self) -> SpawnPoint {
        let drawn = self.random.next_u64() % self.spawn_points.len() as u64;
        self.spawn_points[drawn as usize]
    }

    /// Starts their cooldown for `unstuck`, unless the last one is still running.
    pub fn pace_unstuck(&mut self, cx: &Context, session: SessionId) -> Result<(), UnstuckError> {
        let next = &mut self.present.get_mut(&session).ok_or(UnstuckError::NoBody)?.next_unstuck;
        if cx.tick < *next {
            let seconds = (*next - cx.tick).div_ceil(cx.settings.tick_rate.into()) as u32;
            return Err(UnstuckError::TooSoon { seconds });
        }
        *next = cx.tick + cx.ticks_in(cx.limits.unstuck_cooldown_ms);
        Ok(())
    }

    /// The entity that the operator gave this name, or else the body of the player who has it.
    pub fn entity_named(&self, entities: &Entities, name: &str) -> Option<Slot> {
        entities.named(name).or_else(|| self.present.get(&self.named(name)?)?.body)
    }

    /// Its player's name, the operator's name for it, or its archetype's bare name.
    pub fn common_name<'a>(&'a self, entity: &'a Entity) -> &'a Arc<str> {
        let player = entity.player.and_then(|session| self.get(session));
        player
            .map(|player| &player.name)
            .or(entity.name.as_ref())
            .unwrap_or(&entity.prototype.bare_name)
    }

    /// What others call an entity: its archetype's full name, or `player`.
    pub fn public_name<'a>(&'a self, entity: &'a Entity) -> &'a Arc<str> {
        if entity.player.is_some() { &self.body_name } else { &entity.prototype.name }
    }

    pub fn teleports(&self, session: SessionId) -> u32 {
        self.present.get(&session).map_or(0, |it| it.teleports)
    }

    pub fn count_teleport(&mut self, session: SessionId) {
        self.present.entry(session).and_modify(|it| it.teleports = it.teleports.wrapping_add(1));
    }

    pub fn involved(&self, entity: &Entity) -> crate::Involved {
        let Party { key, name, session } = self.party(entity);
        let account = session.and_then(|session| self.get(session)?.user);
        crate::Involved { name, entity: Some((key, entity.position())), session, account }
    }

    pub fn party(&self, entity: &Entity) -> Party {
        Party { key: entity.key, name: self.common_name(entity).clone(), session: entity.player }
    }

    pub fn check_invariants(&self, entities: &Entities) -> Result<(), &'static str> {
        for (&session, participant) in &self.present {
            let is_theirs = |body| entities.get(body).is_some_and(|it| it.player == Some(session));
            promise(
                participant.body.is_none_or(is_theirs),
                "a player's body is possessed by them",
            )?;
        }
        let is_bound = |(slot, entity): (Slot, &Entity)| {
            entity.player.is_none_or(|it| self.body(it) == Ok(Some(slot)))
        };
        promise(entities.iter().all(is_bound), "a possessed body is its player's")
    }
}
