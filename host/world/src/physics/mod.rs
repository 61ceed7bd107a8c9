//! Where colliders are, and what moves. Shapes and their tests are rapier's (parry's).
//!
//! There are no forces: props stay put, and mobiles and items walk and fall. A thing at rest is in
//! no queue, and costs nothing until a pose write, an order or a nearby solid wakes it.
//!
//! Invariant: the grids are right after every verb, so queries never see a stale place.
//! Invariant: players' bodies are served in full every tick. Mods' things share a budget, so a mod
//! that asks for too much slows only its own things.

mod budget;
mod clearance;
mod contact;
mod gap;
mod grid;
mod journey;
mod query;
mod surroundings;
mod volume;
mod walk;

use glam::{Quat, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

use self::budget::Crowding;
pub(crate) use self::budget::Queues;
use self::clearance::{Arrivals, Clearance};
use self::contact::Contacts;
use self::grid::Entry;
pub(crate) use self::grid::{Grid, cube};
pub(crate) use self::journey::{Journey, Progress, step_toward};
pub(crate) use self::query::narrowed;
pub use self::query::{RayHit, Sensed};
pub(crate) use self::volume::{Placed, Terrain, Volume};
pub(crate) use self::walk::Stance;
use self::walk::Stride;
use crate::entity::{Class, Entity, Slot};
use crate::values::{flat, yaw_toward};
use crate::{Map, ModId, WORLD_EXTENT, World};

/// How many of one owner's things a search for a mod's sake looks at.
pub(crate) const SEARCH_CAP: usize = 4096;
/// The most that a mobile walks in one tick, which bounds the area that it searches.
const LONGEST_STRIDE: f32 = 16.0;

pub(crate) struct Physics {
    pub terrain: Terrain,
    pub props: Grid,
    /// Mobiles, and items that are not being carried.
    pub beings: Grid,
    /// How many of the props, and of the beings, report contacts.
    reporting: [usize; 2],
    pub contacts: Contacts,
    awake: Queues<Slot>,
    /// Colliders that moved, and where they were before.
    disturbed: Queues<(Slot, Aabb)>,
    crowding: Crowding,
    arrivals: Arrivals,
}

#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub speed: f32,
    pub stance: Stance,
    /// Where its player is steering it, no longer than 1.
    pub steering: Vec2,
    /// Where an order or an action wants it after this tick.
    next: Option<Vec2>,
    awake: bool,
    disturbed: bool,
    /// How many contacts it takes part in.
    pub touches: u32,
    clearance: Option<Clearance>,
}

impl Motion {
    pub fn new(speed: f32) -> Self {
        Self {
            speed,
            stance: Stance::default(),
            steering: Vec2::ZERO,
            next: None,
            awake: false,
            disturbed: false,
            touches: 0,
            clearance: None,
        }
    }
}

impl Physics {
    pub fn new(map: Option<&Map>, mods: usize) -> Self {
        Self {
            terrain: Terrain::of(map),
            props: Grid::cubic(4.0),
            beings: Grid::columns(8.0),
            reporting: [0; 2],
            contacts: Contacts::default(),
            awake: Queues::new(mods),
            disturbed: Queues::new(mods),
            crowding: Crowding::new(mods),
            arrivals: Arrivals::new(),
        }
    }

    fn home(&mut self, class: Class) -> (&mut Grid, &mut usize) {
        match class {
            Class::Prop => (&mut self.props, &mut self.reporting[0]),
            _ => (&mut self.beings, &mut self.reporting[1]),
        }
    }
}

impl Entity {
    /// Whose budget moves it. The host pays for players.
    fn payer(&self) -> Option<ModId> {
        self.owner.filter(|_| self.player.is_none())
    }
}

impl World {
    /// Brings everything that follows an entity's pose up to date.
    #[inline]
    pub(crate) fn moved(&mut self, slot: Slot) {
        self.mark_changed(slot);
        self.note_move(slot);
        let entity = &self.entities[slot];
        if entity.listens {
            self.chat.ears.put_point(entity.owner, slot, entity.position());
        }
        if entity.volume.is_some() {
            self.collider_moved(slot);
        }
    }

    fn collider_moved(&mut self, slot: Slot) {
        let entity = &mut self.entities[slot];
        let Some(placed) = entity.placed() else { return };
        self.work.add(placed.volume.cost / 4);
        let (contact, obstructs) = (entity.prototype.contact, entity.prototype.obstructs());
        let entry = Entry { bounds: placed.bounds(), slot, obstructs, contact };
        if entity.class() == Class::Prop {
            self.physics.arrivals.count(&entry.bounds);
        }
        let (grid, reporting) = self.physics.home(entity.class());
        let old = grid.put(entity.owner, entry);
        *reporting += usize::from(contact && old.is_none());
        if !entity.motion.disturbed && (obstructs || self.physics.reporting != [0; 2]) {
            entity.motion.disturbed = true;
            self.physics.disturbed.push(entity.payer(), (slot, old.unwrap_or(entry).bounds));
        }
        if let Some(item) = entity.carries {
            self.entities[item].node.transform.translation = self.entities[slot].position();
            self.moved(item);
        }
    }

    /// An entity was put somewhere, and falls from rest if it can.
    #[inline]
    pub(crate) fn teleported(&mut self, slot: Slot) {
        self.moved(slot);
        let entity = &mut self.entities[slot];
        if entity.class() != Class::Prop {
            entity.motion.stance = Stance::default();
            self.wake(slot);
        }
    }

