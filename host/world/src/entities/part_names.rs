//! Keys and tokens for the parts of a scene, so that whatever names a part goes on naming it.
//!
//! Both are worked out from the entity and the part's number, so they take no room for each part.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use uuid::Builder;

use super::{Entities, Entity};
use crate::model::Slot;
use crate::{EntityId, Key};

/// Set in the token of every whole entity, since a slot in use has an odd version.
const WHOLE: u64 = 1 << 32;

#[derive(Default)]
pub(super) struct PartNames {
    /// Each entity with a scene, by the key of its first part.
    by_first_key: FxHashMap<Key, Slot>,
    /// When a token is first asked for, all of an entity's parts are numbered in one run.
    first_numbers: FxHashMap<Slot, u64>,
    by_first_number: BTreeMap<u64, Slot>,
    numbered: u64,
}

/// The entity's key as a UUID of version 8, which no entity's is, ending in the part's number.
fn part_key(of: Key, part: u32) -> Key {
    let mut bytes = of.into_bytes();
    bytes[12..].copy_from_slice(&part.to_be_bytes());
    Builder::from_custom_bytes(bytes).into_uuid()
}

/// A number's upper half moves up by a bit, which leaves [`WHOLE`] clear. The runs start at
/// `WHOLE`, so that a small number is no token.
fn token_from_number(number: u64) -> u64 {
    let number = number + WHOLE;
    ((number / WHOLE) << 33) | (number % WHOLE)
}

fn number_from_token(token: u64) -> Option<u64> {
    ((token >> 33) * WHOLE + token % WHOLE).checked_sub(WHOLE)
}

impl PartNames {
    pub fn insert(&mut self, slot: Slot, entity: &Entity) {
        if !entity.nodes().is_empty() {
            self.by_first_key.insert(part_key(entity.key, 0), slot);
        }
    }

    pub fn remove(&mut self, slot: Slot, entity: &Entity) {
        if !entity.nodes().is_empty() {
            self.by_first_key.remove(&part_key(entity.key, 0));
            if let Some(first) = self.first_numbers.remove(&slot) {
                self.by_first_number.remove(&first);
            }
        }
    }
}

impl Entity {
    pub fn key_of(&self, part: Option<u32>) -> Key {
        part.map_or(self.key, |part| part_key(self.key, part))
    }
}

impl Entities {
    fn numbered_part(&self, slot: Slot, part: u64) -> Option<EntityId> {
        let exists = part < self.all[slot].nodes().len() as u64;
        exists.then_some(EntityId { slot, part: Some(part as u32) })
    }

    /// The entity or the part that has this key. A part may have been removed.
    pub fn by_any_key(&self, key: Key) -> Option<EntityId> {
        self.by_key(key).map(EntityId::from).or_else(|| {
            let part = key.as_u128() as u32;
            let slot = *self.part_names.by_first_key.get(&part_key(key, 0))?;
            self.numbered_part(slot, part.into()).filter(|_| key == part_key(key, part))
        })
    }

    pub fn token_of(&mut self, id: EntityId) -> u64 {
        let (Some(part), Some(entity)) = (id.part, self.all.get(id.slot)) else {
            return id.token();
        };
        let names = &mut self.part_names;
        let first = *names.first_numbers.entry(id.slot).or_insert_with(|| {
            let first = names.numbered;
            names.numbered += entity.nodes().len() as u64;
            names.by_first_number.insert(first, id.slot);
            first
        });
        token_from_number(first + u64::from(part))
    }

    #[inline]
    pub fn by_token(&self, token: u64) -> EntityId {
        let part = (token & WHOLE == 0).then(|| self.part_by_token(token)).flatten();
        part.unwrap_or_else(|| EntityId::from_token(token))
    }

    fn part_by_token(&self, token: u64) -> Option<EntityId> {
        let number = number_from_token(token)?;
        let (first, &slot) = self.part_names.by_first_number.range(..=number).next_back()?;
        self.numbered_part(slot, number - first)
    }
}
