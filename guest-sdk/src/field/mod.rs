//! Field cards: a sphere of energy that holds one creature, player or item and carries it about.
//!
//! A mod may hold what it spawned or declares. Anything else needs the operator's `hold` grant.

mod values;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

pub use values::{
    Aim, Blip, FieldAction, FieldError, FieldEvent, FieldState, Load, Loss, MoveError, Offset,
};

use crate::bindings::ext::field_card as wit;
use crate::server::Listeners;
use crate::wait::{Wait, Waiters};
use crate::{Context, Entity, Key, Refusal, Result, Script, ServerMod, script};

/// A card, mounted on an entity: its computer. Clones share the card, and dropping the last one
/// lets go of the load and frees the computer. A reload drops it too, so mount it in `start`.
#[derive(Clone)]
pub struct Field(Rc<Card>);

struct Card {
    host: wit::Card,
    id: u64,
    /// The moves whose end is still to be pulled, oldest first. Each gets exactly one event.
    moves: RefCell<VecDeque<u64>>,
    /// Events that were pulled and that no script awaited.
    unclaimed: RefCell<VecDeque<FieldEvent>>,
    captured_by: Cell<Script>,
    listeners: Listeners<FieldEvent>,
}

/// The host queues as many, and the oldest of those that nobody asks for can go.
const UNCLAIMED_EVENTS: usize = 1024;

/// Some field took, or let go of, an instance of one of this mod's archetypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hold {
    /// The instance.
    pub thing: Key,
    /// Whether it is held now.
    pub held: bool,
}

thread_local! {
    static CARDS: RefCell<BTreeMap<u64, Weak<Card>>> = RefCell::default();
    static LAST_MOVE: Cell<u64> = const { Cell::new(0) };
    static MOVERS: Waiters<FieldEvent> = const { Waiters::new() };
    pub(crate) static HOLDS: Listeners<Hold> = Listeners::new("the hold handler");
}

/// Calls `handler` when any field takes or lets go of an instance of this mod's archetypes.
pub fn on_held<M: ServerMod>(handler: impl Fn(&mut M, &Context, &Hold) -> Result + 'static) {
    wit::watch_holds();
    HOLDS.with(|listeners| listeners.add(handler));
}

impl Field {
    /// Puts a card on an entity that this mod may write and that has none.
    pub fn mount(computer: &Entity) -> Result<Self, Refusal> {
        let host = wit::mount(computer.handle()?)?;
        let card = Rc::new(Card {
            id: host.id(),
            host,
            moves: RefCell::default(),
            unclaimed: RefCell::default(),
            captured_by: Cell::default(),
            listeners: Listeners::new("a field's handler"),
        });
        CARDS.with_borrow_mut(|cards| cards.insert(card.id, Rc::downgrade(&card)));
        Ok(Self(card))
    }

    /// Creatures, players and items within `range` (16 m by default and at most), nearest first.
    pub fn scan(&self, range: impl Into<Option<f32>>) -> Result<Vec<Blip>, FieldError> {
        let blips = self.0.host.scan(range.into())?.into_iter().map(|found| Blip {
            id: found.id.into(),
            name: found.name,
            at: Offset::from_wit(found.at),
            distance: found.distance,
        });
        Ok(blips.collect())
    }

    /// Takes hold of something, and answers with its name. If a script captures and then fails or
    /// is cancelled, the field lets go.
    pub fn capture(&self, aim: impl Into<Aim>) -> Result<String, FieldError> {
        let name = self.0.host.capture(aim.into().to_wit())?;
        self.note_capture();
        Ok(name)
    }

    /// Carries the load by `offset` at 10 m/s, and waits until it is there.
    pub async fn move_by(&self, offset: Offset) -> Result<(), MoveError> {
        let (id, ()) = self.0.begin_move(|host| host.move_(offset.to_wit()))?;
        match Wait::new(&MOVERS, id).await {
            FieldEvent::Arrived => Ok(()),
            FieldEvent::Blocked(why) => Err(MoveError::Blocked(why)),
            FieldEvent::Stopped => Err(MoveError::Stopped),
            FieldEvent::Lost(loss) => Err(MoveError::Lost(loss)),
        }
    }

