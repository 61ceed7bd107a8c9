//! Personas: what mods file a player's data under.

mod commands;
mod guests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use roost_world::{Refusal, SessionId};
use uuid::Uuid;

use self::guests::DepartedGuests;
use super::call::{Call, Delivery, Recipient};
use super::capability::{PlayerCommand, Shown};
use super::{Capability, Core, Guest};
use crate::Input;
use crate::bindings::wit::{self, Cause, Error, personas, server_api};
use crate::input::ConsoleLine;
use crate::kernel::{Lane, Limiter, Participant};
use crate::store::Saved;

#[derive(Default)]
pub(crate) struct Personas {
    /// Accounts whose personas have changed since they were last saved.
    unsaved: BTreeSet<Uuid>,
    swaps: BTreeMap<SessionId, Limiter>,
    departed_guests: DepartedGuests,
}

impl Capability for Personas {
    fn console_lines(&self) -> &'static [ConsoleLine] {
        &[ConsoleLine {
            form: "persona BOT",
            parse: |words| Ok(Input::Persona { name: words.word("BOT")? }),
        }]
    }

    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[("persona", "persona [new NAME | switch NAME]")]
    }

    fn start(&mut self, core: &mut Core, saved: &Saved) {
        core.world.load_rosters(saved.rosters.clone());
    }

    /// Storage is keyed by persona, so a new persona goes to the disk no later than its data.
    fn save(&mut self, core: &Core, into: &mut Saved, whole: bool) {
        if whole {
            self.unsaved.extend(core.players.values().filter_map(|player| player.who.account));
        }
        if !self.unsaved.is_empty() {
            into.rosters = core.world.rosters(std::mem::take(&mut self.unsaved));
        }
    }

    fn apply(&mut self, core: &mut Core, input: &Input) -> Option<Result<(), String>> {
        let Input::Persona { name } = input else { return None };
        Some(core.session_named(name).and_then(|bot| {
            let profile = give(core, bot).map_err(|why| why.to_string())?;
            core.kernel.answer(format!("{name} wears the persona {profile}"));
            Ok(())
        }))
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        matches!(word, "persona" | "personas").then(|| self.command(core, by, rest))
    }

    fn end_tick(&mut self, core: &mut Core) {
        self.departed_guests.forget_some(core);
    }

    fn player_joined(&mut self, _: &mut Core, who: &Arc<Participant>) {
        self.unsaved.extend(who.account);
    }

    fn player_leaving(&mut self, core: &mut Core, who: &Arc<Participant>) {
        self.unsaved.extend(who.account);
        self.swaps.remove(&who.session);
        self.departed_guests.note_if_guest(core, who);
    }
}

fn give(core: &mut Core, bot: SessionId) -> Result<Uuid, Refusal> {
    let before = core.world.player(bot).and_then(|player| player.profile);
    let profile = core.world.give_persona(bot)?;
    if before != Some(profile) {
        announce_swap(core, bot);
    }
    Ok(profile)
}

fn announce_swap(core: &mut Core, session: SessionId) {
    if let Some(who) = core.participant(session) {
        core.announce(&who, Cause::Player(session.0), |_, _| true, Swapped);
    }
}

#[derive(Clone)]
struct Swapped;

impl Call for Swapped {
    fn handler(&self) -> &'static str {
        "on-profile-swapped"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        to.call(|api: &server_api::Guest, store, ctx| api.call_on_profile_swapped(store, ctx))
    }

    fn lane(&self) -> Lane {
        Lane::Arrivals
    }
}

impl personas::Host for Guest {
    fn profile_of(&mut self, player: u64) -> Option<wit::Uuid> {
        self.answer(|import| import.world().player(SessionId(player))?.profile.map(Into::into))
    }

    fn is_guest(&mut self, player: u64) -> bool {
        self.answer(|import| {
            let departed = &import.game.capabilities.personas.departed_guests;
            departed.is_or_was_guest(&import.game.core, SessionId(player))
        })
    }

    fn give(&mut self, bot: u64) -> Result<wit::Uuid, Error> {
        self.change("personas.give", 0, |import| Ok(give(import.core(), SessionId(bot))?.into()))
    }
}
