//! `routes`: routed actions and orders, and routes that are only asked for.

use roost_world::{Destination, RoutedAction, Target, UnitId, Vec2, Vec3, WalkerSize};

use crate::bindings::wit::{self, Error, routes};
use crate::capabilities::Guest;
use crate::capabilities::import::Handle;
use crate::capabilities::refused::Code;

const MOST_AWAITED: usize = 1024;

impl From<routes::Destination> for Destination {
    fn from(routes::Destination { x, y, z }: routes::Destination) -> Self {
        y.map_or(Vec2::new(x, z).into(), |y| Vec3::new(x, y, z).into())
    }
}

impl routes::Host for Guest {
    fn enqueue(&mut self, mobile: Handle, action: routes::Action) -> Result<u64, Error> {
        let action = match action {
            routes::Action::Goto(to) => RoutedAction::Goto(to.into()),
            routes::Action::Approach(key) => RoutedAction::Approach(Target::Key(key.into())),
            routes::Action::Chase(it) => RoutedAction::Chase {
                target: Target::Key(it.target.into()),
                offset: it.offset.into(),
                frame: it.frame.into(),
            },
        };
        self.change("routes.enqueue", 0, |import| {
            let (world, caller, mobile) = import.on(&mobile);
            let queued = world.enqueue_routed(caller, mobile, action);
            Ok(queued.map_err(|why| import.cannot_act(mobile, why))?.0)
        })
    }

    fn move_to(&mut self, units: Vec<u64>, to: routes::Destination) -> Result<Vec<u64>, Error> {
        self.change("routes.move-to", size_of_val(&units[..]), |import| {
            import.check_batch(units.len())?;
            let (world, module) = import.own();
            let unknown = world.route_units(module, units.into_iter().map(UnitId), to.into())?;
            Ok(unknown.into_iter().map(|unit| unit.0).collect())
        })
    }

    fn route_clicks(&mut self, routed: bool) {
        self.change_quietly("routes.route-clicks", |import| {
            let mods = &mut import.game.capabilities.routes.routed_clicks;
            _ = if routed { mods.insert(import.module) } else { mods.remove(&import.module) };
        });
    }

    fn find(
        &mut self,
        start: wit::Vec3,
        to: routes::Destination,
        size: routes::Size,
    ) -> Result<u64, Error> {
        self.judge("routes.find", |import| {
            let routes = &mut import.game.capabilities.routes;
            let awaited = routes.awaited.entry(import.half).or_default();
            if awaited.len() >= MOST_AWAITED {
                return Err(Code::Overloaded.because(format!(
                    "a mod may wait for {MOST_AWAITED} routes; ask again when some have been found"
                )));
            }
            let size = WalkerSize { radius: size.radius, height: size.height };
            let request =
                import.game.core.world.find_route(import.module, start.into(), to.into(), size)?;
            routes.issued += 1;
            awaited.push((routes.issued, request));
            Ok(routes.issued)
        })
    }
}
