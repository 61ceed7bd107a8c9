//! The events that wait for one half, and the order in which it gets them.
//!
//! Posting never blocks and never refuses. Caps apply to what a half leaves unserved after its
//! turn, so a burst that it can keep up with loses nothing.
//!
//! Invariant: a player's other events come after their join and before their leave.
//! Invariant: of a touch's two edges, both arrive or neither does.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use roost_world::VerbKind;

use super::event::{Call, Event, Stamp, Touch};
use crate::Limits;
use crate::sandbox::bindings::wit::server_api::ContactEdge;

/// In the order served.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Arrivals,
    Requests,
    /// Presses and touches.
    Interactions,
    Signals,
    /// Input edges, clicks and verbs that skip the action queue. Players set their rate.
    Input,
    /// The rest of Roost's own events, of which none may be lost.
    Systems,
    Speech,
}

const LANES: usize = 7;
const LANES_ABOUT_PLAYERS: [Lane; 4] =
    [Lane::Requests, Lane::Interactions, Lane::Input, Lane::Systems];

fn lane_of(call: &Call) -> Lane {
    match call {
        Call::Join | Call::Leave { .. } | Call::ProfileSwapped => Lane::Arrivals,
        Call::Request { .. } => Lane::Requests,
        Call::Interact { .. } | Call::Contact { .. } => Lane::Interactions,
        Call::Signal { .. } => Lane::Signals,
        Call::Input { .. }
        | Call::Press { .. }
        | Call::Select { .. }
        | Call::ProvideTargets { .. }
        | Call::Verb { kind: VerbKind::Pure | VerbKind::Operator, .. } => Lane::Input,
        Call::Heard(_) => Lane::Speech,
        _ => Lane::Systems,
    }
}

struct Queued {
    number: u64,
    event: Event,
}

#[derive(Default)]
pub(crate) struct Mailbox {
    lanes: [VecDeque<Queued>; LANES],
    posted: u64,
    /// Only the newest tick waits.
    tick: Option<Stamp>,
    served_before_tick: usize,
    /// Touches whose start was dropped, so that their end must be too.
    dropped_touches: BTreeSet<Touch>,
    system_items: usize,
    /// Counts up as joins and leaves are served, to tell a busy half from a stuck one.
    pub(crate) arrivals_served: u64,
}

/// What [`Mailbox::trim`] took out.
#[derive(Default)]
pub(crate) struct Dropped {
    pub(crate) requests: Vec<Event>,
    /// A count and a plural noun for each kind.
    pub(crate) counts: Vec<(usize, &'static str)>,
}

impl Mailbox {
    fn lane(&mut self, lane: Lane) -> &mut VecDeque<Queued> {
        &mut self.lanes[lane as usize]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tick.is_none() && self.lanes.iter().all(VecDeque::is_empty)
    }

    pub(crate) fn arrivals(&self) -> usize {
        self.lanes[Lane::Arrivals as usize].len()
    }

    pub(crate) fn system_items(&self) -> usize {
        self.system_items
    }

    /// How many of Roost's own events wait, if any has since before this tick.
    pub(crate) fn overdue_items(&self, now: u64) -> usize {
        let oldest = self.lanes[Lane::Systems as usize].front();
        oldest.filter(|it| it.event.stamp.raised_at < now).map_or(0, |_| self.system_items)
    }

    pub(crate) fn post_tick(&mut self, stamp: Stamp) {
        self.tick = Some(stamp);
    }

    pub(crate) fn post(&mut self, mut event: Event) {
        let lane = lane_of(&event.call);
        if lane == Lane::Systems {
            self.system_items += event.call.items();
        }
        match &mut event.call {
            Call::Leave { after, .. } => {
                let about_them = |queued: &&Queued| {
                    let session = |event: &Event| event.player.as_ref().map(|p| p.session);
                    session(&queued.event) == event.player.as_ref().map(|p| p.session)
                };
                let last = |lane| self.lanes[lane as usize].iter().rev().find(about_them);
                *after = LANES_ABOUT_PLAYERS.into_iter().filter_map(last).map(|q| q.number).max();
            }
            Call::Contact { touch, edge: ContactEdge::Ended, .. }
                if self.dropped_touches.remove(touch) =>
            {
                return;
            }
            _ => {}
        }
        if let Some(last) = self.lane(lane).back_mut()
            && last.event.stamp.raised_at == event.stamp.raised_at
            && last.event.call.absorb(&mut event.call)
        {
            return;
        }
        self.posted += 1;
        let number = self.posted;
        self.lane(lane).push_back(Queued { number, event });
    }

