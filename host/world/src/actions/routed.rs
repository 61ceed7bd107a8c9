//! `goto` and `chase`. Once begun, one leaves the line of tasks, so that its player can talk meanwhile.

use glam::Vec3;

use super::{ActionsMut, Entry, Phase};
use crate::entities::Class;
use crate::model::Slot;
use crate::routes::{Goal, Stride, Walk};
use crate::values::flat;
use crate::{Action, Asker, Failure, Frame, NoRoute, Outcome, RoutedAction, Task, Verb};

/// How far short of its target a chaser stops.
const ARMS_LENGTH: f32 = 1.2;

#[derive(Debug)]
pub(super) struct Walking {
    pub entry: Entry,
    target: Option<Slot>,
    walk: Walk,
}

impl Entry {
    /// A player's words and verbs need no legs.
    pub(super) fn is_done_while_walking(&self) -> bool {
        matches!(self.asker, Asker::Player(_))
            && matches!(
                self.task,
                Task::Action(Action::Say(_) | Action::Emote(_)) | Task::Verb { .. }
            )
    }
}

impl ActionsMut<'_> {
    /// Begins the task at the head of the queue, if it is a routed one.
    pub(super) fn begin_routed(&mut self, actor: Slot, target: Option<Slot>) -> bool {
        let Some(queue) = self.actions.queues.get_mut(&actor) else { return false };
        let goal = match (queue.entries[0].routed.as_deref(), target) {
            (Some(&RoutedAction::Goto(to)), _) => Goal { to, prop: None },
            (Some(_), Some(target)) => {
                Goal::at((target, &self.entities[target]), &self.entities[actor])
            }
            _ => return false,
        };
        let entry = queue.entries.pop_front().expect("it has a task");
        let walk = self.routes.begin_walk(
            self.cx,
            entry.payer(),
            (actor, &self.entities[actor]),
            goal,
            None,
        );
        (queue.phase, queue.walking) =
            (Phase::Unstarted, Some(Box::new(Walking { entry, target, walk })));
        self.advance_routed(actor);
        true
    }

    /// One tick of a routed action.
    pub(super) fn advance_routed(&mut self, actor: Slot) {
        let walking =
            self.actions.queues.get_mut(&actor).and_then(|queue| queue.walking.as_deref_mut());
        let Some(Walking { entry, target, walk }) = walking else { return };
        let (walker, is_forced) = (&self.entities[actor], entry.caller().is_some());
        if let Some(slot) = *target {
            let Some(target) = self.entities.get(slot) else {
                return self.end_routed(actor, Outcome::Failed(Failure::NoTarget), None);
            };
            walk.keep_after(self.routes, self.cx, walker, (slot, target));
        }
        if let Err(why) = walk.keep_informed(self.routes, self.cx, walker) {
            return self.end_routed(actor, Outcome::Failed(why.into()), Some(why));
        }
        let (offset, frame, lasts) = match entry.routed.as_deref() {
            Some(&RoutedAction::Chase { offset, frame, .. }) => (offset, frame, true),
            _ => (Vec3::ZERO, Frame::World, false),
        };
        let (target, mut is_beside_target) = (*target, false);
        if let Some((target, left)) = target.zip(walk.straight_to_end(walker)) {
            if offset != Vec3::ZERO && left <= flat(offset).length() + ARMS_LENGTH {
                walk.pause();
                self.physics_mut().set_forced(actor, is_forced);
                return self.follow(actor, target, offset, frame);
            }
            // The way to a prop already ends beside it.
            is_beside_target = left <= ARMS_LENGTH
                && (lasts || !walk.is_waiting())
                && self.entities[target].class() != Class::Prop;
        }
        let stride = if is_beside_target {
            Stride::Arrived
        } else {
            walk.stride(self.cx, walker, walker.speed * self.cx.dt())
        };
        match stride {
            Stride::Toward(point) => {
                self.physics_mut().set_forced(actor, is_forced);
                self.walk_toward(actor, flat(point));
            }
            Stride::Arrived if lasts => walk.pause(),
            Stride::Arrived => {
                self.report_deed(
                    actor,
                    if target.is_some() { Verb::Follow } else { Verb::Go },
                    target,
                    None,
                );
                self.end_routed(actor, Outcome::Done, None);
            }
            Stride::Stuck => self.end_routed(actor, Outcome::Failed(Failure::Stuck), None),
            Stride::Wait => {}
        }
    }

    pub(super) fn end_routed(&mut self, actor: Slot, outcome: Outcome, no_route: Option<NoRoute>) {
        let Some(queue) = self.actions.queues.get(&actor) else { return };
        let Some(Task::Action(action)) = queue.walking.as_ref().map(|it| &it.entry.task) else {
            return;
        };
        let delay =
            if outcome == Outcome::Cancelled { 0 } else { self.delay(action.verb()).max(1) };
        let queue = self.actions.queues.get_mut(&actor).expect("it is walking");
        queue.ready_at = queue.ready_at.max(self.cx.tick + delay);
        let entry = queue.walking.take().expect("it is walking").entry;
        self.report_routed_end(actor, entry, outcome, no_route);
    }
}
