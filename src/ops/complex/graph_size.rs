//! Measures the links of a graph, which cannot go to disk.

use super::memory::{BYTES_PER_LINK, BYTES_PER_RECORD, MOST_RECORDS};
use super::rules::Rules;
use crate::error::{Error, ErrorCode, Result};
use crate::order::store::Store;

/// The links may take this much under any budget. It is part of the allowance above the budget.
const SMALLEST_BUDGET: usize = 1 << 20;

#[derive(Default)]
pub(super) struct GraphSize {
    records: usize,
    links: usize,
    /// The most memory that the keys and linking them take.
    pub bytes: usize,
}

impl GraphSize {
    #[inline]
    pub fn add(&mut self, key: &[u8], rules: &Rules) {
        let mut links = 0;
        rules.shape.each_parent(rules.link(key), |_| links += 1);
        self.records += 1;
        self.links += links;
        self.bytes += key.len() + BYTES_PER_RECORD + links * BYTES_PER_LINK;
    }

    pub fn fits(&self, store: &Store) -> bool {
        self.can_be_numbered() && self.bytes <= store.allowance.budget.max(SMALLEST_BUDGET)
    }

    fn can_be_numbered(&self) -> bool {
        self.records.max(self.links) < MOST_RECORDS
    }

    pub fn expect_fitting(&self, store: &Store) -> Result<()> {
        if self.fits(store) {
            return Ok(());
        }
        if !self.can_be_numbered() {
            let message = format!("a graph must have fewer than {MOST_RECORDS} records, and as few links");
            return Err(Error::new(ErrorCode::OutOfMemory, message));
        }
        let (needed, count) = (self.bytes.div_ceil(1 << 20), self.records);
        let message = format!("the links of these {count} records need {needed} MiB, which is more than the budget");
        Err(Error::new(ErrorCode::OutOfMemory, message)
            .with_hint(format!("add ⟦memory {needed}M⟧ or more: under ⟦graph⟧, only the records can wait on disk")))
    }
}
