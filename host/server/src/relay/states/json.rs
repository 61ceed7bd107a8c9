//! States for version 1 of the protocol.
//!
//! All of its clients are sent states on the same frames. So a square's changes are encoded once,
//! and a message is shared by all who have the same view.

use std::fmt::Write;
use std::sync::Arc;

use super::Map;
use super::scene::Scene;
use super::snapshot::{Change, EMPTY, Member, Snapshot};
use super::square::Square;
use crate::outbox::Encoded;

/// A state is cut into several messages past this size, so that a slow client can answer pings between them.
const MESSAGE_BYTES: usize = 512 << 10;
/// States come less often where changes times viewers would otherwise exceed this in a second.
const DELIVERIES_PER_SECOND: u64 = 2_000_000;
const FEWEST_STATES_PER_SECOND: u64 = 4;

#[derive(Default)]
pub struct JsonStates {
    /// The squares that anyone had in view, as they were last sent.
    sent: Map<Square, Arc<Snapshot>>,
    next_tick: u64,
}

/// One frame's messages in the making.
pub struct Round<'a> {
    scene: &'a Scene,
    earlier: Map<Square, Arc<Snapshot>>,
    sent: &'a mut Map<Square, Arc<Snapshot>>,
    /// By square, and whether the client saw it before.
    changes: Map<(Square, bool), Lists>,
    by_view: Map<(Option<Square>, Square), Vec<Encoded>>,
}

/// Each is a run of JSON array items, every one followed by a comma.
#[derive(Default)]
struct Lists {
    entities: String,
    poses: String,
}

impl JsonStates {
    /// `None` if it is too soon. `deliveries` is this frame's changes times the viewers.
    pub fn begin<'a>(
        &'a mut self,
        scene: &'a Scene,
        deliveries: u64,
        tick_rate: u64,
    ) -> Option<Round<'a>> {
        (scene.tick >= self.next_tick).then(|| {
            let pause = deliveries * tick_rate / DELIVERIES_PER_SECOND;
            self.next_tick = scene.tick + pause.min(tick_rate / FEWEST_STATES_PER_SECOND);
            let (earlier, (changes, by_view)) =
                (std::mem::take(&mut self.sent), Default::default());
            Round { scene, earlier, sent: &mut self.sent, changes, by_view }
        })
    }
}

impl Round<'_> {
    /// What takes a client from the last round, seen from `before`, to this one, seen from `now`.
    /// With no `before` it starts afresh.
    pub fn messages(&mut self, before: Option<Square>, now: Square) -> &[Encoded] {
        if !self.by_view.contains_key(&(before, now)) {
            let messages = self.encode(before, now);
            self.by_view.insert((before, now), messages);
        }
        &self.by_view[&(before, now)]
    }

    fn encode(&mut self, before: Option<Square>, now: Square) -> Vec<Encoded> {
        let (scene, earlier) = (self.scene, &self.earlier);
        let as_sent = |square| earlier.get(&square).unwrap_or(&EMPTY);
        let mut state = State { tick: scene.tick, reset: before.is_none(), ..State::default() };
        for square in before.into_iter().flat_map(Square::in_view) {
            let (was, is) =
                (as_sent(square), if now.sees(square) { scene.snapshot(square) } else { &EMPTY });
            for change in was.changes_to(is).take_while(|_| was.frame != is.frame) {
                if let Change::Left(&Member { id, .. }) = change
                    && !scene.entity(id).is_some_and(|it| now.sees(it.whereabouts.now.square))
                {
                    let _ = write!(state.gone, "{id},");
                }
            }
        }
        let mut messages = Vec::new();
        for square in now.in_view() {
            let was_seen = before.is_some_and(|before| before.sees(square));
            let lists = self.changes.entry((square, was_seen)).or_insert_with(|| {
                self.sent.insert(square, scene.snapshot(square).clone());
                Lists::of(scene, if was_seen { as_sent(square) } else { &EMPTY }, square)
            });
            state.lists.entities += &lists.entities;
            state.lists.poses += &lists.poses;
            if state.lists.entities.len() + state.lists.poses.len() > MESSAGE_BYTES {
                messages.extend(state.take());
            }
        }
        messages.extend(state.take());
        messages
    }
}

impl Lists {
    fn of(scene: &Scene, was: &Snapshot, square: Square) -> Self {
        let (mut lists, is) = (Self::default(), scene.snapshot(square));
        for change in was.changes_to(is).take_while(|_| was.frame != is.frame) {
            let (&Member { id, position, yaw, .. }, is_new) = match change {
                Change::Arrived(is) => (is, true),
                Change::Stayed { was, is } if was != is => (is, was.described != is.described),
                _ => continue,
            };
            if let Some(shown) = is_new.then(|| scene.entity(id)).flatten() {
                let _ = write!(lists.entities, "{},", shown.description);
            }
            let [x, y, z] = position.to_array();
            let _ = write!(lists.poses, "[{id},{x},{y},{z},{yaw}],");
        }
        lists
    }
}

/// A `state` message in the making.
#[derive(Default)]
struct State {
    tick: u64,
    reset: bool,
    gone: String,
    lists: Lists,
}

impl State {
    /// The message so far, unless it has nothing to tell.
    fn take(&mut self) -> Option<Encoded> {
        let Self { tick, reset, gone, lists } =
            std::mem::replace(self, Self { tick: self.tick, ..Self::default() });
        let [entities, poses, gone] =
            [&lists.entities, &lists.poses, &gone].map(|items| items.trim_end_matches(','));
        (reset || !poses.is_empty() || !gone.is_empty()).then(|| {
            format!(r#"{{"type":"state","tick":{tick},"reset":{reset},"gone":[{gone}],"entities":[{entities}],"poses":[{poses}]}}"#).into()
        })
    }
}
