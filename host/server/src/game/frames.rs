//! Copies what changed out of the world, a bounded amount on each tick, for the relay to encode.

use std::sync::Arc;

use glam::{Quat, Vec3};
use roost_host::Session;
use roost_world::{EntityId, Key, Label, ModId, World};

const MOST_FRAMES_PER_SECOND: u64 = 16;
const FEWEST_FRAMES_PER_SECOND: u64 = 4;
/// Frames come less often where changes times viewers would otherwise exceed this in a second.
const DELIVERIES_PER_SECOND: u64 = 2_000_000;
/// A frame with more changes than this is gathered over several ticks.
const COPIES_PER_TICK: usize = 2048;

/// The changes since the frame before.
#[derive(Default)]
pub struct Frame {
    pub tick: u64,
    pub changed: Vec<EntityState>,
    /// The tokens of entities that no longer exist.
    pub removed: Vec<u64>,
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
    pub carried: bool,
    pub held: bool,
    /// How often its player has been teleported.
    pub teleports: u32,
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
}

impl FrameBuilder {
    /// Call it after a tick. It answers with a frame when one is due and complete.
    pub fn advance(&mut self, session: &mut Session, viewers: usize) -> Option<Frame> {
        let (now, rate) = (session.now(), u64::from(session.tick_rate()));
        if self.uncopied.is_empty() {
            if now < self.next_frame {
                return None;
            }
            let changes = session.take_changes();
            let ticks_to_deliver =
                (changes.changed.len() * viewers) as u64 * rate / DELIVERIES_PER_SECOND;
            self.next_frame = now
                + ticks_to_deliver
                    .clamp(rate / MOST_FRAMES_PER_SECOND, rate / FEWEST_FRAMES_PER_SECOND);
            self.frame.removed = changes.removed.into_iter().map(EntityId::token).collect();
            self.uncopied = changes.changed;
        }
        let batch = self.uncopied.drain(self.uncopied.len().saturating_sub(COPIES_PER_TICK)..);
        session
            .world(|world| self.frame.changed.extend(batch.filter_map(|id| state_of(world, id))));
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
        carried: view.carried_by.is_some(),
        held: view.held,
        teleports: view.possessor.map_or(0, |player| world.teleports_of(player)),
    };
    Some(EntityState {
        token: id.token(),
        owner: view.owner,
        position: view.transform.translation,
        yaw: view.yaw,
        appearance,
    })
}
