//! Sorts integers by radix, from the highest bit in which they differ.
//!
//! Keys are mostly text and digits, in which few bits vary. So each pass first finds those bits, and makes its digit
//! of them alone. That takes a third less time than sorting by comparisons.

use std::ops::Range;

/// The low bits of an entry, which hold an index and are rarely needed to order it.
pub(super) const INDEX_BITS: u32 = 32;

/// So few entries are sorted by comparing each with all, which takes no branch that could be mispredicted.
pub(super) const MOST_RANKED: usize = 16;
/// A bucket of so few is left to one last insertion sort.
const MOST_INSERTED: usize = 8;
/// More are first halved in place, so that their copy stays small and in the cache.
const MOST_DISTRIBUTED: usize = 1 << 16;
const MOST_DIGIT_BITS: u32 = 12;

/// Reusable buffers for sorting.
#[derive(Default)]
pub(super) struct RadixSorter {
    copy: Vec<u128>,
    digits: Vec<u16>,
    counts: Vec<u32>,
    /// The stretches that are still to be distributed.
    buckets: Vec<Range<usize>>,
}

impl RadixSorter {
    /// No two `entries` may be equal.
    #[inline(always)]
    pub fn sort(&mut self, entries: &mut [u128]) {
        match entries {
            [left, right] => (*left, *right) = ((*left).min(*right), (*left).max(*right)),
            _ if entries.len() <= MOST_RANKED => sort_by_rank(entries),
            _ => self.sort_many(entries),
        }
    }

    fn sort_many(&mut self, entries: &mut [u128]) {
        if entries.is_sorted() {
            return;
        }
        self.buckets.push(0..entries.len());
        while let Some(bucket) = self.buckets.pop() {
            if bucket.len() > MOST_DISTRIBUTED {
                let middle = bucket.start.midpoint(bucket.end);
                entries[bucket.clone()].select_nth_unstable(middle - bucket.start);
                self.buckets.extend([bucket.start..middle, middle..bucket.end]);
            } else {
                self.distribute(&mut entries[bucket.clone()], bucket.start);
            }
        }
        sort_by_insertion(entries);
    }

    /// Orders `entries`, which begin at `start`, by one digit, and notes the buckets that need another.
    fn distribute(&mut self, entries: &mut [u128], start: usize) {
        let varying = entries.iter().fold(0, |varying, entry| varying | (entry ^ entries[0]));
        if varying >> INDEX_BITS == 0 {
            return entries.sort_unstable();
        }
        let digit = Digit::new(varying >> INDEX_BITS << INDEX_BITS, MOST_DIGIT_BITS.min(entries.len().ilog2() + 1));
        let Self { copy, digits, counts, buckets } = self;
        counts.clear();
        counts.resize(1 << digit.bits, 0);
        let counts = &mut counts[..];
        digits.clear();
        digits.extend(entries.iter().map(|&entry| digit.of(entry)).inspect(|&digit| counts[usize::from(digit)] += 1));
        let mut at = 0;
        for count in counts.iter_mut() {
            let length = std::mem::replace(count, at);
            if length as usize > MOST_INSERTED {
                buckets.push(start + at as usize..start + (at + length) as usize);
            }
            at += length;
        }
        copy.clear();
        copy.extend_from_slice(entries);
        for (&entry, &digit) in copy.iter().zip(digits.iter()) {
            let place = &mut counts[usize::from(digit)];
            entries[*place as usize] = entry;
            *place += 1;
        }
    }
}

/// The highest bits that vary among some entries, packed side by side.
struct Digit {
    /// The leading bits to pass over, so that the rest lies in one word.
    skipped: u32,
    /// The shift and the mask that put each stretch of bits in its place.
    parts: [(u32, u64); 3],
    bits: u32,
}

impl Digit {
    #[inline]
    fn new(varying: u128, most_bits: u32) -> Self {
        let skipped = varying.leading_zeros().min(64 - INDEX_BITS);
        let (mut varying, mut bits) = ((varying << skipped >> 64) as u64, 0);
        let mut stretches = [(0, 0); 3];
        for stretch in &mut stretches {
            let top = varying.leading_zeros();
            let to_end_of_byte = 8 - (top + skipped) % 8;
            let length =
                to_end_of_byte.max(varying.unbounded_shl(top).leading_ones()).min(most_bits - bits).min(64 - top);
            if length == 0 {
                break;
            }
            *stretch = (64 - top - length, length);
            varying &= (1 << stretch.0) - 1;
            bits += length;
        }
        let (mut parts, mut below) = ([(0, 0); 3], bits);
        for (part, (lowest, length)) in parts.iter_mut().zip(stretches) {
            below -= length;
            *part = (lowest - below, ((1 << length) - 1) << below);
        }
        Self { skipped, parts, bits }
    }

    #[inline(always)]
    fn of(&self, entry: u128) -> u16 {
        let word = (entry << (self.skipped % 64) >> 64) as u64;
        self.parts.iter().fold(0, |digit, &(shift, mask)| digit | (word >> shift & mask)) as u16
    }
}

#[inline]
fn sort_by_rank(entries: &mut [u128]) {
    let mut sorted = [0; MOST_RANKED];
    for &entry in entries.iter() {
        let rank: usize = entries.iter().map(|&other| usize::from(other < entry)).sum();
        sorted[rank % MOST_RANKED] = entry;
    }
    entries.copy_from_slice(&sorted[..entries.len()]);
}

fn sort_by_insertion(entries: &mut [u128]) {
    for next in 1..entries.len() {
        let (entry, mut at) = (entries[next], next);
        if entries[at - 1] > entry {
            while at > 0 && entries[at - 1] > entry {
                entries[at] = entries[at - 1];
                at -= 1;
            }
            entries[at] = entry;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_sorted_whichever_bits_vary() {
        let mut state = 1_u128;
        let mut random = move || {
            state = state.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
            state ^ state >> 64
        };
        let mut sorter = RadixSorter::default();
        for length in (0..40).chain([100, 1000]).cycle().take(1500).chain([MOST_DISTRIBUTED as u128 + 9]) {
            let mask = (0..random() % 7).fold(u128::MAX, |mask, _| mask & random()) >> (random() % 100) << INDEX_BITS;
            let mut entries: Vec<_> = (0..length).rev().map(|index| random() & mask | index).collect();
            let mut expected = entries.clone();
            expected.sort_unstable();
            sorter.sort(&mut entries);
            assert!(entries == expected, "{length} entries under the mask {mask:x}");
        }
    }
}
