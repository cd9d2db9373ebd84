//! Bytes that stay in memory, and never change.

use std::ops::Deref;

use super::slab::{SlabBytes, Slabs};

pub(crate) enum KeptBytes {
    Heap(Vec<u8>),
    Slab(SlabBytes),
}

impl Slabs {
    /// Joins `parts`: in a slab if that suits them, and else on the heap.
    pub fn keep(&mut self, parts: &[&[u8]]) -> KeptBytes {
        self.copy(parts).map_or_else(|| KeptBytes::Heap(parts.concat()), KeptBytes::Slab)
    }
}

impl Deref for KeptBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Slab(bytes) => bytes,
        }
    }
}
