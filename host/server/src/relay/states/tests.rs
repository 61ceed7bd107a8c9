//! What clients make of the states that they are sent.

use std::f32::consts::TAU;

use axum::extract::ws::Message;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use roost_world::Label;
use serde_json::{Value, json};

use super::*;
use crate::game::{Appearance, EntityState, Steering};
use crate::protocol::{DecodedState, Opening, StateDecoder};

/// A world, and one client of each version who both see it from the entity with token 0.
struct Stage {
    states: States,
    world: BTreeMap<u64, EntityState>,
    next: Frame,
    binary: (Outbox, StateDecoder),
    /// With each entity's description and pose, by id.
    json: (Outbox, BTreeMap<u64, (Value, Value)>),
    frames: Vec<Vec<u8>>,
}

/// By token: the position in centimetres, and the label.
type Picture = BTreeMap<u64, ([i32; 3], String)>;

fn token_of(description: &Value) -> u64 {
    description["key"].as_str().unwrap().parse::<uuid::Uuid>().unwrap().as_u128() as u64
}

fn label_of(description: &Value) -> String {
    description["label"]["text"].as_str().unwrap_or_default().into()
}

impl Stage {
    fn new(bytes_per_second: u32) -> Self {
        let (mut states, [binary, json]) =
            (States::new(64, bytes_per_second), <[Outbox; 2]>::default());
        states.add_viewer(0, StateFormat::Binary, binary.clone());
        states.add_viewer(1, StateFormat::Json, json.clone());
        let (world, next, frames) = Default::default();
        let (binary, json) = ((binary, StateDecoder::default()), (json, BTreeMap::new()));
        let mut stage = Self { states, world, next, binary, json, frames };
        stage.put(0, Vec3::new(16.0, 0.0, 16.0), 0.0);
        stage
    }

    /// Every entity is a player, so that none is crowded out. The second client's body follows the first's.
    fn put(&mut self, token: u64, position: Vec3, yaw: f32) {
        let state = self.world.entry(token).or_insert_with(|| {
            let appearance = Appearance {
                key: uuid::Uuid::from_u128(token.into()),
                look: "character".into(),
                player: Some((token, format!("p{token}").into())),
                ..Appearance::default()
            };
            EntityState { token, owner: None, position, yaw, appearance }
        });
        (state.position, state.yaw) = (position, yaw);
        self.next.changed.push(state.clone());
        if token == 0 {
            self.put(1, position, yaw);
        }
    }

    fn label(&mut self, token: u64, text: String) {
        let Some(state) = self.world.get_mut(&token) else { return };
        state.appearance.label = Some(Label { text, ..Label::default() });
        self.next.changed.push(state.clone());
    }

    fn remove(&mut self, token: u64) {
        self.next.changed.retain(|state| state.token != token);
        self.next.removed.extend(self.world.remove(&token).map(|_| token));
    }

    fn show(&mut self) {
        let tick = self.next.tick + 4;
        self.states.show(std::mem::replace(&mut self.next, Frame { tick, ..Frame::default() }));
    }

    /// Shows a frame, has both clients read all that waits, and answers with the binary states and their size.
    fn step(&mut self) -> (Vec<DecodedState>, usize) {
        self.show();
        for message in self.json.0.take(true) {
            let (state, known): (Value, _) =
                (serde_json::from_slice(&message.into_data()).unwrap(), &mut self.json.1);
            known.retain(|_, _| state["reset"] == false);
            let list = |field: &str| state[field].as_array().unwrap().iter();
            list("gone").for_each(|id| _ = known.remove(&id.as_u64().unwrap()).unwrap());
            known.extend(
                list("entities").map(|it| (it["id"].as_u64().unwrap(), (it.clone(), Value::Null))),
            );
            list("poses")
                .for_each(|it| known.get_mut(&it[0].as_u64().unwrap()).unwrap().1 = it.clone());
        }
        let first = self.frames.len();
        self.frames
            .extend(self.binary.0.take(true).into_iter().map(|it| Message::into_data(it).to_vec()));
        let frames = &self.frames[first..];
        let states = frames.iter().map(|frame| self.binary.1.apply(frame).unwrap());
        (states.collect(), frames.iter().map(Vec::len).sum())
    }

