//! Links where a record may have several parents, and records may share an id.
//!
//! Records are not linked to each other, which for a shared id would take the product of its records and its children.
//! A record leads to its id, and an id to its children. An id is numbered as the first record that has it.

mod cycles;
mod edges;
mod unreached;

use super::ids::Ids;
use super::siblings::MOST_ON_ONE_THREAD;
use super::{Forest, Linker, ROOT};
use crate::error::Result;
use crate::machine::prefetch;
use crate::ops::complex::pace::Pace;
use crate::order::KeySorter;
use edges::Edges;

/// The most memory that linking takes for each record, besides its key.
pub(in crate::ops::complex) const BYTES_PER_RECORD: usize = 64;
/// The same for each parent that a record names.
pub(in crate::ops::complex) const BYTES_PER_LINK: usize = 12;

/// The order is that of the visits, even with children first.
pub(super) fn link(linker: Linker<'_>, ids: Ids<'_>) -> Result<Forest> {
    let edges = Edges::new(linker, ids)?;
    let (mut walk, mut order) = (Walk::new(linker, &edges)?, Vec::with_capacity(linker.keys.len()));
    while let Some(record) = walk.ready.pop() {
        order.push(record);
        walk.release_children(record)?;
    }
    let Walk { unwritten, parents, .. } = walk;
    let unmatched = unreached::explain(linker, &order, &edges, &unwritten)?;
    Ok(Forest { order, unmatched, parents })
}

/// A record is visited by the last of its parents to be written.
struct Walk<'a> {
    linker: Linker<'a>,
    edges: &'a Edges,
    /// For each id, how many of its records are not written yet.
    unwritten: Vec<u32>,
    /// For each record, how many of the ids that it names have such records.
    awaited: Vec<u32>,
    /// For each record, the one that visited it.
    parents: Vec<u32>,
    /// The records to visit, the next at the end.
    ready: Vec<u32>,
    sorter: KeySorter,
    pace: Pace<'a>,
}

impl<'a> Walk<'a> {
    fn new(linker: Linker<'a>, edges: &'a Edges) -> Result<Self> {
        let (count, mut pace, mut ready) = (edges.ids.len(), linker.pace(), Vec::new());
        let (mut unwritten, mut awaited) = (vec![0; count], Vec::with_capacity(count));
        for ((&id, fault), record) in edges.ids.iter().zip(&edges.faults).zip(0..) {
            unwritten[id as usize] += 1;
            // A record that is at fault awaits one thing more, which never comes.
            let own = edges.parents.of(record).iter().filter(|&&id| id != ROOT).count() + usize::from(fault.is_some());
            awaited.push(own as u32);
            ready.extend((own == 0).then_some(record));
            pace.advance(1)?;
        }
        let (mut parents, sorter) = (vec![0; count], KeySorter::default());
        ready.iter().for_each(|&root| parents[root as usize] = ROOT);
        let mut walk = Self { linker, edges, unwritten, awaited, parents, ready, sorter, pace };
        walk.order_siblings(0).map(|()| walk)
    }

    #[inline]
    fn release_children(&mut self, record: u32) -> Result<()> {
        let (id, start) = (self.edges.ids[record as usize], self.ready.len());
        self.unwritten[id as usize] -= 1;
        self.pace.advance(1)?;
        if self.unwritten[id as usize] > 0 {
            return Ok(());
        }
        let children = self.edges.children.of(id);
        // Whichever of them is visited next, its entries are then on their way.
        for &child in children.iter().take(8) {
            prefetch(&self.awaited, child as usize);
            prefetch(&self.edges.ids, child as usize);
            prefetch(&self.unwritten, child as usize);
            self.edges.children.warm(child);
            self.linker.keys.warm_bounds(child);
        }
        for &child in children {
            self.awaited[child as usize] -= 1;
            if self.awaited[child as usize] == 0 {
                self.parents[child as usize] = record;
                self.ready.push(child);
                prefetch(self.edges.children.of(child), 0);
            }
            self.pace.advance(1)?;
        }
        self.order_siblings(start)
    }

    /// Orders the records that are ready from `start` on, which are in input order.
    #[inline]
    fn order_siblings(&mut self, start: usize) -> Result<()> {
        let (siblings, rules) = (&mut self.ready[start..], self.linker.rules);
        match siblings.len() {
            0 | 1 => return Ok(()),
            _ if !rules.has_sibling_keys => {}
            ..=MOST_ON_ONE_THREAD => self.linker.sort_few(siblings, &mut self.sorter),
            _ => self.linker.sort_many(siblings)?,
        }
        if !rules.is_children_first {
            siblings.reverse();
        }
        Ok(())
    }
}
