//! Speaking and listening.

use super::World;
use crate::chat::Speech;
use crate::entities::Access;
use crate::guards::Pending;
use crate::model::Slot;
use crate::{
    Asker, Attempt, Caller, EntityId, Guarded, Involved, Loudness, Message, PUBLIC_CHANNEL,
    Refusal, Verb, Who, values,
};

impl World {
    /// Speaks through an entity that the caller may write. What a mod says in public through a mobile
    /// passes the guards of `say` first.
    pub fn speak(
        &mut self,
        caller: Caller,
        through: EntityId,
        channel: i32,
        loudness: Loudness,
        text: &str,
    ) -> Result<(), Refusal> {
        let speaker = self.entities.reach(&self.cx, caller, through, Access::Act)?;
        values::speech(text, self.cx.limits.chat_bytes)?;
        if let Who::Mod(me) = caller.who {
            self.chat.count_message(&self.cx, me)?;
            let what = Guarded::Action(Verb::Say);
            if channel == PUBLIC_CHANNEL
                && speaker.class().is_mobile()
                && self.guards.registry.watches(&what)
            {
                let attempt = Attempt::new(what, self.players.involved(speaker), Asker::Mod(me));
                let attempt = Attempt { text: Some(text.to_owned()), ..attempt };
                if self
                    .guards
                    .consult(&mut self.cx, attempt, Pending::Speech(through.slot, loudness))
                    .is_some()
                {
                    return Ok(());
                }
            }
        }
        self.say(through.slot, channel, loudness, text);
        Ok(())
    }

    pub(super) fn say(&mut self, speaker: Slot, channel: i32, loudness: Loudness, text: &str) {
        let speech = Speech { speaker, channel, loudness, text, is_emote: false };
        self.chat.say(&self.cx, &self.entities, &self.physics, &self.players, speech);
    }

    /// For a speaker that has been removed while the guards decided.
    pub(super) fn say_last_words(
        &mut self,
        slot: Slot,
        speaker: &Involved,
        loudness: Loudness,
        text: &str,
    ) {
        let Some((key, position)) = speaker.entity else { return };
        let (name, session, text) = (speaker.name.clone(), speaker.session, text.into());
        let message = Message {
            channel: PUBLIC_CHANNEL,
            loudness,
            text,
            is_emote: false,
            key,
            name,
            position,
            session,
            profile: None,
        };
        self.chat.spread(&self.cx, &self.entities, &self.physics, slot, message);
    }

    /// Listens through an entity that the caller may write, for as long as it may.
    pub fn listen(
        &mut self,
        caller: Caller,
        through: EntityId,
        channel: i32,
    ) -> Result<(), Refusal> {
        self.chat.listen(&self.cx, &mut self.entities, caller, through, channel)
    }

    pub fn stop_listening(
        &mut self,
        caller: Caller,
        through: EntityId,
        channel: i32,
    ) -> Result<(), Refusal> {
        self.cx.work.add(150);
        self.entities.live(&self.cx, through)?;
        self.chat.stop_listeners(&mut self.entities, through.slot, |who, tuned| {
            (who, tuned) == (caller.who, channel)
        });
        Ok(())
    }
}
