//! The in-memory sort: twelve key bytes at a time, packed with the record's index into one integer.

use std::ops::Range;

use super::radix::{INDEX_BITS, MOST_RANKED, RadixSorter};

const WINDOW: usize = 12;

/// For each length up to a window's, that many bytes of ones in the top of an integer.
const MASKS: [u128; WINDOW + 1] = {
    let (mut masks, mut length) = ([0; WINDOW + 1], 1);
    while length <= WINDOW {
        masks[length] = !(u128::MAX >> (8 * length));
        length += 1;
    }
    masks
};

/// A shorter prefix that all keys share is not worth finding.
const SHORTEST_SKIPPED: usize = 8;

/// Reusable buffers for ordering lists.
#[derive(Default)]
pub(crate) struct KeySorter {
    /// A window of the key, above the index. The index breaks ties, which makes the sort stable.
    entries: Vec<u128>,
    /// Stretches of entries whose keys agree up to an offset.
    ties: Vec<(Range<usize>, usize)>,
    repeats: Vec<Range<usize>>,
    radix: RadixSorter,
}

impl KeySorter {
    /// Orders `indexes` by their keys, and equal keys by index. `key` tells where in `arena` a key is.
    pub fn sort(
        &mut self,
        indexes: impl IntoIterator<Item = u32>,
        arena: &[u8],
        key: impl Fn(u32) -> Range<usize>,
    ) -> impl ExactSizeIterator<Item = u32> {
        self.entries.clear();
        self.repeats.clear();
        self.entries.extend(indexes.into_iter().map(u128::from));
        let mut next = Some((0..self.entries.len(), 0));
        while let Some((stretch, mut offset)) = next {
            let entries = &mut self.entries[stretch.clone()];
            if entries.len() > MOST_RANKED || offset > 2 * WINDOW {
                offset = shared_length(entries, arena, &key, offset);
            }
            for entry in entries.iter_mut() {
                let index = *entry as u32;
                *entry = window(arena, key(index), offset) | u128::from(index);
            }
            self.radix.sort(entries);
            let mut start = stretch.start;
            for tied in entries.chunk_by(|left, right| left >> INDEX_BITS == right >> INDEX_BITS) {
                if tied.len() > 1 && key(tied[0] as u32).len() > offset + WINDOW {
                    self.ties.push((start..start + tied.len(), offset + WINDOW));
                } else if tied.len() > 1 {
                    self.repeats.push(start + 1..start + tied.len());
                }
                start += tied.len();
            }
            next = self.ties.pop();
        }
        self.entries.iter().map(|&entry| entry as u32)
    }

    /// The places in the last order whose key equals that of the place before, in no order.
    pub(super) fn repeats(&self) -> impl Iterator<Item = usize> {
        self.repeats.iter().cloned().flatten()
    }
}

/// The key's bytes from `offset` on in the top of an integer, padded with zeros.
#[inline(always)]
fn window(arena: &[u8], key: Range<usize>, offset: usize) -> u128 {
    let start = key.end.min(key.start + offset);
    let length = WINDOW.min(key.end - start);
    let bytes = arena[start..].first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..length].copy_from_slice(&arena[start..start + length]);
        padded
    });
    u128::from_be_bytes(bytes) & MASKS[length]
}

/// How far the keys of `tied` agree, given that they do up to `known`. Skips long shared prefixes in one pass.
fn shared_length(tied: &[u128], arena: &[u8], key: impl Fn(u32) -> Range<usize>, known: usize) -> usize {
    let rest = |entry: u128| arena[key(entry as u32)].get(known..).unwrap_or_default();
    let mut shared = rest(tied[0]);
    // In keys that are partly in order, the last differs most from the first.
    for &entry in tied[1..].iter().rev() {
        if shared.len() < SHORTEST_SKIPPED {
            return known;
        }
        shared = &shared[..common_prefix(shared, rest(entry))];
    }
    known + shared.len()
}

/// The number of leading bytes that are equal.
#[inline]
fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let mut at = 0;
    for (left, right) in left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0) {
        let difference = u64::from_le_bytes(*left) ^ u64::from_le_bytes(*right);
        if difference != 0 {
            return at + difference.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + left[at..].iter().zip(&right[at..]).take_while(|(left, right)| left == right).count()
}
