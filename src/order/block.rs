//! Items side by side in one buffer, which is the same in memory and on disk.
//!
//! ```text
//! header    count: u32 | the lengths of high, referred and keys: u32 each
//! entries   end of the key: u32 | end of the body: u32 | low half of the tag: u32      for each item
//! high      high half of the tag: u32                                                  for each item, unless all are 0
//! referred  the length of the records that are referred to, up to this item: u32       for each item, unless all are 0
//! keys
//! bodies
//! ```
//!
//! A *tag* is the ordinal, below two bits for the kind of the body. Those of a reference are not stored, since
//! `referred` shows them. The keys lie together so that a merge can search and sort them without touching the bodies.

use std::ops::Range;

use super::item::{Body, BodyKind, Item};
use super::store::{KeptBytes, Slabs};
use crate::machine::{CACHE_LINE, append_part, prefetch};

const HEADER: usize = 16;
const ENTRY: usize = 12;

/// Where the kind of the body begins in a tag.
const KIND_SHIFT: u32 = 62;

/// The item that has this `tag` and these stored bytes.
#[inline(always)]
pub(super) fn tagged_item<'a>(tag: u64, key: &'a [u8], body: &'a [u8]) -> Item<'a> {
    Item { key, ordinal: tag % (1 << KIND_SHIFT), body: Body::from_stored(body, BodyKind::numbered(tag >> KIND_SHIFT)) }
}

/// What a merge needs for each item, beyond its bytes. An item's *weight* is this plus its key, its body and
/// what that refers to.
const ITEM_WEIGHT: usize = 80;

/// Items in memory. A sorter's are in key order.
pub(crate) struct Block {
    bytes: KeptBytes,
    /// A copy, which saves each range of a merge a wait for memory in each run.
    header: [usize; 4],
}

impl Block {
    fn new(bytes: KeptBytes) -> Self {
        Self { header: std::array::from_fn(|index| word(&bytes, index)), bytes }
    }

    /// A block of one item.
    pub fn of(item: Item<'_>) -> Self {
        let mut builder = BlockBuilder::default();
        builder.push_item(item);
        builder.finish()
    }

    /// The block that [`BlockBuilder::move_to`] wrote as `bytes`.
    pub(super) fn from_bytes(bytes: Vec<u8>) -> Self {
        Self::new(KeptBytes::Heap(bytes))
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let columns = self.columns();
        (0..columns.len()).map(move |index| columns.item(index))
    }

    /// The same items, each with the key that its ordinal gives. That must not change their order.
    pub fn rekeyed<const LENGTH: usize>(&self, key: impl Fn(u64) -> [u8; LENGTH]) -> Self {
        let mut builder = BlockBuilder::default();
        self.items().for_each(|item| builder.push_item(Item { key: &key(item.ordinal), ..item }));
        builder.finish()
    }

    /// The memory that it takes.
    pub(super) fn held(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(super) fn columns(&self) -> ItemColumns<'_> {
        let [count, high, referred, keys] = self.header;
        let (entries, rest) = self.bytes[HEADER..].split_at(count * ENTRY);
        let (high, rest) = rest.split_at(high);
        let (referred, rest) = rest.split_at(referred);
        let (keys, bodies) = rest.split_at(keys);
        ItemColumns {
            entries: entries.as_chunks().0,
            high: high.as_chunks().0,
            referred: referred.as_chunks().0,
            keys,
            bodies,
        }
    }
}

#[inline(always)]
fn word(bytes: &[u8], index: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[index]) as usize
}

/// The parts of a block, or of one that is being built.
#[derive(Clone, Copy)]
pub(super) struct ItemColumns<'a> {
    entries: &'a [[u8; ENTRY]],
    high: &'a [[u8; 4]],
    referred: &'a [[u8; 4]],
    pub keys: &'a [u8],
    pub bodies: &'a [u8],
}

