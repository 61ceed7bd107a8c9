//! Units and their orders, and the keys, buttons and box selections that give them.

mod calls;
mod controls;
mod imports;

use std::collections::BTreeMap;

use roost_world::{Event, ModId, SessionId};

use self::calls::OrdersEnded;
use super::capability::{PlayerCommand, Shown};
use super::exports::{ExportFinder, find_export};
use super::{Capability, Core, Ending};
use crate::bindings::wit::command_events;
use crate::content::Control;
use crate::kernel::{HalfId, Topic};

const SELECTIONS: Topic = Topic("selections", 0);

#[derive(Default)]
pub(crate) struct Command {
    /// Each mod's input actions by name.
    bindings: BTreeMap<ModId, BTreeMap<String, Binding>>,
}

#[derive(Default)]
struct Binding {
    controls: Vec<Control>,
    moves_units: bool,
}

impl Capability for Command {
    fn find_exports(&self, finder: &mut ExportFinder<'_>) {
        find_export!(finder, command_events, "roost:ext/command-events@0.1.0");
    }

    fn player_commands(&self) -> &'static [PlayerCommand] {
        &[
            ("press", "press CONTROL [at X Z]"),
            ("release", "release CONTROL"),
            ("select", "select X1 Z1 X2 Z2"),
        ]
    }

    fn typed(&mut self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Option<Shown> {
        match word {
            "press" | "release" => Some(self.press(core, by, word, rest)),
            "select" => Some(controls::select(core, by, rest)),
            _ => None,
        }
    }

    fn route(&mut self, core: &mut Core, event: &Event) -> bool {
        let Event::OrdersEnded { to, arrived, stuck } = event else { return false };
        let [arrived, stuck] = [arrived, stuck].map(|units| units.iter().map(|it| it.0).collect());
        core.notify(*to, OrdersEnded { arrived, stuck });
        true
    }

    fn half_ended(&mut self, core: &mut Core, id: HalfId, _: Ending) {
        // The new build of a reload that fails never had any.
        if let Some(module) = core.kernel.served_mod(id) {
            self.bindings.remove(&module);
        }
    }
}
