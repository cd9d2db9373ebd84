//! The in-memory sort. It packs a *window* of key bytes above each record's index into one integer, sorts those, and
//! sorts the records whose windows agree again by the next.
//!
//! ```text
//! entry   window: 4 to 7 bytes | index: as few bytes as the largest needs
//! ```

use std::ops::Range;

const WORD: usize = size_of::<u64>();

/// For each length up to a word's, that many bytes of ones in its top.
const MASKS: [u64; WORD + 1] = {
    let (mut masks, mut length) = ([0; WORD + 1], 1);
    while length <= WORD {
        masks[length] = u64::MAX << (8 * (WORD - length));
        length += 1;
    }
    masks
};

/// So few records are searched for a prefix that they all share only once their keys have agreed for long.
const FEW_RECORDS: usize = 32;
const LONG_AGREEMENT: usize = 24;

/// Reusable buffers for ordering lists.
#[derive(Default)]
pub(crate) struct KeySorter {
    /// The index breaks ties, which makes the sort stable.
    entries: Vec<u64>,
    /// Stretches of entries whose keys agree up to an offset.
    ties: Vec<(Range<usize>, usize)>,
    repeats: Vec<Range<usize>>,
    #[cfg(target_arch = "x86_64")]
    spare: Vec<u64>,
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
        let mut index_bits = 1;
        self.entries.extend(indexes.into_iter().map(u64::from).inspect(|index| index_bits |= index));
        let width = index_bits.leading_zeros() as usize / 8;
        let index_mask = !MASKS[width];
        let key = |entry: u64| key((entry & index_mask) as u32);

        let mut next = Some((0..self.entries.len(), 0));
        while let Some((stretch, mut offset)) = next {
            let entries = &mut self.entries[stretch.clone()];
            if entries.len() > FEW_RECORDS || offset > LONG_AGREEMENT {
                offset = shared_length(entries, arena, key, offset);
            }
            for entry in entries {
                *entry = word_at(arena, key(*entry), offset) & !index_mask | *entry & index_mask;
            }
            self.sort_entries(stretch.clone(), index_mask);
            let (entries, mut end) = (&self.entries[..stretch.end], stretch.start);
            while let Some(untied) = entries[end..].windows(2).position(|pair| pair[0] ^ pair[1] <= index_mask) {
                let (start, highest) = (end + untied, entries[end + untied] | index_mask);
                end = start + 2 + entries[start + 2..].iter().take_while(|&&entry| entry <= highest).count();
                if key(entries[start]).len() > offset + width {
                    self.ties.push((start..end, offset + width));
                } else {
                    self.repeats.push(start + 1..end);
                }
            }
            next = self.ties.pop();
        }
        self.entries.iter().map(move |&entry| (entry & index_mask) as u32)
    }

    /// The places in the last order whose key equals that of the place before, in no order.
    pub(super) fn repeats(&self) -> impl Iterator<Item = usize> {
        self.repeats.iter().cloned().flatten()
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn sort_entries(&mut self, stretch: Range<usize>, index_mask: u64) {
        let entries = &mut self.entries[stretch];
        if let [left, right] = entries {
            (*left, *right) = ((*left).min(*right), (*left).max(*right));
            return;
        }
        #[cfg(target_arch = "x86_64")]
        if super::vector_sort::sort(entries, index_mask, &mut self.spare) {
            return;
        }
        entries.sort_unstable();
    }
}

/// The most keys for [`ranks`].
pub(crate) const MOST_RANKED: usize = 16;

/// The place of each of a few keys in their stable order. Comparing all pairs needs no branch on the outcomes.
#[inline(always)]
pub(crate) fn ranks(count: usize, arena: &[u8], key: impl Fn(usize) -> Range<usize>) -> [u8; MOST_RANKED] {
    let (mut words, mut ranks) = ([0; MOST_RANKED], [0; MOST_RANKED]);
    for later in 0..count.min(MOST_RANKED) {
        let (word, mut rank) = (word_at(arena, key(later), 0), later as u8);
        words[later] = word;
        for earlier in 0..later {
            let overtakes =
                if word == words[earlier] { arena[key(later)] < arena[key(earlier)] } else { word < words[earlier] };
            ranks[earlier] += u8::from(overtakes);
            rank -= u8::from(overtakes);
        }
        ranks[later] = rank;
    }
    ranks
}

/// The key's bytes from `offset` on in the top of an integer, padded with zeros.
#[inline(always)]
fn word_at(arena: &[u8], key: Range<usize>, offset: usize) -> u64 {
    let start = key.start + offset;
    let length = WORD.min(key.end.saturating_sub(start));
    let bytes = arena.get(start..start + WORD).and_then(|bytes| bytes.try_into().ok()).unwrap_or_else(|| {
        let mut padded = [0; WORD];
        padded[..length].copy_from_slice(&arena[key.end - length..key.end]);
        padded
    });
    u64::from_be_bytes(bytes) & MASKS[length]
}

/// How far the keys of `tied` agree, given that they do up to `known`. Skips long shared prefixes in one pass.
fn shared_length(tied: &[u64], arena: &[u8], key: impl Fn(u64) -> Range<usize>, known: usize) -> usize {
    let rest = |entry: u64| arena[key(entry)].get(known..).unwrap_or_default();
    let mut shared = rest(tied[0]);
    // In keys that are partly in order, the last differs most from the first.
    for &entry in tied[1..].iter().rev() {
        if shared.len() < WORD {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_any_length_and_shape_are_sorted_stably() {
        let shapes: [fn(u64, u64) -> u64; 7] = [
            |_, random| random,
            |_, random| random % 3,
            |_, random| random & 0x0100_0300_0000_0101,
            |_, random| random | !0x0F01,
            |index, _| index,
            |index, _| !index,
            |index, _| (index % 100).abs_diff(50) << 40,
        ];
        let mut sorter = KeySorter::default();
        for (length, shape) in (0..300).chain([5000, 70_000]).flat_map(|length| shapes.map(|shape| (length, shape))) {
            let random =
                |index: u64| (index + length).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(77);
            let keys: Vec<_> = (0..length).map(|index| shape(index, random(index)).to_be_bytes()).collect();
            let mut expected: Vec<_> = (0..length as u32).collect();
            expected.sort_by_key(|&index| keys[index as usize]);
            let key = |index| 8 * index as usize..8 * index as usize + 8;
            assert!(
                sorter.sort(0..length as u32, keys.as_flattened(), key).eq(expected.iter().copied()),
                "{length} keys"
            );
            let repeats = expected.windows(2).filter(|pair| keys[pair[0] as usize] == keys[pair[1] as usize]);
            assert_eq!(sorter.repeats().count(), repeats.count());
        }
    }

    #[test]
    fn indexes_may_take_all_their_bits_and_come_in_any_order() {
        let key = |index: u32| if index.is_multiple_of(2) { 0..6 } else { 6..12 };
        let mut sorter = KeySorter::default();
        assert!(sorter.sort([u32::MAX - 1, 0, u32::MAX, 7], b"sharedsharea", key).eq([7, u32::MAX, 0, u32::MAX - 1]));
    }
}
