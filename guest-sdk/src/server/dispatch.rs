//! Runs the mod's handlers, each as one storage transaction.

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use crate::{Context, Result, logging, script, state, storage};

/// Serves one export call: its handlers, then the scripts that it woke.
pub(crate) fn serve<T>(call: impl FnOnce() -> T) -> T {
    let answer = call();
    script::run_woken();
    storage::call_ended();
    answer
}

fn transaction<T>(handler: impl FnOnce() -> Result<T>) -> Result<T> {
    // One call may run several handlers, and this one's error must not undo the others' writes.
    storage::commit();
    handler().inspect_err(|_| storage::discard())
}

/// Runs a handler whose error concerns only the mod's author.
pub(crate) fn handle<T: Default>(name: &str, handler: impl FnOnce() -> Result<T>) -> T {
    transaction(handler).inspect_err(|error| logging::report(&name, error)).unwrap_or_default()
}

/// Runs a handler whose asker gets the text of its error.
pub(crate) fn answer<T>(
    name: &dyn Display,
    handler: impl FnOnce() -> Result<T>,
) -> Result<T, String> {
    transaction(handler).map_err(|error| {
        logging::report_unless_declined(name, &error);
        format!("{error:#}")
    })
}

type Listener<E> = Rc<dyn Fn(&Context, &E) -> Result>;

/// The handlers of one kind of event, in the order in which they were added.
pub(crate) struct Listeners<E> {
    name: &'static str,
    handlers: RefCell<Vec<Listener<E>>>,
}

impl<E> Listeners<E> {
    pub(crate) fn new(name: &'static str) -> Self {
        Self { name, handlers: RefCell::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.handlers.borrow().is_empty()
    }

    pub(crate) fn add<M: 'static>(
        &self,
        handler: impl Fn(&mut M, &Context, &E) -> Result + 'static,
    ) {
        self.handlers.borrow_mut().push(Rc::new(move |context, event| {
            state::with(|state| handler(state, context, event))
        }));
    }

    pub(crate) fn notify(&self, context: &Context, event: &E) {
        // No borrow is held across a handler, which may add another.
        let count = self.handlers.borrow().len();
        for index in 0..count {
            let handler = self.handlers.borrow()[index].clone();
            handle(self.name, || handler(context, event));
        }
    }
}
