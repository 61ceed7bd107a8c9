//! Time, counted in ticks. Timers end when the mod reloads, so start them in `start`.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use serde::{Deserialize, Serialize};

use crate::bindings::ext::timers;
use crate::wait::{Wait, Waiters};
use crate::{Context, Refusal, Result, ServerMod, server, state};

/// A length of time. A timer or a sleep lasts at least one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ticks(pub u64);

/// The whole number of ticks nearest to `seconds`.
pub fn seconds(seconds: f32) -> Ticks {
    Ticks((seconds * ticks_per_second() as f32).round() as u64)
}

/// The current tick, counted from the session's start.
pub fn now() -> u64 {
    timers::now()
}

/// The session's tick rate.
pub fn ticks_per_second() -> u32 {
    RATE.with(|rate| **rate)
}

/// Names a timer. Dropping this leaves it running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer(u64);

impl Timer {
    /// The timer is not heard again.
    pub fn cancel(self) {
        timers::cancel(self.0);
        drop(HANDLERS.with_borrow_mut(|handlers| handlers.remove(&self.0)));
    }

    fn start(delay: Ticks, repeat: bool) -> Result<Self, Refusal> {
        Ok(Self(timers::start(delay.0.max(1), repeat)?))
    }

    fn calling(self, handler: Handler) -> Self {
        HANDLERS.with_borrow_mut(|handlers| handlers.insert(self.0, handler));
        self
    }
}

enum Handler {
    Once(Box<dyn FnOnce(&Context) -> Result>),
    Repeating(Rc<dyn Fn(&Context) -> Result>),
}

thread_local! {
    static RATE: LazyCell<u32> = const { LazyCell::new(timers::ticks_per_second) };
    static HANDLERS: RefCell<BTreeMap<u64, Handler>> = RefCell::default();
    static SLEEPERS: Waiters<()> = const { Waiters::new() };
}

/// Calls `handler` once, after `delay`.
pub fn after<M: ServerMod>(
    delay: Ticks,
    handler: impl FnOnce(&mut M, &Context) -> Result + 'static,
) -> Result<Timer, Refusal> {
    let handler = Box::new(|context: &Context| state::with(|state| handler(state, context)));
    Ok(Timer::start(delay, false)?.calling(Handler::Once(handler)))
}

/// Calls `handler` each time `period` passes.
pub fn every<M: ServerMod>(
    period: Ticks,
    handler: impl Fn(&mut M, &Context) -> Result + 'static,
) -> Result<Timer, Refusal> {
    let handler = Rc::new(move |context: &Context| state::with(|state| handler(state, context)));
    Ok(Timer::start(period, true)?.calling(Handler::Repeating(handler)))
}

/// Pauses a script. It is refused if the mod has used up its timers.
pub async fn sleep(delay: Ticks) -> Result<(), Refusal> {
    struct CancelOnDrop(Timer);

    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }

    let timer = Timer::start(delay, false)?;
    let unfired = CancelOnDrop(timer);
    Wait::new(&SLEEPERS, timer.0).await;
    std::mem::forget(unfired);
    Ok(())
}

/// Waits for `work`, or gives `None` and drops it once `limit` has passed.
pub async fn timeout<T>(limit: Ticks, work: impl Future<Output = T>) -> Result<Option<T>, Refusal> {
    let (mut work, mut deadline) = (pin!(work), pin!(sleep(limit)));
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Ready(value) => Poll::Ready(Ok(Some(value))),
        Poll::Pending => deadline.as_mut().poll(context).map_ok(|()| None),
    })
    .await
}

pub(crate) fn deliver(context: &Context, timer: u64) {
    match HANDLERS.with_borrow_mut(|handlers| handlers.remove(&timer)) {
        Some(Handler::Once(handler)) => server::handle("a timer's handler", || handler(context)),
        Some(Handler::Repeating(handler)) => {
            Timer(timer).calling(Handler::Repeating(handler.clone()));
            server::handle("a timer's handler", || handler(context));
        }
        None => _ = SLEEPERS.with(|sleepers| sleepers.resolve(timer, &())),
    }
}