impl<'a> ItemColumns<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Where an item's key and body begin, which is where those of the item before end.
    #[inline(always)]
    pub fn starts(&self, index: usize) -> (usize, usize) {
        index.checked_sub(1).map_or((0, 0), |before| self.ends(before))
    }

    #[inline(always)]
    pub fn ends(&self, index: usize) -> (usize, usize) {
        (word(&self.entries[index], 0), word(&self.entries[index], 1))
    }

    #[inline(always)]
    pub fn key_range(&self, index: usize) -> Range<usize> {
        self.starts(index).0..self.ends(index).0
    }

    #[inline(always)]
    pub fn key(&self, index: usize) -> &'a [u8] {
        &self.keys[self.key_range(index)]
    }

    #[inline(always)]
    pub fn tag(&self, index: usize) -> u64 {
        let high = self.high.get(index).map_or(0, |&high| u32::from_le_bytes(high));
        let kind =
            if self.referred_before(index + 1) > self.referred_before(index) { BodyKind::Reference as u64 } else { 0 };
        kind << KIND_SHIFT | u64::from(high) << 32 | word(&self.entries[index], 2) as u64
    }

    /// The length of the records that the items before this one refer to.
    #[inline(always)]
    fn referred_before(&self, index: usize) -> usize {
        self.referred.get(index.wrapping_sub(1)).map_or(0, |length| word(length, 0))
    }

    #[inline(always)]
    pub fn item(&self, index: usize) -> Item<'a> {
        tagged_item(self.tag(index), self.key(index), &self.bodies[self.starts(index).1..self.ends(index).1])
    }

    #[inline]
    pub fn weight(&self, items: Range<usize>) -> usize {
        let (start, end) = (self.starts(items.start), self.starts(items.end));
        let referred = self.referred_before(items.end) - self.referred_before(items.start);
        (end.0 - start.0) + (end.1 - start.1) + referred + ITEM_WEIGHT * items.len()
    }

    /// Starts to fetch the entries, keys and references of the first `items`. The processor follows longer stretches by itself.
    #[inline]
    pub fn prefetch_keys(&self, items: Range<usize>) {
        const MOST_LINES: usize = 32;
        let (start, end) = (self.starts(items.start), self.starts(items.end));
        items.clone().step_by(CACHE_LINE / ENTRY).take(MOST_LINES).for_each(|item| self.prefetch_entry(item));
        (start.0..end.0).step_by(CACHE_LINE).take(MOST_LINES).for_each(|at| prefetch(self.keys, at));
        if !self.referred.is_empty() {
            items.step_by(CACHE_LINE / 4).take(MOST_LINES).for_each(|item| prefetch(self.referred, item));
            (start.1..end.1).step_by(CACHE_LINE).take(MOST_LINES).for_each(|at| prefetch(self.bodies, at));
        }
    }

    #[inline(always)]
    pub fn prefetch_entry(&self, index: usize) {
        prefetch(self.entries, index);
    }
}

/// Collects the items of a block. Its buffers are used again for the next.
#[derive(Default)]
pub(crate) struct BlockBuilder {
    entries: Vec<[u8; ENTRY]>,
    high: Vec<[u8; 4]>,
    referred: Vec<[u8; 4]>,
    referred_length: usize,
    keys: Vec<u8>,
    bodies: Vec<u8>,
}

impl BlockBuilder {
    /// Appends an item whose bytes `write_body` appends.
    #[inline(always)]
    pub fn push(&mut self, key: &[u8], ordinal: u64, write_body: impl FnOnce(&mut Vec<u8>)) {
        self.push_with((key, 0..key.len()), ordinal, 0, write_body);
    }

