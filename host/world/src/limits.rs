//! Every bound on what mods and players can ask of the world.

use serde::{Deserialize, Serialize};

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
    /// Estimated microseconds a tick spends on moving mods' things, and again on their contacts.
    /// Mods share it equally; what does not fit waits for the next tick.
    pub physics_work_us: u32,
    /// The widest `contact` or `interact` shape.
    pub shape_span: f32,
    pub step_up: f32,
    pub use_gap_ms: u32,
    pub use_reach: f32,
    /// How long an event gives standing over its player's body.
    pub standing_ticks: u32,
    /// The most that a search returns.
    pub query_results: u32,
    pub text_bytes: u32,
    pub entity_id_bytes: u32,
    pub field_paths: u32,
    pub personas_per_account: u32,
    pub sense_range: f32,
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
            shape_span: 64.0,
            step_up: 0.3,
            use_gap_ms: 100,
            use_reach: 3.0,
            standing_ticks: 16,
            query_results: 1024,
            text_bytes: 256,
            entity_id_bytes: 1024,
            field_paths: 4096,
            personas_per_account: 4,
            sense_range: 20.0,
        }
    }
}