    pub(crate) fn wake(&mut self, slot: Slot) {
        let entity = &mut self.entities[slot];
        if !std::mem::replace(&mut entity.motion.awake, true) {
            self.physics.awake.push(entity.payer(), slot);
        }
    }

    /// Whether it has something underfoot, even if it was put there too lately to have landed.
    pub(crate) fn is_standing(&self, slot: Slot) -> bool {
        let (entity, probe) = (&self.entities[slot], Vec3::NEG_Y * 0.02);
        let Stance { floor, rise } = entity.motion.stance;
        let is_supported = |placed| {
            self.surroundings(placed, Aabb::new(probe, Vec3::ZERO))
                .sweep(entity.position(), probe)
                .is_some()
        };
        floor.is_some() || (rise == 0.0 && entity.placed().is_some_and(is_supported))
    }

    /// Has a mobile try to walk to `to` in this tick.
    pub(crate) fn walk_to(&mut self, slot: Slot, to: Vec2) {
        self.entities[slot].motion.next = Some(to);
        self.wake(slot);
    }

    pub(crate) fn turn(&mut self, slot: Slot, yaw: f32) {
        self.entities[slot].node.transform.rotation = Quat::from_rotation_y(yaw);
        self.moved(slot);
        self.wake(slot);
    }

    /// Takes a collider out of the world: its contacts end, and what stood on it falls.
    pub(crate) fn withdraw_collider(&mut self, slot: Slot) {
        self.end_contacts(slot);
        let (grid, reporting) = self.physics.home(self.entities[slot].class());
        let Some(old) = grid.remove(slot) else { return };
        *reporting -= usize::from(old.contact);
        if old.obstructs {
            self.physics.disturbed.push(self.entities[slot].payer(), (slot, old.bounds));
        }
    }

    fn wake_around(&mut self, solid: &Aabb) {
        let (area, mut near) = (grid::widened(solid, 0.05), Vec::new());
        self.physics
            .beings
            .overlapping(&area, SEARCH_CAP, &self.work, |entry| near.push(entry.slot));
        self.work.add(20 * near.len());
        near.into_iter().for_each(|slot| self.wake(slot));
    }

    pub(crate) fn step_motion(&mut self) {
        self.physics.crowding.reset();
        self.serve(|world| &mut world.physics.awake, Self::step_mover);
    }

    pub(crate) fn step_contacts(&mut self) {
        self.serve(|world| &mut world.physics.disturbed, Self::step_disturbed);
    }

    fn step_disturbed(&mut self, (slot, before): (Slot, Aabb)) {
        let Some(entity) = self.entities.get_mut(slot) else { return self.wake_around(&before) };
        entity.motion.disturbed = false;
        let obstructs = entity.prototype.obstructs();
        let now = entity.placed().map(|placed| placed.bounds());
        if obstructs {
            self.wake_around(&before);
            now.iter().filter(|&now| *now != before).for_each(|now| self.wake_around(now));
        }
        if let Some(now) = now {
            self.update_contacts(slot, &now);
        }
    }

    fn step_mover(&mut self, slot: Slot) {
        let dt = self.dt();
        let Some(entity) = self.entities.get_mut(slot) else { return };
        let (from, motion) = (entity.position(), &mut entity.motion);
        motion.awake = false;
        let steered = motion.steering != Vec2::ZERO;
        let planned = motion.next.take().unwrap_or(flat(from));
        if entity.held || entity.carried_by.is_some() {
            return;
        }
        let mut to =
            if steered { flat(from) + motion.steering * motion.speed * dt } else { planned };
        let heading = to - flat(from);
        if heading.length_squared() > LONGEST_STRIDE * LONGEST_STRIDE {
            to = flat(from) + heading.clamp_length_max(LONGEST_STRIDE);
        }
        let stride = Stride { from, to, stance: motion.stance, step_up: self.limits.step_up, dt };
        let rotation = entity.node.transform.rotation;
        // Turning only for a real change spares the trigonometry on a straight walk.
        let facing = flat(rotation * Vec3::NEG_Z);
        let turns = heading.length_squared() > 1e-8 && facing.dot(heading.normalize()) < 0.999_999;
        if turns {
            entity.node.transform.rotation = Quat::from_rotation_y(yaw_toward(heading));
        }
        let Some(placed) = self.entities[slot].placed() else { return };
        self.work.add(80);
        let known = self.entities[slot].motion.clearance;
        let surroundings = self.surroundings_beyond(known, placed, stride.travel());
        let (at, mut stance) = surroundings.walk(stride);
        let clearance = match surroundings.searched_in_vain {
            Some(area) => self.physics.clearance_around(&area, &self.work),
            None => known,
        };
        drop(surroundings);
        let at = if at.is_finite() { at } else { from };
        let at = at.clamp(Vec3::splat(-WORLD_EXTENT), Vec3::splat(WORLD_EXTENT));
        if at.y == -WORLD_EXTENT {
            stance = Stance { floor: Some(at.y), rise: 0.0 };
        }
        let entity = &mut self.entities[slot];
        entity.node.transform.translation = at;
        (entity.motion.stance, entity.motion.clearance) = (stance, clearance);
        if at != from || turns {
            self.moved(slot);
        }
        if steered || stance.floor.is_none() {
            self.wake(slot);
        }
    }
}
