//! A guest as a future that owns its store and runs one slice at each poll.
//!
//! Invariant: guest code runs only inside [`Instance::run_slice`].

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use wasmtime::{Engine, Store};

use crate::{Fault, Meter, Sandboxed, price, sandbox};

/// Unmapping more than this takes long enough to notice in a frame.
const DROP_OFF_THREAD_BYTES: u64 = 8 << 20;

/// What is done with a store: instantiating a component, and calling it.
pub type Task<'a, R> = Pin<Box<dyn Future<Output = wasmtime::Result<R>> + Send + 'a>>;

/// A guest and the task that drives it, which ends in an `R`. Dropping it cancels the call in flight.
pub struct Instance<R: 'static> {
    /// `None` once the task has ended.
    task: Option<Task<'static, R>>,
    waker: Waker,
    meter: Arc<Meter>,
}

/// Why an [`Instance`] stopped running.
#[derive(Debug)]
pub enum Progress<R> {
    /// The fuel ran out, and there is more to do.
    Yielded,
    /// It waits for its clock to move, or for something that the task or an import awaits.
    Waiting,
    /// The task ended with this.
    Finished(R),
    /// The guest trapped or passed a limit.
    Failed(Fault),
}

impl<R: Send> Instance<R> {
    /// Nothing runs yet. Instantiating can run guest code, so `task` does that too.
    pub fn new<T: Sandboxed>(
        engine: &Engine,
        mut data: T,
        task: impl for<'a> FnOnce(&'a mut Store<T>) -> Task<'a, R> + Send + 'static,
    ) -> Self {
        let meter = data.sandbox().meter.clone();
        let (engine, own_meter) = (engine.clone(), meter.clone());
        let task = Box::pin(async move {
            own_meter.charge(price::INSTANCE);
            let mut store = sandbox::store(&engine, data)?;
            let result = task(&mut store).await;
            release(store, &own_meter);
            result
        });
        Self { task: Some(task), waker: Waker::from(meter.clone()), meter }
    }
}

impl<R> Instance<R> {
    /// Its fuel, memory and clocks.
    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// Runs until about `fuel` is spent, or there is nothing to do. One large import can overspend,
    /// which [`Meter::spent`] shows.
    pub fn run(&mut self, fuel: u64) -> Progress<R> {
        let end = self.meter.spent().saturating_add(fuel);
        loop {
            match self.run_slice(end.saturating_sub(self.meter.spent())) {
                Progress::Yielded if self.meter.spent() < end => {}
                progress => return progress,
            }
        }
    }

    /// As [`run`](Self::run), for one [`SLICE`](crate::SLICE) at most. An instance whose task has
    /// ended only waits.
    pub fn run_slice(&mut self, fuel: u64) -> Progress<R> {
        let Some(task) = &mut self.task else { return Progress::Waiting };
        self.meter.begin_slice(fuel);
        match task.as_mut().poll(&mut Context::from_waker(&self.waker)) {
            Poll::Pending if self.meter.woken() => Progress::Yielded,
            Poll::Pending => Progress::Waiting,
            Poll::Ready(result) => {
                self.task = None;
                result.map_or_else(|trap| Progress::Failed(Fault::of(&trap)), Progress::Finished)
            }
        }
    }
}

impl<R> Drop for Instance<R> {
    fn drop(&mut self) {
        if let Some(task) = self.task.take() {
            release(task, &self.meter);
        }
    }
}

fn release(store: impl Send + 'static, meter: &Meter) {
    if meter.memory_bytes() > DROP_OFF_THREAD_BYTES {
        // If no thread can be had, the closure and the store in it are dropped here.
        let _ = std::thread::Builder::new().spawn(move || drop(store));
    }
}
