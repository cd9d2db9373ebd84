//! The places of the texts of `order`. A million of them take one buffer and one table.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::{HashTable, hash_table};

#[derive(Clone, Debug, Default)]
pub(super) struct ListedTexts {
    /// The keys one after the other.
    keys: Vec<u8>,
    entries: HashTable<ListedText>,
    hasher: RandomState,
}

#[derive(Clone, Copy, Debug)]
struct ListedText {
    start: u32,
    end: u32,
    place: u32,
    /// Kept so that the table can grow, and turn down most other keys, without a look at the buffer.
    hash: u32,
}

impl ListedText {
    fn is(&self, hash: u32, key: &[u8], keys: &[u8]) -> bool {
        self.hash == hash && keys[self.start as usize..self.end as usize] == *key
    }
}

impl ListedTexts {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Gives `key` the next place. False if it has one already.
    pub(super) fn insert(&mut self, key: &[u8]) -> bool {
        let (hash, start, place) = (self.hash(key), self.keys.len() as u32, self.entries.len() as u32);
        let slot =
            self.entries.entry(spread(hash), |entry| entry.is(hash, key, &self.keys), |entry| spread(entry.hash));
        let hash_table::Entry::Vacant(slot) = slot else { return false };
        self.keys.extend_from_slice(key);
        slot.insert(ListedText { start, end: self.keys.len() as u32, place, hash });
        true
    }

    /// The place of `key`, from 0.
    #[inline]
    pub(super) fn place(&self, key: &[u8]) -> Option<u32> {
        let hash = self.hash(key);
        self.entries.find(spread(hash), |entry| entry.is(hash, key, &self.keys)).map(|entry| entry.place)
    }

    fn hash(&self, key: &[u8]) -> u32 {
        self.hasher.hash_one(key) as u32
    }
}

/// The table reads both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
