//! Field cards.

use std::sync::Arc;

use super::World;
use crate::{
    Caller, CardId, EntityId, FieldAction, FieldError, FieldEvent, FieldState, FieldTarget, Offset,
    Refusal, Scanned, Who,
};

impl World {
    /// Puts a card on an entity that the caller may write and that has none.
    pub fn mount_card(&mut self, caller: Caller, computer: EntityId) -> Result<CardId, Refusal> {
        self.cards_mut().mount(caller, computer)
    }

    /// Has a card on a player's body work for as long as its owner's present standing lasts. Call it
    /// before each use: a card knows only the standing that it was mounted with, or last lent.
    pub fn lend_standing(&mut self, id: CardId, caller: Caller) {
        self.cards.lend_standing(&self.entities, id, caller);
    }

    /// The card on a computer, and whose it is.
    pub fn card_on(&self, computer: EntityId) -> Option<(CardId, Who)> {
        self.cards.on(computer.slot)
    }

    /// Removes a card, which silently lets go.
    pub fn drop_card(&mut self, id: CardId) {
        self.cards_mut().unmount(id);
    }

    /// Creatures, players and items in range, but not its own robot: nearest first, ties by age.
    pub fn field_scan(&self, id: CardId, range: Option<f32>) -> Result<Vec<Scanned>, FieldError> {
        self.cards.scan(&self.cx, &self.entities, &self.physics, &self.players, id, range)
    }

    /// Takes hold of something, and answers its name.
    pub fn field_capture(
        &mut self,
        id: CardId,
        target: FieldTarget,
    ) -> Result<Arc<str>, FieldError> {
        self.cards_mut().capture(id, target)
    }

    /// Starts to carry the load by an offset, stopping any move under way.
    pub fn field_move(&mut self, id: CardId, by: Offset) -> Result<(), FieldError> {
        self.cards_mut().start_move(id, by)
    }

    /// The load falls from rest.
    pub fn field_release(&mut self, id: CardId) {
        self.cards_mut().release(id);
    }

    pub fn field_get(&self, id: CardId) -> FieldState {
        self.cards.state(&self.cx, &self.entities, &self.players, id)
    }

    /// What a card holds.
    pub fn field_load(&self, id: CardId) -> Option<EntityId> {
        self.cards.load_of(id).map(Into::into)
    }

    /// The oldest event not yet pulled.
    pub fn field_pull(&mut self, id: CardId) -> Option<FieldEvent> {
        self.cards.pull(id)
    }

    pub fn field_set_power(&mut self, id: CardId, on: bool) {
        self.cards_mut().set_power(id, on);
    }

    /// Answers with the name after a capture.
    pub fn field_set(
        &mut self,
        id: CardId,
        action: FieldAction,
    ) -> Result<Option<Arc<str>>, FieldError> {
        match action {
            FieldAction::Capture(target) => return self.field_capture(id, target).map(Some),
            FieldAction::Move(by) => self.field_move(id, by)?,
            FieldAction::Release => self.field_release(id),
        }
        Ok(None)
    }

    /// Does what a line of text says. Answers with the name after a capture.
    pub fn field_write(&mut self, id: CardId, line: &str) -> Result<Option<Arc<str>>, FieldError> {
        self.cx.work.add(300 + 2 * line.len());
        self.field_set(id, line.parse()?)
    }
}
