//! The account of the records that no root reaches.

use super::log::LogReader;
use super::positions::PositionReader;
use super::reason::{self, Reason};
use super::records::Records;
use crate::error::text::quoted;
use crate::error::{Error, Result};
use crate::order::store::{Destination, Rope};

pub(super) struct Unmatched<'a> {
    records: &'a Records<'a>,
    keys: LogReader<'a>,
    positions: PositionReader<'a>,
    /// How many may be unmatched. `None` if there is nowhere to put any.
    allowed: Option<u64>,
    pub count: u64,
    /// The earliest record that is itself at fault. Every other has such an ancestor.
    culprit: Option<(u64, Reason)>,
    /// The rows of the report wait here, since a run that fails writes nothing.
    pub report: Option<Rope<'a>>,
    row: Vec<u8>,
}

impl<'a> Unmatched<'a> {
    pub fn new(records: &'a Records<'a>, allowed: Option<u64>, wants_report: bool) -> Self {
        let (keys, positions) = (records.keys.reader(), records.positions.reader());
        let report = wants_report.then(|| Rope::new(records.store));
        Self { records, keys, positions, allowed, count: 0, culprit: None, report, row: Vec::new() }
    }

    /// Records must be added in input order.
    pub fn add(&mut self, record: u64, reason: Reason) -> Result<()> {
        self.count += 1;
        if reason != Reason::UnmatchedAncestor {
            self.culprit.get_or_insert((record, reason));
        }
        let is_wanted = !self.is_too_many();
        let Some(report) = self.report.as_mut().filter(|_| is_wanted) else { return Ok(()) };
        let (line, link) = (self.positions.get(record)?.line, self.records.rules.link(self.keys.get(record)?));
        self.row.clear();
        reason::write_row(record, line, link, reason, &mut self.row);
        report.put(&self.row)
    }

    pub fn is_too_many(&self) -> bool {
        self.count > self.allowed.unwrap_or(0)
    }

    /// Fails if there are too many.
    pub fn judge(&self) -> Result<()> {
        let Some((record, reason)) = self.culprit.filter(|_| self.is_too_many()) else { return Ok(()) };
        let mut keys = self.records.keys.reader();
        let link = self.records.rules.link(keys.get(record)?);
        let (parent, record_type) = (quoted(link.parent), quoted(link.record_type));
        let cause = match reason {
            Reason::MissingParent => format!("has the parent {parent}, which is no record's id and no --root marker"),
            Reason::Schema if self.records.rules.marks_root(link.parent) => {
                format!("is of type {record_type}, which the schema does not allow as a root")
            }
            Reason::Schema => format!("is of type {record_type}, which the schema does not allow under {parent}"),
            Reason::Cycle | Reason::UnmatchedAncestor => format!("is its own ancestor, through its parent {parent}"),
        };
        let total = if self.count == 1 { "1 record is".to_owned() } else { format!("{} records are", self.count) };
        let mend = match self.allowed {
            Some(allowed) => format!(", and --max-errors allows {allowed}: mend the links, or allow more"),
            None => ": mend the links, or set such records aside with --errors FILE".to_owned(),
        };
        let message =
            format!("record {}, with the id {}, {cause}. {total} unmatched{mend}", record + 1, quoted(link.id));
        Err(Error::data(message).at(self.records.place(record)?))
    }
}
