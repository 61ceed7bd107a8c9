//! Every bound on what mods and players can ask of the world.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Verb;

/// No coordinate or size may exceed this many metres.
pub const WORLD_EXTENT: f32 = 100_000.0;

/// The world's part of the operator's `[limits]`. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Entities that one mod has spawned. A scene part that it changed counts as one more.
    pub entities_per_mod: u32,
    pub colliders_per_mod: u32,
    pub mobiles_per_mod: u32,
    /// Contacts between the things of any two spawners. Further touches go unreported.
    pub contact_pairs_per_mod: u32,
    pub timers_per_mod: u32,
    /// Estimated microseconds a tick spends for mods on each of orders, actions, motion, contacts.
    /// Mods share it equally; what does not fit waits for the next tick.
    pub physics_work_us: u32,
    /// Estimated microseconds a tick spends on finding routes. Each mod that asks, and the players
    /// together, take equal turns.
    pub route_work_us: u32,
    /// The farthest that a route's end may be from its start, in a straight line.
    pub route_range: f32,
    /// The widest `contact` or `interact` shape.
    pub shape_span: f32,
    pub step_up: f32,
    pub use_gap_ms: u32,
    pub use_reach: f32,
    /// How long a player waits between two uses of `unstuck`.
    pub unstuck_cooldown_ms: u32,
    /// How long an event gives standing over its player's body.
    pub standing_ticks: u32,
    /// The most that a search returns.
    pub query_results: u32,
    pub text_bytes: u32,
    pub entity_id_bytes: u32,
    pub field_paths: u32,
    pub personas_per_account: u32,
    pub sense_range: f32,
    pub cards_per_mod: u32,
    /// Unpulled events on one card, beyond which it refuses to move.
    pub field_events: u32,
    pub units_per_mod: u32,
    /// Tasks in one mobile's queue, the running one included.
    pub action_queue: u32,
    /// How far `take`, `give` and `hit` reach, between centres.
    pub action_reach: f32,
    /// By verb, how long it takes before it has its effect. The default is no time.
    pub action_duration_ms: BTreeMap<Verb, u32>,
    /// By verb, the pause after it, where that differs from the verb's default.
    pub action_delay_ms: BTreeMap<Verb, u32>,
    /// The pause after a mod's queued verb.
    pub verb_delay_ms: u32,
    /// How long each guard has to answer.
    pub approval_ticks: u32,
    pub guards_per_mod: u32,
    /// Over all of one mod's guards.
    pub boxes_per_mod: u32,
    pub verbs_per_mod: u32,
    pub pure_verbs_per_second: u32,
    pub chat_bytes: u32,
    /// Messages that one mod may speak in a tick.
    pub chat_per_tick: u32,
    pub channels_per_listener: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            entities_per_mod: 131_072,
            colliders_per_mod: 65_536,
            mobiles_per_mod: 16_384,
            contact_pairs_per_mod: 32_768,
            timers_per_mod: 16_384,
            physics_work_us: 3_000,
            route_work_us: 3_000,
            route_range: 2_000.0,
            shape_span: 64.0,
            step_up: 0.3,
            use_gap_ms: 100,
            use_reach: 3.0,
            unstuck_cooldown_ms: 60_000,
            standing_ticks: 16,
            query_results: 1024,
            text_bytes: 256,
            entity_id_bytes: 1024,
            field_paths: 4096,
            personas_per_account: 4,
            sense_range: 20.0,
            cards_per_mod: 1024,
            field_events: 1024,
            units_per_mod: 32_768,
            action_queue: 32,
            action_reach: 3.0,
            action_duration_ms: BTreeMap::new(),
            action_delay_ms: BTreeMap::new(),
            verb_delay_ms: 100,
            approval_ticks: 16,
            guards_per_mod: 64,
            boxes_per_mod: 65_536,
            verbs_per_mod: 64,
            pure_verbs_per_second: 10,
            chat_bytes: 1023,
            chat_per_tick: 4096,
            channels_per_listener: 64,
        }
    }
}
