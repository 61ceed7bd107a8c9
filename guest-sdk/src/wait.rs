//! Lets a script wait for the host's word about a timer, a move, a unit or an action.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::thread::LocalKey;

struct Slot<T> {
    value: Cell<Option<T>>,
    waker: Cell<Option<Waker>>,
}

/// The scripts that wait for a `T`, by the host's number for what they wait on.
pub(crate) struct Waiters<T>(RefCell<BTreeMap<u64, Vec<Rc<Slot<T>>>>>);

impl<T: Clone> Waiters<T> {
    pub(crate) const fn new() -> Self {
        Self(RefCell::new(BTreeMap::new()))
    }

    pub(crate) fn is_awaited(&self, id: u64) -> bool {
        self.0.borrow().contains_key(&id)
    }

    pub(crate) fn awaited(&self) -> Vec<u64> {
        self.0.borrow().keys().copied().collect()
    }

    /// Wakes those who wait on `id`, and says whether there were any.
    pub(crate) fn resolve(&self, id: u64, value: &T) -> bool {
        let Some(slots) = self.0.borrow_mut().remove(&id) else { return false };
        for slot in slots {
            slot.value.set(Some(value.clone()));
            slot.waker.take().into_iter().for_each(Waker::wake);
        }
        true
    }
}

/// One wait. Dropping it forgets the waiter.
pub(crate) struct Wait<T: 'static> {
    waiters: &'static LocalKey<Waiters<T>>,
    id: u64,
    slot: Rc<Slot<T>>,
}

impl<T> Wait<T> {
    pub(crate) fn new(waiters: &'static LocalKey<Waiters<T>>, id: u64) -> Self {
        let slot = Rc::new(Slot { value: Cell::new(None), waker: Cell::new(None) });
        waiters.with(|waiters| waiters.0.borrow_mut().entry(id).or_default().push(slot.clone()));
        Self { waiters, id, slot }
    }
}

impl<T> Future for Wait<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        if let Some(value) = self.slot.value.take() {
            return Poll::Ready(value);
        }
        self.slot.waker.set(Some(context.waker().clone()));
        Poll::Pending
    }
}

impl<T> Drop for Wait<T> {
    fn drop(&mut self) {
        self.waiters.with(|waiters| {
            let mut waiters = waiters.0.borrow_mut();
            let Some(slots) = waiters.get_mut(&self.id) else { return };
            slots.retain(|slot| !Rc::ptr_eq(slot, &self.slot));
            if slots.is_empty() {
                waiters.remove(&self.id);
            }
        });
    }
}
