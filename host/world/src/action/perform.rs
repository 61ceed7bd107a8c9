//! Carrying out the task at the head of each queue. Legality is judged here, when its turn comes,
//! because the world may have changed while it waited.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3};

use super::queue::Phase;
use crate::entity::{Class, Slot};
use crate::physics::{Journey, Progress, Stance, step_toward};
use crate::values::{flat, yaw_toward};
use crate::{
    Action, ActionId, Asker, Deed, Event, Failure, Frame, Loudness, ModId, Outcome, PUBLIC_CHANNEL,
    Party, Target, Task, Verb, World,
};

/// Metres a second, which clears a little over a metre.
const JUMP_SPEED: f32 = 5.0;
/// A follower this near its place stands still.
const CLOSE_ENOUGH: f32 = 0.05;

impl World {
    pub(crate) fn step_actions(&mut self) {
        self.actions
            .queues
            .retain(|_, queue| !queue.entries.is_empty() || queue.ready_at > self.tick);
        let mut due = Vec::new();
        let mut spent = BTreeMap::new();
        for (&actor, queue) in &self.actions.queues {
            if let Some(entry) = queue.entries.front()
                && queue.ready_at <= self.tick
                && !self.entities[actor].held
            {
                let payer = if let Asker::Mod(payer) = entry.asker { Some(payer) } else { None };
                spent.insert(payer, 0);
                due.push((actor, payer));
            }
        }
        // A mod that sets off more than its share can pay for has the rest start on later ticks.
        let share = self.work_share(spent.keys().flatten().count());
        for (actor, payer) in due {
            let (spent, before) = (spent.entry(payer).or_default(), self.work.total());
            let under_way =
                matches!(self.actions.queues[&actor].phase, Phase::Walking(_) | Phase::Following);
            if under_way || payer.is_none() || *spent < share {
                self.serve_queue(actor);
                *spent += self.work.total() - before;
            }
        }
    }

    fn serve_queue(&mut self, actor: Slot) {
        let queue = &self.actions.queues[&actor];
        let Some(entry) = queue.entries.front() else { return };
        let (id, phase, target) = (entry.id, queue.phase.clone(), queue.target);
        match entry.task.clone() {
            Task::Action(action) => {
                if let Err(failure) = self.advance(actor, id, &action, phase, target) {
                    self.fail(actor, action.verb(), failure);
                }
            }
            Task::Step(to) if matches!(phase, Phase::Unstarted) => {
                self.await_mod(actor, id, Phase::AwaitingHandler);
                self.events.push(Event::ScriptStep {
                    to,
                    step: id,
                    actor: self.entities[actor].key,
                });
            }
            Task::Step(_) => {}
            Task::Verb { of, name, arguments } => self.run_queued_verb(actor, of, &name, arguments),
        }
    }

    /// Ends the walks that have arrived, are stuck, or are overruled by steering.
    pub(crate) fn review_walks(&mut self) {
        let (mut ended, mut steered) = (Vec::new(), Vec::new());
        for (&actor, queue) in &mut self.actions.queues {
            let entity = &self.entities[actor];
            if entity.motion.steering != Vec2::ZERO {
                steered.push(actor);
            } else if let (Phase::Walking(journey), false) = (&mut queue.phase, entity.held) {
                let speed = entity.motion.speed.max(f32::EPSILON);
                match journey.review(flat(entity.position()), speed, self.settings.tick_rate) {
                    Progress::UnderWay => {}
                    end => ended.push((actor, end)),
                }
            }
        }
        steered.into_iter().for_each(|body| self.cancel_walk(body));
        for (actor, end) in ended {
            match end {
                Progress::Arrived => self.complete(actor, Verb::Go, None, None),
                _ => self.fail(actor, Verb::Go, Failure::Stuck),
            }
        }
    }

    fn await_mod(&mut self, actor: Slot, id: ActionId, phase: Phase) {
        self.actions.awaited.insert(id, actor);
        self.set_phase(actor, phase);
    }

