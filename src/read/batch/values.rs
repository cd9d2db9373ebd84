//! The values of the records' fields. Each record has a *slot* for each field, which leads to its last value.

use std::ops::Range;

use super::{Batch, NO_VALUE, Node};
use crate::format::Text;
use crate::key::{LONGEST_VALUE, Padded};
use crate::machine::prefetch;
use crate::read::position::Position;

/// What was found where a field's path leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Text,
    Number,
    Null,
    /// A node with children. The text lists some of their names.
    Container,
    /// The text says why it cannot be read.
    Unreadable,
    /// Not even the number of values is known. The text says why.
    Undecided,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldValue {
    pub found: Found,
    pub(super) is_decoded: bool,
    /// With `at`, its [`Origin`].
    is_earlier: bool,
    at: u32,
    pub(super) start: u32,
    pub(super) end: u32,
    /// The value of the same field and record that came before it.
    pub(super) previous: u32,
}

impl FieldValue {
    /// Where messages say that it is, unless an earlier batch had it.
    #[inline(always)]
    pub fn at(&self) -> usize {
        if self.is_earlier { 0 } else { self.at as usize }
    }

    #[inline(always)]
    pub fn origin(&self) -> Origin {
        Origin::new(self.is_earlier, self.at)
    }

    #[inline(always)]
    pub fn is_first(&self) -> bool {
        self.previous == NO_VALUE
    }
}

/// Where a value stands in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// At this offset of the batch.
    Here(u32),
    /// In an earlier batch. This is an index into [`Batch::earlier`].
    Earlier(u32),
}

impl Origin {
    #[inline(always)]
    pub fn here(at: usize) -> Self {
        Self::Here(at as u32)
    }

    /// From its [parts](Self::parts), which pack better among other fields.
    #[inline(always)]
    pub fn new(is_earlier: bool, at: u32) -> Self {
        if is_earlier { Self::Earlier(at) } else { Self::Here(at) }
    }

    /// Whether it is in an earlier batch, and its offset or index.
    #[inline(always)]
    pub fn parts(self) -> (bool, u32) {
        let (Self::Here(at) | Self::Earlier(at)) = self;
        (matches!(self, Self::Earlier(_)), at)
    }
}

impl Batch {
    /// Adds a value to a field of the record that is number `owner` among the open nodes.
    #[inline(always)]
    pub fn add_value(&mut self, owner: usize, slot: usize, found: Found, text: Text<'_>, at: usize) {
        self.add_value_from(owner, slot, found, text, Origin::here(at));
    }

    /// As [`Self::add_value`], for a value that may have been held since an earlier batch.
    #[inline(always)]
    pub fn add_value_from(&mut self, owner: usize, slot: usize, found: Found, text: Text<'_>, origin: Origin) {
        self.add_to_slot(self.first_slot(owner) + slot, found, text, origin);
    }

    /// Where among all slots those of the record begin that is number `owner` among the open nodes.
    #[inline(always)]
    pub fn first_slot(&self, owner: usize) -> usize {
        self.nodes[self.open[owner]].slots as usize
    }

    /// Notes a value that the scanner holds at the end of the batch. Returns its origin for the next.
    pub fn hold_over(&mut self, origin: Origin) -> Origin {
        self.held.push(origin);
        Origin::Earlier(self.held.len() as u32 - 1)
    }

