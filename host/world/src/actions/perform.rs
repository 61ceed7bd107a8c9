//! Carrying out the task at the head of each queue. Legality is judged here, when its turn comes,
//! because the world may have changed while it waited.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::approval::Stakes;
use super::{ActionsMut, Phase};
use crate::chat::Speech;
use crate::entities::Access;
use crate::model::Slot;
use crate::physics::{Journey, Progress, step_toward};
use crate::players::Aim;
use crate::values::{flat, yaw_toward};
use crate::{
    Action, Deed, Event, Failure, Frame, Guarded, Loudness, ModId, Outcome, PUBLIC_CHANNEL, Task,
    Verb, VerbKind,
};

/// Metres a second, which clears a little over a metre.
const JUMP_SPEED: f32 = 5.0;
/// A follower this near its place stands still.
const CLOSE_ENOUGH: f32 = 0.05;

impl ActionsMut<'_> {
    pub fn step(&mut self) {
        self.actions
            .queues
            .retain(|_, queue| queue.all().next().is_some() || queue.ready_at > self.cx.tick);
        let mut walking = Vec::new();
        let mut due = Vec::new();
        let mut spent = BTreeMap::new();
        for (&actor, queue) in &self.actions.queues {
            if self.entities[actor].held {
                continue;
            }
            walking.extend(queue.walking.is_some().then_some(actor));
            if let Some(entry) = queue.entries.front()
                && queue.ready_at <= self.cx.tick
                && (queue.walking.is_none() || entry.is_done_while_walking())
            {
                spent.insert(entry.payer(), 0);
                due.push((actor, entry.payer()));
            }
        }
        walking.into_iter().for_each(|actor| self.advance_routed(actor));
        // A mod that sets off more than its share can pay for has the rest start on later ticks.
        let share = self.cx.work_share(spent.keys().flatten().count());
        for (actor, payer) in due {
            let (spent, before) = (spent.entry(payer).or_default(), self.cx.work.total());
            let under_way =
                matches!(self.actions.queues[&actor].phase, Phase::Walking(_) | Phase::Following);
            if under_way || payer.is_none() || *spent < share {
                self.serve_queue(actor);
                *spent += self.cx.work.total() - before;
            }
        }
    }

    pub(super) fn serve_queue(&mut self, actor: Slot) {
        let queue = &self.actions.queues[&actor];
        let Some(entry) = queue.entries.front() else { return };
        let (id, phase, target) = (entry.id, queue.phase.clone(), queue.target);
        let (task, caller) = (entry.task.clone(), entry.caller());
        if entry.is_movement() {
            self.physics_mut().set_forced(actor, caller.is_some());
        } else if let Some(caller) = caller
            && !self.entities[actor].allows(self.cx, caller, Access::Act)
        {
            // It was not done, so it leaves no delay for the player to sit out.
            return self.end_task(actor, Outcome::Failed(Failure::Denied(self.lapse())), 0);
        }
        match task {
            Task::Action(action) => {
                if let Err(failure) = self.advance(actor, &action, phase, target) {
                    self.fail(actor, action.verb(), failure);
                }
            }
            Task::Step(to) if matches!(phase, Phase::Unstarted) => {
                self.actions.awaited.insert(id, actor);
                self.set_phase(actor, Phase::AwaitingHandler);
                self.cx.raise(Event::ScriptStep { to, step: id, actor: self.entities[actor].key });
            }
            Task::Step(_) => {}
            Task::Verb { .. } if matches!(phase, Phase::AwaitingGuards(_)) => {}
            Task::Verb { of, name, arguments } => {
                self.run_queued_verb(actor, of, name, arguments, &phase)
            }
        }
    }

    fn lapse(&self) -> String {
        format!(
            "the mod may no longer act through this mobile; an event's standing lasts {} ticks",
            self.cx.limits.standing_ticks
        )
    }

    fn run_queued_verb(
        &mut self,
        actor: Slot,
        of: ModId,
        name: Arc<str>,
        arguments: String,
        phase: &Phase,
    ) {
        let Some(verb) = self.verbs.get(of, &name).filter(|verb| verb.kind == VerbKind::Queued)
        else {
            return self.end_verb(actor, Outcome::Failed(Failure::VerbGone));
        };
        let (what, stakes) = (Guarded::Verb(of, name), Stakes::default());
        if matches!(phase, Phase::Unstarted) && self.consult(actor, what.clone(), stakes, true) {
            return;
        }
        if let Err(why) = self.check_as_reviewed(actor, &what, stakes) {
            return self.end_verb(actor, Outcome::Failed(why));
        }
        let player = self.entities[actor].player.and_then(|session| self.players.get(session));
        verb.raise(self.cx, player.cloned(), arguments);
        self.end_verb(actor, Outcome::Done);
    }

    pub(super) fn end_verb(&mut self, actor: Slot, outcome: Outcome) {
        self.end_task(actor, outcome, self.cx.ticks_in(self.cx.limits.verb_delay_ms));
    }

    /// Ends the walks that have arrived, are stuck, or are overruled by steering.
    pub fn review_walks(&mut self) {
        let (mut ended, mut steered) = (Vec::new(), Vec::new());
        for (&actor, queue) in &mut self.actions.queues {
            let entity = &self.entities[actor];
            if self.physics.motion(actor).steering != Vec2::ZERO {
                steered.push(actor);
            } else if let (Phase::Walking(journey), false) = (&mut queue.phase, entity.held) {
                let speed = entity.speed.max(f32::EPSILON);
                match journey.review(flat(entity.position()), speed, self.cx.settings.tick_rate) {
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

    /// One tick of an action.
    fn advance(
        &mut self,
        actor: Slot,
        action: &Action,
        phase: Phase,
        target: Option<Slot>,
    ) -> Result<(), Failure> {
        match phase {
            Phase::Unstarted => return self.begin(actor, action),
            Phase::Approved => {
                let ticks_left = self.preparation(action);
                return self.advance(actor, action, Phase::Preparing { ticks_left }, target);
            }
            Phase::Preparing { ticks_left: 0 } | Phase::Following => {
                self.judge(actor, action.verb(), target)?;
                let (aim, stakes) = self.aim(actor, action, target)?;
                self.check_as_reviewed(actor, &Guarded::Action(action.verb()), stakes)?;
                self.perform(actor, action, target, aim)?;
            }
            Phase::Preparing { ticks_left } => {
                self.set_phase(actor, Phase::Preparing { ticks_left: ticks_left - 1 })
            }
            Phase::Walking(journey) => self.walk_toward(actor, journey.target),
            Phase::AwaitingGuards(_) | Phase::AwaitingHandler => {}
        }
        Ok(())
    }

    fn begin(&mut self, actor: Slot, action: &Action) -> Result<(), Failure> {
        let target = self.find_target(actor, action)?;
        self.judge(actor, action.verb(), target)?;
        self.actions.queues.entry(actor).and_modify(|queue| queue.target = target);
        let what = Guarded::Action(action.verb());
        if self.guards.registry.watches(&what) {
            let ((aim, stakes), is_instant) =
                (self.aim(actor, action, target)?, self.preparation(action) == 0);
            if self.consult(actor, what, stakes, is_instant) {
                return Ok(());
            } else if is_instant {
                return self.perform(actor, action, target, aim);
            }
        }
        self.advance(actor, action, Phase::Approved, target)
    }

    /// The ticks before an action has its effect.
    fn preparation(&self, action: &Action) -> u64 {
        let duration = self.cx.limits.action_duration_ms.get(&action.verb());
        let waited = if let Action::Wait(ticks) = action { u64::from(*ticks) } else { 0 };
        duration.map_or(0, |&ms| self.cx.ticks_in(ms)) + waited
    }

    /// What a `use` would meet now, and what any action is about.
    fn aim(
        &self,
        actor: Slot,
        action: &Action,
        target: Option<Slot>,
    ) -> Result<(Option<Aim>, Stakes), Failure> {
        let &Action::Use(point) = action else {
            return Ok((None, self.stakes(actor, action, target)));
        };
        let origin = self.entities[actor].position();
        let aim = Aim::take(self.cx, self.entities, self.physics, actor, origin, point - origin);
        let aim = aim.map_err(Failure::Use)?;
        Ok((Some(aim), Stakes { target: Some(aim.target), item: None, point: Some(aim.point) }))
    }

    pub(super) fn item_at_stake(
        &self,
        actor: Slot,
        verb: Verb,
        target: Option<Slot>,
    ) -> Option<Slot> {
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
        aim: Option<Aim>,
    ) -> Result<(), Failure> {
        let item = self.item_at_stake(actor, action.verb(), target);
        let here = self.entities[actor].position();
        match (action, target, item) {
            (Action::Go(_) | Action::Follow { .. }, ..) if self.begin_routed(actor, target) => {
                return Ok(());
            }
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
                self.physics_mut().turn(actor, yaw_toward(point - flat(here)))
            }
            (Action::Jump, ..) => self.physics_mut().launch(actor, JUMP_SPEED),
            (Action::Use(_), ..) if let Some(aim) = aim => {
                let session = self.entities[actor].player.ok_or(Failure::Cannot(Verb::Use))?;
                let is_forced = self.actions.queues[&actor].entries[0].caller().is_some();
                let player =
                    self.players.pace_use(self.cx, self.entities, session).map_err(Failure::Use)?;
                aim.press(self.cx, self.entities, player, is_forced);
                self.complete(actor, Verb::Use, Some(aim.target), None);
                return Ok(());
            }
            (Action::Say(text) | Action::Emote(text), ..) => {
                let is_emote = action.verb() == Verb::Emote;
                let speech = Speech {
                    speaker: actor,
                    channel: PUBLIC_CHANNEL,
                    loudness: Loudness::Say,
                    text,
                    is_emote,
                };
                self.chat.say(self.cx, self.entities, self.physics, self.players, speech);
            }
            (Action::Take(_), _, Some(item)) => self.physics_mut().hand_to(actor, item),
            (Action::Drop, ..) => self.physics_mut().drop_carried(actor),
            (Action::Give(_), Some(receiver), Some(item)) => {
                self.physics_mut().hand_to(receiver, item);
            }
            _ => {}
        }
        self.complete(actor, action.verb(), target, item);
        Ok(())
    }

    pub(super) fn walk_toward(&mut self, actor: Slot, point: Vec2) {
        let entity = &self.entities[actor];
        let to = step_toward(flat(entity.position()), point, entity.speed * self.cx.dt(), 0.0);
        self.physics_mut().walk_to(actor, to);
    }

    pub(super) fn follow(&mut self, actor: Slot, leader: Slot, offset: Vec3, frame: Frame) {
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

    pub(super) fn delay(&self, verb: Verb) -> u64 {
        let millis =
            self.cx.limits.action_delay_ms.get(&verb).copied().unwrap_or(verb.default_delay_ms());
        self.cx.ticks_in(if verb == Verb::Use {
            millis.max(self.cx.limits.use_gap_ms)
        } else {
            millis
        })
    }

    pub(super) fn fail(&mut self, actor: Slot, verb: Verb, failure: Failure) {
        if failure == Failure::Cannot(verb) {
            let prototype = &self.entities[actor].prototype;
            self.cx.log(prototype.declarer, format!("`{}` cannot {}", prototype.name, verb.name()));
        }
        self.end_task(actor, Outcome::Failed(failure), self.delay(verb));
    }

    fn complete(&mut self, actor: Slot, verb: Verb, target: Option<Slot>, item: Option<Slot>) {
        self.report_deed(actor, verb, target, item);
        self.end_task(actor, Outcome::Done, self.delay(verb));
    }

    /// Reports a deed, once each, to the declarers of those in it, the gamemode and its verb's guards.
    pub(super) fn report_deed(
        &mut self,
        actor: Slot,
        verb: Verb,
        target: Option<Slot>,
        item: Option<Slot>,
    ) {
        let involved = [Some(actor), target, item].into_iter().flatten();
        let declarers = involved.filter_map(|slot| self.entities[slot].prototype.declarer);
        let mut hearers: Vec<ModId> = declarers.chain(self.cx.gamemode).collect();
        hearers.extend(self.guards.registry.watching_everywhere(&Guarded::Action(verb)));
        hearers.sort_unstable();
        hearers.dedup();
        let deed = self.deed(actor, verb, target, item);
        for to in hearers {
            self.cx.raise(Event::Completed { to, deed: deed.clone() });
        }
    }

    fn deed(&self, actor: Slot, verb: Verb, target: Option<Slot>, item: Option<Slot>) -> Deed {
        Deed {
            verb,
            actor: self.players.party(&self.entities[actor]),
            target: target.or(item).map(|target| self.players.party(&self.entities[target])),
            item: item.map(|item| self.entities[item].key),
        }
    }
}