    /// One tick of an action.
    fn advance(
        &mut self,
        actor: Slot,
        id: ActionId,
        action: &Action,
        phase: Phase,
        target: Option<Slot>,
    ) -> Result<(), Failure> {
        let verb = action.verb();
        match phase {
            Phase::Unstarted => {
                let target = self.find_target(actor, action)?;
                self.judge(actor, verb, target)?;
                self.actions.queues.entry(actor).and_modify(|queue| queue.target = target);
                let Some(to) =
                    self.gamemode.filter(|_| self.actions.needs_approval.contains_key(&verb))
                else {
                    return self.advance(actor, id, action, Phase::Approved, target);
                };
                self.await_mod(
                    actor,
                    id,
                    Phase::AwaitingApproval { ticks_left: self.limits.approval_ticks },
                );
                let deed = self.deed(actor, verb, target, self.item_at_stake(actor, verb, target));
                self.events.push(Event::ApprovalNeeded { to, action: id, deed });
            }
            Phase::AwaitingApproval { ticks_left: 0 | 1 } => return Err(Failure::Unanswered),
            Phase::AwaitingApproval { ticks_left } => {
                self.set_phase(actor, Phase::AwaitingApproval { ticks_left: ticks_left - 1 });
            }
            Phase::Approved => {
                let duration =
                    self.limits.action_duration_ms.get(&verb).map_or(0, |&ms| self.ticks_in(ms));
                let waited = if let Action::Wait(ticks) = action { u64::from(*ticks) } else { 0 };
                return self.advance(
                    actor,
                    id,
                    action,
                    Phase::Preparing { ticks_left: duration + waited },
                    target,
                );
            }
            Phase::Preparing { ticks_left: 0 } | Phase::Following => {
                self.judge(actor, verb, target)?;
                self.perform(actor, action, target)?;
            }
            Phase::Preparing { ticks_left } => {
                self.set_phase(actor, Phase::Preparing { ticks_left: ticks_left - 1 })
            }
            Phase::Walking(journey) => self.walk_toward(actor, journey.target),
            Phase::AwaitingHandler => {}
        }
        Ok(())
    }

    fn find_target(&self, actor: Slot, action: &Action) -> Result<Option<Slot>, Failure> {
        let found = match action.target() {
            None => return Ok(None),
            Some(Target::Key(key)) => self.by_key.get(key).copied(),
            Some(Target::Name(name)) => {
                // Or a player called `flag` could keep everyone from taking the flag.
                let named = self.entity_named(name).map(|id| id.slot);
                let will_do =
                    |&it: &Slot| it != actor && self.judge(actor, action.verb(), Some(it)).is_ok();
                named.filter(will_do).or_else(|| self.nearest_instance(actor, name)).or(named)
            }
        };
        found.filter(|&slot| slot != actor).map(Some).ok_or(Failure::NoTarget)
    }

    fn nearest_instance(&self, actor: Slot, archetype: &str) -> Option<Slot> {
        let here = self.entities[actor].position();
        let near = self.beings_near(here, self.limits.sense_range, Some(actor));
        let is_one =
            |&it: &Slot| self.entities[it].prototype.bare_name.eq_ignore_ascii_case(archetype);
        near.into_iter().map(|(_, slot)| slot).find(is_one)
    }

