//! One mod's elements: what it has asked to show, and what each player has been sent.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use roost_world::{ModId, SessionId};

use crate::capabilities::Core;
use crate::capabilities::texts::{Text, label};
use crate::kernel::price;
use crate::{Report, views};

#[derive(PartialEq)]
pub(super) struct Element {
    pub(super) anchor: &'static str,
    pub(super) content: Content,
}

#[derive(PartialEq)]
pub(super) enum Content {
    Text(Text),
    Bar { label: Text, value: f64, max: f64 },
    List { title: Text, items: Vec<Text> },
    Notice { text: Text, until: u64 },
}

/// One player, or with `None` all of them.
pub(super) type Audience = Option<SessionId>;

#[derive(Default)]
pub(super) struct Board {
    wanted: BTreeMap<Audience, BTreeMap<Arc<str>, Arc<Element>>>,
    notices: BTreeSet<(u64, Audience, Arc<str>)>,
    /// By slot. Slots are few, so the changes that wait for a slow client are too.
    sent: BTreeMap<SessionId, Vec<Option<Sent>>>,
    /// Players whose screens may be out of date, longest waiting first.
    line: VecDeque<SessionId>,
    in_line: BTreeSet<SessionId>,
    /// What is left of this tick's share of work. An element can overdraw it, and later ticks repay that.
    credit: i64,
}

struct Sent {
    name: Arc<str>,
    /// `None` if it may read otherwise by now.
    source: Option<Arc<Element>>,
    view: views::Element,
}

impl Element {
    fn until(&self) -> Option<u64> {
        if let Content::Notice { until, .. } = self.content { Some(until) } else { None }
    }

    fn render(&self, core: &mut Core, player: SessionId) -> views::Element {
        let mut render = |text| label(&core.render(text, player));
        let content = match &self.content {
            Content::Text(text) => views::Content::Text { text: render(text) },
            Content::Notice { text, .. } => views::Content::Notice { text: render(text) },
            &Content::Bar { ref label, value, max } => {
                views::Content::Bar { label: render(label), value, max }
            }
            Content::List { title, items } => views::Content::List {
                title: render(title),
                items: items.iter().map(render).collect(),
            },
        };
        views::Element { anchor: self.anchor.to_owned(), content }
    }
}

impl Board {
    pub(super) fn get(&self, audience: Audience, name: &str) -> Option<&Element> {
        self.wanted.get(&audience)?.get(name).map(|it| &**it)
    }

    pub(super) fn count(&self, audience: Audience) -> usize {
        self.wanted.get(&audience).map_or(0, BTreeMap::len)
    }

    /// `None` hides it.
    pub(super) fn set(
        &mut self,
        core: &mut Core,
        audience: Audience,
        name: Arc<str>,
        element: Option<Element>,
    ) {
        if let Some(until) = self.get(audience, &name).and_then(Element::until) {
            self.notices.remove(&(until, audience, name.clone()));
        }
        self.notices.extend(
            element.as_ref().and_then(Element::until).map(|until| (until, audience, name.clone())),
        );
        let elements = self.wanted.entry(audience).or_default();
        match element {
            Some(element) => _ = elements.insert(name, Arc::new(element)),
            None => _ = elements.remove(&name),
        }
        match audience {
            Some(player) => self.queue(player),
            None if self.in_line.len() >= core.players.len() => {}
            None => {
                core.kernel.charge(price::each(core.players.len(), price::DELIVERY));
                core.players.keys().for_each(|&player| self.queue(player));
            }
        }
    }

    fn queue(&mut self, player: SessionId) {
        self.line.extend(self.in_line.insert(player).then_some(player));
    }

    pub(super) fn render_again(&mut self, player: SessionId) {
        self.sent
            .get_mut(&player)
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|sent| sent.source = None);
        self.queue(player);
    }

    pub(super) fn end_notices(&mut self, core: &mut Core) {
        // More would only wait in line.
        for _ in 0..1024 {
            let due = self.notices.first().filter(|(until, ..)| *until <= core.kernel.now);
            let Some((_, audience, name)) = due.cloned() else { return };
            self.set(core, audience, name, None);
        }
    }

    pub(super) fn clear(&mut self) {
        self.wanted.clear();
        self.notices.clear();
        Vec::from_iter(self.sent.keys().copied()).into_iter().for_each(|player| self.queue(player));
    }

    pub(super) fn forget(&mut self, player: SessionId) {
        for (name, element) in self.wanted.remove(&Some(player)).unwrap_or_default() {
            element.until().map(|until| self.notices.remove(&(until, Some(player), name)));
        }
        self.sent.remove(&player);
        self.in_line.remove(&player);
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.line.is_empty()
    }

    pub(super) fn send_changes(&mut self, core: &mut Core, module: ModId, share: i64) {
        self.credit = self.credit.min(0) + share;
        core.kernel.take_work();
        while self.credit > 0
            && let Some(&player) = self.line.front()
            && self.send_to(core, module, player)
        {
            self.line.pop_front();
            self.in_line.remove(&player);
            self.credit -= core.kernel.take_work() as i64;
        }
    }

    /// Brings one player's screen up to date. False if the credit runs out first.
    fn send_to(&mut self, core: &mut Core, module: ModId, player: SessionId) -> bool {
        let Some(who) = core.participant(player) else { return true };
        let layers =
            [None, Some(player)].into_iter().filter_map(|audience| self.wanted.get(&audience));
        let wanted: BTreeMap<_, _> = layers.flatten().collect();
        core.kernel.charge(price::each(1 + wanted.len(), price::TEXT));
        let report = |core: &mut Core, slot: usize, name: &Arc<str>, element| {
            let (module, player, name) =
                (core.kernel.mod_name(module).clone(), who.name.clone(), name.clone());
            core.kernel.charge(price::RECORD);
            core.kernel.report(Report::Element { module, player, slot: slot as u8, name, element });
        };
        let slots = self.sent.entry(player).or_default();
        for (slot, sent) in slots.iter_mut().enumerate() {
            if let Some(gone) = sent.take_if(|sent| !wanted.contains_key(&sent.name)) {
                report(core, slot, &gone.name, None);
            }
        }
        for (name, element) in wanted {
            let own =
                slots.iter().position(|slot| slot.as_ref().is_some_and(|it| it.name == *name));
            let slot =
                own.or_else(|| slots.iter().position(Option::is_none)).unwrap_or(slots.len());
            slots.resize_with(slots.len().max(slot + 1), || None);
            let before = slots[slot].as_ref();
            if before.and_then(|it| it.source.as_ref()).is_some_and(|it| Arc::ptr_eq(it, element)) {
                continue;
            }
            let view = element.render(core, player);
            if before.is_none_or(|it| it.view != view) {
                report(core, slot, name, Some(view.clone()));
            }
            slots[slot] = Some(Sent { name: name.clone(), source: Some(element.clone()), view });
            self.credit -= core.kernel.take_work() as i64;
            if self.credit <= 0 {
                return false;
            }
        }
        true
    }
}
