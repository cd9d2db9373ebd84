//! Splits bytes into rows and cells, as RFC 4180 does, with any line end. A quote is special only at a cell's start.

use std::ops::Range;

use super::regular::{RegularRows, RegularSyntax, RowLimits};
use super::totals::is_total;
use crate::error::{ErrorCode, Fault};
use crate::format::rows::{LONGEST_GAP, Pick, Row, Rows, Symbol, check_trail_bytes, marks_at, next_mark};
use crate::format::{Halt, Text, line_end_length};

const MOST_CELLS: usize = 250_000;

/// How many bytes are searched for delimiters at once.
const BLOCK: usize = 64;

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
    bytes: &'a [u8],
    /// A delimiter of one byte, and the bytes that need a closer look. A line feed stands for what the syntax lacks.
    short_delimiter: u8,
    stops: [u8; 2],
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
        let of_length =
            |is_long| syntax.delimiter.filter(|own| (own.length() > 1) == is_long).map_or(b'\n', Symbol::first);
        let (short_delimiter, stops) =
            (of_length(false), [of_length(true), if syntax.has_quotes { b'"' } else { b'\n' }]);
        let (delimiter, bounds) = (syntax.delimiter.unwrap_or(Symbol::byte(0)), Vec::new());
        Self {
            bytes,
            short_delimiter,
            stops,
            syntax,
            delimiter,
            is_last,
            at,
            bounds,
            stray_text: None,
            multiline: None,
        }
    }

    /// Goes past a quote, or the first byte of a long delimiter, and returns where the row goes on.
    #[inline(always)]
    fn pass_stop(&mut self, at: usize) -> Result<usize, Halt> {
        if self.is_delimiter_at(at) {
            self.bounds.push(at + self.delimiter.length());
            Ok(at + self.delimiter.length())
        } else if self.bytes[at] == b'"' && self.bounds.last() == Some(&at) {
            self.skip_quoted(at)
        } else {
            Ok(at + 1)
        }
    }

    /// Goes past the quote that closes the one at `opening`.
    #[inline(always)]
    fn skip_quoted(&mut self, opening: usize) -> Result<usize, Halt> {
        let (bytes, mut from) = (self.bytes, opening + 1);
        while let Some(at) = next_mark::<32>(bytes, from..bytes.len(), b"\"\r\n") {
            from = at + 1;
            match bytes[at] {
                b'"' if bytes.get(from) == Some(&b'"') => from += 1,
                b'"' => {
                    let is_padding = |next: usize| matches!(bytes[next], b' ' | b'\t') && !self.is_delimiter_at(next);
                    let next = (at + 1..bytes.len()).find(|&next| !is_padding(next));
                    let stray = next.filter(|&next| !self.is_delimiter_at(next) && !b"\r\n".contains(&bytes[next]));
                    self.stray_text = self.stray_text.or(stray);
                    return Ok(from);
                }
                _ => self.multiline = self.multiline.or(Some(opening)),
            }
        }
        Err(if self.is_last { self.bad_quote(opening, "this quote is never closed").into() } else { Halt::Starved })
    }

    #[inline(always)]
    fn is_delimiter_at(&self, at: usize) -> bool {
        self.syntax.delimiter.is_some_and(|delimiter| delimiter.is_at(self.bytes, at))
    }

    #[cold]
    fn bad_quote(&self, at: usize, problem: &str) -> Fault {
        Fault::malformed(at, problem)
            .with_hint("a quote inside a quoted cell is written twice. If the file quotes no cell, add ⟦quote none⟧")
    }

    /// Fails if the last row, whose quote at `opening` spans lines, would be whole rows if quotes were plain text.
    #[cold]
    fn check_quoted_lines(&self, row: Row, opening: usize, width: usize) -> Result<(), Fault> {
        let lines = self.bytes[row.start..row.end].split(|byte| b"\r\n".contains(byte));
        if !lines.filter(|line| !line.is_empty()).all(|line| memchr::memchr_iter(b'\t', line).count() + 1 == width) {
            return Ok(());
        }
        let problem = "this quote opens a cell of several lines, but each of those could be a row of its own";
        Err(Fault::new(ErrorCode::AmbiguousLayout, opening, problem)
            .with_hint("add ⟦quote none⟧ if quotes are plain text, or ⟦quote double⟧ if this is one cell"))
    }

    /// The number of cells in the last row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Where a cell of the last row is, with its quotes.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> Range<usize> {
        self.bounds[column]..self.bounds[column + 1] - self.delimiter.length()
    }

    /// Whether a cell holds more than blanks.
    #[inline]
    pub fn is_filled(&self, column: usize) -> bool {
        let text = self.bytes[self.cell(column)].trim_ascii();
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
        self.bytes
    }

    #[inline(always)]
    fn next(&mut self) -> Result<Option<Row>, Halt> {
        let (bytes, lead, [long_delimiter, quote]) = (self.bytes, self.at, self.stops);
        let start = lead + line_end_length(&bytes[lead..]);
        if start == bytes.len() {
            return if self.is_last { Ok(None) } else { Err(Halt::Starved) };
        }
        self.bounds.clear();
        self.bounds.push(start);
        (self.stray_text, self.multiline) = (None, None);
        let mut at = start;
        let end = loop {
            if at >= bytes.len() {
                break self.is_last.then_some(bytes.len()).ok_or(Halt::Starved)?;
            }
            let stops = marks_at::<BLOCK>(bytes, at, &[long_delimiter, quote, b'\r', b'\n']);
            let mut delimiters = marks_at::<BLOCK>(bytes, at, &[self.short_delimiter]) & stops.wrapping_sub(1) & !stops;
            while delimiters != 0 {
                self.bounds.push(at + 1 + delimiters.trailing_zeros() as usize);
                delimiters &= delimiters - 1;
            }
            if let Some(&cell) = self.bounds.get(MOST_CELLS) {
                return Err(
                    Fault::new(ErrorCode::LimitExceeded, cell, "this row is past the limit of 250,000 cells").into()
                );
            }
            at += stops.trailing_zeros() as usize;
            if stops != 0 {
                if matches!(bytes[at], b'\r' | b'\n') {
                    break at;
                }
                at = self.pass_stop(at)?;
            }
        };
        self.bounds.push(end + self.delimiter.length());
        self.at = end;
        Ok(Some(Row { lead, start, end }))
    }

    #[inline(always)]
    fn regular_rows(&mut self, limits: &RowLimits, found: &mut RegularRows) {
        let CsvSyntax { has_quotes, may_split_characters: is_only_ascii, .. } = self.syntax;
        if self.delimiter.length() == 1 {
            let syntax = RegularSyntax { delimiter: self.short_delimiter, has_quotes, is_only_ascii };
            found.split(self.bytes, self.at, syntax, limits);
            self.at = found.rows().next_back().map_or(self.at, |last| last.end);
        }
    }

    /// A blank row has nothing but blanks and delimiters.
    #[inline(always)]
    fn is_blank(&self, row: Row) -> bool {
        if self.bytes.get(row.start).is_some_and(|&first| self.is_surely_text(first)) {
            return false;
        }
        let is_blank = |column| self.bytes[self.cell(column)].iter().all(|byte| b" \t".contains(byte));
        self.bytes[row.start..row.end].iter().all(|&byte| self.is_filler(byte)) && (0..self.width()).all(is_blank)
    }

    #[inline(always)]
    fn check(&self, row: Row) -> Result<(), Fault> {
        if self.syntax.may_split_characters {
            check_trail_bytes(self.bytes, row.start..row.end, self.delimiter.as_bytes())?;
        }
        if let Some((opening, width)) = self.multiline.zip(self.syntax.unquoted_width) {
            self.check_quoted_lines(row, opening, width)?;
        }
        self.stray_text.map_or(Ok(()), |at| Err(self.bad_quote(at, "text follows a closing quote")))
    }

    #[inline(always)]
    fn pick(&self, _depth: usize, _within: Range<usize>, pick: Pick, mut found: impl FnMut(Range<usize>)) {
        let columns = match pick {
            Pick::Nth(column) => column..self.width().min(column + 1),
            Pick::Each => 0..self.width(),
            Pick::Characters(..) => return,
        };
        for column in columns {
            found(self.cell(column));
        }
    }

    #[inline(always)]
    fn text<'d>(&self, cell: Range<usize>, decoded: &'d mut Vec<u8>) -> Text<'d> {
        let quoted = match &self.bytes[cell.clone()] {
            [b'"', quoted @ ..] if self.syntax.has_quotes => quoted,
            _ => return Text::Plain(cell),
        };
        let content = &quoted[..quoted.iter().rposition(|&byte| byte == b'"').unwrap_or(0)];
        if next_mark::<32>(self.bytes, cell.start + 1..cell.start + 1 + content.len(), b"\"").is_none()
            || content.len() > 4 * crate::key::LONGEST_VALUE
        {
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
        let mut columns = Some(width..self.width()).filter(|columns| !columns.is_empty())?;
        columns.find(|&column| self.is_filled(column)).map(|column| (column, self.cell(column)))
    }

    #[inline(always)]
    fn is_final_total(&self, row: Row) -> Result<bool, Halt> {
        let rest = &self.bytes[row.end..];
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
