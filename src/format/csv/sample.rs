//! The first rows of a file, as one delimiter splits them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{CsvRows, CsvSyntax, Header};
use crate::format::rows::{Row, Rows};
use crate::format::{Halt, line_end_length};

const SAMPLED_ROWS: usize = 100;

pub(super) struct SampledRow {
    /// How many rows are above it.
    pub number: usize,
    pub row: Row,
    pub width: usize,
    pub filled: usize,
    is_malformed: bool,
}

/// The first rows that are not blank or skipped.
pub(super) struct Sample<'a> {
    head: &'a [u8],
    pub syntax: CsvSyntax,
    /// The end of the skipped rows.
    pub skipped: usize,
    pub rows: Vec<SampledRow>,
    /// Why there are fewer rows than wanted, unless the input ended.
    pub halt: Option<Halt>,
}

impl<'a> Sample<'a> {
    pub fn take(head: &'a [u8], is_last: bool, syntax: CsvSyntax, skip: usize) -> Self {
        let mut sample = Self { head, syntax, skipped: 0, rows: Vec::new(), halt: None };
        let mut rows = CsvRows::new(head, 0, syntax, is_last);
        // An empty first line is a row that the splitter takes for the line end before the second.
        for number in usize::from(line_end_length(head) > 0)..skip.saturating_add(SAMPLED_ROWS) {
            match rows.next() {
                Ok(Some(row)) if number < skip => sample.skipped = row.end,
                Ok(Some(row)) if rows.is_blank(row) => {}
                Ok(Some(row)) => sample.rows.push(SampledRow {
                    number,
                    row,
                    width: rows.width(),
                    filled: (0..rows.width()).filter(|&column| rows.is_filled(column)).count(),
                    is_malformed: rows.has_stray_text(),
                }),
                other => {
                    sample.halt = other.err();
                    break;
                }
            }
        }
        sample
    }

    /// The cells of a row. They are split anew each time, since all rows together could outgrow the budget.
    pub fn cells(&self, SampledRow { row, .. }: &SampledRow) -> Header {
        let mut rows = CsvRows::new(&self.head[..row.end], row.lead, self.syntax, true);
        let (mut header, mut decoded) = (Header::default(), Vec::new());
        if let Ok(Some(_)) = rows.next() {
            (0..rows.width()).for_each(|column| header.push(rows.value(rows.cell(column), &mut decoded)));
        }
        header
    }

    /// The rows that could be the header: each has more filled cells than all above it.
    pub fn candidates(&self, is_first_only: bool) -> impl Iterator<Item = &SampledRow> {
        let mut most = None;
        let rows = self.rows.iter().take(if is_first_only { 1 } else { SAMPLED_ROWS });
        rows.filter(move |row| {
            Some(row.filled) > most && most.replace(row.filled) != Some(row.filled) && !row.is_malformed
        })
    }

    /// How many rows share the commonest width above 1, and that width.
    pub fn commonest_width(&self) -> (usize, usize) {
        let mut counts = BTreeMap::new();
        for row in self.rows.iter().filter(|row| row.width > 1 && !row.is_malformed) {
            *counts.entry(row.width).or_insert(0) += 1;
        }
        counts
            .into_iter()
            .map(|(width, count)| (count, width))
            .max_by_key(|&(count, width)| (count, Reverse(width)))
            .unwrap_or_default()
    }

    /// The width of the widest row that is one line, if some such row has several cells.
    pub fn width_of_lines(&self) -> Option<usize> {
        let is_line =
            |own: &&SampledRow| memchr::memchr2(b'\r', b'\n', &self.head[own.row.start..own.row.end]).is_none();
        self.rows.iter().filter(is_line).map(|own| own.width).max().filter(|&width| width > 1)
    }

    pub fn regularity(&self) -> usize {
        self.commonest_width().0
    }

    /// How many rows are above the first that could name most rows' columns, unless that is the very first.
    pub fn titles(&self) -> Option<usize> {
        let (count, width) = self.commonest_width();
        let header = self.candidates(false).find(|row| row.width >= width && 2 * row.filled >= width)?;
        // A first row that names several columns, with one row too wide for it, is a fault rather than a title.
        let first = self.rows.first().filter(|first| count > 1 && (first.filled == 1 || 2 * first.filled < width))?;
        (header.number > first.number).then_some(header.number)
    }
}
