//! Routes on maps of square cells, held to the lengths of the shortest ways over the same cells.
//! `ROOST_GRID_MAP=FILE` adds a map of the Moving AI benchmarks, with its queries in `FILE.scen`.

use std::collections::{HashMap, VecDeque};
use std::f32::consts::SQRT_2;

use roost_world::*;

use crate::routes::{PERSON, answer, boxes, walk};
use crate::stage::*;
use crate::terrain::Dice;
use crate::walks::world_on;

const METRES: f32 = 2.0;

type Cell = (i32, i32);

struct Grid(Vec<Vec<bool>>);

impl Grid {
    /// Rubble, or rooms with doors, or both.
    fn seeded(dice: &mut Dice) -> Self {
        let (rubble, room) = dice.pick(&[(0.1, 99), (0.3, 99), (0.42, 99), (0.0, 5), (0.1, 8)]);
        let mut is_open = |x: i32, z: i32| {
            let is_wall = x % room == room - 1 || z % room == room - 1;
            dice.between(0.0, 1.0) >= if is_wall { 0.8 } else { rubble }
        };
        Self((0..60).map(|z| (0..60).map(|x| is_open(x, z)).collect()).collect())
    }

    fn is_open(&self, (x, z): Cell) -> bool {
        self.0.get(z as usize).and_then(|row| row.get(x as usize)) == Some(&true)
    }

    fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.0[0].len() as i32;
        (-1..=self.0.len() as i32).flat_map(move |z| (-1..=width).map(move |x| (x, z)))
    }

    /// A box for each blocked cell, on a slab.
    fn world(&self, place: Place) -> World {
        let far = Vec3::new(self.0[0].len() as f32, 0.0, self.0.len() as f32) * METRES;
        let block = |(x, z): Cell| {
            let low = Vec3::new(x as f32, 0.0, z as f32) * METRES;
            [low, low + Vec3::new(METRES, 3.0, METRES)].map(Into::into)
        };
        let blocks = self.cells().filter(|&it| !self.is_open(it)).map(block);
        let node = boxes(blocks.chain([[[0.0, -1.0, 0.0], far.into()]]));
        world_on(vec![Node { rotation: place.0, translation: place.1, ..node }], 64)
    }

    /// The millimetres to each cell that can be reached.
    fn shortest(&self, from: Cell) -> HashMap<Cell, u32> {
        let (mut lengths, mut waiting) = (HashMap::new(), VecDeque::from([(from, 0)]));
        while let Some((cell, length)) = waiting.pop_front() {
            if lengths.get(&cell).is_none_or(|&known| length < known) {
                lengths.insert(cell, length);
                waiting.extend(self.steps(cell).into_iter().map(|(to, step)| (to, length + step)));
            }
        }
        lengths
    }

    /// In millimetres, with diagonal steps that cut no corner.
    fn steps(&self, (x, z): Cell) -> Vec<(Cell, u32)> {
        let around = (-1..=1).flat_map(|east| (-1..=1).map(move |south| (x + east, z + south)));
        let free =
            around.filter(|&to| [to, (to.0, z), (x, to.1)].iter().all(|&it| self.is_open(it)));
        let length = |to: Cell| if to.0 == x || to.1 == z { METRES } else { METRES * SQRT_2 };
        free.map(|to| (to, (1000.0 * length(to)) as u32)).collect()
    }
}

/// How a map is turned and moved.
#[derive(Clone, Copy, Default)]
struct Place(Quat, Vec3);

impl Place {
    fn middle(self, (x, z): Cell) -> Vec3 {
        self.0 * Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * METRES + self.1
    }
}

/// The metres that a player's body walks from one point to another.
fn walked(world: &mut World, from: Vec3, to: Vec3) -> Result<f32, String> {
    let walker = world.put("character", (from + Vec3::Y * 0.9).into());
    let length = walk(world, walker, Vec2::new(to.x, to.z));
    let is_there = world.at(walker).distance(to + Vec3::Y * 0.9) < 0.02;
    world.despawn(ME, walker).unwrap();
    length.and_then(|length| is_there.then_some(length).ok_or("it ended elsewhere".into()))
}

/// NAV-1, NAV-2
#[test]
fn a_way_is_found_exactly_when_there_is_one_and_is_no_longer_than_by_cells() {
    let maps = if std::env::var_os("ROOST_LONG").is_some() { 100 } else { 8 };
    let (mut found, mut refused) = (0, 0);
    for seed in 0..maps {
        let dice = &mut Dice::new(seed);
        let (grid, turn) = (Grid::seeded(dice), dice.between(0.0, 6.3));
        let place = Place(Quat::from_rotation_y(turn), Vec3::splat(dice.between(-500.0, 500.0)));
        let place = dice.pick(&[place, Place::default()]);
        let open: Vec<_> = grid.cells().filter(|&it| grid.is_open(it)).collect();
        let (mut world, from) = (grid.world(place), dice.pick(&open));
        let shortest = grid.shortest(from);
        for (query, to) in (0..40).map(|_| dice.pick(&open)).filter(|&it| it != from).enumerate() {
            let (start, end) = (place.middle(from), place.middle(to));
            let case = format!("seed {seed}, from {from:?} to {to:?}");
            let route = answer(&mut world, start, Vec2::new(end.x, end.z), PERSON);
            let Some(&by_cells) = shortest.get(&to) else {
                assert_eq!(route, Err(NoRoute::NoWay), "{case}");
                refused += 1;
                continue;
            };
            let length: f32 = route.expect(&case).windows(2).map(|it| it[0].distance(it[1])).sum();
            assert!(length <= by_cells as f32 / 1000.0 * 1.02, "{case}: {length} m");
            if query < 3 {
                let walked = walked(&mut world, start, end).expect(&case);
                assert!(walked <= 1.01 * length, "{case}: {walked} m of {length}");
            }
            found += 1;
        }
    }
    assert!(found > 100 && refused > 20, "{found} were found and {refused} refused");
}

/// NAV-1
#[test]
#[ignore = "needs ROOST_GRID_MAP"]
fn every_query_of_a_published_map_arrives_by_a_way_at_most_a_twentieth_too_long() {
    let path = std::env::var("ROOST_GRID_MAP").unwrap();
    let [map, queries] =
        [path.clone(), path + ".scen"].map(|it| std::fs::read_to_string(it).unwrap());
    let grid =
        Grid(map.lines().skip(4).map(|row| row.bytes().map(|it| it == b'.').collect()).collect());
    let (mut world, place, mut ratios) =
        (grid.world(Place::default()), Place::default(), Vec::new());
    for query in queries.lines().skip(1).filter(|it| !it.trim().is_empty()) {
        let numbers: Vec<f32> =
            query.split_whitespace().skip(4).map(|it| it.parse().unwrap()).collect();
        let [from, to] =
            [0, 2].map(|at| place.middle((numbers[at] as i32, numbers[at + 1] as i32)));
        ratios.push(walked(&mut world, from, to).expect(query) / (numbers[4] * METRES));
    }
    ratios.sort_by(f32::total_cmp);
    let [least, middle, most] = [0, ratios.len() / 2, ratios.len() - 1].map(|at| ratios[at]);
    println!(
        "{} arrived, by {least} to {most} of the published length, {middle} in the middle",
        ratios.len()
    );
    assert!(most <= 1.05);
}
