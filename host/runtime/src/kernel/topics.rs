//! Which halves have asked to hear what.
//!
//! Invariant: through a reload, the old build's subscriptions hold until the new one has made its own.

use std::collections::BTreeSet;

use roost_world::SessionId;

use super::{HalfId, Kernel, Waiting};

/// A kind of event, and a number where the kind has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Topic(pub(crate) &'static str, pub(crate) u32);

/// Ordered by the player whom the half serves.
pub(super) type Subscribers = BTreeSet<(Option<SessionId>, Topic, HalfId)>;

#[derive(Default)]
pub(super) struct Topics {
    own: BTreeSet<Topic>,
    inherited: BTreeSet<Topic>,
}

impl<C: Waiting> Kernel<C> {
    pub(crate) fn subscribe(&mut self, half: HalfId, topic: Topic) {
        self.subscribers.insert((self.halves[half].session(), topic, half));
        self.halves[half].topics.own.insert(topic);
    }

    pub(crate) fn hears(&self, half: HalfId, topic: Topic) -> bool {
        let Topics { own, inherited } = &self.halves[half].topics;
        own.contains(&topic) || inherited.contains(&topic)
    }

    /// The client halves of a player, or with `None` the server halves, that hear a topic now.
    pub(crate) fn subscribers(&self, player: Option<SessionId>, topic: Topic) -> Vec<HalfId> {
        let all = (player, topic, HalfId::LEAST)..=(player, topic, HalfId::GREATEST);
        let halves = self.subscribers.range(all).map(|&(.., half)| half);
        halves.filter(|&half| self.halves[half].life().takes_events()).collect()
    }

    pub(super) fn inherit_subscriptions(&mut self, old: HalfId, new: HalfId) {
        let (player, topics) = (self.halves[new].session(), self.halves[old].topics.own.clone());
        self.subscribers.extend(topics.iter().map(|&topic| (player, topic, new)));
        self.halves[new].topics.inherited = topics;
    }

    pub(crate) fn drop_inherited_subscriptions(&mut self, half: HalfId) {
        let player = self.halves[half].session();
        let topics = &mut self.halves[half].topics;
        for &topic in std::mem::take(&mut topics.inherited).difference(&topics.own) {
            self.subscribers.remove(&(player, topic, half));
        }
    }

    pub(super) fn unsubscribe_all(&mut self, half: HalfId) {
        let topics = &mut self.halves[half].topics;
        topics.inherited.append(&mut topics.own);
        self.drop_inherited_subscriptions(half);
    }
}
