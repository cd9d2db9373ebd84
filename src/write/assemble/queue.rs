//! Records that wait in the order in which they came: those that were set aside, or dropped.

use crate::error::Result;
use crate::order::Body;
use crate::order::store::{Destination, Rope, RopeReader, Store};

/// Each record after its length, which takes 8 bytes.
pub(crate) struct RecordQueue<'s> {
    store: &'s Store,
    rope: Rope<'s>,
    pub count: u64,
}

impl<'s> RecordQueue<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, rope: Rope::new(store), count: 0 }
    }

    #[inline]
    pub fn push(&mut self, body: Body<'_>) -> Result<()> {
        self.count += 1;
        self.rope.put(&body.length().to_le_bytes())?;
        body.write_to(&mut self.rope, self.store)
    }

    pub fn held(&self) -> usize {
        self.rope.held()
    }

    pub fn spill(&mut self) -> Result<()> {
        self.rope.spill()
    }

    pub fn into_reader(self) -> QueueReader<'s> {
        QueueReader { rope: self.rope.into_reader(), left: self.count, length: Vec::new() }
    }
}

pub(crate) struct QueueReader<'s> {
    rope: RopeReader<'s>,
    left: u64,
    length: Vec<u8>,
}

impl QueueReader<'_> {
    /// Writes up to `most` records, each after `separator`, and returns how many.
    pub fn write(&mut self, separator: &[u8], most: u64, destination: &mut impl Destination) -> Result<u64> {
        let count = most.min(self.left);
        self.left -= count;
        for _ in 0..count {
            self.length.clear();
            self.rope.copy_to(8, &mut self.length)?;
            destination.put(separator)?;
            self.rope.copy_to(u64::from_le_bytes(self.length.as_chunks().0[0]), destination)?;
        }
        Ok(count)
    }
}
