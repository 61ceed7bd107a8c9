//! Keys, buttons and box selections. They skip the action queue and go straight to the mods that
//! bound them.

use roost_world::{ModId, SessionId, WORLD_EXTENT};

use super::typed::{Shown, usage};
use crate::content::Control;
use crate::messages::Message;
use crate::sandbox::bindings::wit::client_api::InputEdge;
use crate::sandbox::bindings::wit::command::Point;
use crate::state::{Call, Event, Game, quoted};

fn point(x: &str, z: &str) -> Option<Point> {
    let coordinate =
        |text: &str| text.parse().ok().filter(|number: &f32| number.abs() <= WORLD_EXTENT);
    Some(Point { x: coordinate(x)?, z: coordinate(z)? })
}

impl Game {
    /// `command` is `press` or `release`.
    pub(super) fn press(&mut self, session: SessionId, command: &str, arguments: &str) -> Shown {
        let arguments = arguments.to_lowercase();
        let (control, cursor) = match arguments.split_whitespace().collect::<Vec<_>>()[..] {
            [control] => (control, None),
            [control, "at", x, z] if point(x, z).is_some() => (control, point(x, z)),
            _ => return usage(command),
        };
        let Ok(control) = control.parse::<Control>() else {
            return vec![Message::new("bad-control").with("control", quoted(control))];
        };
        if command == "release" {
            self.fire_hooks(session, control, InputEdge::Released);
        } else {
            self.fire_hooks(session, control, InputEdge::Pressed);
            self.fire_bindings(session, control, cursor);
        }
        Vec::new()
    }

    fn fire_hooks(&mut self, session: SessionId, control: Control, edge: InputEdge) {
        let stamp = self.stamp(None);
        for (module, half) in self.players[&session].clients.clone() {
            let content = self.module(module).content.clone();
            let hooks = content.client.iter().flat_map(|client| &client.inputs);
            for hook in hooks.filter(|hook| !hook.disabled && hook.bindings.contains(&control)) {
                self.post(
                    half,
                    Event { stamp, player: None, call: Call::Input { hook: hook.index, edge } },
                );
            }
        }
    }

    fn fire_bindings(&mut self, session: SessionId, control: Control, cursor: Option<Point>) {
        for module in (0..self.mods.len() as u32).map(ModId) {
            let bound = self
                .module(module)
                .bindings
                .iter()
                .filter(|(_, binding)| binding.controls.contains(&control));
            for (action, moves_units) in
                bound.map(|(name, binding)| (name.clone(), binding.moves_units)).collect::<Vec<_>>()
            {
                self.tell_server(module, self.participant(session), Call::Press { action, cursor });
                if let Some(destination) =
                    cursor.filter(|_| moves_units && self.world.command_enabled(module))
                {
                    self.tell_server(
                        module,
                        self.participant(session),
                        Call::ProvideTargets { destination },
                    );
                }
            }
        }
    }

    pub(super) fn select(&mut self, session: SessionId, arguments: &str) -> Shown {
        let [x1, z1, x2, z2] = arguments.split_whitespace().collect::<Vec<_>>()[..] else {
            return usage("select");
        };
        let Some((start, end)) = point(x1, z1).zip(point(x2, z2)) else { return usage("select") };
        for module in (0..self.mods.len() as u32).map(ModId) {
            if self.is_watching(module, |watches| watches.selections) {
                self.tell_server(module, self.participant(session), Call::Select { start, end });
            }
        }
        Vec::new()
    }
}
