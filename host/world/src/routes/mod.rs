//! Routes: ways round obstacles, found within a budget and walked while the world changes.
//!
//! Invariant: those who ask take equal turns, and pay for the tiles that their searches need. A mod
//! that asks for too much delays only its own routes.
//! Invariant: until the first request, nothing here runs and the physics notes nothing for it.

mod backlog;
mod map;
mod search;
mod walk;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock, Weak};

use glam::Vec3;

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use self::backlog::{Backlog, Request, Start};
use self::map::{Gauge, Tiles};
use self::search::{Found, Turn, Wanted};
pub(crate) use self::walk::{Goal, Group, Stride, Walk, feet};
use crate::context::Context;
use crate::entities::Entities;
use crate::model::Slot;
use crate::physics::{Physics, Space};
use crate::{Destination, ModId, NoRoute, WalkerSize};

/// Estimated nanoseconds in one turn.
const TURN: u64 = 250_000;

type Answer = OnceLock<Result<Found, NoRoute>>;

/// A search that has been asked for. Dropping this calls it off.
#[derive(Debug)]
pub struct RouteRequest(Arc<Answer>);

impl RouteRequest {
    /// Points on the floor, from the start to the end. `None` while the search goes on.
    pub fn answer(&self) -> Option<Result<&[Vec3], NoRoute>> {
        Some(self.0.get()?.as_ref().map(|found| &found.points[..]).map_err(|why| *why))
    }
}

#[derive(Default)]
pub(crate) struct Routes {
    is_in_use: bool,
    tiles: Tiles,
    /// In the order of their next turns. `None` is the players and the operator.
    backlogs: VecDeque<(Option<ModId>, Backlog)>,
    /// Solid things that are on a route themselves, and so are in no one's way for as long as that lasts.
    travelling: BTreeMap<Slot, Weak<()>>,
    /// Where those stood that have set out since the last step.
    vacated: Vec<Aabb>,
}

impl Routes {
    pub fn find(
        &mut self,
        payer: Option<ModId>,
        from: Vec3,
        to: Destination,
        size: WalkerSize,
    ) -> RouteRequest {
        self.ask(payer, Gauge::of(size), Start::Point(from), Wanted::Way { to, prop: None })
    }

    fn ask(
        &mut self,
        payer: Option<ModId>,
        gauge: Result<Gauge, NoRoute>,
        start: Start,
        wanted: Wanted,
    ) -> RouteRequest {
        let gauge = match gauge {
            Ok(gauge) => gauge,
            Err(why) => return RouteRequest(Arc::new(Err(why).into())),
        };
        self.is_in_use = true;
        let place = self.backlogs.iter().position(|it| it.0 == payer).unwrap_or_else(|| {
            self.backlogs.push_back((payer, Backlog::default()));
            self.backlogs.len() - 1
        });
        let answer = Arc::default();
        self.backlogs[place].1.push(Request {
            answer: Arc::downgrade(&answer),
            gauge,
            start,
            wanted,
        });
        RouteRequest(answer)
    }

    pub fn tiles_surveyed(&self) -> u64 {
        self.tiles.surveyed
    }

    #[inline]
    pub fn step(&mut self, cx: &Context, entities: &Entities, physics: &mut Physics) {
        if self.is_in_use {
            let budget = u64::from(cx.limits.route_work_us) * 1000;
            self.forget_what_changed(cx, entities, physics, budget);
            self.take_turns(&Space { physics, cx, entities }, cx.work.total() + budget);
        }
    }

    fn forget_what_changed(
        &mut self,
        cx: &Context,
        entities: &Entities,
        physics: &mut Physics,
        budget: u64,
    ) {
        let (mut changed, until) = (std::mem::take(&mut self.vacated), cx.work.total() + budget);
        let moved = physics.take_changed_solids().into_iter();
        changed
            .extend(moved.filter(|(slot, _)| !self.travelling.contains_key(slot)).map(|it| it.1));
        let at_rest = self.travelling.extract_if(.., |_, walk| walk.strong_count() == 0);
        changed
            .extend(at_rest.filter_map(|(slot, _)| Some(entities.get(slot)?.placed()?.bounds())));
        while cx.work.total() < until
            && let Some(bounds) = changed.pop()
        {
            self.tiles.forget_near(&bounds, &cx.work);
        }
        // There is no time to tell the rest apart.
        if let Some(bounds) = changed.into_iter().reduce(|all, it| all.merged(&it)) {
            self.tiles.forget_near(&bounds, &cx.work);
        }
    }

    fn take_turns(&mut self, space: &Space<'_>, until: u64) {
        let is_obstacle = |slot| !self.travelling.contains_key(&slot);
        while let Some((payer, mut backlog)) = self.backlogs.pop_front() {
            let turn_ends = space.cx.work.total() + TURN;
            backlog.take_turn(&mut Turn {
                space,
                tiles: &mut self.tiles,
                is_obstacle: &is_obstacle,
                until: turn_ends,
            });
            if !backlog.is_empty() {
                self.backlogs.push_back((payer, backlog));
            }
            if space.cx.work.total() >= until {
                break;
            }
        }
    }
}
