//! A long way, found a tile at a time: A* from gate to gate, over legs that each tile remembers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::beams::{Beams, HASTE};
use super::straightening::Waypoint;
use super::terrain::{Halt, Place, Seen, Turn};
use crate::NoRoute;
use crate::routes::map::Leg;

const NONE: u32 = u32::MAX;
/// What the search by gates answers if it cannot decide. A search by beams then must.
const UNDECIDED: Halt = Halt::Failed(NoRoute::NoWay);

/// The shortest known way to leave a tile by one of its gates.
#[derive(Clone, Copy)]
struct Exit {
    length: f32,
    tile: u32,
    /// The gate by which it came into this tile, and its place in `exits` as it left the last.
    entrance: u32,
    previous: u32,
}

const UNREACHED: Exit = Exit { length: f32::MAX, tile: NONE, entrance: NONE, previous: NONE };

pub(super) struct Crossings {
    /// The start and then each goal, with their legs once those are known.
    ends: Vec<Place>,
    legs: Vec<Box<[Leg]>>,
    /// One for each gate that has been seen.
    exits: Vec<Exit>,
    /// The bits of the least that the whole way could be, and then a place in `exits`.
    shortest: BinaryHeap<Reverse<u64>>,
    /// The best whole way so far: its last exit, and the number of its goal.
    best: Option<(Exit, usize)>,
}

impl Crossings {
    pub fn new(start: Place, goals: &[Place]) -> Self {
        let (legs, exits, shortest) = Default::default();
        Self { ends: [&[start], goals].concat(), legs, exits, shortest, best: None }
    }

    #[inline]
    pub fn step(
        &mut self,
        seen: &mut Seen,
        turn: &mut Turn<'_>,
    ) -> Result<Option<Vec<Waypoint>>, Halt> {
        if let Some(&end) = self.ends.get(self.legs.len()) {
            let legs = Beams::legs_from(end, seen, turn).ok_or(UNDECIDED)?;
            if self.legs.is_empty() {
                self.set_out(Exit { length: 0.0, tile: end.tile, ..UNREACHED }, &legs, seen);
            }
            self.legs.push(legs);
            return Ok(None);
        }
        let next = self
            .shortest
            .peek()
            .map(|&Reverse(key)| (f32::from_bits((key >> 32) as u32), key as u32));
        let Some((_, place)) =
            next.filter(|next| self.best.is_none_or(|(best, _)| next.0 < best.length))
        else {
            return self
                .best
                .map(|(last, goal)| Some(self.trace(last, goal, seen, turn)))
                .ok_or(UNDECIDED);
        };
        turn.work().add(100);
        let Exit { length, tile: from, .. } = self.exits[place as usize];
        if length < 0.0 {
            self.shortest.pop();
            return Ok(None);
        }
        let number = place as usize - seen.tiles[from as usize].first_gate;
        let tile = seen.neighbour(from, seen.tile(from).gates[number].side, turn)?;
        self.shortest.pop();
        // A length below zero marks one that is settled.
        self.exits[place as usize].length = -1.0;
        let entrance = seen
            .tile(from)
            .twin_of(&seen.tile(from).gates[number], seen.tile(tile))
            .ok_or(UNDECIDED)?;
        let gate = &seen.tile(tile).gates[entrance];
        let inside = || Place { tile, patch: gate.patch, point: seen.tile(tile).gate_point(gate) };
        let legs = gate
            .legs
            .get_or_init(|| Beams::legs_from(inside(), seen, turn))
            .as_ref()
            .ok_or(UNDECIDED)?;
        let entered = Exit { length, tile, entrance: entrance as u32, previous: place };
        self.set_out(entered, legs, seen);
        self.arrive(entered);
        Ok(None)
    }

    #[inline]
    fn set_out(&mut self, from: Exit, legs: &[Leg], seen: &Seen) {
        self.exits.resize(seen.gates, UNREACHED);
        let (tile, first) = (seen.tile(from.tile), seen.tiles[from.tile as usize].first_gate);
        for leg in legs {
            let (place, length) = (first + leg.to as usize, from.length + leg.length);
            if leg.to == from.entrance {
                // Leaving by it again could only be longer.
                self.exits[place].length = -1.0;
            } else if length < self.exits[place].length {
                self.exits[place] = Exit { length, ..from };
                let left =
                    tile.gate_point(&tile.gates[leg.to as usize]).distance(self.ends[1].point);
                let least = u64::from((length + (HASTE * left) as f32).to_bits());
                self.shortest.push(Reverse(least << 32 | place as u64));
            }
        }
    }

    #[inline]
    fn arrive(&mut self, entered: Exit) {
        for goal in (1..self.ends.len()).filter(|&it| self.ends[it].tile == entered.tile) {
            let Some(leg) = self.legs[goal].iter().find(|it| it.to == entered.entrance) else {
                continue;
            };
            let length = entered.length + leg.length;
            if self.best.is_none_or(|(best, _)| length < best.length) {
                self.best = Some((Exit { length, ..entered }, goal));
            }
        }
    }

    fn trace(&self, last: Exit, goal: usize, seen: &Seen, turn: &Turn<'_>) -> Vec<Waypoint> {
        let bends = |legs: &[Leg], to: u32| {
            legs.iter()
                .filter(|it| it.to == to)
                .flat_map(|it| it.bends.to_vec())
                .collect::<Vec<_>>()
        };
        let end =
            |place: Place| Waypoint { at: seen.on_floor(place), tile: place.tile, is_gate: false };
        let mut points = vec![end(self.ends[goal])];
        // The goal's legs run from it, and so are already backward.
        points.extend(bends(&self.legs[goal], last.entrance).into_iter().map(|at| Waypoint {
            at,
            tile: last.tile,
            is_gate: false,
        }));
        let mut place = last.previous;
        while let Some(exit) = self.exits.get(place as usize) {
            let (tile, number) =
                (seen.tile(exit.tile), place as usize - seen.tiles[exit.tile as usize].first_gate);
            let gate = &tile.gates[number];
            points.push(Waypoint {
                is_gate: true,
                ..end(Place { tile: exit.tile, patch: gate.patch, point: tile.gate_point(gate) })
            });
            let legs =
                tile.gates.get(exit.entrance as usize).and_then(|it| it.legs.get()?.as_ref());
            let backward = bends(legs.unwrap_or(&self.legs[0]), number as u32).into_iter().rev();
            points.extend(backward.map(|at| Waypoint { at, tile: exit.tile, is_gate: false }));
            place = exit.previous;
        }
        points.push(end(self.ends[0]));
        points.reverse();
        turn.work().add(40 * points.len());
        points
    }
}
