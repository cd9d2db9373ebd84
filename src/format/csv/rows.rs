//! Splits bytes into rows and cells, as RFC 4180 does, with any line end. A quote is special only at a cell's start.

use std::ops::Range;

use super::totals::is_total;
use crate::error::{ErrorCode, Fault};
use crate::format::rows::{LONGEST_GAP, Marks, Pick, Row, Rows, Symbol, check_trail_bytes};
use crate::format::{Halt, Text, line_end_length};

const MOST_CELLS: usize = 250_000;

/// How the rows of one file are split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CsvSyntax {
    /// `None` in a file with one column.
    pub delimiter: Option<Symbol>,
    pub has_quotes: bool,
    /// If tab-separated text might have no quoting: how many cells a whole row has.
    pub unquoted_width: Option<usize>,
    /// The encoding is unnamed, and some encodings have the delimiter within their characters.
    pub may_split_characters: bool,
}

impl CsvSyntax {
    pub fn new(delimiter: Option<Symbol>, has_quotes: bool) -> Self {
        Self { delimiter, has_quotes, unquoted_width: None, may_split_characters: false }
    }
}

/// Reads rows one after the other, and holds the cells of the last.
#[derive(Clone)]
pub(crate) struct CsvRows<'a> {
    marks: Marks<'a>,
    syntax: CsvSyntax,
    /// Without a delimiter this is one that never matches.
    delimiter: Symbol,
    is_last: bool,
    /// The end of the last row.
    at: usize,
    /// Where each cell begins, and then where one more would.
    bounds: Vec<usize>,
    /// In the last row: the offset of text after a closing quote, and of a quote that opens several lines.
    stray_text: Option<usize>,
    multiline: Option<usize>,
}

impl<'a> CsvRows<'a> {
    /// Begins at `at`, which is the start of the input or the end of a row.
    pub fn new(bytes: &'a [u8], at: usize, syntax: CsvSyntax, is_last: bool) -> Self {
        let sought = [syntax.delimiter.map_or(b'\n', Symbol::first), if syntax.has_quotes { b'"' } else { b'\n' }];
        let (marks, delimiter) = (Marks::new(bytes, at, sought), syntax.delimiter.unwrap_or(Symbol::byte(0)));
        Self { marks, syntax, delimiter, is_last, at, bounds: Vec::new(), stray_text: None, multiline: None }
    }

    /// Goes past the quote that closes the one at `opening`.
    #[inline]
    fn skip_quoted(&mut self, opening: usize) -> Result<(), Halt> {
        let bytes = self.marks.bytes;
        while let Some(at) = self.marks.next() {
            match bytes[at] {
                b'"' if bytes.get(at + 1) == Some(&b'"') => drop(self.marks.next()),
                b'"' => {
                    let is_padding = |next: usize| matches!(bytes[next], b' ' | b'\t') && !self.is_delimiter_at(next);
                    let next = (at + 1..bytes.len()).find(|&next| !is_padding(next));
                    let stray = next.filter(|&next| !self.is_delimiter_at(next) && !b"\r\n".contains(&bytes[next]));
                    self.stray_text = self.stray_text.or(stray);
                    return Ok(());
                }
                b'\r' | b'\n' => self.multiline = self.multiline.or(Some(opening)),
                _ => {}
            }
        }
        Err(if self.is_last { self.bad_quote(opening, "this quote is never closed").into() } else { Halt::Starved })
    }

    #[inline(always)]
    fn is_delimiter_at(&self, at: usize) -> bool {
        self.syntax.delimiter.is_some_and(|delimiter| delimiter.is_at(self.marks.bytes, at))
    }

    #[cold]
    fn bad_quote(&self, at: usize, problem: &str) -> Fault {
        Fault::malformed(at, problem)
            .with_hint("a quote inside a quoted cell is written twice. If the file quotes no cell, add ⟦quote none⟧")
    }

    /// Fails if the last row, whose quote at `opening` spans lines, would be whole rows if quotes were plain text.
    #[cold]
    fn check_quoted_lines(&self, row: Row, opening: usize, width: usize) -> Result<(), Fault> {
        let lines = self.marks.bytes[row.start..row.end].split(|byte| b"\r\n".contains(byte));
        if !lines.filter(|line| !line.is_empty()).all(|line| memchr::memchr_iter(b'\t', line).count() + 1 == width) {
            return Ok(());
        }
        let problem = "this quote opens a cell of several lines, but each of those could be a row of its own";
        Err(Fault::new(ErrorCode::AmbiguousLayout, opening, problem)
            .with_hint("add ⟦quote none⟧ if quotes are plain text, or ⟦quote double⟧ if this is one cell"))
    }

