//! A sequence of bytes of any length, kept as pages.

use std::mem;

use super::{Page, Store};
use crate::error::{Error, Result};

/// A smaller page is copied instead of linked, so that deep nesting does not shred a body into crumbs.
const SMALLEST_LINKED: usize = 4096;

const GROWTH_PER_PAGE: usize = 32;
const LARGEST_GROWN: usize = 1 << 20;

/// Where output goes: the final writer, or something that holds it for later.
pub(crate) trait Destination {
    fn put(&mut self, bytes: &[u8]) -> Result<()>;

    /// Appends a page, and takes it over.
    fn put_page(&mut self, page: Page, store: &Store) -> Result<()> {
        let mut bytes = Vec::new();
        store.take(page, &mut bytes)?;
        self.put(&bytes)
    }
}

impl Destination for Vec<u8> {
    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }
}

/// Finished pages, and the one being filled.
pub(crate) struct Rope<'s> {
    store: &'s Store,
    pages: Vec<Page>,
    tail: Vec<u8>,
}

impl<'s> Rope<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, pages: Vec::new(), tail: Vec::new() }
    }

    /// The buffer to append `length` bytes to, for an entry that must not be split between pages.
    #[inline]
    pub fn room_for(&mut self, length: usize) -> Result<&mut Vec<u8>> {
        if self.tail.len() + length > self.page_size() {
            self.seal()?;
        }
        Ok(&mut self.tail)
    }

    /// Small pages grow with the rope, or else the list of them would outgrow a small budget.
    #[inline(always)]
    fn page_size(&self) -> usize {
        self.store.allowance.page_size.max((self.pages.len() * GROWTH_PER_PAGE).min(LARGEST_GROWN))
    }

    fn seal(&mut self) -> Result<()> {
        if !self.tail.is_empty() {
            self.pages.push(self.store.put(&mut self.tail)?);
        }
        Ok(())
    }

    /// The memory that [`Self::spill`] would free.
    pub fn held(&self) -> usize {
        self.tail.capacity()
    }

    pub fn spill(&mut self) -> Result<()> {
        if !self.tail.is_empty() {
            self.pages.push(self.store.put_on_disk(&mut self.tail)?);
        }
        self.tail = Vec::new();
        Ok(())
    }

    /// All the bytes, if they are few enough to copy.
    pub fn as_short(&self) -> Option<&[u8]> {
        (self.pages.is_empty() && self.tail.len() <= 4 * SMALLEST_LINKED).then_some(&self.tail)
    }

    pub fn into_pages(mut self) -> Result<Vec<Page>> {
        self.seal()?;
        Ok(mem::take(&mut self.pages))
    }

    pub fn into_reader(mut self) -> RopeReader<'s> {
        let (pages, tail) = (mem::take(&mut self.pages).into_iter(), mem::take(&mut self.tail));
        RopeReader { store: self.store, pages, tail, current: Vec::new(), at: 0 }
    }

    /// A copy with the same page boundaries.
    pub fn duplicate(&self) -> Result<Self> {
        let mut copy = Self::new(self.store);
        for &page in &self.pages {
            self.store.read(page, &mut copy.tail)?;
            copy.seal()?;
        }
        copy.tail.clone_from(&self.tail);
        Ok(copy)
    }
}

impl Drop for Rope<'_> {
    fn drop(&mut self) {
        self.pages.drain(..).for_each(|page| drop(self.store.release(page)));
    }
}

impl Destination for Rope<'_> {
    #[inline]
    fn put(&mut self, mut bytes: &[u8]) -> Result<()> {
        while self.tail.len() + bytes.len() > self.page_size() {
            let (fitting, rest) = bytes.split_at(self.page_size().saturating_sub(self.tail.len()));
            self.tail.extend_from_slice(fitting);
            self.seal()?;
            bytes = rest;
        }
        self.tail.extend_from_slice(bytes);
        Ok(())
    }

    fn put_page(&mut self, page: Page, store: &Store) -> Result<()> {
        if page.len() < SMALLEST_LINKED {
            let mut bytes = Vec::new();
            store.take(page, &mut bytes)?;
            return self.put(&bytes);
        }
        self.seal()?;
        self.pages.push(page);
        Ok(())
    }
}

/// Reads a rope once, freeing its pages on the way.
pub(crate) struct RopeReader<'s> {
    store: &'s Store,
    pages: std::vec::IntoIter<Page>,
    tail: Vec<u8>,
    current: Vec<u8>,
    at: usize,
}

impl RopeReader<'_> {
    /// The unread bytes of the current page. Empty only at the end.
    #[inline]
    pub fn fill(&mut self) -> Result<&[u8]> {
        if self.at == self.current.len() {
            self.at = 0;
            match self.pages.next() {
                Some(page) => self.store.take(page, &mut self.current)?,
                None => self.current = mem::take(&mut self.tail),
            }
        }
        Ok(&self.current[self.at..])
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.at += length;
    }

    /// Passes on the next `length` bytes, whole pages by reference.
    pub fn copy_to(&mut self, mut length: u64, destination: &mut impl Destination) -> Result<()> {
        while length > 0 {
            let next = self.pages.as_slice().first().copied();
            if let Some(page) = next.filter(|page| self.at == self.current.len() && page.len() as u64 <= length) {
                self.pages.next();
                length -= page.len() as u64;
                destination.put_page(page, self.store)?;
                continue;
            }
            let available = self.fill()?;
            let taken = length.min(available.len() as u64) as usize;
            if taken == 0 {
                return Err(Error::defect("stored text ends early"));
            }
            destination.put(&available[..taken])?;
            self.consume(taken);
            length -= taken as u64;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::order::store::Allowance;

    fn store() -> Store {
        Store::new(Allowance {
            budget: 100,
            page_size: 4,
            max_records: 9,
            fan_in: 9,
            compress: false,
            ..Allowance::small()
        })
    }

    #[test]
    fn a_long_rope_has_few_pages() {
        let store = store();
        let mut rope = Rope::new(&store);
        (0..1000).for_each(|_| rope.put(&[7; 1000]).unwrap());
        assert!(rope.into_pages().unwrap().len() < 300);
    }

    #[test]
    fn a_rope_that_is_never_read_gives_its_pages_back() {
        let store = store();
        let mut rope = Rope::new(&store);
        rope.put(b"three pages").unwrap();
        assert!(!store.fits(100));
        drop(rope);
        assert!(store.fits(100));
    }

    #[test]
    fn reading_past_the_end_is_an_error() {
        let store = store();
        let mut rope = Rope::new(&store);
        rope.put(b"short").unwrap();
        assert!(rope.into_reader().copy_to(6, &mut Vec::new()).is_err());
    }
}
