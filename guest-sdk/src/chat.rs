//! Speech on numbered channels. Channel 0 is what players hear and say.
//!
//! Name a handler with [`on_heard`], then [`Entity::listen`] through each entity that has ears.

use glam::Vec3;

use crate::bindings::ext::chat;
use crate::bindings::server::exports::roost::ext::chat_events as events;
use crate::server::Listeners;
use crate::{Context, Entity, Key, ProfileId, Refusal, Result, ServerMod, SessionId};

/// The channel on which players talk.
pub const PUBLIC: i32 = 0;

/// How far speech carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Volume {
    /// 10 m.
    Whisper,
    /// 20 m.
    Say,
    /// 100 m.
    Shout,
}

/// Who spoke. The host fills this in, so nobody can pose as another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speaker {
    /// The entity.
    pub key: Key,
    /// What people call it.
    pub name: String,
    /// Where it stood.
    pub position: Vec3,
    /// The participant whose body it is.
    pub session: Option<SessionId>,
    /// The persona that they wore.
    pub profile: Option<ProfileId>,
}

/// An entity through which this mod heard a message.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Listener {
    /// The entity.
    pub key: Key,
    /// Metres from the speaker.
    pub distance: f32,
}

/// Something said. A mod gets it once, however many of its entities heard it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Where it was said.
    pub channel: i32,
    /// What was said.
    pub text: String,
    /// Who said it.
    pub speaker: Speaker,
    /// Who heard it.
    pub listeners: Vec<Listener>,
}

thread_local! {
    static HEARD: Listeners<Message> = Listeners::new("the chat handler");
}

/// Calls `handler` for each message that this mod's listening entities hear.
pub fn on_heard<M: ServerMod>(handler: impl Fn(&mut M, &Context, &Message) -> Result + 'static) {
    HEARD.with(|listeners| listeners.add(handler));
}

impl Entity {
    /// Speaks 1,023 bytes at most. Others hear it on the next tick.
    pub fn speak(&self, channel: i32, volume: Volume, text: &str) -> Result<(), Refusal> {
        let volume = match volume {
            Volume::Whisper => chat::Volume::Whisper,
            Volume::Say => chat::Volume::Say,
            Volume::Shout => chat::Volume::Shout,
        };
        Ok(chat::speak(self.handle()?, channel, volume, text)?)
    }

    /// Passes what it hears on `channel` to [`on_heard`], until it goes or the mod reloads.
    pub fn listen(&self, channel: i32) -> Result<(), Refusal> {
        Ok(chat::listen(self.handle()?, channel)?)
    }

    /// Undoes [`listen`](Self::listen).
    pub fn stop_listening(&self, channel: i32) -> Result<(), Refusal> {
        Ok(chat::stop_listening(self.handle()?, channel)?)
    }
}

pub(crate) fn deliver(context: &Context, message: events::Message) {
    let events::Message { channel, text, speaker, listeners } = message;
    let speaker = Speaker {
        key: speaker.key.into(),
        name: speaker.name,
        position: speaker.position.into(),
        session: speaker.session.map(SessionId),
        profile: speaker.profile.map(ProfileId::from),
    };
    let listeners =
        listeners.into_iter().map(|it| Listener { key: it.key.into(), distance: it.distance });
    let message = Message { channel, text, speaker, listeners: listeners.collect() };
    HEARD.with(|handlers| handlers.notify(context, &message));
}
