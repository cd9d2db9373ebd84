//! Merges sorted runs on all threads: for a reader, or into one run on disk.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::block::BlockBuilder;
use super::in_order::{TaskQueue, in_order};
use super::item::{Body, BodyKind, Item};
use super::key_range::{KeyRange, KeyRanges, OrderedKeys, RangeSorter};
use super::run::{SortedRun, SpilledRun, staggered};
use super::store::{Page, Store, Views};
use crate::error::Result;
use crate::machine::lock;
use crate::monitor::Phase;

/// A longer separator could outweigh the records, so it is not written in advance.
const LONGEST_SEPARATOR: usize = 128;
/// So many places with one separator suggest that more will follow.
const FEWEST_TELLING_PLACES: u64 = 64;

/// The items of one range of keys, in order.
#[derive(Default)]
struct MergedRange {
    keys: OrderedKeys,
    ordinals: Vec<u64>,
    /// The bodies, each after `separator`. That is a guess at what the output needs, so that it can take them as they lie.
    text: Vec<u8>,
    separator: Vec<u8>,
    /// Where each separator begins in the text, and the last body ends.
    starts: Vec<u32>,
    /// The places whose body is in pages, last first.
    paged: Vec<usize>,
    weight: usize,
}

struct Shared {
    queue: TaskQueue<KeyRanges, MergedRange>,
    /// For the ranges that are yet to be merged.
    separator: Mutex<Vec<u8>>,
    usual_weight: usize,
    views: Arc<Views>,
}

impl Shared {
    fn merge(&self, range: KeyRange, sorter: &mut RangeSorter, merged: &mut MergedRange) -> Result<()> {
        if merged.weight > 2 * self.usual_weight {
            *merged = MergedRange::default();
        }
        let MergedRange { keys, ordinals, text, separator, starts, paged, weight } = merged;
        separator.clone_from(&lock(&self.separator));
        ordinals.clear();
        text.clear();
        starts.clear();
        starts.push(0);
        let views = &*self.views;
        *weight = sorter.sort(
            range,
            keys,
            Some(views),
            #[inline(always)]
            |item| {
                if let Body::Pages(_) = item.body {
                    paged.push(ordinals.len());
                }
                item.body.append_after(separator, views, text)?;
                starts.push(text.len() as u32);
                ordinals.push(item.ordinal);
                Ok(())
            },
        )?;
        paged.reverse();
        if *weight > 2 * self.usual_weight {
            *sorter = RangeSorter::default();
        }
        Ok(())
    }
}

/// A cursor over the items of several runs, in order of key and then of arrival. Other threads merge ahead of it.
pub(crate) struct Merge<'s> {
    store: &'s Store,
    shared: Arc<Shared>,
    /// They start when the first item is asked for.
    unstarted_helpers: usize,
    helpers: Vec<JoinHandle<()>>,
    sorter: RangeSorter,
    range: MergedRange,
    /// The place in `range` of the next item.
    at: usize,
}

/// Consecutive items, ready for the output.
pub(crate) struct ItemStretch<'a> {
    /// The bodies, each after the separator.
    pub text: &'a [u8],
    pub ordinals: &'a [u64],
}

impl<'s> Merge<'s> {
    /// `sharers` is the number of merges that are read side by side.
    pub(super) fn new(runs: Vec<SortedRun>, store: &'s Store, sharers: usize) -> Result<Self> {
        let ranges = KeyRanges::new(runs, store, sharers)?;
        let (threads, usual_weight) = (ranges.threads, ranges.weight);
        let (queue, views) = (TaskQueue::new(ranges, threads), store.views.clone());
        let shared = Shared { queue, separator: Mutex::default(), usual_weight, views };
        let (helpers, sorter, range) = Default::default();
        Ok(Self { store, shared: Arc::new(shared), unstarted_helpers: threads - 1, helpers, sorter, range, at: 0 })
    }

