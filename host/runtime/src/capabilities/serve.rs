//! The loop that feeds a guest its calls.
//!
//! Invariant: a guest has one export call in flight at most.

use std::convert::Infallible;
use std::future::poll_fn;
use std::task::Poll;

use wasmtime::component::{Accessor, Resource};

use super::call::{Delivery, Recipient};
use super::exports::Exports;
use super::import::Handle;
use super::{Call, Guest};
use crate::bindings::wit::Context;
use crate::kernel::{Stamp, price};

pub(super) async fn serve(
    store: &Accessor<Guest>,
    exports: &Exports,
) -> wasmtime::Result<Infallible> {
    loop {
        let next = poll_fn(|cx| {
            store.with(|mut access| {
                let guest = access.get();
                if guest.sandbox.meter().left_in_slice() == 0 {
                    cx.waker().wake_by_ref();
                    return Poll::Pending;
                }
                guest.begin_call(store, exports).map_or(Poll::Pending, Poll::Ready)
            })
        });
        let (delivery, target) = next.await;
        let then = delivery.await?;
        // A guest can hand back its result and run on. The call lasts until it stops.
        poll_fn(|cx| store.poll_no_interesting_tasks(cx)).await;
        store.with(|mut access| {
            let guest = access.get();
            if let Some(target) = &target {
                guest.handles.take(target);
            }
            let mut game = guest.game.lock();
            game.core.kernel.end_call(guest.half, guest.handles.count());
            _ = game.commit(guest.half);
            if let Some(then) = then {
                then(&mut game, guest.half);
            }
            guest.sandbox.meter().charge(game.core.take_work());
        });
    }
}

impl Guest {
    /// The half's next call, if it has one, and the handle that is lent to it.
    fn begin_call<'a>(
        &mut self,
        store: &'a Accessor<Guest>,
        exports: &'a Exports,
    ) -> Option<(Delivery<'a>, Option<Handle>)> {
        let core = &mut self.game.lock().core;
        let event = loop {
            let mut event = core.kernel.next_call(self.half)?;
            if event.call.begin(core, self.half) {
                break event;
            }
        };
        let Stamp { id, raised_at, .. } = event.stamp.unwrap_or_default();
        let context = Context { id: id.into(), raised_at, now: core.kernel.now };
        let target = event.call.target().map(|target| self.handles.give(target));
        self.sandbox.meter().charge(price::CALL + Call::price(&*event.call) + core.take_work());
        let to = Recipient { store, exports, context, target: target.as_ref().map(Resource::rep) };
        Some((core.kernel.begin_call(self.half, event).call.deliver(to), target))
    }
}
