//! What linking finds out about a record.

use crate::error::Reason;

/// Where a record goes.
#[derive(Clone, Copy)]
pub(super) enum Fate {
    /// Matched records are written in the order of their ranks, which may have gaps.
    Matched {
        rank: u64,
    },
    Unmatched(Cause),
}

/// Why a record is unmatched.
#[derive(Clone, Copy)]
pub(crate) struct Cause {
    pub reason: Reason,
    /// Which of its parents that is about, from 0.
    pub(super) parent: u32,
}

impl Cause {
    /// Whether the record is itself at fault. Every other unmatched record has such an ancestor.
    pub fn is_own(self) -> bool {
        self.reason != Reason::UnmatchedAncestor
    }

    /// The first reason that applies to a record with one parent. `own` is what is wrong with it or with its link.
    pub(super) fn of(own: Option<Reason>, is_on_cycle: bool) -> Self {
        let reason = match own {
            Some(Reason::Schema) | None if is_on_cycle => Reason::Cycle,
            own => own.unwrap_or(Reason::UnmatchedAncestor),
        };
        Self { reason, parent: 0 }
    }
}

/// A record whose id stops the run. Records are counted from 0.
#[derive(Debug)]
pub(crate) struct BadId {
    pub(super) record: u64,
    pub(super) id: Vec<u8>,
    /// The first record with that id, if it is repeated. Otherwise it is null or marks a root.
    pub(super) first_holder: Option<u64>,
}

impl BadId {
    pub(super) fn earlier(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).min_by_key(|bad| bad.record)
    }
}
