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
mod gates;
mod survey;
mod tile;
mod walls;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::fast::RandomState;
use glam::{DVec2, IVec2, Vec2};
use indexmap::IndexMap;
use parry3d::bounding_volume::Aabb;

pub(super) use self::gates::{Leg, MOST_GATES};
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
/// In tenths of a metre. One who is taller than all is taken for the tallest.
const HEIGHTS: [u16; 14] = [3, 6, 9, 12, 15, 18, 20, 22, 25, 30, 40, 60, 100, 200];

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
        let (twentieths, tenths) =
            (steps(size.radius.clamp(RADII.0, 2.0 * RADII.1), 20.0), steps(size.height, 10.0));
        let gauge = Self {
            twentieths_in_radius: twentieths.next_multiple_of(if twentieths > 20 { 5 } else { 1 }),
            tenths_in_height: HEIGHTS
                .into_iter()
                .find(|&it| it >= tenths)
                .unwrap_or(HEIGHTS[HEIGHTS.len() - 1]),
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
    gauge: Gauge,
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
    by_place: IndexMap<IVec2, Vec<Entry>, RandomState>,
    /// The widest margin that any has had.
    margin: i32,
    bytes: usize,
    uses: u64,
    /// How many have been surveyed in all.
    pub surveyed: u64,
}

impl Tiles {
    /// The tile at a place if it is known, and in any case its watch.
    pub fn get(&mut self, gauge: Gauge, at: IVec2) -> (Option<Arc<Tile>>, Watch) {
        let entries = self.by_place.entry(at).or_default();
        let place = entries.binary_search_by_key(&gauge, |it| it.gauge).unwrap_or_else(|place| {
            (self.bytes, self.margin) =
                (self.bytes + size_of::<Entry>(), self.margin.max(gauge.margin()));
            entries.insert(place, Entry { gauge, tile: None, watch: Watch::default(), used_at: 0 });
            place
        });
        let entry = &mut entries[place];
        self.uses += 1;
        entry.used_at = self.uses;
        (entry.tile.clone(), entry.watch.clone())
    }

    /// Keeps a tile, unless its place has changed since `watch` was given out.
    pub fn keep(&mut self, gauge: Gauge, tile: &Arc<Tile>, watch: &Watch, work: &Work) {
        self.surveyed += 1;
        let entry =
            self.by_place.get_mut(&tile.at).into_iter().flatten().find(|it| it.gauge == gauge);
        if let Some(entry) = entry.filter(|it| it.tile.is_none() && !watch.has_changed()) {
            entry.tile = Some(tile.clone());
            self.bytes += tile.bytes();
        }
        if self.bytes > MOST_BYTES {
            self.forget_oldest(work);
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_place.values().flatten()
    }

    fn forget_oldest(&mut self, work: &Work) {
        let mut uses: Vec<_> = self.entries().map(|entry| entry.used_at).collect();
        work.add(100 * uses.len());
        let middle = uses.len() / 2;
        let oldest_kept = *uses.select_nth_unstable(middle).1;
        self.by_place.retain(|_, entries| {
            entries.retain(|entry| entry.used_at >= oldest_kept);
            !entries.is_empty()
        });
        self.bytes = self.entries().map(Entry::bytes).sum();
    }

    /// Forgets the tiles whose surveys took in any of `area`.
    pub fn forget_near(&mut self, area: &Aabb, work: &Work) {
        let (low, high) = (in_cells(flat(area.mins)), in_cells(flat(area.maxs)));
        let reach = |margin: i32| {
            (tile_at(low - f64::from(margin + 1)), tile_at(high + f64::from(margin + 1)))
        };
        let (first, last) = reach(self.margin);
        let mut forget_at = |at: IVec2, entries: &mut Vec<Entry>| {
            work.add(20 * entries.len());
            let is_near = |entry: &mut Entry| {
                let (first, last) = reach(entry.gauge.margin());
                at.cmpge(first).all() && at.cmple(last).all()
            };
            self.bytes -= entries.extract_if(.., is_near).map(|it| it.bytes()).sum::<usize>();
            !entries.is_empty()
        };
        let places = (last - first + 1).element_product() as usize;
        work.add(30 + 20 * places.min(self.by_place.len()));
        if places > self.by_place.len() {
            return self.by_place.retain(|&at, entries| forget_at(at, entries));
        }
        for at in places_between(first, last) {
            if self.by_place.get_mut(&at).is_some_and(|entries| !forget_at(at, entries)) {
                self.by_place.swap_remove(&at);
            }
        }
    }
}

/// Both corners are included.
pub(super) fn places_between(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}
