//! What pets make of the messages that they hear.

use super::doing::Task;
use super::pet::{Acquaintance, Pet};
use super::{Behaviour, CHANNEL, Kind, Message, Pets, Relation};
use crate::{Key, Refusal, Result, chat};

/// With these two bounds, no stranger's chatter can use up the mod's memory.
const MOST_KNOWN: usize = 256;
const KIND_BYTES: usize = 64;

/// An introduction, read once for all the pets that hear it.
struct Introduction<'a> {
    speaker: Key,
    channel: i32,
    kind: &'a str,
    rank: Option<f32>,
    action: Option<Behaviour>,
    target: Option<Key>,
    group: Option<i32>,
    tagged: Option<Key>,
}

impl Pets {
    pub(super) fn hear(&mut self, heard: &chat::Message, now: u64) {
        let kind = Kind::of(&heard.text);
        // Only introductions belong on a group's channel, and the mod may listen to others itself.
        if heard.channel != CHANNEL && kind != Some(Kind::Introduction) {
            return;
        }
        let hearers = heard.listeners.iter().map(|listener| listener.key);
        match (kind, heard.text.parse::<Message>()) {
            (Some(Kind::Introduction), Ok(message)) => {
                let introduction = self.read_introduction(heard, &message);
                hearers.for_each(|key| self.with_pet(key, |pet| pet.meet(&introduction, now)));
            }
            (Some(Kind::Question), Ok(message)) if message.text("knowncommands").is_some() => {
                hearers.for_each(|key| self.with_pet(key, |pet| pet.list_commands(&message)));
            }
            (Some(Kind::Command), command) => {
                hearers.for_each(|key| {
                    self.with_pet(key, |it| it.obey(&command, &heard.speaker, now))
                });
            }
            _ => {}
        }
    }

    fn read_introduction<'a>(&self, heard: &chat::Message, said: &'a Message) -> Introduction<'a> {
        let kind = said.text("type").unwrap_or_default();
        let key = |name| said.text(name)?.parse().ok();
        Introduction {
            speaker: heard.speaker.key,
            channel: heard.channel,
            kind: &kind[..kind.floor_char_boundary(KIND_BYTES)],
            rank: self.food_chain.rank(kind, said.number("fight").unwrap_or_default()),
            action: said.text("action").and_then(Behaviour::named),
            target: key("target"),
            group: said.group().unwrap_or_default(),
            tagged: key("tagged"),
        }
    }
}

impl Pet {
    fn meet(&mut self, other: &Introduction<'_>, now: u64) -> Result<(), Refusal> {
        let relation = other.rank.map_or(Relation::Stranger, |it| self.species.relation_to(it));
        self.remember(other, relation, now);
        if relation == Relation::Threat && !self.is_fleeing() {
            (self.thinks_at, self.looks_at) = (self.thinks_at.min(now + 1), now);
        }

        match &mut self.group {
            Some(group) if group.partner == other.speaker && group.channel == other.channel => {
                group.heard_at = now;
                if other.group != Some(group.channel) {
                    return self.partner_left(now);
                }
                if let Some(game) = self.task.as_mut().filter(|_| other.tagged == Some(self.key)) {
                    game.become_it(now);
                }
                Ok(())
            }
            _ if other.channel == CHANNEL && other.target == Some(self.key) => {
                self.consider_joining(other, now)
            }
            _ => Ok(()),
        }
    }

    /// When its memory is full, it makes room only for a threat.
    fn remember(&mut self, other: &Introduction<'_>, relation: Relation, now: u64) {
        if self.known.len() >= MOST_KNOWN && !self.known.contains_key(&other.speaker) {
            if relation != Relation::Threat {
                return;
            }
            self.known.pop_first();
        }
        let stranger = || Acquaintance { kind: String::new(), relation, heard_at: now };
        let known = self.known.entry(other.speaker).or_insert_with(stranger);
        (known.relation, known.heard_at) = (relation, now);
        other.kind.clone_into(&mut known.kind);
    }

    /// The speaker has made this pet its target, perhaps of a chase or a game.
    fn consider_joining(&mut self, other: &Introduction<'_>, now: u64) -> Result<(), Refusal> {
        let Some(channel) = other.group.filter(|it| ![CHANNEL, chat::PUBLIC].contains(it)) else {
            return Ok(());
        };
        // Of two invitations, the later stands. If they cross, that of the lower key does.
        let playing = self.task.as_ref().is_some_and(|task| task.behaviour == Behaviour::PlayTag);
        let yields = self.group.filter(|_| playing).is_some_and(|mine| {
            let crossed = now <= mine.heard_at + 2;
            let rival = mine.partner == other.speaker && mine.channel != channel;
            rival && (!crossed || other.speaker < self.key)
        });
        let free_to_play = self.task.is_none() && self.group.is_none() && !self.held;
        match other.action {
            Some(Behaviour::Chase) if self.group.is_none() => {
                self.join_group(channel, other.speaker, false, now)
            }
            Some(Behaviour::PlayTag)
                if (free_to_play || yields) && self.species.knows(Behaviour::PlayTag) =>
            {
                self.join_group(channel, other.speaker, false, now)?;
                self.switch_to(Some(Task::invited_to_tag(other.speaker, now)), now)
            }
            _ => Ok(()),
        }
    }

    fn list_commands(&self, question: &Message) -> Result<(), Refusal> {
        if !self.is_addressed_by(question) {
            return Ok(());
        }
        let names = self.species.behaviours.iter().flat_map(|behaviour| behaviour.names());
        let answer = Message::new(Kind::Answer).with("knowncommands", 1);
        self.say(CHANNEL, names.fold(answer, |answer, name| answer.with(name, "")))
    }
}
