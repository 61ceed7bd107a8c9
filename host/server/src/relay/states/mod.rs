//! Telling each client what is near them, in the version of the protocol that they speak.

mod binary;
mod crowding;
mod description;
mod json;
mod scene;
mod snapshot;
mod square;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;

use self::binary::Allowance;
use self::crowding::Crowding;
use self::json::JsonStates;
use self::scene::Scene;
use self::square::Square;
use crate::client::StateFormat;
use crate::game::{Frame, ticks_per_frame};
use crate::outbox::Outbox;

/// With this much state waiting, a client misses frames until it has caught up.
const JSON_BEHIND_BYTES: usize = 256 << 10;
/// Less, since missed frames cost such a client no fresh start.
const BINARY_BEHIND_BYTES: usize = 16 << 10;

type Map<K, V> = HashMap<K, V, foldhash::fast::RandomState>;

pub struct States {
    tick_rate: u64,
    allowance: Allowance,
    crowding: Crowding,
    scene: Scene,
    json: JsonStates,
    /// By session number, as are the next.
    json_viewers: BTreeMap<u64, Viewer<Option<Square>>>,
    binary_viewers: BTreeMap<u64, Viewer<Box<binary::Viewer>>>,
}

struct Viewer<Sent> {
    outbox: Outbox,
    /// Where its body is, or last was.
    eye: Vec3,
    /// What the client has. In JSON, the square from which it saw the last state, if it got that.
    sent: Sent,
}

impl<Sent> Viewer<Sent> {
    /// Answers with the id of its body.
    fn follow_body(&mut self, scene: &Scene, session: u64) -> Option<u64> {
        let id;
        (id, self.eye) = scene.body_of(session)?;
        Some(id)
    }
}

impl States {
    pub fn new(tick_rate: u32, bytes_per_second: u32) -> Self {
        let frames_per_second = tick_rate as f32 / ticks_per_frame(tick_rate) as f32;
        Self {
            tick_rate: tick_rate.into(),
            allowance: Allowance { bytes_per_second: bytes_per_second as f32, frames_per_second },
            crowding: Crowding::default(),
            scene: Scene::default(),
            json: JsonStates::default(),
            json_viewers: BTreeMap::new(),
            binary_viewers: BTreeMap::new(),
        }
    }

    /// Starts afresh, in place of any earlier socket of that player's.
    pub fn add_viewer(&mut self, session: u64, format: StateFormat, outbox: Outbox) {
        self.json_viewers.remove(&session);
        self.binary_viewers.remove(&session);
        let eye = Vec3::ZERO;
        match format {
            StateFormat::None => {}
            StateFormat::Json => {
                self.json_viewers.insert(session, Viewer { outbox, eye, sent: None });
            }
            StateFormat::Binary => {
                let sent = Box::new(binary::Viewer::new(self.allowance));
                self.binary_viewers.insert(session, Viewer { outbox, eye, sent });
            }
        }
    }

    pub fn remove_player(&mut self, session: u64) {
        self.scene.forget_player(session);
        self.json_viewers.remove(&session);
        self.binary_viewers.remove(&session);
    }

    pub fn show(&mut self, frame: Frame) {
        let mut frame = self.crowding.filter(frame);
        for (session, steering) in frame.steering.drain(..) {
            self.binary_viewers.entry(session).and_modify(|viewer| viewer.sent.steered(steering));
        }
        let changes = frame.changed.len();
        self.scene.apply(frame);
        self.send_binary();
        self.send_json(changes);
    }

    fn send_binary(&mut self) {
        let (mut round, mut states) = (binary::Round::default(), Vec::new());
        for (&session, viewer) in &mut self.binary_viewers {
            let body = viewer.follow_body(&self.scene, session);
            if viewer.outbox.waiting_state_bytes() <= BINARY_BEHIND_BYTES
                && let Some(state) = viewer.sent.state(&self.scene, &mut round, body, viewer.eye)
            {
                states.push((&viewer.outbox, state));
            }
        }
        // All at once, since sockets' threads that are woken for each would sleep again between them.
        states.into_iter().for_each(|(outbox, state)| outbox.send(state));
    }

    fn send_json(&mut self, changes: usize) {
        let deliveries = (changes * self.json_viewers.len()) as u64;
        let Some(mut round) = self.json.begin(&self.scene, deliveries, self.tick_rate) else {
            return;
        };
        for (&session, viewer) in &mut self.json_viewers {
            viewer.follow_body(&self.scene, session);
            let before = viewer.sent.take();
            if viewer.outbox.waiting_state_bytes() <= JSON_BEHIND_BYTES {
                let now = *viewer.sent.insert(Square::at(viewer.eye));
                round.messages(before, now).iter().for_each(|it| viewer.outbox.send(it.clone()));
            }
        }
    }
}
