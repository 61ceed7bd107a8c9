//! Keys, buttons and box selections. They skip the action queue and go straight to the mods that
//! bound them.

use roost_world::{SessionId, WORLD_EXTENT};

use super::calls::{InputHook, Press, ProvideTargets, Select};
use super::{Command, SELECTIONS};
use crate::bindings::wit::client_api::InputEdge;
use crate::bindings::wit::command::Point;
use crate::capabilities::capability::Shown;
use crate::capabilities::{Core, quoted};
use crate::content::Control;
use crate::messages::Message;

fn point(x: &str, z: &str) -> Option<Point> {
    let coordinate =
        |text: &str| text.parse().ok().filter(|number: &f32| number.abs() <= WORLD_EXTENT);
    Some(Point { x: coordinate(x)?, z: coordinate(z)? })
}

/// Reads a control that a mod or a player names while the session runs.
pub(super) fn parse_control(text: &str) -> Result<Control, String> {
    let known = Some(text).filter(|text| text.len() < 32).and_then(|text| text.parse().ok());
    known.ok_or_else(|| {
        format!(
            "{} is not a control; use one such as key:f, mouse:right or pad:south",
            quoted(text)
        )
    })
}

impl Command {
    /// `word` is `press` or `release`.
    pub(super) fn press(&self, core: &mut Core, by: SessionId, word: &str, rest: &str) -> Shown {
        let rest = rest.to_lowercase();
        let (control, cursor) = match rest.split_whitespace().collect::<Vec<_>>()[..] {
            [control] => (control, None),
            [control, "at", x, z] if point(x, z).is_some() => (control, point(x, z)),
            _ => return core.usage(word),
        };
        let Ok(control) = parse_control(control) else {
            return vec![Message::new("bad-control").with("control", quoted(control))];
        };
        if word == "release" {
            fire_hooks(core, by, control, InputEdge::Released);
        } else {
            fire_hooks(core, by, control, InputEdge::Pressed);
            self.fire_bindings(core, by, control, cursor);
        }
        Vec::new()
    }

    fn fire_bindings(
        &self,
        core: &mut Core,
        by: SessionId,
        control: Control,
        cursor: Option<Point>,
    ) {
        for (&module, bindings) in &self.bindings {
            for (action, binding) in
                bindings.iter().filter(|(_, it)| it.controls.contains(&control))
            {
                core.tell_server(
                    module,
                    core.participant(by),
                    Press { action: action.clone(), cursor },
                );
                let moves_units = binding.moves_units && core.world.command_enabled(module);
                if let Some(destination) = cursor.filter(|_| moves_units) {
                    core.tell_server(module, core.participant(by), ProvideTargets { destination });
                }
            }
        }
    }
}

fn fire_hooks(core: &mut Core, by: SessionId, control: Control, edge: InputEdge) {
    let (stamp, kernel) = (core.stamp(None), &core.kernel);
    let halves = kernel.clients_of(by).filter(|&half| kernel.halves[half].life().takes_events());
    for half in halves.collect::<Vec<_>>() {
        let content = core.kernel.content(core.kernel.halves[half].module).clone();
        let hooks = content.client.iter().flat_map(|client| &client.inputs);
        for hook in hooks.filter(|hook| !hook.disabled && hook.bindings.contains(&control)) {
            core.post(half, stamp, None, InputHook { hook: hook.index, edge });
        }
    }
}

pub(super) fn select(core: &mut Core, by: SessionId, rest: &str) -> Shown {
    let [x1, z1, x2, z2] = rest.split_whitespace().collect::<Vec<_>>()[..] else {
        return core.usage("select");
    };
    let Some((start, end)) = point(x1, z1).zip(point(x2, z2)) else { return core.usage("select") };
    for module in core.kernel.mod_ids() {
        if core.server_hears(module, SELECTIONS) {
            core.tell_server(module, core.participant(by), Select { start, end });
        }
    }
    Vec::new()
}
