//! A value that its owner lends to guests while one of them runs.
//!
//! A suspended call owns its store, so a store cannot hold a reference. It holds a [`Borrower`]
//! instead, which is empty between slices. The owner takes no lock, and so cannot deadlock itself.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

pub(crate) struct Lender<T> {
    /// `None` only within [`Self::lend`].
    value: Option<Box<T>>,
    borrower: Borrower<T>,
}

pub(crate) struct Borrower<T>(Arc<Mutex<Option<Box<T>>>>);

impl<T> Lender<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value: Some(Box::new(value)), borrower: Borrower(Arc::default()) }
    }

    pub(crate) fn borrower(&self) -> Borrower<T> {
        self.borrower.clone()
    }

    /// Lets every borrower reach the value during `run`.
    pub(crate) fn lend<R>(&mut self, run: impl FnOnce() -> R) -> R {
        /// Takes the value back even if an embedder's import panics.
        struct Loan<'a, T>(&'a mut Lender<T>);

        impl<T> Drop for Loan<'_, T> {
            fn drop(&mut self) {
                self.0.value = self.0.borrower.0.lock().take();
            }
        }

        *self.borrower.0.lock() = self.value.take();
        let _loan = Loan(self);
        run()
    }
}

impl<T> Deref for Lender<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("a loan ends before `lend` returns")
    }
}

impl<T> DerefMut for Lender<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("a loan ends before `lend` returns")
    }
}

impl<T> Borrower<T> {
    pub(crate) fn lock(&self) -> MappedMutexGuard<'_, T> {
        MutexGuard::map(self.0.lock(), |lent| &mut **lent.as_mut().expect("guests run on a loan"))
    }
}

impl<T> Clone for Borrower<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
