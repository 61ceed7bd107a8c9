//! Listing, adding and changing personas.

use roost_world::{LineError, Refusal, RefusalKind, SessionId};
use uuid::Uuid;

use super::typed::{Shown, refusal, split, usage};
use crate::messages::Message;
use crate::sandbox::bindings::wit::Cause;
use crate::state::{Call, Game};

impl Game {
    pub(super) fn persona_command(&mut self, session: SessionId, arguments: &str) -> Shown {
        let (word, name) = split(arguments);
        let has_any = self.world.personas(session).is_ok_and(|personas| !personas.is_empty());
        let result = match (&*word, name) {
            _ if !has_any => return vec![Message::new("personas-none")],
            ("" | "list", "") => return vec![self.list_personas(session)],
            (_, "") => return usage("persona"),
            ("new" | "create", _) => {
                self.world.create_persona(session, name).map(|_| "persona-added")
            }
            ("switch", _) => match self.pace_swap(session) {
                Ok(()) => self.switch_persona(session, name).map(|()| "persona-worn"),
                Err(why) => return refusal("persona switch", &why),
            },
            _ => return usage("persona"),
        };
        self.accounts_changed.extend(self.players[&session].who.account);
        let id = match result {
            Ok(id) => id,
            Err(why) => match why.kind() {
                RefusalKind::Unresolved => "persona-unknown",
                RefusalKind::Impossible => "persona-exists",
                RefusalKind::Quota => "personas-full",
                _ => return refusal("persona", &why.into()),
            },
        };
        vec![
            Message::new(id)
                .with("name", name)
                .with("cap", self.world.limits().personas_per_account),
        ]
    }

    fn list_personas(&self, session: SessionId) -> Message {
        let personas = self.world.personas(session).unwrap_or_default();
        let profile = self.world.player(session).and_then(|player| player.profile);
        let worn = personas.iter().find(|persona| Some(persona.id) == profile);
        let names: Vec<_> = personas.iter().map(|persona| &*persona.name).collect();
        Message::new("personas")
            .with("names", names.join(", "))
            .with("worn", worn.map_or("", |worn| &worn.name))
    }

    /// Every mod hears of a swap, so swaps are paced as pure verbs are.
    fn pace_swap(&mut self, session: SessionId) -> Result<(), LineError> {
        let (cap, second) = (self.world.limits().pure_verbs_per_second, self.ticks_in(1));
        let swaps = &mut self.players.get_mut(&session).expect("they are present").swaps;
        swaps.retain(|&then| self.now < then + second);
        if swaps.len() >= cap as usize {
            return Err(LineError::TooFast(cap));
        }
        swaps.push(self.now);
        Ok(())
    }

    fn switch_persona(&mut self, session: SessionId, name: &str) -> Result<(), Refusal> {
        if self.world.switch_persona(session, name)? {
            self.announce_swap(session);
        }
        Ok(())
    }

    pub(crate) fn give_persona(&mut self, bot: SessionId) -> Result<Uuid, Refusal> {
        let before = self.world.player(bot).and_then(|player| player.profile);
        let profile = self.world.give_persona(bot)?;
        if before != Some(profile) {
            self.announce_swap(bot);
        }
        Ok(profile)
    }

    fn announce_swap(&mut self, session: SessionId) {
        if let Some(who) = self.participant(session) {
            self.announce(&who, Cause::Player(session.0), |_, _| true, || Call::ProfileSwapped);
        }
    }
}
