//! What scanning finds in one stretch of input: a tree of byte ranges, and the values of fields.
//!
//! The tree is an array in preorder. Its nodes are records and *list parents*: an element, array or file that has records
//! directly in it, from the first of them on. Nodes that were open when the batch began come first, and nodes may still
//! be open when it ends.

mod edits;
mod match_stats;
mod values;
mod verdict;

use std::ops::Range;

use crate::error::Fault;
use crate::format::Start;
use crate::read::position::Position;
use crate::read::program::Program;
pub(in crate::read) use edits::{Edit, TestedValue};
pub(crate) use match_stats::{MatchStats, NotedNames};
pub(crate) use values::{FieldValue, Found, Origin};
pub(crate) use verdict::{Spanning, Verdict};

/// The most bytes that one batch can span.
pub(crate) const LONGEST_BATCH: usize = 3 << 30;

/// The most memory for values that wait until it is known whether they count, and what each takes besides its text.
pub(crate) const MOST_HELD: usize = 8 << 20;
pub(crate) const HELD_OVERHEAD: usize = 64;

const NO_VALUE: u32 = u32::MAX;
const FEW_FIELDS: usize = 4;

/// The transaction of a record, or the lack of one that marks a list parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Role(u32);

impl Role {
    const LIST_PARENT: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn transaction(self) -> Option<usize> {
        (self != Self::LIST_PARENT).then_some(self.0 as usize)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub role: Role,
    lead: u32,
    start: u32,
    end: u32,
    after: u32,
    /// Where its fields begin in [`Batch::slots`].
    slots: u32,
    pub is_closed: bool,
    /// It stands where no second record could. Only the batch in which it begins knows this.
    pub is_lone: bool,
    pub verdict: Verdict,
}

impl Node {
    /// An open one.
    #[inline(always)]
    fn new(role: Role, Start { lead, at, is_lone }: Start, slots: usize) -> Self {
        let (lead, start, slots, verdict) = (lead as u32, at as u32, slots as u32, Verdict::Sort);
        Self { role, lead, start, end: start, after: 0, slots, is_closed: false, is_lone, verdict }
    }

    /// The start of the separator before it.
    #[inline(always)]
    pub fn lead(&self) -> usize {
        self.lead as usize
    }

    #[inline(always)]
    pub fn start(&self) -> usize {
        self.start as usize
    }

    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end as usize
    }

    /// The index past its last descendant.
    #[inline(always)]
    pub fn after(&self) -> usize {
        self.after as usize
    }
}

/// Roughly the memory that it takes to sort a node.
#[inline(always)]
fn node_weight(field_count: usize) -> usize {
    80 + 8 * field_count
}

/// The XML root has children of different names, so the path `.` names no list.
#[derive(Clone, Debug)]
pub(crate) struct UnlikeChildren {
    pub at: usize,
    pub root: Vec<u8>,
    pub first: Vec<u8>,
    /// The step that notes the other names.
    pub step: usize,
}

pub(crate) struct Batch {
    pub nodes: Vec<Node>,
    /// How many of the first nodes began in an earlier batch.
    pub continued: usize,
    /// The nodes that are open, outermost first.
    pub open: Vec<usize>,
    /// The bytes that were scanned.
    pub length: usize,
    /// The bytes before the batch, through all inputs of the run. It is known once the scan is confirmed.
    pub offset: u64,
    /// For each field of each record, its last value.
    slots: Vec<u32>,
    values: Vec<FieldValue>,
    decoded: Vec<u8>,
    /// The positions of the values that were carried over from earlier batches.
    ///
    /// The first are those that the batch before has [`held`](Self::held). The validator fills them in.
    pub earlier: Vec<Position>,
    /// Where the values stand that the scanner still holds, as it does not know yet whether they count.
    pub held: Vec<Origin>,
    /// The values that tests have read, while a token is being learnt.
    tested: Option<Vec<TestedValue>>,
    /// Roughly the memory that it takes to sort what was found.
    pub weight: usize,
    pub heaviest: usize,
    pub stats: MatchStats,
    pub fault: Option<Fault>,
    /// The job sets bad records aside.
    pub sets_aside: bool,
    /// The offsets of the faults that spoil one record each, in input order.
    pub record_faults: Vec<usize>,
    pub unlike_children: Option<UnlikeChildren>,
}

impl Batch {
    /// A batch that is full at the weight `heaviest`.
    pub fn new(program: &Program, heaviest: usize) -> Self {
        let (nodes, open, slots, values, decoded) = Default::default();
        let stats = MatchStats::new(program);
        let (fault, unlike_children) = (None, None);
        Self {
            nodes,
            continued: 0,
            open,
            length: 0,
            offset: 0,
            sets_aside: program.max_errors.is_some(),
            record_faults: Vec::new(),
            slots,
            values,
            decoded,
            earlier: Vec::new(),
            held: Vec::new(),
            tested: None,
            weight: 0,
            heaviest,
            stats,
            fault,
            unlike_children,
        }
    }

