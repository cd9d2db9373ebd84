//! Byte strings in input order: in memory, or on disk from the first spill on.

use std::ops::Range;

use super::column::Column;
use crate::error::{Error, Result};
use crate::order::store::{Page, Store};

pub(super) struct Log<'s> {
    store: &'s Store,
    /// The earlier entries, each after its length.
    pages: Vec<Page>,
    spilled: u64,
    recent: Column,
}

impl<'s> Log<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, pages: Vec::new(), spilled: 0, recent: Column::default() }
    }

    #[inline]
    pub fn push(&mut self, entry: &[u8]) -> Result<()> {
        self.recent.push(|bytes| bytes.extend_from_slice(entry));
        if !self.pages.is_empty() && self.recent.held() >= self.store.allowance.page_size {
            self.spill()?;
        }
        Ok(())
    }

    pub fn held(&self) -> usize {
        self.recent.held()
    }

    /// All the entries, unless some are on disk.
    pub fn resident(&self) -> Option<&Column> {
        self.pages.is_empty().then_some(&self.recent)
    }

    pub fn spill(&mut self) -> Result<()> {
        if self.pages.is_empty() && self.recent.len() > 0 {
            self.store.count_spilled_run();
        }
        self.spilled += self.recent.len() as u64;
        let (entries, mut page) = (std::mem::take(&mut self.recent), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            page.extend_from_slice(&(entry.len() as u32).to_le_bytes());
            page.extend_from_slice(entry);
            if page.len() >= self.store.allowance.page_size || index + 1 == entries.len() {
                self.pages.push(self.store.put_on_disk(&mut page)?);
            }
        }
        Ok(())
    }

    pub fn reader(&self) -> LogReader<'_> {
        LogReader { log: self, pages: self.pages.iter(), page: Vec::new(), entry: 0..0, passed: 0 }
    }
}

impl Drop for Log<'_> {
    fn drop(&mut self) {
        self.pages.drain(..).for_each(|page| drop(self.store.release(page)));
    }
}

pub(super) struct LogReader<'a> {
    log: &'a Log<'a>,
    pages: std::slice::Iter<'a, Page>,
    page: Vec<u8>,
    /// Where the last of the `passed` entries is in the page.
    entry: Range<usize>,
    passed: u64,
}

impl LogReader<'_> {
    /// Entries must be asked for in ascending order.
    #[inline]
    pub fn get(&mut self, entry: u64) -> Result<&[u8]> {
        if let Some(recent) = entry.checked_sub(self.log.spilled) {
            return Ok(self.log.recent.get(recent as u32));
        }
        while self.passed <= entry {
            if let Some(&length) = self.page[self.entry.end..].first_chunk() {
                let start = self.entry.end + length.len();
                self.entry = start..start + u32::from_le_bytes(length) as usize;
                self.passed += 1;
                continue;
            }
            let Some(&page) = self.pages.next() else { return Err(Error::defect("a stored record is missing")) };
            self.log.store.read(page, &mut self.page)?;
            self.entry = 0..0;
        }
        Ok(&self.page[self.entry.clone()])
    }
}
