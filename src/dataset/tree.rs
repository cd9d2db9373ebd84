//! The records in their current order, with their parents and children.

use std::ops::Range;

use crate::ops::complex::Forest;
use crate::read::batch::Batch;

/// The records in preorder, and after them the unmatched ones. A record's *position* is its index here.
#[derive(Default)]
pub(super) struct Tree {
    entries: Vec<Entry>,
    unmatched: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    /// In the batch.
    node: u32,
    transaction: u32,
    parent: Option<u32>,
    /// The position past its last descendant, or [`u32::MAX`] if those are the last records.
    after: u32,
}

impl Tree {
    /// A record's parent is the nearest record around it. `placed` tells which node takes the place of each.
    pub fn of_nesting(batch: &Batch, placed: impl Fn(usize) -> Option<usize>) -> Self {
        let (mut tree, mut open) = (Self::default(), vec![(batch.outermost(0..batch.nodes.len()), None)]);
        while let Some((places, parent)) = open.last_mut() {
            let (parent, Some(node)) = (*parent, places.find_map(&placed)) else {
                open.pop();
                continue;
            };
            let transaction = batch.nodes[node].role.transaction();
            if let Some(transaction) = transaction {
                tree.push(node, transaction, parent);
            }
            open.push((batch.outermost(node + 1..batch.nodes[node].after()), transaction.map(|_| node).or(parent)));
        }
        tree
    }

    pub fn of_links(forest: &Forest, node_of: impl Fn(u32) -> usize + Copy) -> Self {
        let mut tree = Self { unmatched: forest.unmatched.len(), ..Self::default() };
        forest.order.iter().for_each(|&record| tree.push(node_of(record), 0, forest.parent(record).map(node_of)));
        forest.unmatched.iter().for_each(|&(record, _)| tree.push(node_of(record), 0, None));
        tree
    }

    /// Appends a record, and closes those that it does not lie in.
    fn push(&mut self, node: usize, transaction: usize, parent_node: Option<usize>) {
        let position = self.entries.len() as u32;
        let mut parent = position.checked_sub(1);
        while let Some(open) = parent.map(|open| &mut self.entries[open as usize])
            && Some(open.node as usize) != parent_node
        {
            (open.after, parent) = (position, open.parent);
        }
        self.entries.push(Entry { node: node as u32, transaction: transaction as u32, parent, after: u32::MAX });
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
        self.entries[position].parent.map(|parent| parent as usize)
    }

    pub fn descendants(&self, position: usize) -> Range<usize> {
        position + 1..self.entries.len().min(self.entries[position].after as usize)
    }

    /// Those of `positions` that descend from no other of them.
    pub fn outermost(&self, positions: Range<usize>) -> impl Iterator<Item = usize> {
        let within = move |position: usize| Some(position).filter(|&position| position < positions.end);
        std::iter::successors(within(positions.start), move |&position| within(self.descendants(position).end))
    }
}