    /// Starts to carry the load by `offset`. One [`FieldEvent`] later tells how the move ended.
    pub fn start_move(&self, offset: Offset) -> Result<(), FieldError> {
        self.0.begin_move(|host| host.move_(offset.to_wit())).map(drop)
    }

    /// Lets go. The load falls from rest.
    pub fn release(&self) {
        self.0.host.release();
    }

    /// What the field is doing.
    pub fn get(&self) -> FieldState {
        FieldState::new(self.0.host.get())
    }

    /// Runs a command given as a value. A capture answers with the name of the load.
    pub fn set(&self, action: FieldAction) -> Result<Option<String>, FieldError> {
        match action {
            FieldAction::Capture(aim) => return self.capture(aim).map(Some),
            FieldAction::Move(offset) => self.start_move(offset)?,
            FieldAction::Release => self.release(),
        }
        Ok(None)
    }

    /// Switches the card on or off. Switching off loses the load.
    pub fn set_power(&self, on: bool) {
        self.0.host.set_power(on);
    }

    /// The state as a line of text, such as `holding player 2.0 0.0 3.0`.
    pub fn read(&self) -> String {
        self.0.host.read()
    }

    /// Runs `capture self`, `capture ID`, `capture F [R [U]]`, `move F [R [U]]` or `release`.
    pub fn write(&self, line: &str) -> Result<Option<String>, FieldError> {
        if line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("move")) {
            return Ok(self.0.begin_move(|host| host.write(line))?.1);
        }
        Ok(self.0.host.write(line)?.inspect(|_| self.note_capture()))
    }

    /// The names of the card's methods.
    pub fn methods(&self) -> Vec<String> {
        self.0.host.methods()
    }

    /// Calls `handler` with each of this card's events that no script awaits.
    pub fn on_event<M: ServerMod>(
        &self,
        handler: impl Fn(&mut M, &Context, &FieldEvent) -> Result + 'static,
    ) {
        self.0.listeners.add(handler);
    }

    /// The oldest event that neither a script nor a handler has had.
    pub fn pull(&self) -> Option<FieldEvent> {
        self.0.collect_events();
        self.0.unclaimed.borrow_mut().pop_front()
    }

    fn note_capture(&self) {
        let (captor, card) = (script::current(), Rc::downgrade(&self.0));
        self.0.captured_by.set(captor);
        script::on_abort(self.0.id, move || {
            if let Some(card) = card.upgrade().filter(|card| card.captured_by.get() == captor) {
                card.host.release();
            }
        });
    }
}

impl Card {
    fn begin_move<T>(
        &self,
        start: impl FnOnce(&wit::Card) -> Result<T, wit::FieldError>,
    ) -> Result<(u64, T), FieldError> {
        // Otherwise the loss of an earlier load at rest would pass for the end of this move.
        self.collect_events();
        let answer = start(&self.host)?;
        LAST_MOVE.set(LAST_MOVE.get() + 1);
        self.moves.borrow_mut().push_back(LAST_MOVE.get());
        Ok((LAST_MOVE.get(), answer))
    }

    fn collect_events(&self) {
        while let Some(event) = self.host.pull().map(FieldEvent::new) {
            let ended = self.moves.borrow_mut().pop_front();
            if ended.is_some_and(|id| MOVERS.with(|movers| movers.resolve(id, &event))) {
                continue;
            }
            let mut unclaimed = self.unclaimed.borrow_mut();
            if unclaimed.len() == UNCLAIMED_EVENTS {
                unclaimed.pop_front();
            }
            unclaimed.push_back(event);
        }
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        CARDS.with_borrow_mut(|cards| cards.remove(&self.id));
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Field").field(&self.0.id).finish()
    }
}

pub(crate) fn deliver(context: &Context, card: u64) {
    let Some(card) = CARDS.with_borrow(|cards| cards.get(&card)?.upgrade()) else { return };
    card.collect_events();
    if !card.listeners.is_empty() {
        for event in card.unclaimed.take() {
            card.listeners.notify(context, &event);
        }
    }
}
