//! Speech on channels: who hears it, and what the log keeps of it.

mod imports;

use std::collections::BTreeSet;

use roost_world::{Caller, Event, Key, Loudness, Message, PUBLIC_CHANNEL, SessionId};

use super::call::{Batch, Batched, Delivery, Recipient};
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core};
use crate::bindings::wit::chat_events;
use crate::input::ConsoleLine;
use crate::kernel::{Lane, price};
use crate::{Input, Report};

#[derive(Default)]
pub(crate) struct Chat {
    /// The channels that the operator listens to.
    overheard: BTreeSet<i32>,
}

impl Capability for Chat {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, chat_events, "roost:ext/chat-events@0.1.0");
    }

    fn console_lines(&self) -> &'static [ConsoleLine] {
        &[
            ConsoleLine {
                form: "chat NAME CHANNEL TEXT",
                parse: |words| {
                    let (name, channel) = (words.word("NAME")?, words.whole_number("CHANNEL")?);
                    Ok(Input::Chat { name, channel, text: words.text("TEXT")? })
                },
            },
            ConsoleLine {
                form: "listen CHANNEL",
                parse: |words| Ok(Input::Listen { channel: words.whole_number("CHANNEL")? }),
            },
        ]
    }

    fn apply(&mut self, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
        match input {
            Input::Chat { name, channel, text } => Some(core.thing_named(name).and_then(|it| {
                let spoken = core.world.speak(Caller::OPERATOR, it, *channel, Loudness::Say, text);
                spoken.map_err(|why| why.to_string())
            })),
            Input::Listen { channel } => {
                self.overheard.insert(*channel);
                Some(Ok(()))
            }
            _ => None,
        }
    }

    fn route(&mut self, core: &mut Core, event: &Event) -> bool {
        match event {
            Event::Said { message, players } => self.report(core, message, players),
            Event::Heard { to, message, listeners } => {
                core.notify(*to, Batch::of(heard(message, listeners)));
            }
            _ => return false,
        }
        true
    }
}

impl Chat {
    fn report(&self, core: &mut Core, message: &Message, players: &[SessionId]) {
        let public = message.channel == PUBLIC_CHANNEL;
        if public || self.overheard.contains(&message.channel) {
            // A player sees their own line, though no listener hears itself.
            let hearers = players.iter().chain(&message.session).filter(|_| public);
            core.kernel.report(Report::Said {
                speaker: message.name.to_string(),
                channel: message.channel,
                emote: message.is_emote,
                text: message.text.clone(),
                hearers: hearers.map(|session| session.0).collect(),
            });
        }
    }
}

fn heard(message: &Message, listeners: &[(Key, f32)]) -> chat_events::Message {
    let listener =
        |&(key, distance): &(Key, f32)| chat_events::Listener { key: key.into(), distance };
    chat_events::Message {
        channel: message.channel,
        text: message.text.clone(),
        speaker: chat_events::Speaker {
            key: message.key.into(),
            name: message.name.to_string(),
            position: message.position.into(),
            session: message.session.map(|session| session.0),
            profile: message.profile.map(Into::into),
        },
        listeners: listeners.iter().map(listener).collect(),
    }
}

impl Batched for chat_events::Message {
    const HANDLER: &str = "on-heard";
    const LANE: Lane = Lane::Speech;

    fn price(&self) -> u64 {
        price::each(10 + self.listeners.len(), price::ELEMENT)
    }

    fn deliver(messages: Vec<Self>, to: Recipient<'_>) -> Delivery<'_> {
        to.call(|api: &chat_events::Guest, store, ctx| api.call_on_heard(store, ctx, messages))
    }
}
