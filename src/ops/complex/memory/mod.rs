//! Links that fit in memory, to an order.
//!
//! Shuffled records make nearly every access a cache miss, so each step works on batches whose loads do not depend on
//! each other.

mod families;
mod graph;
mod ids;
mod siblings;
mod tree;
mod unreached;
mod walk;

use super::column::Column;
use super::fate::{BadId, Cause};
use super::pace::Pace;
use super::rules::Rules;
use crate::error::Result;
use crate::monitor::Phase;
use crate::order::in_order;
use crate::order::store::Store;
pub(super) use graph::{BYTES_PER_LINK, BYTES_PER_RECORD};
use ids::Ids;

/// The most records that can be linked in memory.
pub(crate) const MOST_RECORDS: usize = (u32::MAX / 2 - 1) as usize;

/// The most memory that linking a tree takes for each record, besides its key.
pub(super) const WORKING_BYTES: usize = 36;

/// In place of a parent's number: the record is a root.
const ROOT: u32 = u32::MAX;
/// In place of a parent's number: no record has that id.
const MISSING: u32 = u32::MAX - 1;
/// In place of a parent's number: the record is unmatched for its own sake, so its link is not followed.
const REJECTED: u32 = u32::MAX - 2;

/// The records in one task of a thread.
const SHARE: usize = 1 << 13;

/// The hierarchy that a list's links describe. Records are numbered from 0, in input order.
pub(crate) struct Forest {
    /// The matched records in their new order.
    pub order: Vec<u32>,
    /// The other records, in input order.
    pub unmatched: Vec<(u32, Cause)>,
    parents: Vec<u32>,
}

impl Forest {
    /// The parent of a matched record. Of several, it is the one that visited it.
    pub fn parent(&self, record: u32) -> Option<u32> {
        Some(self.parents[record as usize]).filter(|&parent| parent < REJECTED)
    }

    /// The order and the unmatched records.
    pub(super) fn into_parts(self) -> (Vec<u32>, Vec<(u32, Cause)>) {
        (self.order, self.unmatched)
    }
}

/// How many records of an order are in another place than in the input.
pub(crate) fn moved(order: &[u32]) -> u64 {
    order.iter().zip(0..).filter(|&(&record, place)| record != place).count() as u64
}

/// What every step of linking needs.
#[derive(Clone, Copy)]
pub(crate) struct Linker<'a> {
    keys: &'a Column,
    rules: &'a Rules,
    store: &'a Store,
    /// How much of the budget is taken. With `None`, nothing is ever spilled.
    held: Option<usize>,
}

impl<'a> Linker<'a> {
    /// There may be [`MOST_RECORDS`] keys.
    pub fn new(keys: &'a Column, rules: &'a Rules, store: &'a Store, held: Option<usize>) -> Self {
        Self { keys, rules, store, held }
    }

    pub fn link(self) -> Result<Result<Forest, BadId>> {
        let ids = Ids::index(self)?;
        if let Some(bad) = ids.first_bad() {
            return Ok(Err(bad));
        }
        let mut forest = if self.rules.is_graph { graph::link(self, ids) } else { tree::link(self, ids) }?;
        if self.rules.is_children_first {
            forest.order.reverse();
        }
        Ok(Ok(forest))
    }

    fn pace(self) -> Pace<'a> {
        Pace::new(&self.store.monitor)
    }

    /// Does the tasks on all threads, and returns their results in order. Each counts as a [`SHARE`] of progress.
    fn in_parallel<P, S: Default, T: Send>(
        self,
        tasks: impl Iterator<Item = P> + Send,
        work: impl Fn(P, &mut S) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (threads, mut results) = (self.store.allowance.threads.min(self.keys.len().div_ceil(SHARE)), Vec::new());
        let make = |task, scratch: &mut S, result: &mut Option<T>| {
            *result = Some(work(task, scratch)?);
            self.store.monitor.advance(Phase::Linking, SHARE.min(self.keys.len()))
        };
        in_order(threads.max(1), tasks.map(Ok), make, |result| {
            results.extend(result.take());
            Ok(())
        })?;
        Ok(results)
    }

    #[inline(always)]
    fn record_type(self, record: u32) -> &'a [u8] {
        self.rules.link(self.keys.get(record)).record_type
    }

    fn is_rejected(self, record: u32) -> bool {
        self.rules.rejection(self.rules.link(self.keys.get(record))).is_some()
    }
}

/// An array with an item for each record, cut into tasks. Each comes with the number of its first record.
fn shares<T>(items: &mut [T]) -> impl Iterator<Item = (&mut [T], u32)> {
    items.chunks_mut(SHARE).zip((0..).step_by(SHARE))
}

/// Replaces each count by the sum up to it.
fn accumulate(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}
