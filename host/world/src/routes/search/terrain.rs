//! The tiles that one search has seen, and what it has noted on their openings.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::RandomState;
use glam::{DVec2, IVec2, Vec3};
use smallvec::SmallVec;

use crate::NoRoute;
use crate::model::Slot;
use crate::physics::Space;
use crate::routes::map::{Gauge, Opening, Side, Survey, Tile, Tiles, Watch, in_metres};
use crate::values::on_level;
use crate::work::Work;

/// The most that one search looks at: 2.7 km² of ground, or a million openings.
const MOST_TILES: usize = 16_384;
const MOST_OPENINGS: usize = 1 << 20;

/// What a search may use, and for how long.
pub(in crate::routes) struct Turn<'a> {
    pub space: &'a Space<'a>,
    pub tiles: &'a mut Tiles,
    pub is_obstacle: &'a dyn Fn(Slot) -> bool,
    /// It is over when the work done reaches this.
    pub until: u64,
}

pub(super) enum Halt {
    TurnOver,
    Failed(NoRoute),
}

impl From<NoRoute> for Halt {
    fn from(why: NoRoute) -> Self {
        Self::Failed(why)
    }
}

impl Turn<'_> {
    #[inline]
    pub(super) fn work(&self) -> &Work {
        &self.space.cx.work
    }

    #[inline]
    pub(super) fn go_on(&self) -> Result<(), Halt> {
        if self.work().total() < self.until { Ok(()) } else { Err(Halt::TurnOver) }
    }
}

/// A point in a patch. `tile` counts those that the search has seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub tile: u32,
    pub patch: u32,
    /// In cells from the world's origin.
    pub point: DVec2,
}

/// For each end of an opening, lengths in cells of ways from the start.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// The shortest that is known.
    pub reached: [f32; 2],
    /// The shortest that has bent there into the opening's own patch.
    pub bent: [f32; 2],
}

const UNMARKED: Mark = Mark { reached: [f32::MAX; 2], bent: [f32::MAX; 2] };

pub(super) struct SeenTile {
    pub tile: Arc<Tile>,
    pub watch: Watch,
    pub first_mark: usize,
    pub first_gate: usize,
    neighbours: [Option<u32>; 4],
}

pub(super) struct Seen {
    pub gauge: Gauge,
    pub tiles: Vec<SeenTile>,
    pub marks: Vec<Mark>,
    /// How many those tiles have.
    openings: usize,
    pub gates: usize,
    numbers: HashMap<IVec2, u32, RandomState>,
    surveys: Vec<(Survey, Watch)>,
}

impl Seen {
    pub fn new(gauge: Gauge) -> Self {
        Self {
            gauge,
            tiles: Vec::new(),
            marks: Vec::new(),
            openings: 0,
            gates: 0,
            numbers: HashMap::default(),
            surveys: Vec::new(),
        }
    }

    /// As if it had seen just one of its tiles.
    pub fn only(&self, number: u32) -> Self {
        let (mut alone, SeenTile { tile, watch, .. }) =
            (Self::new(self.gauge), &self.tiles[number as usize]);
        alone.add(tile.clone(), watch.clone());
        alone
    }

    fn add(&mut self, tile: Arc<Tile>, watch: Watch) {
        let (first_mark, first_gate) = (self.openings, self.gates);
        (self.openings, self.gates) =
            (first_mark + tile.openings.len(), first_gate + tile.gates.len());
        self.tiles.push(SeenTile { tile, watch, first_mark, first_gate, neighbours: [None; 4] });
    }

    /// Gives every opening a mark. A search by gates needs none.
    #[inline]
    pub fn complete_marks(&mut self, work: &Work) {
        if self.marks.len() < self.openings {
            work.add(2 * (self.openings - self.marks.len()));
            self.marks.resize(self.openings, UNMARKED);
        }
    }

    #[inline]
    pub fn tile(&self, number: u32) -> &Tile {
        &self.tiles[number as usize].tile
    }

    pub fn on_floor(&self, place: Place) -> Vec3 {
        on_level(
            in_metres(place.point),
            self.tile(place.tile).height_near(place.patch, place.point),
        )
    }

    pub fn forget_marks(&mut self) {
        self.marks.clear();
    }

    /// Whether any way from the start has come to an opening.
    pub fn is_reached(&self, tile: u32, opening: u32) -> bool {
        let SeenTile { tile, first_mark, .. } = &self.tiles[tile as usize];
        let shared = opening.min(tile.openings[opening as usize].twin.unwrap_or(opening));
        self.marks.get(first_mark + shared as usize).is_some_and(|it| it.reached[0] < f32::MAX)
    }

    /// The number of the tile at a place, which is surveyed if need be.
    pub fn visit(&mut self, at: IVec2, turn: &mut Turn<'_>) -> Result<u32, Halt> {
        turn.work().add(20);
        if let Some(&number) = self.numbers.get(&at) {
            return Ok(number);
        }
        if self.tiles.len() >= MOST_TILES || self.openings >= MOST_OPENINGS {
            return Err(NoRoute::TooFar.into());
        }
        let (tile, watch) = match turn.tiles.get(self.gauge, at) {
            (Some(tile), watch) => (tile, watch),
            (None, watch) => self.survey(at, watch, turn)?,
        };
        self.surveys.retain(|(survey, _)| survey.at != at);
        turn.work().add(200);
        let number = self.tiles.len() as u32;
        self.add(tile, watch);
        self.numbers.insert(at, number);
        Ok(number)
    }

    fn survey(
        &mut self,
        at: IVec2,
        watch: Watch,
        turn: &mut Turn<'_>,
    ) -> Result<(Arc<Tile>, Watch), Halt> {
        let begun = self.surveys.iter().position(|(survey, _)| survey.at == at);
        let place = begun.unwrap_or_else(|| {
            self.surveys.push((Survey::begin(at, self.gauge, turn.space, turn.is_obstacle), watch));
            self.surveys.len() - 1
        });
        let (survey, watch) = &mut self.surveys[place];
        let tile = Arc::new(survey.advance(turn.space, turn.until).ok_or(Halt::TurnOver)?);
        turn.tiles.keep(self.gauge, &tile, watch, &turn.space.cx.work);
        Ok((tile, watch.clone()))
    }

    #[inline]
    pub fn neighbour(&mut self, tile: u32, side: Side, turn: &mut Turn<'_>) -> Result<u32, Halt> {
        if let Some(next) = self.tiles[tile as usize].neighbours[side.index()] {
            return Ok(next);
        }
        let next = self.visit(self.tile(tile).at + side.outward(), turn)?;
        self.tiles[tile as usize].neighbours[side.index()] = Some(next);
        self.tiles[next as usize].neighbours[side.opposite().index()] = Some(tile);
        Ok(next)
    }

    /// The tile that an opening leads into, and the openings by which it does.
    #[inline]
    pub fn beyond(
        &mut self,
        tile: u32,
        exit: Opening,
        turn: &mut Turn<'_>,
    ) -> Result<(u32, SmallVec<[u32; 4]>), Halt> {
        if let Some(twin) = exit.twin {
            return Ok((tile, SmallVec::from_buf_and_len([twin; 4], 1)));
        }
        let next = self.neighbour(tile, exit.side, turn)?;
        turn.work().add(50);
        Ok((next, self.tile(tile).entrances(exit, self.tile(next)).collect()))
    }
}
