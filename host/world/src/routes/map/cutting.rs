//! Cutting a survey's free floors into patches, and finding the openings between them.

use std::sync::OnceLock;

use glam::{IVec2, U8Vec2};

use super::floors::{Floors, NONE};
use super::gates::{Gate, spaced};
use super::{Corner, Opening, Patch, Side, TILE_CELLS, Tile};
use crate::work::Work;

const WIDTH: usize = TILE_CELLS as usize;
/// In place of a patch's number: a free floor that is in none. In the end, those are the margin's.
const FREE: u32 = u32::MAX - 1;
const BLOCKED: u32 = u32::MAX;

struct Cutter<'a> {
    floors: &'a Floors,
    patch_of: Vec<u32>,
    /// For each patch, the floors of its north-west, north-east and south-west corners.
    corners: Vec<[u32; 3]>,
    tile: Tile,
}

pub(super) fn cut(at: IVec2, floors: &Floors, climb: f32, work: &Work) -> Tile {
    let patch_of = floors.all.iter().map(|it| if it.is_free() { FREE } else { BLOCKED }).collect();
    let tile = Tile { climb, ..Tile::bare(at, false) };
    let mut cutter = Cutter { floors, patch_of, corners: Vec::new(), tile };
    let (margin, mut members) = ((floors.width - WIDTH) / 2, Vec::new());
    for z in 0..WIDTH {
        for x in 0..WIDTH {
            for floor in floors.at(x + margin, z + margin) {
                if cutter.patch_of[floor] == FREE {
                    cutter.grow_patch(floor as u32, U8Vec2::new(x as u8, z as u8), &mut members);
                }
            }
        }
    }
    let beyond = cutter.find_openings();
    cutter.pair_openings(&beyond);
    Side::ALL.into_iter().for_each(|side| cutter.place_gates(side, margin));
    work.add(10 * floors.all.len() + 200 * beyond.len());
    cutter.tile
}

