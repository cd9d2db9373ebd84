//! Finds *marks*, the bytes that can end a row or a cell, many at a time.

use std::ops::Range;

use wide::u8x16;

/// A bit for each of the `WIDTH` bytes from `at` on that is one of those `sought`.
#[inline(always)]
pub(in crate::format) fn marks_at<const WIDTH: usize>(bytes: &[u8], at: usize, sought: &[u8]) -> u64 {
    let Some(block) = bytes[at..].first_chunk::<WIDTH>() else { return marks_near_end(&bytes[at..], sought) };
    let mut marks = 0;
    for (index, &chunk) in block.as_chunks().0.iter().enumerate() {
        let mut found = u8x16::splat(0);
        for &mark in sought {
            found |= u8x16::from_array(chunk).simd_eq(u8x16::splat(mark));
        }
        marks |= u64::from(found.to_bitmask()) << (16 * index);
    }
    marks
}

#[cold]
fn marks_near_end(rest: &[u8], sought: &[u8]) -> u64 {
    rest.iter().rev().fold(0, |found, byte| found << 1 | u64::from(sought.contains(byte)))
}

/// The offset of the first byte `within` a range that is one of those `sought`. `WIDTH` is how far that usually is.
#[inline(always)]
pub(in crate::format) fn next_mark<const WIDTH: usize>(
    bytes: &[u8],
    within: Range<usize>,
    sought: &[u8],
) -> Option<usize> {
    let mut at = within.start;
    while at < within.end {
        match marks_at::<WIDTH>(bytes, at, sought) {
            0 => at += WIDTH,
            marks => return Some(at + marks.trailing_zeros() as usize).filter(|&mark| mark < within.end),
        }
    }
    None
}