    /// The number of cells in the last row.
    #[inline]
    pub fn width(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Where a cell of the last row is, with its quotes.
    #[inline]
    pub fn cell(&self, column: usize) -> Range<usize> {
        self.bounds[column]..self.bounds[column + 1] - self.delimiter.length()
    }

    /// Whether a cell holds more than blanks.
    #[inline]
    pub fn is_filled(&self, column: usize) -> bool {
        let text = self.marks.bytes[self.cell(column)].trim_ascii();
        !(text.is_empty() || (text == b"\"\"" && self.syntax.has_quotes))
    }

    pub fn has_stray_text(&self) -> bool {
        self.stray_text.is_some()
    }

    /// A quick test that a byte is no line end, and cannot stand in a blank row.
    #[inline(always)]
    fn is_surely_text(&self, byte: u8) -> bool {
        byte > b' ' && byte != self.delimiter.first() && self.delimiter.length() == 1
    }

    /// Whether a byte can stand in a blank row.
    #[inline(always)]
    fn is_filler(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') || self.syntax.delimiter.is_some_and(|own| own.as_bytes().contains(&byte))
    }
}

impl<'a> Rows<'a> for CsvRows<'a> {
    #[inline(always)]
    fn bytes(&self) -> &'a [u8] {
        self.marks.bytes
    }

    #[inline(always)]
    fn next(&mut self) -> Result<Option<Row>, Halt> {
        let (bytes, lead, delimiter) = (self.marks.bytes, self.at, self.delimiter);
        let start = lead + line_end_length(&bytes[lead..]);
        if start == bytes.len() {
            return if self.is_last { Ok(None) } else { Err(Halt::Starved) };
        }
        self.bounds.clear();
        self.bounds.push(start);
        (self.stray_text, self.multiline) = (None, None);
        let mut cell = start;
        let end = loop {
            let Some(at) = self.marks.next() else { break self.is_last.then_some(bytes.len()).ok_or(Halt::Starved)? };
            if delimiter.is_at(bytes, at) {
                cell = at + delimiter.length();
                self.bounds.push(cell);
                if self.bounds.len() > MOST_CELLS {
                    let problem = "this row is past the limit of 250,000 cells";
                    return Err(Fault::new(ErrorCode::LimitExceeded, cell, problem).into());
                }
            } else if matches!(bytes[at], b'\r' | b'\n') {
                if at >= start {
                    break at;
                }
            } else if at == cell && bytes[at] == b'"' {
                self.skip_quoted(at)?;
            }
        };
        self.bounds.push(end + delimiter.length());
        self.at = end;
        Ok(Some(Row { lead, start, end }))
    }

    /// A blank row has nothing but blanks and delimiters.
    #[inline(always)]
    fn is_blank(&self, row: Row) -> bool {
        if self.marks.bytes.get(row.start).is_some_and(|&first| self.is_surely_text(first)) {
            return false;
        }
        let is_blank = |column| self.marks.bytes[self.cell(column)].iter().all(|byte| b" \t".contains(byte));
        self.marks.bytes[row.start..row.end].iter().all(|&byte| self.is_filler(byte)) && (0..self.width()).all(is_blank)
    }

    #[inline(always)]
    fn check(&self, row: Row) -> Result<(), Fault> {
        if self.syntax.may_split_characters {
            check_trail_bytes(self.marks.bytes, row.start..row.end, self.delimiter.as_bytes())?;
        }
        if let Some((opening, width)) = self.multiline.zip(self.syntax.unquoted_width) {
            self.check_quoted_lines(row, opening, width)?;
        }
        self.stray_text.map_or(Ok(()), |at| Err(self.bad_quote(at, "text follows a closing quote")))
    }

    #[inline(always)]
    fn pick(&self, _depth: usize, _within: Range<usize>, pick: Pick, mut found: impl FnMut(Range<usize>)) {
        match pick {
            Pick::Nth(column) if column < self.width() => found(self.cell(column)),
            Pick::Each => (0..self.width()).for_each(|column| found(self.cell(column))),
            Pick::Nth(_) | Pick::Characters(..) => {}
        }
    }

    #[inline(always)]
    fn text<'d>(&self, cell: Range<usize>, decoded: &'d mut Vec<u8>) -> Text<'d> {
        let quoted = match &self.marks.bytes[cell.clone()] {
            [b'"', quoted @ ..] if self.syntax.has_quotes => quoted,
            _ => return Text::Plain(cell),
        };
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

    fn whole<'d>(&self, row: Row, decoded: &'d mut Vec<u8>) -> Text<'d> {
        if self.width() > 1 { Text::Plain(row.start..row.end) } else { self.text(self.cell(0), decoded) }
    }

    #[inline(always)]
    fn surplus(&self, width: usize) -> Option<(usize, Range<usize>)> {
        (width..self.width()).find(|&column| self.is_filled(column)).map(|column| (column, self.cell(column)))
    }

    #[inline(always)]
    fn is_final_total(&self, row: Row) -> Result<bool, Halt> {
        let rest = &self.marks.bytes[row.end..];
        // This is past any line end.
        if rest.get(2).is_some_and(|&byte| self.is_surely_text(byte)) {
            return Ok(false);
        }
        if rest.iter().take(LONGEST_GAP).any(|&byte| !matches!(byte, b'\r' | b'\n') && !self.is_filler(byte)) {
            return Ok(false);
        }
        let cells = (0..self.width()).map(|column| self.value(self.cell(column), &mut Vec::new()).to_vec());
        match is_total(cells) {
            true if !self.is_last && rest.len() < LONGEST_GAP => Err(Halt::Starved),
            is_total => Ok(is_total),
        }
    }
}
