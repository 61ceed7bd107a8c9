//! Moving entities by decree, one at a time or in bulk.

use glam::{Quat, Vec3};

use super::{Access, Class, Transform};
use crate::refusal::refusal;
use crate::{Caller, EntityId, Refusal, World, values};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl World {
    #[inline]
    pub fn pose(&self, caller: Caller, id: EntityId) -> Result<Pose, Refusal> {
        self.work.add(10);
        let transform = self.reach(caller, id, Access::Read)?.transform(id.part);
        Ok(Pose { position: transform.translation, rotation: transform.rotation })
    }

    /// Teleports an entity, keeping its rotation.
    pub fn place(&mut self, caller: Caller, id: EntityId, position: Vec3) -> Result<(), Refusal> {
        self.set_poses(caller, [(id, position, None)].into_iter())
    }

    /// Gives each entity a position and, unless it is `None`, a rotation: to all, or to none.
    pub fn set_poses(
        &mut self,
        caller: Caller,
        poses: impl Iterator<Item = (EntityId, Vec3, Option<Quat>)> + Clone,
    ) -> Result<(), Refusal> {
        let posed = |old: Transform, translation, rotation: Option<Quat>| Transform {
            translation,
            rotation: rotation.unwrap_or(old.rotation),
            scale: old.scale,
        };
        let mut parts = 0;
        for (id, position, rotation) in poses.clone() {
            self.work.add(25);
            let old = self.reach(caller, id, Access::Write)?.transform(id.part);
            values::vector("a position", position)?;
            rotation.map(values::rotation).transpose()?;
            self.check_move(id, posed(old, position, rotation), parts)?;
            parts += u32::from(id.part.is_some());
        }
        for (id, position, rotation) in poses {
            let old = self.entities[id.slot].transform(id.part);
            self.write_transform(id, posed(old, position, rotation));
        }
        Ok(())
    }

    /// `pending` counts the parts that the same call is about to change.
    #[inline]
    pub(super) fn check_move(
        &self,
        id: EntityId,
        to: Transform,
        pending: u32,
    ) -> Result<(), Refusal> {
        if id.part.is_some() {
            self.check_part_quota(id, pending)?;
            self.check_part_move(id, to)
        } else if self.entities[id.slot].held {
            Err(refusal!(
                Impossible,
                "a field holds that entity; it can be moved once it is let go"
            ))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn write_transform(&mut self, id: EntityId, to: Transform) {
        let entity = &self.entities[id.slot];
        if entity.transform(id.part) == to && entity.class() != Class::Body {
            return;
        }
        let carrier = entity.carried_by;
        self.state_mut(id).transform = to;
        match (id.part, carrier) {
            (Some(_), _) => self.parts_moved(id.slot),
            // Moving an item takes it out of its carrier's hands.
            (None, Some(carrier)) => drop(self.drop_carried(carrier)),
            (None, None) => self.teleported(id.slot),
        }
    }

    /// A mobile's walking speed in metres a second.
    pub fn speed(&self, caller: Caller, id: EntityId) -> Result<f32, Refusal> {
        Ok(self.mobile(caller, id, Access::Read)?.motion.speed)
    }

    pub fn set_speed(&mut self, caller: Caller, id: EntityId, speed: f32) -> Result<(), Refusal> {
        self.mobile(caller, id, Access::Write)?;
        let speed = values::magnitude("a speed", speed)?;
        if std::mem::replace(&mut self.entities[id.slot].motion.speed, speed) != speed {
            self.note_change(id.slot);
        }
        Ok(())
    }

    pub(crate) fn mobile(
        &self,
        caller: Caller,
        id: EntityId,
        access: Access,
    ) -> Result<&super::Entity, Refusal> {
        let entity = self.reach(caller, id, access)?;
        if entity.class().is_mobile() {
            return Ok(entity);
        }
        Err(refusal!(
            Impossible,
            "`{}` is not a mobile; give its archetype `kind = \"creature\"`",
            entity.prototype.name
        ))
    }
}