    /// Empties the batch, and starts it inside nodes with the roles `open`.
    pub fn begin(&mut self, program: &Program, open: &[Role]) {
        self.nodes.clear();
        self.open.clear();
        self.slots.clear();
        self.values.clear();
        self.decoded.clear();
        self.earlier.clear();
        self.held.clear();
        self.tested = None;
        self.record_faults.clear();
        for &role in open {
            self.push(role, Start::bare(0), role.transaction().map_or(0, |index| program.fields_of(index).len()));
        }
        (self.continued, self.weight, self.fault, self.unlike_children) = (open.len(), 0, None, None);
    }

    /// Empties the batch, and starts it inside the same nodes as before.
    pub fn begin_again(&mut self, program: &Program) {
        self.begin(program, &self.nodes[..self.continued].iter().map(|node| node.role).collect::<Vec<_>>());
    }

    /// Ends the batch after `length` bytes.
    pub fn end(&mut self, length: usize) {
        self.length = length;
        for &index in &self.open {
            (self.nodes[index].end, self.nodes[index].after) = (length as u32, self.nodes.len() as u32);
        }
    }

    #[inline(always)]
    pub fn open_list_parent(&mut self, at: usize) {
        self.push(Role::LIST_PARENT, Start::bare(at), 0);
    }

    #[inline(always)]
    pub fn open_record(&mut self, transaction: usize, start: Start, field_count: usize) {
        self.push(Role(transaction as u32), start, field_count);
    }

    /// Opens a node.
    #[inline(always)]
    pub(in crate::read) fn push(&mut self, role: Role, start: Start, field_count: usize) {
        let slots = self.slots.len();
        self.open.push(self.nodes.len());
        self.nodes.push(Node::new(role, start, slots));
        if field_count <= FEW_FIELDS {
            // A copy of a fixed length needs no loop.
            self.slots.extend_from_slice(&[NO_VALUE; FEW_FIELDS]);
            self.slots.truncate(slots + field_count);
        } else {
            self.slots.resize(slots + field_count, NO_VALUE);
        }
        self.weight += node_weight(field_count);
    }

    /// Adds whole records that have no children, each with its start and end. Returns the first of all their slots.
    #[inline(always)]
    pub fn add_leaves(
        &mut self,
        transaction: usize,
        field_count: usize,
        records: impl ExactSizeIterator<Item = (Start, usize)>,
    ) -> usize {
        let (role, count, first_node, first_slot) =
            (Role(transaction as u32), records.len(), self.nodes.len(), self.slots.len());
        self.nodes.extend(records.enumerate().map(|(index, (start, end))| Node {
            end: end as u32,
            after: (first_node + index + 1) as u32,
            is_closed: true,
            ..Node::new(role, start, first_slot + index * field_count)
        }));
        self.slots.resize(first_slot + count * field_count, NO_VALUE);
        self.weight += count * node_weight(field_count);
        first_slot
    }

    /// Closes the innermost open node.
    #[inline(always)]
    pub fn close(&mut self, end: usize) {
        let after = self.nodes.len() as u32;
        if let Some(node) = self.open.pop().map(|index| &mut self.nodes[index]) {
            (node.end, node.after, node.is_closed) = (end as u32, after, true);
        }
    }

    /// Opens a record again, so that it takes in the closed node after it, which has turned out to follow it.
    pub fn reopen(&mut self, record: usize, follower: usize) {
        if follower + 1 == self.nodes.len() {
            self.nodes.pop();
        }
        self.nodes[record].is_closed = false;
        self.open.push(record);
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.weight >= self.heaviest
    }

    /// Notes a fault, unless one is known that is no later.
    #[cold]
    pub fn refuse(&mut self, fault: Fault) {
        if self.fault.as_ref().is_none_or(|known| fault.at < known.at) {
            self.fault = Some(fault);
        }
    }

    /// The number of a record among those of its transaction that begin in this batch, from 1.
    pub fn number_of(&self, record: usize) -> u64 {
        let role = self.nodes[record].role;
        self.nodes[self.continued..=record].iter().filter(|other| other.role == role).count() as u64
    }

    /// Whether all of a node lies in this batch.
    #[inline(always)]
    pub fn is_whole(&self, index: usize) -> bool {
        index >= self.continued && self.nodes[index].is_closed
    }

    #[inline(always)]
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.outermost(parent + 1..self.nodes[parent].after())
    }

    /// Those of `nodes` that lie inside no other of them.
    #[inline(always)]
    pub fn outermost(&self, nodes: Range<usize>) -> impl Iterator<Item = usize> {
        let (mut next, after) = (nodes.start, nodes.end);
        std::iter::from_fn(move || {
            let child = Some(next).filter(|&child| child < after)?;
            next = self.nodes[child].after();
            Some(child)
        })
    }
}
