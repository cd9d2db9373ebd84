//! Where in its input the current batch begins.

use crate::error::Place;
use crate::read::{Keys, Position};

/// The name of the input that is being read, and the lines and records of it before the current batch.
pub(crate) struct Location {
    pub file: String,
    pub position: Position,
    /// For each transaction.
    pub(super) records: Vec<u64>,
}

impl Location {
    pub(super) fn new(file: &str, transactions: usize) -> Self {
        Self { file: file.to_owned(), position: Position::default(), records: vec![0; transactions] }
    }

    /// The place of an offset into the `bytes` of the current batch.
    pub fn place(&self, bytes: &[u8], at: usize) -> Place {
        self.position.after(&bytes[..at]).in_file(&self.file)
    }

    /// The place of what concerns the whole input.
    pub(super) fn top(&self) -> Place {
        Position::default().in_file(&self.file)
    }

    /// Moves past the batch that has these keys.
    pub(super) fn pass(&mut self, keys: &Keys) {
        self.position = self.position.then(keys.extent);
        self.records.iter_mut().zip(&keys.counts).for_each(|(before, count)| *before += count);
    }
}
