//! Cuts the runs of a merge into ranges of keys, and puts the items of one range in order.
//!
//! Items are ordered by key, then by the number of their run, then by their place in it. A *fence* is the last item of
//! a piece. Each range ends at a fence, so even a list whose keys are all equal is cut evenly:
//!
//! ```text
//!              range 1      range 2
//! run 0    ────|───────|┊──────|─────┊─|──────
//! run 1    ──────|──────|────|───────┊───|────
//! run 2    ──|──────|───┊───|────────|───────|
//! ```
//!
//! Handing out a range takes only the fences. The thread that gets it reads the pages and finds the cuts. It then sorts
//! the keys afresh, which is faster than a tree of comparisons, and takes as long for a thousand runs as for ten.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use super::block::{ItemColumns, tagged_item};
use super::item::{Body, Item};
use super::key_sort::KeySorter;
use super::run::{Piece, PieceReader, SortedRun};
use super::store::{Store, TempFile, Views};
use crate::error::Result;
use crate::machine::{BURST, prefetch};

/// A range of this weight fits a processor's cache.
const USUAL_RANGE: usize = 1 << 20;
/// A range takes this much of each run if memory allows, as finding the cuts costs the same however little it takes.
const WEIGHT_PER_RUN: usize = 12 << 10;
/// A heavier one would delay cancelling.
const HEAVIEST_RANGE: usize = 32 << 20;

/// So many searches take their steps together, so that their waits for memory overlap.
const SEARCHES_AT_ONCE: usize = 32;
/// How many slices ahead their keys are.
const SLICES_AHEAD: usize = 2;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Fence {
    key: Vec<u8>,
    run: usize,
}

/// The ranges of a merge, in order.
pub(super) struct KeyRanges {
    file: Arc<TempFile>,
    /// For each run, its first piece that no range has taken to its end.
    runs: Vec<Option<(Piece, PieceReader)>>,
    /// The ends of those pieces.
    fences: BinaryHeap<Reverse<Fence>>,
    /// The end of the last range.
    lower: Option<Fence>,
    /// The weight of a range.
    pub weight: usize,
    /// How many threads are worth starting.
    pub threads: usize,
}

impl KeyRanges {
    /// Equal keys must be in order across `runs`. `sharers` is the number of merges that are read side by side.
    pub fn new(runs: Vec<SortedRun>, store: &Store, sharers: usize) -> Result<Self> {
        let wanted = (WEIGHT_PER_RUN * runs.len()).clamp(USUAL_RANGE, HEAVIEST_RANGE);
        let weight = wanted.min(store.allowance.task_size() / sharers).max(1);
        let total: u64 = runs.iter().map(SortedRun::weight).sum();
        // Of merges that are read side by side, only the long ones get threads.
        let useful = (total / weight as u64 / (sharers as u64).pow(3)).max(1);
        let threads = useful.min(store.allowance.threads as u64) as usize;
        let (file, fences) = (store.file.clone(), BinaryHeap::new());
        let mut ranges = Self { file, runs: Vec::with_capacity(runs.len()), fences, lower: None, weight, threads };
        for (number, run) in runs.into_iter().enumerate() {
            let (mut reader, mut key) = (PieceReader::new(run, number, total < weight as u64), Vec::new());
            let piece = reader.next(&mut key, &ranges.file)?;
            ranges.fences.extend(piece.is_some().then_some(Reverse(Fence { key, run: number })));
            ranges.runs.push(piece.map(|piece| (piece, reader)));
        }
        Ok(ranges)
    }

