//! `field-card`: cards as resources, and their values on the two sides of the boundary.

use roost_world::{
    CardId, FIELD_METHODS, FieldAction, FieldError, FieldEvent, FieldState, FieldTarget, Load,
    Loss, Offset, Refusal, RefusalKind, World,
};
use wasmtime::component::Resource;

use crate::bindings::wit::{Error, field_card as wit};
use crate::capabilities::Guest;
use crate::capabilities::import::Handle;
use crate::capabilities::refused::Code;
use crate::kernel::price;

type Card = Resource<wit::Card>;

impl Guest {
    /// Runs a card's method that can be refused, and logs it if it is.
    fn on_card<R>(
        &mut self,
        name: &'static str,
        card: &Card,
        changes_world: bool,
        method: impl FnOnce(&mut World, CardId) -> Result<R, FieldError>,
    ) -> Result<R, wit::FieldError> {
        self.answer(|import| {
            let result = match import.game.core.frozen(import.half).filter(|_| changes_world) {
                Some(why) => Err(Refusal::new(RefusalKind::Refused, why).into()),
                None => {
                    let (card, caller) = (import.handles.card(card), import.caller());
                    import.world().lend_standing(card, caller);
                    method(import.world(), card)
                }
            };
            result.map_err(|error| {
                import.log_refusal(name, &Code::Host.because(&error));
                error.into()
            })
        })
    }

    fn act(
        &mut self,
        name: &'static str,
        card: &Card,
        action: FieldAction,
    ) -> Result<Option<String>, wit::FieldError> {
        self.on_card(name, card, true, |world, card| {
            Ok(world.field_set(card, action)?.map(|name| name.to_string()))
        })
    }
}

impl wit::Host for Guest {
    fn mount(&mut self, computer: Handle) -> Result<Card, Error> {
        self.change("field-card.mount", 0, |import| {
            import.check_room(1)?;
            let (world, caller, computer) = import.on(&computer);
            let card = world.mount_card(caller, computer)?;
            Ok(import.handles.give_card(card))
        })
    }

    fn watch_holds(&mut self) {
        self.watch(super::HOLDS);
    }
}

impl wit::HostCard for Guest {
    fn id(&mut self, card: Card) -> u64 {
        self.answer(|import| import.handles.card(&card).0)
    }

    fn scan(
        &mut self,
        card: Card,
        range: Option<f32>,
    ) -> Result<Vec<wit::Contact>, wit::FieldError> {
        let found =
            self.on_card("card.scan", &card, false, |world, card| world.field_scan(card, range))?;
        self.charge(price::each(found.len(), price::ELEMENT + price::TEXT));
        let convert = |thing: roost_world::Scanned| wit::Contact {
            id: thing.id.into(),
            name: thing.name.to_string(),
            at: thing.at.into(),
            distance: thing.distance,
        };
        Ok(found.into_iter().map(convert).collect())
    }

    fn capture(&mut self, card: Card, target: wit::Target) -> Result<String, wit::FieldError> {
        self.act("card.capture", &card, FieldAction::Capture(target.into()))
            .map(Option::unwrap_or_default)
    }

    fn move_(&mut self, card: Card, by: wit::Offset) -> Result<(), wit::FieldError> {
        self.act("card.move", &card, FieldAction::Move(by.into())).map(drop)
    }

    fn release(&mut self, card: Card) {
        self.change_quietly("card.release", |import| {
            import.game.core.world.field_release(import.handles.card(&card))
        });
    }

    fn get(&mut self, card: Card) -> wit::State {
        let load = |load: Load| wit::Load { name: load.name.to_string(), at: load.at.into() };
        match self.answer(|import| import.game.core.world.field_get(import.handles.card(&card))) {
            FieldState::Idle => wit::State::Idle,
            FieldState::Holding(held) => wit::State::Holding(load(held)),
            FieldState::Moving(held) => wit::State::Moving(load(held)),
        }
    }

    fn set(&mut self, card: Card, action: wit::Action) -> Result<Option<String>, wit::FieldError> {
        let action = match action {
            wit::Action::Capture(target) => FieldAction::Capture(target.into()),
            wit::Action::Move(by) => FieldAction::Move(by.into()),
            wit::Action::Release => FieldAction::Release,
        };
        self.act("card.set", &card, action)
    }

    fn pull(&mut self, card: Card) -> Option<wit::FieldEvent> {
        Some(
            match self
                .answer(|import| import.game.core.world.field_pull(import.handles.card(&card)))?
            {
                FieldEvent::Arrived => wit::FieldEvent::Arrived,
                FieldEvent::Blocked(why) => wit::FieldEvent::Blocked(why),
                FieldEvent::Stopped => wit::FieldEvent::Stopped,
                FieldEvent::Lost(why) => wit::FieldEvent::Lost(match why {
                    Loss::Gone => wit::Loss::Gone,
                    Loss::OutOfRange => wit::Loss::OutOfRange,
                    Loss::NoPower => wit::Loss::NoPower,
                    Loss::Interrupted => wit::Loss::Interrupted,
                }),
            },
        )
    }

    fn set_power(&mut self, card: Card, on: bool) {
        self.change_quietly("card.set-power", |import| {
            import.game.core.world.field_set_power(import.handles.card(&card), on)
        });
    }

    fn read(&mut self, card: Card) -> String {
        self.charge(4 * price::TEXT);
        self.answer(|import| {
            import.game.core.world.field_get(import.handles.card(&card)).to_string()
        })
    }

    fn write(&mut self, card: Card, line: String) -> Result<Option<String>, wit::FieldError> {
        self.charge(price::each(line.len(), 4));
        self.on_card("card.write", &card, true, |world, card| {
            Ok(world.field_write(card, &line)?.map(|name| name.to_string()))
        })
    }

    fn methods(&mut self, _: Card) -> Vec<String> {
        self.charge(price::IMPORT + price::each(FIELD_METHODS.len(), price::TEXT));
        FIELD_METHODS.iter().map(|&method| method.to_owned()).collect()
    }

    fn drop(&mut self, card: Card) -> wasmtime::Result<()> {
        // A drop cannot be refused, so it lets go even where nothing else may change the world.
        self.answer(|import| import.game.core.world.drop_card(import.handles.take_card(&card)));
        Ok(())
    }
}

impl From<wit::Offset> for Offset {
    fn from(wit::Offset { forward, right, up }: wit::Offset) -> Self {
        Self { forward, right, up }
    }
}

impl From<Offset> for wit::Offset {
    fn from(Offset { forward, right, up }: Offset) -> Self {
        Self { forward, right, up }
    }
}

impl From<wit::Target> for FieldTarget {
    fn from(target: wit::Target) -> Self {
        match target {
            wit::Target::Id(key) => Self::Id(key.into()),
            wit::Target::Robot => Self::Robot,
            wit::Target::Point(point) => Self::Point(point.into()),
        }
    }
}

impl From<FieldError> for wit::FieldError {
    fn from(error: FieldError) -> Self {
        match error {
            FieldError::AlreadyHolding => Self::AlreadyHolding,
            FieldError::NothingThere => Self::NothingThere,
            FieldError::UnknownId => Self::UnknownId,
            FieldError::TooFar => Self::TooFar,
            FieldError::HeldElsewhere => Self::HeldElsewhere,
            FieldError::NoRobot => Self::NoRobot,
            FieldError::HoldingNothing => Self::HoldingNothing,
            FieldError::Refused(refusal) => Self::Refused(refusal.to_string()),
        }
    }
}
