//! The records that are set aside, with their lines and numbers, and the limit on how many may be.

use super::Location;
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, ErrorCode, Place, Reason, Result};
use crate::read::Position;
use crate::read::batch::{Batch, Verdict};
use crate::read::keys::{BadRecord, Findings, Point};
use crate::read::program::Program;

/// A bad record that has been read to its end.
#[derive(Clone, Debug)]
pub(crate) struct SetAside {
    pub record: BadRecord,
    /// Of the fault.
    pub position: Position,
    /// Among the outermost records of its input, from 1.
    pub number: u64,
}

#[derive(Default)]
pub(super) struct BadRecords {
    /// Those that end in the current batch, in input order.
    pub ended: Vec<SetAside>,
    /// The outermost record that spans batches, if it is known to be bad.
    open: Option<SetAside>,
    /// The outermost records of this input that have begun.
    begun: u64,
    /// For each transaction, through all inputs.
    pub counts: Vec<u64>,
}

impl BadRecords {
    pub fn new(program: &Program) -> Self {
        Self { counts: vec![0; program.transactions.len()], ..Self::default() }
    }

    pub fn begin_input(&mut self) {
        self.begun = 0;
    }

    /// Takes the bad records that were found in a batch, and gives a record that it closes its verdict.
    pub fn enter(
        &mut self,
        program: &Program,
        location: &Location,
        bytes: &[u8],
        batch: &mut Batch,
        findings: &mut Findings,
    ) {
        self.ended.clear();
        // A Complex Sort numbers its records itself, and this step is not shared among the threads.
        let needs_numbers = program.mode.handed_over().is_none();
        if !needs_numbers && findings.bad.is_empty() && self.open.is_none() {
            return;
        }
        findings.bad.sort_by_key(|bad| (bad.node, bad.rank()));
        findings.bad.dedup_by_key(|bad| bad.node);
        let (mut found, mut located) = (findings.bad.drain(..).peekable(), (0, location.position));
        for node in batch.outermost_records(program) {
            self.begun += u64::from(node >= batch.continued);
            if let Some(record) = found.next_if(|bad| bad.node == node) {
                let position = match record.at {
                    Point::Earlier(position) => position,
                    Point::Here(at) => {
                        located = (at, located.1.after(&bytes[located.0..at]));
                        located.1
                    }
                };
                let ranks_before =
                    |known: &SetAside| (record.rank().0, position) < (known.record.rank().0, known.position);
                if self.open.as_ref().is_none_or(ranks_before) {
                    self.open = Some(SetAside { record, position, number: self.begun });
                }
            }
            if batch.nodes[node].is_closed {
                self.begun -= u64::from(batch.nodes[node].verdict == Verdict::Stay && self.open.is_none());
                self.ended
                    .extend(self.open.take().map(|bad| SetAside { record: BadRecord { node, ..bad.record }, ..bad }));
            }
        }
        for bad in &self.ended {
            let node = &mut batch.nodes[bad.record.node];
            node.verdict = Verdict::SetAside;
            self.counts[node.role.transaction().unwrap_or(0)] += 1;
        }
    }

    /// Fails at the first record of the current batch that is one too many.
    pub fn expect_at_most(&self, most: u64, program: &Program, file: &str) -> Result<()> {
        let excess = self.counts.iter().sum::<u64>().saturating_sub(most) as usize;
        let Some(bad) = self.ended.get(self.ended.len().saturating_sub(excess)) else { return Ok(()) };
        let (SetAside { record, position, number }, count) = (bad, most + 1);
        let field = record.field.map(|field| &program.fields[field].name);
        let value = field.map(|field| format!(", {} in {}", quoted(&record.value), excerpt(field))).unwrap_or_default();
        let message = format!(
            "record {number} is bad ({}{value}), which makes {count}: more than ⟦max-errors {most}⟧",
            record.reason
        );
        let place: Place = position.in_file(file);
        let error = Error::new(ErrorCode::TooManyErrors, message).with_hint("mend the records, or allow more");
        let error = error.in_record(*number).at(place);
        Err(match field.filter(|_| record.reason != Reason::Malformed) {
            Some(field) => error.in_field(field).with_value(&record.value),
            None => error,
        })
    }
}
