//! The functions that mods import, a file for each interface.
//!
//! An import converts its arguments, calls one rule, and converts back. A refusal is a value and is
//! logged; only the guest's own fault traps. No import waits, except a client half's request.

mod actions;
mod audio;
mod chat;
mod command;
pub(crate) mod convert;
mod entity;
mod event;
mod field_card;
mod log;
mod personas;
mod player;
mod resolve;
mod session;
mod signal;
mod spatial;
mod storage;
mod things;
mod timers;

use roost_world::{Caller, EntityId, ModId, World};
use wasmtime::component::{Accessor, HasSelf, Linker, Resource};

use crate::sandbox::bindings::{BothHalves, wit};
use crate::sandbox::{Guest, Handles, add_wasi_to_linker, price};
use crate::state::{Code, Game, HalfId, Refused, Seat};

type Handle = Resource<wit::entity::Handle>;
/// What an `async func` import gets in place of the store's data.
type Store<T> = Accessor<T, HasSelf<Guest>>;

/// One linker serves both kinds of half, since a build's imports are checked against its side first.
pub(crate) fn add_to_linker(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    add_wasi_to_linker(linker)?;
    BothHalves::add_to_linker::<Guest, HasSelf<Guest>>(linker, |guest| guest)
}

impl wit::types::Host for Guest {}

/// One call of an import.
struct Import<'a> {
    game: &'a mut Game,
    handles: &'a mut Handles,
    half: HalfId,
    module: ModId,
}

impl Import<'_> {
    fn seat(&mut self) -> &mut Seat {
        &mut self.game.seats[self.half]
    }

    fn world(&mut self) -> &mut World {
        &mut self.game.world
    }

    fn caller(&self) -> Caller {
        let call = self.game.seats[self.half].in_flight.as_ref();
        Caller {
            who: roost_world::Who::Mod(self.module),
            standing: call.and_then(|call| call.standing),
        }
    }

    /// The usual first arguments of a rule about one entity.
    fn on(&mut self, handle: &Handle) -> (&mut World, Caller, EntityId) {
        let (caller, entity) = (self.caller(), self.handles.entity(handle));
        (&mut self.game.world, caller, entity)
    }

    fn charge(&mut self, fuel: u64) {
        self.game.charge(fuel);
    }

    fn check_room(&mut self, handles: usize) -> Result<(), Refused> {
        if handles > self.handles.room() {
            return Err(Code::Host.because(format!(
                "a half may hold {} handles; drop those that it no longer needs",
                self.game.limits.handles
            )));
        }
        self.charge(price::each(handles, price::HANDLE));
        Ok(())
    }

    fn give(&mut self, entity: EntityId) -> Result<Handle, Refused> {
        self.check_room(1)?;
        Ok(self.handles.give(entity))
    }

    fn check_unfrozen(&self) -> Result<(), Refused> {
        self.game.seats[self.half].frozen().map_or(Ok(()), |why| Err(Code::Refused.because(why)))
    }
}

impl Guest {
    /// Runs an import that cannot be refused, and bills the guest for it.
    fn answer<R>(&mut self, body: impl FnOnce(&mut Import<'_>) -> R) -> R {
        let mut game = self.game.lock();
        let (half, module) = (self.half, self.module);
        let result =
            body(&mut Import { game: &mut game, handles: &mut self.handles, half, module });
        self.meter.charge_import(price::IMPORT.saturating_add(game.take_work()));
        result
    }

    /// Runs an import that can be refused, and logs it if it is.
    fn judge<R>(
        &mut self,
        name: &'static str,
        body: impl FnOnce(&mut Import<'_>) -> Result<R, Refused>,
    ) -> Result<R, wit::Error> {
        self.answer(|import| {
            body(import).map_err(|refused| {
                import.game.log_refusal(import.half, name, &refused);
                refused.into()
            })
        })
    }

    /// Runs an import that changes the world, unless the call in flight may not. `bytes` is the size
    /// of its arguments, which cost as much to receive when it is refused.
    fn change<R>(
        &mut self,
        name: &'static str,
        bytes: usize,
        body: impl FnOnce(&mut Import<'_>) -> Result<R, Refused>,
    ) -> Result<R, wit::Error> {
        self.judge(name, |import| {
            import.charge(price::bytes(bytes));
            import.check_unfrozen()?;
            body(import)
        })
    }

    /// As [`Self::change`], for an import with no result. A refusal shows only in the log.
    fn change_quietly(&mut self, name: &'static str, body: impl FnOnce(&mut Import<'_>)) {
        let _ = self.change(name, 0, |import| {
            body(import);
            Ok(())
        });
    }
}

/// Runs the body of an `async func` import, which finishes at once all the same.
fn with_guest<T, R>(store: &Store<T>, body: impl FnOnce(&mut Guest) -> R) -> R {
    store.with(|mut access| body(access.get()))
}
