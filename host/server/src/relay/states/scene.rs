//! The world as clients are shown it: a snapshot of each square, and a description of each entity.

use std::sync::Arc;

use glam::Vec3;

use super::Map;
use super::description::describe;
use super::snapshot::{EMPTY, Member, Snapshot};
use super::square::Square;
use crate::game::{Appearance, EntityState, Frame};

const FARTHEST: f32 = 10.0 * roost_world::WORLD_EXTENT;

#[derive(Default)]
pub struct Scene {
    /// How many frames have been applied.
    pub frame: u64,
    pub tick: u64,
    /// By token. Ids are shorter on the wire, and never used again.
    ids: Map<u64, u64>,
    last_id: u64,
    /// By id.
    entities: Map<u64, Shown>,
    /// Each entity as its square now has it, by id. It is apart from the rest, so that it stays in the cache.
    members: Map<u64, Member>,
    /// None is empty.
    squares: Map<Square, Arc<Snapshot>>,
    /// The id of each player's body, by session number.
    bodies: Map<u64, u64>,
}

pub struct Shown {
    pub position: Vec3,
    /// As JSON.
    pub description: String,
    pub whereabouts: Whereabouts,
    appearance: Appearance,
}

/// Which snapshots have an entity as it now looks.
#[derive(Clone, Copy)]
pub struct Whereabouts {
    /// The frame on which its description last changed.
    pub described: u64,
    pub now: Stay,
    pub before: Option<Stay>,
}

#[derive(Clone, Copy)]
pub struct Stay {
    pub square: Square,
    /// The frame on which it came there.
    pub since: u64,
}

impl Scene {
    pub fn apply(&mut self, Frame { tick, removed, changed, .. }: Frame) {
        (self.frame, self.tick) = (self.frame + 1, tick);
        for token in removed {
            if let Some(id) = self.ids.remove(&token)
                && let Some(shown) = self.entities.remove(&id)
            {
                self.members.remove(&id);
                self.take_member(shown.whereabouts.now.square, id);
            }
        }
        changed.into_iter().for_each(|state| self.show(state));
    }

    pub fn snapshot(&self, square: Square) -> &Arc<Snapshot> {
        self.squares.get(&square).unwrap_or(&EMPTY)
    }

    pub fn entity(&self, id: u64) -> Option<&Shown> {
        self.entities.get(&id)
    }

    /// An entity as its square now has it.
    pub fn member(&self, id: u64) -> Option<Member> {
        self.members.get(&id).copied()
    }

    /// Its id and position.
    pub fn body_of(&self, session: u64) -> Option<(u64, Vec3)> {
        let id = *self.bodies.get(&session)?;
        let Shown { position, appearance, .. } = self.entity(id)?;
        let (possessor, _) = appearance.player.as_ref()?;
        (*possessor == session).then_some((id, *position))
    }

    pub fn forget_player(&mut self, session: u64) {
        self.bodies.remove(&session);
    }

    fn show(&mut self, EntityState { token, position, yaw, appearance, .. }: EntityState) {
        let id = *self.ids.entry(token).or_insert_with(|| {
            self.last_id += 1;
            self.last_id
        });
        // So that no difference between two steps overflows.
        let position = position.clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
        let here = Stay { square: Square::at(position), since: self.frame };
        let shown = self.entities.entry(id).or_insert_with(|| Shown {
            position,
            description: String::new(),
            whereabouts: Whereabouts { described: 0, now: here, before: None },
            appearance: Appearance::default(),
        });
        shown.position = position;
        if shown.description.is_empty() || shown.appearance != appearance {
            self.bodies.extend(appearance.player.as_ref().map(|(session, _)| (*session, id)));
            shown.description = describe(id, &appearance);
            (shown.appearance, shown.whereabouts.described) = (appearance, self.frame);
        }
        let Whereabouts { described, now: was, .. } = shown.whereabouts;
        if was.square != here.square {
            shown.whereabouts = Whereabouts { described, now: here, before: Some(was) };
            self.take_member(was.square, id);
        }
        let position = (position.as_dvec3() * 100.0).round().as_ivec3();
        let yaw = (yaw * 100.0).round() as i32;
        self.put_member(here.square, Member { id, position, yaw, described });
    }

    fn put_member(&mut self, square: Square, member: Member) {
        self.members.insert(member.id, member);
        let snapshot = self.squares.entry(square).or_default();
        let place = snapshot.find(member.id);
        if place.is_ok_and(|index| snapshot.members[index] == member) {
            return;
        }
        let snapshot = Arc::make_mut(snapshot);
        snapshot.frame = self.frame;
        match place {
            Ok(index) => snapshot.members[index] = member,
            Err(index) => snapshot.members.insert(index, member),
        }
    }

    fn take_member(&mut self, square: Square, id: u64) {
        let Some(snapshot) = self.squares.get_mut(&square).map(Arc::make_mut) else { return };
        snapshot.frame = self.frame;
        if let Ok(index) = snapshot.find(id) {
            snapshot.members.remove(index);
        }
        if snapshot.members.is_empty() {
            self.squares.remove(&square);
        }
    }
}
