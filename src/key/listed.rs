//! The places of the texts of `order`. A million of them take one buffer and one table.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Clone, Debug, Default)]
pub(super) struct ListedTexts {
    /// The keys one after the other.
    keys: Vec<u8>,
    entries: HashTable<Entry>,
    hasher: RandomState,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: u32,
    end: u32,
    place: u32,
}

impl Entry {
    fn key(self, keys: &[u8]) -> &[u8] {
        &keys[self.start as usize..self.end as usize]
    }
}

impl ListedTexts {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Gives `key` the next place. False if it has one already.
    pub(super) fn insert(&mut self, key: &[u8]) -> bool {
        let is_new = self.place(key).is_none();
        if is_new {
            let Self { keys, entries, hasher } = self;
            let start = keys.len() as u32;
            keys.extend_from_slice(key);
            let entry = Entry { start, end: keys.len() as u32, place: entries.len() as u32 };
            entries.insert_unique(hasher.hash_one(key), entry, |entry| hasher.hash_one(entry.key(keys)));
        }
        is_new
    }

    /// The place of `key`, from 0.
    #[inline]
    pub(super) fn place(&self, key: &[u8]) -> Option<u32> {
        self.entries.find(self.hasher.hash_one(key), |entry| entry.key(&self.keys) == key).map(|entry| entry.place)
    }
}
