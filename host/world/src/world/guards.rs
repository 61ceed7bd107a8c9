//! Guards, and what is done once they have decided.

use glam::Vec3;

use super::World;
use crate::guards::{Hearing, Pending};
use crate::refusal::{excerpt, refusal};
use crate::{
    ActionId, Asker, Attempt, Caller, GuardAnswer, GuardRules, Guarded, Involved, ModId,
    PUBLIC_CHANNEL, Question, QuestionId, Refusal, RefusalKind, Ruling, SessionId, Ticket, Uuid,
    Verb,
};

impl World {
    /// Adds a guard, in place of any that the mod has under that name. It is for the world's owner to
    /// say whether the mod may.
    pub fn add_guard(
        &mut self,
        of: ModId,
        name: &str,
        verbs: &[String],
        rules: GuardRules,
    ) -> Result<(), Refusal> {
        self.guards.registry.register(&self.cx, of, name, verbs, rules)
    }

    pub fn remove_guard(&mut self, of: ModId, name: &str) {
        self.guards.registry.remove(&self.cx, of, name);
    }

    /// Each box is two opposite corners.
    pub fn add_guard_boxes(
        &mut self,
        of: ModId,
        name: &str,
        boxes: &[(Vec3, Vec3)],
    ) -> Result<(), Refusal> {
        self.guards.registry.change_boxes(&self.cx, of, name, boxes, true)
    }

    pub fn remove_guard_boxes(
        &mut self,
        of: ModId,
        name: &str,
        boxes: &[(Vec3, Vec3)],
    ) -> Result<(), Refusal> {
        self.guards.registry.change_boxes(&self.cx, of, name, boxes, false)
    }

    /// Makes the gamemode a guard of a built-in verb. Its questions about actions also raise
    /// [`crate::Event::ApprovalNeeded`].
    pub fn require_approval(&mut self, caller: Caller, verb: &str) -> Result<(), Refusal> {
        self.cx
            .require_role(caller.who, "approve actions")
            .map_err(|why| Refusal::new(RefusalKind::Refused, why))?;
        let Some((verb, of)) = Verb::named(verb).zip(caller.who.as_mod()) else {
            let names: Vec<_> = Verb::all().map(Verb::name).collect();
            return Err(refusal!(
                Unresolved,
                "`{}` is not one of the verbs {}",
                excerpt(verb),
                names.join(", ")
            ));
        };
        self.guards.registry.require_approval(&self.cx, of, verb);
        Ok(())
    }

    /// Answers the question that is open about an action, if one is, and acts on that.
    pub fn answer_approval(&mut self, action: ActionId, answer: Result<(), String>) {
        let is_it =
            |hearing: &Hearing| matches!(hearing.pending, Pending::Task(_, id) if id == action);
        if let Some(id) = self.guards.open_questions(is_it).pop() {
            self.answer_guard(id, answer.map_or_else(GuardAnswer::Deny, |()| GuardAnswer::Allow));
            self.act_on_answers();
        }
    }

    /// A mod's instance has ended. Its guards hold until [`World::forget_inherited_guards`], so that
    /// a failure or a reload leaves nothing open.
    pub fn inherit_guards(&mut self, of: ModId) {
        self.guards.registry.mark_inherited(&self.cx, of);
    }

    pub fn has_inherited_guards(&self, of: ModId) -> bool {
        self.guards.registry.has_inherited(of)
    }

    pub fn forget_inherited_guards(&mut self, of: ModId) {
        self.guards.registry.forget_inherited(&self.cx, of);
    }

    /// Asks the guards whether someone may join. `None` if there are none to ask.
    pub fn consult_about_join(&mut self, name: &str, account: Option<Uuid>) -> Option<Ticket> {
        let actor = Involved { name: name.into(), entity: None, session: None, account };
        // They have no session yet, and none has this number.
        let attempt = Attempt::new(Guarded::Join, actor, Asker::Player(SessionId(0)));
        self.guards.consult(&mut self.cx, attempt, Pending::Join)
    }

    /// Gives up an attempt that still waits for its guards. No ruling follows.
    pub fn withdraw(&mut self, ticket: Ticket) {
        self.guards.withdraw(ticket);
    }

    /// Whether there are questions or rulings to take, or answers to act on.
    #[inline]
    pub fn guards_need_attention(&self) -> bool {
        let guards = &self.guards;
        !(guards.questions.is_empty() && guards.decided.is_empty() && guards.rulings.is_empty())
    }

    /// Those that have come up since the last call. The next tick forgets them.
    pub fn take_questions(&mut self) -> Vec<Question> {
        std::mem::take(&mut self.guards.questions)
    }

    /// Likewise.
    pub fn take_rulings(&mut self) -> Vec<Ruling> {
        std::mem::take(&mut self.guards.rulings)
    }

    /// False once it has been answered, or its time is up.
    pub fn is_question_open(&self, id: QuestionId) -> bool {
        self.guards.is_open(id)
    }

    /// Nothing is done until [`World::act_on_answers`]. An answer that comes too late is ignored.
    pub fn answer_guard(&mut self, id: QuestionId, answer: GuardAnswer) {
        self.guards.answer(&mut self.cx, id, answer);
    }

    /// Does what the guards have allowed, and ends what they have denied.
    pub fn act_on_answers(&mut self) {
        for (ticket, Hearing { attempt, pending, .. }, ruling) in
            std::mem::take(&mut self.guards.decided)
        {
            if let Pending::Task(actor, _) = pending {
                self.actions_mut().resume(actor, ticket, attempt.text, ruling);
                continue;
            }
            let allowed = ruling.map_err(|why| why.to_string());
            let result = allowed.and_then(|()| self.carry_out(&attempt, &pending));
            self.guards.rulings.push(Ruling { ticket, attempt, result });
        }
    }

    fn carry_out(&mut self, attempt: &Attempt, pending: &Pending) -> Result<(), String> {
        let (session, text) = (attempt.actor.session, attempt.text.clone().unwrap_or_default());
        let player = || session.ok_or("they have left");
        match (pending, &attempt.what) {
            (&Pending::Speech(speaker, loudness), _) if self.entities.contains(speaker) => {
                self.say(speaker, PUBLIC_CHANNEL, loudness, &text);
            }
            (&Pending::Speech(speaker, loudness), _) => {
                self.say_last_words(speaker, &attempt.actor, loudness, &text);
            }
            (Pending::Verb, Guarded::Verb(of, name)) => {
                let verb = self.verbs.get(*of, name).ok_or("its mod no longer has that verb")?;
                let player = self.players.require(player()?).map_err(|why| why.to_string())?;
                verb.raise(&mut self.cx, Some(player.clone()), text);
            }
            (Pending::Teleport, _) if let Some(point) = attempt.point => {
                let body = self.body_of(player()?).map_err(|why| why.to_string())?;
                self.jump_to(body.slot, point);
            }
            (Pending::Unstuck, _) => self.free(player()?).map_err(|why| why.to_string())?,
            _ => {}
        }
        Ok(())
    }

    /// A present player, with or without a body.
    pub(super) fn involved_player(&self, session: SessionId) -> Result<Involved, Refusal> {
        let (player, body) = (self.players.require(session)?, self.players.body(session)?);
        let entity = body.map(|body| (self.entities[body].key, self.entities[body].position()));
        Ok(Involved {
            name: player.name.clone(),
            entity,
            session: Some(session),
            account: player.user,
        })
    }
}
