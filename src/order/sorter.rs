//! Collects the records of one list, spills them when told to, and gives them back in order.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::block::{Block, BlockBuilder};
use super::item::Item;
use super::key_sort::KeySorter;
use super::merge::{Merge, merge_to_disk};
use super::run::{SortedRun, SpilledRun};
use super::store::Store;
use crate::error::Result;

/// Items that arrive one by one are sorted in blocks of this weight, which fit a processor's cache.
const HEAVIEST_UNSORTED: usize = 1 << 20;

/// The items of a smaller block are sorted again with others, as each run costs time in every range of a merge.
const SMALLEST_RUN: usize = 16 << 10;

/// What a run takes in memory, and in a merge, beyond its items.
const RUN_OVERHEAD: usize = 512;

/// Runs on disk are left for the end until all sorters together have so many. Each takes a little memory, which keeps
/// the allocator from reusing a far larger stretch around it.
const MOST_LISTED_RUNS: usize = 512;
/// From then on, a sorter merges its runs of one level once it has so many.
const FEWEST_MERGED_EARLY: usize = 8;

const SMALLEST_PAGE: usize = 512;

/// Its runs are kept in the order of their arrival, and only neighbours are merged. That keeps equal keys in order.
pub(crate) struct Sorter<'s> {
    store: &'s Store,
    spilled: Vec<SpilledRun>,
    resident: Vec<SortedRun>,
    resident_bytes: usize,
    unsorted: BlockBuilder,
    /// The items in memory, sorted or not.
    count: usize,
}

impl<'s> Sorter<'s> {
    pub fn new(store: &'s Store) -> Self {
        let (spilled, resident, unsorted) = Default::default();
        Self { store, spilled, resident, resident_bytes: 0, unsorted, count: 0 }
    }

    pub fn store(&self) -> &'s Store {
        self.store
    }

    /// Adds one item. Items with equal keys come out in the order in which they were added.
    #[inline]
    pub fn push(&mut self, item: Item<'_>) -> Result<()> {
        self.unsorted.push_item(item);
        if self.unsorted.weight() >= HEAVIEST_UNSORTED {
            self.sort_unsorted();
        }
        self.count_in(1)
    }

    /// Adds a sorted block whose ordinals count from `first_ordinal`.
    pub fn push_block(&mut self, block: Block, first_ordinal: u64) -> Result<()> {
        let count = block.columns().len();
        if block.held() < SMALLEST_RUN || count > self.store.allowance.max_records - self.count {
            return block
                .items()
                .try_for_each(|item| self.push(Item { ordinal: first_ordinal + item.ordinal, ..item }));
        }
        self.sort_unsorted();
        self.add_resident(block, first_ordinal);
        self.count_in(count)
    }

    /// The memory that [`Self::spill`] would free.
    #[inline]
    pub fn held(&self) -> usize {
        self.resident_bytes + self.unsorted.held()
    }

    /// Writes all that is in memory to disk, as one run.
    pub fn spill(&mut self) -> Result<()> {
        let runs = self.take_resident();
        if runs.is_empty() {
            return Ok(());
        }
        self.store.count_spilled_run();
        let page_weight = self.store.allowance.run_page_weight();
        self.spilled.push(merge_to_disk(runs, self.store, page_weight)?);
        self.store.listed_runs.fetch_add(1, Relaxed);
        // Levels never rise along the list, so the runs of one level lie together.
        for level in 0..=self.spilled[0].level {
            let [start, end] = [level + 1, level].map(|level| self.spilled.partition_point(|run| run.level >= level));
            if self.store.listed_runs.load(Relaxed) > MOST_LISTED_RUNS && end - start >= FEWEST_MERGED_EARLY {
                let count = self.fan_in(self.spilled[start..end].iter(), 1);
                self.merge_spilled(start..start + count, level + 1, page_weight)?;
            }
        }
        Ok(())
    }

    /// The items in order. `sharers` is the number of merges, this one included, that will be read side by side.
    pub fn finish(mut self, sharers: usize) -> Result<Merge<'s>> {
        let usual = self.store.allowance.run_page_weight();
        let affordable = (self.store.allowance.merge_memory() / sharers / 4).max(SMALLEST_PAGE);
        if affordable >= usual {
            self.merge_until_readable(sharers)?;
        } else if !self.spilled.is_empty() {
            // With so many lists, even two usual pages for each would take too much memory.
            self.merge_until_readable(1)?;
            self.merge_spilled(0..self.spilled.len(), 0, affordable)?;
        }
        self.store.listed_runs.fetch_sub(self.spilled.len(), Relaxed);
        let resident = self.take_resident();
        Merge::new(self.spilled.into_iter().map(SortedRun::Spilled).chain(resident).collect(), self.store, sharers)
    }

    /// Merges runs on disk until one of `sharers` merges can read the rest at once.
    fn merge_until_readable(&mut self, sharers: usize) -> Result<()> {
        // Each pass goes from the last runs, which are the shortest, to the first.
        let mut end = 0;
        while let excess @ 1.. = self.spilled.len().saturating_sub(self.fan_in(self.spilled.iter().rev(), sharers)) {
            end = if end < 2 { self.spilled.len() } else { end };
            // Merging more than it takes to make the rest fit would rewrite data for nothing.
            let start = end - self.fan_in(self.spilled[..end].iter().rev(), 1).min(excess + 1);
            self.merge_spilled(start..end, 0, self.store.allowance.run_page_weight())?;
            end = start;
        }
        Ok(())
    }

    #[inline]
    fn count_in(&mut self, count: usize) -> Result<()> {
        self.count += count;
        if self.count >= self.store.allowance.max_records { self.spill() } else { Ok(()) }
    }

    fn add_resident(&mut self, block: Block, first_ordinal: u64) {
        self.resident_bytes += block.held() + RUN_OVERHEAD;
        self.resident.push(SortedRun::Resident { block, first_ordinal });
    }

    fn take_resident(&mut self) -> Vec<SortedRun> {
        self.sort_unsorted();
        (self.unsorted, self.resident_bytes, self.count) = Default::default();
        std::mem::take(&mut self.resident)
    }

    fn sort_unsorted(&mut self) {
        let (unsorted, mut sorted) = (self.unsorted.columns(), BlockBuilder::default());
        if unsorted.len() == 0 {
            return;
        }
        let key = |index| unsorted.key_range(index as usize);
        for index in KeySorter::default().sort(0..unsorted.len() as u32, unsorted.keys, key) {
            sorted.push_item(unsorted.item(index as usize));
        }
        self.unsorted.clear();
        self.add_resident(sorted.finish(), 0);
    }

    /// How many of the first `runs` one of `sharers` merges can read at once. That is two at least.
    fn fan_in<'a>(&self, runs: impl Iterator<Item = &'a SpilledRun>, sharers: usize) -> usize {
        let (allowance, mut needed) = (&self.store.allowance, 0);
        let fitting = runs.take(allowance.fan_in).take_while(|run| {
            needed += run.reading_memory + RUN_OVERHEAD;
            needed <= allowance.merge_memory() / sharers
        });
        fitting.count().max(2)
    }

    fn merge_spilled(&mut self, runs: Range<usize>, level: u32, page_weight: usize) -> Result<()> {
        self.store.listed_runs.fetch_sub(runs.len() - 1, Relaxed);
        let mut merged =
            merge_to_disk(self.spilled.drain(runs.clone()).map(SortedRun::Spilled).collect(), self.store, page_weight)?;
        merged.level = level;
        self.spilled.insert(runs.start, merged);
        Ok(())
    }
}

#[cfg(test)]
mod tests;