impl Cutter<'_> {
    #[inline]
    fn next(&self, floor: u32, side: Side) -> u32 {
        self.floors.all[floor as usize].next[side.index()]
    }

    #[inline]
    fn patch_at(&self, floor: u32) -> u32 {
        if floor == NONE { BLOCKED } else { self.patch_of[floor as usize] }
    }

    /// Takes all that it can to the east, and then as many whole rows as it can to the south.
    fn grow_patch(&mut self, first: u32, low: U8Vec2, members: &mut Vec<u32>) {
        members.clear();
        let row = std::iter::successors(Some(first), |&floor| {
            Some(self.next(floor, Side::EAST)).filter(|&it| self.patch_at(it) == FREE)
        });
        members.extend(row.take(WIDTH - usize::from(low.x)));
        let width = members.len();
        for _ in usize::from(low.y) + 1..WIDTH {
            let end = members.len();
            for place in end - width..end {
                let below = self.next(members[place], Side::SOUTH);
                let is_in_line = place == end - width
                    || self.next(members[place + width - 1], Side::EAST) == below;
                if !is_in_line || self.patch_at(below) != FREE {
                    break;
                }
                members.push(below);
            }
            if members.len() < end + width {
                members.truncate(end);
                break;
            }
        }
        members.iter().for_each(|&it| self.patch_of[it as usize] = self.tile.patches.len() as u32);
        self.corners.push([first, members[width - 1], members[members.len() - width]]);
        let height = self.floors.all[first as usize].height;
        let rises =
            members.iter().map(|&it| (self.floors.all[it as usize].height - height) * 100.0);
        let rises = rises.clone().any(|rise| rise.abs() >= 0.5).then(|| {
            let start = self.tile.rises.len() as u32;
            self.tile.rises.extend(rises.map(|rise| (rise + 0.5f32.copysign(rise)) as i16));
            start
        });
        let high = low + U8Vec2::new(width as u8, (members.len() / width) as u8);
        self.tile.patches.push(Patch { low, high, openings: 0..0, height, rises });
    }

    /// Answers with the patch that each opening leads to.
    fn find_openings(&mut self) -> Vec<u32> {
        let mut beyond = Vec::new();
        for patch in 0..self.tile.patches.len() {
            let [north_west, north_east, south_west] = self.corners[patch];
            let start = beyond.len() as u32;
            for (side, first) in
                Side::ALL.into_iter().zip([north_west, north_east, north_west, south_west])
            {
                self.walk_side(patch, side, first, &mut beyond);
            }
            self.tile.patches[patch].openings = start..beyond.len() as u32;
        }
        beyond
    }

    fn walk_side(&mut self, patch: usize, side: Side, mut floor: u32, beyond: &mut Vec<u32>) {
        let Patch { low, high, .. } = self.tile.patches[patch];
        let line = if side.is_high() { high } else { low }[side.across()];
        let ([back, on], mut last) = (side.ends(), BLOCKED);
        for along in low[side.along()]..high[side.along()] {
            let outside = self.next(floor, side);
            let other = self.patch_at(outside);
            if other != BLOCKED {
                let is_blocked = |from, toward| self.patch_at(self.next(from, toward)) == BLOCKED;
                let [first, second] = [back, on].map(|end| Corner {
                    inside: is_blocked(floor, end),
                    outside: is_blocked(outside, end),
                });
                match self.tile.openings.last_mut().filter(|_| other == last) {
                    Some(opening) => (opening.span[1], opening.corners[1]) = (along + 1, second),
                    None => {
                        let (patch, span, corners) =
                            (patch as u32, [along, along + 1], [first, second]);
                        self.tile.openings.push(Opening {
                            patch,
                            twin: None,
                            side,
                            line,
                            span,
                            corners,
                        });
                        beyond.push(other);
                    }
                }
            }
            (floor, last) = (self.next(floor, on), other);
        }
    }

    /// Spreads them over each stretch of the edge that is free on both sides, whatever its patches.
    fn place_gates(&mut self, side: Side, margin: usize) {
        let ([back, on], line) = (side.ends(), margin + if side.is_high() { WIDTH - 1 } else { 0 });
        let is_open = |&floor: &u32| {
            self.patch_at(floor) < FREE && self.patch_at(self.next(floor, side)) == FREE
        };
        let mut gates = Vec::new();
        for along in 0..WIDTH {
            let (x, z) =
                if side.across() == 0 { (line, margin + along) } else { (margin + along, line) };
            for first in self
                .floors
                .at(x, z)
                .map(|it| it as u32)
                .filter(|&it| is_open(&it) && !is_open(&self.next(it, back)))
            {
                let stretch: Vec<_> = std::iter::successors(Some(first), |&it| {
                    Some(self.next(it, on)).filter(is_open)
                })
                .collect();
                gates.extend(spaced(stretch.len()).map(|place| Gate {
                    side,
                    along: (along + place) as u8,
                    patch: self.patch_at(stretch[place]),
                    height: self.floors.all[stretch[place] as usize].height,
                    legs: OnceLock::new(),
                }));
            }
        }
        self.tile.gates.extend(gates);
    }

    fn pair_openings(&mut self, beyond: &[u32]) {
        for (index, &other) in beyond.iter().enumerate() {
            let Opening { patch, side, span, .. } = self.tile.openings[index];
            if other == FREE {
                self.tile.exits[side.index()].push(index as u32);
                continue;
            }
            let is_twin = |&it: &u32| {
                let opening = &self.tile.openings[it as usize];
                (beyond[it as usize], opening.side, opening.span) == (patch, side.opposite(), span)
            };
            let twin = self.tile.patches[other as usize].openings.clone().find(is_twin);
            self.tile.openings[index].twin =
                Some(twin.expect("floors lead to each other both ways"));
        }
    }
}
