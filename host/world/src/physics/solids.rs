//! The solids as a whole, for the making of routes: which are in a place, and which have moved.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::{SharedShape, TriMesh};

use super::{Physics, Space};
use crate::geometry::Terrain;
use crate::model::Slot;

impl Physics {
    pub fn has_flat_ground(&self) -> bool {
        matches!(self.terrain, Terrain::Flat)
    }

    pub fn map_mesh(&self) -> Option<&TriMesh> {
        let Terrain::Mesh(mesh, _) = &self.terrain else { return None };
        Some(mesh)
    }

    /// Where solids have come, gone or moved since the last call. None is noted before the first.
    pub fn take_changed_solids(&mut self) -> Vec<(Slot, Aabb)> {
        self.changed_solids.replace(Vec::new()).unwrap_or_default()
    }

    #[inline]
    pub(super) fn note_changed_solid(&mut self, slot: Slot, bounds: Aabb) {
        if let Some(changed) = &mut self.changed_solids {
            changed.push((slot, bounds));
        }
    }
}

impl Space<'_> {
    /// The solid things that reach into `area`. Each shape is convex, or a compound of such.
    pub fn solids_in(&self, area: &Aabb) -> Vec<(Slot, SharedShape, Pose)> {
        let mut solids = Vec::new();
        self.physics.props.overlapping(area, super::grid::SEARCH_CAP, &self.cx.work, |entry| {
            if let Some(solid) = self.entities[entry.slot].placed().filter(|_| entry.obstructs) {
                solids.push((entry.slot, solid.volume.shape.clone(), solid.pose));
            }
        });
        self.cx.work.add(40 * solids.len());
        solids
    }
}
