//! Seeded randomness. Each user has its own stream, so that none can disturb another's.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use uuid::{Builder, Uuid};
use xxhash_rust::xxh3::xxh3_128;

use crate::{ModId, Settings, World};

/// A repeatable stream of random values.
#[derive(Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream called `name` of one session.
    pub fn new(settings: &Settings, name: &str) -> Self {
        let mut seed = [0; 32];
        seed[..8].copy_from_slice(&settings.seed.to_le_bytes());
        seed[8..16].copy_from_slice(&settings.session_number.to_le_bytes());
        seed[16..].copy_from_slice(&xxh3_128(name.as_bytes()).to_le_bytes());
        Self(ChaCha8Rng::from_seed(seed))
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    pub fn uuid(&mut self) -> Uuid {
        Builder::from_random_bytes(self.bytes()).into_uuid()
    }
}

/// An id that depends on `name` alone, so that it is the same in every session.
pub(crate) fn named_uuid(name: &str) -> Uuid {
    Builder::from_custom_bytes(xxh3_128(name.as_bytes()).to_be_bytes()).into_uuid()
}

impl World {
    /// A mod's own stream.
    pub fn random(&mut self, of: ModId) -> &mut Random {
        &mut self.mods[of].random
    }

    /// A new UUIDv7 for an event. Its time counts from the start of the session.
    pub fn event_id(&mut self) -> Uuid {
        let millis = self.tick * 1000 / u64::from(self.settings.tick_rate);
        Builder::from_unix_timestamp_millis(millis, &self.event_ids.bytes()).into_uuid()
    }
}
