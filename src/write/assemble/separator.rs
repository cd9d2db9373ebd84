//! An emptied place that has no separator before it takes the one after it along.

use crate::error::Result;
use crate::format::is_blank;
use crate::order::store::{Destination, Page, Store};

/// What is still to be left out of the text that comes next, if it comes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Surplus {
    #[default]
    Nothing,
    /// A comma, and then the blanks after it.
    Comma,
    Blanks,
    LineEnd,
    /// The second half of a CRLF.
    LineFeed,
}

/// A destination that leaves out the surplus separator, however the text is cut.
pub(super) struct Trimmed<'a> {
    pub surplus: &'a mut Surplus,
    pub inner: &'a mut dyn Destination,
}

impl Destination for Trimmed<'_> {
    #[inline]
    fn put(&mut self, mut bytes: &[u8]) -> Result<()> {
        while *self.surplus != Surplus::Nothing
            && let [first, rest @ ..] = bytes
        {
            *self.surplus = match (*self.surplus, first) {
                (Surplus::Comma, b',') => Surplus::Blanks,
                (Surplus::Comma, &byte) if is_blank(byte) => self.inner.put(&[byte]).map(|()| Surplus::Comma)?,
                (Surplus::Blanks, &byte) if is_blank(byte) => Surplus::Blanks,
                (Surplus::LineEnd, b'\r') => Surplus::LineFeed,
                (Surplus::LineEnd | Surplus::LineFeed, b'\n') => Surplus::Nothing,
                (_, &byte) => self.inner.put(&[byte]).map(|()| Surplus::Nothing)?,
            };
            bytes = rest;
        }
        self.inner.put(bytes)
    }

    fn put_page(&mut self, page: Page, store: &Store) -> Result<()> {
        if *self.surplus == Surplus::Nothing {
            return self.inner.put_page(page, store);
        }
        let mut bytes = Vec::new();
        store.take(page, &mut bytes)?;
        self.put(&bytes)
    }
}
