//! One payer's requests, sorted by how much work each has turned out to need, so that a short search
//! never waits for a long one.

use std::collections::VecDeque;
use std::sync::Weak;

use glam::Vec3;

use super::map::Gauge;
use super::search::{Search, Turn, Wanted};
use super::{Answer, feet};
use crate::model::Slot;

/// The estimated nanoseconds that a search gets in each class, before it is moved to the next.
const ALLOWANCES: [u64; 4] = [250_000, 4_000_000, 64_000_000, u64::MAX];

#[derive(Clone, Copy)]
pub(super) enum Start {
    Point(Vec3),
    /// Wherever it is when the search begins.
    Walker(Slot),
}

pub(super) struct Request {
    pub answer: Weak<Answer>,
    pub gauge: Gauge,
    pub start: Start,
    pub wanted: Wanted,
}

/// Only its first request is under way, which bounds their memory. The others begin again in their turn.
#[derive(Default)]
struct Class {
    waiting: VecDeque<Request>,
    under_way: Option<Search>,
    spent: u64,
}

#[derive(Default)]
pub(super) struct Backlog {
    classes: [Class; ALLOWANCES.len()],
    /// The one that had the last turn.
    served: usize,
}

impl Backlog {
    pub fn push(&mut self, request: Request) {
        self.classes[0].waiting.push_back(request);
    }

    pub fn is_empty(&self) -> bool {
        self.classes.iter().all(|class| class.waiting.is_empty())
    }

    pub fn take_turn(&mut self, turn: &mut Turn<'_>) {
        let mut order = (1..=ALLOWANCES.len()).map(|it| (self.served + it) % ALLOWANCES.len());
        let Some(number) = order.find(|&it| !self.classes[it].waiting.is_empty()) else { return };
        self.served = number;
        let work = &turn.space.cx.work;
        while work.total() < turn.until
            && let class = &mut self.classes[number]
            && let Some(request) = class.waiting.front()
        {
            let before = work.total();
            class.under_way = request.advance(class.under_way.take(), turn);
            class.spent += work.total() - before;
            if class.under_way.is_some() && class.spent < ALLOWANCES[number] {
                continue;
            }
            class.spent = 0;
            if let Some((request, search)) = class.waiting.pop_front().zip(class.under_way.take()) {
                let next = &mut self.classes[number + 1];
                if next.waiting.is_empty() {
                    next.under_way = Some(search);
                }
                next.waiting.push_back(request);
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
                Search::new(self.gauge, feet(turn.space.entities.get(slot)?), self.wanted)
            }
        };
        turn.space.cx.work.add(600);
        let Some(outcome) = search.advance(turn) else { return Some(search) };
        answer.get_or_init(|| outcome);
        None
    }
}
