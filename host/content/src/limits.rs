//! What one mod may use. The operator can set each of these under `[limits]`.

use serde::{Deserialize, Serialize};

/// The runtime's limits. A unit of fuel is about one WebAssembly instruction, or 0.3 ns of
/// the host's work in an import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Fuel that the server halves share each second. The default is worth half of that time.
    pub fuel_per_second: u64,
    /// Fuel that all players' client halves share each second.
    pub client_fuel_per_second: u64,
    /// Fuel for one half's `init` at startup.
    pub init_fuel: u64,
    /// Ticks for which one call may stay suspended before its half fails.
    pub call_ticks: u64,
    /// Mebibytes of linear memory and tables in one half. A half that asks for more is quarantined.
    pub memory_mb: u64,
    /// Client halves of all mods and players. Further ones wait for room.
    pub client_halves: u64,
    /// Mebibytes in one mod's client halves together, beyond the first 2 of each.
    pub client_memory_per_mod_mb: u64,
    /// The same for all mods. Past either, one mod's client halves are quarantined.
    pub client_memory_mb: u64,
    /// Entity handles that one half may hold.
    pub handles: usize,
    /// Bytes in a signal, a request or an answer.
    pub payload_bytes: usize,
    /// Bytes in a signal that keeps only its newest raise.
    pub newest_payload_bytes: usize,
    /// Raises for one mod, tick and bus.
    pub raises_per_tick: usize,
    /// Raises that are held while halves are still starting.
    pub held_raises: usize,
    /// Signals that a half may leave unserved. Later ones are dropped.
    pub queued_signals: usize,
    /// Requests that a mod may leave unserved. Later ones are refused.
    pub queued_requests: usize,
    /// Presses and touches that a mod may leave unserved. Presses are dropped first.
    pub queued_interactions: usize,
    /// Joins and leaves that a mod may leave unserved. With more, it fails.
    pub queued_arrivals: usize,
    /// Input edges that a client half may leave unserved. Later ones are dropped.
    pub queued_inputs: usize,
    /// Events of Roost's own interfaces that a mod may leave unserved. With more, it fails.
    pub queued_events: usize,
    /// Events that are served ahead of a waiting tick.
    pub events_before_tick: usize,
    /// Seconds for which a client half waits for the answer to a request.
    pub request_seconds: u64,
    /// Characters in an overlay line. The rest is cut.
    pub overlay_chars: usize,
    /// Bytes in a log line. The rest is cut.
    pub log_line_bytes: usize,
    /// Log lines for one call. The last of them is a notice that the rest are dropped.
    pub log_lines_per_call: usize,
    /// Bytes that one mod may add to the log each second, once its burst is spent.
    pub log_bytes_per_second: u64,
    /// Bytes that it may add at once.
    pub log_burst_bytes: u64,
    /// Bytes of text that one mod may send one player each second, once its burst is spent.
    pub player_bytes_per_second: u64,
    /// Bytes that it may send them at once.
    pub player_burst_bytes: u64,
    /// Sounds that one mod may have playing, and may start in a burst.
    pub sounds_at_once: usize,
    /// Sounds that one mod may start each second, once its burst is spent.
    pub sounds_per_second: u64,
    /// Sounds that one listener hears at once on one bus. Later ones are dropped.
    pub sounds_per_bus: usize,
    /// Input actions that one mod may bind.
    pub bindings: usize,
    /// Mebibytes of keys and values that one mod may store.
    pub storage_mb: u64,
    /// Bytes in a storage key.
    pub storage_key_bytes: usize,
    /// Bytes in a stored value.
    pub storage_value_bytes: usize,
    /// Ticks that a reload waits for the old build's call to end.
    pub reload_ticks: u64,
    /// Seconds after which a failure is forgiven.
    pub forgive_seconds: u64,
    /// Seconds of a first quarantine. Each later one lasts twice as long.
    pub quarantine_seconds: u64,
    /// Lines that one mod may tell one player in a tick.
    pub lines_told_per_tick: usize,
    /// Bytes in a line that a player types or is told.
    pub line_bytes: usize,
    /// Ticks for which a mod waits for a service's answer.
    pub service_ticks: u64,
    /// Calls of services that may be under way, each made by the one before.
    pub service_depth: usize,
    /// Bytes in a service's arguments, or in its answer. Each value counts 8 besides its text.
    pub service_bytes: usize,
    /// Bytes in one piece of mail.
    pub mail_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel_per_second: 1_536_000_000,
            client_fuel_per_second: 768_000_000,
            init_fuel: 10_000_000_000,
            call_ticks: 400,
            memory_mb: 128,
            client_halves: 8192,
            client_memory_per_mod_mb: 512,
            client_memory_mb: 1024,
            handles: 262_144,
            payload_bytes: 65_536,
            newest_payload_bytes: 1024,
            raises_per_tick: 16,
            held_raises: 256,
            queued_signals: 64,
            queued_requests: 32,
            queued_interactions: 64,
            queued_arrivals: 32,
            queued_inputs: 8,
            queued_events: 262_144,
            events_before_tick: 8,
            request_seconds: 10,
            overlay_chars: 128,
            log_line_bytes: 8192,
            log_lines_per_call: 64,
            log_bytes_per_second: 256 << 10,
            log_burst_bytes: 1 << 20,
            player_bytes_per_second: 256 << 10,
            player_burst_bytes: 256 << 10,
            sounds_at_once: 8,
            sounds_per_second: 4,
            sounds_per_bus: 32,
            bindings: 64,
            storage_mb: 64,
            storage_key_bytes: 256,
            storage_value_bytes: 1 << 20,
            reload_ticks: 64,
            forgive_seconds: 300,
            quarantine_seconds: 60,
            lines_told_per_tick: 64,
            line_bytes: 2048,
            service_ticks: 16,
            service_depth: 8,
            service_bytes: 256 << 10,
            mail_bytes: 4096,
        }
    }
}
