//! The world as a client sees it, and what has changed since it last looked.

use std::sync::Arc;

use glam::Vec3;

use super::{Entities, Entity};
use crate::geometry::grid::{Grid, cube};
use crate::model::Slot;
use crate::work::Work;
use crate::{Archetype, EntityId, Key, Label, ModId, SessionId, Transform};

/// One entity, read with no check of reach.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntityView<'a> {
    pub id: EntityId,
    pub key: Key,
    /// The archetype's full name, or `character`.
    pub name: &'a Arc<str>,
    /// `None` for a `character`.
    pub archetype: Option<&'a Archetype>,
    pub owner: Option<ModId>,
    pub transform: Transform,
    pub yaw: f32,
    /// `None` if it has nothing visible.
    pub color: Option<[f32; 4]>,
    pub label: Option<&'a Label>,
    pub possessor: Option<SessionId>,
    pub carried_by: Option<EntityId>,
    /// A field holds it: draw the sphere and play the hum.
    pub held: bool,
    /// Metres a second, if it walks.
    pub speed: f32,
}

/// A node of an entity's scene that a mod has changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartView {
    /// An index into the scene's nodes.
    pub node: u32,
    /// Relative to the node's parent.
    pub transform: Transform,
    /// Paint over this node and all below it.
    pub color: Option<[f32; 4]>,
    pub label: Option<Label>,
    /// It was despawned, with all below it.
    pub removed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Entities that appeared or whose view changed.
    pub changed: Vec<EntityId>,
    pub removed: Vec<EntityId>,
}

pub(super) struct Tracking {
    changed: Vec<Slot>,
    removed: Vec<EntityId>,
    /// Every entity that has been reported, where it was then.
    places: Grid,
}

impl Tracking {
    #[inline]
    pub fn changed(&mut self, slot: Slot, entity: &mut Entity) {
        if !std::mem::replace(&mut entity.awaits_redraw, true) {
            self.changed.push(slot);
        }
    }

    pub fn removed(&mut self, slot: Slot) {
        if self.places.remove(slot).is_some() {
            self.removed.push(slot.into());
        }
    }
}

impl Entities {
    pub fn view(&self, id: EntityId) -> Option<EntityView<'_>> {
        let entity = self.all.get(id.slot)?;
        Some(EntityView {
            id: id.root(),
            key: entity.key,
            name: &entity.prototype.name,
            archetype: entity.prototype.archetype.as_ref(),
            owner: entity.owner,
            transform: entity.node.transform,
            yaw: entity.yaw(),
            color: entity.color(None),
            label: entity.node.label.as_ref().map(|written| &written.label),
            possessor: entity.player,
            carried_by: entity.carried_by.map(EntityId::from),
            held: entity.held,
            speed: entity.speed,
        })
    }

    pub fn changed_parts(&self, id: EntityId) -> impl Iterator<Item = PartView> {
        let parts = self.all.get(id.slot).into_iter().flat_map(|entity| &entity.parts);
        parts.map(|(&node, state)| PartView {
            node,
            transform: state.transform,
            color: state.color,
            label: state.label.as_ref().map(|written| written.label.clone()),
            removed: state.removed,
        })
    }

    /// What changed since the last call. The first call starts the tracking, and lists everything.
    pub fn take_changes(&mut self) -> Changes {
        let tracking = self.tracking.get_or_insert_with(|| Tracking {
            changed: self.all.keys().collect(),
            removed: Vec::new(),
            places: Grid::columns(32.0),
        });
        let changed = tracking.changed.drain(..).filter_map(|slot| {
            let entity = self.all.get_mut(slot)?;
            entity.awaits_redraw = false;
            tracking.places.put_point(entity.owner, slot, entity.position());
            Some(slot.into())
        });
        Changes { changed: changed.collect(), removed: std::mem::take(&mut tracking.removed) }
    }

    /// The entities within `range` of a point, as of the last [`Self::take_changes`]. Without
    /// tracking it looks at every entity.
    pub fn shown_near(&self, point: Vec3, range: f32) -> Vec<EntityId> {
        let near = |at: Vec3| at.distance_squared(point) <= range * range;
        let Some(tracking) = &self.tracking else {
            return self
                .all
                .keys()
                .filter(|&slot| near(self.all[slot].position()))
                .map(EntityId::from)
                .collect();
        };
        let mut found = Vec::new();
        let unbilled = Work::default();
        tracking.places.overlapping(&cube(point, range), usize::MAX, &unbilled, |entry| {
            found.extend(near(entry.bounds.mins).then_some(EntityId::from(entry.slot)));
        });
        found
    }

    /// Has clients told of an entity again.
    #[inline]
    pub fn redraw(&mut self, slot: Slot) {
        if let Some(tracking) = &mut self.tracking {
            tracking.changed(slot, &mut self.all[slot]);
        }
    }
}
