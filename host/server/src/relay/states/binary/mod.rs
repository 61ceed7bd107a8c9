//! States for version 2 of the protocol, which `docs/binary-states.md` describes.
//!
//! A square is sent on the frames whose number its period divides. So the clients that get it at one
//! rate have the same history of it, and share one encoding.
//!
//! Invariant: a client has the description of every member of its groups, as of that group's last
//! snapshot, except for those that are noted as [`Undescribed`].

mod budget;
mod group;
mod nearest;
mod undescribed;

use std::sync::Arc;

use glam::Vec3;

pub use self::budget::Allowance;
use self::budget::{Budget, Nearness};
use self::group::{Group, Update};
use self::nearest::Nearest;
use self::undescribed::Undescribed;
use super::Map;
use super::scene::{Scene, Stay, Whereabouts};
use super::snapshot::Snapshot;
use super::square::{SQUARES_IN_VIEW, Square};
use crate::game::Steering;
use crate::protocol::binary::{Numbers, section};

/// Past this size a state gets no further descriptions, and no squares that are new to the client.
const ROOMY_BYTES: usize = 8 << 10;

/// What the states of one frame share.
#[derive(Default)]
pub struct Round {
    updates: Updates,
    /// Each is written here, and then copied at its true size.
    buffer: Vec<u8>,
}

/// By square and [history](Group::history).
type Updates = Map<(Square, [u64; 2]), Update>;

pub struct Viewer {
    /// By [`Square::place_in_view`].
    squares: [Seen; SQUARES_IN_VIEW],
    /// The square that last had a description beyond the budget.
    last_served: usize,
    nearest: Nearest,
    nearest_group: Group,
    /// The size of that group's last section.
    nearest_cost: f32,
    budget: Budget,
    steering: Option<Steering>,
    is_steering_news: bool,
    has_begun: bool,
}

#[derive(Default)]
struct Seen {
    square: Square,
    group: Group,
    undescribed: Undescribed,
    /// The usual size of an update.
    cost: f32,
}

/// One state in the making.
struct Draft<'a> {
    scene: &'a Scene,
    bytes: &'a mut Vec<u8>,
    /// The size past which descriptions wait.
    room: usize,
    /// While this is false, one goes whatever the budget.
    has_description: bool,
}

impl Draft<'_> {
    fn has_room(&self) -> bool {
        self.bytes.len() < self.room || !self.has_description
    }

    fn describe(&mut self, id: u64) {
        if let Some(shown) = self.scene.entity(id) {
            self.bytes.section(section::DESCRIPTION, &[shown.description.as_bytes()]);
            self.has_description = true;
        }
    }
}

impl Viewer {
    pub fn new(allowance: Allowance) -> Self {
        Self {
            squares: Default::default(),
            last_served: 0,
            nearest: Nearest::default(),
            nearest_group: Group::default(),
            nearest_cost: 0.0,
            budget: Budget::new(allowance),
            steering: None,
            is_steering_news: false,
            has_begun: false,
        }
    }

    pub fn steered(&mut self, steering: Steering) {
        (self.steering, self.is_steering_news) = (Some(steering), true);
    }

    /// This frame's state as seen from `eye`, unless there is nothing to tell.
    pub fn state(
        &mut self,
        scene: &Scene,
        Round { updates, buffer: bytes }: &mut Round,
        body: Option<u64>,
        eye: Vec3,
    ) -> Option<Vec<u8>> {
        bytes.clear();
        let heading = bytes.unsigned(scene.tick).len();
        if let Some(steering) = self.steering.filter(|_| std::mem::take(&mut self.is_steering_news))
        {
            let mut content = Vec::new();
            content.unsigned(steering.sequence.into()).unsigned(scene.tick - steering.tick);
            bytes.section(section::STEERING, &[&content]);
        }
        let view = self.look_around(scene.frame, eye, bytes);
        let room = self.budget.unspent().min(ROOMY_BYTES);
        let mut draft = Draft { scene, bytes, room, has_description: false };

        self.write_nearest(&mut draft, body, &view);
        self.write_squares(&mut draft, updates, &view);
        self.catch_up(&mut draft, &view);
        self.budget.spend(draft.bytes.len());

        // One who walks into a wall needs to hear that they are getting nowhere.
        let is_awaited = !std::mem::replace(&mut self.has_begun, true)
            || self.steering.is_some_and(|steering| steering.is_walking);
        (is_awaited || draft.bytes.len() > heading).then(|| draft.bytes.clone())
    }

    /// Forgets the squares that are out of sight and plans the rest, which it lists, nearest first.
    fn look_around(&mut self, frame: u64, eye: Vec3, out: &mut Vec<u8>) -> View {
        let (mut view, mut costs) = ([(0, Nearness::Far); SQUARES_IN_VIEW], [0.0; 3]);
        for (entry, square) in view.iter_mut().zip(Square::at(eye).in_view()) {
            let (place, nearness) = (square.place_in_view(), Nearness::at(square.metres_from(eye)));
            let seen = &mut self.squares[place];
            if seen.square != square {
                if !seen.group.last.members.is_empty() {
                    let [x, z] = seen.square.coordinates();
                    out.section(section::FORGET, &[Vec::new().signed(x).signed(z)]);
                }
                *seen = Seen { square, ..Seen::default() };
            }
            costs[nearness as usize] += seen.cost;
            *entry = (place, nearness);
        }
        self.budget.plan(frame, costs, self.nearest_cost);
        view
    }

