//! Splits fixed-width text into records, and finds their fields by counting characters.

use std::ops::Range;

use super::rows::{Pick, Row, Rows, count_characters, marks_at, next_mark, starts_character};
use super::{Halt, Text, line_end_length};
use crate::error::Fault;
use crate::machine::find_in_32;

/// Where a record ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordEnd {
    Line,
    /// After so many characters.
    Length(usize),
    /// After so many characters, the last of which is a line feed.
    LengthWithLineEnd(usize),
}

impl RecordEnd {
    /// For an input that begins with `head`, and the record length that the job states.
    pub fn of(head: &[u8], length: Option<usize>) -> Self {
        let Some(length) = length else { return Self::Line };
        let first = &head[..past_characters(head, length).unwrap_or(0)];
        if first.ends_with(b"\n") { Self::LengthWithLineEnd(length) } else { Self::Length(length) }
    }

    pub fn length(self) -> Option<usize> {
        match self {
            Self::Line => None,
            Self::Length(length) | Self::LengthWithLineEnd(length) => Some(length),
        }
    }
}

#[derive(Clone)]
pub(crate) struct FixedRows<'a> {
    bytes: &'a [u8],
    record_end: RecordEnd,
    is_last: bool,
    /// The end of the last row.
    at: usize,
}

impl<'a> FixedRows<'a> {
    /// Begins at `at`, which is the start of the input or the end of a row.
    pub fn new(bytes: &'a [u8], at: usize, record_end: RecordEnd, is_last: bool) -> Self {
        let final_line_ends = match record_end {
            RecordEnd::Length(_) => bytes[at..].iter().rev().take_while(|byte| b"\r\n".contains(byte)).count(),
            RecordEnd::Line | RecordEnd::LengthWithLineEnd(_) => 0,
        };
        Self { bytes: &bytes[..bytes.len() - final_line_ends], record_end, is_last, at }
    }

    #[inline(always)]
    fn counted_end(&self, start: usize, length: usize) -> Result<usize, Halt> {
        let rest = &self.bytes[start..];
        let end = past_characters(rest, length);
        let is_misaligned = match self.record_end {
            RecordEnd::LengthWithLineEnd(_) => end.is_some_and(|end| rest[end - 1] != b'\n'),
            RecordEnd::Length(_) | RecordEnd::Line => line_end_length(rest) > 0,
        };
        match end {
            _ if is_misaligned => Err(Fault::malformed(start, "the line ends do not fit the record length")
                .with_hint("if each record is a line, leave out ⟦record-length⟧")
                .into()),
            Some(end) => Ok(start + end),
            None if self.is_last => Err(cut_short(rest, start, length).into()),
            None => Err(Halt::Starved),
        }
    }
}

#[cold]
fn cut_short(rest: &[u8], start: usize, length: usize) -> Fault {
    let count = count_characters(rest);
    Fault::malformed(start, format!("the last record has only {count} of its {length} characters")).with_hint(
        "the file is cut short, or ⟦record-length⟧ is wrong. If that counts bytes, name a single-byte ⟦encoding⟧",
    )
}

impl<'a> Rows<'a> for FixedRows<'a> {
    #[inline(always)]
    fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline(always)]
    fn next(&mut self) -> Result<Option<Row>, Halt> {
        let (bytes, lead) = (self.bytes, self.at);
        let start = lead + if self.record_end == RecordEnd::Line { line_end_length(&bytes[lead..]) } else { 0 };
        if start == bytes.len() {
            return if self.is_last { Ok(None) } else { Err(Halt::Starved) };
        }
        self.at = match self.record_end {
            RecordEnd::Line => match next_mark::<64>(bytes, start..bytes.len(), b"\r\n") {
                Some(end) => end,
                None => self.is_last.then_some(bytes.len()).ok_or(Halt::Starved)?,
            },
            RecordEnd::Length(length) | RecordEnd::LengthWithLineEnd(length) => self.counted_end(start, length)?,
        };
        Ok(Some(Row { lead, start, end: self.at }))
    }

    #[inline(always)]
    fn is_blank(&self, row: Row) -> bool {
        self.bytes[row.start..row.end].iter().all(u8::is_ascii_whitespace)
    }

    #[inline(always)]
    fn pick(&self, _depth: usize, within: Range<usize>, pick: Pick, mut found: impl FnMut(Range<usize>)) {
        let Pick::Characters(from, to) = pick else { return };
        if let Some(start) = skip_characters(self.bytes, within.clone(), from).filter(|&start| start < within.end) {
            found(start..skip_characters(self.bytes, start..within.end, to - from).unwrap_or(within.end));
        }
    }

    #[inline(always)]
    fn text<'d>(&self, part: Range<usize>, _decoded: &'d mut Vec<u8>) -> Text<'d> {
        let Range { mut start, mut end } = part;
        // Fields are often mostly padding, of a length that cannot be guessed.
        if end - start < 64 {
            let filled = !marks_at::<64>(self.bytes, start, b" ") & ((1 << (end - start)) - 1);
            end = start + 64 - filled.leading_zeros() as usize;
            start = end.min(start + filled.trailing_zeros() as usize);
        }
        let text = self.bytes[start..end].trim_ascii_start();
        Text::Plain(end - text.len()..end - text.len() + text.trim_ascii_end().len())
    }
}

/// The length of the first `count` characters of UTF-8, if there are so many.
#[inline(always)]
fn past_characters(text: &[u8], count: usize) -> Option<usize> {
    skip_characters(text, 0..text.len(), count)
}

/// The offset after the first `count` characters `within` a range of UTF-8, if there are so many.
#[inline(always)]
fn skip_characters(bytes: &[u8], within: Range<usize>, count: usize) -> Option<usize> {
    let (mut at, mut left) = (within.start, count);
    // Each character takes a byte at least. The bytes that continue one are made up for in the next round.
    while left > 0 {
        let step = left.min(32);
        (step <= within.end - at).then_some(())?;
        left -= match bytes[at..].first_chunk() {
            Some(block) => {
                step - (find_in_32(block, |bytes| bytes & !(bytes + bytes)) << (32 - step)).count_ones() as usize
            }
            None => count_characters(&bytes[at..at + step]) as usize,
        };
        at += step;
    }
    // A stray byte after ASCII belongs to what follows.
    let may_continue = at > within.start && !bytes[at - 1].is_ascii();
    Some(at + bytes[at..within.end].iter().take_while(|&&byte| may_continue && !starts_character(byte)).count())
}