    fn judge(&self, actor: Slot, verb: Verb, target: Option<Slot>) -> Result<(), Failure> {
        let me = &self.entities[actor];
        let require = |holds: bool, failure| if holds { Ok(()) } else { Err(failure) };
        let mut barred = me.prototype.archetype.iter().flat_map(|archetype| &archetype.cannot);
        // What is used is told which player used it, so only players can.
        let able =
            !barred.any(|name| name == verb.name()) && (verb != Verb::Use || me.player.is_some());
        require(able, Failure::Cannot(verb))?;
        match verb {
            Verb::Jump => require(self.is_standing(actor), Failure::InTheAir)?,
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
        require(it.position().distance(me.position()) <= self.limits.action_reach, Failure::TooFar)
    }

    fn item_at_stake(&self, actor: Slot, verb: Verb, target: Option<Slot>) -> Option<Slot> {
        match verb {
            Verb::Take => target,
            Verb::Drop | Verb::Give => self.entities[actor].carries,
            _ => None,
        }
    }

    fn perform(
        &mut self,
        actor: Slot,
        action: &Action,
        target: Option<Slot>,
    ) -> Result<(), Failure> {
        let item = self.item_at_stake(actor, action.verb(), target);
        let here = self.entities[actor].position();
        match (action, target, item) {
            (&Action::Go(point), ..) => {
                self.set_phase(actor, Phase::Walking(Journey::to(point)));
                self.walk_toward(actor, point);
                return Ok(());
            }
            (&Action::Follow { offset, frame, .. }, Some(leader), _) => {
                self.set_phase(actor, Phase::Following);
                self.follow(actor, leader, offset, frame);
                return Ok(());
            }
            (&Action::Face(point), ..) if point != flat(here) => {
                self.turn(actor, yaw_toward(point - flat(here)))
            }
            (Action::Jump, ..) => {
                self.entities[actor].motion.stance = Stance { floor: None, rise: JUMP_SPEED };
                self.wake(actor);
            }
            (&Action::Use(point), ..) => {
                let session = self.entities[actor].player.ok_or(Failure::Cannot(Verb::Use))?;
                let used = self.use_at(session, point).map_err(Failure::Use)?;
                self.complete(actor, Verb::Use, Some(used.slot), None);
                return Ok(());
            }
            (Action::Say(text) | Action::Emote(text), ..) => {
                self.utter(
                    actor,
                    PUBLIC_CHANNEL,
                    Loudness::Say,
                    text,
                    action.verb() == Verb::Emote,
                );
            }
            (Action::Take(_), _, Some(item)) => self.hand_to(actor, item),
            (Action::Drop, ..) => drop(self.drop_carried(actor)),
            (Action::Give(_), Some(receiver), Some(item)) => {
                self.entities[actor].carries = None;
                self.note_change(actor);
                self.hand_to(receiver, item);
            }
            _ => {}
        }
        self.complete(actor, action.verb(), target, item);
        Ok(())
    }

    fn walk_toward(&mut self, actor: Slot, point: Vec2) {
        let entity = &self.entities[actor];
        let to = step_toward(flat(entity.position()), point, entity.motion.speed * self.dt(), 0.0);
        self.walk_to(actor, to);
    }

    fn follow(&mut self, actor: Slot, leader: Slot, offset: Vec3, frame: Frame) {
        let leader = &self.entities[leader];
        let offset = match frame {
            Frame::Target => Quat::from_rotation_y(leader.yaw()) * offset,
            Frame::World => offset,
        };
        let place = flat(leader.position() + offset);
        if place.distance(flat(self.entities[actor].position())) > CLOSE_ENOUGH {
            self.walk_toward(actor, place);
        }
    }

    fn delay(&self, verb: Verb) -> u64 {
        let millis =
            self.limits.action_delay_ms.get(&verb).copied().unwrap_or(verb.default_delay_ms());
        self.ticks_in(if verb == Verb::Use { millis.max(self.limits.use_gap_ms) } else { millis })
    }

    pub(super) fn fail(&mut self, actor: Slot, verb: Verb, failure: Failure) {
        if failure == Failure::Cannot(verb) {
            let prototype = &self.entities[actor].prototype;
            self.log(prototype.declarer, format!("`{}` cannot {}", prototype.name, verb.name()));
        }
        self.end_task(actor, Outcome::Failed(failure), self.delay(verb));
    }

    /// Reports a deed, once each, to the declarers of those in it and to the gamemode.
    fn complete(&mut self, actor: Slot, verb: Verb, target: Option<Slot>, item: Option<Slot>) {
        let involved = [Some(actor), target, item].into_iter().flatten();
        let declarers = involved.filter_map(|slot| self.entities[slot].prototype.declarer);
        let mut hearers: Vec<ModId> = declarers.chain(self.gamemode).collect();
        hearers.sort_unstable();
        hearers.dedup();
        let deed = self.deed(actor, verb, target, item);
        self.events
            .extend(hearers.into_iter().map(|to| Event::Completed { to, deed: deed.clone() }));
        self.end_task(actor, Outcome::Done, self.delay(verb));
    }

    fn deed(&self, actor: Slot, verb: Verb, target: Option<Slot>, item: Option<Slot>) -> Deed {
        Deed {
            verb,
            actor: self.party(actor),
            target: target.or(item).map(|target| self.party(target)),
            item: item.map(|item| self.entities[item].key),
        }
    }

    pub(super) fn party(&self, slot: Slot) -> Party {
        let entity = &self.entities[slot];
        Party { key: entity.key, name: self.common_name(entity).clone(), session: entity.player }
    }
}
