//! `unique` and `limit`.

use crate::job::TransactionPlan;
use crate::read::may_be_duplicate;

/// Decides, record by record in key order, which of one list are kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    unique: bool,
    room: u64,
}

impl Cut {
    #[inline]
    pub fn new(plan: &TransactionPlan) -> Self {
        Self { unique: plan.unique, room: plan.limit.unwrap_or(u64::MAX) }
    }

    /// `repeats` tells whether the record before has the same key.
    #[inline(always)]
    pub fn keeps(&mut self, key: &[u8], repeats: impl FnOnce() -> bool) -> bool {
        let is_kept = self.room > 0 && !(self.unique && may_be_duplicate(key) && repeats());
        self.room -= u64::from(is_kept);
        is_kept
    }

    pub fn is_full(&self) -> bool {
        self.room == 0
    }
}
