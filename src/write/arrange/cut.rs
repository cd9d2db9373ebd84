//! `unique` and `limit`.

use crate::job::TransactionPlan;
use crate::read::{group_of, may_be_duplicate};

/// Decides, record by record in key order, which of one list are kept.
#[derive(Clone, Debug)]
pub(crate) struct Cut {
    unique: bool,
    limit: u64,
    /// How many more records of the list, or of the current group, are kept.
    room: u64,
    /// Where the limit counts within groups: the start of the key that the current group shares.
    group: Option<Vec<u8>>,
}

impl Cut {
    #[inline]
    pub fn new(plan: &TransactionPlan) -> Self {
        let limit = plan.limit.unwrap_or(u64::MAX);
        Self { unique: plan.unique, limit, room: limit, group: plan.limits_groups().then(Vec::new) }
    }

    /// A cut that keeps every record.
    pub fn none() -> Self {
        Self { unique: false, limit: u64::MAX, room: u64::MAX, group: None }
    }

    /// `repeats` tells whether the record before has the same key.
    #[inline(always)]
    pub fn keeps(&mut self, key: &[u8], repeats: impl FnOnce() -> bool) -> bool {
        if let Some(current) = &mut self.group {
            let group = group_of(key);
            if group != Some(current) {
                group.unwrap_or_default().clone_into(current);
                self.room = self.limit;
            }
        }
        let is_kept = self.room > 0 && !(self.unique && may_be_duplicate(key) && repeats());
        self.room -= u64::from(is_kept);
        is_kept
    }

    /// Whether it keeps every record.
    pub fn is_none(&self) -> bool {
        !self.unique && self.limit == u64::MAX
    }

    pub fn is_unique(&self) -> bool {
        self.unique
    }

    /// How many more records may be kept without a look at their keys.
    pub fn room(&self) -> u64 {
        if self.group.is_some() { 0 } else { self.room }
    }

    /// Keeps `count` records without a look at them. There must be room, and with `unique` none may repeat a key.
    pub fn keep_all(&mut self, count: u64) {
        self.room -= count;
    }

    /// Whether the list, or the current group, has all the records that it may keep.
    pub fn is_full(&self) -> bool {
        self.room == 0
    }
}
