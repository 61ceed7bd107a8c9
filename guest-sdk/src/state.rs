//! Holds the mod's struct between events.
//!
//! The host makes one call at a time and never calls back from an import, so the struct is borrowed
//! only while one of the mod's own functions runs.

use std::any::{Any, type_name};
use std::cell::RefCell;

thread_local! {
    static STATE: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

pub(crate) fn install<M: 'static>(state: M) {
    STATE.set(Some(Box::new(state)));
}

pub(crate) fn with<M: 'static, T>(visit: impl FnOnce(&mut M) -> T) -> T {
    STATE.with(|state| {
        let mut state =
            state.try_borrow_mut().expect("`with` is for scripts; a handler has `self`");
        match state.as_mut().and_then(|state| state.downcast_mut()) {
            Some(state) => visit(state),
            None => panic!("`{}` is not the struct that this mod exports", type_name::<M>()),
        }
    })
}
