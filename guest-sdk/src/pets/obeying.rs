//! Commands: whose a pet takes, and what their targets mean.

use super::doing::Task;
use super::pet::{Owner, Pet, SIGHT, after};
use super::{Behaviour, CHANNEL, Kind, Message, MessageError};
use crate::actions::Place;
use crate::chat::Speaker;
use crate::things::Sensed;
use crate::{Entity, Key, Refusal, Result};

/// Keeps an answer that quotes the command within what can be said.
const REASON_CHARS: usize = 200;
const FARTHEST_OFFSET: f32 = 100.0;
const ALOOF_SECONDS: f32 = 60.0;

impl Owner {
    fn is(&self, speaker: &Speaker) -> bool {
        match (self.profile, self.session) {
            (Some(profile), _) => speaker.profile == Some(profile),
            (None, Some(session)) => speaker.session == Some(session),
            (None, None) => speaker.key == self.body,
        }
    }
}

impl Pet {
    /// A `pet` key narrows a message to the pet with that key, or to those of that type.
    pub fn is_addressed_by(&self, message: &Message) -> bool {
        message.text("pet").is_none_or(|pet| {
            pet.eq_ignore_ascii_case(&self.species.name) || pet.parse() == Ok(self.key)
        })
    }

    pub fn obey(
        &mut self,
        command: &Result<Message, MessageError>,
        speaker: &Speaker,
        now: u64,
    ) -> Result<(), Refusal> {
        let for_another = command.as_ref().is_ok_and(|command| !self.is_addressed_by(command));
        if for_another {
            return Ok(());
        } else if self.owner.is_some_and(|owner| !owner.is(speaker)) {
            let is_named = command.as_ref().is_ok_and(|command| command.text("pet").is_some());
            self.turn_away(speaker, is_named, now);
            return Ok(());
        }
        let command = match command {
            Ok(command) => command,
            Err(error) => return self.excuse(&error.to_string(), speaker),
        };
        let Speaker { profile, session, key: body, .. } = *speaker;
        let is_guest = session.is_some_and(|session| session.is_guest());
        self.owner = Some(Owner { profile, session, body, is_guest });

        // A mod or the operator can take an item away with no deed to say so.
        let around = self.entity.sense(SIGHT)?;
        self.carrying.take_if(|&mut item| {
            around.iter().any(|it| it.key == item || it.carrying == Some(item))
                || Entity::by_key(item).is_none()
        });
        match self.understand(command, body, &around, now) {
            Err(reason) => self.excuse(&reason, speaker),
            Ok(task) if self.is_fleeing() => {
                self.interrupted = Some(task);
                Ok(())
            }
            Ok(task) => {
                self.entity.stop()?;
                self.switch_to(Some(task), now)
            }
        }
    }

    /// A stranger who calls every pet in earshot is answered only now and then, as they may be calling their own.
    fn turn_away(&mut self, stranger: &Speaker, is_named: bool, now: u64) {
        let Some(player) = stranger.session else { return };
        let is_repeated =
            self.turned_away.is_some_and(|(last, until)| last == player && now < until);
        if is_named || !is_repeated {
            self.turned_away = Some((player, after(now, ALOOF_SECONDS)));
            let name = &self.species.name;
            let text = match player.language().split('-').next() {
                Some("es") => format!("«{name}» solo te mira: ya tiene dueño."),
                _ => format!("The {name} only looks at you: it has an owner."),
            };
            // They may have left since they spoke.
            _ = player.tell(&text);
        }
    }

    fn excuse(&self, reason: &str, to: &Speaker) -> Result<(), Refusal> {
        let reason: String = reason.chars().take(REASON_CHARS).collect();
        if let Some(player) = to.session {
            // They may have left since they spoke.
            _ = player.tell(&format!("The {} cannot: {reason}.", self.species.name));
        }
        self.say(CHANNEL, Message::new(Kind::Answer).with("error", reason))
    }

    /// The task that a command from `owner` asks for, or why it cannot be done.
    fn understand(
        &self,
        command: &Message,
        owner: Key,
        around: &[Sensed],
        now: u64,
    ) -> Result<Task, String> {
        let action = command.text("action").ok_or("the command has no action")?;
        let behaviour = Behaviour::named(action).filter(|it| self.species.knows(*it));
        let behaviour = behaviour.ok_or_else(|| format!("it does not know how to {action}"))?;
        let target = match command.text("target") {
            Some(name) => Some(
                self.find_target(name, owner, around)
                    .ok_or_else(|| format!("no {name} is near"))?,
            ),
            None if behaviour.needs_target() => return Err(format!("{action} needs a target")),
            None => self.usual_target(behaviour, owner, around)?,
        };
        let is_mobile = around.iter().any(|it| Some(it.key) == target && it.mobile);
        match behaviour {
            Behaviour::Give if self.carrying.is_none() => return Err("it carries nothing".into()),
            Behaviour::Fetch if is_mobile => return Err("only an item can be fetched".into()),
            _ => {}
        }
        let place = command.place().unwrap_or_default();
        if let Some(Place::Relative(offset) | Place::Absolute(offset)) = place
            && offset.length() > FARTHEST_OFFSET
        {
            return Err(format!("an offset is {FARTHEST_OFFSET} m at most"));
        }
        Ok(Task::commanded(behaviour, target, place, now))
    }

    fn find_target(&self, name: &str, owner: Key, around: &[Sensed]) -> Option<Key> {
        let name = name.to_lowercase();
        // Only the owner is obeyed, so the speaker is the owner.
        if name == "owner" || name == "mykey" {
            return Some(owner);
        }
        let key = name.parse().ok();
        let named = |it: &&Sensed| Some(it.key) == key || it.name.to_lowercase() == name;
        let of_type = |it: &&Sensed| {
            it.archetype.rsplit('/').next() == Some(&name)
                || self.known.get(&it.key).is_some_and(|pet| pet.kind.to_lowercase() == name)
        };
        around.iter().find(|it| named(it) || of_type(it)).map(|it| it.key)
    }

    fn usual_target(
        &self,
        behaviour: Behaviour,
        owner: Key,
        around: &[Sensed],
    ) -> Result<Option<Key>, String> {
        let carried = |item| self.carrying == item || around.iter().any(|it| it.carrying == item);
        Ok(match behaviour {
            Behaviour::Find | Behaviour::Fetch => {
                let item = around.iter().find(|it| !it.mobile && !carried(Some(it.key)));
                Some(item.ok_or("no item is near")?.key)
            }
            Behaviour::Meet => Some(
                around.iter().find(|it| it.mobile && it.key != owner).map_or(owner, |it| it.key),
            ),
            Behaviour::Hide => around.iter().find(|it| it.mobile).map(|it| it.key),
            Behaviour::Give | Behaviour::Face => Some(owner),
            _ => None,
        })
    }
}
