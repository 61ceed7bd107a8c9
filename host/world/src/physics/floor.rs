//! The height below which a thing has fallen off the map.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;

use super::Physics;
use crate::geometry::Terrain;
use crate::work::Work;
use crate::{Map, WORLD_EXTENT};

/// How far the floor is under the map's lowest point, unless the map names one.
const DEPTH: f32 = 50.0;
/// A solid this far to the side may still be landed on.
const WITHIN_REACH: f32 = 16.0;

pub(super) struct Floor {
    height: f32,
    /// The map named it, so it holds even where mods have built below it.
    is_named: bool,
}

impl Floor {
    pub fn under(terrain: &Terrain, map: Option<&Map>) -> Self {
        let lowest = match terrain {
            Terrain::Mesh(mesh, _) => mesh.local_aabb().mins.y,
            Terrain::Flat | Terrain::Void => 0.0,
        };
        let spawn_points = map.iter().flat_map(|map| &map.spawn_points);
        let lowest = spawn_points.fold(lowest, |lowest, point| lowest.min(point.position.y));
        Self { height: (lowest - DEPTH).max(-WORLD_EXTENT), is_named: false }
    }
}

impl Physics {
    pub fn set_floor(&mut self, height: f32) {
        self.floor = Floor { height: height.max(-WORLD_EXTENT), is_named: true };
    }

    #[inline]
    pub(super) fn has_fallen_off(&self, at: Vec3, is_falling: bool, work: &Work) -> bool {
        at.y <= self.floor.height
            && (self.floor.is_named
                || at.y <= -WORLD_EXTENT
                || (is_falling && !self.has_solid_below(at, work)))
    }

    fn has_solid_below(&self, at: Vec3, work: &Work) -> bool {
        let area =
            Aabb::new((at - WITHIN_REACH).with_y(-WORLD_EXTENT), (at + WITHIN_REACH).with_y(at.y));
        let mut found = false;
        self.nearby(&self.props, &area, work, super::piles::Wanted::Obstructing, |_| found = true);
        found
    }
}
