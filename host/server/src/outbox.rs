//! The messages that wait for one socket. Putting one in never waits, and never ends the connection.
//!
//! What happens when a client cannot keep up depends on the kind of message:
//!
//! | Kind | Sent with | When too much waits |
//! |---|---|---|
//! | State | [`Outbox::send`] | The sender pauses, and goes on when the client has caught up |
//! | A current value | [`Outbox::set`] | Only the newest of each [`Topic`] waits |
//! | Text | [`Outbox::send_text`] | The oldest of that [`TextKind`] is dropped |
//!
//! Invariant: messages leave in the order in which they came, except that text may be held back.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use axum::extract::ws::Message;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{Notify, watch};

use crate::protocol::{Bye, ServerMessage};

/// How much text of each kind may wait.
const TEXT_BYTES: usize = 1 << 20;
/// Text leaves in portions, so that state never waits behind much of it.
const TEXT_BYTES_PER_BATCH: usize = 64 << 10;
/// What a waiting message costs beyond its own bytes.
const OVERHEAD_BYTES: usize = 64;

/// An encoded message. Clones share its bytes.
pub type Encoded = Message;

pub fn size(message: &Encoded) -> usize {
    match message {
        Message::Text(text) => text.len(),
        Message::Binary(bytes) => bytes.len(),
        _ => 0,
    }
}

pub fn encode(message: &impl Serialize) -> Encoded {
    serde_json::to_string(message).expect("messages are plain data").into()
}

/// Each kind has room of its own, so that a flood of one costs none of another.
#[derive(Clone, Copy)]
pub enum TextKind {
    /// Lines for this player alone.
    Personal,
    /// Speech and sounds.
    Heard,
    Log,
}

/// Something of which a client needs only the newest value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Topic {
    Players,
    Content,
    Stats,
    /// This mod's line on the screen.
    Overlay(Arc<str>),
    /// One of this mod's slots on the screen.
    Element(Arc<str>, u8),
    Menu,
}

/// Clones are handles to the same messages.
#[derive(Clone, Default)]
pub struct Outbox(Arc<Inner>);

#[derive(Default)]
struct Inner {
    waiting: Mutex<Waiting>,
    arrived: Notify,
    bye: watch::Sender<Option<Bye>>,
}

/// A message with its place in the order of arrival.
type Numbered = (u64, Encoded);

#[derive(Default)]
struct Waiting {
    last_number: u64,
    state: Queue,
    values: HashMap<Topic, Numbered>,
    /// The values that have been taken, for a socket that takes over.
    taken_values: HashMap<Topic, Numbered>,
    /// By [`TextKind`].
    text: [Queue; 3],
    /// Dropped messages of which the client has not been told.
    untold_drops: u64,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Numbered>,
    bytes: usize,
}

impl Queue {
    fn push(&mut self, message: Numbered) {
        self.bytes += size(&message.1) + OVERHEAD_BYTES;
        self.messages.push_back(message);
    }

    fn pop(&mut self) -> Option<Numbered> {
        self.messages.pop_front().inspect(|(_, it)| self.bytes -= size(it) + OVERHEAD_BYTES)
    }
}

impl Outbox {
    /// For what must arrive. Whoever sends much stops while [much waits](Self::waiting_state_bytes).
    pub fn send(&self, message: impl Into<Encoded>) {
        self.put(message.into(), |waiting, message| waiting.state.push(message));
    }

    /// Replaces any message on this topic that still waits.
    pub fn set(&self, topic: Topic, message: Encoded) {
        self.put(message, |waiting, message| waiting.values.insert(topic, message));
    }

    /// Answers with how many older messages were dropped to make room.
    pub fn send_text(&self, kind: TextKind, message: Encoded) -> u64 {
        self.put(message, |waiting, message| {
            let (queue, mut dropped) = (&mut waiting.text[kind as usize], 0);
            while queue.bytes > TEXT_BYTES && queue.pop().is_some() {
                dropped += 1;
            }
            queue.push(message);
            waiting.untold_drops += dropped;
            dropped
        })
    }

    fn put<T>(&self, message: Encoded, store: impl FnOnce(&mut Waiting, Numbered) -> T) -> T {
        let mut waiting = self.0.waiting.lock();
        waiting.last_number += 1;
        let number = waiting.last_number;
        let outcome = store(&mut waiting, (number, message));
        drop(waiting);
        self.0.arrived.notify_one();
        outcome
    }

    pub fn waiting_state_bytes(&self) -> usize {
        self.0.waiting.lock().state.bytes
    }