    /// Takes out an undelivered raise that a newer one replaces.
    pub(crate) fn forget_signal(&mut self, replaced: u32, from: u32) {
        self.lane(Lane::Signals).retain(|queued| {
            !matches!(queued.event.call, Call::Signal { signal, source, .. }
                if (signal, source) == (replaced, from))
        });
    }

    /// Keeps only the events of Roost's own systems that pass `keep`.
    pub(crate) fn retain_systems(&mut self, mut keep: impl FnMut(&mut Call) -> bool) {
        let systems = self.lane(Lane::Systems);
        systems.retain_mut(|queued| keep(&mut queued.event.call));
        self.system_items = systems.iter().map(|queued| queued.event.call.items()).sum();
    }

    pub(crate) fn next(&mut self, events_before_tick: usize) -> Option<Event> {
        let tick_is_due = self.tick.is_some() && self.served_before_tick >= events_before_tick;
        if !tick_is_due && let Some(lane) = self.next_lane() {
            let event = self.lanes[lane].pop_front()?.event;
            self.served_before_tick += usize::from(self.tick.is_some());
            self.arrivals_served += u64::from(lane == Lane::Arrivals as usize);
            if lane == Lane::Systems as usize {
                self.system_items -= event.call.items();
            }
            return Some(event);
        }
        self.served_before_tick = 0;
        self.tick.take().map(|stamp| Event { stamp, player: None, call: Call::Tick })
    }

    fn next_lane(&self) -> Option<usize> {
        if let Some(first) = self.lanes[Lane::Arrivals as usize].front()
            && let Call::Leave { after: Some(after), .. } = first.event.call
        {
            let is_owed =
                |&lane: &usize| self.lanes[lane].front().is_some_and(|q| q.number <= after);
            if let Some(lane) =
                LANES_ABOUT_PLAYERS.map(|lane| lane as usize).into_iter().find(is_owed)
            {
                return Some(lane);
            }
        }
        self.lanes.iter().position(|lane| !lane.is_empty())
    }

    /// Applies the caps to a half that has fallen behind.
    pub(crate) fn trim(&mut self, limits: &Limits, is_client: bool) -> Dropped {
        let inputs = if is_client { limits.queued_inputs } else { limits.queued_interactions };
        let mut newest_beyond = |lane, cap: usize| {
            let lane = self.lane(lane);
            lane.split_off(cap.min(lane.len()))
        };
        let requests = newest_beyond(Lane::Requests, limits.queued_requests);
        let signals = newest_beyond(Lane::Signals, limits.queued_signals);
        let input = newest_beyond(Lane::Input, inputs);
        let speech = newest_beyond(Lane::Speech, limits.queued_signals);
        let (presses, touches) = self.trim_interactions(limits.queued_interactions);
        let mut counts = vec![
            (requests.len(), "requests"),
            (presses, "presses"),
            (touches, "touches"),
            (signals.len(), "signals"),
            (input.len(), "inputs"),
            (speech.len(), "batches of chat"),
        ];
        counts.retain(|&(count, _)| count > 0);
        Dropped { requests: requests.into_iter().map(|queued| queued.event).collect(), counts }
    }

    /// Drops the stalest presses, then the stalest touches. The end of a touch whose start has been
    /// delivered always stays. Answers with how many presses and touches went.
    fn trim_interactions(&mut self, cap: usize) -> (usize, usize) {
        let lane = &mut self.lanes[Lane::Interactions as usize];
        let mut excess = lane.len().saturating_sub(cap);
        if excess == 0 {
            return (0, 0);
        }
        let (mut presses, mut touches) = (0, 0);
        lane.retain(|queued| {
            let goes = excess > 0 && matches!(queued.event.call, Call::Interact { .. });
            excess -= usize::from(goes);
            presses += usize::from(goes);
            !goes
        });
        let mut ends_queued = BTreeMap::new();
        for queued in lane.iter() {
            if let Call::Contact { touch, edge: ContactEdge::Ended, .. } = queued.event.call {
                *ends_queued.entry(touch).or_insert(0_usize) += 1;
            }
        }
        lane.retain(|queued| match queued.event.call {
            Call::Contact { touch, edge: ContactEdge::Started, .. } if excess > 0 => {
                let has_end = ends_queued.get(&touch).is_some_and(|&ends| ends > 0);
                excess = excess.saturating_sub(1 + usize::from(has_end));
                touches += 1;
                self.dropped_touches.insert(touch);
                false
            }
            Call::Contact { touch, edge: ContactEdge::Ended, .. } => {
                ends_queued.entry(touch).and_modify(|ends| *ends -= 1);
                !self.dropped_touches.remove(&touch)
            }
            _ => true,
        });
        (presses, touches)
    }

    pub(crate) fn into_events(self) -> impl Iterator<Item = Event> {
        self.lanes.into_iter().flatten().map(|queued| queued.event)
    }
}
