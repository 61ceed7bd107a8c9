//! How much each mod may send to each player, so that none can flood a connection.
//!
//! Speech reaches players whom its mod cannot name in advance, so it counts against all of them.

use std::collections::BTreeMap;

use roost_world::{ModId, SessionId};

use super::Core;
use super::refused::{Code, Refused};
use crate::kernel::{Limiter, Rate, line_bytes};

#[derive(Default)]
pub(super) struct Traffic {
    to_players: BTreeMap<(SessionId, ModId), ToPlayer>,
    speech: BTreeMap<ModId, Speech>,
}

struct ToPlayer {
    bytes: Limiter,
    /// How much of its mod's speech `bytes` has counted.
    spoken: u64,
}

#[derive(Default)]
struct Speech {
    bytes: Limiter,
    spoken: u64,
}

impl Core {
    fn player_rate(&self) -> Rate {
        let limits = self.kernel.limits();
        Rate { per_second: limits.player_bytes_per_second, burst: limits.player_burst_bytes }
    }

    /// Counts a line of text that a mod shows one player, if there is room for it.
    pub(super) fn send_to_player(
        &mut self,
        from: ModId,
        to: SessionId,
        text: &str,
    ) -> Result<(), Refused> {
        let (now, rate) = (self.kernel.moment(), self.player_rate());
        let speech = self.traffic.speech.entry(from).or_default();
        let new = || ToPlayer { bytes: speech.bytes, spoken: speech.spoken };
        let player = self.traffic.to_players.entry((to, from)).or_insert_with(new);
        let spoken_since = speech.spoken - std::mem::replace(&mut player.spoken, speech.spoken);
        player.bytes.overdraw(now, rate, spoken_since);
        player.bytes.take(now, rate, line_bytes(text)).map_err(|_| too_much("one player", rate))
    }

    /// Counts a line that a mod says in public, which players hear and the log keeps.
    pub(super) fn send_to_all(&mut self, from: ModId, text: &str) -> Result<(), Refused> {
        // The world refuses a longer one, and says why.
        let text = &text[..text.floor_char_boundary(self.kernel.limits().line_bytes)];
        self.show_to_all(from, text)?;
        self.send_to_log(from, text)
    }

    /// Counts a text that a mod shows every player.
    pub(super) fn show_to_all(&mut self, from: ModId, text: &str) -> Result<(), Refused> {
        let (now, rate) = (self.kernel.moment(), self.player_rate());
        let speech = self.traffic.speech.entry(from).or_default();
        speech.bytes.take(now, rate, line_bytes(text)).map_err(|_| too_much("players", rate))?;
        speech.spoken += line_bytes(text);
        Ok(())
    }

    pub(super) fn send_to_log(&mut self, from: ModId, text: &str) -> Result<(), Refused> {
        match self.kernel.take_log_bytes(from, text) {
            true => Ok(()),
            false => Err(Code::Overloaded.because(
                "this mod has used up its share of the log, which keeps speech; say and log less",
            )),
        }
    }

    pub(super) fn forget_traffic_to(&mut self, player: SessionId) {
        for module in self.kernel.mod_ids() {
            self.traffic.to_players.remove(&(player, module));
        }
    }
}

fn too_much(whom: &str, rate: Rate) -> Refused {
    Code::Overloaded.because(format!(
        "a mod may send {whom} {} bytes a second; send less, or raise `player_bytes_per_second` \
         under [limits]",
        rate.per_second
    ))
}
