//! Guards: mods that are asked, one after another, before something is done.
//!
//! Invariant: every hearing ends, since each guard's time to answer does.
//! Invariant: an answer changes nothing but its hearing. The world acts on it between mods' calls.

mod registry;

use std::collections::BTreeMap;

pub(crate) use self::registry::{GuardName, Registry};
use crate::context::Context;
use crate::model::Slot;
use crate::{
    ActionId, Attempt, Event, Failure, GuardAnswer, Guarded, Loudness, Question, QuestionId,
    Ruling, Ticket, Verb, values,
};

/// What waits for the guards.
pub(crate) enum Pending {
    /// The task at the head of this mobile's queue.
    Task(Slot, ActionId),
    Speech(Slot, Loudness),
    /// A mod's verb that runs at once.
    Verb,
    Teleport,
    Unstuck,
    /// The world's owner does it.
    Join,
}

/// One attempt on its way past its guards.
pub(crate) struct Hearing {
    pub attempt: Attempt,
    pub pending: Pending,
    /// The last is being asked.
    guards: Vec<GuardName>,
    deadline: u64,
}

#[derive(Default)]
pub(crate) struct Guards {
    pub registry: Registry,
    issued: u64,
    hearings: BTreeMap<Ticket, Hearing>,
    pub questions: Vec<Question>,
    /// The hearings that have ended, and have yet to be acted on.
    pub decided: Vec<(Ticket, Hearing, Result<(), Failure>)>,
    pub rulings: Vec<Ruling>,
}

impl Guards {
    /// Begins a hearing if the attempt meets any guard.
    pub fn consult(
        &mut self,
        cx: &mut Context,
        attempt: Attempt,
        pending: Pending,
    ) -> Option<Ticket> {
        let met = self.registry.met(&attempt.what, attempt.places());
        (!met.is_empty()).then(|| self.open(cx, met, attempt, pending))
    }

    /// `guards` are in the order of asking.
    pub fn open(
        &mut self,
        cx: &mut Context,
        mut guards: Vec<GuardName>,
        attempt: Attempt,
        pending: Pending,
    ) -> Ticket {
        self.issued += 1;
        guards.reverse();
        self.ask_next(cx, Ticket(self.issued), Hearing { attempt, pending, guards, deadline: 0 });
        Ticket(self.issued)
    }

    fn ask_next(&mut self, cx: &mut Context, ticket: Ticket, mut hearing: Hearing) {
        cx.work.add(500);
        let Some(guard) = hearing.guards.last() else {
            return self.decided.push((ticket, hearing, Ok(())));
        };
        if let (None, Pending::Task(_, action), Some(deed)) =
            (&guard.name, &hearing.pending, hearing.attempt.deed())
        {
            cx.raise(Event::ApprovalNeeded { to: guard.of, action: *action, deed });
        }
        self.questions.push(Question {
            id: QuestionId { ticket, guards_left: hearing.guards.len() },
            to: guard.of,
            guard: guard.name.clone(),
            attempt: hearing.attempt.clone(),
        });
        hearing.deadline = cx.tick + u64::from(cx.limits.approval_ticks);
        self.hearings.insert(ticket, hearing);
    }

    pub fn withdraw(&mut self, ticket: Ticket) {
        self.hearings.remove(&ticket);
        self.decided.retain(|(decided, ..)| *decided != ticket);
    }

    pub fn is_open(&self, id: QuestionId) -> bool {
        self.hearings.get(&id.ticket).is_some_and(|it| it.guards.len() == id.guards_left)
    }

    /// The questions that wait for an answer, of the hearings that pass `wanted`.
    pub fn open_questions(&self, wanted: impl Fn(&Hearing) -> bool) -> Vec<QuestionId> {
        let hearings = self.hearings.iter().filter(|(_, hearing)| wanted(hearing));
        hearings.map(|(&ticket, it)| QuestionId { ticket, guards_left: it.guards.len() }).collect()
    }

    pub fn answer(&mut self, cx: &mut Context, id: QuestionId, answer: GuardAnswer) {
        if !self.is_open(id) {
            return;
        }
        let mut hearing = self.hearings.remove(&id.ticket).expect("it is open");
        let guard = hearing.guards.pop().expect("a guard is being asked");
        let mod_name = &cx.mods[guard.of].name;
        let is_speech = matches!(hearing.attempt.what, Guarded::Action(Verb::Say | Verb::Emote));
        let denial = match answer {
            GuardAnswer::Replace(text) if is_speech => {
                let too_long = values::speech(&text, cx.limits.chat_bytes).err();
                hearing.attempt.text = Some(text).filter(|_| too_long.is_none());
                too_long.map(|why| Failure::Denied(format!("as {mod_name} reworded it, {why}")))
            }
            GuardAnswer::Allow | GuardAnswer::Replace(_) => None,
            GuardAnswer::Deny(mut reason) => {
                reason.truncate(reason.floor_char_boundary(cx.limits.text_bytes as usize));
                Some(Failure::Denied(reason))
            }
            GuardAnswer::Silent if guard.allows_if_silent || !self.registry.has(&guard) => None,
            GuardAnswer::Silent if guard.name.is_none() => Some(Failure::Unanswered),
            GuardAnswer::Silent => {
                Some(Failure::Denied(format!("{mod_name} must allow that, and does not answer")))
            }
        };
        match denial {
            Some(why) => self.decided.push((id.ticket, hearing, Err(why))),
            None => self.ask_next(cx, id.ticket, hearing),
        }
    }

    /// Takes each guard whose time is up for silent.
    pub fn step(&mut self, cx: &mut Context) {
        for late in self.open_questions(|hearing| hearing.deadline <= cx.tick) {
            self.answer(cx, late, GuardAnswer::Silent);
        }
    }
}
