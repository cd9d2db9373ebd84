//! What scanning finds in one stretch of input: a tree of byte ranges, and the values of fields.
//!
//! The tree is an array in preorder. Its nodes are records and *list parents*: an element, array or file that has records
//! directly in it, from the first of them on. Nodes that were open when the batch began come first, and nodes may still
//! be open when it ends.

mod edits;
mod match_stats;
mod verdict;

use std::ops::Range;

use crate::error::Fault;
use crate::format::{Start, Text};
use crate::key::{LONGEST_VALUE, Padded};
use crate::machine::prefetch;
use crate::read::position::Position;
use crate::read::program::Program;
pub(in crate::read) use edits::{Edit, TestedValue};
pub(crate) use match_stats::{MatchStats, NotedNames};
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

/// What was found where a field's path leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Text,
    Number,
    Null,
    /// A node with children. The text lists some of their names.
    Container,
    /// The text says why it cannot be read.
    Unreadable,
    /// Not even the number of values is known. The text says why.
    Undecided,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldValue {
    pub found: Found,
    is_decoded: bool,
    /// An earlier batch had it, so `at` is an index into [`Batch::earlier`].
    is_carried: bool,
    at: u32,
    start: u32,
    end: u32,
    /// The value of the same field and record that came before it.
    previous: u32,
}

impl FieldValue {
    /// Where messages say that it is, unless an earlier batch had it.
    #[inline(always)]
    pub fn at(&self) -> usize {
        if self.is_carried { 0 } else { self.at as usize }
    }

    /// Where in [`Batch::earlier`] its position is, if an earlier batch had it.
    #[inline(always)]
    pub fn earlier(&self) -> Option<u32> {
        self.is_carried.then_some(self.at)
    }

    pub fn origin(&self) -> Origin {
        if self.is_carried { Origin::Earlier(self.at as usize) } else { Origin::Here(self.at as usize) }
    }

    #[inline(always)]
    pub fn is_first(&self) -> bool {
        self.previous == NO_VALUE
    }
}

