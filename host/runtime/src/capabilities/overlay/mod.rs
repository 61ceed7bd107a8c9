//! `ui`: a client half's one line on its player's screen.
//!
//! Setting it cannot be refused. Past the mod's budget for that player, the newest text waits.

use std::collections::BTreeMap;

use super::{Capability, Core, Ending, Guest};
use crate::Report;
use crate::bindings::wit::ui;
use crate::kernel::{HalfId, price};

#[derive(Default)]
pub(crate) struct Overlays {
    shown: BTreeMap<HalfId, String>,
    waiting: BTreeMap<HalfId, String>,
}

impl Overlays {
    fn set(&mut self, core: &mut Core, half: HalfId, text: String) {
        self.waiting.remove(&half);
        let (module, player) =
            (core.kernel.halves[half].module, core.kernel.halves[half].session());
        let is_shown = self.shown.get(&half).map_or("", String::as_str) == text;
        let Some(player) = player.filter(|_| !is_shown) else { return };
        match core.send_to_player(module, player, &text) {
            Ok(()) => {
                self.shown.insert(half, text.clone());
                report(core, half, text);
            }
            Err(_) => _ = self.waiting.insert(half, text),
        }
    }
}

/// Does nothing if the player has left.
fn report(core: &mut Core, half: HalfId, text: String) {
    let half = &core.kernel.halves[half];
    if let Some(who) = half.session().and_then(|player| core.participant(player)) {
        let module = core.kernel.mod_name(half.module).clone();
        core.kernel.report(Report::Overlay { module, player: who.name.clone(), text });
    }
}

impl Capability for Overlays {
    fn step(&mut self, core: &mut Core) {
        for (half, text) in std::mem::take(&mut self.waiting) {
            self.set(core, half, text);
        }
    }

    fn half_ended(&mut self, core: &mut Core, half: HalfId, _: Ending) {
        self.waiting.remove(&half);
        if self.shown.remove(&half).is_some_and(|text| !text.is_empty()) {
            report(core, half, String::new());
        }
    }
}

impl ui::Host for Guest {
    fn set_overlay_text(&mut self, text: String) {
        self.answer(|import| {
            import.charge(price::bytes(text.len()));
            let text = text.chars().take(import.limits().overlay_chars).collect();
            import.game.capabilities.overlay.set(&mut import.game.core, import.half, text);
        });
    }
}
