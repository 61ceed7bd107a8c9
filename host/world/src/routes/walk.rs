//! Walking a route, and asking for another when it no longer holds.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};
use parry3d::shape::TypedShape;

use super::map::{Gauge, Watch};
use super::search::{Found, Wanted};
use super::{RouteRequest, Routes, Start};
use crate::context::Context;
use crate::entities::{Class, Entity};
use crate::model::Slot;
use crate::values::{flat, on_level};
use crate::{Destination, ModId, NoRoute, WalkerSize};

/// Milliseconds between looks at whether the way has changed, and without progress before a setback.
const REVIEW_MS: u32 = 250;
/// So many in one place, or in all, end a walk.
const MOST_SETBACKS: (u8, u8) = (4, 32);
/// A point this near is reached if the walker can come no nearer, as routes run close to walls.
const NEAR_ENOUGH: f32 = 0.3;
/// A walker farther than this from where it should be has fallen, or been moved.
const ASTRAY: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub to: Destination,
    /// The thing on whose surface that is.
    pub prop: Option<Slot>,
}

/// What a walker should do in this tick.
pub(crate) enum Stride {
    Wait,
    /// To head for this point of the floor.
    Toward(Vec3),
    Arrived,
    Stuck,
}

/// Walkers that are sent to one place together.
#[derive(Debug)]
pub(crate) struct Group {
    count: usize,
    /// Of the largest.
    gauge: Result<Gauge, NoRoute>,
    /// Asked for by the first to find a way, since only that shows which floor is meant.
    spots: OnceLock<RouteRequest>,
    /// Those that arrive first must not wall the others out.
    travelling: Arc<()>,
}

impl Group {
    pub fn of<'a>(members: impl ExactSizeIterator<Item = &'a Entity>) -> Arc<Self> {
        let count = members.len();
        let gauge =
            members.filter_map(|it| Gauge::of(size_of(it)).ok()).max().ok_or(NoRoute::TooWide);
        Arc::new(Self { count, gauge, spots: OnceLock::new(), travelling: Arc::default() })
    }
}

#[derive(Debug)]
pub(crate) struct Walk {
    walker: Slot,
    payer: Option<ModId>,
    gauge: Result<Gauge, NoRoute>,
    goal: Goal,
    /// Where the thing that it is after was, when that became its goal.
    target_at: Vec3,
    /// Its group and its number there, until it has a spot of its own.
    group: Option<(Arc<Group>, usize)>,
    route: Option<RouteRequest>,
    /// The point of that which it is heading for.
    next: usize,
    asked: Option<RouteRequest>,
    /// The tick at which it last asked, or looked at whether it should.
    reviewed_at: u64,
    /// Where it was, and how far from its next point.
    last: (Vec3, f32),
    fruitless_ticks: u64,
    /// The place of its last setback, and how many it has had there and in all.
    setbacks: (Vec2, u8, u8),
    /// Keeps a solid walker out of its own way, and its group's.
    _travelling: Option<Arc<()>>,
}

pub(crate) fn feet(entity: &Entity) -> Vec3 {
    let position = entity.position();
    entity.placed().map_or(position, |it| position.with_y(it.bounds().mins.y))
}

/// Wide enough to turn in, since a walker faces the way that it goes.
fn size_of(entity: &Entity) -> WalkerSize {
    let Some(placed) = entity.placed() else { return WalkerSize { radius: 0.0, height: 0.0 } };
    let bounds = placed.volume.hull.compute_local_aabb();
    let farthest = flat(bounds.mins.abs().max(bounds.maxs.abs()));
    let radius = match placed.volume.hull.as_typed_shape() {
        TypedShape::ConvexPolyhedron(it) => {
            it.points().iter().fold(0f32, |most, &it| most.max(flat(it).length()))
        }
        TypedShape::Cuboid(_) => farthest.length(),
        _ => farthest.x,
    };
    WalkerSize { radius, height: bounds.extents().y }
}

