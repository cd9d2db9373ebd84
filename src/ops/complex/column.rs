//! Byte strings end to end, found by their number.

use std::ops::Range;

use crate::error::Result;
use crate::machine::prefetch;
use crate::order::store::{Page, Store};

/// How many entries to [warm](Column::warm) at a time: enough to keep memory busy, few enough to stay in the cache.
pub(super) const BATCH: usize = 256;

pub(crate) struct Column {
    bytes: Vec<u8>,
    /// The low half of each entry's offset, and of the end.
    bounds: Vec<u32>,
    /// The bounds at which the high half goes up by one.
    carries: Vec<usize>,
}

impl Default for Column {
    fn default() -> Self {
        Self { bytes: Vec::new(), bounds: vec![0], carries: Vec::new() }
    }
}

impl Column {
    /// Appends the entry that `write` appends.
    #[inline]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        while self.bytes.len() as u64 >> 32 > self.carries.len() as u64 {
            self.carries.push(self.bounds.len());
        }
        self.bounds.push(self.bytes.len() as u32);
    }

    /// Appends entries that lie end to end in `bytes`.
    pub(super) fn extend(&mut self, bytes: &[u8], ends: &[u32]) {
        let start = self.bytes.len() as u64;
        if (start + bytes.len() as u64) >> 32 == start >> 32 {
            self.bytes.extend_from_slice(bytes);
            return self.bounds.extend(ends.iter().map(|end| start as u32 + end));
        }
        let mut start = 0;
        for &end in ends {
            self.push(|out| out.extend_from_slice(&bytes[std::mem::replace(&mut start, end as usize)..end as usize]));
        }
    }

    /// Writes about `size` bytes of the entries from `first` on as a page, and returns the entry after them.
    ///
    /// A page is the entries, where each ends, and their number.
    pub(super) fn store(&self, first: usize, size: usize, page: &mut Vec<u8>) -> usize {
        let start = self.offset(first);
        let is_full = |&end: &usize| self.offset(end) - start + size_of::<u32>() * (end - first) >= size;
        let end = (first + 1..self.len()).find(is_full).unwrap_or(self.len());
        page.extend_from_slice(&self.bytes[start..self.offset(end)]);
        let ends = self.bounds[first + 1..=end].iter().map(|bound| bound.wrapping_sub(start as u32));
        page.extend_from_slice(ends.map(u32::to_le_bytes).collect::<Vec<_>>().as_flattened());
        page.extend_from_slice(&((end - first) as u32).to_le_bytes());
        end
    }

    /// Reads a page that [`Self::store`] wrote.
    pub(super) fn load(page: Page, store: &Store) -> Result<Self> {
        let mut column = Self::default();
        store.read(page, &mut column.bytes)?;
        let words = column.bytes.as_rchunks().1;
        if let Some((&count, words)) = words.split_last() {
            let ends = &words[words.len() - u32::from_le_bytes(count) as usize..];
            column.bounds.extend(ends.iter().map(|&end| u32::from_le_bytes(end)));
        }
        column.bytes.truncate(column.offset(column.len()));
        Ok(column)
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.bounds.truncate(1);
        self.carries.clear();
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The memory in use. Spare capacity of buffers this large is address space that nothing has touched.
    pub(super) fn held(&self) -> usize {
        self.bytes.len() + size_of::<u32>() * self.len()
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub(super) fn range(&self, entry: u32) -> Range<usize> {
        self.offset(entry as usize)..self.offset(entry as usize + 1)
    }

    #[inline]
    pub fn get(&self, entry: u32) -> &[u8] {
        &self.bytes[self.range(entry)]
    }

    /// Asks for entries to be brought into the cache, so that the misses overlap.
    #[inline]
    pub(super) fn warm(&self, entries: impl Iterator<Item = u32> + Clone) {
        entries.clone().for_each(|entry| self.warm_bounds(entry));
        entries.for_each(|entry| self.warm_bytes(entry));
    }

    #[inline(always)]
    pub(super) fn warm_bounds(&self, entry: u32) {
        prefetch(&self.bounds, entry as usize);
    }

    #[inline(always)]
    pub(super) fn warm_bytes(&self, entry: u32) {
        let range = self.range(entry);
        prefetch(&self.bytes, range.start);
        prefetch(&self.bytes, range.end.wrapping_sub(1));
    }

    #[inline]
    fn offset(&self, bound: usize) -> usize {
        let high = if self.carries.is_empty() { 0 } else { self.carries.partition_point(|&carry| carry <= bound) };
        ((high as u64) << 32 | u64::from(self.bounds[bound])) as usize
    }
}
