//! Menus and forms that mods open for players.
//!
//! Each mod has one open for a player at most, and the player sees the first of theirs. One that they
//! asked for goes to the front. Any other waits, so that no mod can slip its menu under an answer.
//!
//! Invariant: each menu is answered or dismissed once, unless its half ends first.

mod answers;
mod imports;
mod lines;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use roost_world::{EntityId, SessionId};

use super::call::{Call, Delivery, Recipient, lent_player};
use super::capability::Shown;
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Ending};
use crate::bindings::wit::Cause;
use crate::bindings::wit::menu_events::{self, Answer, Dismissal};
use crate::kernel::{HalfId, Participant, price};
use crate::messages::Message;
use crate::{Report, views};

/// How far a player may be from the entity that a menu is tied to.
const REACH_METRES: f32 = 8.0;

#[derive(Default)]
pub(crate) struct Menus {
    issued: u64,
    players: BTreeMap<SessionId, Desk>,
    /// Those whose first menu may not be the one that they see.
    changed: BTreeSet<SessionId>,
    /// Those who may have a menu that is tied to an entity.
    tied: BTreeSet<SessionId>,
}

/// One player's menus.
#[derive(Default)]
struct Desk {
    open: VecDeque<Open>,
    shown: Option<u64>,
    /// When they last closed a menu of each half's.
    closed_at: BTreeMap<HalfId, u64>,
}

struct Open {
    by: HalfId,
    near: Option<EntityId>,
    /// A form's fields hold what has been filled in.
    view: views::Menu,
    /// The places of the fields whose last `fill` was refused.
    unfilled: BTreeSet<usize>,
}

impl Open {
    fn is_out_of_reach(&self, core: &Core, player: SessionId) -> bool {
        let distance = |near| core.world.distance_between(core.world.body_of(player).ok()?, near);
        self.near.is_some_and(|near| distance(near).is_none_or(|it| it > REACH_METRES))
    }
}

impl Capability for Menus {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, menu_events, "roost:ext/menu-events@0.1.0");
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        matches!(word, "choose" | "fill" | "submit" | "close")
            .then(|| self.obey(core, by, word, rest))?
    }

    fn step(&mut self, core: &mut Core) {
        for player in std::mem::take(&mut self.tied) {
            self.dismiss(core, player, Dismissal::WalkedAway, |core, open| {
                open.is_out_of_reach(core, player)
            });
            let is_tied = self
                .players
                .get(&player)
                .is_some_and(|it| it.open.iter().any(|it| it.near.is_some()));
            self.tied.extend(is_tied.then_some(player));
        }
    }

    fn end_tick(&mut self, core: &mut Core) {
        for player in std::mem::take(&mut self.changed) {
            let Some((desk, who)) = self.players.get_mut(&player).zip(core.participant(player))
            else {
                continue;
            };
            let first = desk.open.front().map(|open| &open.view);
            if std::mem::replace(&mut desk.shown, first.map(|it| it.id)) != desk.shown {
                core.kernel.report(Report::Menu {
                    player: who.name.clone(),
                    menu: first.cloned().map(Box::new),
                });
                lines::tell(
                    core,
                    player,
                    &first.map_or_else(|| vec![Message::new("menu-closed")], lines::describe),
                );
            }
        }
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, _: Ending) {
        if core.kernel.halves[half].player.is_some() {
            return;
        }
        for (&player, desk) in &mut self.players {
            desk.closed_at.remove(&half);
            if let Some(place) = desk.open.iter().position(|open| open.by == half) {
                desk.open.remove(place);
                self.changed.insert(player);
            }
        }
    }

    fn player_leaving(&mut self, core: &mut Core, who: &Arc<Participant>) {
        self.dismiss(core, who.session, Dismissal::Left, |_, _| true);
        self.players.remove(&who.session);
    }
}

impl Menus {
    fn dismiss(
        &mut self,
        core: &mut Core,
        player: SessionId,
        why: Dismissal,
        picks: impl Fn(&Core, &Open) -> bool,
    ) {
        while let Some(place) = self
            .players
            .get(&player)
            .and_then(|it| it.open.iter().position(|open| picks(core, open)))
        {
            self.finish(core, player, place, Answer::Dismissed(why));
        }
    }

    fn finish(&mut self, core: &mut Core, player: SessionId, place: usize, answer: Answer) {
        let Some(open) = self.players.get_mut(&player).and_then(|it| it.open.remove(place)) else {
            return;
        };
        self.changed.insert(player);
        let stamp = core.stamp(Some(Cause::Player(player.0)));
        core.post(
            open.by,
            stamp,
            core.participant(player),
            Answered { menu: open.view.id, answer },
        );
    }
}

struct Answered {
    menu: u64,
    answer: Answer,
}

impl Call for Answered {
    fn handler(&self) -> &'static str {
        "on-answer"
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        let (menu, answer) = (self.menu, self.answer.clone());
        to.call(move |api: &menu_events::Guest, store, ctx| {
            api.call_on_answer(store, ctx, lent_player(), menu, answer)
        })
    }

    fn price(&self) -> u64 {
        let entries = if let Answer::Submitted(entries) = &self.answer { entries.len() } else { 0 };
        price::each(1 + entries, price::TEXT)
    }

    fn gives_standing(&self) -> bool {
        !matches!(self.answer, Answer::Dismissed(_))
    }

    fn outlasts_its_build(&self) -> bool {
        false
    }
}