impl Goal {
    /// Where something stands. If it is a prop, which may be large or set in a wall, its nearest point.
    pub fn at((slot, target): (Slot, &Entity), walker: &Entity) -> Self {
        let Some(prop) = target.placed().filter(|_| target.class() == Class::Prop) else {
            return Self { to: feet(target).into(), prop: None };
        };
        Self {
            to: prop.volume.hull.project_point(&prop.pose, walker.position(), true).point.into(),
            prop: Some(slot),
        }
    }
}

impl Routes {
    pub fn begin_walk(
        &mut self,
        cx: &Context,
        payer: Option<ModId>,
        (walker, entity): (Slot, &Entity),
        goal: Goal,
        group: Option<(&Arc<Group>, usize)>,
    ) -> Walk {
        cx.work.add(300);
        let travelling = group.map(|(group, _)| group.travelling.clone());
        if let Some((token, placed)) = travelling.as_ref().zip(entity.placed())
            && entity.prototype.obstructs()
            && self.travelling.insert(walker, Arc::downgrade(token)).is_none()
        {
            self.vacated.push(placed.bounds());
        }
        let here = flat(entity.position());
        Walk {
            walker,
            payer,
            gauge: Gauge::of(size_of(entity)),
            goal,
            group: group.filter(|it| it.0.count > 1).map(|(group, number)| (group.clone(), number)),
            route: None,
            target_at: Vec3::MAX,
            next: 0,
            asked: None,
            reviewed_at: cx.tick,
            last: (entity.position(), f32::MAX),
            fruitless_ticks: 0,
            setbacks: (here, 0, 0),
            _travelling: travelling,
        }
    }
}

impl Walk {
    fn found(&self) -> Option<&Found> {
        self.route.as_ref()?.0.get()?.as_ref().ok()
    }

    /// How far it has to go, if it is on the last stretch and on that floor.
    pub fn straight_to_end(&self, walker: &Entity) -> Option<f32> {
        let points = &self.found()?.points;
        let left = Some(points[points.len() - 1]).filter(|_| self.next + 1 >= points.len())?
            - feet(walker);
        (left.y.abs() <= ASTRAY).then(|| flat(left).length())
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some()
    }

    fn ask(&mut self, routes: &mut Routes, cx: &Context) {
        cx.work.add(100);
        let wanted = Wanted::Way { to: self.goal.to, prop: self.goal.prop };
        self.asked = Some(routes.ask(self.payer, self.gauge, Start::Walker(self.walker), wanted));
        self.reviewed_at = cx.tick;
    }

    /// Asks again once a target has moved by enough to matter from this far off.
    pub fn keep_after(
        &mut self,
        routes: &mut Routes,
        cx: &Context,
        walker: &Entity,
        (slot, target): (Slot, &Entity),
    ) {
        let there = flat(target.position());
        let (moved, apart) =
            (there.distance(flat(self.target_at)), there.distance(flat(walker.position())));
        let is_due = || cx.tick >= self.reviewed_at + cx.ticks_in(REVIEW_MS);
        let has_climbed = || (target.position().y - self.target_at.y).abs() > ASTRAY;
        if self.asked.is_none()
            && (moved > (0.2 * apart).max(0.5)
                || (is_due() && (moved > 0.1 * apart || has_climbed())))
        {
            (self.goal, self.target_at, self.setbacks.2) =
                (Goal::at((slot, target), walker), target.position(), 0);
            self.ask(routes, cx);
        }
    }

    /// Takes any route that has been found, and asks for one if that is called for.
    pub fn keep_informed(
        &mut self,
        routes: &mut Routes,
        cx: &Context,
        walker: &Entity,
    ) -> Result<(), NoRoute> {
        let here = flat(walker.position());
        if let Some(answered) = self.asked.take_if(|it| it.0.get().is_some()) {
            let start = answered.answer().transpose()?.map_or(here, |points| flat(points[0]));
            // If it has walked on meanwhile, only the way back to the start is known to be clear.
            self.next = usize::from(start.distance(here) <= NEAR_ENOUGH);
            (self.route, self.last.1) = (Some(answered), f32::MAX);
        }
        let has_spot = self.group.is_some() && self.take_spot(routes);
        if has_spot || (self.asked.is_none() && (self.route.is_none() || self.has_way_changed(cx)))
        {
            self.ask(routes, cx);
        }
        Ok(())
    }

