//! A record as the sorter stores it.
//!
//! ```text
//! key length: u32 | body length: u32 | ordinal: u63, is a reference: u1 | key | body
//! ```

use std::ops::Range;

use crate::error::Result;
use crate::order::store::{Destination, Page, Rope, Store};

const HEADER: usize = 16;

/// A record's bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Body<'a> {
    Bytes(&'a [u8]),
    /// Encoded pages. A large body is stored once, however many lists it passes through.
    Pages(&'a [u8]),
}

impl<'a> Body<'a> {
    /// Calls `receive` with the content of `rope` as a body.
    pub fn of_rope<T>(rope: Rope<'_>, receive: impl FnOnce(Body<'_>) -> Result<T>) -> Result<T> {
        if let Some(bytes) = rope.as_short() {
            return receive(Body::Bytes(bytes));
        }
        receive(Body::Pages(&rope.into_pages()?.into_iter().flat_map(Page::to_bytes).collect::<Vec<_>>()))
    }

    /// Hands the bytes over. That, or [`Self::release`], may be done once.
    #[inline(always)]
    pub fn write_to(self, destination: &mut impl Destination, store: &Store) -> Result<()> {
        match self {
            Self::Bytes(bytes) => destination.put(bytes),
            Self::Pages(_) => self.pages().try_for_each(|page| destination.put_page(page, store)),
        }
    }

    pub fn release(self, store: &Store) {
        self.pages().for_each(|page| drop(store.release(page)));
    }

    fn pages(self) -> impl Iterator<Item = Page> + 'a {
        let encoded = if let Self::Pages(encoded) = self { encoded } else { &[] };
        encoded.as_chunks().0.iter().map(|&page| Page::from_bytes(page))
    }
}

/// One record of a list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item<'a> {
    pub key: &'a [u8],
    /// The record's place in its list as it was read, from 0. It breaks ties.
    pub ordinal: u64,
    pub body: Body<'a>,
}

impl Item<'_> {
    #[inline]
    fn stored_body(&self) -> (&[u8], bool) {
        match self.body {
            Body::Bytes(bytes) => (bytes, false),
            Body::Pages(bytes) => (bytes, true),
        }
    }

    #[inline]
    pub(super) fn encoded_length(&self) -> usize {
        HEADER + self.key.len() + self.stored_body().0.len()
    }

    #[inline]
    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        let (body, is_reference) = self.stored_body();
        out.extend_from_slice(&header(self.key.len(), body.len(), self.ordinal, is_reference));
        out.extend_from_slice(self.key);
        out.extend_from_slice(body);
    }
}

#[inline]
fn header(key_length: usize, body_length: usize, ordinal: u64, is_reference: bool) -> [u8; HEADER] {
    let tag = ordinal << 1 | u64::from(is_reference);
    (u128::from(tag) << 64 | (body_length as u128) << 32 | key_length as u128).to_le_bytes()
}

/// Where the parts of an encoded item are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    key_start: usize,
    body_start: usize,
    pub end: usize,
    tag: u64,
}

impl Layout {
    /// The item that begins at `start`, unless `bytes` end there.
    #[inline]
    pub fn at(bytes: &[u8], start: usize) -> Option<Self> {
        let header = u128::from_le_bytes(*bytes[start..].first_chunk()?);
        let key_start = start + HEADER;
        let body_start = key_start + header as u32 as usize;
        Some(Self {
            key_start,
            body_start,
            end: body_start + (header >> 32) as u32 as usize,
            tag: (header >> 64) as u64,
        })
    }

    #[inline]
    pub fn key(&self) -> Range<usize> {
        self.key_start..self.body_start
    }

    #[inline]
    pub fn ordinal(&self) -> u64 {
        self.tag >> 1
    }

    #[inline]
    pub fn item<'a>(&self, bytes: &'a [u8], first_ordinal: u64) -> Item<'a> {
        let body = &bytes[self.body_start..self.end];
        let body = if self.tag & 1 == 0 { Body::Bytes(body) } else { Body::Pages(body) };
        Item { key: &bytes[self.key()], ordinal: first_ordinal + self.ordinal(), body }
    }
}

/// Items in key order, in memory.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub(super) bytes: Vec<u8>,
    pub(super) count: usize,
}

impl Block {
    /// A block with room for `count` items whose keys and bodies take `length` bytes in all.
    pub fn with_room(count: usize, length: usize) -> Self {
        Self { bytes: Vec::with_capacity(count * HEADER + length), count: 0 }
    }

    /// A block of one item.
    pub fn of(item: Item<'_>) -> Self {
        let mut bytes = Vec::with_capacity(item.encoded_length());
        item.encode(&mut bytes);
        Self { bytes, count: 1 }
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let layouts = std::iter::successors(Layout::at(&self.bytes, 0), |layout| Layout::at(&self.bytes, layout.end));
        layouts.map(|layout| layout.item(&self.bytes, 0))
    }

    /// The same items, each with the key that its ordinal gives. That must not change their order.
    pub fn rekeyed<const LENGTH: usize>(&self, key: impl Fn(u64) -> [u8; LENGTH]) -> Self {
        let mut bytes = Vec::with_capacity(self.bytes.len() + self.count * LENGTH);
        self.items().for_each(|item| Item { key: &key(item.ordinal), ..item }.encode(&mut bytes));
        Self { bytes, count: self.count }
    }

    /// Gives back the room of items that were left out.
    pub fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
    }

    /// Appends an item whose body `write_body` appends.
    #[inline]
    pub fn push(&mut self, key: &[u8], ordinal: u64, write_body: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; HEADER]);
        self.bytes.extend_from_slice(key);
        write_body(&mut self.bytes);
        let body_length = self.bytes.len() - start - HEADER - key.len();
        self.bytes[start..start + HEADER].copy_from_slice(&header(key.len(), body_length, ordinal, false));
        self.count += 1;
    }
}
