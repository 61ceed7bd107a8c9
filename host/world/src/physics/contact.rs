//! Contact edges. Only what moved is looked at again.
//!
//! Invariant: every `started` is followed by exactly one `ended`.

use std::collections::BTreeMap;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::grid::{Entry, SEARCH_CAP, widened};
use super::piles::Wanted;
use super::{Physics, PhysicsMut, Placed};
use crate::context::Context;
use crate::entities::{Entities, Entity};
use crate::model::Slot;
use crate::{ContactEdge, Event, ModId, PhysicsObject, SessionId};

/// A touch starts within the first distance and ends beyond the second, so it does not flicker.
const START_MARGIN: f32 = 0.01;
const END_MARGIN: f32 = 0.03;

/// The other side of a touch. `None` is the map.
type Other = Option<Slot>;
/// The spawners of two things, in order.
type Couple = (Option<ModId>, Option<ModId>);

#[derive(Clone, Copy)]
struct Touch {
    point: Vec3,
    /// Who possessed the other side when it began, so that both edges name the same player.
    player: Option<SessionId>,
    /// Whether a mod moved that player into it or, once it ends, out of it.
    is_forced: bool,
}

#[derive(Default)]
pub(super) struct Contacts {
    /// A touch between two entities is stored from both sides.
    touches: BTreeMap<(Slot, Other), Touch>,
    /// The quota is for each two spawners, so a mod can use up only what it takes part in.
    counts: BTreeMap<Couple, u32>,
    /// The tick of the last warning about a spent quota.
    warned: Option<u64>,
}

impl Contacts {
    pub fn are_mutual(&self, entities: &Entities) -> bool {
        self.touches.keys().all(|&(slot, other)| {
            entities.contains(slot)
                && other.is_none_or(|it| self.touches.contains_key(&(it, Some(slot))))
        })
    }
}

impl Physics {
    /// Each touch, from each of its sides.
    pub fn contacts(&self) -> impl Iterator<Item = (Slot, Other)> {
        self.contacts.touches.keys().copied()
    }
}