    fn has_way_changed(&mut self, cx: &Context) -> bool {
        if cx.tick < self.reviewed_at + cx.ticks_in(REVIEW_MS) {
            return false;
        }
        self.reviewed_at = cx.tick;
        let crossed = self.found().map_or(&[][..], |it| &it.crossed);
        cx.work.add(3 * crossed.len());
        crossed.iter().any(Watch::has_changed)
    }

    fn take_spot(&mut self, routes: &mut Routes) -> bool {
        let (Some((group, number)), Some(found)) = (&self.group, self.found()) else {
            return false;
        };
        let end = Start::Point(found.points[found.points.len() - 1]);
        let spots = group
            .spots
            .get_or_init(|| routes.ask(self.payer, group.gauge, end, Wanted::Spots(group.count)));
        let Some(spots) = spots.answer().map(Result::unwrap_or_default) else { return false };
        // In a room too small for all, some share.
        let spot = number.checked_rem(spots.len()).map(|place| spots[place]);
        self.goal.to = spot.map_or(self.goal.to, Destination::from);
        self.group = None;
        spot.is_some()
    }

    /// Judges the tick before, in which it tried to go on by `step` metres, and says where to go next.
    pub fn stride(&mut self, cx: &Context, walker: &Entity, step: f32) -> Stride {
        let here = flat(walker.position());
        let (was, was_from) = std::mem::replace(&mut self.last, (walker.position(), f32::MAX));
        let Some((&point, count)) = self
            .found()
            .map(|it| (&it.points[self.next.min(it.points.len() - 1)], it.points.len()))
        else {
            return Stride::Wait;
        };
        // The goal itself may be a little too near a wall to be on the route.
        let is_goal =
            self.next + 1 >= count && flat(point).distance(self.goal.to.point) <= NEAR_ENOUGH;
        let point = if is_goal { on_level(self.goal.to.point, point.y) } else { point };
        let (left, is_measured) = (flat(point).distance(here), was_from < f32::MAX);
        let is_on_its_floor =
            || !walker.class().is_mobile() || (point.y - feet(walker).y).abs() <= ASTRAY;
        if self.next == count {
            return match left <= ASTRAY && is_on_its_floor() {
                _ if self.asked.is_some() || self.group.is_some() => Stride::Wait,
                true => Stride::Arrived,
                false if walker.position().y < was.y => Stride::Wait,
                false => self.set_back(here),
            };
        }
        let has_progressed = was_from - left >= (step / 8.0).max(1e-5);
        let has_tried_enough =
            left <= NEAR_ENOUGH / 8.0 || self.fruitless_ticks >= cx.ticks_in(REVIEW_MS / 2);
        if left == 0.0 || (left <= NEAR_ENOUGH && !has_progressed && has_tried_enough) {
            self.next += 1;
            self.last.0 = was;
            return self.stride(cx, walker, step);
        }
        self.last.1 = left;
        // The count goes on through a new route, or a world that keeps changing would hide a stall.
        if is_measured && (has_progressed || self.asked.is_none()) {
            self.fruitless_ticks = if has_progressed { 0 } else { self.fruitless_ticks + 1 };
        }
        let was_moved = is_measured && here.distance(flat(was)) > step + ASTRAY;
        if was_moved || self.fruitless_ticks >= cx.ticks_in(REVIEW_MS) {
            return self.set_back(here);
        }
        Stride::Toward(point)
    }

    /// It has gone another way for a tick, which says nothing of its progress.
    pub fn pause(&mut self) {
        self.last.1 = f32::MAX;
    }

    fn set_back(&mut self, here: Vec2) -> Stride {
        let (place, in_place, in_all) = self.setbacks;
        self.fruitless_ticks = 0;
        let in_place = if place.distance(here) < ASTRAY { in_place + 1 } else { 1 };
        (self.route, self.asked, self.setbacks) = (None, None, (here, in_place, in_all + 1));
        match in_place >= MOST_SETBACKS.0 || in_all >= MOST_SETBACKS.1 {
            true => Stride::Stuck,
            false => Stride::Wait,
        }
    }
}