    /// Gives the positions of origins, in a batch that begins at `start`. It is quickest in input order.
    pub fn locator<'a>(&'a self, bytes: &'a [u8], start: Position) -> impl FnMut(Origin) -> Position {
        let mut located = (0, start);
        move |origin| match origin {
            Origin::Earlier(index) => self.earlier[index as usize],
            Origin::Here(at) => {
                let at = at as usize;
                let (from, position) = if located.0 <= at { located } else { (0, start) };
                located = (at, position.after(&bytes[from..at]));
                located.1
            }
        }
    }

    /// Puts the values of earlier batches before those that a field of a closed record has.
    pub fn prepend_values<'t>(
        &mut self,
        node: usize,
        slot: usize,
        values: impl Iterator<Item = (Found, Text<'t>, Position)>,
    ) {
        let place = self.nodes[node].slots as usize + slot;
        let last = std::mem::replace(&mut self.slots[place], NO_VALUE);
        for (found, text, position) in values {
            self.add_to_slot(place, found, text, Origin::Earlier(self.earlier.len() as u32));
            self.earlier.push(position);
        }
        let later = std::iter::successors(Some(last), |&value| Some(self.values.get(value as usize)?.previous));
        if let Some(first) = later.take_while(|&value| value != NO_VALUE).last() {
            self.values[first as usize].previous = std::mem::replace(&mut self.slots[place], last);
        }
    }

    /// Adds a value to a slot, which counts among [all](Self::first_slot).
    #[inline(always)]
    pub fn add_to_slot(&mut self, slot: usize, found: Found, text: Text<'_>, origin: Origin) {
        let (found, is_decoded, range) = match text {
            Text::Plain(range) => (found, false, range),
            Text::Decoded(bytes) => (found, true, self.keep(bytes)),
            Text::Unreadable(reason) => (Found::Unreadable, true, self.keep(reason.as_bytes())),
        };
        let last = &mut self.slots[slot];
        let previous = std::mem::replace(last, self.values.len() as u32);
        let ((is_earlier, at), start, end) = (origin.parts(), range.start as u32, range.end as u32);
        self.values.push(FieldValue { found, is_decoded, is_earlier, at, start, end, previous });
        // Nested records can all have one value as their key.
        self.weight += size_of::<FieldValue>() + range.len().min(LONGEST_VALUE);
    }

    /// Copies a value, or enough of it to show that it is too long.
    fn keep(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.decoded.len();
        self.decoded.extend_from_slice(&bytes[..bytes.len().min(LONGEST_VALUE + 1)]);
        start..self.decoded.len()
    }

    /// Gives every `step`th slot from the `first` on its only value: where that is, and its text as it stands.
    #[inline(always)]
    pub fn add_texts(&mut self, first: usize, step: usize, texts: impl Iterator<Item = (usize, Range<usize>)>) {
        let (first_value, mut length) = (self.values.len(), 0);
        self.values.extend(texts.map(|(at, text)| {
            length += text.end - text.start;
            let (at, start, end) = (at as u32, text.start as u32, text.end as u32);
            FieldValue { found: Found::Text, is_decoded: false, is_earlier: false, at, start, end, previous: NO_VALUE }
        }));
        let slots = &mut self.slots[first..];
        for (index, value) in (first_value..self.values.len()).enumerate() {
            slots[index * step] = value as u32;
        }
        self.weight += size_of::<FieldValue>() * (self.values.len() - first_value) + length;
    }

    /// The values of one field of a record, the last first.
    #[inline(always)]
    pub fn values(&self, record: &Node, slot: usize) -> impl Iterator<Item = &FieldValue> {
        let last = self.values.get(self.slots[record.slots as usize + slot] as usize);
        std::iter::successors(last, |value| self.values.get(value.previous as usize))
    }

    /// Starts to fetch one field of the records that are next in some order. `ahead` gives the node that many on.
    ///
    /// Each load needs the one before it, so each is made a few records earlier than the next.
    #[inline]
    pub fn prefetch_values(&self, ahead: impl Fn(usize) -> usize, slot: usize, bytes: &[u8]) {
        let slot_of = |distance| self.nodes[ahead(distance)].slots as usize + slot;
        let value_of = |distance| self.slots.get(slot_of(distance)).map_or(0, |&value| value as usize);
        prefetch(&self.nodes, ahead(16));
        prefetch(&self.slots, slot_of(12));
        prefetch(&self.values, value_of(8));
        if let Some(value) = self.values.get(value_of(4)) {
            prefetch(if value.is_decoded { &self.decoded } else { bytes }, value.start as usize);
        }
    }

    /// The one value of a field, if that is a short text or number which stands in `bytes` as it is.
    #[inline(always)]
    pub fn short_value<'a>(&self, record: &Node, slot: usize, bytes: &'a [u8]) -> Option<(&FieldValue, Padded<'a>)> {
        let value = self.values.get(*self.slots.get(record.slots as usize + slot)? as usize)?;
        let is_plain = value.is_first() && matches!(value.found, Found::Text | Found::Number) && !value.is_decoded;
        Some((value, Padded::new(bytes.get(value.start as usize..)?, (value.end - value.start) as usize)?))
            .filter(|_| is_plain)
    }

    /// The text of a value. `bytes` are those that were scanned.
    #[inline(always)]
    pub fn text<'a>(&'a self, value: &FieldValue, bytes: &'a [u8]) -> &'a [u8] {
        &(if value.is_decoded { &self.decoded } else { bytes })[value.start as usize..value.end as usize]
    }
}