    /// The next item, and whether its key equals that of the item before.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(Item<'_>, bool)>> {
        if !self.has_more()? {
            return Ok(None);
        }
        let (range, at) = (&mut self.range, self.at);
        self.at += 1;
        let kind = range.paged.pop_if(|place| *place == at).map_or(BodyKind::Bytes, |_| BodyKind::Pages);
        let body = &range.text[range.starts[at] as usize + range.separator.len()..range.starts[at + 1] as usize];
        let item = Item { key: range.keys.at(at), ordinal: range.ordinals[at], body: Body::from_stored(body, kind) };
        Ok(Some((item, range.keys.repeats[at])))
    }

    /// Up to `most` of the next items at once, each after `separator`. With `is_unique`, none that repeats a key.
    ///
    /// If it is empty, the next item must be taken with [`Self::next`].
    #[inline]
    pub fn next_stretch(&mut self, separator: &[u8], most: u64, is_unique: bool) -> Result<ItemStretch<'_>> {
        if self.at == self.range.keys.len() && most >= FEWEST_TELLING_PLACES {
            self.expect_separator(separator);
        }
        if !self.has_more()? || self.range.separator != separator {
            return Ok(ItemStretch { text: b"", ordinals: &[] });
        }
        let (range, start) = (&self.range, self.at);
        let mut count = most.min((range.paged.last().unwrap_or(&range.keys.len()) - start) as u64) as usize;
        if is_unique {
            count = range.keys.repeats[start..start + count].iter().take_while(|&&repeats| !repeats).count();
        }
        self.at += count;
        let text = &range.text[range.starts[start] as usize..range.starts[self.at] as usize];
        Ok(ItemStretch { text, ordinals: &range.ordinals[start..self.at] })
    }

    /// Tells which separator [`Self::next_stretch`] will probably be asked for.
    pub fn expect_separator(&self, separator: &[u8]) {
        if separator.len() <= LONGEST_SEPARATOR {
            separator.clone_into(&mut lock(&self.shared.separator));
        }
    }

    #[inline(always)]
    fn has_more(&mut self) -> Result<bool> {
        if self.at < self.range.keys.len() { Ok(true) } else { self.next_range() }
    }

    #[cold]
    fn next_range(&mut self) -> Result<bool> {
        for _ in 0..std::mem::take(&mut self.unstarted_helpers) {
            let (shared, mut sorter) = (self.shared.clone(), RangeSorter::default());
            let help = move || shared.queue.help(|range, merged| shared.merge(range, &mut sorter, merged));
            // If the system refuses a thread, the others do its share.
            self.helpers.extend(thread::Builder::new().spawn(help).ok());
        }
        self.at = 0;
        let shared = &self.shared;
        let found =
            shared.queue.next(&mut self.range, |range, merged| shared.merge(range, &mut self.sorter, merged))?;
        self.store.monitor.advance(Phase::Merging, self.range.text.len())?;
        Ok(found)
    }
}

impl Drop for Merge<'_> {
    fn drop(&mut self) {
        self.shared.queue.close();
        for panic in self.helpers.drain(..).filter_map(|helper| helper.join().err()) {
            if !thread::panicking() {
                std::panic::resume_unwind(panic);
            }
        }
    }
}

/// Pages are written together once they are this long, or their range ends.
const LONGEST_WRITE: usize = 512 << 10;

/// A page that was written, with the weight and the last key of its items.
type WrittenPage = (Page, usize, Vec<u8>);

/// Pages that wait to be written at once.
#[derive(Default)]
struct UnwrittenPages {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// The weight and the last key of each.
    contents: Vec<(usize, Vec<u8>)>,
}

impl UnwrittenPages {
    fn add(&mut self, block: &mut BlockBuilder) {
        let columns = block.columns();
        self.contents.push((block.weight(), columns.key(columns.len() - 1).to_vec()));
        block.move_to(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    fn write(&mut self, store: &Store, written: &mut Vec<WrittenPage>) -> Result<()> {
        store.monitor.advance(Phase::Merging, self.bytes.len())?;
        let pages = store.file.write(&self.bytes, &self.ends)?.into_iter();
        written.extend(pages.zip(self.contents.drain(..)).map(|(page, (weight, last_key))| (page, weight, last_key)));
        self.bytes.clear();
        self.ends.clear();
        Ok(())
    }
}

/// One thread's buffers for writing ranges of keys to disk.
#[derive(Default)]
struct PageWriter {
    sorter: RangeSorter,
    keys: OrderedKeys,
    block: BlockBuilder,
    pages: UnwrittenPages,
}

impl PageWriter {
    fn write(&mut self, range: KeyRange, store: &Store, page_weight: usize) -> Result<Vec<WrittenPage>> {
        let Self { sorter, keys, block, pages } = self;
        let mut written = Vec::new();
        let mut wanted = staggered(page_weight, store.started_ranges.fetch_add(1, Relaxed)).max(1);
        sorter.sort(range, keys, None, |item| {
            if block.weight() >= wanted {
                pages.add(block);
                wanted = page_weight;
                if pages.bytes.len() >= LONGEST_WRITE {
                    pages.write(store, &mut written)?;
                }
            }
            block.push_item(item);
            Ok(())
        })?;
        pages.add(block);
        pages.write(store, &mut written).map(|()| written)
    }
}

/// Merges `runs` into one on disk, whose pages are filled to `page_weight`.
pub(super) fn merge_to_disk(runs: Vec<SortedRun>, store: &Store, page_weight: usize) -> Result<SpilledRun> {
    let (ranges, mut run) = (KeyRanges::new(runs, store, 1)?, SpilledRun::default());
    let write = |range, writer: &mut PageWriter, written: &mut _| {
        writer.write(range, store, page_weight).map(|new| *written = new)
    };
    in_order(ranges.threads, ranges, write, |written: &mut Vec<WrittenPage>| {
        written.drain(..).try_for_each(|(page, weight, last_key)| run.add(page, weight, &last_key, &store.file))
    })?;
    run.finish(&store.file)
}
