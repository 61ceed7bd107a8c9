//! Hashing and checking passwords, one at a time, so that a flood of them takes one core and 19 MiB.

use std::ops::RangeInclusive;
use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use roost_host::world::composed;
use tokio::sync::Semaphore;

pub const LENGTHS: RangeInclusive<usize> = 8..=256;
const MOST_WAITING: usize = 64;

pub struct Passwords {
    places: Semaphore,
    turn: Arc<Semaphore>,
}

/// Too many wait, or the system failed.
pub struct Busy;

impl Passwords {
    pub fn new() -> Self {
        Self { places: Semaphore::new(MOST_WAITING), turn: Arc::new(Semaphore::new(1)) }
    }

    pub async fn hash(&self, password: &str) -> Result<String, Busy> {
        let hash = self.in_turn(password, |password| Argon2::default().hash_password(password));
        hash.await?.map(|hash| hash.to_string()).or(Err(Busy))
    }

    pub async fn matches(&self, password: &str, hash: &str) -> Result<bool, Busy> {
        let Ok(hash) = PasswordHash::new(hash) else { return Ok(false) };
        self.in_turn(password, move |it| Argon2::default().verify_password(it, &hash).is_ok()).await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        password: &str,
        work: impl FnOnce(&[u8]) -> T + Send + 'static,
    ) -> Result<T, Busy> {
        let _place = self.places.try_acquire().or(Err(Busy))?;
        let turn = self.turn.clone().acquire_owned().await.or(Err(Busy))?;
        // Keyboards differ in how they write an accent.
        let password = composed(password).into_owned();
        let work = move || {
            let _turn = turn;
            work(password.as_bytes())
        };
        tokio::task::spawn_blocking(work).await.or(Err(Busy))
    }
}
