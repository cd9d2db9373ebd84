//! The keys of the records that lie whole in one batch, and the batch's counts.

mod draft;
mod findings;
mod parts;
mod summaries;
mod trailer;

use std::ops::Range;

use crate::error::{Fault, Reason};
use crate::machine::{prefetch, with_avx2};
use crate::read::Position;
use crate::read::batch::{Batch, FieldValue, Origin, Spanning, Verdict};
use crate::read::program::{KeyPart, Program};
pub(super) use draft::{PartValues, ValueReader};
pub(crate) use findings::BadRecord;
pub(super) use findings::Findings;
pub(super) use parts::{CarriedValues, write_position};
pub(super) use summaries::BatchSummaries;
use trailer::Trailer;
pub(crate) use trailer::{group_of, may_be_duplicate};

/// Where in the input a value or fault is, in input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Point {
    /// In an earlier batch.
    Earlier(Position),
    /// At this offset of the batch.
    Here(usize),
}

impl Point {
    /// The first offset of the batch that is not before it.
    #[inline(always)]
    pub fn offset(self) -> usize {
        match self {
            Self::Earlier(_) => 0,
            Self::Here(at) => at,
        }
    }
}

/// Where a value is, and whose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub at: Point,
    pub node: usize,
    pub field: usize,
}

impl Site {
    #[inline(always)]
    fn of(batch: &Batch, value: &FieldValue, node: usize, field: usize) -> Self {
        let at = match value.origin() {
            Origin::Here(at) => Point::Here(at as usize),
            Origin::Earlier(index) => Point::Earlier(batch.earlier[index as usize]),
        };
        Self { at, node, field }
    }
}

/// A scanned batch with its bytes and keys.
#[derive(Clone, Copy)]
pub(crate) struct Keyed<'a> {
    pub bytes: &'a [u8],
    pub batch: &'a Batch,
    pub keys: &'a Keys,
}

#[derive(Default)]
pub(crate) struct Keys {
    pub arena: Vec<u8>,
    /// Where the key of each node begins, and then where the last ends.
    bounds: Vec<usize>,
    draft: PartValues,
    /// The batch shows that some record is bad.
    pub has_bad_records: bool,
    pub(in crate::read) findings: Findings,
    /// For each transaction, the records that begin in the batch.
    pub(in crate::read) counts: Vec<u64>,
    /// For each node that begins in the batch and stays open: its number and position within the batch.
    pub(in crate::read) opened: Vec<(u64, Position)>,
    /// The position of the batch's end within it.
    pub(in crate::read) extent: Position,
}

impl Keys {
    /// Also gives the bad records that lie whole in the batch their verdict.
    pub fn fill(&mut self, program: &Program, bytes: &[u8], batch: &mut Batch) {
        // Most batches have no bad record, and then need not be read record by record.
        let Spanning { continued, opened } = batch.spanning(program);
        let seems_sound =
            !self.has_bad_records && batch.record_faults.is_empty() && continued.is_empty() && opened.is_empty();
        self.read(program, bytes, batch, batch.sets_aside && !seems_sound);
        if batch.sets_aside && seems_sound && self.findings.fault.is_some() {
            self.read(program, bytes, batch, true);
        }
        self.has_bad_records = !self.findings.bad.is_empty();
    }

