//! A call on its way to a guest: a value that knows its own lane, export and arguments.

use std::any::Any;
use std::pin::Pin;

use futures_util::TryFutureExt;
use roost_world::EntityId;
use wasmtime::component::{Accessor, Resource};

use super::exports::Exports;
use super::{Core, Ending, Game, Guest};
use crate::bindings::wit::{self, Cause, Context};
use crate::kernel::{HalfId, Lane, Tie, Waiting};

/// The most items in one batched call, so that handing it over stays short.
const BATCH: usize = 1024;

pub(crate) type BoxedCall = Box<dyn Call>;

/// What is left to do when a call has returned and its transaction is committed.
pub(crate) type Then = Box<dyn FnOnce(&mut Game, HalfId) + Send>;
pub(crate) type Delivery<'a> =
    Pin<Box<dyn Future<Output = wasmtime::Result<Option<Then>>> + Send + 'a>>;

/// Why a call will never return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    /// Its half ended while serving it.
    InFlight(Ending),
    /// Its half ended before serving it.
    HalfEnded,
    QueueFull,
}

#[allow(unused_variables)]
pub(crate) trait Call: Any + Send {
    /// The export's name, as a mod's author knows it.
    fn handler(&self) -> &'static str;

    /// Calls the export. It may take the arguments out of `self`, which stays in flight meanwhile.
    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a>;

    fn lane(&self) -> Lane {
        Lane::Systems
    }

    fn tie(&self) -> Tie {
        Tie::None
    }

    /// What `event.cause-of` answers, if the event is about no player.
    fn cause(&self) -> Cause {
        Cause::Engine
    }

    /// What it costs to hand the arguments over.
    fn price(&self) -> u64 {
        8
    }

    fn items(&self) -> usize {
        1
    }

    /// Takes `next`'s items into this call, if the two can be served as one.
    fn absorb(&mut self, next: &mut dyn Call) -> bool {
        false
    }

    /// The entity that is lent to the handler.
    fn target(&self) -> Option<EntityId> {
        None
    }

    /// Whether the handler may reach the body of the event's player.
    fn gives_standing(&self) -> bool {
        false
    }

    /// Why the handler may not change the world, if it may not.
    fn freezes_world(&self) -> Option<&'static str> {
        None
    }

    /// False for an event that only the build that asked for it would understand.
    fn outlasts_its_build(&self) -> bool {
        true
    }

    /// Runs as it leaves the mailbox, within its transaction. With false it is passed over.
    fn begin(&mut self, core: &mut Core, half: HalfId) -> bool {
        true
    }

    /// Makes again what [`begin`](Self::begin) wrote, after the handler has discarded its writes.
    fn rewrite(&self) -> Option<Then> {
        None
    }

    /// Tells whoever waits for it that it will never return.
    fn lost(self: Box<Self>, game: &mut Game, half: HalfId, how: Loss) {}
}

impl dyn Call {
    pub(super) fn downcast<C: Call>(&mut self) -> Option<&mut C> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl Waiting for BoxedCall {
    fn handler(&self) -> &'static str {
        (**self).handler()
    }

    fn lane(&self) -> Lane {
        (**self).lane()
    }

    fn tie(&self) -> Tie {
        (**self).tie()
    }

    fn items(&self) -> usize {
        (**self).items()
    }

    fn absorb(&mut self, next: &mut Self) -> bool {
        (**self).absorb(&mut **next)
    }
}

/// The guest that a call goes to.
#[derive(Clone, Copy)]
pub(crate) struct Recipient<'a> {
    pub(super) store: &'a Accessor<Guest>,
    pub(super) exports: &'a Exports,
    pub(super) context: Context,
    /// The guest's number for [`Call::target`].
    pub(super) target: Option<u32>,
}

impl<'a> Recipient<'a> {
    /// Calls an export of the interface `I`. A mod that lacks the interface misses the call and
    /// nothing else, so that adding one breaks no compiled mod.
    pub(super) fn call<I: Any, R, F>(
        self,
        export: impl FnOnce(&'a I, &'a Accessor<Guest>, Context) -> F,
    ) -> Delivery<'a>
    where
        F: Future<Output = wasmtime::Result<R>> + Send + 'a,
    {
        let Some(interface) = self.exports.get() else { return Box::pin(async { Ok(None) }) };
        // An async block would hold the large future twice, and copy it once more for each event.
        Box::pin(export(interface, self.store, self.context).map_ok(|_| None))
    }

    /// As [`call`](Self::call), and gives `then` the result, or `None` if the mod lacks the interface.
    pub(super) fn ask<I: Any, R: Send + 'static, F>(
        self,
        export: impl FnOnce(&'a I, &'a Accessor<Guest>, Context) -> F,
        then: impl FnOnce(&mut Game, HalfId, Option<R>) + Send + 'static,
    ) -> Delivery<'a>
    where
        F: Future<Output = wasmtime::Result<R>> + Send + 'a,
    {
        let called = self.exports.get().map(|it| export(it, self.store, self.context));
        Box::pin(async move {
            let result = match called {
                Some(called) => Some(called.await?),
                None => None,
            };
            Ok(Some(Box::new(move |game: &mut Game, half| then(game, half, result)) as Then))
        })
    }

    pub(super) fn is_client(self) -> bool {
        self.exports.get::<wit::client_api::Guest>().is_some()
    }
}

/// A half has one call in flight, so the lent player is always that call's. The handle carries no
/// number that a guest could turn into someone else.
pub(super) fn lent_player() -> Resource<wit::player::Player> {
    Resource::new_borrow(0)
}

/// An item of an export that takes a list. Those that come together on one tick share a call.
pub(super) trait Batched: Sized + Send + 'static {
    const HANDLER: &'static str;
    const LANE: Lane = Lane::Systems;
    const OUTLASTS_ITS_BUILD: bool = true;

    /// What it costs to hand this item over.
    fn price(&self) -> u64 {
        8
    }

    fn deliver(items: Vec<Self>, to: Recipient<'_>) -> Delivery<'_>;
}

pub(super) struct Batch<T>(pub(super) Vec<T>);

impl<T> Batch<T> {
    pub(super) fn of(item: T) -> Self {
        Self(vec![item])
    }
}

impl<T: Batched> Call for Batch<T> {
    fn handler(&self) -> &'static str {
        T::HANDLER
    }

    fn deliver<'a>(&mut self, to: Recipient<'a>) -> Delivery<'a> {
        T::deliver(std::mem::take(&mut self.0), to)
    }

    fn lane(&self) -> Lane {
        T::LANE
    }

    fn price(&self) -> u64 {
        self.0.iter().map(T::price).sum()
    }

    fn items(&self) -> usize {
        self.0.len()
    }

    fn absorb(&mut self, next: &mut dyn Call) -> bool {
        let more = next.downcast::<Self>().filter(|more| self.0.len() + more.0.len() <= BATCH);
        more.map(|more| self.0.append(&mut more.0)).is_some()
    }

    fn outlasts_its_build(&self) -> bool {
        T::OUTLASTS_ITS_BUILD
    }
}