/// Where a value stands in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// At this offset of the batch.
    Here(usize),
    /// In an earlier batch. This is an index into [`Batch::earlier`].
    Earlier(usize),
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

    /// Gives every `step`th slot from the `first` on its only value: where that is, and its text as it stands.
    #[inline(always)]
    pub fn add_texts(&mut self, first: usize, step: usize, texts: impl Iterator<Item = (usize, Range<usize>)>) {
        let (first_value, mut length) = (self.values.len(), 0);
        self.values.extend(texts.map(|(at, text)| {
            length += text.end - text.start;
            let (at, start, end) = (at as u32, text.start as u32, text.end as u32);
            FieldValue { found: Found::Text, is_decoded: false, is_carried: false, at, start, end, previous: NO_VALUE }
        }));
        let slots = &mut self.slots[first..];
        for (index, value) in (first_value..self.values.len()).enumerate() {
            slots[index * step] = value as u32;
        }
        self.weight += size_of::<FieldValue>() * (self.values.len() - first_value) + length;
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

    /// Adds a value to a field of the record that is number `owner` among the open nodes.
    #[inline(always)]
    pub fn add_value(&mut self, owner: usize, slot: usize, found: Found, text: Text<'_>, at: usize) {
        self.add_value_from(owner, slot, found, text, Origin::Here(at));
    }

    /// As [`Self::add_value`], for a value that may have been held since an earlier batch.
    #[inline(always)]
    pub fn add_value_from(&mut self, owner: usize, slot: usize, found: Found, text: Text<'_>, origin: Origin) {
        self.add_to_slot(self.first_slot(owner) + slot, found, text, origin);
    }

    /// Where among all slots those of the record begin that is number `owner` among the open nodes.
    #[inline(always)]
    pub fn first_slot(&self, owner: usize) -> usize {
        self.nodes[self.open[owner]].slots as usize
    }

    /// Notes a value that the scanner holds at the end of the batch, and makes its `origin` fit for the next.
    pub fn hold_over(&mut self, origin: &mut Origin) {
        self.held.push(std::mem::replace(origin, Origin::Earlier(self.held.len())));
    }

    /// Gives the positions of origins, in a batch that begins at `start`. It is quickest in input order.
    pub fn locator<'a>(&'a self, bytes: &'a [u8], start: Position) -> impl FnMut(Origin) -> Position {
        let mut located = (0, start);
        move |origin| match origin {
            Origin::Earlier(index) => self.earlier[index],
            Origin::Here(at) => {
                let (from, position) = if located.0 <= at { located } else { (0, start) };
                located = (at, position.after(&bytes[from..at]));
                located.1
            }
        }
    }

    /// Puts the values of earlier batches before those that a field of a closed record has.
    pub fn prepend_values<'t>(
        &mut self,
        node: usize,
        slot: usize,
        values: impl Iterator<Item = (Found, Text<'t>, Position)>,
    ) {
        let place = self.nodes[node].slots as usize + slot;
        let last = std::mem::replace(&mut self.slots[place], NO_VALUE);
        for (found, text, position) in values {
            self.add_to_slot(place, found, text, Origin::Earlier(self.earlier.len()));
            self.earlier.push(position);
        }
        let later = std::iter::successors(Some(last), |&value| Some(self.values.get(value as usize)?.previous));
        if let Some(first) = later.take_while(|&value| value != NO_VALUE).last() {
            self.values[first as usize].previous = std::mem::replace(&mut self.slots[place], last);
        }
    }

    /// Adds a value to a slot, which counts among [all](Self::first_slot).
    #[inline(always)]
    pub fn add_to_slot(&mut self, slot: usize, found: Found, text: Text<'_>, origin: Origin) {
        let (found, is_decoded, range) = match text {
            Text::Plain(range) => (found, false, range),
            Text::Decoded(bytes) => (found, true, self.keep(bytes)),
            Text::Unreadable(reason) => (Found::Unreadable, true, self.keep(reason.as_bytes())),
        };
        let last = &mut self.slots[slot];
        let previous = std::mem::replace(last, self.values.len() as u32);
        let (Origin::Here(at) | Origin::Earlier(at), is_carried) = (origin, matches!(origin, Origin::Earlier(_)));
        let (at, start, end) = (at as u32, range.start as u32, range.end as u32);
        self.values.push(FieldValue { found, is_decoded, is_carried, at, start, end, previous });
        // Nested records can all have one value as their key.
        self.weight += size_of::<FieldValue>() + range.len().min(LONGEST_VALUE);
    }

    /// Copies a value, or enough of it to show that it is too long.
    fn keep(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.decoded.len();
        self.decoded.extend_from_slice(&bytes[..bytes.len().min(LONGEST_VALUE + 1)]);
        start..self.decoded.len()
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

    /// The values of one field of a record, the last first.
    #[inline(always)]
    pub fn values(&self, record: &Node, slot: usize) -> impl Iterator<Item = &FieldValue> {
        let last = self.values.get(self.slots[record.slots as usize + slot] as usize);
        std::iter::successors(last, |value| self.values.get(value.previous as usize))
    }

    /// Starts to fetch one field of the records that are next in some order. `ahead` gives the node that many on.
    ///
    /// Each load needs the one before it, so each is made a few records earlier than the next.
    #[inline]
    pub fn prefetch_values(&self, ahead: impl Fn(usize) -> usize, slot: usize, bytes: &[u8]) {
        let slot_of = |distance| self.nodes[ahead(distance)].slots as usize + slot;
        let value_of = |distance| self.slots.get(slot_of(distance)).map_or(0, |&value| value as usize);
        prefetch(&self.nodes, ahead(16));
        prefetch(&self.slots, slot_of(12));
        prefetch(&self.values, value_of(8));
        if let Some(value) = self.values.get(value_of(4)) {
            prefetch(if value.is_decoded { &self.decoded } else { bytes }, value.start as usize);
        }
    }

    /// The one value of a field, if that is a short text or number which stands in `bytes` as it is.
    #[inline(always)]
    pub fn short_value<'a>(&self, record: &Node, slot: usize, bytes: &'a [u8]) -> Option<(&FieldValue, Padded<'a>)> {
        let value = self.values.get(*self.slots.get(record.slots as usize + slot)? as usize)?;
        let is_plain = value.is_first() && matches!(value.found, Found::Text | Found::Number) && !value.is_decoded;
        Some((value, Padded::new(bytes.get(value.start as usize..)?, (value.end - value.start) as usize)?))
            .filter(|_| is_plain)
    }

    /// The text of a value. `bytes` are those that were scanned.
    #[inline(always)]
    pub fn text<'a>(&'a self, value: &FieldValue, bytes: &'a [u8]) -> &'a [u8] {
        &(if value.is_decoded { &self.decoded } else { bytes })[value.start as usize..value.end as usize]
    }
}
