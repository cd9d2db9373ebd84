//! What the formats that are made of rows share. They differ only in how a row and its cells end.

mod marks;
mod symbol;

use std::ops::Range;

use super::csv::{RegularRows, RowLimits};
use super::{Halt, Text};
use crate::error::{ErrorCode, Fault};
pub(super) use marks::{marks_at, next_mark};
pub(crate) use symbol::Symbol;

/// DOS ends a text file with this.
const CTRL_Z: u8 = 0x1a;

/// One row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    /// The start of the line end before it, which stays in place.
    pub lead: usize,
    pub start: usize,
    pub end: usize,
}

/// Some of the cells of a row, or of the components of a cell. All count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pick {
    Nth(usize),
    Each,
    /// The characters from the first offset up to the second.
    Characters(usize, usize),
}

/// What the format itself says of where a row belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// Only the job can tell.
    Free,
    /// It stands around the messages, and parts their lists.
    Envelope,
    MessageStart,
    /// It belongs to the message, not to a loop.
    Summary,
    MessageEnd,
}

/// Splits bytes into rows, and gives the parts of the last one.
pub(crate) trait Rows<'a>: Clone {
    /// Rows are the segments of messages, which the job need not all name.
    const HAS_MESSAGES: bool = false;

    fn bytes(&self) -> &'a [u8];

    /// The next row, or `None` at the end of the input.
    fn next(&mut self) -> Result<Option<Row>, Halt>;

    /// After a row, goes past as many more as can be split at once and need no check. Only CSV finds any.
    #[inline(always)]
    fn regular_rows(&mut self, _limits: &RowLimits, _found: &mut RegularRows) {}

    fn is_blank(&self, row: Row) -> bool;

    /// Fails if the last row shows that the file cannot be split with certainty.
    fn check(&self, _row: Row) -> Result<(), Fault> {
        Ok(())
    }

    /// Finds parts of the last row. `within` is the row at depth 0, and else a part that was found one level up.
    fn pick(&self, depth: usize, within: Range<usize>, pick: Pick, found: impl FnMut(Range<usize>));

    /// The value of a part, without quotes, padding or release characters.
    fn text<'d>(&self, part: Range<usize>, decoded: &'d mut Vec<u8>) -> Text<'d>;

    /// The value of the last row as a whole.
    fn whole<'d>(&self, row: Row, _decoded: &'d mut Vec<u8>) -> Text<'d> {
        Text::Plain(row.start..row.end)
    }

    /// The part of the last row that holds its type, which the job says is at `pick`.
    #[inline(always)]
    fn type_part(&self, row: Row, pick: Pick) -> Range<usize> {
        let mut part = row.start..row.start;
        self.pick(0, row.start..row.end, pick, |found| part = found);
        part
    }

    /// The first cell of the last row that is filled although it is past the first `width`, with its index.
    fn surplus(&self, _width: usize) -> Option<(usize, Range<usize>)> {
        None
    }

    /// Whether the last row is labelled as a total, if it is the last of the input that is not blank.
    fn is_final_total(&self, _row: Row) -> Result<bool, Halt> {
        Ok(false)
    }

    fn standing(&self) -> Standing {
        Standing::Free
    }

    /// Notes that the last row will not be read again.
    fn accept(&mut self) {}

    /// Whether the input declares that this byte is a decimal mark.
    fn is_decimal_mark(&self, _byte: u8) -> bool {
        false
    }

    /// The bytes of [`Self::text`].
    #[inline(always)]
    fn value<'d>(&self, part: Range<usize>, decoded: &'d mut Vec<u8>) -> &'d [u8]
    where
        'a: 'd,
    {
        self.text(part, decoded).bytes(self.bytes())
    }
}

/// The longest run of blank rows that is held while it is not known whether a row follows it.
pub(crate) const LONGEST_GAP: usize = 4 << 20;

/// `bytes` up to a Ctrl-Z that only line ends follow. If more input comes, it is read again with that.
pub(crate) fn before_ctrl_z(bytes: &[u8]) -> &[u8] {
    let tail = bytes.iter().rposition(|byte| !matches!(*byte, CTRL_Z | b'\r' | b'\n')).map_or(0, |last| last + 1);
    &bytes[..memchr::memchr(CTRL_Z, &bytes[tail..]).map_or(bytes.len(), |at| tail + at)]
}

/// Whether Shift JIS, GBK, GB18030 or Big5 have this ASCII byte within their characters.
pub(crate) fn may_be_trail_byte(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'@'..=b'~')
}

/// Fails if a row of unnamed encoding is not UTF-8, and one of its `separators` could be half of a character.
#[inline]
pub(super) fn check_trail_bytes(bytes: &[u8], row: Range<usize>, separators: &[u8]) -> Result<(), Fault> {
    let text = &bytes[row.clone()];
    if text.is_ascii() || simdutf8::basic::from_utf8(text).is_ok() {
        return Ok(());
    }
    // Shift JIS differs from the others in that its half-width kana are single bytes.
    let (mut awaits_trail, mut awaits_jis_trail) = (false, false);
    for (at, &byte) in text.iter().enumerate() {
        if (awaits_trail || awaits_jis_trail) && may_be_trail_byte(byte) && separators.contains(&byte) {
            let problem = format!(
                "this is not UTF-8, and the \"{}\" here could be a separator or the second byte of a character",
                char::from(byte)
            );
            return Err(Fault::new(ErrorCode::BadEncoding, row.start + at, problem)
                .with_hint("name the encoding, such as ⟦encoding windows-1252⟧, shift_jis, gbk or big5"));
        }
        awaits_trail = !awaits_trail && matches!(byte, 0x81..=0xfe);
        awaits_jis_trail = !awaits_jis_trail && matches!(byte, 0x81..=0x9f | 0xe0..=0xfc);
    }
    Ok(())
}

/// Whether a byte of UTF-8 is the first of its character.
#[inline(always)]
pub(crate) fn starts_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

/// The number of characters in UTF-8.
pub(crate) fn count_characters(text: &[u8]) -> u64 {
    if text.is_ascii() { text.len() as u64 } else { text.iter().filter(|&&byte| starts_character(byte)).count() as u64 }
}
