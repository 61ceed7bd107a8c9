//! The world as clients are shown it, with a cell for each square, and the `state` messages cut from it.
//!
//! A change is encoded once, into its cell. A message is those cells' text joined together, and is
//! shared by all the clients who have the same view.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use glam::Vec3;
use serde_json::json;

use super::square::Square;
use crate::game::{Appearance, EntityState, Frame};
use crate::outbox::Encoded;

/// A state is cut into several messages past this size, so that a slow client can answer pings between them.
const MESSAGE_BYTES: usize = 512 << 10;

#[derive(Default)]
pub struct Scene {
    tick: u64,
    /// By token.
    entities: HashMap<u64, Shown>,
    cells: HashMap<Square, Cell>,
    /// The token of each player's body, by session number.
    bodies: HashMap<u64, u64>,
    last_id: u64,
}

struct Shown {
    /// Shorter on the wire than its token.
    id: u64,
    square: Square,
    appearance: Appearance,
}

/// Each string is a run of JSON array items, every one followed by a comma.
#[derive(Default)]
struct Cell {
    /// By id.
    members: BTreeMap<u64, Member>,
    described: String,
    moved: String,
    /// Those that left on this frame, and where to.
    left: Vec<(u64, Option<Square>)>,
}

#[derive(Default)]
struct Member {
    description: String,
    pose: String,
}

impl Scene {
    pub fn apply(&mut self, frame: Frame) {
        self.tick = frame.tick;
        self.cells.retain(|_, cell| {
            cell.described.clear();
            cell.moved.clear();
            cell.left.clear();
            !cell.members.is_empty()
        });
        frame.removed.into_iter().for_each(|token| self.hide(token));
        frame.changed.into_iter().for_each(|state| self.show(state));
    }

    pub fn square_of(&self, session: u64) -> Option<Square> {
        let body = self.entities.get(self.bodies.get(&session)?)?;
        body.appearance
            .player
            .as_ref()
            .is_some_and(|(possessor, _)| *possessor == session)
            .then_some(body.square)
    }

    pub fn forget_player(&mut self, session: u64) {
        self.bodies.remove(&session);
    }

    fn hide(&mut self, token: u64) {
        if let Some(shown) = self.entities.remove(&token) {
            self.take_member(shown.id, shown.square, None);
        }
    }

    fn take_member(&mut self, id: u64, from: Square, to: Option<Square>) {
        let cell = self.cells.entry(from).or_default();
        cell.members.remove(&id);
        cell.left.push((id, to));
    }

    fn show(&mut self, EntityState { token, position, yaw, appearance, .. }: EntityState) {
        let square = Square::at(position);
        let before = self
            .entities
            .get(&token)
            .map(|shown| (shown.id, shown.square, shown.appearance == appearance));
        let enters = before.is_none_or(|(_, was, _)| was != square);
        self.last_id += u64::from(before.is_none());
        let (id, was, looks_the_same) = before.unwrap_or((self.last_id, square, false));
        if was != square {
            self.take_member(id, was, Some(square));
        }

        let cell = self.cells.entry(square).or_default();
        let member = cell.members.entry(id).or_default();
        member.pose = pose(id, position, yaw);
        cell.moved += &member.pose;
        if enters || !looks_the_same {
            member.description = describe(id, &appearance);
            cell.described += &member.description;
            self.bodies.extend(appearance.player.as_ref().map(|(session, _)| (*session, token)));
            self.entities.insert(token, Shown { id, square, appearance });
        }
    }

    /// What takes a client from the last frame, seen from `before`, to this one, seen from `now`.
    /// With no `before` it starts afresh.
    pub fn messages(&self, before: Option<Square>, now: Square) -> Vec<Encoded> {
        let mut state = State { tick: self.tick, reset: before.is_none(), ..State::default() };
        for (square, cell) in before.into_iter().flat_map(|before| self.around(before)) {
            let left = cell.left.iter().filter(|(_, to)| !to.is_some_and(|to| now.sees(to)));
            let out_of_sight =
                (!now.sees(square)).then(|| cell.members.keys()).into_iter().flatten();
            for id in left.map(|(id, _)| id).chain(out_of_sight) {
                let _ = write!(state.gone, "{id},");
            }
        }
        let mut messages = Vec::new();
        for (square, cell) in self.around(now) {
            if before.is_some_and(|before| before.sees(square)) {
                state.entities += &cell.described;
                state.poses += &cell.moved;
            } else {
                state.entities.extend(cell.members.values().map(|member| &*member.description));
                state.poses.extend(cell.members.values().map(|member| &*member.pose));
            }
            if state.entities.len() + state.poses.len() > MESSAGE_BYTES {
                messages.extend(state.take());
            }
        }
        messages.extend(state.take());
        messages
    }

    fn around(&self, centre: Square) -> impl Iterator<Item = (Square, &Cell)> {
        centre.in_view().filter_map(|square| Some((square, self.cells.get(&square)?)))
    }
}

/// A `state` message in the making. Its lists are written as a [`Cell`]'s are.
#[derive(Default)]
struct State {
    tick: u64,
    reset: bool,
    gone: String,
    entities: String,
    poses: String,
}

