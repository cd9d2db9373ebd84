//! The keys of the records that lie whole in one batch, and the batch's counts.

mod draft;
mod findings;

use std::ops::Range;

use crate::key::Encoder;
use crate::read::Position;
use crate::read::batch::Batch;
use crate::read::program::Program;
pub(super) use draft::{Draft, ValueReader};
use findings::Findings;
pub(super) use findings::{Site, Witness};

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
    draft: Draft,
    pub(in crate::read) findings: Findings,
    /// For each transaction, the records that begin in the batch.
    pub(in crate::read) counts: Vec<u64>,
    /// For each node that begins in the batch and stays open: its number and position within the batch.
    pub(in crate::read) opened: Vec<(u64, Position)>,
    /// The position of the batch's end within it.
    pub(in crate::read) extent: Position,
}

impl Keys {
    pub fn fill(&mut self, program: &Program, bytes: &[u8], batch: &Batch) {
        self.arena.clear();
        self.bounds.clear();
        self.opened.clear();
        self.counts.clear();
        self.counts.resize(program.transactions.len(), 0);
        self.findings.clear(program.fields.len());
        self.bounds.resize(batch.continued + 1, 0);
        let mut reader = ValueReader { program, bytes, batch, findings: &mut self.findings };
        let (mut position, mut counted) = (Position::default(), 0);
        for (index, node) in batch.nodes.iter().enumerate().skip(batch.continued) {
            let number = node.role.transaction().map_or(0, |transaction| {
                self.counts[transaction] += 1;
                self.counts[transaction]
            });
            if !node.is_closed {
                (position, counted) = (position.after(&bytes[counted..node.start()]), node.start());
                self.opened.push((number, position));
            } else if let Some(transaction) = node.role.transaction() {
                write_key(program, transaction, &mut self.arena, |field, slot, encoder, out| {
                    match batch.values(node, slot).next() {
                        Some(value) if value.is_first() && encoder.spec().aggregate.is_none() => {
                            reader.encode(index, field, encoder, value, out);
                        }
                        _ => {
                            reader.add(index, field, encoder, &mut self.draft);
                            self.draft.finish(encoder, out);
                        }
                    }
                });
            }
            self.bounds.push(self.arena.len());
        }
        self.extent = position.after(&bytes[counted..batch.length]);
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
        self.findings.fault.as_ref().map(|(site, _)| site.at)
    }
}

/// Appends a record's key: what `write_field` appends for each field and slot, and under `unique` whether any is null.
#[inline(always)]
pub(in crate::read) fn write_key(
    program: &Program,
    transaction: usize,
    out: &mut Vec<u8>,
    mut write_field: impl FnMut(usize, usize, &Encoder, &mut Vec<u8>),
) {
    let transaction = &program.transactions[transaction];
    let mut has_null = false;
    for (slot, field) in transaction.fields.clone().enumerate() {
        if let Some(encoder) = &program.fields[field].encoder {
            let start = out.len();
            write_field(field, slot, encoder, out);
            has_null |= transaction.plan.unique && encoder.is_null(&out[start..]);
        }
    }
    if transaction.plan.unique {
        out.push(u8::from(has_null));
    }
}

/// Whether `unique` drops a record with this key, given that the record before it has the same.
#[inline]
pub(crate) fn may_be_duplicate(key: &[u8]) -> bool {
    key.last() == Some(&0)
}
