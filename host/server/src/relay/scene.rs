//! The world as clients are shown it, in square cells, and the `state` messages cut from it.
//!
//! A change is encoded once, into its cell. A message is those cells' text joined together, and is
//! shared by all the clients who have the same view.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use glam::{IVec2, Vec3, Vec3Swizzles};
use serde_json::json;

use crate::game::{Appearance, Frame, Sighting};
use crate::outbox::Encoded;

const CELL_METRES: f32 = 32.0;
/// A client sees its own cell and this many more in each direction.
const VIEW_CELLS: i32 = 2;
/// More than this in one cell are not shown, bar players, so that no mod can swamp the clients.
const SHOWN_PER_CELL: usize = 2048;

/// A cell's column and row.
pub type Place = IVec2;

#[derive(Default)]
pub struct Scene {
    tick: u64,
    /// By token.
    entities: HashMap<u64, Shown>,
    cells: HashMap<Place, Cell>,
    /// The token of each player's body, by session number.
    bodies: HashMap<u64, u64>,
    last_id: u64,
}

struct Shown {
    /// Shorter on the wire than its token.
    id: u64,
    place: Place,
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
    left: Vec<(u64, Option<Place>)>,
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
        frame.changed.into_iter().for_each(|sighting| self.show(sighting));
    }

    pub fn place_of(&self, session: u64) -> Option<Place> {
        let body = self.entities.get(self.bodies.get(&session)?)?;
        body.appearance
            .player
            .as_ref()
            .is_some_and(|(possessor, _)| *possessor == session)
            .then_some(body.place)
    }

    pub fn forget_player(&mut self, session: u64) {
        self.bodies.remove(&session);
    }

    fn hide(&mut self, token: u64) {
        if let Some(shown) = self.entities.remove(&token) {
            self.take_member(shown.id, shown.place, None);
        }
    }

    fn take_member(&mut self, id: u64, from: Place, to: Option<Place>) {
        let cell = self.cells.entry(from).or_default();
        cell.members.remove(&id);
        cell.left.push((id, to));
    }

    fn show(&mut self, Sighting { token, position, yaw, appearance }: Sighting) {
        let place = (position.xz() / CELL_METRES).floor().as_ivec2();
        let before = self
            .entities
            .get(&token)
            .map(|shown| (shown.id, shown.place, shown.appearance == appearance));
        let enters = before.is_none_or(|(_, was, _)| was != place);
        let crowded =
            self.cells.get(&place).is_some_and(|cell| cell.members.len() >= SHOWN_PER_CELL);
        if enters && crowded && appearance.player.is_none() {
            return self.hide(token);
        }
        self.last_id += u64::from(before.is_none());
        let (id, was, looks_the_same) = before.unwrap_or((self.last_id, place, false));
        if was != place {
            self.take_member(id, was, Some(place));
        }

        let cell = self.cells.entry(place).or_default();
        let member = cell.members.entry(id).or_default();
        member.pose = pose(id, position, yaw);
        cell.moved += &member.pose;
        if enters || !looks_the_same {
            member.description = describe(id, &appearance);
            cell.described += &member.description;
            self.bodies.extend(appearance.player.as_ref().map(|(session, _)| (*session, token)));
            self.entities.insert(token, Shown { id, place, appearance });
        }
    }

    /// What takes a client from the last frame, seen from `before`, to this one, seen from `now`.
    /// With no `before` it starts afresh. `None` if there is nothing to tell.
    pub fn message(&self, before: Option<Place>, now: Place) -> Option<Encoded> {
        let (mut entities, mut poses, mut gone) = (String::new(), String::new(), String::new());
        for (place, cell) in self.around(now) {
            if before.is_some_and(|before| sees(before, place)) {
                entities += &cell.described;
                poses += &cell.moved;
            } else {
                entities.extend(cell.members.values().map(|member| &*member.description));
                poses.extend(cell.members.values().map(|member| &*member.pose));
            }
        }
        for (place, cell) in before.into_iter().flat_map(|before| self.around(before)) {
            let left = cell
                .left
                .iter()
                .filter(|(_, to)| !to.is_some_and(|to| sees(now, to)))
                .map(|(id, _)| id);
            let out_of_sight =
                (!sees(now, place)).then(|| cell.members.keys()).into_iter().flatten();
            left.chain(out_of_sight).for_each(|id| _ = write!(gone, "{id},"));
        }

        let (tick, reset) = (self.tick, before.is_none());
        let [entities, poses, gone] =
            [&entities, &poses, &gone].map(|items| items.trim_end_matches(','));
        (reset || !poses.is_empty() || !gone.is_empty()).then(|| {
            format!(r#"{{"type":"state","tick":{tick},"reset":{reset},"gone":[{gone}],"entities":[{entities}],"poses":[{poses}]}}"#).into()
        })
    }

    fn around(&self, centre: Place) -> impl Iterator<Item = (Place, &Cell)> {
        let span = || -VIEW_CELLS..=VIEW_CELLS;
        let places = span().flat_map(move |x| span().map(move |z| centre + IVec2::new(x, z)));
        places.filter_map(|place| Some((place, self.cells.get(&place)?)))
    }
}

