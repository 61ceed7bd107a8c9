//! The events that wait for one half, and the order in which it gets them.
//!
//! Posting never blocks and never refuses. Caps apply to what a half leaves unserved after its
//! turn, so a burst that it can keep up with loses nothing.
//!
//! Invariant: a player's other events come after their join and before their leave.
//! Invariant: of a touch's two edges, both arrive or neither does.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::event::{Event, Lane, Pair, Tie, Waiting};
use crate::Limits;

/// The lanes that are queues, which is all but the tick's.
const LANES: usize = Lane::Tick as usize;
const LANES_ABOUT_PLAYERS: [Lane; 4] =
    [Lane::Requests, Lane::Interactions, Lane::Input, Lane::Systems];

struct Queued<C> {
    number: u64,
    /// The number of the last event that must be served before this one.
    after: Option<u64>,
    event: Event<C>,
}

pub(crate) struct Mailbox<C> {
    lanes: [VecDeque<Queued<C>>; LANES],
    posted: u64,
    tick: Option<Event<C>>,
    served_before_tick: usize,
    /// Pairs whose opening was dropped, so that their closing must be too.
    dropped_pairs: BTreeSet<Pair>,
    system_items: usize,
    /// Counts up as arrivals are served, to tell a busy half from a stuck one.
    pub(super) arrivals_served: u64,
}

impl<C> Default for Mailbox<C> {
    fn default() -> Self {
        Self {
            lanes: Default::default(),
            posted: 0,
            tick: None,
            served_before_tick: 0,
            dropped_pairs: BTreeSet::new(),
            system_items: 0,
            arrivals_served: 0,
        }
    }
}

/// What [`Mailbox::trim`] took out.
pub(super) struct Dropped<C> {
    pub(super) requests: Vec<Event<C>>,
    /// A count and a plural noun for each kind.
    pub(super) counts: Vec<(usize, &'static str)>,
}

impl<C: Waiting> Mailbox<C> {
    fn lane(&mut self, lane: Lane) -> &mut VecDeque<Queued<C>> {
        &mut self.lanes[lane as usize]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tick.is_none() && self.lanes.iter().all(VecDeque::is_empty)
    }

    pub(super) fn arrivals(&self) -> usize {
        self.lanes[Lane::Arrivals as usize].len()
    }

    pub(super) fn has_questions(&self) -> bool {
        !self.lanes[Lane::Questions as usize].is_empty()
    }

    pub(super) fn system_items(&self) -> usize {
        self.system_items
    }

    /// How many items wait in [`Lane::Systems`], if any has since before this tick.
    pub(crate) fn overdue_items(&self, now: u64) -> usize {
        let oldest = self.lanes[Lane::Systems as usize].front();
        oldest.filter(|it| it.event.raised_at() < now).map_or(0, |_| self.system_items)
    }

    /// Answers with the call's lane.
    pub(super) fn post(&mut self, event: Event<C>) -> Lane {
        let lane = event.call.lane();
        self.queue(lane, event);
        lane
    }

    fn queue(&mut self, lane: Lane, mut event: Event<C>) {
        match lane {
            Lane::Tick => return self.tick = Some(event),
            Lane::Systems => self.system_items += event.call.items(),
            _ => {}
        }
        let after = match event.call.tie() {
            Tie::Closes(pair) if self.dropped_pairs.remove(&pair) => return,
            Tie::LastAboutPlayer => {
                let about_them = |queued: &&Queued<C>| queued.event.session() == event.session();
                let last = |lane| self.lanes[lane as usize].iter().rev().find(about_them);
                LANES_ABOUT_PLAYERS.into_iter().filter_map(last).map(|it| it.number).max()
            }
            _ => None,
        };
        if let Some(last) = self.lane(lane).back_mut()
            && last.event.raised_at() == event.raised_at()
            && last.event.call.absorb(&mut event.call)
        {
            return;
        }
        self.posted += 1;
        let number = self.posted;
        self.lane(lane).push_back(Queued { number, after, event });
    }

    /// Keeps only the calls of one queue that pass `keep`, which may also take items out of them.
    pub(crate) fn retain(&mut self, lane: Lane, mut keep: impl FnMut(&mut C) -> bool) {
        let queue = self.lane(lane);
        queue.retain_mut(|queued| keep(&mut queued.event.call));
        if lane == Lane::Systems {
            self.system_items = queue.iter().map(|queued| queued.event.call.items()).sum();
        }
    }

    pub(super) fn next(&mut self, events_before_tick: usize) -> Option<Event<C>> {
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
        self.tick.take()
    }

    fn next_lane(&self) -> Option<usize> {
        if let Some(after) = self.lanes[Lane::Arrivals as usize].front().and_then(|it| it.after) {
            let is_owed =
                |&lane: &usize| self.lanes[lane].front().is_some_and(|it| it.number <= after);
            if let Some(lane) =
                LANES_ABOUT_PLAYERS.map(|lane| lane as usize).into_iter().find(is_owed)
            {
                return Some(lane);
            }
        }
        self.lanes.iter().position(|lane| !lane.is_empty())
    }

