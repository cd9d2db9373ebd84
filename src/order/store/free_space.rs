//! Which stretches of the temporary file can be written again.

use std::collections::{BTreeMap, BTreeSet};

/// Beyond so many holes the smallest are forgotten, so that memory does not grow with the file.
const MOST_HOLES: usize = 8192;

#[derive(Default)]
pub(super) struct FreeSpace {
    /// All from here on is free.
    end: u64,
    /// The length of each hole, by its address. No two touch.
    by_address: BTreeMap<u64, u64>,
    /// The length and address of each.
    by_length: BTreeSet<(u64, u64)>,
}

impl FreeSpace {
    /// The address of the smallest hole that fits, or else of the end.
    pub fn allocate(&mut self, length: u64) -> u64 {
        let Some(&(size, address)) = self.by_length.range((length, 0)..).next() else {
            self.end += length;
            return self.end - length;
        };
        self.remove(address);
        if size > length {
            self.release(address + length, size - length);
        }
        address
    }

    pub fn release(&mut self, mut address: u64, mut length: u64) {
        length += self.remove(address + length);
        if let Some((&before, _)) =
            self.by_address.range(..address).next_back().filter(|(at, size)| *at + *size == address)
        {
            (address, length) = (before, length + self.remove(before));
        }
        if address + length == self.end {
            self.end = address;
            return;
        }
        self.by_address.insert(address, length);
        self.by_length.insert((length, address));
        if let Some(&(_, smallest)) = self.by_length.first().filter(|_| self.by_length.len() > MOST_HOLES) {
            self.remove(smallest);
        }
    }

    /// Forgets the hole at `address`, and returns its length. That is 0 if there is none.
    fn remove(&mut self, address: u64) -> u64 {
        let length = self.by_address.remove(&address).unwrap_or(0);
        self.by_length.remove(&(length, address));
        length
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_holes_are_used_as_one() {
        let mut space = FreeSpace::default();
        assert_eq!([10; 5].map(|length| space.allocate(length)), [0, 10, 20, 30, 40]);
        [30, 10, 20].into_iter().for_each(|address| space.release(address, 10));
        assert_eq!([31, 25, 6, 5].map(|length| space.allocate(length)), [50, 10, 81, 35]);
        space.release(81, 6);
        assert_eq!(space.allocate(99), 81);
    }

    #[test]
    fn the_holes_that_it_remembers_are_few() {
        let mut space = FreeSpace::default();
        space.allocate(1 << 20);
        (0..20_000).for_each(|hole| space.release(2 * hole, 1));
        assert_eq!((space.by_address.len(), space.by_length.len()), (MOST_HOLES, MOST_HOLES));
    }
}
