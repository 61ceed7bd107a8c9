//! The line with which a player lists, adds and changes personas.

use roost_world::{LineError, RefusalKind, SessionId};

use super::{Personas, announce_swap};
use crate::capabilities::Core;
use crate::capabilities::capability::Shown;
use crate::capabilities::core::{refusal, split};
use crate::kernel::Rate;
use crate::messages::Message;

impl Personas {
    pub(super) fn command(&mut self, core: &mut Core, by: SessionId, arguments: &str) -> Shown {
        let (word, name) = split(arguments);
        let has_any = core.world.personas(by).is_ok_and(|personas| !personas.is_empty());
        let result = match (&*word, name) {
            _ if !has_any => return vec![Message::new("personas-none")],
            ("" | "list", "") => return vec![list(core, by)],
            (_, "") => return core.usage("persona"),
            ("new" | "create", _) => core.world.create_persona(by, name).map(|_| "persona-added"),
            ("switch", _) => {
                if let Err(why) = self.pace_swap(core, by) {
                    return refusal("persona switch", &why);
                }
                let swapped = core.world.switch_persona(by, name);
                if matches!(swapped, Ok(true)) {
                    announce_swap(core, by);
                }
                swapped.map(|_| "persona-worn")
            }
            _ => return core.usage("persona"),
        };
        self.unsaved.extend(core.players[&by].who.account);
        core.index_personas_of(by);
        let id = match result {
            Ok(id) => id,
            Err(why) => match why.kind() {
                RefusalKind::Unresolved => "persona-unknown",
                RefusalKind::Impossible => "persona-exists",
                RefusalKind::Quota => "personas-full",
                _ => return refusal("persona", &why.into()),
            },
        };
        let cap = core.world.limits().personas_per_account;
        vec![Message::new(id).with("name", name).with("cap", cap)]
    }

    /// Every mod hears of a swap, so swaps are paced as pure verbs are.
    fn pace_swap(&mut self, core: &Core, by: SessionId) -> Result<(), LineError> {
        let cap = core.world.limits().pure_verbs_per_second;
        let rate = Rate { per_second: cap.into(), burst: cap.into() };
        let taken = self.swaps.entry(by).or_default().take(core.kernel.moment(), rate, 1);
        taken.map_err(|_| LineError::TooFast(cap))
    }
}

fn list(core: &Core, of: SessionId) -> Message {
    let personas = core.world.personas(of).unwrap_or_default();
    let profile = core.world.player(of).and_then(|player| player.profile);
    let worn = personas.iter().find(|persona| Some(persona.id) == profile);
    let names: Vec<_> = personas.iter().map(|persona| &*persona.name).collect();
    Message::new("personas")
        .with("names", names.join(", "))
        .with("worn", worn.map_or("", |worn| &worn.name))
}
