//! The call that asks one guard about one attempt.

use roost_world::{Asker, GuardAnswer, Guarded, Involved, Question, QuestionId};

use crate::bindings::wit::action_events;
use crate::bindings::wit::guard_events::{self, Attempt, Party, Verdict};
use crate::capabilities::call::{Call, Delivery, Loss, Recipient};
use crate::capabilities::{Core, Game};
use crate::kernel::{HalfId, Lane, price};

pub(super) struct Judge {
    id: QuestionId,
    /// `None` once it has been delivered.
    asked: Option<Asked>,
}

enum Asked {
    Guard(String, Box<Attempt>),
    /// Of a gamemode that called `require-approval`.
    Approval(action_events::Deed),
}

pub(super) fn verb_name(core: &Core, what: &Guarded) -> String {
    match what {
        Guarded::Action(verb) => verb.name().to_owned(),
        Guarded::Verb(of, name) => format!("{}/{name}", core.kernel.mod_name(*of)),
        Guarded::Join => "join".to_owned(),
        _ => "teleport".to_owned(),
    }
}

fn party(it: Involved) -> Party {
    Party {
        name: it.name.to_string(),
        key: it.entity.map(|(key, _)| key.into()),
        session: it.session.map(|session| session.0),
        account: it.account.map(Into::into),
        position: it.entity.map(|(_, position)| position.into()),
    }
}

impl Judge {
    pub(super) fn new(core: &Core, Question { id, guard, attempt, .. }: Question) -> Self {
        let Some(guard) = guard else {
            return Self { id, asked: attempt.deed().map(|deed| Asked::Approval((&deed).into())) };
        };
        let attempt = Attempt {
            verb: verb_name(core, &attempt.what),
            actor: party(attempt.actor),
            target: attempt.target.map(party),
            item: attempt.item.map(Into::into),
            point: attempt.point.map(Into::into),
            text: attempt.text,
            asker: match attempt.asker {
                Asker::Player(_) => guard_events::Asker::Player,
                Asker::Mod(id) => guard_events::Asker::Module(core.kernel.mod_name(id).to_string()),
                Asker::Operator => guard_events::Asker::Operator,
            },
        };
        Self { id, asked: Some(Asked::Guard(guard.to_string(), Box::new(attempt))) }
    }
}

/// `None` is the answer of a mod that lacks the export.
fn answer(game: &mut Game, id: QuestionId, verdict: Option<Verdict>) {
    if let Some(Verdict::Deny(text) | Verdict::Replace(text)) = &verdict {
        game.core.kernel.charge(price::bytes(text.len()));
    }
    let answer = match verdict {
        Some(Verdict::Allow) => GuardAnswer::Allow,
        Some(Verdict::Deny(reason)) => GuardAnswer::Deny(reason),
        Some(Verdict::Replace(text)) => GuardAnswer::Replace(text),
        None => GuardAnswer::Silent,
    };
    game.core.world.answer_guard(id, answer);
}

impl Call for Judge {
    fn handler(&self) -> &'static str {
        "a guard"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let id = self.id;
        match self.asked.take().expect("`begin` has checked") {
            Asked::Guard(name, attempt) => to.ask(
                |api: &guard_events::Guest, store, ctx| api.call_judge(store, ctx, name, *attempt),
                move |game, _, verdict| answer(game, id, verdict),
            ),
            Asked::Approval(deed) => to.ask(
                |api: &action_events::Guest, store, ctx| api.call_approve(store, ctx, deed),
                move |game, _, verdict| {
                    answer(
                        game,
                        id,
                        verdict.map(|it| it.map_or_else(Verdict::Deny, |()| Verdict::Allow)),
                    )
                },
            ),
        }
    }

    fn lane(&self) -> Lane {
        Lane::Questions
    }

    fn price(&self) -> u64 {
        5 * price::TEXT
    }

    fn begin(&mut self, core: &mut Core, _: HalfId) -> bool {
        self.asked.is_some() && core.world.is_question_open(self.id)
    }

    fn lost(self: Box<Self>, game: &mut Game, _: HalfId, _: Loss) {
        answer(game, self.id, None);
    }
}
