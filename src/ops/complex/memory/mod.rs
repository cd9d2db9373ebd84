//! Links that fit in memory, to an order.
//!
//! Shuffled records make nearly every access a cache miss, so each step works on batches whose loads do not depend on
//! each other.

mod families;
mod graph;
mod ids;
mod tree;
mod unreached;
mod walk;

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::Mutex;

use super::column::Column;
use super::fate::{Cause, Repeat};
use super::rules::Rules;
use crate::machine::{lock, on_threads};
pub(super) use graph::{BYTES_PER_LINK, BYTES_PER_RECORD};

/// The most records that can be linked in memory.
pub(crate) const MOST_RECORDS: usize = (u32::MAX / 2 - 1) as usize;

/// The most memory that linking takes for each record, besides its key.
pub(super) const WORKING_BYTES: usize = 36;

/// In place of a parent's number: the record is a root.
const ROOT: u32 = u32::MAX;
/// In place of a parent's number: no record has that id.
const MISSING: u32 = u32::MAX - 1;
/// In place of a parent's number: the record is unmatched for its own sake, so its link is not followed.
const REJECTED: u32 = u32::MAX - 2;

/// Less work than this many records is not worth a thread.
const SMALLEST_SHARE: usize = 4096;

/// The hierarchy that a list's links describe. Records are numbered from 0, in input order.
pub(crate) struct Forest {
    /// The matched records in their new order.
    pub order: Vec<u32>,
    /// The other records, in input order.
    pub unmatched: Vec<(u32, Cause)>,
    parents: Vec<u32>,
}

impl Forest {
    /// Links at most [`MOST_RECORDS`] records, none of which the rules [refuse](Rules::refuses).
    pub fn link(keys: &Column, rules: &Rules, threads: usize) -> Result<Self, Repeat> {
        let threads = threads.min(keys.len() / SMALLEST_SHARE).max(1);
        if rules.is_graph { Ok(graph::link(keys, rules, threads)) } else { tree::link(keys, rules, threads) }
    }

    /// The parent of a matched record. Of several, it is the one that visited it.
    pub fn parent(&self, record: u32) -> Option<u32> {
        Some(self.parents[record as usize]).filter(|&parent| parent < REJECTED)
    }

    /// How many matched records are in another place than in the input.
    pub fn moved(&self) -> u64 {
        self.order.iter().zip(0..).filter(|&(&record, place)| record != place).count() as u64
    }

    /// The order and the unmatched records.
    pub(super) fn into_parts(self) -> (Vec<u32>, Vec<(u32, Cause)>) {
        (self.order, self.unmatched)
    }
}

/// Where among the bytes of `keys` a record's sibling key is.
#[inline]
fn sibling_key(record: u32, keys: &Column, rules: &Rules) -> Range<usize> {
    let range = keys.range(record);
    range.end - rules.link(&keys.bytes()[range.clone()]).sibling_key.len()..range.end
}

/// The length of each part of `length` things. A thread gets several, so that one that is held up delays little.
fn share(length: usize, threads: usize) -> usize {
    length.div_ceil(8 * threads).max(1)
}

/// Does the parts on up to `threads` threads, and returns the results in the order of the parts.
fn in_parallel<P, T: Send>(
    threads: usize,
    parts: impl Iterator<Item = P> + Send,
    work: impl Fn(P) -> T + Sync,
) -> Vec<T> {
    let (parts, results) = (Mutex::new(parts.enumerate()), Mutex::new(BTreeMap::new()));
    on_threads(threads, || {
        while let Some((index, part)) = next_part(&parts) {
            let result = work(part);
            lock(&results).insert(index, result);
        }
    });
    mem::take(&mut *lock(&results)).into_values().collect()
}

/// A function of its own, so that the lock is not held while the part is worked on.
fn next_part<I: Iterator>(parts: &Mutex<I>) -> Option<I::Item> {
    lock(parts).next()
}