    fn truth(&self) -> Picture {
        let eye = Square::at(self.world[&0].position);
        let seen = self.world.values().filter(|state| eye.sees(Square::at(state.position)));
        let entry = |state: &EntityState| {
            let label = state.appearance.label.clone().unwrap_or_default().text;
            (state.token, ((state.position.as_dvec3() * 100.0).round().as_ivec3().into(), label))
        };
        seen.map(entry).collect()
    }

    fn binary_picture(&self) -> Picture {
        let all = self.binary.1.entities().map(|(_, it)| (&it.description, it.position));
        all.map(|(about, position)| (token_of(about), (position, label_of(about)))).collect()
    }

    fn json_picture(&self) -> Picture {
        let position = |pose: &Value| [1, 2, 3].map(|index| pose[index].as_i64().unwrap() as i32);
        let all = self.json.1.values();
        all.map(|(about, pose)| (token_of(about), (position(pose), label_of(about)))).collect()
    }

    /// Some things come, go, jump, walk and are labelled, and sometimes the viewer is among them.
    fn churn(&mut self, random: &mut StdRng, tokens: u64, changes: usize) {
        for _ in 0..changes {
            let token = random.random_range(0..tokens);
            let anywhere = Vec3::new(
                random.random_range(-130.0..130.0),
                0.0,
                random.random_range(-40.0..40.0),
            );
            let here = self.world.get(&token).map_or(anywhere, |state| state.position);
            let stride = Vec3::from([(); 3].map(|()| random.random_range(-4.0..4.0)));
            match random.random_range(0..10) {
                _ if token == 1 => {}
                0 if token > 0 => self.remove(token),
                1 => self.put(token, anywhere, 0.0),
                2 => self.label(token, "x".repeat(random.random_range(1..40))),
                _ => self.put(token, here + stride, random.random_range(-3.0..3.0)),
            }
        }
    }
}

/// NET-1, NET-2
#[test]
fn both_versions_show_exactly_what_is_in_view_after_every_frame() {
    let (mut stage, mut random) = (Stage::new(10_000_000), StdRng::seed_from_u64(1));
    let mut seen = 0;
    for frame in 0..1500 {
        stage.churn(&mut random, 40, 12);
        stage.step();
        assert_eq!(stage.binary_picture(), stage.truth(), "frame {frame}");
        assert_eq!(stage.json_picture(), stage.truth(), "frame {frame}");
        seen += stage.truth().len();
    }
    assert!(seen > 10_000, "only {seen} were ever in view");
}

/// NET-2, NET-3
#[test]
fn a_client_with_a_small_budget_or_a_stalled_link_ends_with_the_true_picture() {
    for seed in 0..6 {
        let (mut stage, mut random) = (Stage::new(4000 << (seed % 3)), StdRng::seed_from_u64(seed));
        for frame in 0..300 {
            stage.churn(&mut random, 300, 100);
            if frame % 100 < 60 { _ = stage.step() } else { stage.show() }
        }
        (0..400).for_each(|_| _ = stage.step());
        assert_eq!(stage.binary_picture(), stage.truth(), "seed {seed}");
        assert_eq!(stage.json_picture(), stage.truth(), "seed {seed}");
        assert_eq!(stage.step().1, 0);
    }
}

/// NET-2
#[test]
fn a_walker_on_rolling_ground_costs_at_most_five_bytes_and_a_resting_one_nothing() {
    // The most radians that a walker turns by in one frame.
    for (turn, most_bytes) in [(0.0, 2.0), (0.3, 4.5), (1.0, 5.0)] {
        let (mut stage, mut random) = (Stage::new(10_000_000), StdRng::seed_from_u64(2));
        (1000..1500).for_each(|token| stage.put(token, Vec3::X * (token % 50) as f32, 0.0));
        let (mut bytes, mut moves) = (0, 0);
        for frame in 0..200 {
            for token in 2..200 {
                let (at, yaw) = stage
                    .world
                    .get(&token)
                    .map_or((Vec3::ZERO, token as f32), |it| (it.position, it.yaw));
                let yaw = (yaw + turn * random.random_range(-1.0..1.0)) % TAU;
                let to = at + Vec3::new(yaw.sin(), 0.0, yaw.cos()) * 0.25;
                stage.put(token, to.with_y(2.0 * (to.x / 7.0).sin() * (to.z / 9.0).cos()), yaw);
            }
            let (states, size) = stage.step();
            if frame >= 20 {
                (bytes, moves) = (bytes + size, moves + states[0].moved.len());
            }
        }
        assert!(moves > 30_000 && bytes as f32 / moves as f32 <= most_bytes, "{bytes} for {moves}");
        assert_eq!(stage.binary_picture(), stage.truth());
        assert_eq!(stage.step().1, 0);
    }
}

