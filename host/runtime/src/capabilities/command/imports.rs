//! `command`: units, their orders, and the input actions that give them.

use roost_world::{UnitId, Vec2};

use super::SELECTIONS;
use super::controls::parse_control;
use crate::bindings::wit::{Error, command};
use crate::capabilities::Guest;
use crate::capabilities::import::Handle;
use crate::capabilities::refused::{Code, quoted};
use crate::kernel::price;

const ACTION_NAME_BYTES: usize = 64;
const CONTROLS_PER_ACTION: usize = 16;

impl From<command::Point> for Vec2 {
    fn from(point: command::Point) -> Self {
        Self::new(point.x, point.z)
    }
}

impl command::Host for Guest {
    fn register(&mut self, entity: Handle, speed: f32) -> Result<u64, Error> {
        self.change("command.register", 0, |import| {
            Ok(import
                .game
                .core
                .world
                .register_unit(import.module, import.handles.entity(&entity), speed)?
                .0)
        })
    }

    fn unregister(&mut self, unit: u64) {
        self.change_quietly("command.unregister", |import| {
            import.game.core.world.unregister_unit(import.module, UnitId(unit))
        });
    }

    fn count_registered(&mut self) -> u32 {
        self.answer(|import| import.game.core.world.unit_count(import.module))
    }

    fn speed(&mut self, unit: u64) -> Result<f32, Error> {
        self.judge("command.speed", |import| {
            Ok(import.game.core.world.unit_speed(import.module, UnitId(unit))?)
        })
    }

    fn set_speed(&mut self, unit: u64, speed: f32) -> Result<(), Error> {
        self.change("command.set-speed", 0, |import| {
            Ok(import.game.core.world.set_unit_speed(import.module, UnitId(unit), speed)?)
        })
    }

    fn move_to(&mut self, units: Vec<u64>, x: f32, z: f32) -> Result<Vec<u64>, Error> {
        self.change("command.move-to", size_of_val(&units[..]), |import| {
            import.check_batch(units.len())?;
            let unknown = import.game.core.world.move_units(
                import.module,
                units.into_iter().map(UnitId),
                Vec2::new(x, z),
            )?;
            Ok(unknown.into_iter().map(|unit| unit.0).collect())
        })
    }

    fn arrive_threshold(&mut self) -> f32 {
        self.answer(|import| import.game.core.world.arrive_threshold(import.module))
    }

    fn set_arrive_threshold(&mut self, metres: f32) -> Result<(), Error> {
        self.change("command.set-arrive-threshold", 0, |import| {
            Ok(import.game.core.world.set_arrive_threshold(import.module, metres)?)
        })
    }

    fn current(&mut self, unit: u64) -> Option<command::Order> {
        let target =
            self.answer(|import| import.game.core.world.unit_order(import.module, UnitId(unit)))?;
        Some(command::Order::Move(command::Point { x: target.x, z: target.y }))
    }

    fn is_moving(&mut self, unit: u64) -> bool {
        self.current(unit).is_some()
    }

    fn cancel(&mut self, unit: u64) {
        self.change_quietly("command.cancel", |import| {
            import.game.core.world.cancel_order(import.module, UnitId(unit))
        });
    }

    fn cancel_all(&mut self) {
        self.change_quietly("command.cancel-all", |import| {
            import.game.core.world.cancel_all_orders(import.module)
        });
    }

    fn enabled(&mut self) -> bool {
        self.answer(|import| import.game.core.world.command_enabled(import.module))
    }

    fn set_enabled(&mut self, enabled: bool) {
        self.change_quietly("command.set-enabled", |import| {
            import.game.core.world.set_command_enabled(import.module, enabled)
        });
    }

    fn bind_action(&mut self, name: String, controls: Vec<String>) -> Result<(), Error> {
        let bytes =
            controls.iter().map(|control| control.len() + price::ELEMENT as usize).sum::<usize>();
        self.change("command.bind-action", name.len() + bytes, |import| {
            if name.is_empty() || name.len() > ACTION_NAME_BYTES || controls.len() > CONTROLS_PER_ACTION {
                return Err(Code::Host.because(format!(
                    "an input action has a name of 1 to {ACTION_NAME_BYTES} bytes, and {CONTROLS_PER_ACTION} controls at most"
                )));
            }
            import.charge(price::each(controls.len(), price::CONTROL));
            let parse = |control: &String| parse_control(control).map_err(|why| Code::Host.because(why));
            let controls = controls.iter().map(parse).collect::<Result<_, _>>()?;
            let cap = import.limits().bindings;
            let bindings = import.game.capabilities.command.bindings.entry(import.module).or_default();
            if bindings.len() >= cap && !bindings.contains_key(&name) {
                return Err(Code::Host.because(format!("a mod may bind {cap} input actions; reuse a name")));
            }
            bindings.entry(name).or_default().controls = controls;
            Ok(())
        })
    }

    fn bind_move_action(&mut self, name: String) -> Result<(), Error> {
        self.change("command.bind-move-action", name.len(), |import| {
            let unbound = || {
                Code::Host
                    .because(format!("{} has no controls; call `bind-action` first", quoted(&name)))
            };
            let bindings = import.game.capabilities.command.bindings.get_mut(&import.module);
            bindings.and_then(|all| all.get_mut(&name)).ok_or_else(unbound)?.moves_units = true;
            Ok(())
        })
    }

    fn watch_selections(&mut self) {
        self.watch(SELECTIONS);
    }
}
