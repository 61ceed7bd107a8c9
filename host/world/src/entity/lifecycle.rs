//! Spawning and despawning, and the quotas that a spawner pays from.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Access, Entity, Prototype, Slot, Transform};
use crate::physics::Motion;
use crate::refusal::refusal;
use crate::{
    Caller, EntityId, Event, Key, Lifecycle, ModId, Refusal, SpawnPoint, Who, World, values,
};

impl From<SpawnPoint> for Transform {
    fn from(at: SpawnPoint) -> Self {
        Self { translation: at.position, rotation: Quat::from_rotation_y(at.yaw), scale: Vec3::ONE }
    }
}

impl World {
    /// What the operator spawns belongs to its declarer.
    pub fn spawn(
        &mut self,
        caller: Caller,
        archetype: &str,
        at: SpawnPoint,
    ) -> Result<EntityId, Refusal> {
        self.work.add(700);
        let prototype = self.prototype(caller.who, archetype)?.clone();
        values::vector("a spawn position", at.position)?;
        values::finite("a spawn yaw", at.yaw)?;
        if let (Who::Mod(me), Some(declarer)) = (caller.who, prototype.declarer)
            && me != declarer
            && !self.mods[me].info.may_spawn_foreign
        {
            return Err(refusal!(
                Reach,
                "`{}` may not spawn `{}`: the operator forbids it other mods' archetypes; \
                 to allow them, remove its `spawn-foreign = false` from the configuration",
                self.mods[me].info.name,
                prototype.name
            ));
        }
        if let Some(volume) = &prototype.volume {
            self.check_span(&prototype, volume.span())?;
        }
        let owner = caller.who.as_mod().or(prototype.declarer);
        if let Some(owner) = owner {
            self.check_quotas(owner, &prototype)?;
        }
        let key = self.fresh_key();
        let slot = self.insert(prototype, owner, key, at.into());
        self.note_spawn(slot);
        self.announce(slot, Lifecycle::Appeared, Some(caller.who));
        Ok(slot.into())
    }

    /// Removes an entity, or a part and all below it.
    pub fn despawn(&mut self, caller: Caller, id: EntityId) -> Result<(), Refusal> {
        self.reach(caller, id, Access::Despawn)?;
        match id.part {
            Some(part) => self.remove_part(id.slot, part),
            None => {
                self.remove(id.slot, Some(caller.who));
                Ok(())
            }
        }
    }

    pub(crate) fn fresh_key(&mut self) -> Key {
        loop {
            let key = self.keys.uuid();
            if !self.by_key.contains_key(&key) {
                return key;
            }
        }
    }

    pub(crate) fn check_span(&self, prototype: &Prototype, span: f32) -> Result<(), Refusal> {
        let limit = self.limits.shape_span;
        if span > limit && (prototype.contact || prototype.interact) {
            return Err(refusal!(
                BadValue,
                "the collider of `{}` would span {span} m, over the limit of {limit} m; make it \
                 smaller, or ask the operator to raise `shape_span` under [limits]",
                prototype.name
            ));
        }
        Ok(())
    }

    fn check_quotas(&self, owner: ModId, prototype: &Prototype) -> Result<(), Refusal> {
        let (state, limits) = (&self.mods[owner], &self.limits);
        let quotas = [
            ("entities", true, state.usage.entities, limits.entities_per_mod),
            (
                "colliders",
                prototype.volume.is_some(),
                state.usage.colliders,
                limits.colliders_per_mod,
            ),
            ("mobiles", prototype.class.is_mobile(), state.usage.mobiles, limits.mobiles_per_mod),
        ];
        match quotas.into_iter().find(|&(_, needed, used, limit)| needed && used >= limit) {
            Some((what, .., limit)) => Err(Refusal::quota(&state.info.name, what, limit)),
            None => Ok(()),
        }
    }

    /// Adds an entity, with no checks and no event.
    pub(crate) fn insert(
        &mut self,
        prototype: Arc<Prototype>,
        owner: Option<ModId>,
        key: Key,
        transform: Transform,
    ) -> Slot {
        self.spawned += 1;
        let slot = self.entities.insert(Entity {
            key,
            serial: self.spawned,
            owner,
            node: transform.into(),
            parts: BTreeMap::new(),
            ids: BTreeMap::new(),
            volume: prototype.volume.clone(),
            motion: Motion::new(prototype.speed),
            player: None,
            name: None,
            held: false,
            listens: false,
            carries: None,
            carried_by: None,
            changed: false,
            moves_are_watched: false,
            prototype,
        });
        if let Some(owner) = owner {
            self.mods[owner].usage.add(&self.entities[slot], 1);
        }
        self.by_key.insert(key, slot);
        self.teleported(slot);
        slot
    }

    /// Takes an entity out of every system. Events are raised while it can still be described.
    pub(crate) fn remove(&mut self, slot: Slot, by: Option<Who>) {
        self.work.add(600);
        self.leave_fields(slot);
        self.unregister_entity(slot);
        self.remove_queue(slot);
        self.deafen(slot, |_, _| true);
        self.drop_carried(slot);
        if let Some(carrier) = self.entities[slot].carried_by {
            self.drop_carried(carrier);
        }
        self.withdraw_collider(slot);
        self.announce(slot, Lifecycle::Gone, by);
        self.unbind(slot);
        self.forget_name(slot);
        self.note_removal(slot);
        let entity = self.entities.remove(slot).expect("callers pass a live entity");
        self.by_key.swap_remove(&entity.key);
        for ((namer, _), id) in &entity.ids {
            self.mods[*namer].ids.remove(id);
        }
        self.work.add(150 * (entity.ids.len() + entity.parts.len()));
        if let Some(owner) = entity.owner {
            self.mods[owner].usage.add(&entity, -1);
        }
        if let Some(tracking) = &mut self.tracking {
            tracking.removed(slot);
        }
    }

    /// Tells the declarer what happened to one of its instances.
    pub(crate) fn announce(&mut self, slot: Slot, change: Lifecycle, by: Option<Who>) {
        if let Some(to) = self.entities[slot].prototype.declarer {
            self.events.push(Event::Lifecycle { to, subject: self.subject(slot, to), change, by });
        }
    }

    /// Puts an item in a mobile's empty hands, where it has no collider.
    pub(crate) fn hand_to(&mut self, carrier: Slot, item: Slot) {
        self.withdraw_collider(item);
        self.entities[carrier].carries = Some(item);
        self.entities[item].carried_by = Some(carrier);
        self.note_change(carrier);
        self.note_change(item);
        self.moved(carrier);
    }

    /// Lets the item that a mobile carries fall where the mobile stands.
    pub(crate) fn drop_carried(&mut self, carrier: Slot) -> Option<Slot> {
        let item = self.entities[carrier].carries.take()?;
        self.entities[item].carried_by = None;
        self.teleported(item);
        self.mark_changed(carrier);
        self.note_change(carrier);
        self.note_change(item);
        Some(item)
    }
}
