//! Boxes known to hold no prop, so that a walker in the open need not search for any.
//!
//! In a large world each search misses the processor's cache several times. This check reads only
//! the walker and one small table.
//!
//! Invariant: a clearance stops holding as soon as any prop is put near it.

use glam::{IVec2, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::Physics;
use super::grid::overlap;
use crate::values::flat;
use crate::work::Work;

/// How far around a walker a clearance reaches at most.
const REACH: Vec3 = Vec3::new(2.0, 0.1, 2.0);
/// With more props than this nearby, a clearance would not last long enough to pay for itself.
const MOST_PROPS: usize = 32;
const REGION_METRES: f32 = 16.0;
/// Regions this many apart share a count, which costs only a needless search.
const REGIONS: i32 = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Clearance {
    area: Aabb,
    arrivals: u64,
}

/// How often a prop has been put in each region of the ground.
pub(super) struct Arrivals {
    by_region: Vec<u64>,
    /// Of props too large for a region.
    anywhere: u64,
}

/// The regions under an area's four corners, if it lies in no others.
#[inline]
fn regions(area: &Aabb) -> Option<[usize; 4]> {
    // The shift makes the coordinates positive, where truncating is rounding down.
    let region = |corner: Vec3| (flat(corner) / REGION_METRES + 16_384.0).as_ivec2();
    let (low, high) = (region(area.mins), region(area.maxs));
    let index = |x: i32, z: i32| (x.rem_euclid(REGIONS) * REGIONS + z.rem_euclid(REGIONS)) as usize;
    high.cmple(low.saturating_add(IVec2::ONE)).all().then(|| {
        [index(low.x, low.y), index(low.x, high.y), index(high.x, low.y), index(high.x, high.y)]
    })
}

impl Arrivals {
    pub fn new() -> Self {
        Self { by_region: vec![0; (REGIONS * REGIONS) as usize], anywhere: 0 }
    }

    pub fn count(&mut self, prop: &Aabb) {
        match regions(prop) {
            Some(regions) => regions.into_iter().for_each(|region| self.by_region[region] += 1),
            None => self.anywhere += 1,
        }
    }

    #[inline]
    fn near(&self, area: &Aabb) -> Option<u64> {
        Some(
            self.anywhere + regions(area)?.map(|region| self.by_region[region]).iter().sum::<u64>(),
        )
    }
}

impl Physics {
    /// Whether `clearance` shows that no prop overlaps `area`.
    #[inline]
    pub(super) fn is_clear(&self, clearance: Option<Clearance>, area: &Aabb) -> bool {
        clearance.is_some_and(|it| {
            it.area.contains(area) && self.arrivals.near(&it.area) == Some(it.arrivals)
        })
    }

    /// `None` if a prop overlaps `area`, or many are near it.
    pub(super) fn clearance_around(&self, area: &Aabb, work: &Work) -> Option<Clearance> {
        let widest = Aabb::new(area.mins - REACH, area.maxs + REACH);
        regions(&widest)?;
        let (mut clear, mut seen) = (Some(widest), 0);
        self.props.buckets(&widest, work, |bucket| {
            seen += bucket.entries.len();
            clear = clear.filter(|_| seen <= MOST_PROPS).and_then(|clear| {
                work.add(5 * bucket.entries.len());
                bucket.entries.iter().try_fold(clear, |clear, it| without(clear, &it.bounds, area))
            });
        });
        Some(Clearance { area: clear?, arrivals: self.arrivals.near(&clear?)? })
    }
}

/// `clear` with one side moved in past `prop`: the side on which the prop is farthest from `keep`.
fn without(mut clear: Aabb, prop: &Aabb, keep: &Aabb) -> Option<Aabb> {
    if overlap(&clear, prop) {
        let (above, below) = (prop.mins - keep.maxs, keep.mins - prop.maxs);
        let axis = above.max(below).max_position();
        if above[axis] > 0.0 {
            clear.maxs[axis] = prop.mins[axis].next_down();
        } else if below[axis] > 0.0 {
            clear.mins[axis] = prop.maxs[axis].next_up();
        } else {
            return None;
        }
    }
    Some(clear)
}
