//! The making of one tile, in steps small enough to stop between.

use std::mem::replace;

use glam::{IVec2, Vec2};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::facets::{Facet, triangles_of};
use super::floors::{Columns, Floors, RUN_UP, STEEPEST};
use super::walls::Walls;
use super::{CELL, Gauge, SQUEEZE, TILE_CELLS, Tile, cutting};
use crate::WORLD_EXTENT;
use crate::geometry::grid::overlap;
use crate::model::Slot;
use crate::physics::Space;
use crate::values::on_level;

/// The most triangles that are looked at of the map, and in all. Ground whose triangles are 5 cm
/// across has 180,000.
const MOST_OF_THE_MAP: usize = 262_144;
const MOST_FACETS: usize = 2 * MOST_OF_THE_MAP;

pub(in crate::routes) struct Survey {
    pub at: IVec2,
    gauge: Gauge,
    area: Aabb,
    /// The middle of the first cell.
    origin: Vec2,
    facets: Vec<Facet>,
    stage: Stage,
}

enum Stage {
    /// The solids are those of the moment when it began.
    Gathering {
        of_map: Vec<u32>,
        solids: Vec<(SharedShape, Pose)>,
    },
    Floors {
        columns: Columns,
        done: usize,
    },
    Walls {
        floors: Floors,
        walls: Walls,
        done: usize,
    },
}

impl Survey {
    pub fn begin(
        at: IVec2,
        gauge: Gauge,
        space: &Space<'_>,
        counts: impl Fn(Slot) -> bool,
    ) -> Self {
        let first = at * TILE_CELLS - gauge.margin();
        let low = (first - 1).as_vec2() * CELL;
        let high = (first + width(gauge) as i32 + 1).as_vec2() * CELL;
        let area = Aabb::new(on_level(low, -WORLD_EXTENT), on_level(high, WORLD_EXTENT));
        let meshes = space.physics.map_mesh().into_iter();
        let of_map: Vec<_> = meshes
            .flat_map(|mesh| mesh.bvh().intersect_aabb(&area))
            .take(MOST_OF_THE_MAP)
            .collect();
        space.cx.work.add(1000 + 15 * of_map.len());
        let solids = space.solids_in(&area).into_iter().filter(|&(slot, ..)| counts(slot));
        let solids = solids.map(|(_, shape, pose)| (shape, pose)).collect();
        let (origin, stage) = ((first.as_vec2() + 0.5) * CELL, Stage::Gathering { of_map, solids });
        Self { at, gauge, area, origin, facets: Vec::new(), stage }
    }

    /// Goes on until the tile is made, or the work done reaches `until`.
    pub fn advance(&mut self, space: &Space<'_>, until: u64) -> Option<Tile> {
        while space.cx.work.total() < until {
            if !self.step(space)
                && let Some(tile) = self.next_stage(space)
            {
                return Some(tile);
            }
        }
        None
    }

    /// False if the stage is over.
    #[inline]
    fn step(&mut self, space: &Space<'_>) -> bool {
        let (work, facets) = (&space.cx.work, &mut self.facets);
        work.add(10);
        match &mut self.stage {
            Stage::Gathering { of_map, solids } => {
                let before = facets.len();
                if let Some((index, mesh)) = of_map.pop().zip(space.physics.map_mesh()) {
                    facets.push(Facet::new(*mesh.triangle(index).vertices(), self.origin));
                } else if let Some((shape, pose)) = solids.pop().filter(|_| before < MOST_FACETS) {
                    if let Some(compound) = shape.as_compound() {
                        work.add(40 * compound.shapes().len());
                        solids.extend(
                            compound.shapes().iter().map(|(at, it)| (it.clone(), pose * *at)),
                        );
                    } else if overlap(&shape.compute_aabb(&pose), &self.area) {
                        facets.extend(
                            triangles_of(&*shape, &pose).map(|it| Facet::new(it, self.origin)),
                        );
                    }
                    work.add(200);
                } else {
                    return false;
                }
                work.add(40 * (facets.len() - before));
            }
            Stage::Floors { columns, done } => {
                let Some(facet) = facets.get(*done) else { return false };
                if facet.is_walkable {
                    columns.add(facet, work);
                }
                *done += 1;
            }
            Stage::Walls { floors, walls, done } if *done < facets.len() => {
                walls.add(floors, facets, *done, work);
                *done += 1;
            }
            Stage::Walls { floors, walls, .. } => return walls.pass_on(floors, facets, work),
        }
        true
    }

    fn next_stage(&mut self, space: &Space<'_>) -> Option<Tile> {
        let (work, step_up) = (&space.cx.work, space.cx.limits.step_up + SQUEEZE);
        let spent = Stage::Gathering { of_map: Vec::new(), solids: Vec::new() };
        self.stage = match replace(&mut self.stage, spent) {
            Stage::Gathering { .. } if self.facets.is_empty() => {
                return Some(Tile::bare(self.at, space.physics.has_flat_ground()));
            }
            Stage::Gathering { .. } => {
                let mut columns =
                    Columns::new(width(self.gauge), self.gauge.height() - SQUEEZE, work);
                if space.physics.has_flat_ground() {
                    columns.add_level_ground(work);
                }
                Stage::Floors { columns, done: 0 }
            }
            Stage::Floors { columns, .. } => {
                let floors = columns.into_floors(step_up, work);
                Stage::Walls { floors, walls: Walls::new(self.gauge, step_up), done: 0 }
            }
            Stage::Walls { floors, .. } => {
                return Some(cutting::cut(self.at, &floors, step_up + RUN_UP * STEEPEST, work));
            }
        };
        None
    }
}

fn width(gauge: Gauge) -> usize {
    (TILE_CELLS + 2 * gauge.margin()) as usize
}
