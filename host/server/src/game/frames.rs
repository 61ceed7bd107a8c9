//! Copies what changed out of the world, a bounded amount on each tick, for the relay to encode.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use roost_host::Session;
use roost_world::{DEFAULT_SPEED, EntityId, Key, Label, ModId, PartView, World};

const FRAMES_PER_SECOND: u32 = 16;
/// A frame with more changed entities and parts than this is gathered over several ticks.
const COPIES_PER_TICK: usize = 8192;

pub fn ticks_per_frame(tick_rate: u32) -> u64 {
    (tick_rate / FRAMES_PER_SECOND).max(1).into()
}

/// The changes since the frame before.
#[derive(Default)]
pub struct Frame {
    pub tick: u64,
    pub changed: Vec<EntityState>,
    /// The tokens of entities that no longer exist.
    pub removed: Vec<u64>,
    /// By session number.
    pub steering: Vec<(u64, Steering)>,
}

/// A numbered `steer` that has been applied.
#[derive(Clone, Copy)]
pub struct Steering {
    pub sequence: u32,
    /// The first tick on which it moved the body.
    pub tick: u64,
    pub is_walking: bool,
}

#[derive(Clone)]
pub struct EntityState {
    pub token: u64,
    /// The mod that spawned it.
    pub owner: Option<ModId>,
    pub position: Vec3,
    pub yaw: f32,
    pub appearance: Appearance,
}

/// All about an entity that seldom changes.
#[derive(Clone, Default, PartialEq)]
pub struct Appearance {
    pub key: Key,
    pub look: Arc<str>,
    pub color: Option<[f32; 4]>,
    pub scale: Option<Vec3>,
    /// The whole rotation, where that is more than a yaw.
    pub rotation: Option<Quat>,
    pub label: Option<Label>,
    /// The session number and name of whoever possesses it.
    pub player: Option<(u64, Arc<str>)>,
    /// A player's, where it is not the usual one.
    pub speed: Option<f32>,
    pub carrier: Option<Key>,
    pub held: bool,
    /// How often its player has been teleported.
    pub teleports: u32,
    pub parts: Vec<PartView>,
}

impl Appearance {
    /// Whether a client has anything to draw for it.
    pub fn is_visible(&self) -> bool {
        let has_colour = self.color.is_some_and(|[.., alpha]| alpha > 0.0);
        (has_colour && self.scale != Some(Vec3::ZERO)) || self.label.is_some() || self.held
    }
}

#[derive(Default)]
pub struct FrameBuilder {
    frame: Frame,
    uncopied: Vec<EntityId>,
    next_frame: u64,
    /// By session number.
    steering: BTreeMap<u64, Steering>,
}

impl FrameBuilder {
    pub fn note_steering(&mut self, session: u64, steering: Steering) {
        self.steering.insert(session, steering);
    }

    /// Call it after a tick. It answers with a frame when one is due and complete.
    pub fn advance(&mut self, session: &mut Session) -> Option<Frame> {
        let now = session.now();
        if self.uncopied.is_empty() {
            if now < self.next_frame {
                return None;
            }
            let changes = session.take_changes();
            self.next_frame = now + ticks_per_frame(session.tick_rate());
            self.frame.removed = changes.removed.into_iter().map(EntityId::token).collect();
            self.frame.steering = std::mem::take(&mut self.steering).into_iter().collect();
            self.frame.changed.reserve(changes.changed.len().min(COPIES_PER_TICK));
            self.uncopied = changes.changed;
        }
        session.world(|world| {
            let mut copies = 0;
            while copies < COPIES_PER_TICK
                && let Some(id) = self.uncopied.pop()
            {
                let Some(state) = state_of(world, id) else { continue };
                copies += 1 + state.appearance.parts.len();
                self.frame.changed.push(state);
            }
        });
        self.frame.tick = now;
        self.uncopied.is_empty().then(|| std::mem::take(&mut self.frame))
    }
}

fn state_of(world: &World, id: EntityId) -> Option<EntityState> {
    let view = world.view(id)?;
    let rotation = view.transform.rotation.normalize();
    let player = view.possessor.and_then(|session| world.player(session));
    let appearance = Appearance {
        key: view.key,
        look: view.name.clone(),
        color: view.color,
        scale: Some(view.transform.scale).filter(|scale| *scale != Vec3::ONE),
        rotation: (rotation.x.abs() + rotation.z.abs() > 1e-4 && rotation.is_finite())
            .then_some(rotation),
        label: view.label.filter(|label| !label.text.is_empty()).cloned(),
        player: player.map(|player| (player.session.0, player.name.clone())),
        speed: player.map(|_| view.speed).filter(|speed| *speed != DEFAULT_SPEED),
        carrier: view.carried_by.and_then(|carrier| Some(world.view(carrier)?.key)),
        held: view.held,
        teleports: view.possessor.map_or(0, |player| world.teleports_of(player)),
        parts: world.changed_parts(id).collect(),
    };
    let (position, yaw) = (view.transform.translation, view.yaw);
    Some(EntityState { token: id.token(), owner: view.owner, position, yaw, appearance })
}
