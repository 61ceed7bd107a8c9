//! A half as a future that owns its store and runs one slice at each poll.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use wasmtime::Store;
use wasmtime::component::Accessor;

use super::exports::Exports;
use super::{Build, Fault, Guest, Meter, price};
use crate::state::{HalfId, SharedGame};

/// Unmapping more than this takes long enough to notice in a tick.
const DROP_OFF_THREAD_BYTES: u64 = 8 << 20;

type Running = Pin<Box<dyn Future<Output = wasmtime::Error> + Send>>;

pub(crate) struct Instance {
    /// Taken only when the instance is dropped, which is the one way to cancel a call.
    running: Option<Running>,
    waker: Waker,
    pub(crate) meter: Arc<Meter>,
}

pub(crate) enum Progress {
    /// The slice ran out, and there is more to do.
    Yielded,
    /// There is nothing to do, or the call in flight waits for time to pass or for an answer.
    Waiting,
    Failed(Fault),
}

impl Instance {
    /// Nothing runs yet: instantiating can run guest code, so it too happens in slices.
    pub(crate) fn new(build: Arc<Build>, game: SharedGame, half: HalfId) -> Self {
        let meter = Arc::new(Meter::default());
        let waker = Waker::from(meter.clone());
        let store_meter = meter.clone();
        let running = Box::pin(async move {
            store_meter.charge(price::INSTANCE);
            match Guest::store(build.pre.engine(), &game, half, &store_meter) {
                Ok(store) => run(store, &build).await.unwrap_err(),
                Err(error) => error,
            }
        });
        Self { running: Some(running), waker, meter }
    }

    /// Runs for about `fuel`, or one slice if that is less. Not to be called after a failure.
    pub(crate) fn poll(&mut self, fuel: u64) -> Progress {
        let running = self.running.as_mut().expect("present until drop");
        self.meter.begin_slice(fuel);
        match running.as_mut().poll(&mut Context::from_waker(&self.waker)) {
            Poll::Ready(error) => Progress::Failed(Fault::from_trap(&error)),
            Poll::Pending if self.meter.woken() => Progress::Yielded,
            Poll::Pending => Progress::Waiting,
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        release(self.running.take(), &self.meter);
    }
}

fn release(store: impl Send + 'static, meter: &Meter) {
    if meter.memory_bytes() > DROP_OFF_THREAD_BYTES {
        // If no thread can be had, the closure and the store in it are dropped here.
        let _ = std::thread::Builder::new().spawn(move || drop(store));
    }
}

async fn run(mut store: Store<Guest>, build: &Build) -> wasmtime::Result<Infallible> {
    let result = async {
        let instance = build.pre.instantiate_async(&mut store).await?;
        let exports = Exports::load(&mut store, instance, &build.exports)?;
        store.run_concurrent(async |accessor| serve(accessor, &exports).await).await?
    };
    let result = result.await;
    let meter = store.data().meter.clone();
    release(store, &meter);
    result
}

async fn serve(accessor: &Accessor<Guest>, exports: &Exports) -> wasmtime::Result<Infallible> {
    loop {
        let call = poll_fn(|cx| {
            accessor.with(|mut access| {
                let guest = access.get();
                if guest.meter.left_in_slice() == 0 {
                    cx.waker().wake_by_ref();
                    return Poll::Pending;
                }
                let mut game = guest.game.lock();
                let Some(call) = game.begin_call(guest.half) else { return Poll::Pending };
                let target = call.target.map(|target| guest.handles.give(target));
                guest.meter.charge(price::CALL + game.take_work());
                Poll::Ready((call, target))
            })
        });
        let (call, target) = call.await;
        let reply = exports.deliver(accessor, call, target.as_ref()).await?;
        // A guest can hand back its result and run on. The call lasts until it stops.
        poll_fn(|cx| accessor.poll_no_interesting_tasks(cx)).await;
        accessor.with(|mut access| {
            let guest = access.get();
            if let Some(target) = &target {
                guest.handles.take(target);
            }
            let mut game = guest.game.lock();
            game.end_call(guest.half, reply, guest.handles.count());
            guest.meter.charge(game.take_work());
        });
    }
}
