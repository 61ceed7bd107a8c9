//! Every name that has had a token, with its password's hash and its revocations.

use std::collections::VecDeque;
use std::sync::Arc;

use roost_host::lookalike_keys;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::documents::{Change, Documents};
use crate::error::Error;

const REVOCATIONS: &str = "revocations";
/// More than all zones make in the second between two looks.
const REVOCATIONS_KEPT: usize = 256;

pub struct Register(pub Arc<dyn Documents>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    /// As it was first written. It is empty for an account that has no entry.
    pub name: String,
    /// An Argon2id hash, as a PHC string.
    pub password: Option<String>,
    /// Tokens of an earlier generation are revoked.
    pub generation: u32,
}

/// The latest accounts whose tokens were revoked, each with its new generation.
pub type Revocations = VecDeque<(Uuid, u32)>;

impl Register {
    pub fn find(&self, account: Uuid) -> Result<Option<Entry>, Error> {
        self.0.get(&format!("account/{account}"))
    }

    pub fn has_lookalike(&self, name: &str) -> Result<bool, Error> {
        Ok(self.new_lookalikes(name)?.len() < lookalikes(name).len())
    }

    pub fn revocations(&self) -> Result<Revocations, Error> {
        Ok(self.0.get(REVOCATIONS)?.unwrap_or_default())
    }

    /// Keeps a name from being signed up for, and answers with its generation.
    pub fn reserve(&self, account: Uuid, name: &str) -> Result<u32, Error> {
        Ok(self.change(account, name, |_, _| true)?.unwrap_or_default())
    }

    /// False if the name is taken, or looks like one that is.
    pub fn sign_up(&self, account: Uuid, name: &str, password: &str) -> Result<bool, Error> {
        let outcome = self.change(account, name, |entry, is_free| {
            entry.password = Some(password.into());
            is_free
        });
        Ok(outcome?.is_some())
    }

    /// Stores `after`, unless the entry has changed since `before` was read.
    pub fn replace(&self, account: Uuid, before: &Entry, after: &Entry) -> Result<bool, Error> {
        let outcome = self.change(account, &after.name, |entry, _| {
            let password = std::mem::replace(&mut entry.password, after.password.clone());
            let generation = std::mem::replace(&mut entry.generation, after.generation);
            (&password, generation) == (&before.password, before.generation)
        });
        Ok(outcome?.is_some())
    }

    /// Answers with the account's new generation.
    pub fn revoke(&self, account: Uuid, name: &str, with_password: bool) -> Result<u32, Error> {
        let outcome = self.change(account, name, |entry, _| {
            entry.generation += 1;
            entry.password.take_if(|_| with_password);
            true
        });
        Ok(outcome?.unwrap_or_default())
    }

    /// `edit` is told whether the name is free, and says whether to keep its work. If it does, this
    /// answers with the entry's generation.
    fn change(
        &self,
        account: Uuid,
        name: &str,
        edit: impl Fn(&mut Entry, bool) -> bool,
    ) -> Result<Option<u32>, Error> {
        loop {
            let (mut changes, mut is_kept, mut before) = (self.new_lookalikes(name)?, false, 0);
            let (entry, change) =
                self.0.prepare(&format!("account/{account}"), |it: &mut Entry| {
                    let is_new = it.name.is_empty();
                    if is_new {
                        it.name = name.to_owned();
                    }
                    before = it.generation;
                    is_kept = edit(it, is_new && changes.len() == lookalikes(name).len());
                })?;
            changes.push(change);
            if entry.generation > before {
                let note = |latest: &mut Revocations| {
                    latest.push_front((account, entry.generation));
                    latest.truncate(REVOCATIONS_KEPT);
                };
                changes.push(self.0.prepare(REVOCATIONS, note)?.1);
            }
            if !is_kept || self.0.swap(changes)? {
                return Ok(is_kept.then_some(entry.generation));
            }
        }
    }

    fn new_lookalikes(&self, name: &str) -> Result<Vec<Change>, Error> {
        let mut changes = Vec::new();
        for key in lookalikes(name) {
            changes.extend(self.0.read(&key, &key)?.is_empty().then(|| (key, None, String::new())));
        }
        Ok(changes)
    }
}

fn lookalikes(name: &str) -> Vec<String> {
    let mut keys = Vec::from(lookalike_keys(name).map(|key| format!("lookalike/{key}")));
    keys.dedup();
    keys
}
