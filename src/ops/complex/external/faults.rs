//! What is wrong with records themselves or with their own links: noted in any order, and read in input order.

use super::buckets::{Bucketing, Buckets};
use crate::error::Reason;
use crate::error::Result;

/// Of several reasons for one record, the earliest here is kept.
const BY_PRECEDENCE: [Reason; 8] = [
    Reason::Malformed,
    Reason::InvalidValue,
    Reason::AmbiguousValue,
    Reason::SeveralValues,
    Reason::NoId,
    Reason::DuplicateId,
    Reason::MissingParent,
    Reason::Schema,
];

const NONE: u8 = u8::MAX;

pub(super) struct OwnFaults<'s> {
    bucketing: Bucketing<'s>,
    noted: Buckets<'s, 2>,
    /// For each record of the open bucket, an index into [`BY_PRECEDENCE`].
    current: Vec<u8>,
    bucket: Option<usize>,
}

impl<'s> OwnFaults<'s> {
    pub fn new(bucketing: Bucketing<'s>) -> Self {
        Self { bucketing, noted: Buckets::new(bucketing), current: Vec::new(), bucket: None }
    }

    pub fn note(&mut self, record: u64, reason: Reason) -> Result<()> {
        let index = BY_PRECEDENCE.iter().position(|&known| known == reason).unwrap_or(0);
        self.noted.file(record, [record, index as u64])
    }

    /// Records must be asked for in ascending order.
    #[inline]
    pub fn of(&mut self, record: u64) -> Result<Option<Reason>> {
        let bucket = self.bucketing.bucket(record);
        if self.bucket.replace(bucket) != Some(bucket) {
            self.current = vec![NONE; self.bucketing.span()];
            self.noted.drain(bucket, |[record, index]| {
                let known = &mut self.current[self.bucketing.index(record)];
                *known = (*known).min(index as u8);
                Ok(())
            })?;
        }
        Ok(BY_PRECEDENCE.get(usize::from(self.current[self.bucketing.index(record)])).copied())
    }
}
