//! A loose grid of boxes, with one level for each size class.
//!
//! A box lives in the one cell that holds its centre, so adding, moving and removing it take
//! constant time and a query is right straight afterwards; a tree would need refitting. Within a
//! cell each owner has its own bucket, so a search can cut one mod's pile short and still see
//! everything of the others.

use foldhash::fast::RandomState;
use glam::{IVec3, Vec3};
use indexmap::IndexMap;
use parry3d::bounding_volume::Aabb;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::ModId;
use crate::model::Slot;
use crate::work::Work;

/// How many of one owner's things a search for a mod's sake looks at.
pub(crate) const SEARCH_CAP: usize = 4096;
/// Each level's cells are this many times as wide as those of the level below.
const GROWTH: f32 = 4.0;
const LEVELS: usize = 10;
const UNUSED: (IVec3, IVec3) = (IVec3::MAX, IVec3::MIN);
/// Keeps cell coordinates within 21 bits.
const CELL_RANGE: f32 = 1_000_000.0;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub bounds: Aabb,
    pub slot: Slot,
    pub obstructs: bool,
    pub contact: bool,
}

pub(crate) struct Bucket {
    pub owner: Option<ModId>,
    /// How many of the entries report their contacts.
    pub reporting: u32,
    pub entries: SmallVec<[Entry; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
struct Address {
    level: usize,
    cell: u64,
    owner: Option<ModId>,
}

#[derive(Clone, Copy)]
struct Home {
    address: Address,
    /// Its place in the bucket.
    index: usize,
    /// Where its cell last was among the level's. Trying that first spares a look-up.
    cell_hint: usize,
}

struct Level {
    width: f32,
    cells_per_metre: Vec3,
    /// The farthest that any box has reached from its centre since the level was last empty.
    overhang: Vec3,
    /// The corners of the block of cells used in that time. Most worlds are only a cell or two high.
    used: (IVec3, IVec3),
    /// Seeded, so that no mod can choose cells that collide. Their order does not depend on it.
    cells: IndexMap<u64, SmallVec<[Bucket; 1]>, RandomState>,
}

pub(crate) struct Grid {
    levels: Vec<Level>,
    homes: SecondaryMap<Slot, Home>,
}

#[inline]
pub(crate) fn overlap(a: &Aabb, b: &Aabb) -> bool {
    a.mins.cmple(b.maxs).all() && b.mins.cmple(a.maxs).all()
}

#[inline]
pub(crate) fn widened(bounds: &Aabb, by: f32) -> Aabb {
    Aabb::new(bounds.mins - by, bounds.maxs + by)
}

pub(crate) fn cube(centre: Vec3, half: f32) -> Aabb {
    Aabb::new(centre - half, centre + half)
}

impl Level {
    #[inline]
    fn cell_at(&self, point: Vec3) -> IVec3 {
        let scaled =
            (point * self.cells_per_metre).clamp(-Vec3::splat(CELL_RANGE), Vec3::splat(CELL_RANGE));
        // Truncating and correcting avoids `floor`, which is a library call here.
        let truncated = scaled.as_ivec3();
        truncated - IVec3::from(scaled.cmplt(truncated.as_vec3()))
    }

    fn search(&self, area: &Aabb, work: &Work, visit: &mut impl FnMut(&Bucket)) {
        let low = self.cell_at(area.mins - self.overhang).max(self.used.0);
        let high = self.cell_at(area.maxs + self.overhang).min(self.used.1);
        if low.cmpgt(high).any() {
            return;
        }
        let count = (high - low + 1).as_vec3().element_product();
        if count > self.cells.len() as f32 {
            work.add(4 * self.cells.len());
            let within = |cell: IVec3| cell.cmpge(low).all() && cell.cmple(high).all();
            let cells = self.cells.iter().filter(|&(&key, _)| within(unpack(key)));
            return cells.flat_map(|(_, buckets)| buckets).for_each(visit);
        }
        work.add(12 * count as usize);
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    if let Some(buckets) = self.cells.get(&pack(IVec3::new(x, y, z))) {
                        buckets.iter().for_each(&mut *visit);
                    }
                }
            }
        }
    }
}

#[inline]
fn pack(cell: IVec3) -> u64 {
    let [x, y, z] = cell.to_array().map(|axis| (axis + (1 << 20)) as u64);
    x << 42 | y << 21 | z
}

fn unpack(key: u64) -> IVec3 {
    IVec3::from_array([42, 21, 0].map(|shift| (key >> shift & 0x1f_ffff) as i32 - (1 << 20)))
}

impl Grid {
    /// Cubic cells, the smallest `width` across.
    pub fn cubic(width: f32) -> Self {
        Self::new(width, Vec3::ONE)
    }

    /// Cells of endless height, for things that mostly stand side by side.
    pub fn columns(width: f32) -> Self {
        Self::new(width, Vec3::new(1.0, 0.0, 1.0))
    }

    fn new(width: f32, axes: Vec3) -> Self {
        let widths = std::iter::successors(Some(width), |width| Some(width * GROWTH));
        let level = |width| Level {
            width,
            cells_per_metre: axes / width,
            overhang: Vec3::ZERO,
            used: UNUSED,
            cells: IndexMap::default(),
        };
        Self { levels: widths.take(LEVELS).map(level).collect(), homes: SecondaryMap::new() }
    }

    pub fn len(&self) -> usize {
        self.homes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.homes.is_empty()
    }

    pub fn contains(&self, slot: Slot) -> bool {
        self.homes.contains_key(slot)
    }

