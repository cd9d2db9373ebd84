//! A value that threads use in the order of their tickets.

use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::machine::lock;

pub(super) struct Turns<T> {
    value: Mutex<T>,
    /// Whose turn it is; `None` once nobody gets another.
    ticket: Mutex<Option<u64>>,
    changed: Condvar,
}

/// One turn. Dropping it begins the next.
pub(super) struct Turn<'a, T> {
    value: MutexGuard<'a, T>,
    turns: &'a Turns<T>,
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), ticket: Mutex::new(Some(0)), changed: Condvar::new() }
    }

    /// Waits for the turn of `own`, unless all turns are called off.
    pub fn wait(&self, own: u64) -> Option<Turn<'_, T>> {
        let is_early = |ticket: &mut Option<u64>| ticket.is_some_and(|ticket| ticket != own);
        let ticket = *self.changed.wait_while(lock(&self.ticket), is_early).unwrap_or_else(PoisonError::into_inner);
        ticket.map(|_| Turn { value: lock(&self.value), turns: self })
    }

    pub fn call_off(&self) {
        *lock(&self.ticket) = None;
        self.changed.notify_all();
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        if let Some(ticket) = &mut *lock(&self.turns.ticket) {
            *ticket += 1;
        }
        self.turns.changed.notify_all();
    }
}

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
