//! What people call entities, in any letter case.

use std::sync::Arc;

use super::{Entity, Slot};
use crate::refusal::refusal;
use crate::{EntityId, Key, ModId, Refusal, World, name_key, values};

impl World {
    /// Gives an entity the operator's name for it, which no other entity may have.
    pub fn name_entity(&mut self, id: EntityId, name: &str) -> Result<(), Refusal> {
        self.live(id)?;
        values::text("a name", name, self.limits.text_bytes)?;
        if self.entity_named(name).is_some_and(|holder| holder.slot != id.slot) {
            return Err(refusal!(
                Impossible,
                "something else is called `{name}`; choose another name"
            ));
        }
        self.forget_name(id.slot);
        self.names.insert(name_key(name), id.slot);
        self.entities[id.slot].name = Some(name.into());
        self.note_change(id.slot);
        Ok(())
    }

    pub(super) fn forget_name(&mut self, slot: Slot) {
        if let Some(name) = self.entities[slot].name.take() {
            self.names.remove(&name_key(&name));
        }
    }

    /// The entity that the operator gave this name, or else the body of the player who has it.
    pub fn entity_named(&self, name: &str) -> Option<EntityId> {
        let named = self.names.get(&name_key(name)).copied();
        let body = || self.players.present.get(&self.session_named(name)?)?.body;
        named.or_else(body).map(EntityId::from)
    }

    /// Its player's name, the operator's name for it, or its archetype's bare name.
    pub(crate) fn common_name<'a>(&'a self, entity: &'a Entity) -> &'a Arc<str> {
        let player = entity.player.and_then(|session| self.player(session));
        player
            .map(|player| &player.name)
            .or(entity.name.as_ref())
            .unwrap_or(&entity.prototype.bare_name)
    }

    /// The key and bare archetype name of every instance of a mod's archetypes, oldest first.
    pub fn instances(&self, declarer: ModId) -> Vec<(Key, Arc<str>)> {
        let declared = self.entities.values().filter(|it| it.prototype.declarer == Some(declarer));
        let mut found: Vec<&Entity> = declared.collect();
        self.work.add(12 * self.entities.len() + 100 * found.len());
        found.sort_unstable_by_key(|entity| entity.serial);
        found.into_iter().map(|entity| (entity.key, entity.prototype.bare_name.clone())).collect()
    }
}