    fn read(&mut self, program: &Program, bytes: &[u8], batch: &mut Batch, finds_bad_records: bool) {
        self.arena.clear();
        self.bounds.clear();
        self.opened.clear();
        self.counts.clear();
        self.counts.resize(program.transactions.len(), 0);
        self.findings.clear(program, batch.spanning(program));
        self.bounds.resize(batch.continued + 1, 0);
        let (mut next, mut located) = (batch.continued, (0, Position::default()));
        if finds_bad_records {
            let mut faults = std::mem::take(&mut batch.record_faults).into_iter().peekable();
            let mut outside_records = None;
            for record in batch.outermost_records(program) {
                let node = &batch.nodes[record];
                self.findings.turn_to(None, batch, bytes);
                self.add(program, bytes, batch, next..record.max(next), &mut located);
                self.findings.turn_to(Some(record), batch, bytes);
                outside_records = outside_records.or(faults.next_if(|&at| at < node.start()));
                while let Some(at) = faults.next_if(|&at| at <= node.end()) {
                    let reason = Reason::Malformed;
                    self.findings.add_bad(BadRecord {
                        node: record,
                        at: Point::Here(at),
                        reason,
                        field: None,
                        value: Box::default(),
                    });
                }
                self.add(program, bytes, batch, record.max(next)..node.after(), &mut located);
                next = next.max(node.after());
            }
            self.findings.turn_to(None, batch, bytes);
            if let Some(at) = outside_records.or(faults.next()) {
                batch.refuse(Fault::malformed(
                    at,
                    "this line is malformed, and is part of no record that could be set aside",
                ));
            }
            for bad in self.findings.bad.iter().filter(|bad| self.findings.spanning.part(bad.node) == Spanning::WHOLE) {
                batch.nodes[bad.node].verdict = Verdict::SetAside;
            }
        }
        self.add(program, bytes, batch, next..batch.nodes.len(), &mut located);
        self.extent = located.1.after(&bytes[located.0..batch.length]);
    }

    /// Counts the next `nodes` and makes their keys. `located` is the last offset whose position is known.
    fn add(
        &mut self,
        program: &Program,
        bytes: &[u8],
        batch: &Batch,
        nodes: Range<usize>,
        located: &mut (usize, Position),
    ) {
        with_avx2(
            #[inline(always)]
            || self.add_each(program, bytes, batch, nodes, located),
        );
    }

    #[inline(always)]
    fn add_each(
        &mut self,
        program: &Program,
        bytes: &[u8],
        batch: &Batch,
        nodes: Range<usize>,
        located: &mut (usize, Position),
    ) {
        let mut reader = ValueReader { program, bytes, batch, findings: &mut self.findings };
        for index in nodes {
            // Scanning has pushed the start of the batch out of the cache.
            if let Some(soon) = batch.nodes.get(index + 12) {
                [0, 64, 128].into_iter().for_each(|offset| prefetch(bytes, soon.start() + offset));
            }
            let node = &batch.nodes[index];
            let number = node.role.transaction().map_or(0, |transaction| {
                self.counts[transaction] += 1;
                self.counts[transaction]
            });
            if !node.is_closed {
                *located = (node.start(), located.1.after(&bytes[located.0..node.start()]));
                self.opened.push((number, located.1));
            } else if let Some(transaction) = node.role.transaction() {
                write_key(
                    program,
                    transaction,
                    &mut self.arena,
                    #[inline(always)]
                    |part, out| reader.write_part((index, node), part, &mut self.draft, out),
                );
            }
            self.bounds.push(self.arena.len());
        }
    }

    /// Where in the arena the key of a whole record is.
    #[inline(always)]
    pub fn range(&self, node: usize) -> Range<usize> {
        self.bounds[node]..self.bounds[node + 1]
    }

    #[inline(always)]
    pub fn of(&self, node: usize) -> &[u8] {
        &self.arena[self.range(node)]
    }

    /// The offset of the earliest value that is no key.
    pub fn fault_offset(&self) -> Option<usize> {
        self.findings.fault.as_ref().map(|(site, _)| site.at.offset())
    }
}

/// Appends a record's key: what `write_part` appends for each part, and in a list that is cut the [`trailer`].
#[inline(always)]
pub(in crate::read) fn write_key(
    program: &Program,
    transaction: usize,
    out: &mut Vec<u8>,
    mut write_part: impl FnMut(&KeyPart, &mut Vec<u8>),
) {
    let transaction = &program.transactions[transaction];
    let (plan, mut trailer) = (&transaction.plan, Trailer::default());
    if !(plan.unique || plan.limits_groups()) {
        for part in &transaction.parts {
            write_part(part, out);
        }
        return;
    }
    for part in &transaction.parts {
        let start = out.len();
        write_part(part, out);
        trailer.add_part(out.len() - start, part.encoder.is_null(&out[start..]), part.slot < plan.group_keys);
    }
    trailer.write(plan.limits_groups(), out);
}
