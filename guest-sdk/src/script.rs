//! Work that spans ticks.
//!
//! Invariant: scripts run only between handlers, so a script can borrow the mod's struct.
//! Invariant: they run in the order in which they were woken. Replays depend on it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::panic::Location;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use crate::{Result, logging, storage};

/// Starts a script: an `async` block that waits on the game, and so reads from top to bottom.
///
/// It first runs as soon as the present handler returns. It commits its storage writes each time
/// it waits; an `Err` is logged and undoes those since. [`ServerMod::with`](crate::ServerMod::with)
/// reaches the mod's struct. A hot reload ends every script, so start lasting ones in `start`.
///
/// A script that fails or is cancelled drops what it owns, and lets go of what it captured in a
/// [`Field`](crate::field::Field).
///
/// ```no_run
/// # use roost_sdk::prelude::*;
/// # fn raise(field: Field, rider: Key) {
/// script(async move {
///     field.capture(rider)?;
///     field.move_by(Offset::up(4.0)).await?;
///     sleep(seconds(0.5)).await?;
///     field.release();
///     Ok(())
/// });
/// # }
/// ```
#[track_caller]
pub fn script(body: impl Future<Output = Result> + 'static) -> Script {
    let script = Script(LAST_ID.get() + 1);
    LAST_ID.set(script.0);
    let task = Task {
        body: Some(Box::pin(body)),
        waker: Arc::new(Wakeup(script)).into(),
        origin: Location::caller(),
        undo: BTreeMap::new(),
    };
    task.waker.wake_by_ref();
    TASKS.with_borrow_mut(|tasks| tasks.insert(script, task));
    script
}

/// Names a script. Dropping this leaves it running. The default value names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Script(u64);

impl Script {
    /// Whether it has yet to end.
    pub fn is_running(self) -> bool {
        TASKS.with_borrow(|tasks| tasks.contains_key(&self))
    }

    /// Ends it at the point where it waits. A script that has ended is ignored.
    pub fn cancel(self) {
        if let Some(task) = self.remove() {
            task.undo.into_values().for_each(|undo| undo());
        }
    }

    /// Ties the script to a value, which cancels it when dropped.
    #[must_use = "dropping the guard cancels the script"]
    pub fn cancel_on_drop(self) -> ScriptGuard {
        ScriptGuard(self)
    }

    /// The caller drops the task, outside the borrow, since what it owns may cancel other scripts.
    fn remove(self) -> Option<Task> {
        TASKS.with_borrow_mut(|tasks| tasks.remove(&self))
    }

    fn poll(self) {
        let Some((mut body, waker, origin)) = TASKS.with_borrow_mut(|tasks| {
            let task = tasks.get_mut(&self)?;
            Some((task.body.take()?, task.waker.clone(), task.origin))
        }) else {
            return;
        };
        storage::commit();
        CURRENT.set(self);
        let polled = body.as_mut().poll(&mut Context::from_waker(&waker));
        CURRENT.take();
        match polled {
            Poll::Pending if self.is_running() => TASKS.with_borrow_mut(|tasks| {
                tasks.entry(self).and_modify(|task| task.body = Some(body));
            }),
            Poll::Pending => {}
            Poll::Ready(Ok(())) => drop(self.remove()),
            Poll::Ready(Err(error)) => {
                storage::discard();
                let name = format_args!("the script at {}:{}", origin.file(), origin.line());
                logging::report(&name, &error);
                self.cancel();
            }
        }
    }
}

/// Cancels its script when dropped.
#[derive(Debug, Default)]
pub struct ScriptGuard(Script);

impl ScriptGuard {
    /// The script that it guards.
    pub fn script(&self) -> Script {
        self.0
    }
}

impl Drop for ScriptGuard {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

struct Task {
    /// Absent while it runs.
    body: Option<Pin<Box<dyn Future<Output = Result>>>>,
    waker: Waker,
    origin: &'static Location<'static>,
    undo: BTreeMap<u64, Box<dyn FnOnce()>>,
}

struct Wakeup(Script);

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        WOKEN.with_borrow_mut(|woken| woken.push_back(self.0));
    }
}

thread_local! {
    static TASKS: RefCell<BTreeMap<Script, Task>> = const { RefCell::new(BTreeMap::new()) };
    static WOKEN: RefCell<VecDeque<Script>> = const { RefCell::new(VecDeque::new()) };
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
    static CURRENT: Cell<Script> = const { Cell::new(Script(0)) };
}

/// Runs scripts until all of them wait.
pub(crate) fn run_woken() {
    while let Some(script) = WOKEN.with_borrow_mut(VecDeque::pop_front) {
        script.poll();
    }
}

/// The script that was started last, whether or not it has ended.
pub(crate) fn newest() -> Script {
    Script(LAST_ID.get())
}

pub(crate) fn cancel_after(earlier: Script) {
    (earlier.0 + 1..=LAST_ID.get()).map(Script).for_each(Script::cancel);
}

pub(crate) fn any_woken() -> bool {
    WOKEN.with_borrow(|woken| !woken.is_empty())
}

/// The script that is running, or the default value in a handler.
pub(crate) fn current() -> Script {
    CURRENT.get()
}

/// Calls `undo` if the running script fails or is cancelled, in place of an earlier one for `id`.
pub(crate) fn on_abort(id: u64, undo: impl FnOnce() + 'static) {
    TASKS.with_borrow_mut(|tasks| {
        if let Some(task) = tasks.get_mut(&current()) {
            task.undo.insert(id, Box::new(undo));
        }
    });
}