    fn take_range(&mut self) -> Result<Option<KeyRange>> {
        let (mut pieces, mut weight) = (Vec::new(), 0);
        let mut upper = Fence { key: Vec::new(), run: 0 };
        while let Some(mut fence) = self.fences.peek_mut().filter(|_| weight < self.weight) {
            upper.run = fence.0.run;
            std::mem::swap(&mut upper.key, &mut fence.0.key);
            let Some((piece, mut reader)) = self.runs[upper.run].take() else { break };
            weight += piece.weight;
            pieces.push((upper.run, piece, false));
            match reader.next(&mut fence.0.key, &self.file)? {
                Some(next) => self.runs[upper.run] = Some((next, reader)),
                None => drop(PeekMut::pop(fence)),
            }
        }
        if pieces.is_empty() {
            return Ok(None);
        }
        let unfinished = self.runs.iter().enumerate().filter(|&(run, _)| run != upper.run);
        pieces.extend(unfinished.filter_map(|(run, open)| Some((run, open.as_ref()?.0.clone(), true))));
        let lower = self.lower.replace(upper.clone());
        Ok(Some(KeyRange { file: self.file.clone(), pieces, lower, upper }))
    }
}

impl Iterator for KeyRanges {
    type Item = Result<KeyRange>;

    fn next(&mut self) -> Option<Self::Item> {
        self.take_range().inspect_err(|_| self.fences.clear()).transpose()
    }
}

/// The items after one fence, up to and with another. It is never empty.
pub(super) struct KeyRange {
    file: Arc<TempFile>,
    /// Each with the number of its run, and whether it reaches past `upper`.
    pieces: Vec<(usize, Piece, bool)>,
    lower: Option<Fence>,
    upper: Fence,
}

/// The items of one piece that belong to a range.
struct RunSlice<'a> {
    columns: ItemColumns<'a>,
    items: Range<usize>,
    first_ordinal: u64,
    run: usize,
}

/// A binary search for the first item of a share that comes after a fence.
struct Search<'a> {
    share: usize,
    fence: &'a Fence,
    is_upper: bool,
    within: Range<usize>,
}

/// Where an item's body is.
#[derive(Clone, Copy)]
struct Located {
    tag: u64,
    share: u32,
    start: u32,
    end: u32,
}

/// One thread's buffers for putting ranges in order.
#[derive(Default)]
pub(super) struct RangeSorter {
    located: Vec<Located>,
    sorter: KeySorter,
}

/// The keys of a range, and their order.
#[derive(Default)]
pub(super) struct OrderedKeys {
    keys: Vec<u8>,
    /// Where each key begins, and the last ends.
    starts: Vec<u32>,
    order: Vec<u32>,
    /// For each place, whether its key equals that of the place before, which may be in the range before.
    pub repeats: Vec<bool>,
}

impl OrderedKeys {
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// The key at a place of the order.
    #[inline(always)]
    pub fn at(&self, place: usize) -> &[u8] {
        &self.keys[key_range(&self.starts, self.order[place])]
    }
}

#[inline(always)]
fn key_range(starts: &[u32], index: u32) -> Range<usize> {
    starts[index as usize] as usize..starts[index as usize + 1] as usize
}

