//! The records in their current order, with their parents and children.

use std::ops::Range;

use crate::error::Reason;
use crate::ops::complex::Forest;
use crate::read::batch::Batch;

/// The records in their order, and after them the unmatched ones. A record's *position* is its index here.
pub(super) struct Tree {
    entries: Vec<TreeEntry>,
    unmatched: usize,
    first_root: u32,
}

/// In place of a position.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct TreeEntry {
    /// In the batch.
    node: u32,
    transaction: u32,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
}

impl TreeEntry {
    fn new(node: usize, transaction: usize, parent: u32) -> Self {
        Self { node: node as u32, transaction: transaction as u32, parent, first_child: NONE, next_sibling: NONE }
    }
}

impl Tree {
    /// A record's parent is the nearest record around it. `placed` tells which node takes the place of each.
    pub fn of_nesting(batch: &Batch, placed: impl Fn(usize) -> Option<usize>, set_aside: &[(usize, Reason)]) -> Self {
        let (mut entries, mut open) = (Vec::new(), vec![(batch.outermost(0..batch.nodes.len()), NONE)]);
        while let Some((places, parent)) = open.last_mut() {
            let (mut parent, Some(node)) = (*parent, places.find_map(&placed)) else {
                open.pop();
                continue;
            };
            if let Some(transaction) = batch.nodes[node].role.transaction() {
                entries.push(TreeEntry::new(node, transaction, parent));
                parent = entries.len() as u32 - 1;
            }
            open.push((batch.outermost(node + 1..batch.nodes[node].after()), parent));
        }
        let transaction = |node: usize| batch.nodes[node].role.transaction().unwrap_or(0);
        entries.extend(set_aside.iter().map(|&(node, _)| TreeEntry::new(node, transaction(node), NONE)));
        Self::new(entries, set_aside.len())
    }

    pub fn of_links(forest: &Forest, node_of: impl Fn(u32) -> usize) -> Self {
        let mut positions = vec![NONE; forest.order.len() + forest.unmatched.len()];
        forest.order.iter().zip(0..).for_each(|(&record, position)| positions[record as usize] = position);
        let parent = |record| forest.parent(record).map_or(NONE, |parent| positions[parent as usize]);
        let matched = forest.order.iter().map(|&record| TreeEntry::new(node_of(record), 0, parent(record)));
        let unmatched = forest.unmatched.iter().map(|&(record, _)| TreeEntry::new(node_of(record), 0, NONE));
        Self::new(matched.chain(unmatched).collect(), forest.unmatched.len())
    }

    /// Chains each family together.
    fn new(mut entries: Vec<TreeEntry>, unmatched: usize) -> Self {
        let mut first_root = NONE;
        for position in (0..entries.len() - unmatched).rev() {
            let parent = entries[position].parent as usize;
            let first = entries.get_mut(parent).map_or(&mut first_root, |parent| &mut parent.first_child);
            entries[position].next_sibling = std::mem::replace(first, position as u32);
        }
        Self { entries, unmatched, first_root }
    }

    /// The positions of all but the unmatched records.
    pub fn placed(&self) -> Range<usize> {
        0..self.entries.len() - self.unmatched
    }

    pub fn node(&self, position: usize) -> usize {
        self.entries[position].node as usize
    }

    /// The node of the record that is `distance` further on, or else of the last.
    pub fn node_ahead(&self, position: usize, distance: usize) -> usize {
        self.node((position + distance).min(self.entries.len() - 1))
    }

    pub fn transaction(&self, position: usize) -> usize {
        self.entries[position].transaction as usize
    }

    pub fn parent(&self, position: usize) -> Option<usize> {
        some(self.entries[position].parent)
    }

    /// The children of a record, or with `None` the roots.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let first = parent.map_or(self.first_root, |parent| self.entries[parent].first_child);
        std::iter::successors(some(first), |&position| some(self.entries[position].next_sibling))
    }
}

fn some(position: u32) -> Option<usize> {
    (position != NONE).then_some(position as usize)
}