impl State {
    /// The message so far, unless it has nothing to tell.
    fn take(&mut self) -> Option<Encoded> {
        let Self { tick, reset, gone, entities, poses } =
            std::mem::replace(self, Self { tick: self.tick, ..Self::default() });
        let [entities, poses, gone] =
            [&entities, &poses, &gone].map(|items| items.trim_end_matches(','));
        (reset || !poses.is_empty() || !gone.is_empty()).then(|| {
            format!(r#"{{"type":"state","tick":{tick},"reset":{reset},"gone":[{gone}],"entities":[{entities}],"poses":[{poses}]}}"#).into()
        })
    }
}

fn pose(id: u64, Vec3 { x, y, z }: Vec3, yaw: f32) -> String {
    let [x, y, z, yaw] = [x, y, z, yaw].map(|number| (number * 100.0).round() as i32);
    format!("[{id},{x},{y},{z},{yaw}],")
}

fn describe(id: u64, appearance: &Appearance) -> String {
    let Appearance { key, look, color, scale, rotation, label, player, carried, held, teleports } =
        appearance;
    let short = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    let label = label.as_ref().map(|label| {
        json!({
            "text": label.text,
            "offset": label.offset.to_array().map(short),
            "max_distance": short(label.max_distance),
            "fade": short(label.fade),
        })
    });
    let mut description = json!({
        "id": id,
        "key": key,
        "look": look,
        "color": color.map(|color| color.map(short)),
        "scale": scale.map(|scale| scale.to_array().map(short)),
        "rotation": rotation.map(|rotation| rotation.to_array().map(short)),
        "label": label,
        "player": player.as_ref().map(|(_, name)| name),
        "carried": carried.then_some(true),
        "held": held.then_some(true),
        "teleports": (*teleports > 0).then_some(teleports),
    });
    description.as_object_mut().expect("written as one").retain(|_, value| !value.is_null());
    format!("{description},")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::*;

    fn state(token: u64, x: f32, z: f32) -> EntityState {
        EntityState {
            token,
            owner: None,
            position: Vec3::new(x, 0.0, z),
            yaw: 0.0,
            appearance: Appearance::default(),
        }
    }

    /// What a client knows: each entity's last pose, by id.
    #[derive(Debug, Default, PartialEq)]
    struct Picture(BTreeMap<u64, Value>);

    impl Picture {
        fn after(self, messages: Vec<Encoded>) -> Self {
            messages.into_iter().fold(self, Self::after_one)
        }

        fn after_one(mut self, message: Encoded) -> Self {
            let state: Value = serde_json::from_str(&message).unwrap();
            if state["reset"] == true {
                self.0.clear();
            }
            let list = |field: &str| state[field].as_array().unwrap().iter();
            list("gone").for_each(|id| _ = self.0.remove(&id.as_u64().unwrap()));
            self.0.extend(
                list("entities").map(|entity| (entity["id"].as_u64().unwrap(), Value::Null)),
            );
            list("poses").for_each(|pose| {
                *self.0.get_mut(&pose[0].as_u64().unwrap()).expect("described first") = pose.clone()
            });
            self
        }
    }

    #[test]
    fn changes_add_up_to_the_same_picture_as_a_fresh_start() {
        let mut seed = 1_u64;
        let mut draw = |below: u64| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) % below
        };
        let (mut scene, mut picture, mut view, mut seen) =
            (Scene::default(), Picture::default(), None, 0);
        for tick in 0..500 {
            let tokens: BTreeSet<_> = (0..12).map(|_| draw(60)).collect();
            let (removed, changed): (Vec<_>, Vec<_>) =
                tokens.into_iter().partition(|_| draw(6) == 0);
            let changed = changed
                .into_iter()
                .map(|token| state(token, draw(300) as f32 - 150.0, draw(40) as f32));
            scene.apply(Frame { tick, changed: changed.collect(), removed });
            let now = view
                .filter(|_| draw(3) > 0)
                .unwrap_or(Square::at(Vec3::X * (draw(9) as f32 - 4.0) * 32.0));
            picture = picture.after(scene.messages(view.replace(now), now));
            assert_eq!(picture, Picture::default().after(scene.messages(None, now)), "tick {tick}");
            seen += picture.0.len();
        }
        assert!(seen > 5000, "only {seen} were ever in view");
    }

    #[test]
    fn what_is_far_or_still_costs_nothing() {
        let mut scene = Scene::default();
        scene.apply(Frame {
            changed: vec![state(1, 0.0, 0.0), state(2, 500.0, 0.0)],
            ..Frame::default()
        });
        assert_eq!(Picture::default().after(scene.messages(None, Square::default())).0.len(), 1);
        scene.apply(Frame { changed: vec![state(2, 501.0, 0.0)], ..Frame::default() });
        assert_eq!(scene.messages(Some(Square::default()), Square::default()).len(), 0);
    }

    #[test]
    fn a_large_state_comes_in_several_messages_that_add_up() {
        let changed = (0..20_000).map(|token| state(token, (token % 150) as f32 - 60.0, 0.0));
        let mut scene = Scene::default();
        scene.apply(Frame { changed: changed.collect(), ..Frame::default() });
        let messages = scene.messages(None, Square::default());
        assert!(messages.len() > 1 && messages.iter().all(|it| it.len() < 2 * MESSAGE_BYTES));
        assert_eq!(Picture::default().after(messages).0.len(), 20_000);
    }
}