fn sees(from: Place, place: Place) -> bool {
    (from - place).abs().max_element() <= VIEW_CELLS
}

fn pose(id: u64, Vec3 { x, y, z }: Vec3, yaw: f32) -> String {
    let [x, y, z, yaw] = [x, y, z, yaw].map(|number| (number * 100.0).round() as i32);
    format!("[{id},{x},{y},{z},{yaw}],")
}

fn describe(id: u64, appearance: &Appearance) -> String {
    let Appearance { key, look, color, scale, rotation, label, player, carried, held } = appearance;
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
    });
    description.as_object_mut().expect("written as one").retain(|_, value| !value.is_null());
    format!("{description},")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::*;

    fn sighting(token: u64, x: f32, z: f32) -> Sighting {
        Sighting {
            token,
            position: Vec3::new(x, 0.0, z),
            yaw: 0.0,
            appearance: Appearance::default(),
        }
    }

    /// What a client knows: each entity's last pose, by id.
    #[derive(Debug, Default, PartialEq)]
    struct Picture(BTreeMap<u64, Value>);

    impl Picture {
        fn after(mut self, message: Option<Encoded>) -> Self {
            let Some(message) = message else { return self };
            let state: Value = serde_json::from_str(&message).unwrap();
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
                .map(|token| sighting(token, draw(300) as f32 - 150.0, draw(40) as f32));
            scene.apply(Frame { tick, changed: changed.collect(), removed });
            let now = view.filter(|_| draw(3) > 0).unwrap_or(Place::new(draw(9) as i32 - 4, 0));
            picture = picture.after(scene.message(view.replace(now), now));
            assert_eq!(picture, Picture::default().after(scene.message(None, now)), "tick {tick}");
            seen += picture.0.len();
        }
        assert!(seen > 5000, "only {seen} were ever in view");
    }

    #[test]
    fn what_is_far_or_still_costs_nothing() {
        let mut scene = Scene::default();
        scene.apply(Frame {
            changed: vec![sighting(1, 0.0, 0.0), sighting(2, 500.0, 0.0)],
            ..Frame::default()
        });
        assert_eq!(Picture::default().after(scene.message(None, Place::ZERO)).0.len(), 1);
        scene.apply(Frame { changed: vec![sighting(2, 501.0, 0.0)], ..Frame::default() });
        assert_eq!(scene.message(Some(Place::ZERO), Place::ZERO), None);
    }

    #[test]
    fn a_heap_of_entities_is_cut_short_but_hides_no_player() {
        let mut changed: Vec<_> = (0..5000).map(|token| sighting(token, 1.0, 1.0)).collect();
        changed[4999].appearance.player = Some((7, "ada".into()));
        let mut scene = Scene::default();
        scene.apply(Frame { changed, ..Frame::default() });
        assert_eq!(
            Picture::default().after(scene.message(None, Place::ZERO)).0.len(),
            SHOWN_PER_CELL + 1
        );
        assert_eq!(scene.place_of(7), Some(Place::ZERO));
    }
}
