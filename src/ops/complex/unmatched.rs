//! Counts the records that no root reaches, and writes their reasons.

use std::io::Write;

use super::bodies::Positions;
use super::fate::Cause;
use super::key_log::KeyReader;
use super::link::spell;
use super::messages::Tolerance;
use super::pace::Pace;
use super::records::Records;
use crate::error::Result;
use crate::order::store::{Destination, Rope};
use crate::write::reasons::{write_file, write_row};

const HEADER: &[u8] = b"record,line,id,parent,reason\n";

pub(super) struct Unmatched<'a> {
    records: &'a Records<'a>,
    keys: KeyReader<'a>,
    positions: Positions<'a>,
    tolerance: Tolerance,
    pub count: u64,
    /// The earliest record that is itself at fault.
    culprit: Option<(u64, Cause)>,
    /// The rows of the reasons wait here, since a run that fails writes nothing.
    rows: Option<Rope<'a>>,
    row: Vec<u8>,
    pace: Pace<'a>,
}

impl<'a> Unmatched<'a> {
    pub fn new(records: &'a Records<'a>, tolerance: Tolerance, wants_reasons: bool) -> Self {
        let (keys, positions) = (records.keys.reader(), records.bodies.positions());
        let rows = wants_reasons.then(|| Rope::new(records.store));
        Self {
            records,
            keys,
            positions,
            tolerance,
            count: 0,
            culprit: None,
            rows,
            row: Vec::new(),
            pace: Pace::new(&records.store.monitor),
        }
    }

    /// Records must be added in input order.
    pub fn add(&mut self, record: u64, cause: Cause) -> Result<()> {
        self.count += 1;
        self.pace.advance(1)?;
        if cause.is_own() {
            self.culprit.get_or_insert((record, cause));
        }
        let is_wanted = !self.is_too_many();
        let Some(rows) = self.rows.as_mut().filter(|_| is_wanted) else { return Ok(()) };
        let (line, shape) = (self.positions.get(record)?.line, self.records.rules.shape);
        let link = shape.link(self.keys.get(record)?);
        // The other parts of an id whose last is null name nothing.
        let cell = |id: &[u8]| if shape.last_part(id).is_empty() { Vec::new() } else { spell(id) };
        let (id, parent) = (cell(link.id), cell(&shape.parent(link, cause.parent)));
        let [number, line] = [record + 1, line].map(|number| number.to_string());
        self.row.clear();
        write_row(&[number.as_bytes(), line.as_bytes(), &id, &parent, cause.reason.as_str().as_bytes()], &mut self.row);
        rows.put(&self.row)
    }

    pub fn is_too_many(&self) -> bool {
        self.tolerance.is_exceeded_by(self.count)
    }

    /// Fails if there are too many.
    pub fn expect_tolerable(&self) -> Result<()> {
        let Some((record, cause)) = self.culprit.filter(|_| self.is_too_many()) else { return Ok(()) };
        let mut keys = self.records.keys.reader();
        let error =
            self.records.rules.too_many_unmatched((record, keys.get(record)?, cause), self.count, self.tolerance);
        Err(error.at(self.records.place(record)?))
    }

    pub fn write_reasons(self, writer: &mut dyn Write) -> Result<()> {
        write_file(HEADER, self.rows.unwrap_or_else(|| Rope::new(self.records.store)), writer)
    }
}
