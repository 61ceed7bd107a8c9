//! What mods stored for a guest goes when the guest does. No one can wear that persona again, so
//! its entries would only fill the mod's quota.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use roost_world::{ModId, SessionId};
use uuid::Uuid;

use crate::capabilities::Core;
use crate::kernel::{Address, Participant, Scope};

/// The most entries that one tick deletes.
const BATCH: usize = 256;

#[derive(Default)]
pub(super) struct DepartedGuests(BTreeMap<SessionId, DepartedGuest>);

struct DepartedGuest {
    /// Alive while some mod has yet to handle an event about them.
    who: Weak<Participant>,
    personas: Vec<Uuid>,
}

impl DepartedGuests {
    pub(super) fn is_or_was_guest(&self, core: &Core, session: SessionId) -> bool {
        let present = core.players.get(&session);
        present.is_some_and(|player| player.who.account.is_none() && !player.is_bot)
            || self.0.contains_key(&session)
    }

    pub(super) fn note_if_guest(&mut self, core: &Core, who: &Arc<Participant>) {
        if self.is_or_was_guest(core, who.session) {
            let personas = core.world.personas(who.session).unwrap_or_default();
            let personas = personas.iter().map(|persona| persona.id).collect();
            self.0.insert(who.session, DepartedGuest { who: Arc::downgrade(who), personas });
        }
    }

    pub(super) fn forget_some(&mut self, core: &mut Core) {
        let mut room = BATCH;
        self.0.retain(|_, guest| {
            if guest.who.strong_count() > 0 {
                return true;
            }
            for module in core.kernel.mod_ids() {
                for &persona in &guest.personas {
                    room -= delete_some(core, module, persona, room);
                }
            }
            room == 0
        });
    }
}

/// Deletes up to `most` of a persona's entries, outside any transaction, and says how many.
fn delete_some(core: &mut Core, module: ModId, persona: Uuid, most: usize) -> usize {
    let scope = Scope::Profile(persona);
    let keys = core.kernel.committed(module).storage.keys(scope, "", None).take(most);
    let addresses: Vec<Address> = keys.map(|key| (scope, key.into())).collect();
    for address in &addresses {
        core.kernel.amend(module, |data| data.storage.delete(address));
    }
    addresses.len()
}
