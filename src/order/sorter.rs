//! Collects the records of one list, spills them when told to, and gives them back in order.

use std::collections::VecDeque;

use super::item::{Block, Item, Layout};
use super::key_sort::KeySorter;
use super::merge::{Merge, Run};
use crate::error::Result;
use crate::order::store::{Rope, Store};

/// Items that arrive one by one are sorted in blocks of this size, which fit a processor's cache.
const UNSORTED_LIMIT: usize = 1 << 20;

/// The memory for reading spilled runs that even the smallest budget gets.
const SMALLEST_MERGE_MEMORY: usize = 4 << 20;

pub(crate) struct Sorter<'s> {
    store: &'s Store,
    unsorted: Vec<u8>,
    unsorted_starts: Vec<u32>,
    resident: Vec<Run>,
    resident_bytes: usize,
    /// The items in memory, sorted or not.
    count: usize,
    spilled: VecDeque<Run>,
}

impl<'s> Sorter<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self {
            store,
            unsorted: Vec::new(),
            unsorted_starts: Vec::new(),
            resident: Vec::new(),
            resident_bytes: 0,
            count: 0,
            spilled: VecDeque::new(),
        }
    }

    pub fn store(&self) -> &'s Store {
        self.store
    }

    /// Adds one item. Items with equal keys must be pushed in the order of their ordinals.
    pub fn push(&mut self, item: Item<'_>) -> Result<()> {
        if self.unsorted.len() + item.encoded_length() > UNSORTED_LIMIT {
            self.sort_unsorted();
        }
        self.unsorted_starts.push(self.unsorted.len() as u32);
        item.encode(&mut self.unsorted);
        self.count_in(1)
    }

    /// Adds a sorted block whose ordinals count from `first_ordinal`.
    pub fn push_block(&mut self, block: Block, first_ordinal: u64) -> Result<()> {
        self.add_resident(block.bytes, first_ordinal);
        self.count_in(block.count)
    }

    /// The memory that [`Self::spill`] would free.
    pub fn held(&self) -> usize {
        self.resident_bytes + self.unsorted.capacity() + size_of::<u32>() * self.unsorted_starts.capacity()
    }

    /// Writes all that is in memory to disk, as one run.
    pub fn spill(&mut self) -> Result<()> {
        let runs = self.take_resident();
        if !runs.is_empty() {
            self.store.count_spilled_run();
            self.merge_to_disk(runs)?;
        }
        Ok(())
    }

    /// The items in order. `sharers` is the number of merges, this one included, that will be read side by side.
    pub fn finish(mut self, sharers: usize) -> Result<Merge<'s>> {
        let memory = (self.store.allowance.budget / 8).max(SMALLEST_MERGE_MEMORY) / sharers;
        loop {
            let fan_in = self.fan_in(memory);
            if fan_in >= self.spilled.len() {
                break;
            }
            // Merging more than it takes to make the rest fit would rewrite data for nothing.
            let needed = fan_in.min(self.spilled.len() - fan_in + 1);
            let runs = self.spilled.drain(..needed).collect();
            self.merge_to_disk(runs)?;
        }
        let mut runs = self.take_resident();
        runs.extend(self.spilled);
        Merge::new(runs, self.store)
    }

    fn count_in(&mut self, count: usize) -> Result<()> {
        self.count += count;
        if self.count >= self.store.allowance.max_records { self.spill() } else { Ok(()) }
    }

    fn add_resident(&mut self, bytes: Vec<u8>, first_ordinal: u64) {
        self.resident_bytes += bytes.capacity() + 2 * size_of::<Run>();
        self.resident.push(Run::new(bytes, Vec::new(), first_ordinal));
    }

    fn take_resident(&mut self) -> Vec<Run> {
        self.sort_unsorted();
        (self.unsorted, self.unsorted_starts, self.resident_bytes, self.count) = Default::default();
        std::mem::take(&mut self.resident)
    }

    fn sort_unsorted(&mut self) {
        if self.unsorted.is_empty() {
            return;
        }
        let layout = |start: u32| Layout::at(&self.unsorted, start as usize).unwrap_or_default();
        let mut sorted = Vec::with_capacity(self.unsorted.len());
        for start in
            KeySorter::default().sort(self.unsorted_starts.drain(..), &self.unsorted, |start| layout(start).key())
        {
            sorted.extend_from_slice(&self.unsorted[start as usize..layout(start).end]);
        }
        self.unsorted.clear();
        self.add_resident(sorted, 0);
    }

    /// How many of the first spilled runs can be read at once in `memory`.
    fn fan_in(&self, memory: usize) -> usize {
        let mut needed = 0;
        let fitting = self.spilled.iter().take(self.store.allowance.fan_in).take_while(|run| {
            needed += run.largest_page() + size_of::<Run>();
            needed <= memory
        });
        fitting.count().max(2)
    }

    fn merge_to_disk(&mut self, runs: Vec<Run>) -> Result<()> {
        let (mut merge, mut rope) = (Merge::new(runs, self.store)?, Rope::on_disk(self.store));
        while let Some((item, _)) = merge.next()? {
            item.encode(rope.room_for(item.encoded_length())?);
        }
        self.spilled.push_back(Run::new(Vec::new(), rope.into_pages()?, 0));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::order::Body;
    use crate::order::store::Allowance;

    fn keys() -> impl Strategy<Value = Vec<Vec<u8>>> {
        let key =
            (prop_oneof![Just(0), Just(11), Just(40)], prop::collection::vec(prop_oneof![Just(1), Just(255)], 0..6));
        prop::collection::vec(key.prop_map(|(shared, rest)| [vec![7; shared], rest, vec![0]].concat()), 0..120)
    }

    #[test]
    fn keys_may_differ_only_after_half_a_megabyte() {
        let (page_size, max_records, fan_in) = (1 << 20, 1, 9);
        let store = Store::new(Allowance {
            budget: 1 << 30,
            page_size,
            max_records,
            fan_in,
            compress: true,
            ..Allowance::small()
        });
        let mut sorter = Sorter::new(&store);
        for (ordinal, last) in (0..).zip([3, 1, 2, 1]) {
            sorter
                .push(Item { key: &[vec![7; 1 << 19], vec![last]].concat(), ordinal, body: Body::Bytes(b"") })
                .unwrap();
        }
        let mut merge = sorter.finish(1).unwrap();
        let found = std::iter::from_fn(|| merge.next().unwrap().map(|(item, repeats)| (item.ordinal, repeats)));
        assert_eq!(found.collect::<Vec<_>>(), [(1, false), (3, true), (2, false), (0, false)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn items_come_out_as_a_stable_sort_gives_them(
            keys in keys(), max_records in 1..150usize, fan_in in 2..9usize, page_size in 1..300usize, compress: bool,
        ) {
            let store = Store::new(Allowance { budget: 1 << 20, page_size, max_records, fan_in, compress, ..Allowance::small() });
            let mut sorter = Sorter::new(&store);
            for (ordinal, key) in (0..).zip(&keys) {
                sorter.push(Item { key, ordinal, body: Body::Bytes(key) }).unwrap();
            }
            let (mut merge, mut found) = (sorter.finish(1).unwrap(), Vec::<(Vec<u8>, u64)>::new());
            while let Some((item, repeats)) = merge.next().unwrap() {
                prop_assert_eq!(repeats, found.last().is_some_and(|last| last.0 == item.key));
                prop_assert!(matches!(item.body, Body::Bytes(body) if body == item.key), "the body was changed");
                found.push((item.key.to_vec(), item.ordinal));
            }
            let mut expected: Vec<_> = keys.iter().cloned().zip(0..).collect();
            expected.sort();
            prop_assert_eq!(found, expected);
            prop_assert_eq!(store.spilled_runs() as usize, keys.len() / max_records);
        }
    }
}
