//! The values that a guard holds back, in input order.
//!
//! A matcher is copied whole, on each thread, so a value must take far less than the limit counts for it.

use std::collections::VecDeque;

use crate::format::Text;
use crate::key::LONGEST_VALUE;
use crate::read::batch::{Batch, Found, HELD_OVERHEAD, MOST_HELD, Origin};
use crate::read::program::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct HeldValue {
    target: Target,
    found: Found,
    /// Its text is in [`HeldValues::copies`]. Otherwise it is in the batch, from `start` on.
    is_copied: bool,
    /// With `at`, its [`Origin`].
    is_earlier: bool,
    at: u32,
    start: u32,
    length: u32,
    /// Which child it came from, for a position from the end.
    child: u64,
}

const _: () = assert!(size_of::<HeldValue>() <= HELD_OVERHEAD / 2);

impl HeldValue {
    #[inline]
    fn origin(&self) -> Origin {
        Origin::new(self.is_earlier, self.at)
    }

    /// Enough of its text to show that it is too long.
    #[inline]
    fn kept_length(&self) -> usize {
        (self.length as usize).min(LONGEST_VALUE + 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct HeldValues {
    values: VecDeque<HeldValue>,
    copies: VecDeque<u8>,
    /// Their memory, with that of all that was held further out when the guard began.
    weight: usize,
    /// What lost values to the limit.
    lost: Vec<Target>,
}

impl HeldValues {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.lost.is_empty()
    }

    /// Makes an empty one count the memory of the guard around it.
    #[inline]
    pub fn begin_within(&mut self, outer: Option<&Self>) {
        self.weight = outer.filter(|outer| outer.lost.is_empty()).map_or(0, |outer| outer.weight);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.values.clear();
        self.copies.clear();
        self.lost.clear();
    }

    /// Adds a value. `bytes` are those of the batch.
    #[inline]
    pub fn push(&mut self, target: Target, found: Found, (text, bytes): (Text<'_>, &[u8]), origin: Origin, child: u64) {
        let (start, length, is_copied) = match &text {
            Text::Plain(range) => (range.start as u32, range.len() as u32, false),
            other => (0, other.bytes(bytes).len().min(LONGEST_VALUE + 1) as u32, true),
        };
        let (is_earlier, at) = origin.parts();
        let value = HeldValue { target, found, is_copied, is_earlier, at, start, length, child };
        if self.lost.is_empty() && self.weight + HELD_OVERHEAD + value.kept_length() <= MOST_HELD {
            self.weight += HELD_OVERHEAD + value.kept_length();
            self.values.push_back(value);
            if is_copied {
                self.copies.extend(&text.bytes(bytes)[..value.kept_length()]);
            }
        } else if !self.lost.contains(&target) {
            self.lost.push(target);
        }
    }

    /// Takes out the values of the children up to this one, and shows each whose target has lost none.
    #[inline]
    pub fn take(&mut self, child: u64, mut receive: impl FnMut(Target, Found, Text<'_>, Origin)) {
        while let Some(value) = self.values.pop_front_if(|value| value.child <= child) {
            let (start, length) = (value.start as usize, value.length as usize);
            let copied = if value.is_copied { length } else { 0 };
            if self.copies.as_slices().0.len() < copied {
                self.copies.make_contiguous();
            }
            if !self.lost.contains(&value.target) {
                let copy = &self.copies.as_slices().0[..copied];
                let text = if value.is_copied { Text::Decoded(copy) } else { Text::Plain(start..start + length) };
                receive(value.target, value.found, text, value.origin());
            }
            if value.is_copied {
                self.copies.drain(..copied);
            }
            self.weight -= HELD_OVERHEAD + value.kept_length();
        }
    }

    /// Drops the values of the children up to this one.
    #[inline]
    pub fn forget(&mut self, child: u64) {
        self.take(child, |_, _, _, _| {});
    }

    /// Takes out the targets that lost values to the limit.
    #[inline]
    pub fn take_lost(&mut self) -> impl Iterator<Item = Target> {
        self.lost.drain(..)
    }

    /// Makes the values fit for the next batch. `bytes` are those of the one that ends.
    pub fn end_batch(&mut self, bytes: &[u8], batch: &mut Batch) {
        self.values.iter_mut().for_each(|value| (value.is_earlier, value.at) = batch.hold_over(value.origin()).parts());
        let Some(first) = self.values.iter().position(|value| !value.is_copied) else { return };
        let later =
            self.values.range(first..).filter(|value| value.is_copied).map(HeldValue::kept_length).sum::<usize>();
        let mut later = self.copies.split_off(self.copies.len() - later).into_iter();
        for value in self.values.range_mut(first..) {
            if value.is_copied {
                self.copies.extend(later.by_ref().take(value.kept_length()));
            } else {
                self.copies.extend(&bytes[value.start as usize..][..value.kept_length()]);
                (value.is_copied, value.start, value.length) = (true, 0, value.kept_length() as u32);
            }
        }
    }
}
