//! The ids that mods give to entities. Each mod has its own, and sees no other's.

use std::ops::Bound;
use std::sync::Arc;

use super::{Access, Entities};
use crate::context::Context;
use crate::refusal::{excerpt, refusal};
use crate::{Caller, EntityId, ModId, Refusal};

const SEPARATORS: [char; 2] = ['/', ':'];

impl Entities {
    /// Replaces the id that the caller gave this entity before.
    pub fn set_id(
        &mut self,
        cx: &Context,
        caller: Caller,
        entity: EntityId,
        id: &str,
    ) -> Result<(), Refusal> {
        cx.work.add(400);
        self.reach(cx, caller, entity, Access::Name)?;
        let Some(me) = caller.who.as_mod() else {
            return Err(refusal!(Impossible, "only a mod can give an id"));
        };
        let (ids, cap) = (&self.by_id[me], cx.limits.entity_id_bytes);
        if id.is_empty() || id.len() > cap as usize {
            return Err(refusal!(BadValue, "an id must be 1 to {cap} bytes, not {}", id.len()));
        }
        if ids.get(id).is_some_and(|&holder| holder != entity) {
            let id = excerpt(id);
            return Err(refusal!(
                Impossible,
                "another entity has the id `{id}`; despawn or rename that one first"
            ));
        }
        let limit = cx.limits.entities_per_mod;
        let renames = self.all[entity.slot].ids.contains_key(&(me, entity.part));
        if !renames && ids.len() >= limit as usize {
            return Err(Refusal::quota(&cx.mods[me].name, "entities", limit));
        }
        if self.id_of(caller, entity).is_none_or(|old| **old != *id) {
            self.give_id(me, entity, id.into());
            self.note_change(entity.slot);
        }
        Ok(())
    }

    pub(super) fn give_id(&mut self, namer: ModId, entity: EntityId, id: Arc<str>) {
        let ids = &mut self.by_id[namer];
        if let Some(old) = self.all[entity.slot].ids.insert((namer, entity.part), id.clone()) {
            ids.remove(&old);
        }
        ids.insert(id, entity);
    }

    pub fn by_id(&self, cx: &Context, caller: Caller, id: &str) -> Option<EntityId> {
        cx.work.add(150);
        self.by_id[caller.who.as_mod()?].get(id).copied()
    }

    /// The id that the caller gave an entity.
    pub fn id_of(&self, caller: Caller, entity: EntityId) -> Option<&Arc<str>> {
        self.all.get(entity.slot)?.ids.get(&(caller.who.as_mod()?, entity.part))
    }

    /// The caller's entities whose id is `pattern` or lies under it, sorted by id.
    pub fn find(&self, cx: &mut Context, caller: Caller, pattern: &str) -> Vec<EntityId> {
        let Some(me) = caller.who.as_mod() else { return Vec::new() };
        let (ids, cap) = (&self.by_id[me], cx.limits.query_results as usize);
        let (exact, prefixes) = if pattern.is_empty() || pattern.ends_with(SEPARATORS) {
            (None, vec![pattern.to_owned()])
        } else {
            (ids.get(pattern), SEPARATORS.map(|separator| format!("{pattern}{separator}")).into())
        };
        let under = prefixes.iter().flat_map(|prefix| {
            ids.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
                .take_while(move |(id, _)| id.starts_with(prefix))
                .map(|(_, entity)| entity)
        });
        let mut found: Vec<_> = exact.into_iter().chain(under).take(cap + 1).copied().collect();
        cx.work.add(400 + pattern.len() + (20 + pattern.len() / 16) * found.len());
        if found.len() > cap {
            found.truncate(cap);
            let pattern = excerpt(pattern);
            let text = format!("find(\"{pattern}\") was truncated to {cap}; narrow the pattern");
            cx.log(Some(me), text);
        }
        found
    }

    pub fn forget_ids(&mut self, namer: ModId) {
        for entity in std::mem::take(&mut self.by_id[namer]).into_values() {
            self.all[entity.slot].ids.remove(&(namer, entity.part));
            self.note_change(entity.slot);
        }
    }
}
