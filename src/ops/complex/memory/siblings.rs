//! Orders siblings by their whole keys. Ties keep their order.

use std::cell::Cell;
use std::ops::Range;

use super::{Linker, SHARE};
use crate::error::{Error, Result};
use crate::ops::complex::column::BATCH;
use crate::ops::complex::sorting::{BlockSorter, sort_in_blocks};
use crate::order::KeySorter;

/// More siblings than this would keep one thread busy for too long.
pub(super) const MOST_ON_ONE_THREAD: usize = 1 << 17;

impl Linker<'_> {
    /// Sorts on this thread.
    #[inline]
    pub(super) fn sort_few(self, siblings: &mut [u32], sorter: &mut KeySorter) {
        self.keys.warm(siblings.iter().copied().take(BATCH));
        let siblings = Cell::from_mut(siblings).as_slice_of_cells();
        let unsorted = siblings.iter().map(|sibling| sibling.get());
        let sorted = sorter.sort(unsorted, self.keys.bytes(), |record| self.sibling_key(record));
        siblings.iter().zip(sorted).for_each(|(sibling, record)| sibling.set(record));
    }

    /// Sorts on all threads. The siblings must be in input order.
    pub(super) fn sort_many(self, siblings: &mut [u32]) -> Result<()> {
        let make = |records: &[u32], sorter: &mut BlockSorter| {
            for records in records.chunks(BATCH) {
                self.keys.warm(records.iter().copied());
                for &record in records {
                    sorter.keys.push(|key| key.extend_from_slice(&self.keys.bytes()[self.sibling_key(record)]));
                }
            }
            Ok((sorter.finish(|index, key, block| block.push(key, records[index].into(), |_| {})), ()))
        };
        // A task's keys must fit the allowance of a worker, however long they are.
        let share = (64 * SHARE * self.keys.len() / self.keys.bytes().len()).clamp(1, 2 * SHARE);
        let mut merge = sort_in_blocks(self.store, self.held, siblings.chunks(share).map(Ok), make, Ok)?;
        for sibling in siblings {
            *sibling = merge.next()?.ok_or_else(|| Error::defect("a sibling is missing"))?.0.ordinal as u32;
        }
        Ok(())
    }

    /// Where among the bytes of all keys a record's sibling key is.
    #[inline]
    fn sibling_key(self, record: u32) -> Range<usize> {
        let range = self.keys.range(record);
        range.end - self.rules.link(&self.keys.bytes()[range.clone()]).sibling_key.len()..range.end
    }
}
