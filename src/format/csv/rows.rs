//! Splits bytes into rows and cells, as RFC 4180 does, with any line end. A quote is special only at a cell's start.

use std::ops::Range;

use wide::u8x16;

use crate::error::Fault;
use crate::format::{Halt, Text, line_end_length};

const MOST_CELLS: usize = 1_000_000;
/// The delimiter of a file with one column.
pub(super) const NO_DELIMITER: u8 = 0;

/// One row, without its line end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    /// The start of the line end before it.
    pub lead: usize,
    pub start: usize,
    pub end: usize,
    /// The offset of text that follows a cell's closing quote.
    pub stray_text: Option<usize>,
}

/// Finds delimiters, quotes and line ends, 64 bytes at a time.
struct Marks<'a> {
    bytes: &'a [u8],
    delimiter: u8,
    /// The delimiter if there is one, or else another mark again.
    sought: u8,
    block: usize,
    /// A bit for each mark of the block that has not been taken.
    waiting: u64,
}

impl Marks<'_> {
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.waiting == 0 {
            self.block += 64;
            self.waiting = self.find(self.bytes.get(self.block..).filter(|rest| !rest.is_empty())?);
        }
        let at = self.block + self.waiting.trailing_zeros() as usize;
        self.waiting &= self.waiting - 1;
        Some(at)
    }

    #[inline(always)]
    fn find(&self, rest: &[u8]) -> u64 {
        let marks = [self.sought, b'"', b'\n', b'\r'];
        let Some(block) = rest.first_chunk::<64>() else {
            return rest.iter().rev().fold(0, |found, byte| found << 1 | u64::from(marks.contains(byte)));
        };
        block.as_chunks().0.iter().rev().fold(0, |found, &chunk| {
            let [first, second, third, fourth] = marks.map(|mark| u8x16::from_array(chunk).simd_eq(u8x16::splat(mark)));
            found << 16 | u64::from((first | second | third | fourth).to_bitmask())
        })
    }
}

/// Reads rows one after the other, and holds the cells of the last.
pub(crate) struct Rows<'a> {
    marks: Marks<'a>,
    is_last: bool,
    /// The end of the last row.
    at: usize,
    /// Where each cell begins, and then one byte past the row's end.
    bounds: Vec<usize>,
}

impl<'a> Rows<'a> {
    /// Begins at `at`, which is the start of the input or the end of a row.
    pub fn new(bytes: &'a [u8], at: usize, delimiter: u8, is_last: bool) -> Self {
        let sought = if delimiter == NO_DELIMITER { b'"' } else { delimiter };
        let mut marks = Marks { bytes, delimiter, sought, block: at, waiting: 0 };
        marks.waiting = marks.find(&bytes[at..]);
        Self { marks, is_last, at, bounds: Vec::new() }
    }

    /// The next row, or `None` at the end of the input.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Row>, Halt> {
        let (bytes, lead) = (self.marks.bytes, self.at);
        let start = lead + line_end_length(&bytes[lead..]);
        if start == bytes.len() {
            return if self.is_last { Ok(None) } else { Err(Halt::Starved) };
        }
        self.bounds.clear();
        self.bounds.push(start);
        let (mut cell, mut stray_text) = (start, None);
        let end = loop {
            let Some(at) = self.marks.next() else { break self.is_last.then_some(bytes.len()).ok_or(Halt::Starved)? };
            if bytes[at] == self.marks.delimiter {
                cell = at + 1;
                self.bounds.push(cell);
                if self.bounds.len() > MOST_CELLS {
                    return Err(Fault::malformed(cell, "this row is past the limit of 1,000,000 cells").into());
                }
            } else if bytes[at] != b'"' {
                if at >= start {
                    break at;
                }
            } else if at == cell {
                stray_text = stray_text.or(self.skip_quoted(at)?);
            }
        };
        self.bounds.push(end + 1);
        self.at = end;
        Ok(Some(Row { lead, start, end, stray_text }))
    }

    /// Goes past the quote that closes the one at `opening`, and returns the offset of any text after it.
    #[inline]
    fn skip_quoted(&mut self, opening: usize) -> Result<Option<usize>, Halt> {
        let (bytes, delimiter) = (self.marks.bytes, self.marks.delimiter);
        while let Some(at) = self.marks.next() {
            if bytes[at] != b'"' {
                continue;
            }
            if bytes.get(at + 1) == Some(&b'"') {
                self.marks.next();
                continue;
            }
            let next =
                (at + 1..bytes.len()).find(|&next| bytes[next] == delimiter || !matches!(bytes[next], b' ' | b'\t'));
            return Ok(next.filter(|&next| ![delimiter, b'\n', b'\r'].contains(&bytes[next])));
        }
        let problem = "this quote is never closed; a quote inside a quoted cell is written twice";
        Err(if self.is_last { Fault::malformed(opening, problem).into() } else { Halt::Starved })
    }

    /// The number of cells in the last row.
    #[inline]
    pub fn width(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Where a cell of the last row is, with its quotes.
    #[inline]
    pub fn cell(&self, column: usize) -> Range<usize> {
        self.bounds[column]..self.bounds[column + 1] - 1
    }

    #[inline]
    pub fn text<'d>(&self, column: usize, decoded: &'d mut Vec<u8>) -> Text<'d> {
        let (bytes, cell) = (self.marks.bytes, self.cell(column));
        let [b'"', quoted @ ..] = &bytes[cell.clone()] else { return Text::Plain(cell) };
        let content = &quoted[..quoted.iter().rposition(|&byte| byte == b'"').unwrap_or(0)];
        if !content.contains(&b'"') || content.len() > 4 * crate::key::LONGEST_VALUE {
            return Text::Plain(cell.start + 1..cell.start + 1 + content.len());
        }
        decoded.clear();
        let mut rest = content;
        while let Some(quote) = rest.iter().position(|&byte| byte == b'"') {
            decoded.extend_from_slice(&rest[..=quote]);
            rest = rest.get(quote + 2..).unwrap_or_default();
        }
        decoded.extend_from_slice(rest);
        Text::Decoded(decoded)
    }

    /// A cell's value.
    #[inline]
    pub fn value<'d>(&self, column: usize, decoded: &'d mut Vec<u8>) -> &'d [u8]
    where
        'a: 'd,
    {
        match self.text(column, decoded) {
            Text::Plain(range) => &self.marks.bytes[range],
            Text::Decoded(value) => value,
            Text::Unreadable(_) => &[],
        }
    }

    /// Whether a cell holds more than blanks.
    #[inline]
    pub fn is_filled(&self, column: usize) -> bool {
        !matches!(self.marks.bytes[self.cell(column)].trim_ascii(), b"" | b"\"\"")
    }

    /// Whether a row has nothing but blanks and delimiters.
    #[inline]
    pub fn is_blank(&self, row: Row) -> bool {
        self.marks.bytes[row.start..row.end]
            .iter()
            .all(|&byte| matches!(byte, b' ' | b'\t') || byte == self.marks.delimiter)
    }
}
