//! Whom an action is aimed at, and whether it can be done now.

use super::ActionsMut;
use crate::entities::Class;
use crate::model::Slot;
use crate::physics::Space;
use crate::{Action, Failure, Target, UseMiss, Verb};

/// How many more instances are tried when the nearest is behind a wall.
const MOST_TRIED: usize = 16;

impl ActionsMut<'_> {
    pub(super) fn find_target(
        &self,
        actor: Slot,
        action: &Action,
    ) -> Result<Option<Slot>, Failure> {
        let found = match action.target() {
            None => return Ok(None),
            Some(Target::Key(key)) => self.entities.by_any_key(*key).map(|id| id.slot),
            Some(Target::Name(name)) => {
                // Or a player called `flag` could keep everyone from taking the flag.
                let named = self.players.entity_named(self.entities, name);
                let will_do =
                    |&it: &Slot| it != actor && self.judge(actor, action.verb(), Some(it)).is_ok();
                named
                    .filter(will_do)
                    .or_else(|| self.nearest_instance(actor, action.verb(), name))
                    .or(named)
            }
        };
        found.filter(|&slot| slot != actor).map(Some).ok_or(Failure::NoTarget)
    }

    fn space(&self) -> Space<'_> {
        Space { physics: self.physics, cx: self.cx, entities: self.entities }
    }

    /// One behind a wall is passed over for one of the next nearest that will do.
    fn nearest_instance(&self, actor: Slot, verb: Verb, archetype: &str) -> Option<Slot> {
        let here = self.entities[actor].position();
        let near = self.physics.movers_near(
            self.cx,
            self.entities,
            here,
            self.cx.limits.sense_range,
            Some(actor),
        );
        let is_one =
            |&it: &Slot| self.entities[it].prototype.bare_name.eq_ignore_ascii_case(archetype);
        let mut instances = near.into_iter().map(|(_, slot)| slot).filter(is_one).peekable();
        let nearest = *instances.peek()?;
        if self.judge(actor, verb, Some(nearest)) != Err(Failure::Use(UseMiss::InTheWay)) {
            return Some(nearest);
        }
        let will_do = |&it: &Slot| self.judge(actor, verb, Some(it)).is_ok();
        instances.skip(1).take(MOST_TRIED).find(will_do).or(Some(nearest))
    }

    pub(super) fn judge(
        &self,
        actor: Slot,
        verb: Verb,
        target: Option<Slot>,
    ) -> Result<(), Failure> {
        let me = &self.entities[actor];
        let require = |holds: bool, failure| if holds { Ok(()) } else { Err(failure) };
        let mut barred = me.prototype.archetype.iter().flat_map(|archetype| &archetype.cannot);
        // What is used is told which player used it, so only players can.
        let able =
            !barred.any(|name| name == verb.name()) && (verb != Verb::Use || me.player.is_some());
        require(able, Failure::Cannot(verb))?;
        match verb {
            Verb::Jump => {
                require(self.physics.is_standing(self.cx, self.entities, actor), Failure::InTheAir)?
            }
            Verb::Take => require(me.carries.is_none(), Failure::HandsFull)?,
            Verb::Drop | Verb::Give => require(me.carries.is_some(), Failure::HandsEmpty)?,
            _ => {}
        }
        let Some(target) = target else { return Ok(()) };
        let it = self.entities.get(target).ok_or(Failure::NoTarget)?;
        match verb {
            Verb::Follow => return Ok(()),
            Verb::Take => {
                require(it.class() == Class::Item, Failure::NotAnItem)?;
                require(it.carried_by.is_none(), Failure::Carried)?;
                require(!it.held, Failure::TargetHeld)?;
            }
            Verb::Give => {
                require(it.class().is_mobile(), Failure::NotAMobile)?;
                require(it.carries.is_none(), Failure::TheirHandsFull)?;
            }
            _ => {}
        }
        require(
            it.position().distance(me.position()) <= self.cx.limits.action_reach,
            Failure::TooFar,
        )?;
        require(self.space().has_clear_line(actor, target), Failure::Use(UseMiss::InTheWay))
    }
}