/// NET-3
#[test]
fn over_budget_far_things_slow_first_the_nearest_never_do_and_nothing_is_starved() {
    const BUDGET: u32 = 16_000;
    const FRAMES: usize = 128;
    // The viewer's own square fits the budget, and then it does not.
    for (neighbours, is_square_slowed) in [(60, false), (900, true)] {
        let (mut stage, mut random) = (Stage::new(BUDGET), StdRng::seed_from_u64(3));
        let home = |token: u64| match token {
            0..10 => Vec3::new(16.0, 0.0, 16.0),
            10..200 => Vec3::new(-20.0, 0.0, 16.0),
            200..1000 => Vec3::new(80.0, 0.0, (token % 4) as f32 * 32.0 - 48.0),
            _ => Vec3::new(22.0, 0.0, 16.0),
        };
        let (mut bytes, mut updates) = (0, BTreeMap::<u64, usize>::new());
        for frame in 0..600 + FRAMES {
            for token in (0..1000 + neighbours).filter(|&token| token != 1) {
                let shake =
                    Vec3::new(random.random_range(0.0..0.3), 0.0, (frame % 97) as f32 / 100.0);
                stage.put(token, home(token) + shake, 0.0);
            }
            let (states, size) = stage.step();
            if frame >= 600 {
                bytes += size;
                states
                    .iter()
                    .flat_map(|it| &it.moved)
                    .for_each(|&id| *updates.entry(id).or_default() += 1);
            }
        }
        let all =
            stage.binary.1.entities().map(|(id, it)| (token_of(&it.description), updates[&id]));
        let updates: BTreeMap<_, _> = all.collect();
        assert_eq!(updates.len(), stage.world.len());
        assert!(
            (BUDGET as usize / 4..=BUDGET as usize).contains(&(bytes * 16 / FRAMES)),
            "{bytes}"
        );
        assert!((0..10).all(|token| updates[&token] == FRAMES));
        assert_eq!(updates[&(999 + neighbours)] < FRAMES, is_square_slowed);
        assert!(
            updates[&200] < updates[&10] && updates[&10] < FRAMES,
            "{} {}",
            updates[&200],
            updates[&10]
        );
        assert!(updates.values().all(|&count| count >= FRAMES / 32));
    }
}

#[test]
fn a_large_json_state_comes_in_several_messages_that_add_up() {
    let mut stage = Stage::new(4000);
    (2..12_000).for_each(|token| stage.put(token, Vec3::X * ((token % 150) as f32 - 60.0), 0.0));
    stage.show();
    let messages = stage.json.0.take(true);
    assert!(messages.len() > 1 && messages.iter().all(|it| crate::outbox::size(it) < 1 << 20));
    messages.into_iter().for_each(|message| stage.json.0.send(message));
    stage.step();
    assert_eq!(stage.json_picture(), stage.truth());
}

fn sample() -> Vec<Value> {
    serde_json::from_str(include_str!("../../../../../tests/samples/states-2.json")).unwrap()
}

fn bytes_of(entry: &Value) -> Vec<u8> {
    let pairs = entry["bytes"].as_str().unwrap().split(' ');
    pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
}

fn meaning(state: &DecodedState, decoder: &StateDecoder) -> Value {
    let entities = decoder.entities().map(|(id, it)| {
        json!([
            id,
            it.position[0],
            it.position[1],
            it.position[2],
            it.yaw,
            it.description["label"]["text"]
        ])
    });
    json!({ "tick": state.tick, "steering": state.steering, "entities": Vec::from_iter(entities) })
}

/// NET-1
#[test]
fn the_sample_frames_mean_what_they_say() {
    let mut decoder = StateDecoder::default();
    assert!(sample().len() > 10);
    for entry in sample() {
        let state = decoder.apply(&bytes_of(&entry)).unwrap();
        assert_eq!(meaning(&state, &decoder), entry["meaning"]);
    }
}

