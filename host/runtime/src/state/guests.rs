//! What mods stored for a guest goes when the guest does. No one can wear that persona again, so
//! its entries would only fill the mod's quota.

use std::sync::{Arc, Weak};

use roost_world::SessionId;
use uuid::Uuid;

use super::{Game, Participant};

/// The most entries that one tick deletes.
const BATCH: usize = 256;

pub(super) struct DepartedGuest {
    /// Alive while some mod has yet to handle an event about them.
    who: Weak<Participant>,
    personas: Vec<Uuid>,
}

impl Game {
    pub(crate) fn is_guest(&self, session: SessionId) -> bool {
        let present = self.players.get(&session);
        present.is_some_and(|player| player.who.account.is_none() && !player.is_bot)
            || self.departed_guests.contains_key(&session)
    }

    /// Call this while the one who leaves is still in the world.
    pub(crate) fn note_if_guest_leaves(&mut self, session: SessionId) {
        if self.is_guest(session) {
            let personas = self.world.personas(session).unwrap_or_default();
            self.departed_guests.insert(
                session,
                DepartedGuest {
                    who: Arc::downgrade(&self.players[&session].who),
                    personas: personas.iter().map(|persona| persona.id).collect(),
                },
            );
        }
    }

    pub(crate) fn forget_departed_guests(&mut self) {
        let mut room = BATCH;
        self.departed_guests.retain(|_, guest| {
            if guest.who.strong_count() > 0 {
                return true;
            }
            for state in &mut self.mods {
                for &persona in &guest.personas {
                    room -= state.storage.delete_some_of(persona, room);
                }
            }
            room == 0
        });
        self.storage_changed |= room < BATCH;
    }
}
