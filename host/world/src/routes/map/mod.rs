//! Where walkers of each size can go, in square tiles that are surveyed when a search first needs them.
//!
//! The ground is sampled in cells. Each cell may have several floors, one over another. Those with
//! room for the walker are joined into rectangles, called patches, with openings between them.
//!
//! Invariant: a tile never changes and does not name its neighbours' patches, so one can be surveyed
//! afresh while the rest stay.

mod cutting;
mod facets;
mod floors;
mod survey;
mod tile;
mod walls;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::fast::RandomState;
use glam::{DVec2, IVec2, Vec2};
use indexmap::IndexMap;
use parry3d::bounding_volume::Aabb;

pub(super) use self::survey::Survey;
pub(super) use self::tile::{Corner, Opening, Patch, Side, Tile};
use crate::values::flat;
use crate::work::Work;
use crate::{NoRoute, WalkerSize};

/// The width of a cell in metres. A gap this much wider than a walker is found.
pub(super) const CELL: f32 = 0.2;
pub(super) const TILE_CELLS: i32 = 64;
/// Past this, the half of the tiles that was used longest ago is forgotten.
const MOST_BYTES: usize = 64 << 20;
/// A gap this little too small is taken, and a step this little too high, as the walker's body would.
const SQUEEZE: f32 = 0.005;
const RADII: (f32, f32) = (0.15, 4.0);

pub(super) fn in_cells(point: Vec2) -> DVec2 {
    point.as_dvec2() * f64::from(CELL.recip())
}

pub(super) fn in_metres(point: DVec2) -> Vec2 {
    (point / f64::from(CELL.recip())).as_vec2()
}

pub(super) fn tile_at(point: DVec2) -> IVec2 {
    (point / f64::from(TILE_CELLS)).floor().as_ivec2()
}

/// A walker's size, rounded up so that those of nearly one size share their tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gauge {
    twentieths_in_radius: u16,
    tenths_in_height: u16,
}

impl Gauge {
    pub fn of(size: WalkerSize) -> Result<Self, NoRoute> {
        let steps = |metres: f32, per_metre: f32| (metres * per_metre - 0.01).ceil() as u16;
        let gauge = Self {
            twentieths_in_radius: steps(size.radius.max(RADII.0), 20.0),
            tenths_in_height: steps(size.height, 10.0).max(1),
        };
        if gauge.radius() > RADII.1 { Err(NoRoute::TooWide) } else { Ok(gauge) }
    }

    pub fn radius(self) -> f32 {
        f32::from(self.twentieths_in_radius) / 20.0
    }

    pub fn height(self) -> f32 {
        f32::from(self.tenths_in_height) / 10.0
    }

    /// The cells that are surveyed round a tile, so that it knows which of its neighbours' are free.
    fn margin(self) -> i32 {
        (self.radius() / CELL).ceil() as i32 + 2
    }
}

/// Tells a route that a tile which it crosses is no longer as it was surveyed.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch(Arc<AtomicBool>);

impl Watch {
    pub fn has_changed(&self) -> bool {
        self.0.load(Relaxed)
    }
}

struct Entry {
    /// Absent while it is being surveyed.
    tile: Option<Arc<Tile>>,
    watch: Watch,
    used_at: u64,
}

impl Entry {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.tile.as_ref().map_or(0, |tile| tile.bytes())
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.watch.0.store(true, Relaxed);
    }
}

#[derive(Default)]
pub(super) struct Tiles {
    /// Seeded, so that no mod can choose places that collide. Their order does not depend on it.
    by_gauge: BTreeMap<Gauge, IndexMap<IVec2, Entry, RandomState>>,
    bytes: usize,
    uses: u64,
    /// How many have been surveyed in all.
    pub surveyed: u64,
}

impl Tiles {
    /// The tile at a place if it is known, and in any case its watch.
    pub fn get(&mut self, gauge: Gauge, at: IVec2) -> (Option<Arc<Tile>>, Watch) {
        let entry = self.by_gauge.entry(gauge).or_default().entry(at).or_insert_with(|| {
            self.bytes += size_of::<Entry>();
            Entry { tile: None, watch: Watch::default(), used_at: 0 }
        });
        self.uses += 1;
        entry.used_at = self.uses;
        (entry.tile.clone(), entry.watch.clone())
    }

    /// Keeps a tile, unless its place has changed since `watch` was given out.
    pub fn keep(&mut self, gauge: Gauge, tile: &Arc<Tile>, watch: &Watch, work: &Work) {
        self.surveyed += 1;
        let entry = self.by_gauge.get_mut(&gauge).and_then(|tiles| tiles.get_mut(&tile.at));
        if let Some(entry) = entry.filter(|it| it.tile.is_none() && !watch.has_changed()) {
            entry.tile = Some(tile.clone());
            self.bytes += tile.bytes();
        }
        if self.bytes > MOST_BYTES {
            self.forget_oldest(work);
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_gauge.values().flat_map(IndexMap::values)
    }

    fn forget_oldest(&mut self, work: &Work) {
        let mut uses: Vec<_> = self.entries().map(|entry| entry.used_at).collect();
        work.add(100 * uses.len());
        let middle = uses.len() / 2;
        let oldest_kept = *uses.select_nth_unstable(middle).1;
        self.by_gauge.retain(|_, tiles| {
            tiles.retain(|_, entry| entry.used_at >= oldest_kept);
            !tiles.is_empty()
        });
        self.bytes = self.entries().map(Entry::bytes).sum();
    }

    /// Forgets the tiles whose surveys took in any of `area`.
    pub fn forget_near(&mut self, area: &Aabb, work: &Work) {
        for (gauge, tiles) in &mut self.by_gauge {
            let margin = f64::from(gauge.margin() + 1);
            let low = tile_at(in_cells(flat(area.mins)) - margin);
            let high = tile_at(in_cells(flat(area.maxs)) + margin);
            let places = (high - low + 1).element_product() as usize;
            work.add(30 + 20 * places.min(tiles.len()));
            if places > tiles.len() {
                let is_near = |at: &IVec2| at.cmpge(low).all() && at.cmple(high).all();
                let gone = tiles.extract_if(.., |at, _| is_near(at));
                self.bytes -= gone.map(|(_, entry)| entry.bytes()).sum::<usize>();
            } else {
                let gone = places_between(low, high).filter_map(|at| tiles.swap_remove(&at));
                self.bytes -= gone.map(|entry| entry.bytes()).sum::<usize>();
            }
        }
    }

    pub fn forget_all(&mut self) {
        (self.by_gauge, self.bytes) = Default::default();
    }
}

/// Both corners are included.
pub(super) fn places_between(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}
