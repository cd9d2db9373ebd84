//! Byte strings end to end, found by their number.

use std::ops::Range;

use crate::machine::prefetch;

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

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len() as u32).map(|entry| self.get(entry))
    }

    /// Asks for entries to be brought into the cache, so that the misses overlap.
    #[inline]
    pub(super) fn warm(&self, entries: &[u32]) {
        entries.iter().for_each(|&entry| self.warm_bounds(entry));
        entries.iter().for_each(|&entry| self.warm_bytes(entry));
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