    fn bucket(&mut self, Home { address, cell_hint, .. }: &mut Home) -> &mut Bucket {
        let cells = &mut self.levels[address.level].cells;
        if cells.get_index(*cell_hint).is_none_or(|(&cell, _)| cell != address.cell) {
            let entry = cells.entry(address.cell);
            *cell_hint = entry.index();
            entry.or_default();
        }
        let buckets = &mut cells[*cell_hint];
        let index = buckets.iter().position(|bucket| bucket.owner == address.owner);
        let index = index.unwrap_or_else(|| {
            buckets.push(Bucket { owner: address.owner, reporting: 0, entries: SmallVec::new() });
            buckets.len() - 1
        });
        &mut buckets[index]
    }

    /// Adds or moves a box, and returns the entry that it replaces.
    pub fn put(&mut self, owner: Option<ModId>, entry: Entry) -> Option<Entry> {
        let size = entry.bounds.extents();
        let fits = |level: &Level| size.max_element() <= level.width;
        let index = self.levels.iter().position(fits).unwrap_or(LEVELS - 1);
        let level = &self.levels[index];
        let cell = level.cell_at(entry.bounds.center());
        let address = Address { level: index, cell: pack(cell), owner };
        let old = match self.homes.get(entry.slot) {
            Some(&(mut home)) if home.address == address => {
                let bucket = self.bucket(&mut home);
                let old = std::mem::replace(&mut bucket.entries[home.index], entry);
                bucket.reporting =
                    bucket.reporting + u32::from(entry.contact) - u32::from(old.contact);
                self.homes[entry.slot] = home;
                Some(old)
            }
            _ => {
                let old = self.remove(entry.slot);
                let mut home = Home { address, index: 0, cell_hint: 0 };
                let Bucket { entries, reporting, .. } = self.bucket(&mut home);
                *reporting += u32::from(entry.contact);
                home.index = entries.len();
                entries.push(entry);
                self.homes.insert(entry.slot, home);
                old
            }
        };
        let level = &mut self.levels[index];
        level.overhang = level.overhang.max(size * 0.5);
        level.used = (level.used.0.min(cell), level.used.1.max(cell));
        old
    }

    pub fn put_point(&mut self, owner: Option<ModId>, slot: Slot, at: Vec3) {
        self.put(owner, Entry { bounds: cube(at, 0.0), slot, obstructs: false, contact: false });
    }

    pub fn remove(&mut self, slot: Slot) -> Option<Entry> {
        let mut home @ Home { address, index, .. } = self.homes.remove(slot)?;
        let Bucket { entries, reporting, .. } = self.bucket(&mut home);
        let entry = entries.swap_remove(index);
        *reporting -= u32::from(entry.contact);
        if let Some(shifted) = entries.get(index).map(|shifted| shifted.slot) {
            self.homes[shifted].index = index;
        } else if index == 0 {
            let level = &mut self.levels[address.level];
            let buckets = &mut level.cells[home.cell_hint];
            buckets.retain(|bucket| !bucket.entries.is_empty());
            if buckets.is_empty() {
                level.cells.swap_remove_index(home.cell_hint);
            }
            if level.cells.is_empty() {
                (level.overhang, level.used) = (Vec3::ZERO, UNUSED);
            }
        }
        Some(entry)
    }

    fn used_levels(&self) -> impl Iterator<Item = &Level> {
        self.levels.iter().filter(|level| !level.cells.is_empty())
    }

    /// Visits every bucket that may hold a box overlapping `area`.
    #[inline]
    pub fn buckets(&self, area: &Aabb, work: &Work, mut visit: impl FnMut(&Bucket)) {
        if !self.is_empty() {
            self.used_levels().for_each(|level| level.search(area, work, &mut visit));
        }
    }

    /// Visits the boxes that overlap `area`, at most `cap` of any one owner.
    pub fn overlapping(&self, area: &Aabb, cap: usize, work: &Work, mut visit: impl FnMut(&Entry)) {
        let mut tally = Tally::default();
        self.buckets(area, work, |bucket| {
            let found = tally.of(bucket.owner);
            for entry in &bucket.entries {
                if *found >= cap {
                    break;
                }
                work.add(3);
                if overlap(&entry.bounds, area) {
                    *found += 1;
                    visit(entry);
                }
            }
        });
    }

    /// Visits, perhaps more than once, the buckets that a ray may cross. `visit` returns how far
    /// the ray is still worth following.
    pub fn along(
        &self,
        origin: Vec3,
        direction: Vec3,
        mut range: f32,
        work: &Work,
        mut visit: impl FnMut(&Bucket) -> f32,
    ) {
        for level in self.used_levels() {
            // Marching is worth it only while it takes fewer look-ups than there are cells.
            let strides = (level.cells.len() / 8) as f32;
            let mut from = 0.0;
            while from <= range {
                let marching = from < strides * level.width;
                let to = if marching { range.min(from + level.width) } else { range };
                let (a, b) = (origin + direction * from, origin + direction * to);
                level.search(&Aabb::new(a.min(b), a.max(b)), work, &mut |b| range = visit(b));
                if to >= range {
                    break;
                }
                from = to;
            }
        }
    }
}

/// A count for each owner met in one search.
#[derive(Default)]
pub(crate) struct Tally(SmallVec<[(Option<ModId>, usize); 4]>);

impl Tally {
    #[inline]
    pub fn of(&mut self, owner: Option<ModId>) -> &mut usize {
        let index = self.0.iter().position(|&(known, _)| known == owner).unwrap_or_else(|| {
            self.0.push((owner, 0));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}
