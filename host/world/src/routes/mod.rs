//! Routes: ways round obstacles, found within a budget and walked while the world changes.
//!
//! Invariant: those who ask take equal turns, and pay for the tiles that their searches need. A mod
//! that asks for too much delays only its own routes.
//! Invariant: until the first request, nothing here runs and the physics notes nothing for it.

mod map;
mod search;
mod walk;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock, Weak};

use glam::Vec3;

use self::map::{Gauge, Tiles};
use self::search::{Found, Search, Turn, Wanted};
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

#[derive(Clone, Copy)]
enum Start {
    Point(Vec3),
    /// Wherever it is when the search begins.
    Walker(Slot),
}

struct Request {
    answer: Weak<Answer>,
    gauge: Gauge,
    start: Start,
    wanted: Wanted,
}

/// One payer's requests. Each gets one turn at once, so a short search never waits for a long one.
#[derive(Default)]
struct Backlog {
    fresh: VecDeque<Request>,
    /// Those that needed more. Only the first is under way, which bounds their memory.
    long: VecDeque<Request>,
    under_way: Option<Search>,
    /// Whether the next turn is for that one.
    is_long_next: bool,
}

#[derive(Default)]
pub(crate) struct Routes {
    is_in_use: bool,
    tiles: Tiles,
    /// In the order of their next turns. `None` is the players and the operator.
    backlogs: VecDeque<(Option<ModId>, Backlog)>,
    /// Solid things that are on a route themselves, and so are in no one's way for as long as that lasts.
    travelling: BTreeMap<Slot, Weak<()>>,
}

impl Routes {
    pub fn find(
        &mut self,
        payer: Option<ModId>,
        from: Vec3,
        to: Destination,
        size: WalkerSize,
    ) -> RouteRequest {
        self.ask(payer, Gauge::of(size), Start::Point(from), Wanted::Way { to, within: 0.0 })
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
        self.backlogs[place].1.fresh.push_back(Request {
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
        let (mut changed, until) = (physics.take_changed_solids(), cx.work.total() + budget);
        changed.retain(|(slot, _)| !self.travelling.contains_key(slot));
        let at_rest = self.travelling.extract_if(.., |_, walk| walk.strong_count() == 0);
        changed.extend(
            at_rest.filter_map(|(slot, _)| Some((slot, entities.get(slot)?.placed()?.bounds()))),
        );
        for (_, bounds) in changed {
            self.tiles.forget_near(&bounds, &cx.work);
            if cx.work.total() > until {
                return self.tiles.forget_all();
            }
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
            if !(backlog.fresh.is_empty() && backlog.long.is_empty()) {
                self.backlogs.push_back((payer, backlog));
            }
            if space.cx.work.total() >= until {
                break;
            }
        }
    }
}

impl Backlog {
    fn take_turn(&mut self, turn: &mut Turn<'_>) {
        let (work, turn_ends) = (&turn.space.cx.work, turn.until);
        self.is_long_next = !self.is_long_next;
        if self.fresh.is_empty() || (self.is_long_next && !self.long.is_empty()) {
            while work.total() < turn_ends
                && let Some(request) = self.long.front()
            {
                self.under_way = request.advance(self.under_way.take(), turn);
                self.long.pop_front_if(|_| self.under_way.is_none());
            }
            return;
        }
        while work.total() < turn_ends
            && let Some(request) = self.fresh.pop_front()
        {
            turn.until = work.total() + TURN;
            if let Some(search) = request.advance(None, turn) {
                if self.long.is_empty() {
                    self.under_way = Some(search);
                }
                self.long.push_back(request);
            }
        }
    }
}

impl Request {
    /// Begins its search or goes on with it, and gives that back if it needs another turn.
    fn advance(&self, search: Option<Search>, turn: &mut Turn<'_>) -> Option<Search> {
        turn.space.cx.work.add(20);
        let answer = self.answer.upgrade()?;
        let mut search = match (search, self.start) {
            (Some(search), _) => search,
            (None, Start::Point(from)) => Search::new(self.gauge, from, self.wanted),
            (None, Start::Walker(slot)) => {
                Search::new(self.gauge, walk::feet(turn.space.entities.get(slot)?), self.wanted)
            }
        };
        turn.space.cx.work.add(600);
        let Some(outcome) = search.advance(turn) else { return Some(search) };
        answer.get_or_init(|| outcome);
        None
    }
}
