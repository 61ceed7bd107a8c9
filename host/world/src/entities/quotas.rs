//! What a spawner pays for its entities from.

use super::{Entities, Entity, Prototype};
use crate::context::Context;
use crate::{EntityId, ModId, Refusal};

/// What a mod's spawns take of its quotas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    pub entities: u32,
    pub colliders: u32,
    pub mobiles: u32,
}

impl Usage {
    /// Counts an entity in, with a `sign` of 1, or out, with −1.
    pub(super) fn add(&mut self, entity: &Entity, sign: i32) {
        let change =
            |count: &mut u32, by: usize| *count = count.wrapping_add_signed(sign * by as i32);
        change(&mut self.entities, 1 + entity.parts.len());
        change(&mut self.colliders, entity.prototype.volume.is_some().into());
        change(&mut self.mobiles, entity.class().is_mobile().into());
    }
}

impl Entities {
    pub fn usage(&self, of: ModId) -> Usage {
        self.usage[of]
    }

    pub fn check_quotas(
        &self,
        cx: &Context,
        owner: ModId,
        prototype: &Prototype,
    ) -> Result<(), Refusal> {
        let (usage, limits) = (self.usage[owner], &cx.limits);
        let quotas = [
            ("entities", true, usage.entities, limits.entities_per_mod),
            ("colliders", prototype.volume.is_some(), usage.colliders, limits.colliders_per_mod),
            ("mobiles", prototype.class.is_mobile(), usage.mobiles, limits.mobiles_per_mod),
        ];
        match quotas.into_iter().find(|&(_, needed, used, limit)| needed && used >= limit) {
            Some((what, .., limit)) => Err(Refusal::quota(&cx.mods[owner].name, what, limit)),
            None => Ok(()),
        }
    }

    /// Refuses if the owner has no room to store this part's state, after `pending` others.
    pub fn check_part_quota(
        &self,
        cx: &Context,
        id: EntityId,
        pending: u32,
    ) -> Result<(), Refusal> {
        let (entity, limit) = (&self.all[id.slot], cx.limits.entities_per_mod);
        match entity.owner {
            Some(owner)
                if entity.state(id.part).is_none()
                    && self.usage[owner].entities + pending >= limit =>
            {
                Err(Refusal::quota(&cx.mods[owner].name, "entities", limit))
            }
            _ => Ok(()),
        }
    }
}