    /// Applies the caps to a half that has fallen behind.
    pub(super) fn trim(&mut self, limits: &Limits, is_client: bool) -> Dropped<C> {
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
            let goes = excess > 0 && queued.event.call.tie() == Tie::None;
            excess -= usize::from(goes);
            presses += usize::from(goes);
            !goes
        });
        let mut ends_queued = BTreeMap::new();
        for queued in lane.iter() {
            if let Tie::Closes(touch) = queued.event.call.tie() {
                *ends_queued.entry(touch).or_insert(0_usize) += 1;
            }
        }
        lane.retain(|queued| match queued.event.call.tie() {
            Tie::Opens(touch) if excess > 0 => {
                let has_end = ends_queued.get(&touch).is_some_and(|&ends| ends > 0);
                excess = excess.saturating_sub(1 + usize::from(has_end));
                touches += 1;
                self.dropped_pairs.insert(touch);
                false
            }
            Tie::Closes(touch) => {
                ends_queued.entry(touch).and_modify(|ends| *ends -= 1);
                !self.dropped_pairs.remove(&touch)
            }
            _ => true,
        });
        (presses, touches)
    }

    pub(super) fn into_events(self) -> impl Iterator<Item = Event<C>> {
        self.lanes.into_iter().flatten().map(|queued| queued.event)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::kernel::Stamp;

    /// Its lane, its tie, and a number for each thing that it reports.
    pub(in crate::kernel) struct Call(Lane, Tie, Vec<u32>);

    impl Waiting for Call {
        fn handler(&self) -> &'static str {
            "test"
        }

        fn lane(&self) -> Lane {
            self.0
        }

        fn tie(&self) -> Tie {
            self.1
        }

        fn items(&self) -> usize {
            self.2.len()
        }

        fn absorb(&mut self, next: &mut Self) -> bool {
            let is_batch = self.0 == Lane::Systems;
            if is_batch {
                self.2.append(&mut next.2);
            }
            is_batch
        }
    }

    fn post(mailbox: &mut Mailbox<Call>, raised_at: u64, call: Call) {
        let stamp = Some(Stamp { raised_at, ..Stamp::default() });
        mailbox.post(Event { stamp, player: None, call });
    }

    fn serve(mailbox: &mut Mailbox<Call>) -> Option<Vec<u32>> {
        mailbox.next(8).map(|event| event.call.2)
    }

    /// `.` is a press, `A` starts a touch and `a` ends it.
    fn post_interactions(mailbox: &mut Mailbox<Call>, events: &str) {
        for event in events.chars() {
            let pair = (event.to_ascii_lowercase().into(), None);
            let tie = match event {
                '.' => Tie::None,
                'A'..='Z' => Tie::Opens(pair),
                _ => Tie::Closes(pair),
            };
            post(mailbox, 0, Call(Lane::Interactions, tie, vec![event.into()]));
        }
    }

    /// LIM-8, CON-3
    #[test]
    fn a_trim_drops_no_more_than_it_must_and_never_one_edge_of_a_touch_alone() {
        // What waits, the cap, what comes after the trim, what is served, and what is counted.
        let cases = [
            (".A.a.", 4, "", "A.a.", (1, 0)),
            ("A.a.", 2, "", "Aa", (2, 0)),
            ("AaBbCc", 4, "", "BbCc", (0, 1)),
            ("AaBbCc", 3, "", "Cc", (0, 2)),
            ("ABC", 1, "abc", "Cc", (0, 2)),
            ("aABC", 2, "abc", "aCc", (0, 2)),
            ("AaABC", 1, "abcAa", "CcAa", (0, 3)),
            ("ab", 1, "", "ab", (0, 0)),
        ];
        for (waiting, cap, later, served, counts) in cases {
            let mut mailbox = Mailbox::default();
            post_interactions(&mut mailbox, waiting);
            assert_eq!(mailbox.trim_interactions(cap), counts, "{waiting}");
            post_interactions(&mut mailbox, later);
            let events = std::iter::from_fn(|| serve(&mut mailbox)).flatten();
            assert_eq!(events.filter_map(char::from_u32).collect::<String>(), served, "{waiting}");
        }
    }

    /// PLR-7
    #[test]
    fn a_leave_waits_for_earlier_events_about_its_player_and_for_no_later_ones() {
        let mut mailbox = Mailbox::default();
        post(&mut mailbox, 0, Call(Lane::Input, Tie::None, vec![1]));
        post(&mut mailbox, 0, Call(Lane::Arrivals, Tie::LastAboutPlayer, vec![2]));
        post(&mut mailbox, 0, Call(Lane::Requests, Tie::None, vec![3]));
        assert!(std::iter::from_fn(|| serve(&mut mailbox)).flatten().eq([1, 2, 3]));
    }

    #[test]
    fn the_items_of_one_tick_are_one_call_and_are_counted_while_they_wait() {
        let mut mailbox = Mailbox::default();
        for (tick, items) in [(5, vec![1, 2]), (5, vec![3]), (6, vec![4, 5]), (7, vec![6])] {
            post(&mut mailbox, tick, Call(Lane::Systems, Tie::None, items));
        }
        assert_eq!([4, 5, 6].map(|now| mailbox.overdue_items(now)), [0, 0, 6]);
        assert_eq!(serve(&mut mailbox), Some(vec![1, 2, 3]));
        assert_eq!(mailbox.system_items(), 3);
        mailbox.retain(Lane::Signals, |_| false);
        assert_eq!(mailbox.system_items(), 3);
        mailbox.retain(Lane::Systems, |call| call.2 != [6]);
        assert_eq!(mailbox.system_items(), 2);
    }
}
