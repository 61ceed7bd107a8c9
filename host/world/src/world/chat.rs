//! Speaking and listening.

use super::World;
use crate::chat::Speech;
use crate::entities::Access;
use crate::{Caller, EntityId, Loudness, Refusal, Who, values};

impl World {
    /// Speaks through an entity that the caller may write.
    pub fn speak(
        &mut self,
        caller: Caller,
        through: EntityId,
        channel: i32,
        loudness: Loudness,
        text: &str,
    ) -> Result<(), Refusal> {
        self.entities.reach(&self.cx, caller, through, Access::Write)?;
        values::speech(text, self.cx.limits.chat_bytes)?;
        if let Who::Mod(me) = caller.who {
            self.chat.count_message(&self.cx, me)?;
        }
        let speech = Speech { speaker: through.slot, channel, loudness, text, is_emote: false };
        self.chat.say(&self.cx, &self.entities, &self.physics, &self.players, speech);
        Ok(())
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