#[test]
fn the_manuals_example_means_what_it_says() {
    let mut decoder = StateDecoder::default();
    let first = b"\x04\x01\x0b\0\0\x01\x2d\x07\xe4\0\xda\0\x7f\x40\0\x08{\"id\":7}";
    for (frame, x) in [
        (&first[..], 100),
        (b"\x08\x01\x05\0\0\x01\x1c\x19", 125),
        (b"\x0c\x01\x04\0\0\x01\x0d", 150),
    ] {
        let state = decoder.apply(frame).unwrap();
        assert_eq!(meaning(&state, &decoder)["entities"], json!([[7, x, 90, -1, 64, null]]));
    }
}

/// NET-4
#[test]
fn a_steer_is_acknowledged_once_and_one_who_walks_into_a_wall_still_gets_states() {
    let mut stage = Stage::new(32_000);
    stage.step();
    stage.next.steering.push((0, Steering { sequence: 7, tick: 2, is_walking: true }));
    assert_eq!(stage.step().0[0].steering, Some((7, 2)));
    assert_eq!(stage.step().0[0].steering, None);
    stage.next.steering.push((0, Steering { sequence: 8, tick: 12, is_walking: false }));
    assert_eq!(stage.step().0[0].steering, Some((8, 12)));
    assert_eq!(stage.step().1, 0);
}

/// NET-3
#[test]
fn a_far_entity_is_described_though_near_labels_never_stop_changing() {
    let mut stage = Stage::new(4000);
    for frame in 0..200 {
        for token in 2..40 {
            stage.put(token, Vec3::new(17.0, 0.0, 17.0), 0.0);
            stage.label(token, format!("{frame:080}"));
        }
        if frame == 100 {
            stage.put(99, Vec3::new(70.0, 0.0, 70.0), 0.0);
        }
        stage.step();
    }
    assert!(stage.binary_picture().contains_key(&99));
}

fn damage(bytes: &mut Vec<u8>, random: &mut StdRng) {
    for _ in 0..random.random_range(1..4) {
        let (at, byte) = (random.random_range(0..=bytes.len()), random.random());
        match random.random_range(0..4) {
            0 => bytes.truncate(at),
            1 => _ = bytes.splice(at..at, [0xff, 0xff, 0xff, 0xff, byte]),
            2 => _ = bytes.splice(at..(at + 1).min(bytes.len()), [byte]),
            _ => _ = bytes.splice(at..(at + 1).min(bytes.len()), [byte % 48]),
        }
    }
}

fn fuzzing_rounds() -> u64 {
    if std::env::var_os("ROOST_LONG").is_some() { 200_000 } else { 2000 }
}

#[test]
fn no_damage_to_a_state_panics_its_decoder() {
    let frames: Vec<_> = sample().iter().map(bytes_of).collect();
    let mut refused = 0;
    for seed in 0..fuzzing_rounds() {
        let (mut random, mut decoder) = (StdRng::seed_from_u64(seed), StateDecoder::default());
        for mut frame in frames.iter().cloned() {
            if random.random_bool(0.15) {
                damage(&mut frame, &mut random);
            }
            refused += u64::from(decoder.apply(&frame).is_err());
        }
    }
    assert!(refused > fuzzing_rounds() / 2);
}

/// ACC-1
#[test]
fn no_damage_to_a_clients_message_panics_its_decoder_or_has_it_quote_a_password() {
    let messages = [
        r#"{"type":"hello","version":2,"name":"ada","resume":"0123456789abcdef","text_only":false}"#,
        r#"{"type":"steer","x":1e38,"z":-0.5,"sequence":4294967295}"#,
        r#"{"type":"line","text":"say \ud83d\ude00"}"#,
        r#"{"type":"sign-in","name":"ada","password":73195028}"#,
        r#""{\"type\":\"sign-in\",\"name\":\"ada\",\"password\":\"73195028\"}""#,
        r#"{"type":"set-password","token":"t","password":"73195028","current":["73195028"]}"#,
    ];
    let (mut random, mut accepted) = (StdRng::seed_from_u64(0), 0);
    for message in messages.iter().cycle().take(20 * fuzzing_rounds() as usize) {
        let mut bytes = message.as_bytes().to_vec();
        damage(&mut bytes, &mut random);
        match Opening::parse(&String::from_utf8_lossy(&bytes)) {
            Ok(_) => accepted += 1,
            Err(bye) => assert!(!bye.reason.contains("73195028"), "{}", bye.reason),
        }
    }
    assert!(accepted > 100 && Opening::parse(&"[".repeat(8000)).is_err());
}
