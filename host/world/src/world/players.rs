//! Participants, their bodies and their controls.

use glam::{Vec2, Vec3};

use super::World;
use crate::entities::Class;
use crate::model::Slot;
use crate::players::Aim;
use crate::refusal::refusal;
use crate::{
    Caller, EntityId, Identity, Player, Refusal, RefusalKind, SessionId, SpawnPoint, UseMiss,
    values,
};

impl World {
    /// Admits a participant, whose name no one present may have, and, under auto spawn, gives them a body.
    pub fn join(&mut self, name: &str, identity: Identity) -> Player {
        let session = self.players.admit(&self.cx, name, identity);
        if self.players.spawns_bodies() {
            self.give_body(session);
        }
        self.players.get(session).expect("they were just admitted").clone()
    }

    /// Removes a participant and their body, and returns who they last were.
    pub fn leave(&mut self, session: SessionId) -> Option<Player> {
        self.players.remember_place(&self.cx, &self.entities, session);
        self.verbs.forget_player(session);
        if let Some(body) = self.players.body(session).ok()? {
            self.remove(body, None);
        }
        self.remove_stand_in(session);
        self.players.remove(session)
    }

    fn give_body(&mut self, session: SessionId) {
        let drawn = self.players.random_spawn_point();
        let remembered = self.remembered_place(session).filter(|_| self.cx.settings.has_save);
        let (at, key) = (remembered.unwrap_or(drawn), self.entities.fresh_key());
        self.remove_stand_in(session);
        let character = self.prototypes.character();
        let body = self.physics_mut().insert(character, None, key, at.into());
        self.players.bind_spawned(&mut self.entities, session, body);
    }

    /// No mod could remove it, since it has no owner.
    fn remove_stand_in(&mut self, session: SessionId) {
        let stand_in = self.players.take_stand_in(session);
        let is_vacant = |&it: &Slot| self.entities.get(it).is_some_and(|it| it.player.is_none());
        if let Some(body) = stand_in.filter(is_vacant) {
            self.remove(body, None);
        }
    }

    /// The participant who has this name, in any letter case.
    pub fn session_named(&self, name: &str) -> Option<SessionId> {
        self.players.named(name)
    }

    /// Whether this session began and has ended.
    pub fn has_left(&self, session: SessionId) -> bool {
        self.players.has_left(session)
    }

    pub fn player(&self, session: SessionId) -> Option<&Player> {
        self.players.get(session)
    }

    /// Everyone present, bots too, in order of arrival.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &Player> {
        let players = self.players.iter();
        self.cx.work.add(5 * players.len());
        players
    }

    #[inline]
    pub fn body_of(&self, session: SessionId) -> Result<EntityId, Refusal> {
        self.players.require_body(&self.cx, session).map(EntityId::from)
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
        self.cx.work.add(200);
        self.cx
            .require_role(caller.who, "give control of a body")
            .map_err(|why| Refusal::new(RefusalKind::Reach, why))?;
        let entity = self.entities.live(&self.cx, body)?;
        if entity.class() != Class::Body {
            let name = &entity.prototype.name;
            return Err(refusal!(
                Impossible,
                "a player can control only a `character`, not `{name}`"
            ));
        }
        let former = self.players.body(session)?;
        if former != Some(body.slot) {
            for slot in former.into_iter().chain([body.slot]) {
                self.unbind(slot);
                self.physics_mut().renew_contacts(slot);
            }
            self.players.bind(&mut self.entities, session, body.slot);
            self.remove_stand_in(session);
        }
        Ok(())
    }

    /// Takes a body from its player. The entity stays, with its label reset.
    pub fn release(&mut self, caller: Caller, body: EntityId) -> Result<(), Refusal> {
        self.cx.work.add(100);
        self.cx
            .require_role(caller.who, "release a body")
            .map_err(|why| Refusal::new(RefusalKind::Reach, why))?;
        if self.entities.live(&self.cx, body)?.player.is_some() {
            self.unbind(body.slot);
            self.physics_mut().renew_contacts(body.slot);
        }
        Ok(())
    }

    /// Takes a body from its player, if it has one, and stops what they had it doing.
    pub(super) fn unbind(&mut self, body: Slot) {
        self.actions_mut().cancel_player_tasks(body);
        self.physics_mut().steer(body, Vec2::ZERO);
        self.players.unbind(&mut self.entities, body);
    }

    /// Whether later arrivals are given a body. Only the gamemode decides.
    pub fn set_auto_spawn(&mut self, caller: Caller, on: bool) -> Result<(), Refusal> {
        self.cx
            .require_role(caller.who, "switch auto spawn")
            .map_err(|why| Refusal::new(RefusalKind::Refused, why))?;
        self.players.set_auto_spawn(on);
        Ok(())
    }

    /// While the gamemode is down auto spawn takes over, beginning with those who are bodiless.
    pub fn set_gamemode_down(&mut self, down: bool) {
        self.players.set_gamemode_down(down);
        if down {
            self.players.bodiless().into_iter().for_each(|session| self.give_body(session));
        }
    }

    /// The map's spawn points, or one above the origin if it has none.
    pub fn spawn_points(&self) -> &[SpawnPoint] {
        self.cx.work.add(5 * self.players.spawn_points().len());
        self.players.spawn_points()
    }

    /// Walks a player's body along `(x, z)` until told otherwise. A direction shorter than 1 is
    /// slower, a longer one is no faster, and zero stops. Steering overrides any other walking.
    pub fn steer(&mut self, session: SessionId, direction: Vec2) -> Result<(), Refusal> {
        let body = self.body_of(session)?.slot;
        let direction = values::ground_point("a direction", direction)?;
        self.physics_mut().steer(body, direction);
        if direction != Vec2::ZERO {
            self.actions_mut().cancel_walk(body);
        }
        self.physics_mut().wake(body);
        Ok(())
    }

    /// Presses the use key, aiming from the body's centre at a point.
    pub fn use_at(&mut self, session: SessionId, point: Vec3) -> Result<EntityId, UseMiss> {
        let body = self.body_of(session).map_err(|_| UseMiss::NoBody)?;
        let origin = self.entities[body.slot].position();
        self.use_ray(session, origin, point - origin)
    }

    /// Presses the use key along an aim ray. A hit raises [`crate::Event::Interact`].
    pub fn use_ray(
        &mut self,
        session: SessionId,
        origin: Vec3,
        direction: Vec3,
    ) -> Result<EntityId, UseMiss> {
        let player = self.players.pace_use(&self.cx, &self.entities, session)?;
        let body = self.body_of(session).map_err(|_| UseMiss::NoBody)?.slot;
        let aim = Aim::take(&self.cx, &self.entities, &self.physics, body, origin, direction)?;
        aim.press(&mut self.cx, &self.entities, player, false);
        Ok(aim.target.into())
    }
}
