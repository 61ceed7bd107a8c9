//! Elements on players' screens.
//!
//! An import only notes what should be shown. The end of each tick sends what differs from what each
//! player has, for as long as that mod's share of a budget lasts.

mod board;
mod imports;

use std::collections::BTreeMap;
use std::sync::Arc;

use roost_world::{ModId, SessionId};

use self::board::Board;
use super::capability::Shown;
use super::{Capability, Core, Ending};
use crate::kernel::{HalfId, Participant};

/// Nanoseconds of rendering and reporting in one tick, as they are priced.
const WORK_PER_TICK: i64 = 2_000_000;

#[derive(Default)]
pub(crate) struct Hud {
    boards: BTreeMap<ModId, Board>,
}

impl Capability for Hud {
    /// The line is another capability's. By the end of the tick, it has taken effect.
    fn typed(&mut self, _: &mut Core, by: SessionId, word: &str, _: &str) -> Option<Shown> {
        if word == "language" {
            self.boards.values_mut().for_each(|board| board.render_again(by));
        }
        None
    }

    fn end_tick(&mut self, core: &mut Core) {
        self.boards.values_mut().for_each(|board| board.end_notices(core));
        let busy = self.boards.values().filter(|board| board.has_changes()).count();
        for (&module, board) in &mut self.boards {
            board.send_changes(core, module, WORK_PER_TICK / busy.max(1) as i64);
        }
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, why: Ending) {
        if let Some(module) = core.kernel.served_mod(half).filter(|_| why != Ending::Replaced) {
            self.boards.entry(module).and_modify(Board::clear);
        }
    }

    fn mod_updated(&mut self, core: &mut Core, module: ModId) {
        if let Some(board) = self.boards.get_mut(&module) {
            core.players.keys().for_each(|&player| board.render_again(player));
        }
    }

    fn player_joined(&mut self, _: &mut Core, who: &Arc<Participant>) {
        self.boards.values_mut().for_each(|board| board.render_again(who.session));
    }

    fn player_leaving(&mut self, _: &mut Core, who: &Arc<Participant>) {
        self.boards.values_mut().for_each(|board| board.forget(who.session));
    }
}
