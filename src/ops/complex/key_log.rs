//! The records' keys in input order: in memory, or on disk from the first spill on.

use super::column::Column;
use crate::error::Result;
use crate::order::store::{Page, Store};

/// The bytes of keys in one page, which is also a task for one thread.
const PAGE_SIZE: usize = 96 << 10;

pub(super) struct KeyLog<'s> {
    store: &'s Store,
    /// Each with the number of its first record.
    pages: Vec<(u64, Page)>,
    spilled: u64,
    is_spilling: bool,
    recent: Column,
}

impl<'s> KeyLog<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, pages: Vec::new(), spilled: 0, is_spilling: false, recent: Column::default() }
    }

    /// Appends the keys that `write` does.
    pub fn append(&mut self, write: impl FnOnce(&mut Column)) -> Result<()> {
        write(&mut self.recent);
        if self.is_spilling && self.recent.held() >= PAGE_SIZE {
            self.write_pages()?;
        }
        Ok(())
    }

    pub fn held(&self) -> usize {
        self.recent.held()
    }

    /// All the keys, unless they have been spilled.
    pub fn resident(&self) -> Option<&Column> {
        (!self.is_spilling).then_some(&self.recent)
    }

    /// Leaves no key in memory.
    pub fn spill(&mut self) -> Result<()> {
        if !self.is_spilling && self.recent.len() > 0 {
            self.store.count_spilled_run();
            self.is_spilling = true;
        }
        self.write_pages()?;
        self.recent = Column::default();
        Ok(())
    }

    fn write_pages(&mut self) -> Result<()> {
        let (mut first, mut page) = (0, Vec::new());
        while first < self.recent.len() {
            let end = self.recent.store(first, PAGE_SIZE, &mut page);
            self.pages.push((self.spilled + first as u64, self.store.put_on_disk(&mut page)?));
            first = end;
        }
        self.spilled += first as u64;
        self.recent.clear();
        Ok(())
    }

    /// The spilled keys, each page with the number of its first record. [`Column::load`] reads one.
    pub fn pages(&self) -> &[(u64, Page)] {
        &self.pages
    }

    pub fn reader(&self) -> KeyReader<'_> {
        KeyReader { log: self, first: 0, keys: Column::default() }
    }
}

pub(super) struct KeyReader<'a> {
    log: &'a KeyLog<'a>,
    /// The page at hand, and the number of its first record.
    keys: Column,
    first: u64,
}

impl KeyReader<'_> {
    /// It is quickest to ask for records in ascending order.
    pub fn get(&mut self, record: u64) -> Result<&[u8]> {
        let KeyLog { store, pages, spilled, recent, .. } = self.log;
        if let Some(index) = record.checked_sub(*spilled) {
            return Ok(recent.get(index as u32));
        }
        if record.wrapping_sub(self.first) >= self.keys.len() as u64 {
            let (first, page) = pages[pages.partition_point(|&(first, _)| first <= record) - 1];
            (self.first, self.keys) = (first, Column::load(page, store)?);
        }
        Ok(self.keys.get((record - self.first) as u32))
    }
}
