//! The patches in which a route starts and may end. Either point may be too near a wall to be in one.

use glam::{DVec2, Vec2, Vec3};

use super::terrain::{Halt, Place, Seen, Turn};
use crate::entities::Entity;
use crate::model::Slot;
use crate::physics::Space;
use crate::routes::map::{CELL, in_cells, places_between, tile_at};
use crate::values::{flat, on_level};
use crate::{Destination, NoRoute};

/// How much farther than the walker's radius a free place is looked for, from a start and from a goal.
const START_SLACK: f32 = 0.6;
const GOAL_SLACK: f32 = 0.35;
const PROP_SLACK: f32 = 0.9;
/// The most places from which a prop is looked at.
const MOST_SIDES: usize = 16;
/// A goal this near a free place is as good as in it.
const AS_GOOD: f32 = 0.25;
/// How far below and above the height that was named its floor may be. A target may be in mid-jump.
const GOAL_HEIGHTS: (f32, f32) = (2.5, 1.0);
/// Places whose heights differ by less are on the same floor.
const ONE_FLOOR: f32 = 1.0;
/// A point on a patch's very edge would be in line with its openings.
const INSET: f64 = 0.01;

#[derive(Clone, Copy)]
struct Candidate {
    place: Place,
    /// Metres from the point that was asked about.
    distance: f32,
    height: f32,
}

impl Candidate {
    /// How badly it suits feet at `height`, which are more likely over their floor than under it.
    fn misfit(&self, height: f32) -> f32 {
        let rise = self.height - height;
        self.distance + if rise > 0.0 { 2.0 * rise } else { -rise }
    }
}

/// The nearest point of each patch within `reach`.
fn candidates(
    point: Vec2,
    reach: f32,
    seen: &mut Seen,
    turn: &mut Turn<'_>,
) -> Result<Vec<Candidate>, Halt> {
    let (point, cells, mut found) = (in_cells(point), f64::from(reach / CELL), Vec::new());
    for at in places_between(tile_at(point - cells), tile_at(point + cells)) {
        let number = seen.visit(at, turn)?;
        let tile = seen.tile(number);
        turn.work().add(4 * tile.patches.len());
        for patch in 0..tile.patches.len() as u32 {
            let (low, high) = tile.bounds(patch);
            let inside = point.max(low + INSET).min(high - INSET);
            if inside.distance_squared(point) <= cells * cells {
                let distance = inside.distance(point) as f32 * CELL;
                // The middle of a cell is where the walker is known to fit.
                let point =
                    if distance > AS_GOOD { inside.floor() + DVec2::splat(0.5) } else { inside };
                let place = Place { tile: number, patch, point };
                found.push(Candidate { place, distance, height: tile.height_near(patch, point) });
            }
        }
    }
    Ok(found)
}

fn best_fit(all: impl IntoIterator<Item = Candidate>, height: f32) -> Result<Place, NoRoute> {
    let best = all.into_iter().min_by(|a, b| a.misfit(height).total_cmp(&b.misfit(height)));
    best.map(|it| it.place).ok_or(NoRoute::NoWay)
}

pub(super) fn start(feet: Vec3, seen: &mut Seen, turn: &mut Turn<'_>) -> Result<Place, Halt> {
    let all = candidates(flat(feet), seen.gauge.radius() + START_SLACK, seen, turn)?;
    Ok(best_fit(all.into_iter().filter(|it| it.height < feet.y + ONE_FLOOR), feet.y)?)
}

/// The places that would do, and those that would if there is no way to the first.
pub(super) fn goals(
    to: Destination,
    prop: Option<Slot>,
    seen: &mut Seen,
    turn: &mut Turn<'_>,
) -> Result<(Vec<Place>, Vec<Place>), Halt> {
    let slack = if prop.is_some() { PROP_SLACK } else { GOAL_SLACK };
    let mut all = candidates(to.point, seen.gauge.radius() + slack, seen, turn)?;
    all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    all.retain(|it| {
        to.height
            .is_none_or(|height| (-GOAL_HEIGHTS.0..=GOAL_HEIGHTS.1).contains(&(it.height - height)))
    });
    match (to.height, prop) {
        (Some(height), None) => return Ok((vec![best_fit(all, height)?], Vec::new())),
        (Some(height), Some(prop)) => {
            all.truncate(MOST_SIDES);
            all.retain(|it| {
                let eye = seen.on_floor(it.place) + Vec3::Y * seen.gauge.height() / 2.0;
                let (Space { physics, cx, entities }, line) =
                    (turn.space, on_level(to.point, height) - eye);
                let is_in_the_way = |slot, it: &Entity| slot != prop && it.prototype.obstructs();
                physics.cast(cx, entities, eye, line, line.length() - 0.05, is_in_the_way).is_none()
            });
        }
        (None, _) => {
            // Only the nearest on each floor, or the far side of a thin wall would count as there.
            let mut floors: Vec<f32> = Vec::new();
            all.retain(|it| {
                let is_new =
                    floors.iter().all(|floor| (floor - it.height).abs() >= ONE_FLOOR / 2.0);
                floors.extend(is_new.then_some(it.height));
                is_new
            });
        }
    }
    let exact = all.iter().take_while(|it| prop.is_some() || it.distance <= AS_GOOD).count();
    let mut places: Vec<_> = all.iter().map(|it| it.place).collect();
    let rest = places.split_off(if exact > 0 { exact } else { places.len() });
    if places.is_empty() { Err(NoRoute::NoWay.into()) } else { Ok((places, rest)) }
}