    /// As [`Self::push`], for a body that refers to `length` bytes of an input, which only a reference does.
    ///
    /// The key is a range of more bytes, with which a short one is copied quicker.
    #[inline(always)]
    pub fn push_with(
        &mut self,
        (keys, key): (&[u8], Range<usize>),
        ordinal: u64,
        length: usize,
        write_body: impl FnOnce(&mut Vec<u8>),
    ) {
        append_part(keys, key, &mut self.keys);
        write_body(&mut self.bodies);
        self.referred_length += length;
        if self.referred_length > 0 {
            if self.referred.is_empty() {
                self.referred.resize(self.entries.len(), [0; 4]);
            }
            self.referred.push((self.referred_length as u32).to_le_bytes());
        }
        if ordinal >> 32 != 0 || !self.high.is_empty() {
            self.high.resize(self.entries.len(), [0; 4]);
            self.high.push(((ordinal >> 32) as u32).to_le_bytes());
        }
        let mut entry = [0; ENTRY];
        entry[..8].copy_from_slice(&((self.bodies.len() as u64) << 32 | self.keys.len() as u64).to_le_bytes());
        entry[8..].copy_from_slice(&(ordinal as u32).to_le_bytes());
        self.entries.push(entry);
    }

    #[inline(always)]
    pub fn push_item(&mut self, item: Item<'_>) {
        let (high_bits, length) = match item.body {
            Body::Bytes(_) => (0, 0),
            Body::Pages(_) => ((BodyKind::Pages as u64) << KIND_SHIFT, 0),
            Body::Reference(reference) => (0, reference.original_length()),
        };
        self.push_with((item.key, 0..item.key.len()), item.ordinal | high_bits, length, |out| {
            out.extend_from_slice(item.body.stored().0)
        });
    }

    /// Takes the items out, as a block.
    pub fn finish(&mut self) -> Block {
        Block::new(KeptBytes::Heap(self.take_parts(|parts| parts.concat())))
    }

    /// As [`Self::finish`], for a block that will be kept for long.
    pub fn finish_in(&mut self, slabs: &mut Slabs) -> Block {
        Block::new(self.take_parts(|parts| slabs.keep(parts)))
    }

    /// Takes the items out, and appends their block to `out`.
    pub(super) fn move_to(&mut self, out: &mut Vec<u8>) {
        self.take_parts(|parts| parts.iter().for_each(|part| out.extend_from_slice(part)));
    }

    fn take_parts<T>(&mut self, join: impl FnOnce(&[&[u8]]) -> T) -> T {
        let (entries, high, referred) =
            (self.entries.as_flattened(), self.high.as_flattened(), self.referred.as_flattened());
        let header =
            [self.entries.len(), high.len(), referred.len(), self.keys.len()].map(|word| (word as u32).to_le_bytes());
        let joined = join(&[header.as_flattened(), entries, high, referred, &self.keys, &self.bodies]);
        self.clear();
        joined
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.high.clear();
        self.referred.clear();
        self.referred_length = 0;
        self.keys.clear();
        self.bodies.clear();
    }

    #[inline(always)]
    pub(super) fn weight(&self) -> usize {
        self.keys.len() + self.bodies.len() + self.referred_length + ITEM_WEIGHT * self.entries.len()
    }

    /// The memory that it takes.
    #[inline]
    pub(super) fn held(&self) -> usize {
        ENTRY * self.entries.capacity()
            + 4 * (self.high.capacity() + self.referred.capacity())
            + self.keys.capacity()
            + self.bodies.capacity()
    }

    #[inline]
    pub(super) fn columns(&self) -> ItemColumns<'_> {
        ItemColumns {
            entries: &self.entries,
            high: &self.high,
            referred: &self.referred,
            keys: &self.keys,
            bodies: &self.bodies,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_large_ordinals_and_every_kind_of_body() {
        use BodyKind::{Bytes, Pages, Reference};
        let items = [(7, Bytes), (6, Reference), (1 << 40, Bytes), (8, Pages), (9, Reference), (u64::MAX >> 2, Pages)];
        let mut builder = BlockBuilder::default();
        for (ordinal, kind) in items {
            let text = ordinal.to_string();
            builder.push_item(Item { key: text.as_bytes(), ordinal, body: Body::from_stored(b"a body here.", kind) });
        }
        let block = builder.finish();
        assert_eq!(block.items().map(|item| (item.ordinal, item.body.stored().1)).collect::<Vec<_>>(), items);
        assert!(block.items().all(|item| item.key == item.ordinal.to_string().as_bytes()));
        assert!(block.items().all(|item| item.body.stored().0 == b"a body here."));
    }
}
