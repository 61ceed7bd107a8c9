//! Making, finding, naming, showing and removing entities.

use std::sync::Arc;

use super::World;
use crate::entities::Access;
use crate::model::Slot;
use crate::refusal::refusal;
use crate::{
    Archetype, Caller, Changes, EntityId, EntityView, Key, Lifecycle, ModId, PartView, Refusal,
    SpawnPoint, Usage, Vec3, Who, values,
};

impl World {
    /// Makes an archetype spawnable. If it replaces one, existing instances keep the old form.
    pub fn add_archetype(&mut self, archetype: Archetype) {
        self.prototypes.add(&self.cx, archetype);
    }

    /// What the operator spawns belongs to its declarer.
    pub fn spawn(
        &mut self,
        caller: Caller,
        archetype: &str,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        self.cx.work.add(700);
        let prototype = self.prototypes.find(&self.cx, caller.who, archetype)?.clone();
        values::vector("a spawn position", at.position)?;
        values::finite("a spawn yaw", at.yaw)?;
        if let (Who::Mod(me), Some(declarer)) = (caller.who, prototype.declarer)
            && me != declarer
            && !self.cx.mods[me].may_spawn_foreign
        {
            return Err(refusal!(
                Reach,
                "`{}` may not spawn `{}`: the operator forbids it other mods' archetypes; \
                 to allow them, remove its `spawn-foreign = false` from the configuration",
                self.cx.mods[me].name,
                prototype.name
            ));
        }
        if let Some(volume) = &prototype.volume {
            prototype.check_span(&self.cx, volume.span())?;
        }
        let owner = caller.who.as_mod().or(prototype.declarer);
        if let Some(owner) = owner {
            self.entities.check_quotas(&self.cx, owner, &prototype)?;
        }
        let key = self.entities.fresh_key();
        let slot = self.physics_mut().insert(prototype, owner, key, at.into());
        self.entities.note_spawn(slot);
        self.entities.announce(&mut self.cx, slot, Lifecycle::Appeared, Some(caller.who));
        Ok(slot.into())
    }

    /// Removes an entity, or a part and all below it.
    pub fn despawn(&mut self, caller: Caller, id: EntityId) -> Result<(), Refusal> {
        self.entities.reach(&self.cx, caller, id, Access::Despawn)?;
        match id.part {
            Some(part) => {
                self.entities.remove_part(&self.cx, id.slot, part)?;
                self.physics_mut().parts_moved(id.slot);
            }
            None => self.remove(id.slot, Some(caller.who)),
        }
        Ok(())
    }

    /// Takes an entity out of every system. Events are raised while it can still be described.
    pub(super) fn remove(&mut self, slot: Slot, by: Option<Who>) {
        self.cx.work.add(600);
        self.cards_mut().forget_entity(slot);
        self.units.forget_entity(slot);
        self.actions_mut().forget_entity(slot);
        self.chat.stop_listeners(&mut self.entities, slot, |_, _| true);
        self.physics_mut().detach(slot);
        self.entities.announce(&mut self.cx, slot, Lifecycle::Gone, by);
        self.unbind(slot);
        self.physics_mut().remove(slot);
    }

    pub fn usage(&self, of: ModId) -> Usage {
        self.entities.usage(of)
    }

    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    pub fn entities(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.entities.iter().map(|(slot, _)| slot.into())
    }

    pub fn is_alive(&self, id: EntityId) -> bool {
        self.entities.live(&self.cx, id).is_ok()
    }

    /// A part has a key of its own.
    pub fn key_of(&self, id: EntityId) -> Result<Key, Refusal> {
        Ok(self.entities.live(&self.cx, id)?.key_of(id.part))
    }

    pub fn by_key(&self, key: Key) -> Option<EntityId> {
        self.entities.by_any_key(key).filter(|&id| self.is_alive(id))
    }

    /// As [`EntityId::token`], but a part has a token of its own.
    pub fn token_of(&mut self, id: EntityId) -> u64 {
        self.entities.token_of(id)
    }

    /// The reverse of [`World::token_of`]. Any other number gives an id that is not alive.
    #[inline]
    pub fn by_token(&self, token: u64) -> EntityId {
        self.entities.by_token(token)
    }

    /// The archetype's full name, or `character`.
    pub fn archetype_of(&self, id: EntityId) -> Result<&Arc<str>, Refusal> {
        Ok(&self.entities.live(&self.cx, id)?.prototype.name)
    }

    /// The key and bare archetype name of every instance of a mod's archetypes, oldest first.
    pub fn instances(&self, declarer: ModId) -> Vec<(Key, Arc<str>)> {
        self.entities.instances(&self.cx, declarer)
    }

    /// Follows `/`-separated node names down from an entity or part. `""` is `from` itself.
    pub fn part(&self, from: EntityId, path: &str) -> Result<EntityId, Refusal> {
        self.entities.part(&self.cx, from, path)
    }

    /// Replaces the id that the caller gave this entity before.
    pub fn set_id(&mut self, caller: Caller, entity: EntityId, id: &str) -> Result<(), Refusal> {
        self.entities.set_id(&self.cx, caller, entity, id)
    }

    pub fn by_id(&self, caller: Caller, id: &str) -> Option<EntityId> {
        self.entities.by_id(&self.cx, caller, id)
    }

    /// The id that the caller gave an entity.
    pub fn id_of(&self, caller: Caller, entity: EntityId) -> Option<&Arc<str>> {
        self.entities.id_of(caller, entity)
    }

    /// The caller's entities whose id is `pattern` or lies under it, sorted by id.
    pub fn find(&mut self, caller: Caller, pattern: &str) -> Vec<EntityId> {
        self.entities.find(&mut self.cx, caller, pattern)
    }

    /// Gives an entity the operator's name for it, which no other entity may have.
    pub fn name_entity(&mut self, id: EntityId, name: &str) -> Result<(), Refusal> {
        self.entities.live(&self.cx, id)?;
        values::text("a name", name, self.cx.limits.text_bytes)?;
        if self.entity_named(name).is_some_and(|holder| holder.slot != id.slot) {
            return Err(refusal!(
                Impossible,
                "something else is called `{name}`; choose another name"
            ));
        }
        self.entities.set_name(id.slot, name);
        Ok(())
    }

    /// The entity that the operator gave this name, or else the body of the player who has it.
    pub fn entity_named(&self, name: &str) -> Option<EntityId> {
        self.players.entity_named(&self.entities, name).map(EntityId::from)
    }

    pub fn view(&self, id: EntityId) -> Option<EntityView<'_>> {
        self.entities.view(id)
    }

    /// The nodes of an entity's scene that mods have moved, painted, labelled or removed.
    pub fn changed_parts(&self, id: EntityId) -> impl Iterator<Item = PartView> {
        self.entities.changed_parts(id)
    }

    /// What changed since the last call. The first call starts the tracking, and lists everything.
    pub fn take_changes(&mut self) -> Changes {
        self.entities.take_changes()
    }

    /// The entities within `range` of a point, as of the last [`World::take_changes`]. Without
    /// tracking it looks at every entity.
    pub fn entities_near(&self, point: Vec3, range: f32) -> Vec<EntityId> {
        self.entities.shown_near(point, range)
    }
}
