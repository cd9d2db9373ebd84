//! Finds the bytes that can end a row or a cell, 64 at a time.

use wide::u8x16;

/// The offsets of line breaks and of two more bytes, in order.
#[derive(Clone)]
pub(in crate::format) struct Marks<'a> {
    pub bytes: &'a [u8],
    sought: [u8; 2],
    block: usize,
    /// A bit for each mark of the block that has not been taken.
    waiting: u64,
}

impl<'a> Marks<'a> {
    pub fn new(bytes: &'a [u8], from: usize, sought: [u8; 2]) -> Self {
        let mut marks = Self { bytes, sought, block: from, waiting: 0 };
        marks.waiting = marks.find(&bytes[from..]);
        marks
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<usize> {
        while self.waiting == 0 {
            self.block += 64;
            self.waiting = self.find(self.bytes.get(self.block..).filter(|rest| !rest.is_empty())?);
        }
        let at = self.block + self.waiting.trailing_zeros() as usize;
        self.waiting &= self.waiting - 1;
        Some(at)
    }

    #[inline(always)]
    fn find(&self, rest: &[u8]) -> u64 {
        let marks = [self.sought[0], self.sought[1], b'\n', b'\r'];
        let Some(block) = rest.first_chunk::<64>() else {
            return rest.iter().rev().fold(0, |found, byte| found << 1 | u64::from(marks.contains(byte)));
        };
        block.as_chunks().0.iter().rev().fold(0, |found, &chunk| {
            let [first, second, third, fourth] = marks.map(|mark| u8x16::from_array(chunk).simd_eq(u8x16::splat(mark)));
            found << 16 | u64::from((first | second | third | fourth).to_bitmask())
        })
    }
}