impl PhysicsMut<'_> {
    fn touching(&self, slot: Slot) -> SmallVec<[Other; 8]> {
        let count = self.physics.motions[slot].touches as usize;
        if count == 0 {
            return SmallVec::new();
        }
        self.cx.work.add(60 + 10 * count);
        let from_here = self.physics.contacts.touches.range((slot, None)..);
        from_here.take(count).map(|(&(_, other), _)| other).collect()
    }

    fn meets(&self, me: &Placed, other: Other, margin: f32) -> bool {
        match other {
            None => me.is_on_terrain(margin, &self.physics.terrain, &self.cx.work),
            Some(other) => self.entities[other]
                .placed()
                .is_some_and(|it| me.is_within(margin, &it, &self.cx.work)),
        }
    }

    fn meeting_point(&self, slot: Slot, other: Other) -> Option<Vec3> {
        let me = self.entities[slot].placed()?;
        match other {
            None => me.point_on_terrain(&self.physics.terrain, &self.cx.work),
            Some(other) => me.meeting_point(&self.entities[other].placed()?, &self.cx.work),
        }
    }

    /// `is_forced` if it is a player's body that a mod has moved.
    pub(super) fn update_contacts(&mut self, slot: Slot, bounds: &Aabb, is_forced: bool) {
        let (entity, physics) = (&self.entities[slot], &*self.physics);
        let Some(me) = entity.placed() else { return };
        let (reports, touching) = (entity.prototype.contact, self.touching(slot));
        let mut ended = touching.clone();
        ended.retain(|other| !self.meets(&me, *other, END_MARGIN));

        let mut started = SmallVec::<[Other; 8]>::new();
        let mut consider = |other: Other| {
            if touching.binary_search(&other).is_err()
                && other.is_none_or(|other| other != slot && !self.entities[other].held)
                && self.meets(&me, other, START_MARGIN)
            {
                started.push(other);
            }
        };
        if !entity.held {
            let area = widened(bounds, START_MARGIN);
            let mut found = |entry: &Entry| consider(Some(entry.slot));
            let grids = [&physics.props, &physics.movers].into_iter().zip(physics.reporting);
            let in_the_open = physics.is_clear(physics.motions[slot].clearance, &area);
            for (grid, reporting) in grids.skip(in_the_open.into()) {
                if reports {
                    grid.overlapping(&area, SEARCH_CAP / 4, &self.cx.work, &mut found);
                } else if reporting > 0 {
                    physics.nearby(grid, &area, &self.cx.work, Wanted::Reporting, &mut found);
                }
            }
            if reports {
                consider(None);
            }
        }
        for other in ended {
            self.end_contact(slot, other, None, is_forced);
        }
        for other in started {
            self.start_contact(slot, other, is_forced);
        }
    }

    fn couple(&self, slot: Slot, other: Other) -> Couple {
        let (a, b) =
            (self.entities[slot].owner, other.and_then(|other| self.entities[other].owner));
        (a.min(b), a.max(b))
    }

    fn start_contact(&mut self, slot: Slot, other: Other, is_forced: bool) {
        let (couple, limit) = (self.couple(slot, other), self.cx.limits.contact_pairs_per_mod);
        let count = self.physics.contacts.counts.entry(couple).or_default();
        if *count >= limit {
            return self.warn_of_contact_quota(couple);
        }
        *count += 1;
        let point = self.meeting_point(slot, other).unwrap_or(self.entities[slot].position());
        for (side, other) in sides(slot, other) {
            let player = other.and_then(|other| self.entities[other].player);
            let touch = Touch { point, player, is_forced };
            self.physics.contacts.touches.insert((side, other), touch);
            self.physics.motions[side].touches += 1;
            self.report(side, other, touch, ContactEdge::Started);
        }
    }

    fn warn_of_contact_quota(&mut self, (first, second): Couple) {
        let quiet = self.cx.ticks_in(10_000);
        if self.physics.contacts.warned.is_none_or(|last| self.cx.tick >= last + quiet) {
            self.physics.contacts.warned = Some(self.cx.tick);
            let other = first.map_or("players and the map", |first| &self.cx.mods[first].name);
            let text = format!(
                "its things have {} contacts with those of {other}, so new ones go unreported; \
                 spread them out, or raise `contact_pairs_per_mod` under [limits]",
                self.cx.limits.contact_pairs_per_mod
            );
            self.cx.log(second, text);
        }
    }

    /// `leaving` is the side that is being taken out of the world, if one is.
    fn end_contact(&mut self, slot: Slot, other: Other, leaving: Option<Slot>, is_forced: bool) {
        let couple = self.couple(slot, other);
        self.physics.contacts.counts.entry(couple).and_modify(|count| *count -= 1);
        // After a step they parted where they nearly meet; after a teleport, where they had met.
        let near = leaving.is_none()
            && self.entities[slot].placed().is_some_and(|me| self.meets(&me, other, 0.5));
        let parting = near.then(|| self.meeting_point(slot, other)).flatten();
        for (side, other) in sides(slot, other) {
            if let Some(mut touch) = self.physics.contacts.touches.remove(&(side, other)) {
                (touch.point, touch.is_forced) = (parting.unwrap_or(touch.point), is_forced);
                self.physics.motions[side].touches -= 1;
                self.report(side, other, touch, ContactEdge::Ended);
            }
        }
    }

    pub(super) fn end_contacts(&mut self, slot: Slot) {
        for other in self.touching(slot) {
            self.end_contact(slot, other, Some(slot), false);
        }
    }

    /// Ends a body's touches, which start again on the next step under whoever then possesses it.
    pub fn renew_contacts(&mut self, body: Slot) {
        self.end_contacts(body);
        self.moved(body);
    }

    /// Reports again the start of each touch on a mod's archetypes, for an instance of the mod that
    /// has not heard them and will hear them end.
    pub fn repeat_contacts(&mut self, declarer: ModId) {
        let is_told = |slot: Slot| {
            let prototype = &self.entities[slot].prototype;
            prototype.contact && prototype.declarer == Some(declarer)
        };
        let touches = self.physics.contacts.touches.iter().filter(|((slot, _), _)| is_told(*slot));
        for ((slot, other), touch) in
            touches.map(|(&pair, &touch)| (pair, touch)).collect::<Vec<_>>()
        {
            self.report(slot, other, touch, ContactEdge::Started);
        }
    }

    fn report(&mut self, slot: Slot, other: Other, touch: Touch, edge: ContactEdge) {
        self.cx.work.add(300);
        let other_entity = other.map(Into::into);
        let prototype = &self.entities[slot].prototype;
        let Some(to) = prototype.declarer.filter(|_| prototype.contact) else { return };
        let other = other.map_or(PhysicsObject::Map, |other| {
            self.entities[other].as_physics_object(self.cx, touch.player)
        });
        let (target, point) = (self.entities[slot].subject(slot, to), touch.point);
        let event = Event::Contact { to, target, other, other_entity, point, edge };
        self.cx.raise_interaction(event, touch.is_forced);
    }
}

impl Entity {
    pub(super) fn as_physics_object(
        &self,
        cx: &Context,
        player: Option<SessionId>,
    ) -> PhysicsObject {
        let name = || {
            let owner = self.owner?;
            Some(format!("{}/entity/{}", cx.mods[owner].name, self.id_by(owner)?))
        };
        player.map_or_else(
            || PhysicsObject::Entity(name().unwrap_or_default()),
            PhysicsObject::Player,
        )
    }
}

fn sides(slot: Slot, other: Other) -> impl Iterator<Item = (Slot, Other)> {
    std::iter::once((slot, other)).chain(other.map(|other| (other, Some(slot))))
}
