//! Links where a record may have several parents, and records may share an id.
//!
//! Records are not linked to each other, which for a shared id would take the product of its records and its children.
//! A record leads to its id, and an id to its children. An id is numbered as the first record that has it.

mod cycles;
mod edges;
mod unreached;

use super::{Forest, ROOT};
use crate::machine::prefetch;
use crate::ops::complex::column::Column;
use crate::ops::complex::rules::Rules;
use crate::order::KeySorter;
use edges::Edges;

/// The most memory that linking takes for each record, besides its key.
pub(in crate::ops::complex) const BYTES_PER_RECORD: usize = 64;
/// The same for each parent that a record names.
pub(in crate::ops::complex) const BYTES_PER_LINK: usize = 12;

pub(super) fn link(keys: &Column, rules: &Rules, threads: usize) -> Forest {
    let edges = Edges::new(keys, rules, threads);
    let mut walk = Walk::new(&edges, keys, rules);
    let mut order = Vec::with_capacity(keys.len());
    while let Some(record) = walk.ready.pop() {
        order.push(record);
        walk.release_children(record);
    }
    if rules.is_children_first {
        order.reverse();
    }
    let Walk { unwritten, parents, .. } = walk;
    let unmatched = unreached::explain(&order, &edges, &unwritten, keys, rules);
    Forest { order, unmatched, parents }
}

/// A record is visited by the last of its parents to be written.
struct Walk<'a> {
    edges: &'a Edges,
    keys: &'a Column,
    rules: &'a Rules,
    /// For each id, how many of its records are not written yet.
    unwritten: Vec<u32>,
    /// For each record, how many of the ids that it names have such records.
    awaited: Vec<u32>,
    /// For each record, the one that visited it.
    parents: Vec<u32>,
    /// The records to visit, the next at the end.
    ready: Vec<u32>,
    siblings: Vec<u32>,
    sorter: KeySorter,
}

impl<'a> Walk<'a> {
    fn new(edges: &'a Edges, keys: &'a Column, rules: &'a Rules) -> Self {
        let records = 0..keys.len() as u32;
        let mut unwritten = vec![0; keys.len()];
        edges.ids.iter().for_each(|&id| unwritten[id as usize] += 1);
        // A record that is at fault awaits one thing more, which never comes.
        let awaited: Vec<_> = records
            .clone()
            .map(|record| {
                let named = edges.parents.of(record).iter().filter(|&&id| id != ROOT).count() as u32;
                named + u32::from(edges.faults[record as usize].is_some())
            })
            .collect();
        let siblings = records.filter(|&record| awaited[record as usize] == 0).collect();
        let (parents, ready, sorter) = (vec![ROOT; keys.len()], Vec::new(), KeySorter::default());
        let mut walk = Self { edges, keys, rules, unwritten, awaited, parents, ready, siblings, sorter };
        walk.queue_siblings();
        walk
    }

    #[inline]
    fn release_children(&mut self, record: u32) {
        let id = self.edges.ids[record as usize];
        self.unwritten[id as usize] -= 1;
        if self.unwritten[id as usize] > 0 {
            return;
        }
        for &child in self.edges.children.of(id) {
            self.awaited[child as usize] -= 1;
            if self.awaited[child as usize] == 0 {
                self.parents[child as usize] = record;
                self.siblings.push(child);
                prefetch(&self.edges.ids, child as usize);
                prefetch(&self.unwritten, child as usize);
                self.edges.children.warm(child);
            }
        }
        self.queue_siblings();
    }

    /// Moves the siblings, which are in input order, to the records that are ready.
    #[inline]
    fn queue_siblings(&mut self) {
        let (keys, rules, start) = (self.keys, self.rules, self.ready.len());
        if self.siblings.len() > 1 && rules.has_sibling_keys {
            let sibling_key = |record| super::sibling_key(record, keys, rules);
            self.ready.extend(self.sorter.sort(self.siblings.drain(..), keys.bytes(), sibling_key));
        } else {
            self.ready.append(&mut self.siblings);
        }
        if !rules.is_children_first {
            self.ready[start..].reverse();
        }
    }
}
