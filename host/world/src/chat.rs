//! Speech on numbered channels.
//!
//! Who is in range is settled when the words are spoken, so the speaker pays for the search. They
//! are heard on the next tick.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use slotmap::SecondaryMap;

use crate::context::Context;
use crate::entities::{Access, Entities};
use crate::geometry::grid::{Grid, SEARCH_CAP, cube};
use crate::model::Slot;
use crate::physics::Physics;
use crate::players::Players;
use crate::refusal::refusal;
use crate::values::promise;
use crate::{Caller, EntityId, Event, Key, Loudness, Message, ModId, PUBLIC_CHANNEL, Refusal, Who};

#[derive(Default)]
pub(crate) struct Chat {
    /// Each caller's reach is checked again whenever there is something to hear.
    listeners: SecondaryMap<Slot, Vec<(Caller, i32)>>,
    /// What is yet to be heard, with the tick on which it was said.
    unheard: VecDeque<(u64, Event)>,
    spoken_this_tick: BTreeMap<ModId, u32>,
}

pub(crate) struct Speech<'a> {
    pub speaker: Slot,
    pub channel: i32,
    pub loudness: Loudness,
    pub text: &'a str,
    pub is_emote: bool,
}

impl Chat {
    /// Counts one more message against what a mod may speak in this tick.
    pub fn count_message(&mut self, cx: &Context, of: ModId) -> Result<(), Refusal> {
        let (spoken, limit) =
            (self.spoken_this_tick.entry(of).or_default(), cx.limits.chat_per_tick);
        if *spoken >= limit {
            return Err(refusal!(
                Overloaded,
                "a mod may speak {limit} times a tick; wait for the next"
            ));
        }
        *spoken += 1;
        Ok(())
    }

    pub fn say(
        &mut self,
        cx: &Context,
        entities: &Entities,
        physics: &Physics,
        players: &Players,
        speech: Speech<'_>,
    ) {
        let Speech { speaker: slot, channel, loudness, text, is_emote } = speech;
        let speaker = &entities[slot];
        let message = Message {
            channel,
            loudness,
            text: text.into(),
            is_emote,
            key: speaker.key,
            name: players.common_name(speaker).clone(),
            position: speaker.position(),
            session: speaker.player,
            profile: speaker.player.and_then(|session| players.get(session)?.profile),
        };
        self.spread(cx, entities, physics, slot, message);
    }

    /// Has everyone in range hear a message, but for its speaker in `slot`.
    pub fn spread(
        &mut self,
        cx: &Context,
        entities: &Entities,
        physics: &Physics,
        slot: Slot,
        message: Message,
    ) {
        cx.work.add(500 + message.text.len());
        let Message { channel, loudness, is_emote, .. } = message;
        let message = Arc::new(message);
        let in_range = |grid: &Grid, hear: &mut dyn FnMut(Slot, f32)| {
            grid.overlapping(
                &cube(message.position, loudness.range()),
                SEARCH_CAP,
                &cx.work,
                |entry| {
                    cx.work.add(40);
                    let distance = entities[entry.slot].position().distance(message.position);
                    if distance <= loudness.range() && entry.slot != slot {
                        hear(entry.slot, distance);
                    }
                },
            );
        };
        let mut hearers = Vec::new();
        if channel == PUBLIC_CHANNEL {
            in_range(physics.movers(), &mut |listener, _| {
                hearers.extend(entities[listener].player)
            });
            hearers.sort_unstable();
        }
        let mut mods = BTreeMap::<ModId, Vec<(Key, f32)>>::new();
        in_range(entities.listening(), &mut |listener, distance| {
            for &(caller, tuned) in &self.listeners[listener] {
                cx.work.add(10);
                if let Who::Mod(to) = caller.who
                    && tuned == channel
                    && !is_emote
                    && entities[listener].allows(cx, caller, Access::Write)
                {
                    mods.entry(to).or_default().push((entities[listener].key, distance));
                }
            }
        });
        let heard = mods.into_iter().map(|(to, listeners)| Event::Heard {
            to,
            message: message.clone(),
            listeners,
        });
        let said = Event::Said { message: message.clone(), players: hearers };
        self.unheard.extend([said].into_iter().chain(heard).map(|event| (cx.tick, event)));
    }

    pub fn listen(
        &mut self,
        cx: &Context,
        entities: &mut Entities,
        caller: Caller,
        through: EntityId,
        channel: i32,
    ) -> Result<(), Refusal> {
        cx.work.add(250);
        entities.reach(cx, caller, through, Access::Write)?;
        let slot = through.slot;
        let known = self.listeners.get(slot).into_iter().flatten();
        let limit = cx.limits.channels_per_listener;
        if known.filter(|(it, tuned)| it.who == caller.who && *tuned != channel).count()
            >= limit as usize
        {
            return Err(refusal!(
                Quota,
                "an entity listens on at most {limit} channels; stop one first"
            ));
        }
        self.stop_listeners(entities, slot, |who, tuned| (who, tuned) == (caller.who, channel));
        if let Some(entry) = self.listeners.entry(slot) {
            entry.or_default().push((caller, channel));
        }
        entities.set_listens(slot, true);

        Ok(())
    }

    pub fn stop_listeners(
        &mut self,
        entities: &mut Entities,
        slot: Slot,
        stops: impl Fn(Who, i32) -> bool,
    ) {
        let Some(listeners) = self.listeners.get_mut(slot) else { return };
        listeners.retain(|&(caller, channel)| !stops(caller.who, channel));
        if listeners.is_empty() {
            self.listeners.remove(slot);

            entities.set_listens(slot, false);
        }
    }

    pub fn forget_mod(&mut self, entities: &mut Entities, of: ModId) {
        for slot in self.listeners.keys().collect::<Vec<_>>() {
            self.stop_listeners(entities, slot, |who, _| who == Who::Mod(of));
        }
    }

    pub fn step(&mut self, cx: &mut Context) {
        self.spoken_this_tick.clear();
        while let Some((_, event)) = self.unheard.pop_front_if(|(said, _)| *said < cx.tick) {
            cx.raise(event);
        }
    }

    pub fn check_invariants(&self, entities: &Entities) -> Result<(), &'static str> {
        promise(
            self.listeners.keys().all(|it| entities.contains(it)),
            "listeners are live entities",
        )
    }
}
