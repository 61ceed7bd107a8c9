//! Speech on numbered channels.
//!
//! Who is in range is settled when the words are spoken, so the speaker pays for the search. They
//! are heard on the next tick.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::Vec3;
use slotmap::SecondaryMap;
use uuid::Uuid;

use crate::entity::{Access, Slot};
use crate::physics::{Grid, SEARCH_CAP, cube};
use crate::refusal::refusal;
use crate::{Caller, EntityId, Event, Key, ModId, Refusal, SessionId, Who, World};

/// Where `say` goes, and what players hear.
pub const PUBLIC_CHANNEL: i32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loudness {
    Whisper,
    Say,
    Shout,
}

impl Loudness {
    /// How many metres it carries.
    pub fn range(self) -> f32 {
        match self {
            Self::Whisper => 10.0,
            Self::Say => 20.0,
            Self::Shout => 100.0,
        }
    }
}

/// Words, and who spoke them as the host knows it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    pub channel: i32,
    pub loudness: Loudness,
    pub text: String,
    /// Acted out rather than spoken. Only players notice it.
    pub is_emote: bool,
    pub key: Key,
    pub name: Arc<str>,
    pub position: Vec3,
    pub session: Option<SessionId>,
    pub profile: Option<Uuid>,
}

pub(crate) struct Chat {
    /// The entities through which some mod listens.
    pub ears: Grid,
    /// Each caller's reach is checked again whenever there is something to hear.
    pub listeners: SecondaryMap<Slot, Vec<(Caller, i32)>>,
    /// What is yet to be heard, with the tick on which it was said.
    in_the_air: VecDeque<(u64, Event)>,
    spoken_this_tick: BTreeMap<ModId, u32>,
}

impl Default for Chat {
    fn default() -> Self {
        Self {
            ears: Grid::columns(20.0),
            listeners: SecondaryMap::new(),
            in_the_air: VecDeque::new(),
            spoken_this_tick: BTreeMap::new(),
        }
    }
}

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
        self.reach(caller, through, Access::Write)?;
        self.check_speech(text)?;
        if let Who::Mod(me) = caller.who {
            let (spoken, limit) =
                (self.chat.spoken_this_tick.entry(me).or_default(), self.limits.chat_per_tick);
            if *spoken >= limit {
                return Err(refusal!(
                    Overloaded,
                    "a mod may speak {limit} times a tick; wait for the next"
                ));
            }
            *spoken += 1;
        }
        self.utter(through.slot, channel, loudness, text, false);
        Ok(())
    }

    pub(crate) fn check_speech(&self, text: &str) -> Result<(), Refusal> {
        let cap = self.limits.chat_bytes as usize;
        if text.len() > cap {
            Err(Refusal::too_large("the message", text.len(), cap))
        } else {
            Ok(())
        }
    }

    pub(crate) fn utter(
        &mut self,
        slot: Slot,
        channel: i32,
        loudness: Loudness,
        text: &str,
        is_emote: bool,
    ) {
        self.work.add(500 + text.len());
        let speaker = &self.entities[slot];
        let message = Arc::new(Message {
            channel,
            loudness,
            text: text.into(),
            is_emote,
            key: speaker.key,
            name: self.common_name(speaker).clone(),
            position: speaker.position(),
            session: speaker.player,
            profile: speaker.player.and_then(|session| self.player(session)?.profile),
        });
        let in_range = |grid: &Grid, hear: &mut dyn FnMut(Slot, f32)| {
            grid.overlapping(
                &cube(message.position, loudness.range()),
                SEARCH_CAP,
                &self.work,
                |entry| {
                    self.work.add(40);
                    let distance = self.entities[entry.slot].position().distance(message.position);
                    if distance <= loudness.range() && entry.slot != slot {
                        hear(entry.slot, distance);
                    }
                },
            );
        };
        let mut players = Vec::new();
        if channel == PUBLIC_CHANNEL {
            in_range(&self.physics.beings, &mut |ear, _| players.extend(self.entities[ear].player));
            players.sort_unstable();
        }
        let mut mods = BTreeMap::<ModId, Vec<(Key, f32)>>::new();
        in_range(&self.chat.ears, &mut |ear, distance| {
            for &(caller, tuned) in &self.chat.listeners[ear] {
                self.work.add(10);
                if let Who::Mod(to) = caller.who
                    && tuned == channel
                    && !is_emote
                    && self.may(caller, &self.entities[ear], Access::Write)
                {
                    mods.entry(to).or_default().push((self.entities[ear].key, distance));
                }
            }
        });
        let heard = mods.into_iter().map(|(to, listeners)| Event::Heard {
            to,
            message: message.clone(),
            listeners,
        });
        let said = Event::Said { message: message.clone(), players };
        self.chat
            .in_the_air
            .extend([said].into_iter().chain(heard).map(|event| (self.tick, event)));
    }

    /// Listens through an entity that the caller may write, for as long as it may.
    pub fn listen(
        &mut self,
        caller: Caller,
        through: EntityId,
        channel: i32,
    ) -> Result<(), Refusal> {
        self.work.add(250);
        let entity = self.reach(caller, through, Access::Write)?;
        let (slot, owner, position) = (through.slot, entity.owner, entity.position());
        let known = self.chat.listeners.get(slot).into_iter().flatten();
        let limit = self.limits.channels_per_listener;
        if known.filter(|(it, tuned)| it.who == caller.who && *tuned != channel).count()
            >= limit as usize
        {
            return Err(refusal!(
                Quota,
                "an entity listens on at most {limit} channels; stop one first"
            ));
        }
        self.deafen(slot, |who, tuned| (who, tuned) == (caller.who, channel));
        if let Some(entry) = self.chat.listeners.entry(slot) {
            entry.or_default().push((caller, channel));
        }
        self.entities[slot].listens = true;
        self.chat.ears.put_point(owner, slot, position);
        Ok(())
    }

    pub fn stop_listening(
        &mut self,
        caller: Caller,
        through: EntityId,
        channel: i32,
    ) -> Result<(), Refusal> {
        self.work.add(150);
        self.live(through)?;
        self.deafen(through.slot, |who, tuned| (who, tuned) == (caller.who, channel));
        Ok(())
    }

    pub(crate) fn deafen(&mut self, slot: Slot, stops: impl Fn(Who, i32) -> bool) {
        let Some(listeners) = self.chat.listeners.get_mut(slot) else { return };
        listeners.retain(|&(caller, channel)| !stops(caller.who, channel));
        if listeners.is_empty() {
            self.chat.listeners.remove(slot);
            self.chat.ears.remove(slot);
            self.entities[slot].listens = false;
        }
    }

    pub(crate) fn forget_listeners(&mut self, of: ModId) {
        for slot in self.chat.listeners.keys().collect::<Vec<_>>() {
            self.deafen(slot, |who, _| who == Who::Mod(of));
        }
    }

    pub(crate) fn step_chat(&mut self) {
        self.chat.spoken_this_tick.clear();
        while let Some((_, event)) =
            self.chat.in_the_air.pop_front_if(|(said, _)| *said < self.tick)
        {
            self.events.push(event);
        }
    }
}
