//! Counts the records that no root reaches, and writes their reasons.

use std::io::Write;

use super::fate::Cause;
use super::link::spell;
use super::log::LogReader;
use super::messages::Tolerance;
use super::positions::PositionReader;
use super::records::Records;
use crate::error::{Error, Result};
use crate::order::store::{Destination, Rope};
use crate::write::reasons::write_row;

const HEADER: &[u8] = b"record,line,id,parent,reason\n";

pub(super) struct Unmatched<'a> {
    records: &'a Records<'a>,
    keys: LogReader<'a>,
    positions: PositionReader<'a>,
    tolerance: Tolerance,
    pub count: u64,
    /// The earliest record that is itself at fault.
    culprit: Option<(u64, Cause)>,
    /// The rows of the reasons wait here, since a run that fails writes nothing.
    rows: Option<Rope<'a>>,
    row: Vec<u8>,
}

impl<'a> Unmatched<'a> {
    pub fn new(records: &'a Records<'a>, tolerance: Tolerance, wants_reasons: bool) -> Self {
        let (keys, positions) = (records.keys.reader(), records.positions.reader());
        let rows = wants_reasons.then(|| Rope::new(records.store));
        Self { records, keys, positions, tolerance, count: 0, culprit: None, rows, row: Vec::new() }
    }

    /// Records must be added in input order.
    pub fn add(&mut self, record: u64, cause: Cause) -> Result<()> {
        self.count += 1;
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
        let failure = |cause| Error::from_io("cannot write the reasons", cause);
        writer.write_all(HEADER).map_err(failure)?;
        if let Some(mut rows) = self.rows.map(Rope::into_reader) {
            while let page @ [_, ..] = rows.fill()? {
                writer.write_all(page).map_err(failure)?;
                let length = page.len();
                rows.consume(length);
            }
        }
        writer.flush().map_err(failure)
    }
}
