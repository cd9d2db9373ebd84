//! Records that take no part in the sort: those that fail their test, and those that are bad.

use std::ops::Range;

use super::{Batch, Role};
use crate::error::Fault;
use crate::read::program::Program;

/// What becomes of a record. It is final once the record is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// It is sorted, and then kept or dropped as `unique` and `limit` say.
    Sort,
    /// It failed its transaction's test, so it is no record and stays where it is.
    Stay,
    /// It is bad, and goes to the errors as it was read.
    SetAside,
}

/// The nodes of a batch that lie in an outermost record which the batch has only a part of.
///
/// A later batch may show that such a record is bad, so what its values and lists showed is kept apart until it ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spanning {
    /// The record that began in an earlier batch, with its descendants.
    pub continued: Range<usize>,
    /// The record that begins here and goes on in the next, with its descendants.
    pub opened: Range<usize>,
}

impl Spanning {
    pub const CONTINUED: usize = 0;
    pub const WHOLE: usize = 1;
    pub const OPENED: usize = 2;

    /// Which of the three parts of the batch a node is in.
    #[inline]
    pub fn part(&self, node: usize) -> usize {
        Self::WHOLE - usize::from(self.continued.contains(&node)) + usize::from(self.opened.contains(&node))
    }
}

impl Batch {
    /// Makes a record that is closing, or closed, no record after all. None of its values may have been added.
    pub fn leave_in_place(&mut self, node: usize) {
        self.nodes[node].verdict = Verdict::Stay;
        // Earlier batches took a continued node for a record, so their readers must still find it as one.
        if node >= self.continued {
            self.nodes[node].role = Role::LIST_PARENT;
        }
    }

    /// Notes a fault of syntax that spoils one record only. The outermost record around it is set aside if the job
    /// allows that; otherwise the fault stops the run. The scanner goes on in either case.
    #[cold]
    pub fn refuse_record(&mut self, fault: Fault) {
        if self.sets_aside {
            self.record_faults.push(fault.at);
        } else {
            self.refuse(fault);
        }
    }

    /// The records that may move and lie in no other such record, in input order.
    pub fn outermost_records(&self, program: &Program) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let record = (next..self.nodes.len()).find(|&node| self.moves(program, node))?;
            next = self.nodes[record].after();
            Some(record)
        })
    }

    /// Nothing, unless the job sets records aside.
    pub fn spanning(&self, program: &Program) -> Spanning {
        let is_record = |&node: &usize| self.sets_aside && self.moves(program, node);
        let with_descendants = |node: Option<usize>| node.map_or(0..0, |node| node..self.nodes[node].after());
        let opened = self.open.iter().copied().find(is_record).filter(|&node| node >= self.continued);
        Spanning { continued: with_descendants((0..self.continued).find(is_record)), opened: with_descendants(opened) }
    }

    #[inline]
    fn moves(&self, program: &Program, node: usize) -> bool {
        self.nodes[node].role.transaction().is_some_and(|transaction| program.transactions[transaction].moves)
    }
}