impl RangeSorter {
    /// Fills `ordered`, and calls `receive` with the items of `range` in order. Returns their weight.
    ///
    /// A caller with `views` copies records from there, and needs no keys. Those are left empty, which saves a wait for
    /// memory.
    #[inline(always)]
    pub fn sort(
        &mut self,
        mut range: KeyRange,
        ordered: &mut OrderedKeys,
        views: Option<&Views>,
        mut receive: impl FnMut(Item<'_>) -> Result<()>,
    ) -> Result<usize> {
        range.pieces.sort_by_key(|&(run, ..)| run);
        let shares = range.shares()?;
        self.order(&shares, ordered);
        ordered.repeats[0] = range.lower.as_ref().is_some_and(|lower| lower.key == ordered.at(0));
        let bodies: Vec<_> = shares.iter().map(|share| share.columns.bodies).collect();
        let mut items = Vec::with_capacity(BURST);
        for indexes in ordered.order.chunks(BURST) {
            items.extend(indexes.iter().map(|&index| {
                let Located { tag, share, start, end } = self.located[index as usize];
                let key = if views.is_none() { &ordered.keys[key_range(&ordered.starts, index)] } else { &[] };
                tagged_item(tag, key, &bodies[share as usize][start as usize..end as usize])
            }));
            Body::prefetch(items.iter().map(|item| item.body), views);
            for item in items.drain(..) {
                receive(item)?;
            }
        }
        Ok(shares.iter().map(|share| share.columns.weight(share.items.clone())).sum())
    }

    /// The shares are in the order of their runs, so a stable sort leaves equal keys as they arrived.
    fn order(&mut self, shares: &[RunSlice<'_>], ordered: &mut OrderedKeys) {
        let OrderedKeys { keys, starts, order, repeats } = ordered;
        keys.clear();
        starts.clear();
        starts.push(0);
        self.located.clear();
        for (share, RunSlice { columns, items, first_ordinal, .. }) in (0..).zip(shares) {
            if let Some(soon) = shares.get(share as usize + SLICES_AHEAD) {
                soon.columns.prefetch_keys(soon.items.clone());
            }
            let ((key_start, mut body_start), base) = (columns.starts(items.start), keys.len());
            keys.extend_from_slice(&columns.keys[key_start..columns.starts(items.end).0]);
            starts.extend(items.clone().map(|item| (base + columns.ends(item).0 - key_start) as u32));
            self.located.extend(items.clone().map(|item| {
                let end = columns.ends(item).1;
                let start = std::mem::replace(&mut body_start, end);
                Located { tag: columns.tag(item) + first_ordinal, share, start: start as u32, end: end as u32 }
            }));
        }
        order.clear();
        order.extend(self.sorter.sort(0..self.located.len() as u32, keys, |index| key_range(starts, index)));
        repeats.clear();
        repeats.resize(order.len(), false);
        self.sorter.repeats().for_each(|place| repeats[place] = true);
    }
}

impl KeyRange {
    /// Reads the pieces, which must be in the order of their runs, and cuts off what lies outside the range.
    fn shares(&self) -> Result<Vec<RunSlice<'_>>> {
        let (mut shares, mut searches) = (Vec::<RunSlice<'_>>::with_capacity(self.pieces.len()), Vec::new());
        for (share, &(run, ref piece, is_unfinished)) in self.pieces.iter().enumerate() {
            let (columns, items, first_ordinal) = piece.load(&self.file)?;
            let is_first = shares.last().is_none_or(|before| before.run != run);
            let lower = self.lower.as_ref().filter(|lower| is_first && lower.run != run);
            searches.extend(lower.map(|fence| Search { share, fence, is_upper: false, within: items.clone() }));
            if is_unfinished {
                searches.push(Search { share, fence: &self.upper, is_upper: true, within: items.clone() });
            }
            shares.push(RunSlice { columns, items, first_ordinal, run });
        }
        searches.chunks_mut(SEARCHES_AT_ONCE).for_each(|searches| search(searches, &shares));
        for Search { share, is_upper, within, .. } in searches {
            let items = &mut shares[share].items;
            *(if is_upper { &mut items.end } else { &mut items.start }) = within.start;
        }
        shares.retain(|share| !share.items.is_empty());
        Ok(shares)
    }
}

/// Narrows each search until it is empty.
fn search(searches: &mut [Search<'_>], shares: &[RunSlice<'_>]) {
    let middle = |search: &Search<'_>| search.within.start.midpoint(search.within.end);
    searches.iter().for_each(|search| shares[search.share].columns.prefetch_entry(middle(search)));
    while searches.iter().any(|search| !search.within.is_empty()) {
        for search in searches.iter() {
            let columns = &shares[search.share].columns;
            prefetch(columns.keys, columns.starts(middle(search)).0);
        }
        for search in searches.iter_mut().filter(|search| !search.within.is_empty()) {
            let (RunSlice { columns, run, .. }, item) = (&shares[search.share], middle(search));
            let is_before = (columns.key(item), *run) < (&search.fence.key, search.fence.run);
            search.within = select_unpredictable(is_before, item + 1..search.within.end, search.within.start..item);
            columns.prefetch_entry(middle(search));
        }
    }
}