    /// Takes every current value of an earlier socket's, and the text that it never sent.
    pub fn take_over(&self, earlier: &Self) {
        let Waiting { mut taken_values, values, text, untold_drops, .. } =
            std::mem::take(&mut *earlier.0.waiting.lock());
        taken_values.extend(values);
        let mut waiting = self.0.waiting.lock();
        let after_its_own = |(number, message)| (number + waiting.last_number, message);
        let values = taken_values.into_iter().map(|(topic, value)| (topic, after_its_own(value)));
        let values: HashMap<_, _> = values.collect();
        let text = text.map(|Queue { messages, bytes }| Queue {
            messages: messages.into_iter().map(after_its_own).collect(),
            bytes,
        });
        let all = values.values().chain(text.iter().flat_map(|queue| &queue.messages));
        waiting.last_number = all.map(|(number, _)| *number).max().unwrap_or(waiting.last_number);
        (waiting.values, waiting.text, waiting.untold_drops) = (values, text, untold_drops);
        drop(waiting);
        self.0.arrived.notify_one();
    }

    /// Takes all that waits and is not text, and `with_text` a portion of that too.
    pub fn take(&self, with_text: bool) -> Vec<Encoded> {
        let waiting = &mut *self.0.waiting.lock();
        let mut batch: Vec<_> = std::iter::from_fn(|| waiting.state.pop()).collect();
        if !waiting.values.is_empty() {
            batch.extend(waiting.values.values().cloned());
            waiting.taken_values.extend(waiting.values.drain());
        }
        if with_text && (waiting.untold_drops > 0 || waiting.text.iter().any(|it| it.bytes > 0)) {
            waiting.take_text(&mut batch);
        }
        batch.sort_by_key(|(number, _)| *number);
        batch.into_iter().map(|(_, message)| message).collect()
    }

    /// Waits until there may be something new to take.
    pub async fn arrived(&self) {
        self.0.arrived.notified().await;
    }

    /// Ends the wait of [`arrived`](Self::arrived), or the next one.
    pub fn wake(&self) {
        self.0.arrived.notify_one();
    }

    /// Ends the connection. The first reason given is the one that the client gets.
    pub fn close(&self, bye: Bye) {
        self.0.bye.send_modify(|first| _ = first.get_or_insert(bye));
    }

    pub fn is_closed(&self) -> bool {
        self.0.bye.borrow().is_some()
    }

    pub async fn closed(&self) -> Bye {
        let mut watcher = self.0.bye.subscribe();
        let bye = watcher.wait_for(Option::is_some).await.ok().and_then(|bye| bye.clone());
        bye.expect("this holds the sender, and waited for a reason")
    }
}

impl Waiting {
    fn take_text(&mut self, batch: &mut Vec<Numbered>) {
        let mut taken = 0;
        while taken < TEXT_BYTES_PER_BATCH {
            let queues = self.text.iter_mut().filter(|queue| !queue.messages.is_empty());
            let oldest = queues.min_by_key(|queue| queue.messages[0].0).and_then(Queue::pop);
            let Some(message) = oldest else { return batch.extend(self.notice_of_drops()) };
            taken += size(&message.1);
            batch.push(message);
        }
    }

    fn notice_of_drops(&mut self) -> Option<Numbered> {
        let count @ 1.. = std::mem::take(&mut self.untold_drops) else { return None };
        let text = format!("You missed {count} lines, because your connection could not keep up.");
        Some((u64::MAX, encode(&ServerMessage::Told { text })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(outbox: &Outbox, with_text: bool) -> Vec<String> {
        outbox.take(with_text).iter().map(|message| message.to_text().unwrap().into()).collect()
    }

    fn drain(outbox: &Outbox) -> Vec<String> {
        let batches = std::iter::repeat_with(|| take(outbox, true));
        batches.take_while(|batch| !batch.is_empty()).flatten().collect()
    }

    /// SRV-2
    #[test]
    fn a_flood_of_one_kind_loses_only_its_own_oldest_and_the_client_is_told() {
        let outbox = Outbox::default();
        outbox.send_text(TextKind::Personal, "an answer".into());
        let shout = |number| outbox.send_text(TextKind::Heard, format!("{number:1000}").into());
        let dropped: u64 = (1..=50_000).map(shout).sum();
        assert_eq!(outbox.waiting_state_bytes(), 0);

        let got = drain(&outbox);
        let [answer, heard @ .., notice] = &got[..] else { panic!("{got:?}") };
        assert_eq!(answer.as_str(), "an answer");
        assert_eq!(heard.len() as u64 + dropped, 50_000);
        assert!(heard.len() * 1000 <= TEXT_BYTES && heard.last().unwrap().ends_with("50000"));
        assert!(notice.contains(&format!("You missed {dropped} lines")));
    }

    /// SRV-2
    #[test]
    fn messages_keep_their_order_but_for_replaced_values_and_text_that_is_held_back() {
        let outbox = Outbox::default();
        let fill = || {
            outbox.set(Topic::Players, "1 here".into());
            outbox.send_text(TextKind::Heard, "said".into());
            outbox.send("state");
            outbox.set(Topic::Players, "2 here".into());
            outbox.send_text(TextKind::Personal, "told".into());
        };
        fill();
        assert_eq!(take(&outbox, true), ["said", "state", "2 here", "told"]);
        fill();
        assert_eq!(take(&outbox, false), ["state", "2 here"]);
        assert_eq!(take(&outbox, true), ["said", "told"]);
    }
}