    fn write_nearest(&mut self, draft: &mut Draft<'_>, body: Option<u64>, view: &View) {
        let near = view.iter().filter(|(_, nearness)| *nearness == Nearness::Near);
        let near = near.map(|&(place, _)| &self.squares[place]);
        let is_needed = self.budget.period(Nearness::Near) > 1
            || near.clone().any(|seen| seen.undescribed.next().is_some());
        let next = match body.filter(|_| is_needed) {
            Some(body) => self.nearest.snapshot(draft.scene, body, near.map(|seen| seen.square)),
            None => {
                self.nearest.clear();
                Snapshot::default()
            }
        };
        self.nearest_cost = 0.0;
        if next.members == self.nearest_group.last.members {
            return;
        }
        let update = self.nearest_group.update_to(&next, draft.scene, None);
        draft.bytes.section(section::NEAREST, &[&update.instructions]);
        for (id, _) in update.to_describe.iter().filter(|&&(id, it)| !self.knows(id, it)) {
            draft.describe(*id);
        }
        self.nearest_cost = update.instructions.len() as f32;
        self.nearest_group.advance(Arc::new(next));
    }

    fn write_squares(&mut self, draft: &mut Draft<'_>, updates: &mut Updates, view: &View) {
        let (scene, mut sent, mut head) = (draft.scene, [None; SQUARES_IN_VIEW], Vec::new());
        for &(place, nearness) in view {
            let (seen, period) = (&mut self.squares[place], self.budget.period(nearness));
            let ([x, z], is_new) = (seen.square.coordinates(), seen.group.last.members.is_empty());
            // Squares take turns, so that slow ones do not all fall on one frame.
            let is_due = scene.frame.wrapping_add_signed((x + 5 * z).into()).is_multiple_of(period);
            if !is_due || (is_new && draft.bytes.len() > ROOMY_BYTES) {
                continue;
            }
            let next = scene.snapshot(seen.square);
            seen.cost *= 0.5;
            if next.frame == seen.group.last.frame {
                continue;
            }
            let update = updates.entry((seen.square, seen.group.history()));
            let update =
                update.or_insert_with(|| seen.group.update_to(next, scene, Some(seen.square)));
            head.clear();
            head.signed(x).signed(z).unsigned(period);
            draft.bytes.section(section::SQUARE, &[&head, &update.instructions]);
            // A first picture says nothing of what updates will cost.
            if !is_new {
                seen.cost += 0.5 * (2 + head.len() + update.instructions.len()) as f32;
            }
            sent[place] = Some(next);
            for &(id, whereabouts) in &update.to_describe {
                if self.knows(id, whereabouts) {
                    continue;
                } else if !draft.has_room() {
                    self.squares[place].undescribed.add_from(id);
                    break;
                }
                draft.describe(id);
            }
        }
        // Only now, so that one who crosses between two squares is known from the one that they left.
        for (seen, next) in self.squares.iter_mut().zip(sent) {
            next.into_iter().for_each(|next| seen.group.advance(next.clone()));
        }
    }

    /// The nearest squares have the room first. Those that still wait take turns at one description more.
    fn catch_up(&mut self, draft: &mut Draft<'_>, view: &View) {
        view.iter().for_each(|&(place, _)| self.squares[place].catch_up(draft));
        let places = (1..=SQUARES_IN_VIEW).map(|it| (self.last_served + it) % SQUARES_IN_VIEW);
        let mut waiting = places.filter(|&place| self.squares[place].undescribed.next().is_some());
        if let Some(place) = waiting.next() {
            (self.last_served, draft.has_description) = (place, false);
            self.squares[place].catch_up(draft);
        }
    }

    /// Whether the client had this entity's description when the frame began.
    fn knows(&self, id: u64, Whereabouts { described, now, before }: Whereabouts) -> bool {
        let had = |Stay { square, since }, until| {
            let seen = &self.squares[square.place_in_view()];
            seen.square == square
                && (since.max(described)..until).contains(&seen.group.last.frame)
                && !seen.undescribed.may_include(id)
        };
        had(now, u64::MAX) || before.is_some_and(|stay| had(stay, now.since))
    }
}

/// Each square's place and nearness.
type View = [(usize, Nearness); SQUARES_IN_VIEW];

impl Seen {
    /// Sends the descriptions that had to wait, as far as there is room.
    fn catch_up(&mut self, draft: &mut Draft<'_>) {
        let Some(first) = self.undescribed.next() else { return };
        let (Ok(start) | Err(start)) = self.group.last.find(first);
        let mut ids = self.group.last.members[start..].iter().map(|member| member.id).peekable();
        while let Some(id) = ids.next_if(|_| draft.has_room()) {
            draft.describe(id);
        }
        self.undescribed.pause_at(ids.next());
    }
}
